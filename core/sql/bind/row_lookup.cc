#include "core/sql/bind/row_lookup.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/query.h"

namespace tenon::binding {
namespace {

// Up to this many, an OR of the rows is as quick, and its literals can become parameters.
constexpr size_t kMaxComparedRows = 32;

bool IsFixed(const ExprPtr& value) {
  return !value->Has(Expr::kHasColumns | Expr::kHasSubqueries | Expr::kIsVolatile);
}

// Gives a field, and the values at `position`, the types in which they are compared. False if
// that is not the same in every row.
StatusOr<bool> MatchTypes(Context& context, ExprPtr& field, std::vector<ExprList>& rows,
                          size_t position, int offset) {
  ExprPtr compared;
  ExprList values;
  std::vector<Oid> types;
  for (const ExprList& row : rows) {
    ASSIGN_OR_RETURN(const ExprPtr test, Compare(context, "=", field, row[position], offset));
    if (compared == nullptr) compared = test->args[0];
    if (test->kind != ExprKind::kCall || !SameExpr(*compared, *test->args[0])) return false;
    values.push_back(test->args[1]);
    types.push_back(values.back()->type.oid);
  }
  // Of different types, only integers compare alike after a cast to the widest.
  const auto is_first = [&](Oid type) { return type == types[0]; };
  const auto is_integer = [](Oid type) { return type == TENON_OID_INT4 || type == TENON_OID_INT8; };
  if (!std::all_of(types.begin(), types.end(), is_first) &&
      !std::all_of(types.begin(), types.end(), is_integer)) {
    return false;
  }
  RETURN_IF_ERROR(Unify(context, values, "IN").status());
  for (size_t i = 0; i < rows.size(); ++i) rows[i][position] = std::move(values[i]);
  field = std::move(compared);
  return true;
}

}  // namespace

StatusOr<ExprPtr> LookUpRow(Scope& scope, ExprList fields, std::vector<ExprList> rows, int offset) {
  Context& context = scope.context;
  const auto suits = [&](const ExprList& row) {
    return row.size() == fields.size() && std::all_of(row.begin(), row.end(), IsFixed);
  };
  if (scope.clause != Clause::kWhere || fields.empty() || rows.size() <= kMaxComparedRows ||
      !std::all_of(rows.begin(), rows.end(), suits)) {
    return nullptr;
  }
  auto values = std::make_shared<ValuesNode>();
  Subquery subquery{.kind = SubqueryKind::kAny, .plan = values};
  const ColumnInfo inner{.level = scope.level + 1};
  ExprList parameters;
  for (size_t i = 0; i < fields.size(); ++i) {
    ASSIGN_OR_RETURN(const bool matches, MatchTypes(context, fields[i], rows, i, offset));
    if (!matches) return nullptr;
    subquery.parameters.push_back(context.NewColumn(fields[i]->type, inner));
    parameters.push_back(MakeColumn(subquery.parameters.back()));
    values->output.push_back(context.NewColumn(rows[0][i]->type.WithTypmod(kNoTypmod), inner));
  }
  values->values = std::move(rows);
  ASSIGN_OR_RETURN(subquery.test,
                   CompareRows(context, "=", parameters, ColumnsOf(*values), offset));
  return MakeSubquery(scope, std::move(subquery), kBoolType, offset, std::move(fields));
}

}  // namespace tenon::binding
