// ALTER COLUMN ... TYPE, and what must be checked again after a column's values have changed.
#include "core/commands/alter_columns.h"
#include "core/commands/column_definition.h"
#include "core/commands/constraints.h"
#include "core/commands/drop.h"
#include "core/commands/foreign_keys.h"
#include "core/commands/indexes.h"
#include "core/commands/inheritance.h"
#include "core/commands/sequences.h"
#include "core/commands/stored_expressions.h"
#include "core/commands/table_rows.h"
#include "core/exec/index/index_commands.h"

namespace tenon {
namespace {

struct TypeChange {
  const ast::AlterTableAction* action;
  TypeRef type;
};

bool Overlap(const std::vector<int>& a, const std::vector<int>& b) {
  return std::find_first_of(a.begin(), a.end(), b.begin(), b.end()) != a.end();
}

Status CheckCanChange(Ddl& ddl, const Relation& relation, int position) {
  const std::string name = Quoted(relation.columns[position].name);
  if (const auto* table = relation.As<Table>(); table && IsInPartitionKey(*table, position)) {
    return SqlError(sqlstate::kInvalidTableDefinition, "cannot alter column ", name,
                    " because it is part of the partition key of relation ", Quoted(table->name));
  }
  for (const Column& other : relation.columns) {
    if (!Contains(other.default_value.columns, position)) continue;
    return SqlError(sqlstate::kFeatureNotSupported,
                    "cannot alter type of a column used by a generated column")
        .Detail("Column ", name, " is used by generated column ", Quoted(other.name), ".");
  }
  for (const DropTarget& dependent : DependentsOf(ddl, {relation.oid, position})) {
    const Ref<SqlView> view = ddl.catalog.Find<SqlView>(dependent.oid);
    if (!view) continue;
    return SqlError(sqlstate::kFeatureNotSupported,
                    "cannot alter type of a column used by a view or rule")
        .Detail("View ", Quoted(view->name), " depends on column ", name, ".");
  }
  return OkStatus();
}

StatusOr<ExprPtr> CastAutomatically(Ddl& ddl, const ExprPtr& value, const TypeRef& type,
                                    std::string_view what) {
  if (!CanCoerceType(ddl.session, value->type.oid, type.oid, CastContext::kAssignment)) {
    return SqlError(sqlstate::kDatatypeMismatch, what, " cannot be cast automatically to type ",
                    ddl.catalog.FormatType(type));
  }
  return CoerceExpression(ddl.session, value, type, CastContext::kAssignment);
}

// The new value of a column, from the old row.
StatusOr<ExprPtr> BindNewValue(Ddl& ddl, const Table& table, int position,
                               const TypeChange& change) {
  const Column& column = table.columns[position];
  if (change.action->expression == nullptr) {
    return CastAutomatically(ddl, ColumnOf(table, position), change.type,
                             Cat("column ", Quoted(column.name)));
  }
  if (column.generated != Generated::kNone) {
    return SqlError(sqlstate::kInvalidColumnDefinition,
                    "cannot specify USING when altering type of generated column");
  }
  return BindExpression(ddl.session, *change.action->expression, Clause::kAlterUsing,
                        {.table = &table}, change.type, column.name);
}

// Whether a change of typmod only raises a limit, so that every value stays as it is.
bool Widens(const TypeRef& from, const TypeRef& to) {
  constexpr Oid kVarcharOid = 1043;
  constexpr Oid kNumericOid = 1700;
  constexpr int32_t kScaleBits = 0xFFFF;
  if (from.oid != to.oid || from.typmod < 0 || to.typmod < from.typmod) return false;
  return to.oid == kVarcharOid ||
         (to.oid == kNumericOid && (from.typmod & kScaleBits) == (to.typmod & kScaleBits));
}

bool KeepsBytes(const Expr& value, int position) {
  if (value.kind == ExprKind::kRelabel ||
      (value.kind == ExprKind::kApplyTypmod && Widens(value.args.front()->type, value.type)))
    return KeepsBytes(*value.args.front(), position);
  return value.kind == ExprKind::kColumn && value.index == static_cast<uint32_t>(position);
}

// Brings an index in line with its table's new types, and builds it again.
Status RedefineIndex(Ddl& ddl, const Table& table, Oid oid) {
  RETURN_IF_ERROR(RebindExpressions(ddl, oid));
  Index index = *ddl.Get<Index>(oid);
  for (size_t i = 0; i < index.keys.size(); ++i) {
    IndexKey& key = index.keys[i];
    ASSIGN_OR_RETURN(const ExprPtr value, key.column != kNoColumn
                                              ? ColumnOf(table, key.column)
                                              : LoadExpression(ddl, key.expression, table));
    RETURN_IF_ERROR(RequireImmutable(*value, "index expression"));
    if (value->type.oid != key.type.oid) key.operator_class.clear();
    index.columns[i].type = key.type = value->type;
  }
  for (size_t i = 0; i < index.included.size(); ++i) {
    index.columns[index.keys.size() + i].type = table.columns[index.included[i]].type;
  }
  if (!index.is_partitioned()) return RebuildIndex(ddl, std::move(index));
  RETURN_IF_ERROR(ResolveIndexDefinition(ddl.session, index));
  return ddl.catalog.Put(std::move(index));
}

Status ChangeIdentityType(Ddl& ddl, const Table& table, int position, const ast::TypeName& type) {
  if (table.columns[position].identity == Identity::kNone || table.is_partition())
    return OkStatus();
  return ChangeSequence(ddl, IdentitySequenceOf(ddl, table, position)->oid, {.type = type});
}

// Returns the positions of the changed columns.
StatusOr<std::vector<int>> ChangeTable(Ddl& ddl, Oid oid, const std::vector<TypeChange>& changes) {
  const Ref<Table> before = ddl.Get<Table>(oid);
  RETURN_IF_ERROR(ddl.CheckUnused(*before, "ALTER TABLE"));
  Table after = *before;
  std::map<int, ExprPtr> values;
  std::vector<int> positions;
  for (const TypeChange& change : changes) {
    const int position = before->FindColumn(change.action->name);
    Column& column = after.columns[position];
    RETURN_IF_ERROR(CheckCanChange(ddl, *before, position));
    RETURN_IF_ERROR(ChangeIdentityType(ddl, *before, position, change.action->column.type));
    ASSIGN_OR_RETURN(const ExprPtr value, BindNewValue(ddl, *before, position, change));
    if (!KeepsBytes(*value, position)) values[position] = value;
    if (!column.default_value.empty()) {
      ASSIGN_OR_RETURN(const ExprPtr old_default,
                       LoadExpression(ddl, column.default_value, *before));
      RETURN_IF_ERROR(CastAutomatically(ddl, old_default, change.type,
                                        Cat("default for column ", Quoted(column.name)))
                          .status());
    }
    column.type = change.type;
    column.collation = change.action->column.collation.name;
    positions.push_back(position);
  }
  if (!values.empty()) RETURN_IF_ERROR(RewriteRows(ddl, *before, values, after));
  RETURN_IF_ERROR(ddl.catalog.Put(std::move(after)));
  RETURN_IF_ERROR(RebindExpressions(ddl, oid));
  for (const Ref<Index>& index : ddl.catalog.IndexesOf(oid)) {
    const auto is_indexed = [&](int column) { return UsesColumn(*index, column); };
    if (!values.empty() || std::any_of(positions.begin(), positions.end(), is_indexed)) {
      RETURN_IF_ERROR(RedefineIndex(ddl, *ddl.Get<Table>(oid), index->oid));
    }
  }
  RETURN_IF_ERROR(RecheckColumns(ddl, oid, positions));
  return positions;
}

Status ChangeComposite(Ddl& ddl, CompositeType type, const std::vector<TypeChange>& changes) {
  for (const TypeChange& change : changes) {
    const int position = type.FindColumn(change.action->name);
    RETURN_IF_ERROR(CheckCanChange(ddl, type, position));
    type.columns[position].type = change.type;
    type.columns[position].collation = change.action->column.collation.name;
  }
  return ddl.catalog.Put(std::move(type));
}

}  // namespace

Status RecheckColumns(Ddl& ddl, Oid oid, const std::vector<int>& columns) {
  const Ref<Table> table = ddl.Get<Table>(oid);
  for (const Constraint& constraint : table->constraints) {
    const bool is_own =
        constraint.kind == ConstraintKind::kCheck || constraint.kind == ConstraintKind::kNotNull;
    if (is_own && constraint.validated &&
        (Overlap(constraint.columns, columns) || Overlap(constraint.check.columns, columns))) {
      RETURN_IF_ERROR(VerifyRows(ddl, *table, constraint));
    }
  }
  const Ref<Statistics> statistics = ddl.catalog.StatisticsOf(oid);
  if (!statistics) return OkStatus();
  return ddl.Edit<Statistics>(statistics->oid, [&](Statistics& it) {
    std::erase_if(it.columns,
                  [&](const ColumnStatistics& old) { return Contains(columns, old.column); });
  });
}

Status RecheckForeignKeysOn(Ddl& ddl, Oid oid, const std::vector<int>& columns) {
  const Ref<Table> table = ddl.Get<Table>(oid);
  for (const Constraint& key : table->constraints) {
    if (key.kind == ConstraintKind::kForeignKey && key.parent == kNoOid &&
        Overlap(key.columns, columns)) {
      RETURN_IF_ERROR(RecheckForeignKey(ddl, *table, key));
    }
  }
  for (const ReferencingKey& key : ddl.catalog.KeysReferencing(*table)) {
    const ForeignKey& target = key.constraint->references;
    if (target.table != oid || !Overlap(target.columns, columns)) continue;
    ASSIGN_OR_RETURN(const auto holder,
                     ddl.catalog.Lock(key.table->oid, LockMode::kAccessExclusive));
    const Constraint* current =
        holder ? holder->As<Table>()->FindConstraint(key.constraint->oid) : nullptr;
    if (current != nullptr) RETURN_IF_ERROR(RecheckForeignKey(ddl, *holder->As<Table>(), *current));
  }
  return OkStatus();
}

Status ChangeColumnTypes(Ddl& ddl, Oid oid, std::span<const ast::AlterTableAction* const> actions,
                         bool recurse) {
  const Ref<Relation> relation = ddl.Get<Relation>(oid);
  ASSIGN_OR_RETURN(const std::vector<Oid> family, LockFamily(ddl, oid, LockMode::kAccessExclusive));
  std::vector<TypeChange> changes;
  for (const ast::AlterTableAction* action : actions) {
    RETURN_IF_ERROR(RequireColumn(*relation, action->name).status());
    if (relation->As<Table>())
      RETURN_IF_ERROR(CheckColumnOriginatesIn(ddl, family, action->name, "alter"));
    if (!recurse && family.size() > 1) {
      return SqlError(sqlstate::kInvalidTableDefinition, "type of inherited column ",
                      Quoted(action->name), " must be changed in child tables too");
    }
    for (const TypeChange& earlier : changes) {
      if (earlier.action->name == action->name)
        return NotSupported("altering a column's type twice");
    }
    ASSIGN_OR_RETURN(const TypeRef type, ResolveColumnType(ddl, action->column));
    RETURN_IF_ERROR(CheckNotRecursive(ddl, *relation, type));
    changes.push_back({action, type});
  }
  for (const Oid member : family)
    RETURN_IF_ERROR(CheckRowTypeIsNotStored(ddl, *ddl.Get<Relation>(member)));

  if (const auto* composite = relation->As<CompositeType>()) {
    RETURN_IF_ERROR(ChangeComposite(ddl, *composite, changes));
  } else {
    std::vector<std::vector<int>> positions;
    for (const Oid member : family) {
      ASSIGN_OR_RETURN(positions.emplace_back(), ChangeTable(ddl, member, changes));
    }
    for (size_t i = 0; i < family.size(); ++i)
      RETURN_IF_ERROR(RecheckForeignKeysOn(ddl, family[i], positions[i]));
  }
  ASSIGN_OR_RETURN(const std::vector<Oid> users, LockUsersOf(ddl, *relation));
  for (const Oid user : users) RETURN_IF_ERROR(RebindExpressions(ddl, user));
  return OkStatus();
}

}  // namespace tenon
