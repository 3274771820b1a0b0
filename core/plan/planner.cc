#include "core/plan/planner.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/plan/cost.h"
#include "core/plan/fold.h"
#include "core/plan/path.h"
#include "core/plan/simplify.h"
#include "core/plan/unnest.h"
#include "core/runtime/session_context.h"
#include "core/sql/tree/program.h"

namespace tenon {
namespace {

// For a plan that is cheaper than this, checking its assumptions costs a fair share of a run.
constexpr double kCheapPlanCost = 300;

// Picks the runs of cheap plans to check: all of a session's first ones, then about one in 32.
struct CheckSampler : SessionContext::Attachment {
  bool IsDue() { return ++runs <= 100 || runs * 0x9E3779B97F4A7C15 >> 59 == 0; }

  uint64_t runs = 0;
};

// Plans trees, and then the subqueries that are left in them, each once.
class TreePlanner {
 public:
  explicit TreePlanner(PlanContext& context) : context_(context) {}

  NodePtr PlanTree(const NodePtr& bound, const std::vector<ColumnRef>& output, double rows) {
    const NodePtr simple = Simplify(context_, bound);
    const Goal goal{.needed = ColumnSet(output), .rows = rows};
    return PlanSubqueries(WithExactOutput(BuildPath(context_, simple, goal).node, output));
  }

  // For an expression that is evaluated about `calls` times.
  ExprPtr PlanSubqueries(const ExprPtr& expr, double calls = 1) {
    if (!expr->Has(Expr::kHasSubqueries)) return expr;
    ExprPtr& known = planned_exprs_[expr];
    if (known != nullptr) return known;
    Expr copy = *expr;
    for (ExprPtr& arg : copy.args) arg = PlanSubqueries(arg, calls);
    if (copy.kind != ExprKind::kSubquery) return known = Finish(std::move(copy));
    copy.subquery = PlanSubquery(expr->subquery);
    const std::shared_ptr<const Subquery> hashed =
        HashedInstead(*expr->subquery, *copy.subquery, calls);
    if (hashed == nullptr) return known = Finish(std::move(copy));
    copy.subquery = hashed;
    return known =
               MakeExpr(ExprKind::kCoalesce, kBoolType, {Finish(std::move(copy)), MakeBool(false)});
  }

 private:
  // An EXISTS as an ANY that the executor hashes once, if that is cheaper than a pass for each
  // call.
  std::shared_ptr<const Subquery> HashedInstead(const Subquery& bound, const Subquery& planned,
                                                double calls) {
    if (bound.kind != SubqueryKind::kExists || calls <= 1 || !context_.MayTryAlternative())
      return nullptr;
    std::shared_ptr<const Subquery> any = ExistsAsAny(context_, bound);
    if (any == nullptr) return nullptr;
    any = PlanSubquery(any);
    const Node& all = *any->plan;
    const double hashing = all.total_cost + all.rows * HashCost(context_, all.rows, true);
    const double passes =
        calls * (Cost::Of(*planned.plan).At(1 / planned.plan->rows) + RestartCost(context_));
    return hashing < passes && FitsInHashMemory(context_, all.rows) ? any : nullptr;
  }

  NodePtr PlanSubqueries(const NodePtr& node) {
    double calls = node->rows;
    for (const NodePtr& input : node->inputs) calls = std::max(calls, input->rows);
    std::shared_ptr<Node> copy;
    const auto edited = [&]() -> Node& { return *(copy != nullptr ? copy : copy = node->Clone()); };
    bool has_subqueries = false;
    node->ForEachExpr(
        [&](const ExprPtr& expr) { has_subqueries |= expr->Has(Expr::kHasSubqueries); });
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      NodePtr input = PlanSubqueries(node->inputs[i]);
      if (input != node->inputs[i]) edited().inputs[i] = std::move(input);
    }
    if (has_subqueries)
      edited().VisitExprs([&](ExprPtr& expr) { expr = PlanSubqueries(expr, calls); });
    return copy != nullptr ? copy : node;
  }

