#include "core/plan/simplify.h"

#include <algorithm>
#include <utility>

#include "core/plan/columns.h"
#include "core/plan/fold.h"
#include "core/plan/inline_ctes.h"
#include "core/plan/nodes.h"
#include "core/plan/predicates.h"
#include "core/plan/unnest.h"

namespace tenon {
namespace {

// A larger expression is not copied into those that use it, or nested queries could double their
// size at each level.
constexpr size_t kMaxCopiedSize = 200;

bool CanCopy(const ExprPtr& expr) {
  return !expr->Has(Expr::kIsVolatile | Expr::kHasSubqueries) &&
         SizeOf(*expr, kMaxCopiedSize) < kMaxCopiedSize;
}

// The projection at the top of `node`, if its expressions may be evaluated later instead.
const ProjectNode* MovableProject(const Node& node) {
  if (node.kind != NodeKind::kProject) return nullptr;
  const auto& project = node.As<ProjectNode>();
  return std::all_of(project.exprs.begin(), project.exprs.end(), CanCopy) ? &project : nullptr;
}

ColumnMap DefinitionsOf(const ProjectNode& project) {
  return PairColumns(project.output, project.exprs);
}

// One input of a join, taken apart.
struct JoinSide {
  JoinSide(NodePtr input, bool null_padded) : node(std::move(input)), output(node->output) {
    const ProjectNode* project = MovableProject(*node);
    if (project != nullptr && (!null_padded || SurvivesPadding(*project))) {
      definitions = DefinitionsOf(*project);
      node = project->inputs[0];
    }
  }

  static bool SurvivesPadding(const ProjectNode& project) {
    const ColumnSet columns(project.input().output);
    return std::all_of(project.exprs.begin(), project.exprs.end(),
                       [&](const ExprPtr& expr) { return IsNullWith(*expr, columns); });
  }

  // Removes the filter at its top, if there is one that can move.
  ExprList TakeConditions() {
    if (node->kind != NodeKind::kFilter) return {};
    ExprList conditions = node->As<FilterNode>().conditions;
    for (const ExprPtr& condition : conditions) {
      if (condition->Has(Expr::kIsVolatile)) return {};
    }
    node = node->inputs[0];
    return conditions;
  }

  NodePtr node;
  std::vector<ColumnRef> output;
  ColumnMap definitions;  // Of those of `output` that `node` does not give.
};

bool AnyVolatile(const ExprList& exprs) {
  return std::any_of(exprs.begin(), exprs.end(),
                     [](const ExprPtr& expr) { return expr->Has(Expr::kIsVolatile); });
}

NodePtr SimplifiedProject(PlanContext& context, NodePtr input, ExprList exprs,
                          std::vector<ColumnRef> output) {
  if (const ProjectNode* below = MovableProject(*input)) {
    exprs = ReplaceColumns(exprs, DefinitionsOf(*below));
    input = below->inputs[0];
  }
  for (ExprPtr& expr : exprs) expr = Fold(context, expr);
  return NewProject(std::move(input), std::move(exprs), std::move(output));
}

// For an input whose columns are paired with something by position.
NodePtr SimplifyExactly(PlanContext& context, const NodePtr& node) {
  NodePtr simple = Simplify(context, node);
  const auto same_id = [](const ColumnRef& a, const ColumnRef& b) { return a.id == b.id; };
  if (std::equal(node->output.begin(), node->output.end(), simple->output.begin(),
                 simple->output.end(), same_id)) {
    return simple;
  }
  return SimplifiedProject(context, std::move(simple), ReferencesTo(node->output), node->output);
}

NodePtr SimplifyFilter(PlanContext& context, NodePtr input, const ExprList& conditions) {
  ExprList rest = NormalizeConditions(context, conditions);
  input = UnnestSubqueries(context, std::move(input), rest);
  return SimplifiedFilter(context, std::move(input), std::move(rest));
}

NodePtr SimplifyJoin(PlanContext& context, const JoinNode& join) {
  NodePtr left = Simplify(context, join.inputs[0]);
  NodePtr right = Simplify(context, join.inputs[1]);
  if (join.type == JoinType::kInner) {
    return SimplifyFilter(context, SimplifiedJoin(context, join.type, left, right, {}),
                          join.conditions);
  }
  if (join.type == JoinType::kRight) {
    return SimplifiedJoin(context, JoinType::kLeft, right, left, join.conditions);
  }
  return SimplifiedJoin(context, join.type, left, right, join.conditions);
}

// Any other node: its inputs and expressions.
NodePtr SimplifyParts(PlanContext& context, const Node& node) {
  const std::shared_ptr<Node> copy = node.Clone();
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const bool paired = node.kind == NodeKind::kSetOperation ||
                        node.kind == NodeKind::kRecursiveUnion ||
                        (node.kind == NodeKind::kWith && i + 1 < node.inputs.size());
    copy->inputs[i] = (paired ? SimplifyExactly : Simplify)(context, node.inputs[i]);
  }
  ColumnMap definitions;
  if (node.kind == NodeKind::kAggregate) {
    if (const ProjectNode* project = MovableProject(copy->input())) {
      definitions = DefinitionsOf(*project);
      copy->inputs[0] = project->inputs[0];
    }
  }
  copy->VisitExprs([&](ExprPtr& expr) { expr = Fold(context, ReplaceColumns(expr, definitions)); });
  copy->output = AvailableColumns(*copy);
  return copy;
}

}  // namespace

