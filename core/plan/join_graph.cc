#include "core/plan/join_graph.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "core/plan/key_filter.h"
#include "core/plan/nodes.h"
#include "core/plan/predicates.h"
#include "core/plan/selectivity.h"
#include "core/plan/table_info.h"

namespace tenon {
namespace {

constexpr size_t kMaxLeaves = 64;
// Larger sets of equal columns keep only the equalities that were written.
constexpr size_t kMaxEquivalentColumns = 10;
constexpr size_t kMaxRestrictionsToDerive = 32;

bool AnyRejectsNulls(const ExprList& conditions, const Node& side) {
  const ColumnSet columns(side.output);
  return std::any_of(conditions.begin(), conditions.end(),
                     [&](const ExprPtr& condition) { return RejectsNulls(*condition, columns); });
}

class GraphBuilder {
 public:
  GraphBuilder(PlanContext& context, const Goal& goal)
      : context_(context), goal_(goal), pool_(goal.conditions) {}

  JoinGraph Build(const NodePtr& join) && {
    Flatten(join);
    for (size_t i = graph_.leaves.size(); i-- > 0;) SimplifyLeftJoin(i);
    for (size_t i = 0; i < graph_.leaves.size(); ++i) ResolveDependencies(i);
    for (const ExprPtr& condition : pool_) Place(condition);
    FindEquivalences();
    DeriveRestrictions();
    return std::move(graph_);
  }

 private:
  void AddLeaf(const NodePtr& node, JoinType type = JoinType::kInner, const ExprList& on = {}) {
    JoinLeaf& leaf = graph_.leaves.emplace_back();
    leaf.node = node;
    leaf.columns = ColumnSet(node->output);
    leaf.reads = ColumnsReadByTree(*node);
    leaf.type = type;
    for (const ExprPtr& condition : on) leaf.on.push_back({condition});
  }

  // An outer join is an inner one if the conditions above it reject the rows that it pads.
  void Flatten(const NodePtr& node) {
    if (node->kind != NodeKind::kJoin || planned_leaves_ == kMaxLeaves) return AddLeaf(node);
    const auto& join = node->As<JoinNode>();
    NodePtr left = join.inputs[0];
    NodePtr right = join.inputs[1];
    JoinType type = join.type;
    if (type == JoinType::kFull) {
      if (AnyRejectsNulls(pool_, *right)) {
        std::swap(left, right);
      } else if (!AnyRejectsNulls(pool_, *left)) {
        return AddLeaf(node);
      }
      type = JoinType::kLeft;
    }
    if (type == JoinType::kLeft && AnyRejectsNulls(pool_, *right)) type = JoinType::kInner;
    ++planned_leaves_;
    if (type == JoinType::kInner)
      pool_.insert(pool_.begin(), join.conditions.begin(), join.conditions.end());
    Flatten(left);
    if (type == JoinType::kInner) {
      Flatten(right);
    } else {
      AddLeaf(right, type, join.conditions);
    }
  }

  // True if something other than its own ON and `except` reads a column of the leaf.
  bool IsRead(size_t position, const ExprPtr& except) const {
    ColumnSet read = goal_.needed;
    for (const ExprPtr& condition : pool_) {
      if (condition != except) read.AddReadBy(*condition);
    }
    for (size_t i = position + 1; i < graph_.leaves.size(); ++i) {
      read.Add(graph_.leaves[i].reads);
      for (const JoinCondition& on : graph_.leaves[i].on) read.AddReadBy(*on.expr);
    }
    return read.Intersects(graph_.leaves[position].columns);
  }

  bool MatchesAtMostOnce(const JoinLeaf& leaf) {
    if (leaf.node->kind != NodeKind::kTableScan) return false;
    DescribeTable(context_, leaf.node);
    const auto pins_unique = [&](const ExprPtr& column, const ExprPtr& value) {
      const ExprPtr bare = context_.StripCasts(column);
      return bare->kind == ExprKind::kColumn && leaf.columns.Contains(bare->index) &&
             FactsOf(context_, bare) != nullptr && FactsOf(context_, bare)->unique &&
             IsFixedFor(*value, leaf.columns);
    };
    return std::any_of(leaf.on.begin(), leaf.on.end(), [&](const JoinCondition& on) {
      const std::optional<Comparison> equality = AsComparison(*on.expr);
      return equality && equality->op == KeyComparison::kEqual &&
             (pins_unique(equality->left, equality->right) ||
              pins_unique(equality->right, equality->left));
    });
  }

