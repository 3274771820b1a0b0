#include "core/plan/joins.h"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <utility>

#include "core/plan/join_size.h"
#include "core/plan/join_step.h"
#include "core/plan/nodes.h"
#include "core/plan/selectivity.h"
#include "core/plan/table_info.h"

namespace tenon {
namespace {

constexpr size_t kMaxExhaustiveLeaves = 10;
// Up to this many leaves, joins without a condition are tried too.
constexpr size_t kMaxLeavesWithProducts = 4;
// What a search costs as one of a batch, whose cache misses overlap.
constexpr double kBatchedShare = 0.5;
// A nested loop over everything is a disaster if the left side has more rows than it seems to, so
// it is costed for at least this many.
constexpr double kLeastLoopRows = 20;

using PlanPtr = std::shared_ptr<const JoinPlan>;

// The best plans so far for one set of leaves.
struct Choices {
  double rows = 0;
  PlanPtr cheapest;
  PlanPtr fastest;  // To give the goal's share of the rows, in the goal's order. May be null.
};

class JoinSearch {
 public:
  JoinSearch(PlanContext& context, JoinGraph& graph, const Goal& goal)
      : context_(context), settings_(context.settings()), graph_(graph), goal_(goal) {}

  Path Run() {
    std::vector<double> leaf_rows;
    for (size_t i = 0; i < graph_.leaves.size(); ++i) {
      const PlanPtr plan =
          LeafPlan(i, BuildPath(context_, graph_.leaves[i].node, LeafGoal(i)).node);
      best_[OnlyLeaf(i)] = {plan->rows, plan};
      leaf_rows.push_back(plan->rows);
      columns_.Add(graph_.leaves[i].columns);
    }
    sizes_.emplace(context_, graph_, std::move(leaf_rows));
    fraction_ = goal_.Fraction(sizes_->RowsOf(graph_.all()));
    if (!goal_.order.empty() || fraction_ < 1) PlanFastLeaves();
    if (graph_.leaves.size() <= kMaxExhaustiveLeaves) SearchExhaustively();
    if (!best_.contains(graph_.all())) SearchGreedily();

    const Choices& all = best_.at(graph_.all());
    const double otherwise =
        goal_.order.empty() ? all.cheapest->cost.At(fraction_)
                            : all.cheapest->cost.total + SortCost(context_, all.rows, goal_.rows);
    const bool fast = all.fastest != nullptr && all.fastest->cost.At(fraction_) < otherwise;
    return {BuildJoinNodes(context_, graph_, fast ? *all.fastest : *all.cheapest, goal_.needed),
            fast && !goal_.order.empty()};
  }

 private:
  // --- Leaves ---

  static PlanPtr LeafPlan(size_t position, NodePtr node) {
    return std::make_shared<JoinPlan>(JoinPlan{
        .leaves = OnlyLeaf(position), .rows = node->rows, .cost = Cost::Of(*node), .node = node});
  }

  Goal LeafGoal(size_t position, const JoinConditions& pushed = {}) const {
    Goal goal{.conditions = graph_.leaves[position].restrictions, .needed = goal_.needed};
    for (const JoinCondition* condition : pushed) goal.conditions.push_back(condition->expr);
    const auto need = [&](const std::vector<JoinCondition>& conditions) {
      for (const JoinCondition& condition : conditions) {
        if (std::find(pushed.begin(), pushed.end(), &condition) == pushed.end()) {
          goal.needed.AddReadBy(*condition.expr);
        }
      }
    };
    need(graph_.conditions);
    for (size_t i = 0; i < graph_.leaves.size(); ++i) {
      need(graph_.leaves[i].on);
      if (i != position && graph_.leaves[i].is_lateral) goal.needed.Add(graph_.leaves[i].reads);
    }
    return goal;
  }

  bool HasAlternatives(const JoinLeaf& leaf) {
    if (leaf.node->kind != NodeKind::kTableScan) return context_.MayTryAlternative();
    const TableInfo& table = DescribeTable(context_, leaf.node);
    return table.has_children || !table.indexes.empty();
  }

