// A nest of joins taken apart: relations that can be joined in many orders, and conditions on them.
#ifndef TENON_CORE_PLAN_JOIN_GRAPH_H_
#define TENON_CORE_PLAN_JOIN_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/plan/path.h"

namespace tenon {

// A set of leaves, a bit for each.
using LeafSet = uint64_t;

inline LeafSet OnlyLeaf(size_t leaf) { return LeafSet{1} << leaf; }
inline bool IsWithin(LeafSet part, LeafSet whole) { return (part & ~whole) == 0; }

struct JoinCondition {
  bool is_key() const { return left_leaves != 0; }

  ExprPtr expr;
  LeafSet leaves = 0;  // That it reads.
  // Of an equality that a hash or a merge join can use, what each side reads. Otherwise 0.
  LeafSet left_leaves = 0;
  LeafSet right_leaves = 0;
  // Equalities of one class, if it is not negative, say that the same columns are all equal. Any
  // one of them is enough to join two sets of leaves.
  int equivalence = -1;
  double selectivity = 1;
};

struct JoinLeaf {
  // A dependent leaf can only be the right side of a join, on its own.
  bool is_dependent() const { return type != JoinType::kInner || is_lateral; }

  NodePtr node;
  ColumnSet columns;
  ColumnSet reads;                   // All that its tree reads.
  JoinType type = JoinType::kInner;  // Or it is the right side of a left, a semi or an anti join.
  std::vector<JoinCondition> on;     // Of such a join.
  bool is_lateral = false;
  LeafSet required = 0;   // What the left side must hold.
  ExprList restrictions;  // Tested before any join.
};

struct JoinGraph {
  // For a JoinNode. A full join that stays one is a single leaf.
  static JoinGraph Build(PlanContext& context, const NodePtr& join, const Goal& goal);

  LeafSet all() const { return leaves.size() == 64 ? ~LeafSet{0} : OnlyLeaf(leaves.size()) - 1; }
  LeafSet LeavesReadBy(const Expr& expr) const;
  JoinCondition Describe(PlanContext& context, const ExprPtr& condition) const;

  std::vector<JoinLeaf> leaves;  // In the order written.
  // Tested as soon as all that they read is joined, in this order.
  std::vector<JoinCondition> conditions;
  ExprList last;  // Volatile ones that read no leaf.
};

}  // namespace tenon

#endif  // TENON_CORE_PLAN_JOIN_GRAPH_H_
