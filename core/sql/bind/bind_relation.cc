// Tables, views, sequences and virtual tables in FROM.
#include <memory>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/plugin_use.h"
#include "core/catalog/registry.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/bind/overload.h"
#include "core/sql/bind/query.h"
#include "core/sql/parse/parser.h"

namespace tenon::binding {
namespace {

const Function* FindVirtualTable(const Context& context, const ast::QualifiedName& name) {
  const Registry& registry = context.catalog.registry();
  if (!name.schema.empty()) return registry.FindVirtualTable(name.schema, name.name);
  if (const Function* table = registry.FindVirtualTable("pg_catalog", name.name)) return table;
  for (const Oid schema : context.catalog.SearchPath()) {
    const Function* table =
        registry.FindVirtualTable(context.catalog.SchemaName(schema), name.name);
    if (table != nullptr) return table;
  }
  return nullptr;
}

StatusOr<Ref<Relation>> LockByName(Context& context, const ast::QualifiedName& name,
                                   LockMode mode) {
  CatalogView& catalog = context.catalog;
  if (context.origin.view != nullptr) {
    const ViewBinding* frozen = context.FrozenName(name.offset);
    if (frozen == nullptr) return nullptr;
    ASSIGN_OR_RETURN(const Ref<CatalogObject> object, catalog.Lock(frozen->oid, mode));
    return RefAs<Relation>(object);
  }
  if (!name.database.empty()) {
    const Ref<SqlDatabase> database = catalog.FindDatabase(name.database);
    if (database == nullptr || database->oid != catalog.database()) {
      return NotSupported("a reference to another database");
    }
  }
  StatusOr<Ref<Relation>> relation = catalog.LockRelation(name.schema, name.name, mode);
  if (HasSqlState(relation.status(), sqlstate::kInvalidSchemaName)) return nullptr;
  return relation;
}

// Inside a view, a relation keeps the names that it had when the view was made.
void ApplyFrozenNames(const Context& context, const ast::QualifiedName& name, ScopeItem& item) {
  const ViewBinding* frozen = context.FrozenName(name.offset);
  if (frozen == nullptr) return;
  item.name = name.name;
  if (!name.schema.empty()) item.schema = name.schema;
  const auto known = static_cast<int>(frozen->column_names.size());
  std::erase_if(item.columns, [&](const ScopeColumn& column) { return column.position >= known; });
  for (ScopeColumn& column : item.columns) {
    if (column.position >= 0) column.name = frozen->column_names[column.position];
  }
}

StatusOr<BoundQuery> BindViewText(Scope& scope, const SqlView& view,
                                  const ast::LockingClause* locking) {
  Context& context = scope.context;
  std::vector<Oid>& open = context.open_views;
  if (std::find(open.begin(), open.end(), view.oid) != open.end()) {
    return SqlError(sqlstate::kInvalidObjectDefinition, "infinite recursion detected in view ",
                    Quoted(view.name));
  }
  RETURN_IF_ERROR(RequirePlugins(context.catalog, view.uses));
  ASSIGN_OR_RETURN(const ParsedSql parsed, ParseSql(view.query));
  const auto* select =
      parsed.statements.size() == 1 ? parsed.statements[0]->TryAs<ast::Select>() : nullptr;
  if (select == nullptr) {
    return SqlError(sqlstate::kDataCorrupted, "view ", Quoted(view.name), " has no valid query");
  }
  const Override<TextOrigin> origin(context.origin, {.is_statement = false, .view = &view});
  Scope inner(context, nullptr);
  inner.level = scope.level + 1;
  open.push_back(view.oid);
  StatusOr<BoundQuery> query = BindQueryIn(inner, *select, {.locking = locking});
  open.pop_back();
  return query;
}

StatusOr<BoundFrom> ScanView(Scope& scope, const SqlView& view, const ast::LockingClause* locking) {
  Context& context = scope.context;
  ASSIGN_OR_RETURN(const BoundQuery query, WithoutOffset(BindViewText(scope, view, locking)));
  if (query.names.size() != view.columns.size()) {
    return SqlError(sqlstate::kInvalidObjectDefinition, "the query of view ", Quoted(view.name),
                    " no longer has its ", view.columns.size(), " columns");
  }
  RowImage image;
  for (const ColumnRef& column : query.node->output) {
    const int position = static_cast<int>(image.size());
    context.InfoToEdit(column.id) = {.level = scope.level, .table = view.oid, .column = position};
    image.push_back({position, column});
  }
  ASSIGN_OR_RETURN(auto item, RelationItem(context, view, image));
  return BoundFrom{query.node, {std::move(item)}};
}

StatusOr<BoundFrom> ScanVirtualTable(Scope& scope, const Function& table) {
  scope.context.UsePluginOf(table);
  std::vector<Field> fields;
  for (const Parameter& column : table.result_columns) {
    fields.push_back({column.name, scope.context.TypeOf(column.type).ref()});
  }
  ASSIGN_OR_RETURN(const TypeRef type,
                   fields.size() == 1 ? fields[0].type : scope.context.RecordType(fields));
  ASSIGN_OR_RETURN(BoundFrom from, ScanFunction(scope, MakeCall(table, type, {}), table.name));
  from.items.back()->schema = table.schema;
  ExprList table_oid{MakeConstant(kOidType, Value::Of(table.oid))};
  from.node = Extended(scope, from.node, table_oid);
  from.items.back()->columns.push_back({"tableoid", table_oid[0], kTableOidColumn, false});
  return from;
}

StatusOr<BoundFrom> ScanSequence(Scope& scope, const Relation& sequence, const std::string& name) {
  ASSIGN_OR_RETURN(const ExprPtr call,
                   CallFunction(scope.context, "pg_sequence_state",
                                {MakeConstant(kOidType, Value::Of(sequence.oid))}));
  ASSIGN_OR_RETURN(BoundFrom from, ScanFunction(scope, call, name));
  from.items.back()->schema = scope.context.catalog.SchemaName(sequence.schema);
  return from;
}

}  // namespace

StatusOr<Ref<Relation>> OpenRelation(Context& context, const ast::QualifiedName& name,
                                     LockMode mode, Privileges privileges) {
  ASSIGN_OR_RETURN(const Ref<Relation> relation, At(name.offset, LockByName(context, name, mode)));
  if (relation == nullptr) {
    if (FindVirtualTable(context, name) != nullptr) return nullptr;
    return SqlError(sqlstate::kUndefinedTable, "relation ",
                    Quoted(name.schema.empty() ? name.name : Cat(name.schema, '.', name.name)),
                    " does not exist")
        .At(name.offset);
  }
  if (relation->kind == ObjectKind::kIndex || relation->kind == ObjectKind::kCompositeType) {
    return SqlError(sqlstate::kWrongObjectType, "cannot open relation ", Quoted(relation->name))
        .At(name.offset);
  }
  context.UseRelation(relation->oid, mode, privileges);
  if (context.defined_view != nullptr) {
    std::vector<std::string> names;
    for (const Column& column : relation->columns)
      names.push_back(column.dropped ? "" : column.name);
    context.FreezeName(name.offset, relation->oid, std::move(names));
  }
  return relation;
}

StatusOr<BoundFrom> ScanTable(Scope& scope, const Ref<Table>& table, const ast::RelationName& name,
                              const std::string& alias) {
  auto scan = std::make_shared<TableScanNode>();
  scan->table = table;
  scan->alias = alias.empty() ? table->name : alias;
  scan->with_children = !name.only;
  scan->columns = NewRowImage(scope, *table);
  for (const TableScanNode::Source& source : scan->columns) scan->output.push_back(source.ref);
  const size_t count = scan->output.size();
  scope.tables.push_back({table, scan->output[count - 2], scan->output[count - 1], scan->columns});
  ASSIGN_OR_RETURN(auto item, RelationItem(scope.context, *table, scan->columns));
  item->relation_owner = table;
  return BoundFrom{scan, {std::move(item)}};
}

StatusOr<BoundFrom> BindRelation(Scope& scope, const ast::FromTable& syntax,
                                 const ast::LockingClause* locking) {
  Context& context = scope.context;
  ASSIGN_OR_RETURN(const Ref<Relation> relation,
                   OpenRelation(context, syntax.name,
                                locking != nullptr ? LockMode::kRowShare : LockMode::kAccessShare,
                                kSelectPrivilege | (locking != nullptr ? kUpdatePrivilege : 0)));
  if (relation == nullptr) return ScanVirtualTable(scope, *FindVirtualTable(context, syntax.name));
  if (relation->kind == ObjectKind::kSequence) {
    if (locking == nullptr) return ScanSequence(scope, *relation, syntax.name.name);
    return SqlError(sqlstate::kWrongObjectType, "cannot lock rows in sequence ",
                    Quoted(relation->name));
  }
  const Ref<Table> table = RefAs<Table>(relation);
  ASSIGN_OR_RETURN(BoundFrom from, table != nullptr
                                       ? ScanTable(scope, table, syntax.name, syntax.alias.name)
                                       : ScanView(scope, *relation->As<SqlView>(), locking));
  from.items.back()->relation_owner = relation;
  ApplyFrozenNames(context, syntax.name, *from.items.back());
  return from;
}

}  // namespace tenon::binding
