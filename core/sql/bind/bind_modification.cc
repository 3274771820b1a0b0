// INSERT, UPDATE and DELETE: their target, the rows that they choose, and RETURNING.
#include <algorithm>
#include <memory>
#include <utility>

#include "core/sql/bind/assignment.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/bind/overload.h"

namespace tenon::binding {
namespace {

StatusOr<Ref<Table>> OpenTarget(Context& context, const ast::Modification& statement) {
  const Privileges needed = statement.kind == ast::StatementKind::kInsert   ? kInsertPrivilege
                            : statement.kind == ast::StatementKind::kUpdate ? kUpdatePrivilege
                                                                            : kDeletePrivilege;
  ASSIGN_OR_RETURN(const Ref<Relation> relation,
                   OpenRelation(context, statement.table, LockMode::kRowExclusive, needed));
  if (Ref<Table> table = RefAs<Table>(relation)) return table;
  const std::string name = Quoted(statement.table.name);
  if (relation == nullptr) return NotSupported(Cat("changing the system table ", name));
  if (relation->kind == ObjectKind::kView)
    return NotSupported(Cat("changing rows through the view ", name));
  return SqlError(sqlstate::kWrongObjectType, "cannot change sequence ", name);
}

StatusOr<ExprList> CurrentOf(Context& context, const std::string& cursor, const RowSource& target) {
  const ExprList args{TextConstant(cursor), MakeConstant(kOidType, Value::Of(target.table->oid))};
  ExprList conditions;
  for (const auto& [function, column] : {std::pair("pg_cursor_row", target.row_id),
                                         std::pair("pg_cursor_table", target.table_oid)}) {
    ASSIGN_OR_RETURN(const ExprPtr position, CallFunction(context, function, args));
    ASSIGN_OR_RETURN(conditions.emplace_back(),
                     CallOperator(context, "=", MakeColumn(column), position));
  }
  return conditions;
}

// Leaves the target as the first item of `scope`.
template <typename UpdateOrDelete>
Status BindChosenRows(Scope& scope, const UpdateOrDelete& statement, ModifyNode& modify) {
  ASSIGN_OR_RETURN(const BoundFrom scan,
                   ScanTable(scope, modify.target.table, statement.table, statement.alias));
  modify.target = scope.tables.back();
  ScopeItem& target = *scan.items.back();
  RETURN_IF_ERROR(ApplyAlias({statement.alias}, target));
  target.checks_select = target.lateral_only = target.lateral_forbidden = true;
  scope.items = scan.items;
  RowLocks no_locks;
  ASSIGN_OR_RETURN(const BoundFrom from, BindFrom(scope, statement.from, scan.node, no_locks));
  ASSIGN_OR_RETURN(const ExprList conditions,
                   statement.current_of.empty()
                       ? BindConjuncts(scope, Clause::kWhere, statement.where)
                       : CurrentOf(scope.context, statement.current_of, modify.target));
  if (statement.current_of.empty()) modify.recheck = conditions;
  modify.inputs = {Filtered(from.node, conditions)};
  return OkStatus();
}

Status BindAction(Scope& scope, const ast::Modification& statement, ModifyNode& modify) {
  const Ref<Table> table = modify.target.table;
  if (const auto* insert = statement.TryAs<ast::Insert>()) {
    RETURN_IF_ERROR(BindInsertSource(scope, *insert, modify));
    if (insert->on_conflict) {
      ASSIGN_OR_RETURN(modify.on_conflict, BindOnConflict(scope, *insert, *table));
    }
    return OkStatus();
  }
  if (const auto* update = statement.TryAs<ast::Update>()) {
    modify.operation = ModifyKind::kUpdate;
    RETURN_IF_ERROR(BindChosenRows(scope, *update, modify));
    ASSIGN_OR_RETURN(modify.assignments,
                     BindAssignments(scope, *table, *scope.items[0], update->assignments));
    return OkStatus();
  }
  modify.operation = ModifyKind::kDelete;
  return BindChosenRows(scope, statement.As<ast::Delete>(), modify);
}

// Offers a version of the row to RETURNING, as `name` unless that is taken.
Status AddRowVersion(Scope& scope, const Table& table, const RowImage& image,
                     const std::string& alias, const char* name) {
  ASSIGN_OR_RETURN(const auto item, RelationItem(scope.context, table, image));
  RETURN_IF_ERROR(ApplyAlias({alias.empty() ? name : alias}, *item));
  item->checks_select = item->may_be_padded = true;
  item->columns_visible = false;
  item->presence = MakeColumn(image.back().ref);
  const Status conflict = CheckNameConflicts(scope.items, {item});
  if (conflict.ok()) scope.items.push_back(item);
  return alias.empty() ? OkStatus() : conflict;
}

// Keeps the columns of `image` that `values` read, and adds them to the node's output.
void KeepUsed(RowImage& image, const ExprList& values, ModifyNode& modify) {
  std::set<ColumnId> used;
  for (const ExprPtr& value : values)
    ForEachColumn(*value, [&](const Expr& column) { used.insert(column.index); });
  std::erase_if(image,
                [&](const TableScanNode::Source& source) { return !used.contains(source.ref.id); });
  for (const TableScanNode::Source& source : image) modify.output.push_back(source.ref);
}

StatusOr<BoundQuery> BindReturning(Scope& scope, const ast::Modification& statement,
                                   const std::shared_ptr<ModifyNode>& modify) {
  const Table& table = *modify->target.table;
  modify->returns_rows = true;
  modify->old_row = NewRowImage(scope, table);
  modify->new_row = NewRowImage(scope, table);
  const bool is_delete = modify->operation == ModifyKind::kDelete;
  ASSIGN_OR_RETURN(const auto target, RelationItem(scope.context, table,
                                                   is_delete ? modify->old_row : modify->new_row));
  RETURN_IF_ERROR(ApplyAlias({statement.alias}, *target));
  target->checks_select = true;
  scope.items.resize(std::max<size_t>(scope.items.size(), 1));
  scope.items[0] = target;
  RETURN_IF_ERROR(AddRowVersion(scope, table, modify->old_row, statement.old_alias, "old"));
  RETURN_IF_ERROR(AddRowVersion(scope, table, modify->new_row, statement.new_alias, "new"));

  ASSIGN_OR_RETURN(const std::vector<ScopeColumn> columns,
                   BindTargets(scope, Clause::kReturning, statement.returning));
  if (columns.empty())
    return SqlError(sqlstate::kSyntaxError, "RETURNING must have at least one column");
  BoundQuery query;
  ExprList values;
  for (const ScopeColumn& column : columns) {
    query.names.push_back(column.name);
    ASSIGN_OR_RETURN(values.emplace_back(), TextIfUntyped(scope.context, column.value));
  }
  RowImage passed_on;
  for (const ColumnRef& column : modify->input().output) passed_on.push_back({0, column});
  for (RowImage* image : {&passed_on, &modify->old_row, &modify->new_row})
    KeepUsed(*image, values, *modify);
  query.node = Projected(scope, modify, std::move(values));
  return query;
}

}  // namespace

StatusOr<BoundQuery> BindModification(Context& context, Scope* parent,
                                      const ast::Modification& statement) {
  Scope scope(context, parent);
  ASSIGN_OR_RETURN(std::shared_ptr<WithNode> with,
                   BindWith(scope, statement.with, parent == nullptr));
  auto modify = std::make_shared<ModifyNode>();
  ASSIGN_OR_RETURN(modify->target.table,
                   At(statement.table.offset, OpenTarget(context, statement)));
  modify->alias = statement.alias.empty() ? modify->target.table->name : statement.alias;
  context.result.changes_data = true;
  RETURN_IF_ERROR(BindAction(scope, statement, *modify));
  ASSIGN_OR_RETURN(BoundQuery query, statement.returning.empty()
                                         ? BoundQuery{modify}
                                         : BindReturning(scope, statement, modify));
  query.node = AttachWith(std::move(with), query.node);
  return query;
}

}  // namespace tenon::binding
