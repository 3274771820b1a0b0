// The planner's questions to plugins: how selective an operator is, and what an index scan takes.
// A plugin that fails to answer leaves the planner's own guess in place.
#ifndef TENON_CORE_PLAN_PLUGIN_ESTIMATES_H_
#define TENON_CORE_PLAN_PLUGIN_ESTIMATES_H_

#include <optional>
#include <string_view>
#include <vector>

#include "core/plan/columns.h"
#include "core/plan/context.h"
#include "core/plan/physical.h"
#include "tenon/abi/index.h"

namespace tenon {

// The type that a plugin's descriptor means by `name`, or kNoOid.
Oid TypeNamed(const PlanContext& context, std::string_view name);

// What the estimator of a boolean call's function makes of `guess`, if there is one and just one
// of the two arguments reads `columns`.
double AskEstimator(PlanContext& context, const Expr& call, const ColumnSet& columns, double guess);

// One scan of an index, and what a B-tree would need for it.
struct ScanQuestion {
  Ref<Index> index;
  const IndexMethod* method = nullptr;
  std::vector<IndexCondition> conditions;
  std::optional<IndexCondition> distance;
  tenon_index_estimate guess{};  // Without its keys.
};

// The method's answers, within their ranges.
tenon_index_estimate AskMethod(PlanContext& context, const ScanQuestion& question);

// Notes that the plan assumes about this answer, which other parameters or settings may change.
void AssumeAnswer(PlanContext& context, ScanQuestion question, const tenon_index_estimate& answer);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_PLUGIN_ESTIMATES_H_
