// The optimiser: from a bound relational tree to one that the executor can run.
#ifndef TENON_CORE_PLAN_PLANNER_H_
#define TENON_CORE_PLAN_PLANNER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/base/value.h"
#include "core/sql/tree/node.h"

namespace tenon {

class SessionContext;
struct ValueAssumption;

struct PlanOptions {
  // The value of every parameter, or of none. They guide estimates, and the plan is correct for
  // other values too, except as Plan::guarded_parameters says.
  std::span<const Value> parameters;
  // If false, guarded_parameters stays empty, at the price of the indexes that need it.
  bool may_guard = true;
  // The rows may never all be read: favour a quick start, by cursor_tuple_fraction.
  bool for_cursor = false;
};

// Immutable, and shared by the sessions that have the same catalog version, role, search path and
// planner settings. It needs no locks beyond those that binding took.
struct Plan {
  NodePtr root;  // Its output is that of the bound tree, column by column.
  // Ascending. The plan is correct only while these parameters have the values it was made with.
  std::vector<uint32_t> guarded_parameters;
  // False if it suits this transaction alone, such as when it passed over an index that is too new
  // for the snapshot.
  bool cacheable = true;
  // The estimates that rest on parameters' values and decided something. Usually there are none.
  std::vector<std::shared_ptr<const ValueAssumption>> assumptions;
};

// The caller holds the locks on the tree's tables.
StatusOr<std::shared_ptr<const Plan>> PlanStatement(SessionContext& session, const NodePtr& bound,
                                                    const PlanOptions& options = {});

// False if these values select so many more or fewer rows than those the plan was made with that
// it is worth planning again. Running the plan is correct either way. No need to ask if
// `assumptions` is empty.
bool SuitsParameters(SessionContext& session, const Plan& plan, std::span<const Value> parameters);

// For an expression outside any statement, such as an argument of EXECUTE: folds its constants and
// plans its subqueries.
StatusOr<ExprPtr> PlanExpression(SessionContext& session, const ExprPtr& expr);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_PLANNER_H_
