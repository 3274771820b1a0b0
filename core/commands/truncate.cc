#include "core/commands/truncate.h"

#include "absl/container/flat_hash_set.h"
#include "core/commands/indexes.h"
#include "core/commands/sequences.h"
#include "core/commands/table_rows.h"

namespace tenon {
namespace {

constexpr LockMode kLock = LockMode::kAccessExclusive;

// Tables in the order in which they were added, each once.
class TableList {
 public:
  Status Add(Ddl& ddl, Oid table, bool with_descendants) {
    std::vector<Oid> family = {table};
    if (with_descendants) {
      ASSIGN_OR_RETURN(family, LockFamily(ddl, table, kLock));
    }
    for (const Oid oid : family) {
      if (listed_.insert(oid).second) tables_.push_back(oid);
    }
    return OkStatus();
  }
  bool contains(Oid table) const { return listed_.contains(table); }
  const std::vector<Oid>& tables() const { return tables_; }

 private:
  std::vector<Oid> tables_;
  absl::flat_hash_set<Oid> listed_;
};

Status AddReferencingTables(Ddl& ddl, TableList& list) {
  for (size_t i = 0; i < list.tables().size(); ++i) {
    for (const ReferencingKey& key :
         ddl.catalog.KeysReferencing(*ddl.Get<Table>(list.tables()[i]))) {
      if (list.contains(key.table->oid)) continue;
      RETURN_IF_ERROR(ddl.CheckMay(kTruncatePrivilege, *key.table));
      ASSIGN_OR_RETURN(const Ref<CatalogObject> locked, ddl.catalog.Lock(key.table->oid, kLock));
      if (!locked) continue;
      ddl.Notice("truncate cascades to table ", Quoted(locked->name));
      RETURN_IF_ERROR(list.Add(ddl, locked->oid, key.table->is_partitioned()));
    }
  }
  return OkStatus();
}

}  // namespace

Status EmptyTables(Ddl& ddl, const std::vector<Oid>& tables) {
  const absl::flat_hash_set<Oid> listed(tables.begin(), tables.end());
  for (const Oid oid : tables) {
    const Ref<Table> table = ddl.Get<Table>(oid);
    RETURN_IF_ERROR(ddl.CheckUnused(*table, "TRUNCATE"));
    for (const ReferencingKey& key : ddl.catalog.KeysReferencing(*table)) {
      if (listed.contains(key.table->oid)) continue;
      return SqlError(sqlstate::kFeatureNotSupported,
                      "cannot truncate a table referenced in a foreign key constraint")
          .Detail("Table ", Quoted(key.table->name), " references ", Quoted(table->name), ".")
          .Hint("Truncate table ", Quoted(key.table->name),
                " at the same time, or use TRUNCATE ... CASCADE.");
    }
  }
  for (const Oid oid : tables) {
    Table table = *ddl.Get<Table>(oid);
    if (table.is_partitioned()) continue;
    RETURN_IF_ERROR(GiveEmptyHeap(ddl, table));
    RETURN_IF_ERROR(ddl.catalog.Put(std::move(table)));
    RETURN_IF_ERROR(RebuildIndexes(ddl, oid));
  }
  return OkStatus();
}

Status Truncate(Ddl& ddl, const ast::Truncate& statement) {
  TableList list;
  for (const ast::RelationName& name : statement.tables) {
    ASSIGN_OR_RETURN(const Ref<Table> table, LockTableFor(ddl, name, kLock, kTruncatePrivilege));
    if (name.only && table->is_partitioned()) {
      return SqlError(sqlstate::kWrongObjectType, "cannot truncate only a partitioned table");
    }
    RETURN_IF_ERROR(list.Add(ddl, table->oid, !name.only));
  }
  if (statement.cascade) RETURN_IF_ERROR(AddReferencingTables(ddl, list));
  RETURN_IF_ERROR(EmptyTables(ddl, list.tables()));
  if (!statement.restart_identity) return OkStatus();
  for (const Oid table : list.tables()) {
    for (const Ref<CatalogObject>& sequence : ddl.catalog.Linked(table, Link::kOwnedBy)) {
      RETURN_IF_ERROR(ddl.CheckOwns(*sequence));
      RETURN_IF_ERROR(ChangeSequence(ddl, sequence->oid, {.restart = ""}));
    }
  }
  return OkStatus();
}

}  // namespace tenon
