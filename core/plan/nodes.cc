#include "core/plan/nodes.h"

#include <utility>

#include "core/plan/columns.h"

namespace tenon {

NodePtr NewFilter(NodePtr input, ExprList conditions) {
  if (conditions.empty()) return input;
  auto filter = std::make_shared<FilterNode>();
  if (input->kind == NodeKind::kFilter) {
    filter->conditions = input->As<FilterNode>().conditions;
    input = input->inputs[0];
  }
  AppendAll(filter->conditions, conditions);
  filter->output = input->output;
  filter->inputs = {std::move(input)};
  return filter;
}

std::shared_ptr<ProjectNode> NewProject(NodePtr input, ExprList exprs,
                                        std::vector<ColumnRef> output) {
  auto project = std::make_shared<ProjectNode>();
  project->inputs = {std::move(input)};
  project->exprs = std::move(exprs);
  project->output = std::move(output);
  return project;
}

NodePtr NewJoin(JoinType type, NodePtr left, NodePtr right, ExprList conditions) {
  auto join = std::make_shared<JoinNode>();
  join->type = type;
  join->inputs = {std::move(left), std::move(right)};
  join->conditions = std::move(conditions);
  join->output = AvailableColumns(*join);
  return join;
}

bool IsOneEmptyRow(const Node& node) {
  return node.kind == NodeKind::kValues && node.output.empty() &&
         node.As<ValuesNode>().values.size() == 1;
}

bool IsVolatile(const Node& root) { return (TraitsOf(root) & Expr::kIsVolatile) != 0; }

}  // namespace tenon
