// Rewriting that needs no costs.
//
// A simplified tree has its constants folded and its conditions normalised. Each nest of joins has
// the form Project(Filter(joins)), as far as volatile calls and outer joins allow, with no right
// join. Every node whose output is a free choice gives all the columns it can.
#ifndef TENON_CORE_PLAN_SIMPLIFY_H_
#define TENON_CORE_PLAN_SIMPLIFY_H_

#include "core/plan/context.h"
#include "core/sql/tree/relation.h"

namespace tenon {

// The result gives the columns of `node`, and perhaps more. It leaves subqueries' plans alone.
NodePtr Simplify(PlanContext& context, const NodePtr& node);

// The simplified join of two simplified trees.
NodePtr SimplifiedJoin(PlanContext& context, JoinType type, NodePtr left, NodePtr right,
                       ExprList conditions);
// The same for a filter.
NodePtr SimplifiedFilter(PlanContext& context, NodePtr input, ExprList conditions);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_SIMPLIFY_H_
