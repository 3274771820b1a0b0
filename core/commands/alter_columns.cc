#include "core/commands/alter_columns.h"

#include "core/commands/column_definition.h"
#include "core/commands/drop.h"
#include "core/commands/indexes.h"
#include "core/commands/inheritance.h"
#include "core/commands/sequences.h"
#include "core/commands/stored_expressions.h"
#include "core/commands/table_rows.h"
#include "core/sql/tree/program.h"

namespace tenon {
namespace {

using Form = ast::AlterTableAction::Form;

constexpr LockMode kLock = LockMode::kAccessExclusive;

SqlError ColumnError(const char* sqlstate, const Relation& relation, std::string_view column,
                     std::string_view problem) {
  return SqlError(sqlstate, "column ", Quoted(column), " of relation ", Quoted(relation.name), " ",
                  problem);
}

// Gives the rows that a table has already their value of a new or newly generated column.
Status FillColumn(Ddl& ddl, Oid oid, int position) {
  const Ref<Table> table = ddl.Get<Table>(oid);
  const Column& column = table->columns[position];
  const bool generated = column.generated != Generated::kNone;
  const bool of_domain = ddl.catalog.Find<Domain>(column.type.oid) != nullptr;
  if (column.generated == Generated::kVirtual || (column.default_value.empty() && !of_domain)) {
    return OkStatus();
  }
  RETURN_IF_ERROR(CheckRowTypeIsNotStored(ddl, *table));
  ASSIGN_OR_RETURN(const ExprPtr value,
                   generated ? BindStoredExpression(ddl.session, column.default_value,
                                                    {.table = table.get()}, column.type)
                             : BindColumnDefault(ddl.session, column));
  ASSIGN_OR_RETURN(const bool has_pages, HasPages(ddl, *table));
  Table filled = *table;
  // A domain's checks must fail only if there is a row.
  if (!generated && !of_domain && !value->Has(Expr::kIsVolatile)) {
    ASSIGN_OR_RETURN(filled.columns[position].missing_value, Evaluate(ddl.session, value));
    return ddl.catalog.Put(std::move(filled));
  }
  if (!has_pages) return OkStatus();
  RETURN_IF_ERROR(RewriteRows(ddl, *table, {{position, value}}, filled));
  RETURN_IF_ERROR(ddl.catalog.Put(std::move(filled)));
  return RebuildIndexes(ddl, oid);
}

Status PassColumnToChildren(Ddl& ddl, Oid oid, int position, bool recurse) {
  ASSIGN_OR_RETURN(const std::vector<Oid> children, LockChildren(ddl, oid, kLock));
  const Ref<Table> parent = ddl.Get<Table>(oid);
  const Column& column = parent->columns[position];
  if (!children.empty() &&
      (!recurse || (column.identity != Identity::kNone && !parent->is_partitioned()))) {
    return SqlError(sqlstate::kInvalidTableDefinition,
                    recurse
                        ? "cannot recursively add identity column to table that has child tables"
                        : "column must be added to child tables too");
  }
  for (const Oid child_oid : children) {
    Table child = *ddl.Get<Table>(child_oid);
    RETURN_IF_ERROR(ddl.CheckOwns(child));
    RETURN_IF_ERROR(ddl.CheckUnused(child, "ALTER TABLE"));
    if (const int existing = child.FindColumn(column.name); existing != kNoColumn) {
      RETURN_IF_ERROR(CheckColumnsAgree(ddl, column, child.columns[existing]));
      ddl.Notice("merging definition of column ", Quoted(column.name), " for child ",
                 Quoted(child.name));
      ++child.columns[existing].inherit_count;
      RETURN_IF_ERROR(ddl.catalog.Put(std::move(child)));
      continue;
    }
    const int added = static_cast<int>(child.columns.size());
    RETURN_IF_ERROR(CheckNotRecursive(ddl, child, column.type));
    RETURN_IF_ERROR(
        AppendColumn(child, {.name = column.name,
                             .type = column.type,
                             .identity = column.identity,
                             .generated = column.generated,
                             .default_value = MapExpression(column.default_value, *parent, child),
                             .is_local = false,
                             .inherit_count = 1}));
    RETURN_IF_ERROR(ddl.catalog.Put(std::move(child)));
    RETURN_IF_ERROR(FillColumn(ddl, child_oid, added));
    RETURN_IF_ERROR(PassColumnToChildren(ddl, child_oid, added, true));
  }
  return OkStatus();
}

// Lists the column and the children's copies that go with it. The others lose one parent.
Status CollectColumn(Ddl& ddl, const Relation& relation, int position, bool recurse,
                     std::vector<DropTarget>& targets) {
  const std::string& name = relation.columns[position].name;
  targets.push_back(DropTarget::OfColumn(relation.oid, position));
  const auto* table = relation.As<Table>();
  if (table == nullptr) return OkStatus();
  if (IsInPartitionKey(*table, position)) {
    return ColumnError(sqlstate::kInvalidTableDefinition, *table, name,
                       "is part of the partition key");
  }
  ASSIGN_OR_RETURN(const std::vector<Oid> children, LockChildren(ddl, table->oid, kLock));
  if (table->is_partitioned() && !recurse && !children.empty()) {
    return SqlError(sqlstate::kInvalidTableDefinition,
                    "cannot drop column from only the partitioned table when partitions exist");
  }
  for (const Oid oid : children) {
    const Ref<Table> child = ddl.Get<Table>(oid);
    RETURN_IF_ERROR(ddl.CheckUnused(*child, "ALTER TABLE"));
    const int copy = child->FindColumn(name);
    if (recurse && child->columns[copy].inherit_count == 1 && !child->columns[copy].is_local) {
      RETURN_IF_ERROR(CollectColumn(ddl, *child, copy, true, targets));
      continue;
    }
    RETURN_IF_ERROR(ddl.Edit<Table>(oid, [&](Table& it) {
      --it.columns[copy].inherit_count;
      if (!recurse) it.columns[copy].is_local = true;
      for (Constraint& constraint : it.constraints) {
        const bool was_shared = constraint.kind == ConstraintKind::kNotNull
                                    ? table->FindNotNull(position) != nullptr
                                    : table->FindConstraint(constraint.name) != nullptr;
        if (!was_shared || !UsesColumn(constraint, copy) || constraint.inherit_count == 0) continue;
        if (--constraint.inherit_count == 0) constraint.is_local = true;
      }
    }));
  }
  return OkStatus();
}

StatusOr<std::vector<Oid>> LockAffected(Ddl& ddl, Oid table, bool recurse) {
  if (recurse) return LockFamily(ddl, table, kLock);
  return std::vector<Oid>{table};
}

Status CheckDefaultAction(const Table& table, const Column& column,
                          const ast::AlterTableAction& action) {
  if (action.form == Form::kSetDefault) {
    if (column.identity == Identity::kNone && column.generated == Generated::kNone)
      return OkStatus();
    return ColumnError(
        sqlstate::kSyntaxError, table, column.name,
        column.identity != Identity::kNone ? "is an identity column" : "is a generated column");
  }
  if (column.generated == Generated::kNone) {
    return ColumnError(sqlstate::kObjectNotInPrerequisiteState, table, column.name,
                       "is not a generated column");
  }
  if (action.form == Form::kDropExpression && column.generated == Generated::kVirtual) {
    return NotSupported("DROP EXPRESSION on a virtual generated column");
  }
  return OkStatus();
}

Status AddIdentity(Ddl& ddl, const Table& table, int position, const ast::Constraint& clause) {
  const Column& column = table.columns[position];
  const auto refuse = [&](std::string_view problem) {
    return ColumnError(sqlstate::kObjectNotInPrerequisiteState, table, column.name, problem);
  };
  if (!column.not_null || !table.FindNotNull(position)->validated) {
    return refuse("must be declared NOT NULL before identity can be added");
  }
  if (column.identity != Identity::kNone) return refuse("is already an identity column");
  if (!column.default_value.empty()) return refuse("already has a default value");
  RETURN_IF_ERROR(ddl.Edit<Table>(table.oid, [&](Table& it) {
    it.columns[position].identity = clause.always ? Identity::kAlways : Identity::kByDefault;
  }));
  return DefineDefault(ddl, table.oid, position, {.sequence = clause.sequence});
}

}  // namespace

Status AddColumn(Ddl& ddl, Oid oid, const ast::AlterTableAction& action, bool recurse,
                 std::vector<ast::Constraint>& constraints) {
  const Ref<Relation> relation = ddl.Get<Relation>(oid);
  const auto* table = relation->As<Table>();
  if (table != nullptr && table->is_partition()) {
    return SqlError(sqlstate::kWrongObjectType, "cannot add column to a partition");
  }
  if (relation->FindColumn(action.column.name) != kNoColumn) {
    return ddl.FailUnless(action.if_not_exists, ColumnError(sqlstate::kDuplicateColumn, *relation,
                                                            action.column.name, "already exists"));
  }
  ASSIGN_OR_RETURN(const ColumnSpec spec, ReadColumn(ddl, action.column));
  RETURN_IF_ERROR(CheckNotRecursive(ddl, *relation, spec.column.type));
  const std::shared_ptr<CatalogObject> widened = CopyObject(*relation);
  RETURN_IF_ERROR(AppendColumn(static_cast<Relation&>(*widened), spec.column));
  RETURN_IF_ERROR(ddl.catalog.PutObject(widened));
  if (table == nullptr) return OkStatus();

  const int position = static_cast<int>(relation->columns.size());
  RETURN_IF_ERROR(DefineDefault(ddl, oid, position, spec));
  RETURN_IF_ERROR(FillColumn(ddl, oid, position));
  constraints.insert(constraints.end(), spec.constraints.begin(), spec.constraints.end());
  return PassColumnToChildren(ddl, oid, position, recurse);
}

Status DropColumn(Ddl& ddl, Oid oid, const ast::AlterTableAction& action, bool recurse) {
  const Ref<Relation> relation = ddl.Get<Relation>(oid);
  const StatusOr<int> position = RequireColumn(*relation, action.name);
  if (!position.ok())
    return ddl.FailUnless(action.if_exists && !IsSystemColumn(action.name), position.status());
  if (relation->columns[*position].inherit_count > 0) {
    return SqlError(sqlstate::kInvalidTableDefinition, "cannot drop inherited column ",
                    Quoted(action.name));
  }
  std::vector<DropTarget> targets;
  RETURN_IF_ERROR(CollectColumn(ddl, *relation, *position, recurse, targets));
  return DropWithDependents(ddl, targets, CascadeIf(action.cascade));
}

Status ChangeDefault(Ddl& ddl, Oid oid, const ast::AlterTableAction& action, bool recurse) {
  const Ref<Table> root = ddl.Get<Table>(oid);
  ASSIGN_OR_RETURN(const int root_position, RequireColumn(*root, action.name));
  const Column& column = root->columns[root_position];
  if (const Status fits = CheckDefaultAction(*root, column, action); !fits.ok()) {
    return ddl.FailUnless(action.if_exists && column.generated == Generated::kNone, fits);
  }
  ASSIGN_OR_RETURN(const std::vector<Oid> family, LockAffected(ddl, oid, recurse));
  if (action.form == Form::kDropExpression) {
    if (!recurse && ddl.catalog.HasChildren(oid))
      return NotSupported("DROP EXPRESSION on a parent alone");
    RETURN_IF_ERROR(CheckColumnOriginatesIn(ddl, family, action.name, "drop the expression of"));
  }
  StoredExpr stored;
  if (action.expression != nullptr) {
    ASSIGN_OR_RETURN(stored, StoreDefault(ddl, *action.expression, *root, column));
  }
  for (const Oid member : family) {
    Table table = *ddl.Get<Table>(member);
    const int position = table.FindColumn(action.name);
    RETURN_IF_ERROR(CheckDefaultAction(table, table.columns[position], action));
    table.columns[position].default_value = MapExpression(stored, *root, table);
    if (action.form == Form::kDropExpression) table.columns[position].generated = Generated::kNone;
    RETURN_IF_ERROR(ddl.catalog.Put(std::move(table)));
    if (action.form != Form::kSetExpression) continue;
    RETURN_IF_ERROR(FillColumn(ddl, member, position));
    RETURN_IF_ERROR(RecheckColumns(ddl, member, {position}));
  }
  if (action.form != Form::kSetExpression) return OkStatus();
  for (const Oid member : family) {
    RETURN_IF_ERROR(
        RecheckForeignKeysOn(ddl, member, {ddl.Get<Table>(member)->FindColumn(action.name)}));
  }
  return OkStatus();
}

Status ChangeIdentity(Ddl& ddl, Oid oid, const ast::AlterTableAction& action, bool recurse) {
  const Ref<Table> table = ddl.Get<Table>(oid);
  if (table->is_partition() || (table->is_partitioned() && !recurse)) {
    return SqlError(sqlstate::kInvalidTableDefinition,
                    "an identity column can be changed only for a whole partitioned table");
  }
  ASSIGN_OR_RETURN(const int position, RequireColumn(*table, action.name));
  if (action.form == Form::kAddIdentity) {
    RETURN_IF_ERROR(AddIdentity(ddl, *table, position, action.constraint));
  } else if (table->columns[position].identity == Identity::kNone) {
    return ddl.FailUnless(action.if_exists,
                          ColumnError(sqlstate::kObjectNotInPrerequisiteState, *table, action.name,
                                      "is not an identity column"));
  }
  Column changed = ddl.Get<Table>(oid)->columns[position];
  const Oid sequence = IdentitySequenceOf(ddl, *ddl.Get<Table>(oid), position)->oid;
  if (action.form == Form::kSetIdentity) {
    RETURN_IF_ERROR(ChangeSequence(ddl, sequence, action.constraint.sequence));
    if (action.identity_always)
      changed.identity = *action.identity_always ? Identity::kAlways : Identity::kByDefault;
  } else if (action.form == Form::kDropIdentity) {
    changed.identity = Identity::kNone;
    changed.default_value = {};
  }
  ASSIGN_OR_RETURN(const std::vector<Oid> family, LockAffected(ddl, oid, table->is_partitioned()));
  for (const Oid member : family) {
    RETURN_IF_ERROR(ddl.Edit<Table>(member, [&](Table& it) {
      Column& column = it.columns[it.FindColumn(action.name)];
      column.identity = changed.identity;
      column.default_value = changed.default_value;
    }));
  }
  if (action.form != Form::kDropIdentity) return OkStatus();
  const DropTarget target{sequence};
  return DropWithDependents(ddl, {&target, 1}, DropBehavior::kRestrict);
}

}  // namespace tenon
