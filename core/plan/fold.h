// Simplification of expressions.
#ifndef TENON_CORE_PLAN_FOLD_H_
#define TENON_CORE_PLAN_FOLD_H_

#include "core/plan/context.h"

namespace tenon {

// Evaluates the parts that are immutable and constant. One that fails is left to fail if and when
// it runs.
ExprPtr Fold(PlanContext& context, const ExprPtr& expr);

// Folds conditions, for which NULL is as false, and splits them into the terms of a conjunction in
// the shapes that predicates.h knows. True terms are left out.
ExprList NormalizeConditions(PlanContext& context, const ExprList& conditions);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_FOLD_H_
