#include "core/exec/constraints/foreign_key.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "core/catalog/catalog_view.h"
#include "core/catalog/privileges.h"
#include "core/plan/planner.h"
#include "core/runtime/type_operations.h"
#include "core/sql/bind/binder.h"
#include "core/sql/parse/keywords.h"
#include "core/sql/parse/parser.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

size_t CountNulls(const std::vector<Value>& key) {
  return std::count_if(key.begin(), key.end(), [](const Value& value) { return value.is_null(); });
}

// Inheritance children are no part of a key; partitions are.
std::string TableSql(const CatalogView& catalog, const Table& table) {
  return Cat(table.is_partitioned() ? "" : "ONLY ", QuoteName(catalog.SchemaName(table.schema)),
             ".", QuoteName(table.name));
}

std::string MatchSql(const Table& table, const std::vector<int>& columns) {
  std::string sql;
  for (size_t i = 0; i < columns.size(); ++i) {
    Append(sql, i == 0 ? " WHERE " : " AND ", QuoteName(table.columns[columns[i]].name), " = $",
           i + 1);
  }
  return sql;
}

}  // namespace

ForeignKeyEnforcer::ForeignKeyEnforcer(SessionContext& session, Ref<Table> holder,
                                       const Constraint& key)
    : session_(session),
      child_(std::move(holder)),
      key_(key),
      parent_(session.catalog().Find<Table>(key.references.table)) {
  for (size_t i = 0; i < key.columns.size(); ++i) {
    child_types_.push_back(child_->columns[key.columns[i]].type.WithTypmod(kNoTypmod));
    parent_types_.push_back(parent_->columns[key.references.columns[i]].type.WithTypmod(kNoTypmod));
  }
}

ReferentialAction ForeignKeyEnforcer::ActionFor(const Constraint& key, CheckList::Kind kind) {
  if (kind == CheckList::Kind::kKeyDeleted) return key.references.on_delete;
  if (kind == CheckList::Kind::kKeyUpdated) return key.references.on_update;
  return ReferentialAction::kNoAction;
}

StatusOr<ForeignKeyEnforcer::KeyReader*> ForeignKeyEnforcer::ReaderFor(Oid oid, bool parent_side) {
  KeyReader& entry = readers_[{oid, parent_side}];
  if (entry.reader != nullptr) return &entry;
  ASSIGN_OR_RETURN(entry.table, OpenTable::Open(session_, session_.catalog().Find<Table>(oid)));
  const Table& side = parent_side ? *parent_ : *child_;
  std::vector<int> columns;
  for (const int column : parent_side ? key_.references.columns : key_.columns) {
    columns.push_back(entry.table->table->FindColumn(side.columns[column].name));
  }
  entry.reader = std::make_unique<VersionReader>(*entry.table, std::move(columns));
  return &entry;
}

StatusOr<ForeignKeyEnforcer::Key> ForeignKeyEnforcer::ReadKey(Oid table, bool parent_side,
                                                              RowId version) {
  ASSIGN_OR_RETURN(KeyReader* const entry, ReaderFor(table, parent_side));
  RETURN_IF_ERROR(entry->reader->Read(version));
  Key key;
  for (const Vector* value : entry->reader->values()) key.push_back(Value::At(*value, 0));
  return key;
}

std::string ForeignKeyEnforcer::SqlFor(Purpose purpose) const {
  const CatalogView& catalog = session_.catalog();
  const ForeignKey& target = key_.references;
  if (purpose == kFindParent || purpose == kFindReplacement) {
    return Cat("SELECT FROM ", TableSql(catalog, *parent_), MatchSql(*parent_, target.columns),
               " FOR KEY SHARE");
  }
  const std::string table = TableSql(catalog, *child_);
  const std::string match = MatchSql(*child_, key_.columns);
  if (purpose == kFindChild) return Cat("SELECT FROM ", table, match, " FOR KEY SHARE");
  const bool on_delete = purpose == kActOnDelete;
  const ReferentialAction action = on_delete ? target.on_delete : target.on_update;
  if (on_delete && action == ReferentialAction::kCascade) return Cat("DELETE FROM ", table, match);

  const std::vector<int>& columns =
      on_delete && !target.delete_set_columns.empty() ? target.delete_set_columns : key_.columns;
  std::string sql = Cat("UPDATE ", table);
  for (size_t i = 0; i < columns.size(); ++i) {
    Append(sql, i == 0 ? " SET " : ", ", QuoteName(child_->columns[columns[i]].name), " = ",
           action == ReferentialAction::kCascade   ? Cat("$", columns.size() + i + 1)
           : action == ReferentialAction::kSetNull ? "NULL"
                                                   : "DEFAULT");
  }
  return sql + match;
}

