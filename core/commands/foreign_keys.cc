#include "core/commands/foreign_keys.h"

#include "core/commands/constraints.h"
#include "core/commands/stored_expressions.h"
#include "core/commands/table_rows.h"
#include "core/runtime/type_operations.h"
#include "core/sql/parse/keywords.h"

namespace tenon {
namespace {

constexpr LockMode kLock = LockMode::kShareRowExclusive;

static_assert(static_cast<int>(ast::Constraint::Action::kSetDefault) ==
              static_cast<int>(ReferentialAction::kSetDefault));

StatusOr<std::vector<int>> ResolveColumns(const Table& table, const ast::NameList& names) {
  if (names.size() > kMaxIndexColumns) {
    return SqlError(sqlstate::kTooManyColumns, "cannot have more than ", kMaxIndexColumns,
                    " keys in a foreign key");
  }
  std::vector<int> columns;
  for (const std::string& name : names) {
    ASSIGN_OR_RETURN(columns.emplace_back(), RequireColumn(table, name));
  }
  return columns;
}

std::vector<std::string> NamesOf(const Table& table, const std::vector<int>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const int column : columns) names.push_back(table.columns[column].name);
  return names;
}

// Sets the referenced columns and the index.
Status ResolveTarget(Ddl& ddl, const Table& target, const ast::NameList& names, ForeignKey& key) {
  const auto deferrable = [&] {
    return SqlError(sqlstate::kObjectNotInPrerequisiteState,
                    "cannot use a deferrable unique constraint for referenced table ",
                    Quoted(target.name));
  };
  if (names.empty()) {
    const Constraint* primary = target.primary_key();
    if (primary == nullptr) {
      return SqlError(sqlstate::kUndefinedObject, "there is no primary key for referenced table ",
                      Quoted(target.name));
    }
    if (primary->deferrable) return deferrable();
    key.columns = primary->columns;
    key.index = primary->index;
    return OkStatus();
  }
  ASSIGN_OR_RETURN(key.columns, ResolveColumns(target, names));
  std::vector<int> wanted = key.columns;
  std::sort(wanted.begin(), wanted.end());
  if (std::adjacent_find(wanted.begin(), wanted.end()) != wanted.end()) {
    return SqlError(sqlstate::kInvalidForeignKey,
                    "foreign key referenced-columns list must not contain duplicates");
  }
  bool found_deferrable = false;
  for (const Ref<Index>& index : ddl.catalog.IndexesOf(target.oid)) {
    std::vector<int> indexed;
    for (const IndexKey& part : index->keys) indexed.push_back(part.column);
    std::sort(indexed.begin(), indexed.end());
    if (!index->unique || !index->valid || !index->predicate.empty() || indexed != wanted) continue;
    found_deferrable = index->deferrable;
    if (found_deferrable) continue;
    key.index = index->oid;
    return OkStatus();
  }
  if (found_deferrable) return deferrable();
  return SqlError(sqlstate::kInvalidForeignKey,
                  "there is no unique constraint matching given keys for referenced table ",
                  Quoted(target.name));
}

Status CheckColumnTypes(Ddl& ddl, const Table& table, const Constraint& key) {
  const Ref<Table> target = ddl.Get<Table>(key.references.table);
  for (size_t i = 0; i < key.columns.size(); ++i) {
    const Column& ours = table.columns[key.columns[i]];
    const Column& theirs = target->columns[key.references.columns[i]];
    const TypeRef from = BaseTypeOf(ddl, ours.type);
    const TypeRef to = BaseTypeOf(ddl, theirs.type);
    const auto is_base = [&](const TypeRef& type) {
      const Ref<Type> found = ddl.catalog.FindType(type.oid);
      return found && found->kind == TypeKind::kBase;
    };
    if (from.oid == to.oid) continue;
    if (is_base(from) && is_base(to)) {
      if (KeyTraitsOf(ddl.session, from.oid).family == KeyTraitsOf(ddl.session, to.oid).family)
        continue;
      if (CanCoerceType(ddl.session, from.oid, to.oid, CastContext::kImplicit)) continue;
    }
    return SqlError(sqlstate::kDatatypeMismatch, "foreign key constraint ", Quoted(key.name),
                    " cannot be implemented")
        .Detail("Key columns ", Quoted(ours.name), " of the referencing table and ",
                Quoted(theirs.name), " of the referenced table are of incompatible types: ",
                ddl.catalog.FormatType(ours.type), " and ", ddl.catalog.FormatType(theirs.type),
                ".");
  }
  return OkStatus();
}

Status CheckGeneratedColumns(const Table& table, const Constraint& key) {
  const auto writes = [](ReferentialAction action) {
    return action >= ReferentialAction::kSetNull;
  };
  for (const int column : key.columns) {
    const Generated generated = table.columns[column].generated;
    if (generated == Generated::kVirtual) {
      return NotSupported("a foreign key on a virtual generated column");
    }
    if (generated == Generated::kStored &&
        (writes(key.references.on_delete) ||
         key.references.on_update >= ReferentialAction::kCascade)) {
      return SqlError(sqlstate::kSyntaxError,
                      "invalid action for foreign key constraint containing generated column");
    }
  }
  return OkStatus();
}

// The text of a query that pairs the rows of two tables by a key.
class KeyQuery {
 public:
  KeyQuery(Ddl& ddl, const Table& table, const Constraint& key)
      : ddl_(ddl), table_(table), key_(key) {
    const Ref<Table> target = ddl.Get<Table>(key.references.table);
    for (size_t i = 0; i < key.columns.size(); ++i) {
      const Column& column = table.columns[key.columns[i]];
      const Column& referenced = target->columns[key.references.columns[i]];
      const std::string ours = Cat("f.", QuoteName(column.name));
      const TypeRef from = BaseTypeOf(ddl, column.type);
      const TypeRef to = BaseTypeOf(ddl, referenced.type).WithTypmod(kNoTypmod);
      const bool casts =
          KeyTraitsOf(ddl.session, from.oid).family != KeyTraitsOf(ddl.session, to.oid).family;
      ours_.push_back(ours);
      matches_.push_back(Cat("p.", QuoteName(referenced.name), " = ", ours,
                             casts ? Cat("::", ddl.catalog.FormatType(to, true, QuoteName)) : ""));
    }
  }

