// Builders of relational nodes.
#include <memory>
#include <utility>

#include "core/sql/bind/query.h"

namespace tenon::binding {

NodePtr OneEmptyRow() {
  auto values = std::make_shared<ValuesNode>();
  values->values.emplace_back();
  return values;
}

NodePtr Filtered(NodePtr input, ExprList conditions) {
  if (conditions.empty()) return input;
  auto filter = std::make_shared<FilterNode>();
  filter->conditions = std::move(conditions);
  filter->output = input->output;
  filter->inputs = {std::move(input)};
  return filter;
}

NodePtr Joined(JoinType type, NodePtr left, NodePtr right, ExprList conditions) {
  auto join = std::make_shared<JoinNode>();
  join->type = type;
  join->conditions = std::move(conditions);
  join->output = left->output;
  join->output.insert(join->output.end(), right->output.begin(), right->output.end());
  join->inputs = {std::move(left), std::move(right)};
  return join;
}

NodePtr Sorted(NodePtr input, std::vector<SortKey> keys) {
  if (keys.empty()) return input;
  auto sort = std::make_shared<SortNode>();
  sort->keys = std::move(keys);
  sort->output = input->output;
  sort->inputs = {std::move(input)};
  return sort;
}

NodePtr Projected(Scope& scope, NodePtr input, ExprList exprs) {
  auto project = std::make_shared<ProjectNode>();
  for (const ExprPtr& expr : exprs) {
    ColumnInfo info =
        expr->kind == ExprKind::kColumn ? scope.context.InfoOf(expr->index) : ColumnInfo{};
    info.level = scope.level;
    info.role = ColumnRole::kPlain;
    project->output.push_back(scope.context.NewColumn(expr->type, info));
  }
  project->exprs = std::move(exprs);
  project->inputs = {std::move(input)};
  return project;
}

NodePtr Extended(Scope& scope, NodePtr input, ExprList& exprs) {
  if (exprs.empty()) return input;
  auto project = std::make_shared<ProjectNode>();
  project->output = input->output;
  project->exprs = ColumnsOf(*input);
  for (ExprPtr& expr : exprs) {
    project->output.push_back(scope.NewColumn(expr->type));
    project->exprs.push_back(std::exchange(expr, MakeColumn(project->output.back())));
  }
  project->inputs = {std::move(input)};
  return project;
}

ExprList ColumnsOf(const Node& node) {
  ExprList columns;
  columns.reserve(node.output.size());
  for (const ColumnRef& column : node.output) columns.push_back(MakeColumn(column));
  return columns;
}

NodePtr ExpandSetFunctions(Scope& scope, NodePtr input, const ExprList* needed) {
  std::vector<PendingSetFunction>& calls = scope.set_functions;
  if (calls.empty()) return input;
  std::vector<bool> wanted(calls.size(), needed == nullptr);
  const auto want_calls_in = [&](const Expr& expr) {
    ForEachColumn(expr, [&](const Expr& column) {
      for (size_t i = 0; i < calls.size(); ++i) {
        for (const ColumnRef& result : calls[i].source.results) {
          if (result.id == column.index) wanted[i] = true;
        }
      }
    });
  };
  if (needed != nullptr) {
    for (const ExprPtr& expr : *needed) want_calls_in(*expr);
  }
  // A call comes after those in its arguments. Calls of one depth run side by side.
  std::vector<std::vector<ExpandNode::Source>> by_nesting;
  for (size_t i = calls.size(); i-- > 0;) {
    if (!wanted[i] || std::exchange(calls[i].expanded, true)) continue;
    want_calls_in(*calls[i].source.call);
    by_nesting.resize(std::max<size_t>(by_nesting.size(), calls[i].nesting + 1));
    auto& sources = by_nesting[calls[i].nesting];
    sources.insert(sources.begin(), calls[i].source);
  }
  for (std::vector<ExpandNode::Source>& sources : by_nesting) {
    if (sources.empty()) continue;
    auto expand = std::make_shared<ExpandNode>();
    expand->output = input->output;
    for (const ExpandNode::Source& source : sources) {
      expand->output.insert(expand->output.end(), source.results.begin(), source.results.end());
    }
    expand->sources = std::move(sources);
    expand->inputs = {std::move(input)};
    input = std::move(expand);
  }
  return input;
}

}  // namespace tenon::binding