  void PlanFastLeaves() {
    LeafSet ordered_by = 0;
    for (const SortKey& key : goal_.order) ordered_by |= graph_.LeavesReadBy(*key.expr);
    for (size_t i = 0; i < graph_.leaves.size(); ++i) {
      const JoinLeaf& leaf = graph_.leaves[i];
      Choices& choices = best_[OnlyLeaf(i)];
      if (leaf.is_dependent()) continue;
      if (goal_.order.empty()) choices.fastest = choices.cheapest;
      if (ordered_by != OnlyLeaf(i) || !HasAlternatives(leaf)) continue;
      Goal goal = LeafGoal(i);
      goal.order = goal_.order;
      goal.rows = ClampRows(choices.rows * fraction_);
      const Path path = BuildPath(context_, leaf.node, goal);
      if (path.ordered) choices.fastest = LeafPlan(i, path.node);
    }
  }

  // The leaf as planned for one row of the other side, or null if that gains nothing.
  PlanPtr ProbePlan(LeafSet probed, const JoinConditions& matching) {
    const auto position = static_cast<size_t>(std::countr_zero(probed));
    const JoinLeaf& leaf = graph_.leaves[position];
    JoinConditions pushed;
    for (const JoinCondition* condition : matching) {
      if (IsPushedInto(*condition, probed)) pushed.push_back(condition);
    }
    if (pushed.empty()) return nullptr;
    const auto [known, is_new] = probes_.try_emplace({position, pushed});
    if (!is_new || !HasAlternatives(leaf) || IsVolatile(*leaf.node)) return known->second;
    Goal goal = LeafGoal(position, pushed);
    if (leaf.type == JoinType::kSemi || leaf.type == JoinType::kAnti) goal.rows = 1;
    const NodePtr node = BuildPath(context_, leaf.node, goal).node;
    const bool searches = node->kind == NodeKind::kIndexScan || node->kind == NodeKind::kTidScan;
    if (searches || node->total_cost < best_[probed].cheapest->cost.total / 2) {
      known->second = LeafPlan(position, node);
    }
    return known->second;
  }

  // One side of a merge join.
  PlanPtr Sorted(const PlanPtr& input, const JoinStep& step, ExprPtr JoinKey::*side) {
    JoinConditions keys;
    for (const JoinCondition* condition : step.matching) {
      if (step.IsKey(*condition)) keys.push_back(condition);
    }
    if (input->method == JoinPlan::kLeaf) {
      const auto position = static_cast<size_t>(std::countr_zero(input->leaves));
      const auto [known, is_new] = sorted_leaves_.try_emplace({position, keys});
      if (is_new && HasAlternatives(graph_.leaves[position])) {
        Goal goal = LeafGoal(position);
        for (const JoinCondition* key : keys) goal.order.push_back({step.KeyOf(*key).*side});
        const Path path = BuildPath(context_, graph_.leaves[position].node, goal);
        if (path.ordered) known->second = LeafPlan(position, path.node);
      }
      if (known->second != nullptr) return known->second;
    }
    return std::make_shared<JoinPlan>(JoinPlan{
        .method = JoinPlan::kSort,
        .leaves = input->leaves,
        .rows = input->rows,
        .cost = Cost().AddStartup(input->cost.total + SortCost(context_, input->rows, kAllRows)),
        .left = input});
  }

  // --- One join ---

  // What is being joined, and where the result goes.
  struct Attempt {
    const JoinStep& step;
    Choices& result;
    PlanPtr left;
    PlanPtr right;
    bool for_fastest = false;
    double test_cost = 0;  // Of the conditions, for one pair.
  };

  void Offer(const Attempt& attempt, JoinPlan::Method method, PlanPtr left, PlanPtr right,
             Cost cost) {
    Choices& result = attempt.result;
    cost.AddRun(result.rows * settings_.cpu_tuple_cost);
    PlanPtr& slot = attempt.for_fastest ? result.fastest : result.cheapest;
    const double share = attempt.for_fastest ? fraction_ : 1;
    if (slot != nullptr && slot->cost.At(share) <= cost.At(share)) return;
    slot = std::make_shared<JoinPlan>(JoinPlan{method, attempt.step.left | attempt.step.right,
                                               result.rows, cost, nullptr, std::move(left),
                                               std::move(right)});
  }

