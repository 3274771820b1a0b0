// Subqueries in conditions, as joins.
#ifndef TENON_CORE_PLAN_UNNEST_H_
#define TENON_CORE_PLAN_UNNEST_H_

#include "core/plan/context.h"

namespace tenon {

// Joins the simplified `input` with the subqueries of the normalised `conditions` that allow it,
// and leaves in `conditions` what must still be tested above the result. EXISTS and ANY become semi
// joins, NOT EXISTS an anti join, and a correlated aggregate a left join with its groups.
NodePtr UnnestSubqueries(PlanContext& context, NodePtr input, ExprList& conditions);

// For an EXISTS whose only link to the outer row is one equality: an ANY over a plan without
// parameters, which is true for the same rows but may be NULL for the others. Otherwise null.
std::shared_ptr<const Subquery> ExistsAsAny(PlanContext& context, const Subquery& exists);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_UNNEST_H_