  // "Key (a, b)=(1, 2)" for some row that has no match in `target`, or with `matched` that has one.
  // Empty if there is none.
  StatusOr<std::string> FindRow(const Table& target, bool matched) const {
    const bool any_value = key_.references.match_full && !matched;
    const std::string sql = Cat(
        "SELECT ", JoinNames(ours_, ", "), " FROM ", From(table_), " f WHERE (",
        JoinNames(ours_, any_value ? " IS DISTINCT FROM NULL OR " : " IS DISTINCT FROM NULL AND "),
        " IS DISTINCT FROM NULL) AND ", matched ? "" : "NOT ", "EXISTS (SELECT FROM ", From(target),
        " p WHERE ", JoinNames(matches_, " AND "), ") LIMIT 1");
    ASSIGN_OR_RETURN(const std::vector<Value> row, FirstRowOf(ddl_, sql));
    if (row.empty()) return std::string();
    std::vector<std::string> values(row.size(), "null");
    for (size_t i = 0; i < row.size(); ++i) {
      if (row[i].is_null()) continue;
      ASSIGN_OR_RETURN(values[i],
                       FormatValue(ddl_.session, table_.columns[key_.columns[i]].type, row[i]));
    }
    if (!ddl_.CheckMay(kSelectPrivilege, table_).ok()) return std::string("Key");
    return Cat("Key (", JoinNames(NamesOf(table_, key_.columns), ", "), ")=(",
               JoinNames(values, ", "), ")");
  }

