#ifndef TENON_CORE_COMMANDS_EXPLAIN_NAMES_H_
#define TENON_CORE_COMMANDS_EXPLAIN_NAMES_H_

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/sql/tree/relation.h"

namespace tenon {

class SessionContext;

// A plan's expressions as text. A computed column reads as the expression that made it.
class PlanNames {
 public:
  // With `qualify`, or if there are several relations, columns have their relation's name.
  PlanNames(SessionContext& session, const Node& root, std::span<const Value> parameters,
            bool qualify);

  std::string Text(const ExprPtr& expr);
  std::string List(const ExprList& exprs);
  std::string Conjunction(const ExprList& conditions);
  std::string Order(const std::vector<SortKey>& keys);
  // "InitPlan 1" for one that runs once, else "SubPlan 1".
  std::string Title(const Subquery& subquery);
  const std::string& CteName(uint32_t id) { return cte_names_[id]; }

 private:
  struct Origin {
    std::string relation;
    std::string name;
    ExprPtr definition;  // If there is no name.
  };

  void Collect(const Node& node);
  void Collect(const Expr& expr);
  void Name(const std::string& alias, const Table& table,
            const std::vector<TableScanNode::Source>& columns);
  void Define(const ColumnRef& column, const ExprPtr& definition);
  std::string Leaf(const Expr& leaf);

  SessionContext& session_;
  std::span<const Value> parameters_;
  bool qualify_;
  int relations_ = 0;
  int depth_ = 0;
  std::map<ColumnId, Origin> origins_;
  std::map<ColumnId, std::string> texts_;
  std::map<const Subquery*, int> subquery_numbers_;
  std::map<uint32_t, std::string> cte_names_;
};

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_EXPLAIN_NAMES_H_
