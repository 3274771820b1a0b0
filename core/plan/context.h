// What the steps of planning one statement share.
#ifndef TENON_CORE_PLAN_CONTEXT_H_
#define TENON_CORE_PLAN_CONTEXT_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/setting_values.h"
#include "core/catalog/statistics.h"
#include "core/plan/key_maker.h"
#include "core/plan/planner.h"
#include "core/sql/tree/node.h"

namespace tenon {

class PlanContext;
struct TableInfo;

struct ValueAssumption {
  // Given a context that has the new values as its hints.
  std::function<bool(PlanContext&)> holds;
};

// What is known of the values of a column, in the table or the result where it is made.
struct ColumnFacts {
  std::shared_ptr<const ColumnStatistics> statistics;  // May be null.
  double rows = 0;  // Of that table or result; 0 if nothing is known.
  bool unique = false;
};

class PlanContext {
 public:
  PlanContext(SessionContext& session, const PlanOptions& options, ColumnId first_free_id);

  SessionContext& session() const { return session_; }
  const SettingValues& settings() const;
  const PlanOptions& options() const { return options_; }
  ColumnRef NewColumn(TypeRef type) { return {next_column_++, type}; }

  // --- Values ---

  // What an expression without columns will probably be, if that can be told: for estimates.
  std::optional<Value> Peek(const ExprPtr& expr);
  // What it is for certain, provided that the caller passes it to Guard on using the answer.
  std::optional<Value> Certain(const ExprPtr& expr);
  void Guard(const Expr& expr);
  // Appends the key of `value`, or of each of its elements. False if the type has none.
  bool AppendKeys(TypeRef type, const Value& value, bool elements, std::vector<std::string>& keys);

  // --- Types ---

  // Empty for a type without key bytes.
  const std::string& KeyFamily(Oid type);
  bool HaveComparableKeys(TypeRef a, TypeRef b);
  // Without the casts around it that leave every key as it is.
  ExprPtr StripCasts(ExprPtr expr);
  // A call of the key-order operator that takes exactly these types, or null.
  ExprPtr MakeComparison(std::string_view name, ExprPtr left, ExprPtr right);

  // --- Bookkeeping ---

  // Alternatives to a subtree's plan multiply with nesting, so there is a budget for trying them.
  bool MayTryAlternative() { return ++alternatives_tried_ <= kMaxAlternatives; }
  // Planning goes on as well as it can after a failure, and reports the first one at its end.
  void Fail(Status error);
  // False once the statement is cancelled.
  bool Poll();
  const Status& status() const { return status_; }

  std::map<ColumnId, ColumnFacts> facts;
  std::map<NodePtr, std::shared_ptr<const TableInfo>> tables;  // By scan.
  std::map<uint32_t, NodePtr> cte_plans;
  std::set<uint32_t> guarded_parameters;
  std::vector<std::shared_ptr<const ValueAssumption>> assumptions;
  // Those on index methods' estimates. Each stands alone, so a child table's are kept too.
  std::vector<std::shared_ptr<const ValueAssumption>> method_assumptions;
  bool cacheable = true;

 private:
  static constexpr int kMaxAlternatives = 400;

  bool IsGuarded(const Expr& expr) const;

  SessionContext& session_;
  PlanOptions options_;
  ColumnId next_column_;
  KeyMaker keys_;
  std::map<Oid, std::string> families_;
  std::map<ExprPtr, std::optional<Value>> peeked_;
  int alternatives_tried_ = 0;
  Status status_;
};

}  // namespace tenon

#endif  // TENON_CORE_PLAN_CONTEXT_H_
