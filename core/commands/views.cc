#include "absl/strings/ascii.h"
#include "core/commands/column_definition.h"
#include "core/commands/statements.h"
#include "core/commands/stored_expressions.h"
#include "core/commands/table_options.h"
#include "core/sql/parse/ast_query.h"
#include "core/sql/parse/parser.h"

namespace tenon {
namespace {

// What reads the old view must still work.
Status CheckExtends(Ddl& ddl, const SqlView& old, const SqlView& view) {
  if (view.columns.size() < old.columns.size()) {
    return SqlError(sqlstate::kInvalidTableDefinition, "cannot drop columns from view");
  }
  for (size_t i = 0; i < old.columns.size(); ++i) {
    const Column& was = old.columns[i];
    const Column& now = view.columns[i];
    if (was.name != now.name) {
      return SqlError(sqlstate::kInvalidTableDefinition, "cannot change name of view column ",
                      Quoted(was.name), " to ", Quoted(now.name));
    }
    if (was.type != now.type) {
      return SqlError(sqlstate::kInvalidTableDefinition, "cannot change data type of view column ",
                      Quoted(was.name), " from ", ddl.catalog.FormatType(was.type), " to ",
                      ddl.catalog.FormatType(now.type));
    }
  }
  return OkStatus();
}

Status Replace(Ddl& ddl, SqlView view) {
  const ast::QualifiedName name{.schema = ddl.catalog.SchemaName(view.schema), .name = view.name};
  ASSIGN_OR_RETURN(const Ref<Relation> old,
                   LockOwnedRelation(ddl, name, LockMode::kAccessExclusive));
  RETURN_IF_ERROR(RequireKind(*old, ObjectKind::kView));
  RETURN_IF_ERROR(CheckExtends(ddl, *old->As<SqlView>(), view));
  static_cast<CatalogObject&>(view) = *old;
  view.row_type = old->row_type;
  view.array_type = old->array_type;
  std::copy(old->columns.begin(), old->columns.end(), view.columns.begin());
  for (const Column& column : view.columns)
    RETURN_IF_ERROR(CheckNotRecursive(ddl, view, column.type));
  return ddl.catalog.Put(std::move(view));
}

}  // namespace

Status CheckViewsSurviveRename(Ddl& ddl, std::string_view old_name) {
  const std::string wanted = absl::AsciiStrToLower(std::string(old_name));
  const bool may_be_escaped = wanted.find_first_of("'\"\\") != std::string::npos;
  for (const Ref<SqlView>& view : ddl.catalog.List<SqlView>()) {
    if (view->temporary && view->schema != ddl.catalog.temp_schema()) continue;
    if (!may_be_escaped && absl::AsciiStrToLower(view->query).find(wanted) == std::string::npos)
      continue;
    ASSIGN_OR_RETURN(const ParsedSql query, ParseSql(Cat("TABLE ", QualifiedSql(ddl, *view))));
    const Status bound = BindStatement(ddl.session, *query.statements.front()).status();
    if (HasSqlState(bound, sqlstate::kInvalidTextRepresentation) ||
        HasSqlState(bound, sqlstate::kUndefinedColumn)) {
      return NotSupported(Cat("renaming ", Quoted(old_name), " while view ", Quoted(view->name),
                              " names it"))
          .Hint("Drop the view, and create it again after the change.");
    }
    RETURN_IF_ERROR(ddl.session.CheckInterrupt());
  }
  return OkStatus();
}

Status CreateView(Ddl& ddl, const ast::CreateView& statement) {
  SqlView view;
  ASSIGN_OR_RETURN(const BoundStatement bound,
                   BindViewQuery(ddl.session, statement.query_text, statement.query->offset, view));
  if (bound.changes_data) return NotSupported("a view with a data-modifying statement in WITH");
  if (statement.persistence == ast::Persistence::kUnlogged) {
    return SqlError(sqlstate::kSyntaxError,
                    "views cannot be unlogged because they do not have storage");
  }
  if (statement.columns.size() > bound.columns.size()) {
    return SqlError(sqlstate::kSyntaxError, "CREATE VIEW specifies more column names than columns");
  }
  for (size_t i = 0; i < bound.columns.size(); ++i) {
    const std::string& name =
        i < statement.columns.size() ? statement.columns[i] : bound.columns[i].name;
    RETURN_IF_ERROR(CheckColumnType(ddl, name, bound.columns[i].type));
    RETURN_IF_ERROR(AppendColumn(view, {.name = name, .type = bound.columns[i].type}));
  }
  ast::Persistence persistence = statement.persistence;
  const auto is_temporary = [&](const ObjectRef& use) {
    const Ref<CatalogObject> used = ddl.catalog.FindObject(use.oid);
    return used && used->temporary;
  };
  if (persistence != ast::Persistence::kTemporary &&
      std::any_of(view.uses.begin(), view.uses.end(), is_temporary)) {
    ddl.Notice("view ", Quoted(statement.name.name), " will be a temporary view");
    persistence = ast::Persistence::kTemporary;
  }
  RETURN_IF_ERROR(Place(ddl, view, statement.name, persistence));
  RETURN_IF_ERROR(ApplyOptions(view, statement.options));
  if (statement.or_replace && ddl.catalog.FindRelation(view.schema, view.name)) {
    return Replace(ddl, std::move(view));
  }
  AddRowType(ddl, view);
  return ddl.catalog.Put(std::move(view));
}

}  // namespace tenon
