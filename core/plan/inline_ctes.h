#ifndef TENON_CORE_PLAN_INLINE_CTES_H_
#define TENON_CORE_PLAN_INLINE_CTES_H_

#include "core/plan/context.h"
#include "core/sql/tree/relation.h"

namespace tenon {

// Drops the CTEs of this one node that nothing reads, and puts those that are read once in the
// place of their scan, unless they are MATERIALIZED or volatile. One that a subquery or a recursion
// reads stays too, so that it runs once.
std::shared_ptr<const WithNode> InlineCtes(PlanContext& context, const WithNode& with);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_INLINE_CTES_H_
