// The relational tree. The binder makes it; the planner rewrites it and puts the physical nodes of
// core/plan in place of some; the executor runs the result. Nodes are immutable once shared.
//
// A node's expressions read the columns of its inputs. Any other column is that of an enclosing
// subquery's parameters or of the left side of an enclosing join, and is constant for one pass.
#ifndef TENON_CORE_SQL_TREE_NODE_H_
#define TENON_CORE_SQL_TREE_NODE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/sql/tree/expr.h"

namespace tenon {

enum class NodeKind : uint8_t {
  // relation.h
  kTableScan,
  kValues,
  kExpand,
  kFilter,
  kProject,
  kJoin,
  kAggregate,
  kWindow,
  kSort,
  kLimit,
  kDistinct,
  kSetOperation,
  kWith,
  kCteScan,
  kRecursiveUnion,
  // modification.h
  kLockRows,
  kModify,
  // core/plan/physical.h
  kIndexScan,
  kBitmapScan,
  kTidScan,
  kChildrenScan,
  kIndexJoin,
};

using ExprVisitor = absl::FunctionRef<void(ExprPtr&)>;

struct Node {
  explicit Node(NodeKind node_kind) : kind(node_kind) {}
  Node(const Node&) = default;
  Node& operator=(const Node&) = default;
  virtual ~Node() = default;

  // A copy to edit, which shares the inputs.
  virtual std::shared_ptr<Node> Clone() const = 0;

  // Visits each of the node's own expressions that is not null; the visitor may replace it.
  virtual void VisitExprs(ExprVisitor) {}
  void ForEachExpr(absl::FunctionRef<void(const ExprPtr&)> visit) const {
    const_cast<Node*>(this)->VisitExprs([&](ExprPtr& expr) { visit(expr); });
  }

  template <typename T>
  const T& As() const {
    TENON_CHECK(kind == T::kKind);
    return static_cast<const T&>(*this);
  }

  const Node& input(size_t position = 0) const { return *inputs[position]; }

  NodeKind kind;
  std::vector<NodePtr> inputs;

  // Unless a node pairs it with a list of its own, this may be any choice, in any order, of the
  // columns that the node passes on and those that it makes.
  std::vector<ColumnRef> output;

  // The planner's estimates, for one pass.
  double rows = 0;
  double startup_cost = 0;
  double total_cost = 0;
};

template <typename Derived, NodeKind kNodeKind>
struct NodeOfKind : Node {
  static constexpr NodeKind kKind = kNodeKind;
  NodeOfKind() : Node(kNodeKind) {}
  std::shared_ptr<Node> Clone() const override {
    return std::make_shared<Derived>(static_cast<const Derived&>(*this));
  }
};

inline void VisitEach(ExprList& exprs, ExprVisitor visit) {
  for (ExprPtr& expr : exprs) visit(expr);
}
inline void VisitIfSet(ExprPtr& expr, ExprVisitor visit) {
  if (expr != nullptr) visit(expr);
}

// The traits of all expressions in a tree. Changing or locking rows counts as volatile.
uint8_t TraitsOf(const Node& node);

}  // namespace tenon

#endif  // TENON_CORE_SQL_TREE_NODE_H_