  // Drops a left join that changes nothing, and makes an anti join of one that is searched for the
  // rows without a match.
  void SimplifyLeftJoin(size_t position) {
    JoinLeaf& leaf = graph_.leaves[position];
    if (leaf.type != JoinType::kLeft) return;
    if (!IsRead(position, nullptr) && MatchesAtMostOnce(leaf)) {
      graph_.leaves.erase(graph_.leaves.begin() + static_cast<ptrdiff_t>(position));
      return;
    }
    const auto asks_for_padding = [&](const ExprPtr& condition) {
      if (condition->kind != ExprKind::kIsNull || condition->args[0]->kind != ExprKind::kColumn)
        return false;
      ColumnSet tested;
      tested.AddReadBy(*condition);
      return tested.IsSubsetOf(leaf.columns) && !IsRead(position, condition) &&
             std::any_of(leaf.on.begin(), leaf.on.end(),
                         [&](const JoinCondition& on) { return RejectsNulls(*on.expr, tested); });
    };
    const auto test = std::find_if(pool_.begin(), pool_.end(), asks_for_padding);
    if (test == pool_.end()) return;
    leaf.type = JoinType::kAnti;
    pool_.erase(test);
  }

  // A key is computed for every left row, before the other conditions of its join. If it can fail,
  // it is made NULL for the rows that the `earlier` conditions on the left side alone reject.
  JoinCondition Shielded(const JoinCondition& key, const std::vector<JoinCondition>& earlier,
                         LeafSet right) {
    ExprList sides = key.expr->args;
    ExprPtr& left = sides[(key.left_leaves & right) == 0 ? 0 : 1];
    ExprList shields;
    for (const JoinCondition& condition : earlier) {
      if ((condition.leaves & right) == 0 && !condition.expr->Has(Expr::kIsVolatile))
        shields.push_back(condition.expr);
    }
    if (shields.empty() || !FailsByRow(*left)) return key;
    left = MakeExpr(ExprKind::kCase, left->type,
                    {MakeAnd(std::move(shields)), left, MakeNull(left->type)});
    return graph_.Describe(context_, WithArgs(*key.expr, std::move(sides)));
  }

  void ResolveDependencies(size_t position) {
    JoinLeaf& leaf = graph_.leaves[position];
    const LeafSet self = OnlyLeaf(position);
    for (size_t i = 0; i < position; ++i) {
      if (leaf.reads.Intersects(graph_.leaves[i].columns)) leaf.required |= OnlyLeaf(i);
    }
    leaf.is_lateral = leaf.required != 0;
    for (const JoinCondition& written : std::exchange(leaf.on, {})) {
      JoinCondition on = graph_.Describe(context_, written.expr);
      if (on.is_key()) on = Shielded(on, leaf.on, self);
      if (on.expr->Has(Expr::kIsVolatile)) {
        leaf.required |= self - 1;
      } else if (IsWithin(on.leaves, self)) {
        leaf.restrictions.push_back(on.expr);
        continue;
      }
      leaf.required |= on.leaves & ~self;
      leaf.on.push_back(std::move(on));
    }
  }

  // Null unless the set is one leaf that is joined as an inner one.
  JoinLeaf* InnerLeaf(LeafSet set) {
    if (!std::has_single_bit(set)) return nullptr;
    JoinLeaf& leaf = graph_.leaves[std::countr_zero(set)];
    return leaf.type == JoinType::kInner ? &leaf : nullptr;
  }

  void Place(const ExprPtr& expr) {
    JoinCondition condition = graph_.Describe(context_, expr);
    if (condition.leaves == 0) return graph_.last.push_back(expr);
    if (JoinLeaf* leaf = InnerLeaf(condition.leaves)) return leaf->restrictions.push_back(expr);
    graph_.conditions.push_back(std::move(condition));
    if (expr->kind != ExprKind::kOr || expr->Has(Expr::kIsVolatile)) return;
    for (size_t i = 0; i < graph_.leaves.size(); ++i) {
      if (JoinLeaf* leaf = InnerLeaf(OnlyLeaf(i))) RestrictByArms(*expr, OnlyLeaf(i), *leaf);
    }
  }