NodePtr SimplifiedFilter(PlanContext& context, NodePtr input, ExprList conditions) {
  const ProjectNode* project = MovableProject(*input);
  if (project == nullptr || conditions.empty()) {
    return NewFilter(std::move(input), std::move(conditions));
  }
  conditions = NormalizeConditions(context, ReplaceColumns(conditions, DefinitionsOf(*project)));
  return NewProject(NewFilter(project->inputs[0], std::move(conditions)), project->exprs,
                    project->output);
}

NodePtr SimplifiedJoin(PlanContext& context, JoinType type, NodePtr left_input, NodePtr right_input,
                       ExprList conditions) {
  const bool full = type == JoinType::kFull;
  const bool gives_right = type != JoinType::kSemi && type != JoinType::kAnti;
  JoinSide left(std::move(left_input), full);
  JoinSide right(ReplaceColumns(right_input, left.definitions), full || type == JoinType::kLeft);
  ColumnMap definitions = std::move(left.definitions);
  definitions.merge(right.definitions);
  conditions = NormalizeConditions(context, ReplaceColumns(conditions, definitions));

  // The sides' own conditions come before the join's, as they were written.
  ExprList above;
  if (!full) {
    ExprList matching = right.TakeConditions();
    AppendAll(matching, conditions);
    conditions = std::move(matching);
    if (!AnyVolatile(conditions) && !IsVolatile(*right.node)) above = left.TakeConditions();
  }
  if (type == JoinType::kInner) AppendAll(above, std::exchange(conditions, {}));

  NodePtr result;
  if (type == JoinType::kInner && IsOneEmptyRow(*right.node)) {
    result = left.node;
  } else if (type == JoinType::kInner && IsOneEmptyRow(*left.node)) {
    result = right.node;
  } else {
    result = NewJoin(type, left.node, right.node, std::move(conditions));
  }
  result = NewFilter(std::move(result), std::move(above));
  if (definitions.empty()) return result;
  std::vector<ColumnRef> output = std::move(left.output);
  if (gives_right) AppendAll(output, right.output);
  ExprList exprs = ReplaceColumns(ReferencesTo(output), definitions);
  return NewProject(std::move(result), std::move(exprs), std::move(output));
}

NodePtr Simplify(PlanContext& context, const NodePtr& node) {
  switch (node->kind) {
    case NodeKind::kFilter:
      return SimplifyFilter(context, Simplify(context, node->inputs[0]),
                            node->As<FilterNode>().conditions);
    case NodeKind::kProject:
      return SimplifiedProject(context, Simplify(context, node->inputs[0]),
                               node->As<ProjectNode>().exprs, node->output);
    case NodeKind::kJoin:
      return SimplifyJoin(context, node->As<JoinNode>());
    case NodeKind::kWith: {
      const std::shared_ptr<const WithNode> with = InlineCtes(context, node->As<WithNode>());
      return with->ctes.empty() ? Simplify(context, with->inputs[0])
                                : SimplifyParts(context, *with);
    }
    default:
      return SimplifyParts(context, *node);
  }
}

}  // namespace tenon
