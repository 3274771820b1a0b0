#include "core/commands/constraints.h"

#include "core/commands/drop.h"
#include "core/commands/foreign_keys.h"
#include "core/commands/indexes.h"
#include "core/commands/stored_expressions.h"
#include "core/commands/table_rows.h"

namespace tenon {
namespace {

constexpr LockMode kLock = LockMode::kAccessExclusive;

bool IsNotNull(const Constraint& constraint) { return constraint.kind == ConstraintKind::kNotNull; }

Status MustReachChildren(std::string_view what) {
  return SqlError(sqlstate::kInvalidTableDefinition, "constraint must be ", what,
                  " child tables too")
      .Hint("Do not specify the ONLY keyword.");
}

Status CheckMergeable(const Table& table, const Constraint& existing, const Constraint& added,
                      Arrival arrival) {
  const bool is_local = arrival != Arrival::kInherited;
  const auto conflict = [&](std::string_view kind) {
    const bool is_state = IsNotNull(added) && arrival != Arrival::kCreateTable;
    const char* sqlstate = is_state            ? sqlstate::kObjectNotInPrerequisiteState
                           : !IsNotNull(added) ? sqlstate::kInvalidObjectDefinition
                           : existing.is_local ? sqlstate::kSyntaxError
                                               : sqlstate::kDatatypeMismatch;
    return SqlError(sqlstate, "constraint conflicts with ", kind, " constraint ",
                    Quoted(existing.name), " on relation ", Quoted(table.name));
  };
  if (!IsNotNull(added)) {
    const bool may_merge =
        !is_local ||
        (!existing.is_local && (arrival == Arrival::kCreateTable || !table.is_partition()));
    if (!may_merge || existing.kind != added.kind || existing.check.sql != added.check.sql) {
      return CheckConstraintNameIsFree(table, added.name);
    }
  }
  if (existing.no_inherit != added.no_inherit) {
    return conflict(existing.no_inherit ? "non-inherited" : "inherited");
  }
  if (added.validated && existing.enforced && !existing.validated) return conflict("NOT VALID");
  if (existing.enforced != added.enforced && added.enforced != is_local) {
    return conflict(existing.enforced ? "ENFORCED" : "NOT ENFORCED");
  }
  return OkStatus();
}

Status Merge(Ddl& ddl, const Table& table, const Constraint& existing, const Constraint& added,
             Arrival arrival) {
  RETURN_IF_ERROR(CheckMergeable(table, existing, added, arrival));
  const bool renames = arrival == Arrival::kCreateTable && !existing.is_local &&
                       !added.name.empty() && added.name != existing.name;
  if (renames) RETURN_IF_ERROR(CheckConstraintNameIsFree(table, added.name));
  if (!IsNotNull(added) && (arrival != Arrival::kInherited || existing.is_local)) {
    ddl.Notice("merging constraint ", Quoted(added.name), " with inherited definition");
  }
  const bool starts_enforcing = added.enforced && !existing.enforced;
  if (starts_enforcing && added.validated) RETURN_IF_ERROR(VerifyRows(ddl, table, existing));
  return EditConstraint(ddl, table.oid, existing.oid, [&](Constraint& it) {
    if (renames) it.name = added.name;
    if (starts_enforcing) {
      it.enforced = true;
      it.validated = added.validated;
    }
    if (arrival == Arrival::kInherited) ++it.inherit_count;
    if (arrival != Arrival::kInherited) it.is_local = true;
    if (table.is_partition() && it.inherit_count > 0 && !IsNotNull(it)) it.is_local = false;
  });
}

std::string ChooseName(Ddl& ddl, const Table& table, const Constraint& constraint) {
  const std::vector<int>& columns =
      IsNotNull(constraint) ? constraint.columns : constraint.check.columns;
  return ChooseConstraintName(ddl, table.schema, table.name,
                              columns.size() == 1 ? table.columns[columns.front()].name : "",
                              IsNotNull(constraint) ? "not_null" : "check");
}

// Takes one parent's share from each child's copy. With `recurse`, a copy that nothing else holds
// is dropped; without, it becomes the child's own.
Status ReleaseChildren(Ddl& ddl, const Table& table, const Constraint& constraint, bool recurse) {
  ASSIGN_OR_RETURN(const std::vector<Oid> children, LockChildren(ddl, table.oid, kLock));
  for (const Oid oid : children) {
    const Ref<Table> child = ddl.Get<Table>(oid);
    const Constraint* copy = FindCounterpart(constraint, table, *child);
    if (copy == nullptr) continue;
    RETURN_IF_ERROR(ddl.CheckUnused(*child, "ALTER TABLE"));
    if (recurse && copy->inherit_count == 1 && !copy->is_local) {
      const DropTarget target = DropTarget::OfConstraint(oid, copy->oid);
      RETURN_IF_ERROR(DropWithDependents(ddl, {&target, 1}, DropBehavior::kRestrict));
      RETURN_IF_ERROR(ReleaseChildren(ddl, *child, *copy, true));
      continue;
    }
    RETURN_IF_ERROR(EditConstraint(ddl, oid, copy->oid, [](Constraint& it) {
      if (--it.inherit_count == 0) it.is_local = true;
    }));
  }
  return OkStatus();
}

Status Drop(Ddl& ddl, const Table& table, const Constraint& constraint, bool recurse,
            bool cascade) {
  if (constraint.inherit_count > 0) {
    return SqlError(sqlstate::kInvalidTableDefinition, "cannot drop inherited constraint ",
                    Quoted(constraint.name), " of relation ", Quoted(table.name));
  }
  if (IsNotNull(constraint)) {
    const int position = constraint.columns.front();
    const Column& column = table.columns[position];
    if (table.primary_key() && Contains(table.primary_key()->columns, position)) {
      return SqlError(sqlstate::kInvalidTableDefinition, "column ", Quoted(column.name),
                      " is in a primary key");
    }
    if (column.identity != Identity::kNone) {
      return SqlError(sqlstate::kSyntaxError, "column ", Quoted(column.name), " of relation ",
                      Quoted(table.name), " is an identity column");
    }
  }
  if (constraint.kind == ConstraintKind::kForeignKey) {
    ASSIGN_OR_RETURN(const std::vector<Oid> referenced,
                     LockFamily(ddl, constraint.references.table, kLock));
    for (const Oid oid : referenced)
      RETURN_IF_ERROR(ddl.CheckUnused(*ddl.Get<Table>(oid), "ALTER TABLE"));
  }
  if (table.is_partitioned()) {
    for (const Ref<Table>& part : ddl.catalog.WithDescendants(table.oid)) {
      RETURN_IF_ERROR(ddl.CheckUnused(*part, "ALTER TABLE"));
    }
  }
  const DropTarget target = DropTarget::OfConstraint(table.oid, constraint.oid);
  RETURN_IF_ERROR(DropWithDependents(ddl, {&target, 1}, CascadeIf(cascade)));
  return IsInheritable(constraint) ? ReleaseChildren(ddl, table, constraint, recurse) : OkStatus();
}

Status Validate(Ddl& ddl, const Table& table, const Constraint& constraint, bool recurse) {
  if (constraint.validated) return OkStatus();
  if (!constraint.no_inherit) {
    ASSIGN_OR_RETURN(const std::vector<Oid> children,
                     LockChildren(ddl, table.oid, LockMode::kShareUpdateExclusive));
    if (!recurse && !children.empty()) return MustReachChildren("validated on");
    for (const Oid oid : children) {
      const Ref<Table> child = ddl.Get<Table>(oid);
      if (const Constraint* copy = FindCounterpart(constraint, table, *child)) {
        RETURN_IF_ERROR(Validate(ddl, *child, *copy, true));
      }
    }
  }
  RETURN_IF_ERROR(VerifyRows(ddl, table, constraint));
  return EditConstraint(ddl, table.oid, constraint.oid,
                        [](Constraint& it) { it.validated = true; });
}

Status PassToChildren(Ddl& ddl, const Table& table, const Constraint& constraint, bool recurse) {
  ASSIGN_OR_RETURN(const std::vector<Oid> children, LockChildren(ddl, table.oid, kLock));
  if (!recurse && !children.empty()) return MustReachChildren("added to");
  for (const Oid oid : children) {
    const Ref<Table> child = ddl.Get<Table>(oid);
    RETURN_IF_ERROR(ddl.CheckOwns(*child));
    RETURN_IF_ERROR(ddl.CheckUnused(*child, "ALTER TABLE"));
    RETURN_IF_ERROR(
        AddInheritable(ddl, oid, MapConstraint(constraint, table, *child), Arrival::kInherited));
  }
  return OkStatus();
}

Status SetInheritability(Ddl& ddl, const Table& table, const Constraint& constraint,
                         bool no_inherit) {
  if (constraint.no_inherit == no_inherit) return OkStatus();
  if (no_inherit && (constraint.inherit_count > 0 || table.is_partitioned())) {
    return SqlError(table.is_partitioned() ? sqlstate::kFeatureNotSupported
                                           : sqlstate::kObjectNotInPrerequisiteState,
                    "constraint ", Quoted(constraint.name), " cannot become NO INHERIT");
  }
  Constraint changed = constraint;
  changed.no_inherit = no_inherit;
  RETURN_IF_ERROR(
      EditConstraint(ddl, table.oid, constraint.oid, [&](Constraint& it) { it = changed; }));
  return no_inherit ? ReleaseChildren(ddl, table, changed, false)
                    : PassToChildren(ddl, table, changed, true);
}

}  // namespace

bool IsInheritable(const Constraint& constraint) {
  return (constraint.kind == ConstraintKind::kCheck || IsNotNull(constraint)) &&
         !constraint.no_inherit;
}

Constraint MapConstraint(const Constraint& constraint, const Table& from, const Table& to) {
  Constraint mapped = constraint;
  mapped.columns = MapColumns(constraint.columns, from, to);
  mapped.check = MapExpression(constraint.check, from, to);
  mapped.comment.clear();
  return mapped;
}

const Constraint* FindCounterpart(const Constraint& constraint, const Table& from,
                                  const Table& to) {
  if (!IsNotNull(constraint)) return to.FindConstraint(constraint.name);
  return to.FindNotNull(MapColumns(constraint.columns, from, to).front());
}

Status EditConstraint(Ddl& ddl, Oid table, Oid constraint,
                      const std::function<void(Constraint&)>& edit) {
  return ddl.Edit<Table>(table, [&](Table& it) {
    for (Constraint& candidate : it.constraints) {
      if (candidate.oid == constraint) edit(candidate);
    }
  });
}

StatusOr<Constraint> RequireConstraint(const Table& table, std::string_view name) {
  if (const Constraint* constraint = table.FindConstraint(name)) return *constraint;
  return SqlError(sqlstate::kUndefinedObject, "constraint ", Quoted(name), " of relation ",
                  Quoted(table.name), " does not exist");
}

Status CheckConstraintNameIsFree(const Table& table, std::string_view name) {
  if (table.FindConstraint(name) == nullptr) return OkStatus();
  return SqlError(sqlstate::kDuplicateObject, "constraint ", Quoted(name), " for relation ",
                  Quoted(table.name), " already exists");
}

Status VerifyRows(Ddl& ddl, const Table& table, const Constraint& constraint) {
  ASSIGN_OR_RETURN(const bool has_pages, HasPages(ddl, table));
  if (!has_pages) return OkStatus();
  ExprPtr is_broken;
  if (IsNotNull(constraint)) {
    is_broken = MakeIsNull(ColumnOf(table, constraint.columns.front()));
  } else {
    ASSIGN_OR_RETURN(const ExprPtr check, LoadExpression(ddl, constraint.check, table));
    is_broken = MakeNot(check);
  }
  ASSIGN_OR_RETURN(const bool broken, AnyRow(ddl, table, is_broken));
  if (!broken) return OkStatus();
  const std::string schema = ddl.catalog.SchemaName(table.schema);
  if (IsNotNull(constraint)) {
    const std::string& column = table.columns[constraint.columns.front()].name;
    return SqlError(sqlstate::kNotNullViolation, "column ", Quoted(column), " of relation ",
                    Quoted(table.name), " contains null values")
        .Table(schema, table.name)
        .Column(column);
  }
  return SqlError(sqlstate::kCheckViolation, "check constraint ", Quoted(constraint.name),
                  " of relation ", Quoted(table.name), " is violated by some row")
      .Table(schema, table.name)
      .Constraint(constraint.name);
}

Status AddInheritable(Ddl& ddl, Oid oid, Constraint constraint, Arrival arrival) {
  const Ref<Table> table = ddl.Get<Table>(oid);
  if (constraint.no_inherit && table->is_partitioned()) {
    return SqlError(
        IsNotNull(constraint) ? sqlstate::kFeatureNotSupported : sqlstate::kInvalidTableDefinition,
        "cannot add NO INHERIT constraint to partitioned table ", Quoted(table->name));
  }
  if (const Constraint* existing = FindCounterpart(constraint, *table, *table)) {
    return Merge(ddl, *table, *existing, constraint, arrival);
  }
  const bool inherited = arrival == Arrival::kInherited;
  if (constraint.name.empty() || (inherited && table->FindConstraint(constraint.name))) {
    constraint.name = ChooseName(ddl, *table, constraint);
  }
  RETURN_IF_ERROR(CheckConstraintNameIsFree(*table, constraint.name));
  constraint.oid = ddl.catalog.NewOid();
  constraint.is_local = !inherited;
  constraint.inherit_count = inherited ? 1 : 0;
  if (constraint.validated) RETURN_IF_ERROR(VerifyRows(ddl, *table, constraint));
  RETURN_IF_ERROR(ddl.Edit<Table>(oid, [&](Table& it) {
    it.constraints.push_back(constraint);
    if (IsNotNull(constraint)) it.columns[constraint.columns.front()].not_null = true;
  }));
  if (constraint.no_inherit) return OkStatus();
  return PassToChildren(ddl, *table, constraint, arrival != Arrival::kAlterOnlyTable);
}

Status AddConstraint(Ddl& ddl, Oid oid, const ast::Constraint& written, Arrival arrival) {
  using Form = ast::Constraint::Form;
  const bool recurse = arrival != Arrival::kAlterOnlyTable;
  const bool validated =
      !written.not_enforced && (!written.not_valid || arrival == Arrival::kCreateTable);
  if (written.form == Form::kForeignKey)
    return AddForeignKey(ddl, oid, written, recurse, validated);
  if (written.form == Form::kPrimaryKey || written.form == Form::kUnique) {
    if (!written.using_index.empty() && arrival == Arrival::kCreateTable) {
      return NotSupported("USING INDEX in CREATE TABLE");
    }
    return AddKeyConstraint(ddl, oid, written, recurse);
  }
  const Ref<Table> table = ddl.Get<Table>(oid);
  Constraint constraint{.name = written.name,
                        .enforced = !written.not_enforced,
                        .validated = validated,
                        .no_inherit = written.no_inherit};
  if (written.form == Form::kNotNull) {
    ASSIGN_OR_RETURN(const int column, RequireColumn(*table, written.columns.front()));
    constraint.kind = ConstraintKind::kNotNull;
    constraint.columns = {column};
  } else {
    ASSIGN_OR_RETURN(constraint.check,
                     StoreCondition(ddl, *written.expression, *table, Clause::kCheck));
  }
  return AddInheritable(ddl, oid, std::move(constraint), arrival);
}

Status SetNotNull(Ddl& ddl, Oid oid, int column, bool recurse) {
  const Ref<Table> table = ddl.Get<Table>(oid);
  Constraint constraint{.kind = ConstraintKind::kNotNull, .columns = {column}};
  if (const Constraint* existing = table->FindNotNull(column)) {
    constraint.no_inherit = existing->no_inherit && !recurse;
    RETURN_IF_ERROR(Validate(ddl, *table, *existing, recurse));
  } else if (!recurse && ddl.catalog.HasChildren(oid)) {
    constraint.no_inherit = !table->is_partitioned();
    // As pg_dump writes it: the partitions have the constraint already.
    const std::vector<Ref<Table>> children = ddl.catalog.ChildrenOf(oid);
    recurse = table->is_partitioned() &&
              std::all_of(children.begin(), children.end(), [&](const Ref<Table>& child) {
                return FindCounterpart(constraint, *table, *child) != nullptr;
              });
  }
  return AddInheritable(ddl, oid, constraint,
                        recurse ? Arrival::kAlterTable : Arrival::kAlterOnlyTable);
}

Status DropNotNull(Ddl& ddl, Oid oid, int column, bool recurse) {
  const Ref<Table> table = ddl.Get<Table>(oid);
  const Constraint* constraint = table->FindNotNull(column);
  return constraint != nullptr ? Drop(ddl, *table, *constraint, recurse, false) : OkStatus();
}

Status DropConstraint(Ddl& ddl, Oid oid, const ast::AlterTableAction& action, bool recurse) {
  const Ref<Table> table = ddl.Get<Table>(oid);
  const StatusOr<Constraint> constraint = RequireConstraint(*table, action.constraint.name);
  if (!constraint.ok()) return ddl.FailUnless(action.if_exists, constraint.status());
  return Drop(ddl, *table, *constraint, recurse, action.cascade);
}

Status ValidateConstraint(Ddl& ddl, Oid oid, std::string_view name, bool recurse) {
  const Ref<Table> table = ddl.Get<Table>(oid);
  ASSIGN_OR_RETURN(const Constraint constraint, RequireConstraint(*table, name));
  if (constraint.index != kNoOid) {
    return SqlError(sqlstate::kWrongObjectType, "cannot validate constraint ", Quoted(name),
                    ": it is not a foreign key, check, or not-null constraint");
  }
  if (!constraint.enforced) {
    return SqlError(sqlstate::kWrongObjectType, "cannot validate NOT ENFORCED constraint");
  }
  if (constraint.kind == ConstraintKind::kForeignKey)
    return ValidateForeignKey(ddl, oid, constraint);
  return Validate(ddl, *table, constraint, recurse);
}

Status AlterConstraint(Ddl& ddl, Oid oid, const ast::AlterTableAction& action, bool recurse) {
  const Ref<Table> table = ddl.Get<Table>(oid);
  if (table->is_partitioned() && !recurse) return MustReachChildren("altered in");
  ASSIGN_OR_RETURN(const Constraint constraint, RequireConstraint(*table, action.constraint.name));
  const bool is_for_key = action.alters_deferrability || action.alters_enforcement;
  if ((is_for_key && constraint.kind != ConstraintKind::kForeignKey) ||
      (action.alters_inheritance && !IsNotNull(constraint))) {
    return SqlError(sqlstate::kWrongObjectType, "constraint ", Quoted(constraint.name),
                    " of relation ", Quoted(table->name), " is not a ",
                    is_for_key ? "foreign key" : "not-null", " constraint");
  }
  if (action.alters_inheritance) {
    return SetInheritability(ddl, *table, constraint, action.constraint.no_inherit);
  }
  return AlterForeignKey(ddl, oid, constraint, action);
}

}  // namespace tenon