  // A switch's penalty counts once, not for each pass.
  static double SplitPenalty(Cost& cost) {
    const double penalty =
        kDisabledCost *
        static_cast<double>(static_cast<int64_t>(std::min(1e6, cost.startup / kDisabledCost)));
    cost.AddStartup(-penalty);
    return penalty;
  }

  void TryNestedLoop(const Attempt& attempt) {
    const JoinPlan& left = *attempt.left;
    const JoinPlan& right = *attempt.right;
    Cost cost = left.cost;
    double passes = left.rows;
    if (attempt.step.right_leaf != nullptr && attempt.step.right_leaf->is_lateral) {
      Cost pass = right.cost;
      cost.AddStartup(SplitPenalty(pass)).AddRun(passes * (pass.total + RestartCost(context_)));
    } else {
      if (attempt.step.key_count > 0) passes = std::max(passes, kLeastLoopRows);
      cost.AddStartup(right.cost.total + right.rows * 2 * settings_.cpu_tuple_cost);
      cost.AddRun(passes * RestartCost(context_) / 5);
    }
    cost.AddRun(passes * right.rows * (attempt.test_cost + settings_.cpu_operator_cost));
    Offer(attempt, JoinPlan::kNestedLoop, attempt.left, attempt.right,
          cost.DisableUnless(settings_.enable_nestloop));
  }

  Cost ProbeCost(Cost driver, double passes, const JoinPlan& probe, bool first_row_only) const {
    Cost pass = probe.cost;
    driver.AddStartup(SplitPenalty(pass));
    const double search = first_row_only ? pass.At(1 / probe.rows) : pass.total;
    const double each = IsBatchable(*probe.node, columns_) ? search * kBatchedShare
                                                           : search + RestartCost(context_);
    return driver.AddRun(passes * each).DisableUnless(settings_.enable_nestloop);
  }

  void TryProbe(const Attempt& attempt) {
    const JoinStep& step = attempt.step;
    if (step.right_leaf == nullptr) return;
    if (const PlanPtr probe = ProbePlan(step.right, step.matching)) {
      const bool first_row_only = step.type == JoinType::kSemi || step.type == JoinType::kAnti;
      Offer(attempt, JoinPlan::kProbe, attempt.left, probe,
            ProbeCost(attempt.left->cost, attempt.left->rows, *probe, first_row_only));
    }
  }

  void TryProbeByRight(const Attempt& attempt) {
    const JoinStep& step = attempt.step;
    if (step.type != JoinType::kSemi || !std::has_single_bit(step.left) ||
        step.key_count != step.matching.size())
      return;
    if (const PlanPtr probe = ProbePlan(step.left, step.matching)) {
      const JoinPlan& right = *attempt.right;
      const Cost distinct =
          Cost(right.cost).AddRun(right.rows * HashCost(context_, right.rows, true));
      Offer(attempt, JoinPlan::kProbeByRight, probe, attempt.right,
            ProbeCost(distinct, right.rows, *probe, false));
    }
  }

  void TryHash(const Attempt& attempt, JoinPlan::Method method) {
    const bool builds_left = method == JoinPlan::kHashLeft;
    const JoinPlan& built = builds_left ? *attempt.left : *attempt.right;
    const JoinPlan& probing = builds_left ? *attempt.right : *attempt.left;
    Cost cost = probing.cost;
    cost.AddStartup(built.cost.total + RestartCost(context_) +
                    built.rows * (HashCost(context_, built.rows, true) + attempt.test_cost));
    cost.AddRun(probing.rows * (HashCost(context_, built.rows, false) + attempt.test_cost));
    Offer(attempt, method, attempt.left, attempt.right,
          cost.DisableUnless(settings_.enable_hashjoin));
  }

