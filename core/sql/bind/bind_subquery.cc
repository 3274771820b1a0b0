// Subqueries inside expressions.
#include <map>
#include <memory>
#include <utility>

#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/query.h"

namespace tenon::binding {
namespace {

using ColumnSet = std::map<ColumnId, TypeRef>;

void CollectOuterColumns(const Scope& scope, const Node& node, ColumnSet& columns) {
  const Context& context = scope.context;
  const auto add = [&](ColumnId id, TypeRef type) {
    if (context.InfoOf(id).level <= scope.level) columns.emplace(id, type);
  };
  node.ForEachExpr([&](const ExprPtr& expr) {
    ForEachColumn(*expr, [&](const Expr& column) { add(column.index, column.type); });
  });
  if (node.kind == NodeKind::kCteScan) {
    const auto inherited = context.cte_outer_columns.find(node.As<CteScanNode>().cte);
    if (inherited != context.cte_outer_columns.end()) {
      for (const ColumnRef& column : inherited->second) add(column.id, column.type);
    }
  }
  for (const NodePtr& input : node.inputs) CollectOuterColumns(scope, *input, columns);
}

StatusOr<BoundQuery> BindInner(Scope& scope, const ast::Select& select) {
  Context& context = scope.context;
  if (scope.clause >= Clause::kCheck) {
    return SqlError(sqlstate::kFeatureNotSupported, "cannot use subquery in ",
                    ClauseName(scope.clause));
  }
  const RecursionBarrier barrier(context, "within a subquery");
  ASSIGN_OR_RETURN(BoundQuery query, BindQuery(context, &scope, select));
  if (!query.names.empty()) context.first_column_names[&select] = query.names[0];
  return query;
}

StatusOr<ExprPtr> BindNewSubquery(Scope& scope, const ast::Subquery& subquery) {
  using Form = ast::Subquery::Form;
  Context& context = scope.context;
  ASSIGN_OR_RETURN(const BoundQuery query, BindInner(scope, *subquery.query));
  if (subquery.form == Form::kExists) {
    return MakeSubquery(scope, {.kind = SubqueryKind::kExists, .plan = query.node}, kBoolType,
                        subquery.offset);
  }
  if (query.names.size() != 1) {
    return SqlError(sqlstate::kSyntaxError, "subquery must return only one column");
  }
  TypeRef type = query.node->output[0].type;
  if (subquery.form == Form::kScalar) {
    return MakeSubquery(scope, {.plan = query.node}, type, subquery.offset);
  }
  if (context.TypeOf(type.oid).kind != TypeKind::kArray) {
    ASSIGN_OR_RETURN(type, context.ArrayOf(type));
  }
  return MakeSubquery(scope, {.kind = SubqueryKind::kArray, .plan = query.node}, type,
                      subquery.offset);
}

}  // namespace

std::vector<ColumnRef> OuterColumnsOf(const Scope& scope, const Node& plan) {
  ColumnSet found;
  CollectOuterColumns(scope, plan, found);
  std::vector<ColumnRef> columns;
  for (const auto& [id, type] : found) columns.push_back({id, type});
  return columns;
}

ExprPtr MakeSubquery(Scope& scope, Subquery subquery, TypeRef type, int offset, ExprList args) {
  for (const ColumnRef& column : OuterColumnsOf(scope, *subquery.plan)) {
    subquery.parameters.push_back(column);
    args.push_back(Located(MakeColumn(column), offset));
  }
  return Finish({.kind = ExprKind::kSubquery,
                 .type = type,
                 .offset = offset,
                 .args = std::move(args),
                 .subquery = std::make_shared<const Subquery>(std::move(subquery))});
}

StatusOr<ExprPtr> BindSubquery(Scope& scope, const ast::Subquery& subquery) {
  if (scope.clause > Clause::kGroupBy) return BindNewSubquery(scope, subquery);
  auto& names = scope.context.first_column_names;
  for (const auto& [earlier, bound] : scope.subqueries) {
    if (earlier->first_alike != subquery.first_alike || earlier->form != subquery.form) continue;
    names[subquery.query] = names[earlier->query];
    return bound;
  }
  // The two texts share one tree, so neither's literals may vary alone.
  const Override<int> hidden(scope.context.first_hidden_parameter, -1);
  ASSIGN_OR_RETURN(const ExprPtr bound, BindNewSubquery(scope, subquery));
  if (!bound->Has(Expr::kIsVolatile)) scope.subqueries.emplace_back(&subquery, bound);
  return bound;
}

StatusOr<ExprPtr> BindRowSubquery(Scope& scope, const ast::Select& query, int offset) {
  ASSIGN_OR_RETURN(const BoundQuery bound, BindInner(scope, query));
  ASSIGN_OR_RETURN(const ExprPtr shape, MakeRecord(scope.context, ColumnsOf(*bound.node)));
  return MakeSubquery(scope, {.as_record = true, .plan = bound.node}, shape->type, offset);
}

StatusOr<ExprPtr> BindQuantifiedSubquery(Scope& scope, const ast::Quantified& quantified) {
  Context& context = scope.context;
  ASSIGN_OR_RETURN(const BoundQuery query, BindInner(scope, *quantified.query));
  ExprList left;
  if (const auto* row = quantified.left->TryAs<ast::Row>()) {
    ASSIGN_OR_RETURN(left, BindRowFields(scope, row->fields));
  } else {
    ASSIGN_OR_RETURN(left.emplace_back(), Bind(scope, *quantified.left));
  }
  if (left.size() != query.names.size()) {
    return SqlError(sqlstate::kSyntaxError, "subquery has too ",
                    left.size() < query.names.size() ? "many" : "few", " columns");
  }
  const Override<bool> hiding(context.may_hide_literals, false);
  const std::string& name = quantified.name.name;
  const ExprList right = ColumnsOf(*query.node);
  Subquery subquery{.kind = SubqueryKind::kAny, .plan = query.node};
  ExprList parameters;
  for (size_t i = 0; i < left.size(); ++i) {
    // Each value is cast outside the subquery, which also gives a literal its type.
    ASSIGN_OR_RETURN(const ExprPtr test,
                     Compare(context, name, left[i], right[i], quantified.offset));
    left[i] = test->args[0];
    subquery.parameters.push_back(context.NewColumn(left[i]->type, {.level = scope.level + 1}));
    parameters.push_back(MakeColumn(subquery.parameters.back()));
  }
  // x <> ALL is NOT (x = ANY), which the planner can hash.
  const bool is_not_in = quantified.all && name == "<>";
  ASSIGN_OR_RETURN(subquery.test, CompareRows(context, is_not_in ? "=" : name, parameters, right,
                                              quantified.offset));
  if (quantified.all && !is_not_in) subquery.test = MakeNot(subquery.test);
  const ExprPtr any = MakeSubquery(scope, std::move(subquery), kBoolType, quantified.offset, left);
  return quantified.all ? MakeNot(any) : any;
}

}  // namespace tenon::binding