  // If each arm of an OR says something about one leaf, so does the whole.
  void RestrictByArms(const Expr& disjunction, LeafSet self, JoinLeaf& leaf) {
    ExprList arms;
    for (const ExprPtr& arm : disjunction.args) {
      ExprList terms;
      SplitConjuncts(arm, terms);
      std::erase_if(terms, [&](const ExprPtr& term) {
        return graph_.LeavesReadBy(*term) != self || FailsByRow(*term) ||
               term->Has(Expr::kHasSubqueries);
      });
      if (terms.empty()) return;
      arms.push_back(MakeAnd(std::move(terms)));
    }
    leaf.restrictions.push_back(MakeOr(std::move(arms)));
  }

  // The two sides of an equality between columns.
  std::optional<std::pair<ExprPtr, ExprPtr>> EqualColumns(const JoinCondition& condition) {
    if (!condition.is_key()) return std::nullopt;
    const ExprList& sides = condition.expr->args;
    const ExprPtr left = context_.StripCasts(sides[0]);
    const ExprPtr right = context_.StripCasts(sides[1]);
    if (left->kind != ExprKind::kColumn || right->kind != ExprKind::kColumn) return std::nullopt;
    return std::pair(left, right);
  }

  bool JoinsInnerLeaves(const JoinCondition& condition) {
    return EqualColumns(condition) && InnerLeaf(condition.left_leaves) != nullptr &&
           InnerLeaf(condition.right_leaves) != nullptr &&
           condition.expr->args[0]->type.oid == condition.expr->args[1]->type.oid;
  }

  // From a = b and b = c, adds a = c.
  void FindEquivalences() {
    std::vector<JoinCondition>& conditions = graph_.conditions;
    const size_t written = conditions.size();
    std::vector<bool> seen(written);
    for (size_t first = 0; first < written; ++first) {
      if (seen[first] || !JoinsInnerLeaves(conditions[first])) continue;
      ExprList members = {conditions[first].expr->args[0]};
      std::vector<size_t> equalities;
      for (size_t member = 0; member < members.size(); ++member) {
        for (size_t i = first; i < written; ++i) {
          const ExprList& sides = conditions[i].expr->args;
          if (seen[i] || !conditions[i].is_key() || !ContainsExpr(sides, *members[member]) ||
              !JoinsInnerLeaves(conditions[i])) {
            continue;
          }
          seen[i] = true;
          equalities.push_back(i);
          for (const ExprPtr& side : sides) {
            if (!ContainsExpr(members, *side)) members.push_back(side);
          }
        }
      }
      CompleteEquivalence(members, equalities);
    }
  }

  void CompleteEquivalence(const ExprList& members, const std::vector<size_t>& equalities) {
    std::vector<JoinCondition>& conditions = graph_.conditions;
    LeafSet leaves = 0;
    for (const ExprPtr& member : members) leaves |= graph_.LeavesReadBy(*member);
    // Two members in one leaf would not be known to be equal before the leaf is joined.
    if (members.size() < 3 || members.size() > kMaxEquivalentColumns ||
        members.size() != static_cast<size_t>(std::popcount(leaves))) {
      return;
    }
    const int equivalence = static_cast<int>(equalities[0]);
    for (const size_t i : equalities) conditions[i].equivalence = equivalence;
    const ExprPtr model = conditions[equalities[0]].expr;
    for (size_t a = 0; a < members.size(); ++a) {
      for (size_t b = a + 1; b < members.size(); ++b) {
        JoinCondition derived =
            graph_.Describe(context_, WithArgs(*model, {members[a], members[b]}));
        derived.equivalence = equivalence;
        if (std::none_of(equalities.begin(), equalities.end(),
                         [&](size_t i) { return conditions[i].leaves == derived.leaves; })) {
          conditions.push_back(std::move(derived));
        }
      }
    }
  }

  // Whether `condition` compares just `column`, by its key, with values from outside the join.
  bool IsKeyRestriction(const ExprPtr& condition, const ExprPtr& column, const JoinLeaf& leaf) {
    const bool is_term = AsComparison(*condition) || condition->kind == ExprKind::kIn ||
                         condition->kind == ExprKind::kAny;
    if (!is_term || condition->Has(Expr::kHasSubqueries) ||
        !IsWithin(graph_.LeavesReadBy(*condition), graph_.LeavesReadBy(*column)))
      return false;
    const ExprPtr subject = SubjectOf(context_, condition, leaf.columns);
    return subject != nullptr && SameExpr(*subject, *column);
  }

