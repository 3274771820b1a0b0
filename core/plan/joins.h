// The order and the methods of a nest of joins.
#ifndef TENON_CORE_PLAN_JOINS_H_
#define TENON_CORE_PLAN_JOINS_H_

#include "core/plan/path.h"

namespace tenon {

// For a simplified JoinNode. Every order is costed for up to ten relations; past that it keeps
// joining the pair that gives the fewest rows.
Path PlanJoins(PlanContext& context, const NodePtr& join, const Goal& goal);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_JOINS_H_