  void TryMerge(const Attempt& attempt) {
    // Two sorts never beat one hash table, so only leaves, which may have indexes, are worth a try.
    const bool of_leaves =
        attempt.left->method == JoinPlan::kLeaf && attempt.right->method == JoinPlan::kLeaf;
    if (!settings_.enable_mergejoin || (settings_.enable_hashjoin && !of_leaves)) return;
    const PlanPtr left = Sorted(attempt.left, attempt.step, &JoinKey::left);
    const PlanPtr right = Sorted(attempt.right, attempt.step, &JoinKey::right);
    Cost cost{left->cost.startup + right->cost.startup, left->cost.total + right->cost.total};
    cost.AddStartup(RestartCost(context_));
    cost.AddRun((left->rows + right->rows) * (6 * settings_.cpu_tuple_cost + attempt.test_cost));
    Offer(attempt, JoinPlan::kMerge, left, right, cost);
  }

  void TryMethods(const Attempt& attempt) {
    const JoinStep& step = attempt.step;
    TryNestedLoop(attempt);
    TryProbe(attempt);
    const bool is_lateral = step.right_leaf != nullptr && step.right_leaf->is_lateral;
    if (step.key_count == 0 || is_lateral || (attempt.for_fastest && !goal_.order.empty())) return;
    TryHash(attempt, JoinPlan::kHash);
    if (attempt.for_fastest) return;
    // Without a row's first match to stop at, a condition is tested for every pair with its key.
    const bool tests_pairs = step.key_count < step.matching.size();
    if (step.type == JoinType::kLeft || (step.type != JoinType::kInner && !tests_pairs))
      TryHash(attempt, JoinPlan::kHashLeft);
    TryMerge(attempt);
    TryProbeByRight(attempt);
  }

  const JoinLeaf* DependentLeaf(LeafSet set) const {
    if (!std::has_single_bit(set)) return nullptr;
    const JoinLeaf& leaf = graph_.leaves[std::countr_zero(set)];
    return leaf.is_dependent() ? &leaf : nullptr;
  }

  bool CanJoin(LeafSet left, LeafSet right) const {
    const JoinLeaf* dependent = DependentLeaf(right);
    return DependentLeaf(left) == nullptr &&
           (dependent == nullptr || IsWithin(dependent->required, left));
  }

  bool AreConnected(LeafSet left, LeafSet right) const {
    return DependentLeaf(right) != nullptr ||
           std::any_of(graph_.conditions.begin(), graph_.conditions.end(),
                       [&](const JoinCondition& condition) {
                         return (condition.leaves & left) != 0 && (condition.leaves & right) != 0 &&
                                IsWithin(condition.leaves, left | right);
                       });
  }

  void Join(LeafSet left_leaves, LeafSet right_leaves) {
    const Choices& left = best_.at(left_leaves);
    const JoinStep step(graph_, left_leaves, right_leaves);
    Choices& result = best_[left_leaves | right_leaves];
    if (result.rows == 0) result.rows = sizes_->RowsOf(left_leaves | right_leaves);
    Attempt attempt{step, result, left.cheapest, best_.at(right_leaves).cheapest};
    for (const JoinCondition* condition : step.matching)
      attempt.test_cost += EvaluationCost(context_, *condition->expr);
    TryMethods(attempt);
    if (left.fastest == nullptr) return;
    attempt.left = left.fastest;
    attempt.for_fastest = true;
    TryMethods(attempt);
  }

  // --- Orders ---

  void SearchExhaustively() {
    const bool with_products = graph_.leaves.size() <= kMaxLeavesWithProducts;
    std::vector<uint8_t> planned(graph_.all() + 1);
    for (LeafSet set = 1; set <= graph_.all(); ++set) {
      planned[set] = std::has_single_bit(set) ? 1 : 0;
      // From the top down, so that of two equal plans the one in the order written wins.
      for (LeafSet right = (set - 1) & set; right != 0; right = (right - 1) & set) {
        const LeafSet left = set & ~right;
        if (planned[left] == 0 || planned[right] == 0 || !CanJoin(left, right) ||
            (!with_products && !AreConnected(left, right))) {
          continue;
        }
        Join(left, right);
        planned[set] = 1;
      }
    }
  }