 private:
  std::string From(const Table& table) const {
    return Cat(table.is_partitioned() ? "" : "ONLY ", QualifiedSql(ddl_, table));
  }

  Ddl& ddl_;
  const Table& table_;
  const Constraint& key_;
  std::vector<std::string> ours_;
  std::vector<std::string> matches_;
};

// Of the table's own rows.
Status VerifyKey(Ddl& ddl, const Table& table, const Constraint& key) {
  ASSIGN_OR_RETURN(const bool has_pages, HasPages(ddl, table));
  if (!has_pages) return OkStatus();
  const Ref<Table> target = ddl.Get<Table>(key.references.table);
  ASSIGN_OR_RETURN(const std::string orphan, KeyQuery(ddl, table, key).FindRow(*target, false));
  if (orphan.empty()) return OkStatus();
  return SqlError(sqlstate::kForeignKeyViolation, "insert or update on table ", Quoted(table.name),
                  " violates foreign key constraint ", Quoted(key.name))
      .Detail(orphan, " is not present in table ", Quoted(target->name), ".")
      .Table(ddl.catalog.SchemaName(table.schema), table.name)
      .Constraint(key.name);
}

bool SameKey(const Constraint& a, const Constraint& b) {
  const auto fields = [](const Constraint& it) {
    const ForeignKey& key = it.references;
    return std::tie(it.kind, it.columns, it.deferrable, it.initially_deferred, it.enforced,
                    key.table, key.columns, key.match_full, key.on_update, key.on_delete,
                    key.delete_set_columns);
  };
  return fields(a) == fields(b);
}

std::string ChooseKeyName(Ddl& ddl, const Table& table, const Constraint& key) {
  return ChooseConstraintName(ddl, table.schema, table.name,
                              JoinNames(NamesOf(table, key.columns), "_"), "fkey");
}

Status InheritKey(Ddl& ddl, const Table& parent, const Constraint& key, Oid partition);

Status PutKey(Ddl& ddl, const Table& table, const Constraint& key) {
  RETURN_IF_ERROR(ddl.Edit<Table>(table.oid, [&](Table& it) { it.constraints.push_back(key); }));
  if (!table.is_partitioned()) return key.validated ? VerifyKey(ddl, table, key) : OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Oid> partitions, LockChildren(ddl, table.oid, kLock));
  for (const Oid partition : partitions) RETURN_IF_ERROR(InheritKey(ddl, table, key, partition));
  return OkStatus();
}

Status InheritKey(Ddl& ddl, const Table& parent, const Constraint& key, Oid oid) {
  const Ref<Table> partition = ddl.Get<Table>(oid);
  RETURN_IF_ERROR(ddl.CheckUnused(*partition, "ALTER TABLE"));
  Constraint copy = MapConstraint(key, parent, *partition);
  copy.references.delete_set_columns =
      MapColumns(key.references.delete_set_columns, parent, *partition);
  const auto link = [&](Constraint& it) {
    it.parent = key.oid;
    it.is_local = false;
    it.inherit_count = 1;
  };
  for (const Constraint& existing : partition->constraints) {
    if (existing.parent != kNoOid || !SameKey(existing, copy)) continue;
    if (key.validated) RETURN_IF_ERROR(ValidateForeignKey(ddl, oid, existing));
    return EditConstraint(ddl, oid, existing.oid, link);
  }
  link(copy);
  copy.oid = ddl.catalog.NewOid();
  if (partition->FindConstraint(copy.name)) copy.name = ChooseKeyName(ddl, *partition, copy);
  return PutKey(ddl, *partition, copy);
}

using CopyVisitor = std::function<Status(const Table&, const Constraint&)>;

