// Costs, in PostgreSQL's unit of one page read in sequence, and physical nodes that come with
// theirs.
#ifndef TENON_CORE_PLAN_COST_H_
#define TENON_CORE_PLAN_COST_H_

#include <vector>

#include "core/plan/columns.h"
#include "core/plan/context.h"
#include "core/sql/tree/relation.h"

namespace tenon {

// Added for a node that an enable_* switch forbids, so that it is used only if nothing else works.
inline constexpr double kDisabledCost = 1e10;

struct Cost {
  static Cost Of(const Node& node) { return {node.startup_cost, node.total_cost}; }

  // Of reading this share of the rows.
  double At(double fraction) const { return startup + (total - startup) * fraction; }
  Cost& AddStartup(double cost) {
    startup += cost;
    total += cost;
    return *this;
  }
  Cost& AddRun(double cost) {
    total += cost;
    return *this;
  }
  Cost& DisableUnless(bool enabled) { return AddStartup(enabled ? 0 : kDisabledCost); }

  double startup = 0;
  double total = 0;
};

// At least one row, and few enough to multiply safely.
double ClampRows(double rows);
void SetEstimate(Node& node, double rows, Cost cost);

// For one row.
double EvaluationCost(const PlanContext& context, const Expr& expr);
double EvaluationCost(const PlanContext& context, const ExprList& exprs);
// Of sorting `rows` to read `wanted` of them.
double SortCost(const PlanContext& context, double rows, double wanted);
// Of one look-up, or with `inserts` one insertion, in a hash table of `entries`, spilling included.
double HashCost(const PlanContext& context, double entries, bool inserts);

bool FitsInHashMemory(const PlanContext& context, double entries);
// Of starting a pass of a subquery or of a nested loop's right side.
double RestartCost(const PlanContext& context);

// Cheap ones first, but none that can fail, or is volatile, passes one that was before it.
ExprList InEvaluationOrder(const PlanContext& context, ExprList conditions);

// `input` itself if there are no conditions.
NodePtr PlannedFilter(PlanContext& context, NodePtr input, const ExprList& conditions,
                      const ColumnSet& needed);
NodePtr PlannedSort(PlanContext& context, NodePtr input, std::vector<SortKey> keys,
                    const ColumnSet& needed, double wanted);
NodePtr PlannedLimit(PlanContext& context, NodePtr input, ExprPtr limit, double count);
// `node` with just this output, which it has all of.
NodePtr WithExactOutput(NodePtr node, const std::vector<ColumnRef>& output);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_COST_H_
