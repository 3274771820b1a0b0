#include "core/plan/join_size.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/plan/cost.h"
#include "core/plan/selectivity.h"

namespace tenon {
namespace {

// However well the keys seem to match, an anti join is taken to keep this share.
constexpr double kLeastUnmatchedShare = 0.1;

}  // namespace

JoinSizes::JoinSizes(PlanContext& context, JoinGraph& graph, std::vector<double> leaf_rows)
    : context_(context), graph_(graph), leaf_rows_(std::move(leaf_rows)), factors_(leaf_rows_) {
  for (const JoinLeaf& leaf : graph.leaves) columns_.Add(leaf.columns);
  for (JoinCondition& condition : graph.conditions) {
    Estimate(condition);
    auto group = std::find_if(groups_.begin(), groups_.end(),
                              [&](const Group& other) { return other.leaves == condition.leaves; });
    if (group == groups_.end()) group = groups_.insert(group, {condition.leaves});
    group->conditions.push_back(&condition);
  }
  for (Group& group : groups_) group.selectivity = Combined(group.conditions);
  std::stable_sort(groups_.begin(), groups_.end(), [](const Group& a, const Group& b) {
    return a.conditions.size() > b.conditions.size();
  });
  for (size_t i = 0; i < graph.leaves.size(); ++i) {
    if (graph.leaves[i].type != JoinType::kInner) factors_[i] = DependentFactor(i);
  }
}

double JoinSizes::SourceRows(const ExprPtr& key, LeafSet leaves) {
  const ColumnFacts* facts = FactsOf(context_, key);
  return facts != nullptr ? facts->rows : leaf_rows_[std::countr_zero(leaves)];
}

// Only restrictions on the key itself count: others thin out the rows, not the range of the values.
double JoinSizes::DistinctKeys(const ExprPtr& key, LeafSet leaves) {
  const JoinLeaf& leaf = graph_.leaves[std::countr_zero(leaves)];
  ColumnSet key_columns;
  key_columns.AddReadBy(*key);
  ExprList on_key;
  for (const ExprPtr& restriction : leaf.restrictions) {
    if (Reads(*restriction, key_columns) && ReadsOnly(*restriction, key_columns))
      on_key.push_back(restriction);
  }
  return std::max(1.0, DistinctValues(context_, key) * Selectivity(context_, on_key, leaf.columns));
}

void JoinSizes::Estimate(JoinCondition& condition) {
  if (!condition.is_key()) {
    condition.selectivity = Selectivity(context_, {condition.expr}, columns_);
    // What an OR says about single leaves has been counted in their restrictions.
    if (condition.expr->kind == ExprKind::kOr)
      condition.selectivity = std::max(condition.selectivity, 0.25);
    return;
  }
  const ExprList& sides = condition.expr->args;
  condition.selectivity = 1 / std::max(DistinctKeys(sides[0], condition.left_leaves),
                                       DistinctKeys(sides[1], condition.right_leaves));
}

double JoinSizes::Combined(const std::vector<const JoinCondition*>& conditions) {
  double keys = 1;
  double most_selective = 1;
  double others = 1;
  double smaller_side = 0;
  for (const JoinCondition* condition : conditions) {
    if (!condition->is_key()) {
      others *= condition->selectivity;
      continue;
    }
    keys *= condition->selectivity;
    most_selective = std::min(most_selective, condition->selectivity);
    const ExprList& sides = condition->expr->args;
    smaller_side = std::max(smaller_side, std::min(SourceRows(sides[0], condition->left_leaves),
                                                   SourceRows(sides[1], condition->right_leaves)));
  }
  return others * std::min(most_selective, std::max(keys, 1 / std::max(1.0, smaller_side)));
}

double JoinSizes::DependentFactor(size_t position) {
  JoinLeaf& leaf = graph_.leaves[position];
  std::vector<const JoinCondition*> conditions;
  double matched = 1;
  for (JoinCondition& on : leaf.on) {
    Estimate(on);
    conditions.push_back(&on);
    if (!on.is_key()) continue;
    const bool own_first = on.left_leaves == OnlyLeaf(position);
    const double first = DistinctKeys(on.expr->args[0], on.left_leaves);
    const double second = DistinctKeys(on.expr->args[1], on.right_leaves);
    matched = std::min(matched, own_first ? first / second : second / first);
  }
  const double matches = leaf_rows_[position] * Combined(conditions);
  matched = std::min(matched, matches);
  if (leaf.type == JoinType::kLeft) return std::max(1.0, matches);
  return leaf.type == JoinType::kSemi ? matched : std::max(kLeastUnmatchedShare, 1 - matched);
}

double JoinSizes::RowsOf(LeafSet set) const {
  double rows = 1;
  for (LeafSet rest = set; rest != 0; rest &= rest - 1) {
    rows = std::min(1e200, rows * factors_[std::countr_zero(rest)]);
  }
  // For each equivalence, the sets of leaves that the equalities counted so far have tied together.
  std::vector<std::pair<int, LeafSet>> tied;
  const auto adds_nothing = [&](const JoinCondition& condition) {
    if (condition.equivalence < 0) return false;
    LeafSet merged = condition.leaves;
    for (auto& [equivalence, leaves] : tied) {
      if (equivalence != condition.equivalence || (leaves & condition.leaves) == 0) continue;
      if (IsWithin(condition.leaves, leaves)) return true;
      merged |= std::exchange(leaves, 0);
    }
    tied.emplace_back(condition.equivalence, merged);
    return false;
  };
  for (const Group& group : groups_) {
    if (!IsWithin(group.leaves, set)) continue;
    double independent = 1;
    for (const JoinCondition* condition : group.conditions) {
      if (!adds_nothing(*condition)) independent *= condition->selectivity;
    }
    rows *= std::max(independent, group.selectivity);
  }
  return ClampRows(rows);
}

}  // namespace tenon
