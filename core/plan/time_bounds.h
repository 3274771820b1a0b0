// Comparisons between times with and without a zone. They depend on the session's time zone, so
// they do not agree with key bytes; but each implies bounds that do, for indexes and for pruning.
#ifndef TENON_CORE_PLAN_TIME_BOUNDS_H_
#define TENON_CORE_PLAN_TIME_BOUNDS_H_

#include "core/plan/columns.h"
#include "core/plan/context.h"

namespace tenon {

// True for such a comparison of one of `columns` with a value from outside.
bool HasTimeBounds(const Expr& condition, const ColumnSet& columns);

// `conditions`, with its bounds before each such comparison.
ExprList WithTimeBounds(PlanContext& context, const ExprList& conditions, const ColumnSet& columns);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_TIME_BOUNDS_H_
