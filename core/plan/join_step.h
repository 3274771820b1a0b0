// One join of two sets of leaves: its conditions, the ways to run it, and the nodes for one of
// them.
#ifndef TENON_CORE_PLAN_JOIN_STEP_H_
#define TENON_CORE_PLAN_JOIN_STEP_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "core/plan/cost.h"
#include "core/plan/join_graph.h"

namespace tenon {

using JoinConditions = std::vector<const JoinCondition*>;

struct JoinStep {
  JoinStep(const JoinGraph& graph, LeafSet left_leaves, LeafSet right_leaves);

  // Whether it is an equality between the two sides.
  bool IsKey(const JoinCondition& condition) const;
  JoinKey KeyOf(const JoinCondition& condition) const;

  LeafSet left;
  LeafSet right;
  const JoinLeaf* right_leaf = nullptr;  // If that side is one leaf.
  JoinType type = JoinType::kInner;
  JoinConditions matching;
  JoinConditions afterwards;  // For the rows that an outer join gives.
  size_t key_count = 0;
};

// A way to produce a set of leaves. Only the chosen one gets nodes.
struct JoinPlan {
  enum Method : uint8_t {
    kLeaf,
    kNestedLoop,
    kProbe,  // A nested loop whose right side is planned with the conditions that read it.
    kHash,
    kHashLeft,  // Builds on the left side.
    kMerge,
    kSort,          // Of `left`, for a merge join.
    kProbeByRight,  // A semi join, as an inner one of the right side's distinct keys with the left.
  };

  Method method = kLeaf;
  LeafSet leaves = 0;
  double rows = 1;
  Cost cost;
  NodePtr node;  // Of a leaf.
  std::shared_ptr<const JoinPlan> left;
  std::shared_ptr<const JoinPlan> right;
};

// Of the conditions of a kProbe, those that go to the side with the leaves `probed`.
bool IsPushedInto(const JoinCondition& condition, LeafSet probed);
// Whether the planned right side of a kProbe can be searched a batch at a time.
bool IsBatchable(const Node& right, const ColumnSet& left_columns);

// The nodes of `plan`, which give `needed`.
NodePtr BuildJoinNodes(PlanContext& context, const JoinGraph& graph, const JoinPlan& plan,
                       const ColumnSet& needed);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_JOIN_STEP_H_
