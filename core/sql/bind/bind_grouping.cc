// GROUP BY: after it, expressions may read only keys and aggregates.
#include <algorithm>
#include <memory>
#include <utility>

#include "core/sql/bind/coercion.h"
#include "core/sql/bind/overload.h"
#include "core/sql/bind/query.h"

namespace tenon::binding {
namespace {

class Grouping {
 public:
  Grouping(Scope& scope, const ExprList& keys) : scope_(scope) {
    for (const ExprPtr& key : keys) {
      if (FindKey(*key) == nullptr) AddKey(key);
    }
  }

  ExprPtr OverGroups(const ExprPtr& tree) {
    return Rewrite(tree, [&](const ExprPtr& expr) { return Replacement(expr); });
  }

  const Status& status() const { return status_; }
  std::vector<AggregateNode::Key> TakeKeys() { return std::move(keys_); }

 private:
  const AggregateNode::Key* FindKey(const Expr& expr) const {
    for (const AggregateNode::Key& key : keys_) {
      if (SameExpr(*key.expr, expr)) return &key;
    }
    return nullptr;
  }

  ExprPtr AddKey(const ExprPtr& expr) {
    Context& context = scope_.context;
    ColumnInfo info = expr->kind == ExprKind::kColumn ? context.InfoOf(expr->index) : ColumnInfo{};
    info.level = scope_.level;
    info.role = ColumnRole::kPlain;
    keys_.push_back({expr, context.NewColumn(expr->type, info)});
    return MakeColumn(keys_.back().result);
  }

  ExprPtr Replacement(const ExprPtr& expr) {
    if (expr->kind == ExprKind::kConstant) return expr;
    if (const AggregateNode::Key* key = FindKey(*expr)) return MakeColumn(key->result);
    if (expr->kind != ExprKind::kColumn) return nullptr;
    const ColumnInfo info = scope_.context.InfoOf(expr->index);
    if (info.level != scope_.level || info.role != ColumnRole::kPlain) return expr;
    if (FollowsFromPrimaryKey(expr->index)) return Dependent(expr);
    if (status_.ok()) {
      status_ = SqlError(sqlstate::kGroupingError, "column ", Quoted(NameOf(*expr)),
                         " must appear in the GROUP BY clause or be used in an aggregate function")
                    .At(expr->offset);
    }
    return expr;
  }

  // A column with one value in each group. If its type cannot be a key, any row supplies it.
  ExprPtr Dependent(const ExprPtr& column) {
    Context& context = scope_.context;
    if (RequireKey(context, column, "equality").ok()) return AddKey(column);
    const StatusOr<ExprPtr> call = CallFunction(context, "any_value", {column});
    status_.Update(call.status());
    if (!call.ok()) return column;
    const ColumnRef result = scope_.NewColumn(column->type, ColumnRole::kAggregate);
    scope_.aggregates.push_back({.call = *call, .result = result});
    return MakeColumn(result);
  }

  bool FollowsFromPrimaryKey(ColumnId id) {
    for (const RowSource& source : scope_.tables) {
      const auto find = [&](auto test) {
        return std::find_if(source.columns.begin(), source.columns.end(), test);
      };
      if (find([&](const auto& each) { return each.ref.id == id; }) == source.columns.end())
        continue;
      const Constraint* key = source.table->primary_key();
      if (key == nullptr || key->deferrable) return false;
      for (const int position : key->columns) {
        const auto column = find([&](const auto& each) { return each.column == position; });
        if (FindKey(*MakeColumn(column->ref)) == nullptr) return false;
      }
      scope_.context.UseObject({key->index});
      return true;
    }
    return false;
  }

  std::string NameOf(const Expr& column) const {
    for (const auto& item : scope_.items) {
      for (const ScopeColumn& each : item->columns) {
        if (!SameExpr(*each.value, column)) continue;
        return item->name.empty() ? each.name : Cat(item->name, '.', each.name);
      }
    }
    return "?column?";
  }

  Scope& scope_;
  std::vector<AggregateNode::Key> keys_;
  Status status_;
};

}  // namespace

StatusOr<NodePtr> AddGrouping(Scope& scope, NodePtr input, const ExprList& keys,
                              std::span<ExprPtr* const> above) {
  input = ExpandSetFunctions(scope, std::move(input), &keys);
  Grouping grouping(scope, keys);
  const auto regroup = [&](ExprPtr& expr) { expr = grouping.OverGroups(expr); };
  for (ExprPtr* expr : above) regroup(*expr);
  for (const auto& window : scope.windows) window->VisitExprs(regroup);
  for (PendingSetFunction& pending : scope.set_functions) {
    if (!pending.expanded) regroup(pending.source.call);
  }
  VisitEach(scope.direct_arguments, regroup);
  RETURN_IF_ERROR(grouping.status());

  auto aggregate = std::make_shared<AggregateNode>();
  aggregate->keys = grouping.TakeKeys();
  aggregate->aggregates = std::move(scope.aggregates);
  for (const AggregateNode::Key& key : aggregate->keys) aggregate->output.push_back(key.result);
  for (const AggregateCall& call : aggregate->aggregates) aggregate->output.push_back(call.result);
  // With nothing to compute, the one group is there whatever the rows are.
  aggregate->inputs = {aggregate->output.empty() ? OneEmptyRow() : std::move(input)};
  return aggregate;
}

}  // namespace tenon::binding
