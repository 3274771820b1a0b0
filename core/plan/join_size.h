#ifndef TENON_CORE_PLAN_JOIN_SIZE_H_
#define TENON_CORE_PLAN_JOIN_SIZE_H_

#include <vector>

#include "core/plan/join_graph.h"

namespace tenon {

// How many rows the join of some leaves has, whatever their order.
class JoinSizes {
 public:
  // `leaf_rows` is what each leaf gives after its restrictions. It sets the selectivities in
  // `graph`.
  JoinSizes(PlanContext& context, JoinGraph& graph, std::vector<double> leaf_rows);

  double RowsOf(LeafSet set) const;

 private:
  // The conditions between the same leaves. Equalities on several columns of two tables are seldom
  // independent, so together they keep more than the product of their selectivities.
  struct Group {
    LeafSet leaves = 0;
    std::vector<const JoinCondition*> conditions;
    double selectivity = 1;
  };

  double DistinctKeys(const ExprPtr& key, LeafSet leaves);
  double SourceRows(const ExprPtr& key, LeafSet leaves);
  void Estimate(JoinCondition& condition);
  double Combined(const std::vector<const JoinCondition*>& conditions);
  double DependentFactor(size_t position);

  PlanContext& context_;
  JoinGraph& graph_;
  ColumnSet columns_;
  std::vector<double> leaf_rows_;
  std::vector<double> factors_;  // By which each leaf multiplies the rows.
  std::vector<Group> groups_;    // The largest first.
};

}  // namespace tenon

#endif  // TENON_CORE_PLAN_JOIN_SIZE_H_
