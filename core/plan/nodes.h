// Constructors for the logical nodes that rewriting makes. Each gives all the columns it can.
#ifndef TENON_CORE_PLAN_NODES_H_
#define TENON_CORE_PLAN_NODES_H_

#include <memory>
#include <vector>

#include "core/sql/tree/relation.h"

namespace tenon {

// `input` itself if there are no conditions. A filter over a filter becomes one.
NodePtr NewFilter(NodePtr input, ExprList conditions);
std::shared_ptr<ProjectNode> NewProject(NodePtr input, ExprList exprs,
                                        std::vector<ColumnRef> output);
NodePtr NewJoin(JoinType type, NodePtr left, NodePtr right, ExprList conditions);

// True for the FROM of `SELECT 1`.
bool IsOneEmptyRow(const Node& node);
bool IsVolatile(const Node& root);

template <typename T>
std::shared_ptr<T> CopyOf(const T& node) {
  return std::make_shared<T>(node);
}

template <typename T>
void AppendAll(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace tenon

#endif  // TENON_CORE_PLAN_NODES_H_