  // The restriction of `from`, for the equal column `to`. Null if there is no operator for that.
  ExprPtr Transfer(const ExprPtr& restriction, const ExprPtr& from, const ExprPtr& to) {
    if (from->type.oid == to->type.oid) return ReplaceColumns(restriction, {{from->index, to}});
    if (!AsComparison(*restriction)) return nullptr;
    ExprList sides = restriction->args;
    sides[SameExpr(*context_.StripCasts(sides[0]), *from) ? 0 : 1] = to;
    return context_.MakeComparison(restriction->function->name, sides[0], sides[1]);
  }

  // True if it added anything.
  bool CopyRestrictions(const ExprPtr& from, LeafSet from_leaf, const ExprPtr& to,
                        LeafSet to_leaf) {
    const JoinLeaf& source = graph_.leaves[std::countr_zero(from_leaf)];
    ExprList& target = graph_.leaves[std::countr_zero(to_leaf)].restrictions;
    const size_t size_before = target.size();
    for (const ExprPtr& restriction : source.restrictions) {
      if (target.size() >= kMaxRestrictionsToDerive) break;
      if (!IsKeyRestriction(restriction, from, source)) continue;
      const ExprPtr copy = Transfer(restriction, from, to);
      if (copy != nullptr && !ContainsExpr(target, *copy)) target.push_back(copy);
    }
    return target.size() != size_before;
  }

  // From a = b and a < 5, adds b < 5. Through the ON of an outer join that works one way only.
  void DeriveRestrictions() {
    const auto copy_into = [&](const JoinCondition& condition, LeafSet targets) {
      const auto columns = EqualColumns(condition);
      if (!columns) return false;
      const LeafSet left = condition.left_leaves;
      const LeafSet right = condition.right_leaves;
      const bool rightwards = IsWithin(right, targets) &&
                              CopyRestrictions(columns->first, left, columns->second, right);
      const bool leftwards =
          IsWithin(left, targets) && CopyRestrictions(columns->second, right, columns->first, left);
      return rightwards || leftwards;
    };
    LeafSet inner = 0;
    for (size_t i = 0; i < graph_.leaves.size(); ++i) {
      if (InnerLeaf(OnlyLeaf(i)) != nullptr) inner |= OnlyLeaf(i);
    }
    for (bool added = true; added;) {
      added = false;
      for (const JoinCondition& condition : graph_.conditions) added |= copy_into(condition, inner);
      for (size_t i = 0; i < graph_.leaves.size(); ++i) {
        for (const JoinCondition& on : graph_.leaves[i].on) added |= copy_into(on, OnlyLeaf(i));
      }
    }
  }

  PlanContext& context_;
  const Goal& goal_;
  ExprList pool_;  // The conditions that all rows of the result meet.
  JoinGraph graph_;
  size_t planned_leaves_ = 1;
};

}  // namespace

JoinGraph JoinGraph::Build(PlanContext& context, const NodePtr& join, const Goal& goal) {
  return GraphBuilder(context, goal).Build(join);
}

LeafSet JoinGraph::LeavesReadBy(const Expr& expr) const {
  LeafSet read = 0;
  ForEachColumn(expr, [&](const Expr& column) {
    for (size_t i = 0; i < leaves.size(); ++i) {
      if (leaves[i].columns.Contains(column.index)) read |= OnlyLeaf(i);
    }
  });
  return read;
}

JoinCondition JoinGraph::Describe(PlanContext& context, const ExprPtr& expr) const {
  JoinCondition condition{.expr = expr, .leaves = LeavesReadBy(*expr)};
  const std::optional<Comparison> equality = AsComparison(*expr);
  if (!equality || equality->op != KeyComparison::kEqual || expr->Has(Expr::kIsVolatile) ||
      !context.HaveComparableKeys(equality->left->type, equality->right->type)) {
    return condition;
  }
  const LeafSet left = LeavesReadBy(*equality->left);
  const LeafSet right = LeavesReadBy(*equality->right);
  if (left != 0 && right != 0 && (left & right) == 0) {
    condition.left_leaves = left;
    condition.right_leaves = right;
  }
  return condition;
}

}  // namespace tenon