StatusOr<bool> ForeignKeyEnforcer::Run(Purpose purpose, const Key& key, const Key& new_key) {
  std::unique_ptr<Execution>& query = queries_[purpose];
  if (query == nullptr) {
    std::vector<TypeRef> types = purpose == kFindParent ? child_types_ : parent_types_;
    if (!new_key.empty()) types.insert(types.end(), parent_types_.begin(), parent_types_.end());
    // As the table's owner, since the current role need not be allowed to use its schema.
    CatalogView& catalog = session_.catalog();
    const absl::Cleanup restore = [&, role = catalog.role()] {
      catalog.SetIdentity(role, session_.settings().search_path);
    };
    const bool of_parent = purpose == kFindParent || purpose == kFindReplacement;
    catalog.SetIdentity((of_parent ? parent_ : child_)->owner, session_.settings().search_path);
    ASSIGN_OR_RETURN(const ParsedSql parsed, ParseSql(SqlFor(purpose)));
    ASSIGN_OR_RETURN(const BoundStatement bound, BindStatement(session_, *parsed.statements.front(),
                                                               {.parameter_types = types}));
    ASSIGN_OR_RETURN(const auto plan, PlanStatement(session_, bound.root, {.may_guard = false}));
    ASSIGN_OR_RETURN(query, Execution::Create(session_, plan->root, types));
  }
  Execution& execution = *query;
  for (size_t i = 0; i < key.size(); ++i) execution.parameter(i).Set(key[i]);
  for (size_t i = 0; i < new_key.size(); ++i) execution.parameter(key.size() + i).Set(new_key[i]);

  // A parent must be one that the transaction can see; children count whoever has committed them.
  Transaction& transaction = session_.transaction();
  const HeldSnapshot latest = transaction.HoldLatest();
  Snapshot snapshot = latest.get();
  if (purpose == kFindParent && transaction.isolation() == Isolation::kRepeatableRead) {
    snapshot.csn = transaction.snapshot().csn;
  }
  const absl::Cleanup stop = [&] { execution.Abandon(); };
  RETURN_IF_ERROR(execution.Start(snapshot));
  Batch batch;
  RETURN_IF_ERROR(execution.Next(1, batch));
  return !batch.rows.empty();
}

Status ForeignKeyEnforcer::Enforce(const CheckList& list) {
  if (list.subject.kind == CheckList::Kind::kReferenceSet) return CheckChildren(list);
  for (size_t position = 0; position < list.old_rows.size(); ++position) {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    RETURN_IF_ERROR(ActOnParent(list, position));
  }
  return OkStatus();
}

Status ForeignKeyEnforcer::CheckChildren(const CheckList& list) {
  const CheckList::Subject& subject = list.subject;
  ASSIGN_OR_RETURN(const KeyReader* const entry, ReaderFor(subject.new_table, false));
  const std::shared_ptr<Heap> heap = entry->table->heap;
  const HeldSnapshot latest = session_.transaction().HoldLatest();
  Key last_found;
  for (size_t position = 0; position < list.new_rows.size(); ++position) {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    ASSIGN_OR_RETURN(const RowId version, list.new_rows.At(position));
    ASSIGN_OR_RETURN(const RowId current, heap->FindVisibleVersion(latest.get(), version));
    if (current != version) continue;
    ASSIGN_OR_RETURN(Key key, ReadKey(subject.new_table, false, version));
    if (key == last_found) continue;
    if (!list.old_rows.empty()) {
      ASSIGN_OR_RETURN(const RowId old_version, list.old_rows.At(position));
      ASSIGN_OR_RETURN(const Key old_key, ReadKey(subject.old_table, false, old_version));
      if (old_key == key) continue;
    }
    RETURN_IF_ERROR(RequireParent(key));
    last_found = std::move(key);
  }
  return OkStatus();
}

