#include "core/sql/bind/binder.h"

#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/privileges.h"
#include "core/runtime/session_context.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/bind/overload.h"
#include "core/sql/bind/query.h"
#include "core/sql/parse/parser.h"

namespace tenon {
namespace {

using binding::Context;

StatusOr<BoundStatement> BindTopLevel(SessionContext& session, const ast::Statement& statement,
                                      const BindOptions& options, SqlView* defined_view,
                                      bool marks_padded_rows = false) {
  Context context(session, options);
  context.defined_view = defined_view;
  context.marks_padded_rows = marks_padded_rows;
  const auto* select = statement.TryAs<ast::Select>();
  TENON_CHECK(statement.kind <= ast::StatementKind::kDelete);
  StatusOr<binding::BoundQuery> outcome =
      select != nullptr
          ? binding::BindQuery(context, nullptr, *select, {.is_statement = true})
          : binding::BindModification(context, nullptr, statement.As<ast::Modification>());
  RETURN_IF_ERROR(context.missing_type);
  ASSIGN_OR_RETURN(const binding::BoundQuery query, std::move(outcome));
  if (context.needs_padding_marks && !marks_padded_rows) {
    return BindTopLevel(session, statement, options, defined_view, /*marks_padded_rows=*/true);
  }
  RETURN_IF_ERROR(context.FinishParameters());
  BoundStatement& bound = context.result;
  bound.root = query.node;
  bound.returns_rows = select != nullptr || !query.names.empty();
  bound.has_momentary_constants = context.momentary_constants != 0;
  for (size_t i = 0; i < query.names.size(); ++i) {
    const ColumnRef& column = query.node->output[i];
    const binding::ColumnInfo info = context.InfoOf(column.id);
    const bool is_stored = info.column >= 0;
    bound.columns.push_back({query.names[i], column.type, is_stored ? info.table : kNoOid,
                             is_stored ? info.column : kNoColumn});
  }
  return std::move(bound);
}

StatusOr<BoundStatement> BindViewText(SessionContext& session, std::string_view text,
                                      SqlView& view) {
  ASSIGN_OR_RETURN(const ParsedSql parsed, ParseSql(text));
  TENON_CHECK(parsed.statements.size() == 1);
  view.query = text;
  view.bindings.clear();
  view.uses.clear();
  view.search_path = session.catalog().SearchPath();
  ASSIGN_OR_RETURN(BoundStatement bound, BindTopLevel(session, *parsed.statements[0],
                                                      {.allow_parameters = false}, &view));
  if (bound.changes_data) {
    return SqlError(sqlstate::kFeatureNotSupported,
                    "views must not contain data-modifying statements in WITH");
  }
  return bound;
}

}  // namespace

StatusOr<BoundStatement> BindStatement(SessionContext& session, const ast::Statement& statement,
                                       const BindOptions& options) {
  return BindTopLevel(session, statement, options, nullptr);
}

Status CheckRelationPrivileges(SessionContext& session, std::span<const RelationUse> relations) {
  const CatalogView& catalog = session.catalog();
  for (const RelationUse& use : relations) {
    const Ref<CatalogObject> relation = catalog.FindObject(use.oid);
    if (relation == nullptr) {
      return SqlError(sqlstate::kUndefinedTable, "relation with OID ", use.oid, " does not exist");
    }
    RETURN_IF_ERROR(CheckPrivileges(catalog, use.role == kNoOid ? catalog.role() : use.role,
                                    *relation, use.privileges));
  }
  return OkStatus();
}

StatusOr<BoundStatement> BindViewQuery(SessionContext& session, std::string_view text,
                                       int text_offset, SqlView& view) {
  StatusOr<BoundStatement> bound = BindViewText(session, text, view);
  if (bound.ok()) return bound;
  Report error = ReportOf(bound.status());
  if (error.offset >= 0) error.offset += text_offset;
  return SqlError(std::move(error));
}

StatusOr<ExprPtr> CoerceExpression(SessionContext& session, ExprPtr expr, TypeRef type,
                                   CastContext context) {
  Context binding(session);
  return binding::Coerce(binding, expr, type, context);
}

bool CanCoerceType(SessionContext& session, Oid from, Oid to, CastContext context) {
  Context binding(session);
  return binding::CanCoerce(binding, from, to, context);
}

StatusOr<ExprPtr> ResolveCall(SessionContext& session, std::string_view name, ExprList args) {
  Context context(session);
  const bool is_operator = name.find_first_of("+-*/<>=~!@#%^&|`?") == 0;
  if (is_operator && (args.size() == 1 || args.size() == 2)) {
    return binding::CallOperator(context, name, args.size() == 2 ? args[0] : nullptr, args.back());
  }
  return binding::CallFunction(context, name, std::move(args));
}

}  // namespace tenon