// Visits a key and its copies at every level.
Status ForEachCopy(Ddl& ddl, Oid oid, Oid key, LockMode mode, const CopyVisitor& visit) {
  const Ref<Table> table = ddl.Get<Table>(oid);
  RETURN_IF_ERROR(visit(*table, *table->FindConstraint(key)));
  if (!table->is_partitioned()) return OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Oid> partitions, LockChildren(ddl, oid, mode));
  for (const Oid partition : partitions) {
    const Ref<Table> holder = ddl.Get<Table>(partition);
    for (const Constraint& copy : holder->constraints) {
      if (copy.parent == key) RETURN_IF_ERROR(ForEachCopy(ddl, partition, copy.oid, mode, visit));
    }
  }
  return OkStatus();
}

}  // namespace

Status AddForeignKey(Ddl& ddl, Oid oid, const ast::Constraint& written, bool recurse,
                     bool validate) {
  ASSIGN_OR_RETURN(const Ref<Table> target,
                   LockTableFor(ddl, written.referenced_table, kLock, kReferencesPrivilege));
  const Ref<Table> table = ddl.Get<Table>(oid);
  if (table->is_partitioned() && !recurse) {
    return SqlError(sqlstate::kWrongObjectType,
                    "cannot use ONLY for foreign key on partitioned table ", Quoted(table->name));
  }
  if (table->temporary != target->temporary ||
      (target->unlogged && !table->unlogged && !table->temporary)) {
    return SqlError(sqlstate::kInvalidTableDefinition, "table ", Quoted(table->name),
                    " cannot reference table ", Quoted(target->name),
                    ", whose persistence differs");
  }
  if (target->is_partitioned()) RETURN_IF_ERROR(LockFamily(ddl, target->oid, kLock).status());
  Constraint key{.oid = ddl.catalog.NewOid(),
                 .name = written.name,
                 .kind = ConstraintKind::kForeignKey,
                 .references = {.table = target->oid,
                                .match_full = written.match_full,
                                .on_update = static_cast<ReferentialAction>(written.on_update),
                                .on_delete = static_cast<ReferentialAction>(written.on_delete)},
                 .deferrable = written.deferrable,
                 .initially_deferred = written.initially_deferred,
                 .enforced = !written.not_enforced,
                 .validated = validate};
  ASSIGN_OR_RETURN(key.columns, ResolveColumns(*table, written.columns));
  ASSIGN_OR_RETURN(const std::vector<int> set_columns,
                   ResolveColumns(*table, written.on_delete_columns));
  for (const int column : set_columns) {
    if (!Contains(key.columns, column)) {
      return SqlError(sqlstate::kInvalidColumnReference, "column ",
                      Quoted(table->columns[column].name),
                      " referenced in ON DELETE SET action must be part of foreign key");
    }
    std::vector<int>& listed = key.references.delete_set_columns;
    if (!Contains(listed, column)) listed.push_back(column);
  }
  if (key.name.empty()) key.name = ChooseKeyName(ddl, *table, key);
  RETURN_IF_ERROR(CheckConstraintNameIsFree(*table, key.name));
  RETURN_IF_ERROR(ResolveTarget(ddl, *target, written.referenced_columns, key.references));
  RETURN_IF_ERROR(CheckGeneratedColumns(*table, key));
  if (key.columns.size() != key.references.columns.size()) {
    return SqlError(sqlstate::kInvalidForeignKey,
                    "number of referencing and referenced columns for foreign key disagree");
  }
  RETURN_IF_ERROR(CheckColumnTypes(ddl, *table, key));
  return PutKey(ddl, *table, key);
}

Status ValidateForeignKey(Ddl& ddl, Oid oid, const Constraint& key) {
  return ForEachCopy(ddl, oid, key.oid, LockMode::kShareUpdateExclusive,
                     [&](const Table& table, const Constraint& copy) {
                       if (copy.validated) return OkStatus();
                       RETURN_IF_ERROR(VerifyKey(ddl, table, copy));
                       return EditConstraint(ddl, table.oid, copy.oid,
                                             [](Constraint& it) { it.validated = true; });
                     });
}

