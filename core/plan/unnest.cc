#include "core/plan/unnest.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "core/plan/columns.h"
#include "core/plan/nodes.h"
#include "core/plan/predicates.h"
#include "core/plan/simplify.h"

namespace tenon {
namespace {

// More joins than this for one filter would only deepen the tree.
constexpr int kMaxUnnested = 32;

// The aggregates, besides count, whose value for no rows is known: it is NULL.
constexpr std::array<std::string_view, 7> kNullWhenEmpty = {"sum",      "avg",     "min",  "max",
                                                            "bool_and", "bool_or", "every"};

// Without the nodes at its top that do not decide whether there is a row.
NodePtr StripForExists(PlanContext& context, NodePtr plan) {
  for (;; plan = plan->inputs[0]) {
    if (plan->kind == NodeKind::kLimit) {
      const auto& limit = plan->As<LimitNode>();
      if (limit.limit == nullptr || limit.offset != nullptr) return plan;
      const std::optional<Value> count = context.Certain(limit.limit);
      if (!count || count->is_null() || count->As<int64_t>() < 1) return plan;
      context.Guard(*limit.limit);
    } else if (plan->kind != NodeKind::kProject && plan->kind != NodeKind::kSort &&
               plan->kind != NodeKind::kDistinct) {
      return plan;
    }
  }
}

// What is left of a simplified tree once a join has taken its projection and its filter.
const Node& BeneathFilter(const Node& root) {
  const Node* node = root.kind == NodeKind::kProject ? &root.input() : &root;
  return node->kind == NodeKind::kFilter ? node->input() : *node;
}

// Takes out of the filter at the top of a simplified tree the EXISTS and NOT EXISTS conditions that
// read none of its rows. Beneath a semi join they are conditions on the left side.
NodePtr WithoutOuterTests(const NodePtr& root, ExprList& tests) {
  if (root->kind == NodeKind::kProject) {
    return NewProject(WithoutOuterTests(root->inputs[0], tests), root->As<ProjectNode>().exprs,
                      root->output);
  }
  if (root->kind != NodeKind::kFilter) return root;
  const ColumnSet columns(root->input().output);
  ExprList own;
  for (const ExprPtr& condition : root->As<FilterNode>().conditions) {
    const Expr& test = condition->kind == ExprKind::kNot ? *condition->args[0] : *condition;
    const bool is_exists =
        test.kind == ExprKind::kSubquery && test.subquery->kind == SubqueryKind::kExists;
    (is_exists && !Reads(test, columns) ? tests : own).push_back(condition);
  }
  return NewFilter(root->inputs[0], std::move(own));
}

// For an equality between something of the outer row and something without it, which argument the
// latter is.
std::optional<size_t> InnerSide(PlanContext& context, const Expr& condition,
                                const ColumnSet& outer) {
  const std::optional<Comparison> equality = AsComparison(condition);
  if (!equality || equality->op != KeyComparison::kEqual ||
      !context.HaveComparableKeys(equality->left->type, equality->right->type)) {
    return std::nullopt;
  }
  const ExprList& sides = condition.args;
  const size_t inner = Reads(*sides[0], outer) ? 1 : 0;
  if (Reads(*sides[inner], outer) || !ReadsOnly(*sides[1 - inner], outer)) return std::nullopt;
  return inner;
}

class Unnester {
 public:
  Unnester(PlanContext& context, NodePtr input) : context_(context), input_(std::move(input)) {}

  void Unnest(const ExprPtr& condition) {
    if (!condition->Has(Expr::kHasSubqueries) || condition->Has(Expr::kIsVolatile)) {
      return left_over_.push_back(condition);
    }
    const bool negated = condition->kind == ExprKind::kNot;
    if (JoinForTest(negated ? *condition->args[0] : *condition, negated)) return;
    left_over_.push_back(Rewrite(condition, [&](const ExprPtr& part) -> ExprPtr {
      if (!part->Has(Expr::kHasSubqueries)) return part;
      if (part->kind != ExprKind::kSubquery) return nullptr;
      ExprPtr value = JoinForAggregate(*part);
      return value != nullptr ? value : part;
    }));
  }

  const ExprList& left_over() const { return left_over_; }
  const NodePtr& input() const { return input_; }

 private:
  // True for a subquery that depends on the input's row, through arguments that can be copied.
  bool IsCandidate(const Expr& expr) const {
    if (expr.kind != ExprKind::kSubquery || joined_ == kMaxUnnested) return false;
    for (const ExprPtr& arg : expr.args) {
      if (arg->Has(Expr::kHasSubqueries)) return false;
    }
    return Reads(expr, ColumnSet(input_->output)) && !IsVolatile(*expr.subquery->plan);
  }

  void Join(JoinType type, NodePtr right, ExprList conditions) {
    input_ = SimplifiedJoin(context_, type, input_, std::move(right), std::move(conditions));
    ++joined_;
  }

  bool JoinForTest(const Expr& expr, bool negated) {
    if (!IsCandidate(expr)) return false;
    const Subquery& subquery = *expr.subquery;
    const bool is_exists = subquery.kind == SubqueryKind::kExists;
    if (!is_exists && (subquery.kind != SubqueryKind::kAny || negated)) return false;
    const ColumnMap arguments = PairColumns(subquery.parameters, expr.args);
    NodePtr plan = is_exists ? StripForExists(context_, subquery.plan) : subquery.plan;
    plan = Simplify(context_, ReplaceColumns(plan, arguments));
    if (ColumnsReadByTree(BeneathFilter(*plan)).Intersects(ColumnSet(input_->output))) return false;
    ExprList conditions;
    if (!is_exists) conditions.push_back(ReplaceColumns(subquery.test, arguments));
    ExprList outer_tests;
    if (!negated) plan = WithoutOuterTests(plan, outer_tests);
    Join(negated ? JoinType::kAnti : JoinType::kSemi, std::move(plan), std::move(conditions));
    for (const ExprPtr& test : outer_tests) Unnest(test);
    return true;
  }

