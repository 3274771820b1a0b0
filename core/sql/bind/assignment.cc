#include "core/sql/bind/assignment.h"

#include <algorithm>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/sql/bind/coercion.h"

namespace tenon::binding {
namespace {

// Null stands for DEFAULT.
StatusOr<ExprList> BindSources(Scope& scope, const ast::Assignment& assignment) {
  const ast::Expr& source = *assignment.value;
  const auto* row = source.TryAs<ast::Row>();
  const auto* subquery = source.TryAs<ast::Subquery>();
  ExprList values;
  if (!assignment.multiple) {
    if (source.kind == ast::ExprKind::kDefault) return ExprList{nullptr};
    ASSIGN_OR_RETURN(values.emplace_back(), BindIn(scope, Clause::kUpdateSource, source));
  } else if (row != nullptr) {
    ASSIGN_OR_RETURN(values, BindValuesOrDefaults(scope, row->fields));
  } else if (subquery != nullptr && subquery->form == ast::Subquery::Form::kScalar) {
    ASSIGN_OR_RETURN(const ExprPtr record, BindRowSubquery(scope, *subquery->query, source.offset));
    for (size_t i = 0; i < scope.context.TypeOf(record).fields.size(); ++i) {
      values.push_back(FieldOf(scope.context, record, i));
    }
  } else {
    return SqlError(
        sqlstate::kFeatureNotSupported,
        "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression");
  }
  if (values.size() != assignment.columns.size()) {
    return SqlError(sqlstate::kSyntaxError, "number of columns does not match number of values");
  }
  return values;
}

}  // namespace

StatusOr<int> ColumnWriter::Find(const ast::AssignedColumn& target) const {
  const int position = table_.FindColumn(target.name);
  if (position != kNoColumn) return position;
  if (old_row_ != nullptr && (target.name == "ctid" || target.name == "tableoid")) {
    return SqlError(sqlstate::kFeatureNotSupported, "cannot assign to system column ",
                    Quoted(target.name))
        .At(target.offset);
  }
  return SqlError(sqlstate::kUndefinedColumn, "column ", Quoted(target.name), " of relation ",
                  Quoted(table_.name), " does not exist")
      .At(target.offset);
}

Status ColumnWriter::Write(const ast::AssignedColumn& target, ValueOfType value) {
  constexpr uint32_t kMaxAssignmentDepth = 1000;
  ASSIGN_OR_RETURN(const int position, Find(target));
  const bool is_partial = !target.selectors.empty();
  auto written = std::find_if(written_.begin(), written_.end(), [&](const Written& each) {
    return each.assignment.column == position;
  });
  if (written == written_.end()) {
    ExprPtr start = MakeNull(table_.columns[position].type);
    if (old_row_ != nullptr && is_partial) {
      const auto old =
          std::find_if(old_row_->columns.begin(), old_row_->columns.end(),
                       [&](const ScopeColumn& each) { return each.position == position; });
      start = UseColumn(scope_, *old_row_, *old, target.offset);
    }
    written = written_.insert(written, {{position, start}, is_partial});
  } else if (!is_partial || !written->is_partial) {
    return old_row_ == nullptr
               ? SqlError(sqlstate::kDuplicateColumn, "column ", Quoted(target.name),
                          " specified more than once")
                     .At(target.offset)
               : SqlError(sqlstate::kSyntaxError, "multiple assignments to same column ",
                          Quoted(target.name));
  }
  ExprPtr& whole = written->assignment.value;
  ASSIGN_OR_RETURN(whole, At(target.offset, AssignPart(scope_, whole, target.selectors, value)));
  if (is_partial && whole->depth > kMaxAssignmentDepth) {
    return SqlError(sqlstate::kStatementTooComplex, "too many assignments to parts of one column");
  }
  return OkStatus();
}

StatusOr<ExprPtr> ColumnWriter::Fit(const ast::AssignedColumn& target, const ExprPtr& value,
                                    TypeRef type) {
  Context& context = scope_.context;
  if (value != nullptr) {
    if (value->type == type) return context.HideLiteral(value);
    ASSIGN_OR_RETURN(const ExprPtr cast, Assign(context, value, type,
                                                Cat(target.selectors.empty() ? "" : "a part of ",
                                                    "column ", Quoted(target.name))));
    return context.HideLiteral(cast);
  }
  if (!target.selectors.empty()) {
    return SqlError(sqlstate::kFeatureNotSupported,
                    "cannot set an array element or a subfield to DEFAULT");
  }
  ASSIGN_OR_RETURN(const int position, Find(target));
  const Column& column = table_.columns[position];
  return column.generated != Generated::kNone ? MakeNull(type) : DefaultOf(context, column);
}

StatusOr<std::vector<Assignment>> ColumnWriter::Finish() {
  std::vector<Assignment> assignments;
  for (const Written& written : written_) {
    const Column& column = table_.columns[written.assignment.column];
    if (column.generated != Generated::kNone) continue;
    ASSIGN_OR_RETURN(const ExprPtr value, Coerce(scope_.context, written.assignment.value,
                                                 column.type, CastContext::kAssignment));
    assignments.push_back({written.assignment.column, value});
  }
  std::sort(assignments.begin(), assignments.end(),
            [](const Assignment& a, const Assignment& b) { return a.column < b.column; });
  return assignments;
}

StatusOr<ExprPtr> DefaultOf(Context& context, const Column& column) {
  const StoredExpr* stored = &column.default_value;
  Ref<Domain> domain;
  for (Oid type = column.type.oid;
       stored->empty() && context.TypeOf(type).kind == TypeKind::kDomain;) {
    domain = context.catalog.Find<Domain>(type);
    stored = &domain->default_value;
    type = domain->base.oid;
  }
  Scope scope(context, nullptr);
  ASSIGN_OR_RETURN(const ExprPtr value,
                   stored->empty() ? MakeNull(kUnknownType) : BindStoredText(scope, *stored));
  return WithoutOffset(Coerce(context, value, column.type, CastContext::kAssignment));
}

StatusOr<ExprList> BindValuesOrDefaults(Scope& scope, const ast::ExprList& exprs) {
  ExprList values;
  values.reserve(exprs.size());
  for (const ast::Expr* expr : exprs) {
    if (expr->kind == ast::ExprKind::kDefault) {
      values.push_back(nullptr);
    } else if (Expands(*expr)) {
      ASSIGN_OR_RETURN(const ExprList fields, BindRowFields(scope, {expr}));
      values.insert(values.end(), fields.begin(), fields.end());
    } else {
      ASSIGN_OR_RETURN(values.emplace_back(), BindIn(scope, scope.clause, *expr));
    }
  }
  return values;
}

StatusOr<std::vector<Assignment>> BindAssignments(Scope& scope, const Table& table,
                                                  const ScopeItem& old_row,
                                                  std::span<const ast::Assignment> assignments) {
  const Override<Clause> clause(scope.clause, Clause::kUpdateSource);
  const Override<bool> hiding(scope.context.may_hide_literals, scope.context.hides_literals());
  ColumnWriter writer(scope, table, &old_row);
  for (const ast::Assignment& assignment : assignments) {
    ASSIGN_OR_RETURN(const ExprList values,
                     At(assignment.value->offset, BindSources(scope, assignment)));
    for (size_t i = 0; i < values.size(); ++i) {
      const ast::AssignedColumn& target = assignment.columns[i];
      ASSIGN_OR_RETURN(const int position, writer.Find(target));
      const Column& column = table.columns[position];
      if (values[i] != nullptr &&
          (column.generated != Generated::kNone || column.identity == Identity::kAlways)) {
        return SqlError(sqlstate::kGeneratedAlways, "column ", Quoted(column.name),
                        " can only be updated to DEFAULT");
      }
      RETURN_IF_ERROR(
          writer.Write(target, [&](TypeRef type) { return writer.Fit(target, values[i], type); }));
    }
  }
  return writer.Finish();
}

}  // namespace tenon::binding
