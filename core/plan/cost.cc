#include "core/plan/cost.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/plan/nodes.h"
#include "core/plan/predicates.h"
#include "core/plan/selectivity.h"

namespace tenon {
namespace {

// In operators: a subquery that runs again for each row.
constexpr double kCorrelatedSubqueryOperators = 2000;
// A hash table with more entries than this misses the processor's cache.
constexpr double kCachedHashEntries = 50000;
constexpr double kAssumedRowBytes = 48;

double CountOperators(const Expr& expr) {
  if (!expr.Has(Expr::kHasColumns | Expr::kHasVariables | Expr::kIsVolatile)) return 0;
  if (expr.kind == ExprKind::kSubquery) {
    const bool hashed =
        expr.subquery->kind == SubqueryKind::kAny && !ReadsOuterColumns(*expr.subquery->plan);
    return hashed ? 8 : kCorrelatedSubqueryOperators;
  }
  if (expr.kind == ExprKind::kIn) return 2 + CountOperators(*expr.args[0]);
  double count = 0;
  if (expr.kind == ExprKind::kCall) {
    const bool on_long_values = !expr.args.empty() && expr.args[0]->type.width == kVariableWidth;
    count = !on_long_values ? 1 : expr.function->comparison != KeyComparison::kNone ? 2 : 6;
  }
  for (const ExprPtr& arg : expr.args) count += CountOperators(*arg);
  return count;
}

bool Spills(const PlanContext& context, double rows, double memory_multiplier) {
  return rows * kAssumedRowBytes >
         static_cast<double>(context.settings().work_mem_kb) * 1024 * memory_multiplier;
}

}  // namespace

double ClampRows(double rows) { return std::clamp(rows, 1.0, 1e30); }

void SetEstimate(Node& node, double rows, Cost cost) {
  node.rows = ClampRows(rows);
  node.startup_cost = cost.startup;
  node.total_cost = cost.total;
}

double EvaluationCost(const PlanContext& context, const Expr& expr) {
  return CountOperators(expr) * context.settings().cpu_operator_cost;
}

double EvaluationCost(const PlanContext& context, const ExprList& exprs) {
  double cost = 0;
  for (const ExprPtr& expr : exprs) cost += EvaluationCost(context, *expr);
  return cost;
}

double SortCost(const PlanContext& context, double rows, double wanted) {
  const SettingValues& settings = context.settings();
  const double kept = std::max(2.0, std::min(rows, 2 * wanted));
  const double per_row =
      3 * settings.cpu_tuple_cost +
      6 * settings.cpu_operator_cost * std::log2(kept) * std::min(1.0, kept / rows) +
      (Spills(context, kept, 1) ? 0.1 * settings.seq_page_cost : 0);
  return 20 * settings.cpu_tuple_cost + rows * per_row + (settings.enable_sort ? 0 : kDisabledCost);
}

double HashCost(const PlanContext& context, double entries, bool inserts) {
  const SettingValues& settings = context.settings();
  double cost = (inserts ? 4 : 1) * settings.cpu_tuple_cost;
  if (entries > kCachedHashEntries) cost += settings.cpu_tuple_cost;
  if (!FitsInHashMemory(context, entries)) cost += 0.1 * settings.seq_page_cost;
  return cost;
}

bool FitsInHashMemory(const PlanContext& context, double entries) {
  return !Spills(context, entries, context.settings().hash_mem_multiplier);
}

double RestartCost(const PlanContext& context) { return 50 * context.settings().cpu_tuple_cost; }

ExprList InEvaluationOrder(const PlanContext& context, ExprList conditions) {
  if (conditions.size() < 2) return conditions;
  std::vector<std::pair<double, ExprPtr>> ranked;
  double highest = 0;
  double last_volatile = 0;
  for (ExprPtr& condition : conditions) {
    double rank = std::max(EvaluationCost(context, *condition), last_volatile);
    if (condition->Has(Expr::kCanFail | Expr::kIsVolatile)) rank = std::max(rank, highest);
    if (condition->Has(Expr::kIsVolatile)) last_volatile = rank;
    highest = std::max(highest, rank);
    ranked.emplace_back(rank, std::move(condition));
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  for (size_t i = 0; i < ranked.size(); ++i) conditions[i] = std::move(ranked[i].second);
  return conditions;
}

NodePtr PlannedFilter(PlanContext& context, NodePtr input, const ExprList& conditions,
                      const ColumnSet& needed) {
  if (conditions.empty()) return input;
  auto filter = std::make_shared<FilterNode>();
  filter->conditions = InEvaluationOrder(context, conditions);
  filter->output = needed.Choose(input->output);
  SetEstimate(*filter, input->rows * Selectivity(context, conditions, ColumnSet(input->output)),
              Cost::Of(*input).AddRun(input->rows * EvaluationCost(context, conditions)));
  filter->inputs = {std::move(input)};
  return filter;
}

NodePtr PlannedSort(PlanContext& context, NodePtr input, std::vector<SortKey> keys,
                    const ColumnSet& needed, double wanted) {
  auto sort = std::make_shared<SortNode>();
  sort->keys = std::move(keys);
  sort->output = needed.Choose(input->output);
  SetEstimate(*sort, input->rows,
              Cost()
                  .AddStartup(input->total_cost + SortCost(context, input->rows, wanted))
                  .AddRun(input->rows * context.settings().cpu_operator_cost));
  sort->inputs = {std::move(input)};
  return sort;
}

NodePtr PlannedLimit(PlanContext& context, NodePtr input, ExprPtr limit, double count) {
  auto node = std::make_shared<LimitNode>();
  node->limit = std::move(limit);
  node->output = input->output;
  count = std::min(count, input->rows);
  SetEstimate(*node, count, {input->startup_cost, Cost::Of(*input).At(count / input->rows)});
  node->inputs = {std::move(input)};
  return node;
}

NodePtr WithExactOutput(NodePtr node, const std::vector<ColumnRef>& output) {
  const auto same_id = [](const ColumnRef& a, const ColumnRef& b) { return a.id == b.id; };
  if (std::equal(output.begin(), output.end(), node->output.begin(), node->output.end(), same_id)) {
    return node;
  }
  std::shared_ptr<Node> exact;
  if (node->kind == NodeKind::kProject) {
    const ColumnMap definitions = PairColumns(node->output, node->As<ProjectNode>().exprs);
    exact = NewProject(node->inputs[0], ReplaceColumns(ReferencesTo(output), definitions), output);
    // Copying a volatile call would repeat it, and dropping one would lose it.
    const ExprList& exprs = node->As<ProjectNode>().exprs;
    if (std::any_of(exprs.begin(), exprs.end(),
                    [](const ExprPtr& expr) { return expr->Has(Expr::kIsVolatile); })) {
      exact = nullptr;
    }
  } else if (!HasPairedOutput(*node) && ColumnSet(output).Choose(output).size() == output.size()) {
    exact = node->Clone();
    exact->output = output;
  }
  if (exact == nullptr) exact = NewProject(node, ReferencesTo(output), output);
  SetEstimate(*exact, node->rows, Cost::Of(*node));
  return exact;
}

}  // namespace tenon
