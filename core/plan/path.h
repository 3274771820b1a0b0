// What is asked of a subtree's plan, and the answer.
#ifndef TENON_CORE_PLAN_PATH_H_
#define TENON_CORE_PLAN_PATH_H_

#include <limits>
#include <vector>

#include "core/plan/columns.h"
#include "core/plan/context.h"
#include "core/sql/tree/relation.h"

namespace tenon {

inline constexpr double kAllRows = std::numeric_limits<double>::infinity();

struct Goal {
  // The share of `total` rows that will be read.
  double Fraction(double total) const { return rows < total ? rows / total : 1; }

  ExprList conditions;  // Normalised. The plan must apply them.
  ColumnSet needed;     // It must give those of these that the subtree has, and may give more.
  // The caller sorts by this unless the plan gives it, which it does only if that is cheaper.
  std::vector<SortKey> order;
  double rows = kAllRows;  // About how many will be read.
  ExprPtr limit;           // If set, no more than these are read, in `order`.
};

struct Path {
  NodePtr node;
  bool ordered = false;  // By Goal::order.
};

// The physical plan of a simplified tree. Its subqueries are left as they are.
Path BuildPath(PlanContext& context, const NodePtr& node, const Goal& goal);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_PATH_H_