Status AlterForeignKey(Ddl& ddl, Oid oid, const Constraint& key,
                       const ast::AlterTableAction& action) {
  if (key.parent != kNoOid) {
    return SqlError(sqlstate::kObjectNotInPrerequisiteState, "cannot alter constraint ",
                    Quoted(key.name))
        .Detail("It is derived from a constraint of the partitioned table, which can be altered.");
  }
  RETURN_IF_ERROR(ddl.catalog.Lock(key.references.table, kLock).status());
  const ast::Constraint& wanted = action.constraint;
  const auto change = [&](Constraint& it) {
    if (action.alters_deferrability) {
      it.deferrable = wanted.deferrable;
      it.initially_deferred = wanted.initially_deferred;
    }
    if (action.alters_enforcement) it.enforced = !wanted.not_enforced;
    it.validated = it.validated && it.enforced;
  };
  RETURN_IF_ERROR(ForEachCopy(ddl, oid, key.oid, LockMode::kAccessExclusive,
                              [&](const Table& table, const Constraint& copy) {
                                return EditConstraint(ddl, table.oid, copy.oid, change);
                              }));
  const bool starts_enforcing = action.alters_enforcement && !wanted.not_enforced && !key.enforced;
  return starts_enforcing ? ValidateForeignKey(ddl, oid, key) : OkStatus();
}

Status RecheckForeignKey(Ddl& ddl, const Table& table, const Constraint& key) {
  RETURN_IF_ERROR(CheckColumnTypes(ddl, table, key));
  return ForEachCopy(ddl, table.oid, key.oid, kLock,
                     [&](const Table& holder, const Constraint& copy) {
                       return copy.validated ? VerifyKey(ddl, holder, copy) : OkStatus();
                     });
}

Status InheritForeignKeys(Ddl& ddl, Oid parent_oid, Oid partition) {
  const Ref<Table> parent = ddl.Get<Table>(parent_oid);
  for (const Constraint& key : parent->constraints) {
    if (key.kind != ConstraintKind::kForeignKey) continue;
    if (key.references.table == partition) {
      return NotSupported("attaching a table that a foreign key of its new parent references");
    }
    RETURN_IF_ERROR(ddl.catalog.Lock(key.references.table, kLock).status());
    for (Ref<Table> it = ddl.Get<Table>(key.references.table); it->is_partition();) {
      if (it->parents.front() == partition) {
        return SqlError(sqlstate::kObjectInUse, "cannot attach a table with a partition that ",
                        "a foreign key of its new parent references");
      }
      it = ddl.Get<Table>(it->parents.front());
    }
    RETURN_IF_ERROR(InheritKey(ddl, *parent, key, partition));
  }
  return OkStatus();
}

Status DisinheritForeignKeys(Ddl& ddl, Oid oid) {
  const Ref<Table> partition = ddl.Get<Table>(oid);
  for (const ReferencingKey& key :
       ddl.catalog.KeysReferencing(*ddl.Get<Table>(partition->parents.front()))) {
    if (!key.constraint->enforced) continue;
    ASSIGN_OR_RETURN(const Ref<CatalogObject> holder,
                     ddl.catalog.Lock(key.table->oid, LockMode::kShare));
    if (!holder) continue;
    ASSIGN_OR_RETURN(const std::string row,
                     KeyQuery(ddl, *key.table, *key.constraint).FindRow(*partition, true));
    if (row.empty()) continue;
    return SqlError(sqlstate::kForeignKeyViolation, "removing partition ", Quoted(partition->name),
                    " violates foreign key constraint ", Quoted(key.constraint->name))
        .Detail(row, " is still referenced from table ", Quoted(key.table->name), ".")
        .Constraint(key.constraint->name);
  }
  return ddl.Edit<Table>(oid, [](Table& table) {
    for (Constraint& key : table.constraints) {
      if (key.kind != ConstraintKind::kForeignKey) continue;
      key.parent = kNoOid;
      key.is_local = true;
      key.inherit_count = 0;
    }
  });
}

}  // namespace tenon