  // All groups are computed, also those that no row asks for, so nothing in them may fail.
  static bool CanComputeForAllGroups(const AggregateCall& aggregate) {
    const std::string& name = aggregate.call->function->name;
    if (name != "count" &&
        std::find(kNullWhenEmpty.begin(), kNullWhenEmpty.end(), name) == kNullWhenEmpty.end()) {
      return false;
    }
    return aggregate.order.empty() &&
           (aggregate.filter == nullptr || !FailsByRow(*aggregate.filter)) &&
           std::none_of(aggregate.call->args.begin(), aggregate.call->args.end(),
                        [](const ExprPtr& arg) { return FailsByRow(*arg); });
  }

  // Makes a key of `grouped` from `inner = outer`, and gives the condition that joins on it.
  ExprPtr GroupBy(const Expr& condition, const ColumnSet& outer, AggregateNode& grouped) {
    const std::optional<size_t> side = InnerSide(context_, condition, outer);
    if (!side) return nullptr;
    const size_t inner = *side;
    ExprList sides = condition.args;
    grouped.keys.push_back({sides[inner], context_.NewColumn(sides[inner]->type)});
    sides[inner] = MakeColumn(grouped.keys.back().result);
    return WithArgs(condition, std::move(sides));
  }

  // Gives the expression that takes the subquery's place, or null.
  ExprPtr JoinForAggregate(const Expr& expr) {
    const Subquery& subquery = *expr.subquery;
    const Node& bound = *subquery.plan;
    if (subquery.kind != SubqueryKind::kScalar || subquery.as_record || !IsCandidate(expr) ||
        bound.kind != NodeKind::kProject || bound.input().kind != NodeKind::kAggregate) {
      return nullptr;
    }
    const NodePtr plan = Simplify(
        context_, ReplaceColumns(subquery.plan, PairColumns(subquery.parameters, expr.args)));
    const std::shared_ptr<AggregateNode> grouped = CopyOf(plan->input().As<AggregateNode>());
    const ColumnSet outer(input_->output);
    if (!grouped->keys.empty() || grouped->input().kind != NodeKind::kFilter ||
        !std::all_of(grouped->aggregates.begin(), grouped->aggregates.end(),
                     CanComputeForAllGroups)) {
      return nullptr;
    }
    const NodePtr filter = grouped->inputs[0];
    ExprList local;
    ExprList matching;
    for (const ExprPtr& condition : filter->As<FilterNode>().conditions) {
      if (FailsByRow(*condition)) return nullptr;
      if (!Reads(*condition, outer)) {
        local.push_back(condition);
      } else if (ExprPtr on_key = GroupBy(*condition, outer, *grouped)) {
        matching.push_back(std::move(on_key));
      } else {
        return nullptr;
      }
    }
    grouped->inputs[0] = NewFilter(filter->inputs[0], std::move(local));
    grouped->output = AvailableColumns(*grouped);
    if (matching.empty() || ColumnsReadByTree(*grouped).Intersects(outer)) return nullptr;

    ColumnMap counts;
    for (const AggregateCall& aggregate : grouped->aggregates) {
      if (aggregate.call->function->name != "count") continue;
      const ExprPtr zero = MakeConstant(kInt8Type, Value::Of(int64_t{0}));
      counts[aggregate.result.id] =
          MakeExpr(ExprKind::kCoalesce, kInt8Type, {MakeColumn(aggregate.result), zero});
    }
    Join(JoinType::kLeft, grouped, std::move(matching));
    return ReplaceColumns(plan->As<ProjectNode>().exprs[0], counts);
  }

  PlanContext& context_;
  NodePtr input_;
  ExprList left_over_;
  int joined_ = 0;
};

}  // namespace

std::shared_ptr<const Subquery> ExistsAsAny(PlanContext& context, const Subquery& exists) {
  if (exists.parameters.empty() || IsVolatile(*exists.plan)) return nullptr;
  NodePtr plan = Simplify(context, StripForExists(context, exists.plan));
  if (plan->kind == NodeKind::kProject) plan = plan->inputs[0];
  if (plan->kind != NodeKind::kFilter) return nullptr;
  const ColumnSet outer(exists.parameters);
  ExprList local;
  ExprPtr link;
  for (const ExprPtr& condition : plan->As<FilterNode>().conditions) {
    if (FailsByRow(*condition)) return nullptr;
    if (!Reads(*condition, outer)) {
      local.push_back(condition);
    } else if (std::exchange(link, condition) != nullptr) {
      return nullptr;
    }
  }
  const std::optional<size_t> inner =
      link != nullptr ? InnerSide(context, *link, outer) : std::nullopt;
  if (!inner || ColumnsReadByTree(plan->input()).Intersects(outer)) return nullptr;
  ExprList sides = link->args;
  const ColumnRef key = context.NewColumn(sides[*inner]->type);
  auto any = std::make_shared<Subquery>(exists);
  any->kind = SubqueryKind::kAny;
  any->plan = NewProject(NewFilter(plan->inputs[0], std::move(local)), {sides[*inner]}, {key});
  sides[*inner] = MakeColumn(key);
  any->test = WithArgs(*link, std::move(sides));
  return any;
}

NodePtr UnnestSubqueries(PlanContext& context, NodePtr input, ExprList& conditions) {
  Unnester unnester(context, std::move(input));
  for (const ExprPtr& condition : conditions) unnester.Unnest(condition);
  conditions = unnester.left_over();
  return unnester.input();
}

}  // namespace tenon
