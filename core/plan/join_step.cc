#include "core/plan/join_step.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/index/index_registry.h"
#include "core/plan/access_path.h"
#include "core/plan/nodes.h"
#include "core/plan/physical.h"
#include "core/plan/selectivity.h"

namespace tenon {
namespace {

ExprList ExprsOf(const JoinConditions& conditions) {
  ExprList exprs;
  for (const JoinCondition* condition : conditions) exprs.push_back(condition->expr);
  return exprs;
}

// True for table functions over one empty row, with any filters and projections between them.
bool IsFunctionPipeline(const Node& node) {
  if (node.kind != NodeKind::kExpand && node.kind != NodeKind::kFilter &&
      node.kind != NodeKind::kProject) {
    return false;
  }
  return IsOneEmptyRow(node.input()) || IsFunctionPipeline(node.input());
}

// The pipeline run over the rows of `left`, whose columns it passes on.
NodePtr Graft(const NodePtr& pipeline, const NodePtr& left) {
  if (IsOneEmptyRow(*pipeline)) return left;
  const std::shared_ptr<Node> copy = pipeline->Clone();
  copy->inputs = {Graft(pipeline->inputs[0], left)};
  if (copy->kind == NodeKind::kProject)
    AppendAll(static_cast<ProjectNode&>(*copy).exprs, ReferencesTo(left->output));
  AppendAll(copy->output, left->output);
  SetEstimate(*copy, pipeline->rows * left->rows,
              Cost::Of(*left).AddRun(pipeline->total_cost * left->rows));
  return copy;
}

// A left, semi or anti join with its sides swapped.
JoinType Mirrored(JoinType type) {
  if (type == JoinType::kLeft) return JoinType::kRight;
  return type == JoinType::kSemi ? JoinType::kRightSemi : JoinType::kRightAnti;
}

class NodeBuilder {
 public:
  NodeBuilder(PlanContext& context, const JoinGraph& graph) : context_(context), graph_(graph) {}

  NodePtr Build(const JoinPlan& plan, const ColumnSet& needed) {
    if (plan.method == JoinPlan::kLeaf) return plan.node;
    const JoinStep step(graph_, plan.left->leaves, plan.right->leaves);
    const ExprList afterwards = ExprsOf(step.afterwards);
    ColumnSet given = needed;
    given.AddReadBy(afterwards);
    const std::shared_ptr<Node> join = BuildJoin(plan, step, given);
    SetEstimate(*join, plan.rows, plan.cost);
    if (afterwards.empty()) return join;
    const std::shared_ptr<Node> filter = PlannedFilter(context_, join, afterwards, needed)->Clone();
    SetEstimate(*filter, plan.rows, plan.cost);
    return filter;
  }

 private:
  NodePtr BuildInput(const JoinPlan& plan, const ColumnSet& needed,
                     const std::vector<JoinKey>& keys, ExprPtr JoinKey::*side) {
    if (plan.method != JoinPlan::kSort) return Build(plan, needed);
    std::vector<SortKey> order;
    order.reserve(keys.size());
    for (const JoinKey& key : keys) order.push_back({key.*side});
    return PlannedSort(context_, Build(*plan.left, needed), std::move(order), needed, kAllRows);
  }

  std::shared_ptr<Node> BuildJoin(const JoinPlan& plan, const JoinStep& step,
                                  const ColumnSet& needed) {
    const bool by_keys = plan.method == JoinPlan::kHash || plan.method == JoinPlan::kHashLeft ||
                         plan.method == JoinPlan::kMerge;
    const LeafSet probed = plan.method == JoinPlan::kProbe          ? step.right
                           : plan.method == JoinPlan::kProbeByRight ? step.left
                                                                    : 0;
    auto join = std::make_shared<JoinNode>();
    join->type = step.type;
    ColumnSet read = needed;
    for (const JoinCondition* condition : step.matching) {
      read.AddReadBy(*condition->expr);
      if (by_keys && step.IsKey(*condition)) {
        join->keys.push_back(step.KeyOf(*condition));
      } else if (!IsPushedInto(*condition, probed)) {
        join->conditions.push_back(condition->expr);
      }
    }
    join->conditions = InEvaluationOrder(context_, std::move(join->conditions));
    if (step.right_leaf != nullptr && step.right_leaf->is_lateral) read.Add(step.right_leaf->reads);
    NodePtr left = BuildInput(*plan.left, read, join->keys, &JoinKey::left);
    NodePtr right = BuildInput(*plan.right, read, join->keys, &JoinKey::right);

    if (by_keys)
      join->method = plan.method == JoinPlan::kMerge ? JoinMethod::kMerge : JoinMethod::kHash;
    if (plan.method == JoinPlan::kHashLeft) {
      join->type = Mirrored(step.type);
      for (JoinKey& key : join->keys) std::swap(key.left, key.right);
      std::swap(left, right);
    } else if (plan.method == JoinPlan::kProbeByRight) {
      join->type = JoinType::kInner;
      left = std::exchange(right, left);
      left = DistinctKeys(left, step);
    }
    join->inputs = {left, right};
    join->output = needed.Choose(AvailableColumns(*join));
    if (probed != 0 && IsBatchable(*right, ColumnSet(left->output))) return AsIndexJoin(*join);
    if (plan.method == JoinPlan::kNestedLoop && step.right_leaf != nullptr &&
        step.right_leaf->is_lateral) {
      if (std::shared_ptr<Node> expansion = AsExpansion(*join, needed)) return expansion;
    }
    return join;
  }