  void SearchGreedily() {
    std::vector<LeafSet> parts;
    for (size_t i = 0; i < graph_.leaves.size(); ++i) parts.push_back(OnlyLeaf(i));
    while (parts.size() > 1) {
      std::pair<LeafSet, LeafSet> chosen;
      std::optional<std::pair<bool, double>> least;  // Whether it is a product, and its rows.
      for (const LeafSet left : parts) {
        for (const LeafSet right : parts) {
          if (left == right || !CanJoin(left, right)) continue;
          const bool is_product = !AreConnected(left, right);
          if (least && is_product && !least->first) continue;
          const std::pair rank(is_product, sizes_->RowsOf(left | right));
          if (least && rank >= *least) continue;
          least = rank;
          chosen = {left, right};
        }
      }
      Join(chosen.first, chosen.second);
      if (CanJoin(chosen.second, chosen.first)) Join(chosen.second, chosen.first);
      std::erase(parts, chosen.second);
      std::replace(parts.begin(), parts.end(), chosen.first, chosen.first | chosen.second);
    }
  }

  PlanContext& context_;
  const SettingValues& settings_;
  JoinGraph& graph_;
  const Goal& goal_;
  ColumnSet columns_;
  std::optional<JoinSizes> sizes_;
  double fraction_ = 1;
  std::map<LeafSet, Choices> best_;
  // By leaf and conditions.
  std::map<std::pair<size_t, JoinConditions>, PlanPtr> probes_;
  std::map<std::pair<size_t, JoinConditions>, PlanPtr> sorted_leaves_;
};

// Neither side can be restricted by the conditions of a full join, or of those above it.
Path PlanFullJoin(PlanContext& context, const JoinNode& logical, const Goal& goal) {
  Goal input_goal{.needed = goal.needed};
  input_goal.needed.AddReadBy(goal.conditions);
  const ColumnSet given = input_goal.needed;
  input_goal.needed.AddReadBy(logical.conditions);
  auto join = std::make_shared<JoinNode>();
  join->type = JoinType::kFull;
  for (const NodePtr& input : logical.inputs)
    join->inputs.push_back(BuildPath(context, input, input_goal).node);
  if (join->input(1).rows > join->input(0).rows) std::swap(join->inputs[0], join->inputs[1]);

  JoinGraph sides;
  for (const NodePtr& input : join->inputs)
    sides.leaves.push_back({.node = input, .columns = ColumnSet(input->output)});
  for (const ExprPtr& condition : logical.conditions)
    sides.conditions.push_back(sides.Describe(context, condition));
  const JoinStep step(sides, OnlyLeaf(0), OnlyLeaf(1));
  for (const JoinCondition& condition : sides.conditions) {
    if (step.IsKey(condition)) {
      join->keys.push_back(step.KeyOf(condition));
    } else {
      join->conditions.push_back(condition.expr);
    }
  }
  const Node& left = join->input(0);
  const Node& right = join->input(1);
  const double matches =
      left.rows * right.rows * Selectivity(context, logical.conditions, ColumnSet(logical.output));
  const double rows = std::max(matches, left.rows);
  Cost cost = Cost::Of(left).AddStartup(right.total_cost +
                                        right.rows * HashCost(context, right.rows, true));
  if (join->keys.empty()) {
    cost.AddRun(left.rows * right.rows * context.settings().cpu_operator_cost);
  } else {
    join->method = JoinMethod::kHash;
    cost.AddRun(left.rows * HashCost(context, right.rows, false));
  }
  join->output = given.Choose(AvailableColumns(*join));
  SetEstimate(*join, rows, cost);
  return {PlannedFilter(context, std::move(join), goal.conditions, goal.needed)};
}

}  // namespace

Path PlanJoins(PlanContext& context, const NodePtr& join, const Goal& goal) {
  JoinGraph graph = JoinGraph::Build(context, join, goal);
  if (graph.leaves[0].node == join) return PlanFullJoin(context, join->As<JoinNode>(), goal);
  Path path = JoinSearch(context, graph, goal).Run();
  path.node = PlannedFilter(context, std::move(path.node), graph.last, goal.needed);
  return path;
}

}  // namespace tenon