Status ForeignKeyEnforcer::RequireParent(const Key& key) {
  if (const size_t nulls = CountNulls(key); nulls > 0) {
    if (nulls == key.size() || !key_.references.match_full) return OkStatus();
    return ChildError("MATCH FULL does not allow mixing of null and nonnull key values.");
  }
  ASSIGN_OR_RETURN(const bool found, Run(kFindParent, key));
  if (found) return OkStatus();
  ASSIGN_OR_RETURN(const std::string described, DescribeKey(false, key));
  return ChildError(Cat(described, " is not present in table ", Quoted(parent_->name), "."));
}

Status ForeignKeyEnforcer::ActOnParent(const CheckList& list, size_t position) {
  const CheckList::Subject& subject = list.subject;
  const bool updated = subject.kind == CheckList::Kind::kKeyUpdated;
  ASSIGN_OR_RETURN(const RowId old_version, list.old_rows.At(position));
  ASSIGN_OR_RETURN(const Key key, ReadKey(subject.old_table, true, old_version));
  if (CountNulls(key) > 0) return OkStatus();
  const ReferentialAction action = ActionFor(key_, subject.kind);
  Key new_key;
  if (updated) {
    ASSIGN_OR_RETURN(const RowId new_version, list.new_rows.At(position));
    ASSIGN_OR_RETURN(new_key, ReadKey(subject.new_table, true, new_version));
    if (new_key == key) return OkStatus();
    if (action != ReferentialAction::kCascade) new_key.clear();
  }
  if (action != ReferentialAction::kNoAction && action != ReferentialAction::kRestrict) {
    RETURN_IF_ERROR(Run(updated ? kActOnUpdate : kActOnDelete, key, new_key).status());
    // The default may be the very key that has gone.
    if (action != ReferentialAction::kSetDefault) return OkStatus();
  }
  ASSIGN_OR_RETURN(const bool has_child, Run(kFindChild, key));
  if (!has_child) return OkStatus();
  const bool restricts = action == ReferentialAction::kRestrict;
  if (!restricts) {
    ASSIGN_OR_RETURN(const bool replaced, Run(kFindReplacement, key));
    if (replaced) return OkStatus();
  }
  ASSIGN_OR_RETURN(const std::string described, DescribeKey(true, key));
  return SqlError(restricts ? sqlstate::kRestrictViolation : sqlstate::kForeignKeyViolation,
                  "update or delete on table ", Quoted(parent_->name), " violates ",
                  restricts ? "RESTRICT setting of " : "", "foreign key constraint ",
                  Quoted(key_.name), " on table ", Quoted(child_->name))
      .Detail(described, restricts ? " is" : " is still", " referenced from table ",
              Quoted(child_->name), ".")
      .Table(session_.catalog().SchemaName(child_->schema), child_->name)
      .Constraint(key_.name);
}

StatusOr<std::string> ForeignKeyEnforcer::DescribeKey(bool parent_side, const Key& key) {
  const Table& table = parent_side ? *parent_ : *child_;
  const CatalogView& catalog = session_.catalog();
  if ((PrivilegesOn(catalog, catalog.role(), table) & kSelectPrivilege) == 0) return "Key";
  std::string names;
  std::string values;
  for (size_t i = 0; i < key.size(); ++i) {
    const Column& column = table.columns[(parent_side ? key_.references.columns : key_.columns)[i]];
    ASSIGN_OR_RETURN(const std::string text, FormatValue(session_, column.type, key[i]));
    Append(names, i == 0 ? "" : ", ", column.name);
    Append(values, i == 0 ? "" : ", ", text);
  }
  return Cat("Key (", names, ")=(", values, ")");
}

Status ForeignKeyEnforcer::ChildError(std::string_view detail) const {
  return SqlError(sqlstate::kForeignKeyViolation, "insert or update on table ",
                  Quoted(child_->name), " violates foreign key constraint ", Quoted(key_.name))
      .Detail(detail)
      .Table(session_.catalog().SchemaName(child_->schema), child_->name)
      .Constraint(key_.name);
}

}  // namespace tenon