  std::shared_ptr<const Subquery> PlanSubquery(const std::shared_ptr<const Subquery>& bound) {
    std::shared_ptr<const Subquery>& known = planned_subqueries_[bound];
    if (known != nullptr) return known;
    auto planned = std::make_shared<Subquery>(*bound);
    const bool exists = bound->kind == SubqueryKind::kExists;
    planned->plan = PlanTree(bound->plan, exists ? std::vector<ColumnRef>() : bound->plan->output,
                             exists ? 1 : kAllRows);
    if (bound->test != nullptr) planned->test = PlanSubqueries(Fold(context_, bound->test));
    return known = std::move(planned);
  }

  PlanContext& context_;
  std::map<ExprPtr, ExprPtr> planned_exprs_;
  std::map<std::shared_ptr<const Subquery>, std::shared_ptr<const Subquery>> planned_subqueries_;
};

// Folding leaves a call over constants only if it fails. PostgreSQL raises that error when it
// plans, whether or not a row would have reached the call.
Status RaiseFoldingErrors(SessionContext& session, const ExprPtr& expr) {
  if (!expr->Has(Expr::kCanFail) || expr->kind == ExprKind::kTry || expr->has_body())
    return OkStatus();
  const bool is_call =
      expr->kind == ExprKind::kApplyTypmod ||
      (expr->kind == ExprKind::kCall && expr->function->kind == FunctionKind::kScalar);
  if (expr->traits == Expr::kCanFail)
    return is_call ? Evaluate(session, expr).status() : OkStatus();
  for (const ExprPtr& arg : expr->args) RETURN_IF_ERROR(RaiseFoldingErrors(session, arg));
  return OkStatus();
}

Status RaiseFoldingErrors(SessionContext& session, const Node& node) {
  Status status;
  node.ForEachExpr([&](const ExprPtr& expr) {
    if (status.ok()) status = RaiseFoldingErrors(session, expr);
  });
  for (const NodePtr& input : node.inputs) {
    if (status.ok()) status = RaiseFoldingErrors(session, *input);
  }
  return status;
}

}  // namespace

StatusOr<std::shared_ptr<const Plan>> PlanStatement(SessionContext& session, const NodePtr& bound,
                                                    const PlanOptions& options) {
  PlanContext context(session, options, ColumnIdLimit(*bound));
  TreePlanner planner(context);
  auto plan = std::make_shared<Plan>();
  plan->root = planner.PlanTree(bound, bound->output, kAllRows);
  if (options.for_cursor) {
    const double rows = ClampRows(plan->root->rows * context.settings().cursor_tuple_fraction);
    plan->root = planner.PlanTree(bound, bound->output, rows);
  }
  RETURN_IF_ERROR(context.status());
  RETURN_IF_ERROR(RaiseFoldingErrors(session, *plan->root));
  plan->guarded_parameters.assign(context.guarded_parameters.begin(),
                                  context.guarded_parameters.end());
  plan->cacheable = context.cacheable;
  plan->assumptions = std::move(context.assumptions);
  plan->assumptions.insert(plan->assumptions.end(), context.method_assumptions.begin(),
                           context.method_assumptions.end());
  return plan;
}

bool SuitsParameters(SessionContext& session, const Plan& plan, std::span<const Value> parameters) {
  if (plan.root->total_cost < kCheapPlanCost && !session.attachment<CheckSampler>().IsDue())
    return true;
  PlanContext context(session, {.parameters = parameters}, 0);
  return std::all_of(plan.assumptions.begin(), plan.assumptions.end(),
                     [&](const auto& assumption) { return assumption->holds(context); });
}

StatusOr<ExprPtr> PlanExpression(SessionContext& session, const ExprPtr& expr) {
  PlanContext context(session, {.may_guard = false}, ColumnIdLimit(*expr));
  ExprPtr planned = TreePlanner(context).PlanSubqueries(Fold(context, expr));
  RETURN_IF_ERROR(context.status());
  return planned;
}

}  // namespace tenon
