// ALTER TABLE and its kin: the lock, the order of the actions, and the small ones.
#include <map>

#include "core/commands/alter_columns.h"
#include "core/commands/constraints.h"
#include "core/commands/indexes.h"
#include "core/commands/inheritance.h"
#include "core/commands/partitions.h"
#include "core/commands/statements.h"
#include "core/commands/table_options.h"
#include "core/exec/index/index_commands.h"

namespace tenon {
namespace {

using Action = ast::AlterTableAction;
using Form = Action::Form;

// Actions run in this order, whatever order they are written in.
enum class Pass : uint8_t { kDrop, kSetType, kAddColumn, kNotNull, kKey, kConstraint, kOther };

Pass PassOf(const Action& action) {
  switch (action.form) {
    case Form::kDropColumn:
    case Form::kDropNotNull:
    case Form::kDropExpression:
    case Form::kDropIdentity:
    case Form::kDropConstraint:
      return Pass::kDrop;
    case Form::kSetDefault:
      return action.expression == nullptr ? Pass::kDrop : Pass::kConstraint;
    case Form::kSetType:
      return Pass::kSetType;
    case Form::kAddColumn:
      return Pass::kAddColumn;
    case Form::kSetNotNull:
      return Pass::kNotNull;
    case Form::kAddConstraint:
      if (action.constraint.form <= ast::Constraint::Form::kCheck) return Pass::kNotNull;
      return action.constraint.form == ast::Constraint::Form::kForeignKey ? Pass::kConstraint
                                                                          : Pass::kKey;
    default:
      return Pass::kOther;
  }
}

LockMode LockFor(const Action& action) {
  if (action.form == Form::kValidateConstraint || action.form == Form::kSetStatistics) {
    return LockMode::kShareUpdateExclusive;
  }
  const bool adds_foreign_key = action.form == Form::kAddConstraint &&
                                action.constraint.form == ast::Constraint::Form::kForeignKey;
  return adds_foreign_key ? LockMode::kShareRowExclusive : LockMode::kAccessExclusive;
}

bool Suits(const Action& action, ObjectKind kind) {
  switch (action.form) {
    case Form::kSetOwner:
      return true;
    case Form::kAddColumn:
    case Form::kDropColumn:
    case Form::kSetType:
      return kind == ObjectKind::kTable || kind == ObjectKind::kCompositeType;
    case Form::kSetOptions:
    case Form::kResetOptions:
      return kind == ObjectKind::kTable || kind == ObjectKind::kIndex || kind == ObjectKind::kView;
    case Form::kSetStatistics:
    case Form::kAttachPartition:
      return kind == ObjectKind::kTable || kind == ObjectKind::kIndex;
    case Form::kSetPersistence:
      return kind == ObjectKind::kTable || kind == ObjectKind::kSequence;
    default:
      return kind == ObjectKind::kTable;
  }
}

Status SetStatisticsTarget(Ddl& ddl, const Relation& relation, const Action& action, bool recurse) {
  constexpr int kMaxTarget = 10000;
  if (action.number < -1) {
    return SqlError(sqlstate::kInvalidParameterValue, "statistics target ", action.number,
                    " is too low");
  }
  int position = action.column_number - 1;
  if (!action.name.empty()) {
    ASSIGN_OR_RETURN(position, RequireColumn(relation, action.name));
  } else if (relation.As<Table>()) {
    return NotSupported("naming a table's column by number");
  } else if (position < 0 || position >= static_cast<int>(relation.columns.size())) {
    return SqlError(sqlstate::kUndefinedColumn, "column number ", action.column_number,
                    " of relation ", Quoted(relation.name), " does not exist");
  }
  if (const auto* index = relation.As<Index>()) {
    if (position >= static_cast<int>(index->keys.size()) ||
        index->keys[position].column != kNoColumn) {
      return NotSupported("a statistics target for an index column that is no expression");
    }
  }
  std::vector<Oid> family = {relation.oid};
  if (recurse && relation.As<Table>()) {
    ASSIGN_OR_RETURN(family, LockFamily(ddl, relation.oid, LockMode::kShareUpdateExclusive));
  }
  for (const Oid member : family) {
    RETURN_IF_ERROR(ddl.EditAny(member, [&](CatalogObject& object) {
      auto& it = static_cast<Relation&>(object);
      it.columns[it.FindColumn(relation.columns[position].name)].statistics_target =
          std::min(action.number, kMaxTarget);
    }));
  }
  return OkStatus();
}

Status SetOptions(Ddl& ddl, const Relation& relation, const Action& action) {
  const std::shared_ptr<CatalogObject> copy = CopyObject(relation);
  RETURN_IF_ERROR(ApplyOptions(static_cast<Relation&>(*copy), action.options,
                               action.form == Form::kResetOptions));
  if (const auto* index = copy->As<Index>()) {
    Index checked = *index;
    RETURN_IF_ERROR(ResolveIndexDefinition(ddl.session, checked));
  }
  return ddl.catalog.PutObject(copy);
}

Status SetPersistence(Ddl& ddl, const Relation& relation, const Action& action) {
  const bool unlogged = action.persistence == ast::Persistence::kUnlogged;
  if (relation.temporary) {
    return SqlError(sqlstate::kInvalidTableDefinition, "cannot change logged status of ",
                    Quoted(relation.name), " because it is temporary");
  }
  if (relation.As<Sequence>()) {
    return ddl.Edit<Sequence>(relation.oid, [&](Sequence& it) { it.unlogged = unlogged; });
  }
  if (relation.As<Table>()->is_partitioned()) {
    return SqlError(sqlstate::kWrongObjectType,
                    "a partitioned table is neither logged nor unlogged");
  }
  return ddl.Edit<Table>(relation.oid, [&](Table& it) { it.unlogged = unlogged; });
}

Status RunAction(Ddl& ddl, const Relation& relation, const Action& action, bool recurse) {
  const Oid oid = relation.oid;
  switch (action.form) {
    case Form::kDropColumn:
      return DropColumn(ddl, oid, action, recurse);
    case Form::kSetDefault:
    case Form::kSetExpression:
    case Form::kDropExpression:
      return ChangeDefault(ddl, oid, action, recurse);
    case Form::kSetNotNull:
    case Form::kDropNotNull: {
      ASSIGN_OR_RETURN(const int column, RequireColumn(relation, action.name));
      return (action.form == Form::kSetNotNull ? SetNotNull : DropNotNull)(ddl, oid, column,
                                                                           recurse);
    }
    case Form::kAddIdentity:
    case Form::kSetIdentity:
    case Form::kDropIdentity:
      return ChangeIdentity(ddl, oid, action, recurse);
    case Form::kSetStatistics:
      return SetStatisticsTarget(ddl, relation, action, recurse);
    case Form::kAddConstraint:
      return AddConstraint(ddl, oid, action.constraint,
                           recurse ? Arrival::kAlterTable : Arrival::kAlterOnlyTable);
    case Form::kAlterConstraint:
      return AlterConstraint(ddl, oid, action, recurse);
    case Form::kValidateConstraint:
      return ValidateConstraint(ddl, oid, action.constraint.name, recurse);
    case Form::kDropConstraint:
      return DropConstraint(ddl, oid, action, recurse);
    case Form::kSetOptions:
    case Form::kResetOptions:
      return SetOptions(ddl, relation, action);
    case Form::kSetPersistence:
      return SetPersistence(ddl, relation, action);
    case Form::kInherit:
      return AddParent(ddl, oid, action.table);
    case Form::kNoInherit:
      return RemoveParent(ddl, oid, action.table);
    case Form::kAttachPartition:
      if (const auto* index = relation.As<Index>()) return AttachIndex(ddl, *index, action.table);
      return AttachPartition(ddl, oid, action);
    case Form::kDetachPartition:
      return DetachPartition(ddl, oid, action);
    case Form::kSetOwner: {
      ASSIGN_OR_RETURN(const Oid owner, ResolveRole(ddl, action.owner));
      return ChangeOwner(ddl, oid, owner);
    }
    default:
      return NotSupported("choosing a column's storage, compression or options");
  }
}

StatusOr<Ref<Relation>> LockTarget(Ddl& ddl, const ast::AlterTable& statement) {
  LockMode mode = LockMode::kShareUpdateExclusive;
  for (const Action& action : statement.actions) mode = std::max(mode, LockFor(action));
  ASSIGN_OR_RETURN(Ref<Relation> relation,
                   LockOwnedRelation(ddl, statement.name, mode, statement.if_exists));
  if (!relation) return relation;
  const ObjectKind named = KindOf(statement.object).value_or(ObjectKind::kCompositeType);
  if (named != ObjectKind::kTable || relation->As<CompositeType>()) {
    RETURN_IF_ERROR(RequireKind(*relation, named));
  }
  for (const Action& action : statement.actions) {
    if (Suits(action, relation->kind)) continue;
    if (action.form == Form::kSetDefault && relation->As<SqlView>())
      return NotSupported("a default of a view");
    return SqlError(sqlstate::kWrongObjectType, "this ALTER action cannot be performed on ",
                    KindName(relation->kind), " ", Quoted(relation->name))
        .At(action.offset);
  }
  if (const auto* table = relation->As<Table>())
    RETURN_IF_ERROR(ddl.CheckUnused(*table, "ALTER TABLE"));
  return relation;
}

}  // namespace

Status AlterTable(Ddl& ddl, const ast::AlterTable& statement) {
  ASSIGN_OR_RETURN(const Ref<Relation> target, LockTarget(ddl, statement));
  if (!target) return OkStatus();
  const bool recurse = !statement.name.only;
  std::map<Pass, std::vector<const Action*>> passes;
  for (const Action& action : statement.actions) passes[PassOf(action)].push_back(&action);
  std::vector<std::unique_ptr<Action>> implied;  // The constraints of new columns.

  for (const auto& [pass, actions] : passes) {
    if (pass == Pass::kSetType) {
      RETURN_IF_ERROR(ChangeColumnTypes(ddl, target->oid, actions, recurse));
      continue;
    }
    for (const Action* action : actions) {
      // A cascade may have taken the table itself.
      const Ref<Relation> relation = ddl.catalog.Find<Relation>(target->oid);
      if (!relation) return OkStatus();
      std::vector<ast::Constraint> constraints;
      RETURN_IF_ERROR(pass == Pass::kAddColumn
                          ? AddColumn(ddl, target->oid, *action, recurse, constraints)
                          : RunAction(ddl, *relation, *action, recurse));
      for (const ast::Constraint& constraint : constraints) {
        implied.push_back(std::make_unique<Action>(
            Action{.form = Form::kAddConstraint, .constraint = constraint}));
        passes[PassOf(*implied.back())].push_back(implied.back().get());
      }
    }
  }
  return OkStatus();
}

}  // namespace tenon