  NodePtr DistinctKeys(const NodePtr& input, const JoinStep& step) {
    auto distinct = std::make_shared<DistinctNode>();
    for (const JoinCondition* condition : step.matching)
      distinct->keys.push_back(step.KeyOf(*condition).right);
    distinct->inputs = {input};
    distinct->output = input->output;
    SetEstimate(*distinct, CountGroups(context_, distinct->keys, input->rows),
                Cost::Of(*input).AddRun(input->rows * HashCost(context_, input->rows, true)));
    return distinct;
  }

  // The scan's conditions become the join's from the first one that reads the left side.
  static std::shared_ptr<Node> AsIndexJoin(const JoinNode& loop) {
    const auto scan = CopyOf(loop.input(1).As<IndexScanNode>());
    const ColumnSet left_columns(loop.input(0).output);
    auto join = std::make_shared<IndexJoinNode>();
    ExprList own;
    for (const ExprPtr& condition : scan->conditions) {
      const bool waits =
          !join->conditions.empty() && condition->Has(Expr::kCanFail | Expr::kIsVolatile);
      (waits || Reads(*condition, left_columns) ? join->conditions : own).push_back(condition);
    }
    scan->conditions = std::move(own);
    AppendAll(join->conditions, loop.conditions);
    ColumnSet given(loop.output);
    given.AddReadBy(join->conditions);
    scan->output = given.Choose(RefsOf(scan->columns));
    join->type = loop.type;
    join->inputs = {loop.inputs[0], scan};
    join->output = loop.output;
    return join;
  }

  // A lateral join with table functions, as those functions over the left side; or null.
  std::shared_ptr<Node> AsExpansion(const JoinNode& loop, const ColumnSet& needed) {
    const Node& right = loop.input(1);
    if (!IsFunctionPipeline(right)) return nullptr;
    std::shared_ptr<Node> result;
    if (loop.type == JoinType::kInner) {
      result =
          PlannedFilter(context_, Graft(loop.inputs[1], loop.inputs[0]), loop.conditions, needed)
              ->Clone();
    } else if (loop.type == JoinType::kLeft && loop.conditions.empty() &&
               right.kind == NodeKind::kExpand && IsOneEmptyRow(right.input()) &&
               !right.As<ExpandNode>().keep_unmatched) {
      result = Graft(loop.inputs[1], loop.inputs[0])->Clone();
      static_cast<ExpandNode&>(*result).keep_unmatched = true;
    }
    if (result != nullptr && !HasPairedOutput(*result))
      result->output = needed.Choose(result->output);
    return result;
  }

  PlanContext& context_;
  const JoinGraph& graph_;
};

}  // namespace

JoinStep::JoinStep(const JoinGraph& graph, LeafSet left_leaves, LeafSet right_leaves)
    : left(left_leaves), right(right_leaves) {
  if (std::has_single_bit(right)) {
    right_leaf = &graph.leaves[std::countr_zero(right)];
    type = right_leaf->type;
    for (const JoinCondition& on : right_leaf->on) matching.push_back(&on);
  }
  JoinConditions& fresh = type == JoinType::kInner ? matching : afterwards;
  for (const JoinCondition& condition : graph.conditions) {
    const LeafSet read = condition.leaves;
    if (!IsWithin(read, left | right) || IsWithin(read, left) ||
        (right_leaf == nullptr && IsWithin(read, right))) {
      continue;
    }
    if (condition.equivalence < 0 ||
        std::none_of(fresh.begin(), fresh.end(), [&](const JoinCondition* other) {
          return other->equivalence == condition.equivalence;
        })) {
      fresh.push_back(&condition);
    }
  }
  for (const JoinCondition* condition : matching) key_count += IsKey(*condition) ? 1 : 0;
}

bool JoinStep::IsKey(const JoinCondition& condition) const {
  return condition.is_key() &&
         ((IsWithin(condition.left_leaves, left) && IsWithin(condition.right_leaves, right)) ||
          (IsWithin(condition.left_leaves, right) && IsWithin(condition.right_leaves, left)));
}

JoinKey JoinStep::KeyOf(const JoinCondition& condition) const {
  const ExprList& sides = condition.expr->args;
  return IsWithin(condition.left_leaves, left) ? JoinKey{sides[0], sides[1]}
                                               : JoinKey{sides[1], sides[0]};
}

bool IsPushedInto(const JoinCondition& condition, LeafSet probed) {
  return (condition.leaves & probed) != 0 && !condition.expr->Has(Expr::kIsVolatile);
}

bool IsBatchable(const Node& right, const ColumnSet& left_columns) {
  if (right.kind != NodeKind::kIndexScan) return false;
  const auto& scan = right.As<IndexScanNode>();
  if (scan.ordered || !scan.search.method->Has(TENON_INDEX_KEY_BYTES | TENON_INDEX_RETURNS_KEYS))
    return false;
  bool reads_left = false;
  int key = 0;
  for (const IndexCondition& condition : scan.search.conditions) {
    if (condition.key != key++ || condition.kind != IndexCondition::kCompare ||
        condition.strategy != TENON_STRATEGY_EQUAL) {
      return false;
    }
    reads_left |= Reads(*condition.arguments[0], left_columns);
  }
  return reads_left;
}

NodePtr BuildJoinNodes(PlanContext& context, const JoinGraph& graph, const JoinPlan& plan,
                       const ColumnSet& needed) {
  return NodeBuilder(context, graph).Build(plan, needed);
}

}  // namespace tenon
