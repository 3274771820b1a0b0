// Making, remaking and dropping an index while its table is being written.
#include "core/commands/indexes.h"
#include "core/exec/index/index_commands.h"
#include "core/storage/data_file.h"
#include "core/txn/transaction_manager.h"

namespace tenon {
namespace {

// Keeps other DDL and vacuum away from a table, across commits.
class TableReservation {
 public:
  TableReservation(Ddl& ddl, Oid table) : ddl_(ddl), tag_(LockTag::Relation(table)) {}
  TableReservation(const TableReservation&) = delete;
  TableReservation& operator=(const TableReservation&) = delete;
  ~TableReservation() {
    if (held_) ddl_.transaction().UnlockSession(tag_, kMode);
  }

  Status Take() {
    RETURN_IF_ERROR(ddl_.transaction().Lock(tag_, kMode, LockScope::kSession));
    held_ = true;
    return OkStatus();
  }

  // Commits, and waits for the transactions that conflict with `mode` and may not know of that.
  Status CommitAndOutwait(LockMode mode) {
    RETURN_IF_ERROR(ddl_.host->CommitAndBegin());
    ddl_.transaction().EndStatement();
    RETURN_IF_ERROR(ddl_.transaction().WaitForLockHolders(tag_, mode));
    RETURN_IF_ERROR(ddl_.host->CommitAndBegin());
    // The last transaction outlives this object.
    return ddl_.transaction().Lock(tag_, kMode);
  }

 private:
  static constexpr LockMode kMode = LockMode::kShareUpdateExclusive;

  Ddl& ddl_;
  const LockTag tag_;
  bool held_ = false;
};

// Runs `step`. If that fails, it takes the unfinished index away again.
template <typename Step>
Status OrDiscard(Ddl& ddl, const Index& index, Step step) {
  const size_t savepoint = ddl.transaction().DefineSavepoint();
  Status result = step();
  if (!result.ok()) ddl.transaction().RollbackTo(savepoint);
  ddl.transaction().ReleaseSavepoint(savepoint);
  // After a cancel this fails too, and the index stays, marked invalid.
  if (!result.ok() && DropIndexConcurrently(ddl, index).ok()) {
    ddl.host->CommitAndBegin().IgnoreError();
  }
  return result;
}

// Leaves `index` complete and maintained, but not yet valid.
Status Fill(Ddl& ddl, TableReservation& table, Index index) {
  ASSIGN_OR_RETURN(const std::shared_ptr<DataFile> file, ddl.transaction().CreateFile());
  index.file = file->id();
  index.ready = index.valid = false;
  RETURN_IF_ERROR(ddl.catalog.Put(index));

  // Once all writers know of it, none makes a same-page update that changes its key.
  RETURN_IF_ERROR(table.CommitAndOutwait(LockMode::kShare));
  RETURN_IF_ERROR(OrDiscard(ddl, index, [&] {
    return BuildIndex(ddl.session, *ddl.Get<Table>(index.table), index, true).status();
  }));
  RETURN_IF_ERROR(ddl.Edit<Index>(index.oid, [](Index& it) { it.ready = true; }));

  RETURN_IF_ERROR(table.CommitAndOutwait(LockMode::kShare));
  return OrDiscard(ddl, index, [&] {
    return AddMissingIndexEntries(ddl.session, *ddl.Get<Table>(index.table),
                                  *ddl.Get<Index>(index.oid));
  });
}

}  // namespace

Status BuildIndexConcurrently(Ddl& ddl, Index index) {
  const Oid oid = index.oid;
  TableReservation table(ddl, index.table);
  RETURN_IF_ERROR(table.Take());
  RETURN_IF_ERROR(Fill(ddl, table, std::move(index)));
  return ddl.Edit<Index>(oid, [&](Index& it) {
    it.valid = true;
    it.usable_from_csn = ddl.transaction().manager().last_csn();
  });
}

Status RebuildIndexConcurrently(Ddl& ddl, Oid oid) {
  const Ref<Index> old = ddl.Get<Index>(oid);
  TableReservation table(ddl, old->table);
  RETURN_IF_ERROR(table.Take());
  Index twin = *old;
  PlaceBeside(ddl, twin, *old, ChooseRelationName(ddl, old->schema, old->name, {}, "ccnew"));
  twin.primary = false;
  twin.constraint = twin.parent = kNoOid;
  // The old index goes on enforcing a deferrable constraint, whose duplicates may come and go.
  twin.unique = twin.unique && !twin.deferrable;
  twin.deferrable = false;
  RETURN_IF_ERROR(ResolveIndexDefinition(ddl.session, twin));
  RETURN_IF_ERROR(Fill(ddl, table, twin));

  // The two swap files, and the twin stays until those who may be reading the old one are gone.
  const uint64_t new_file = ddl.Get<Index>(twin.oid)->file;
  RETURN_IF_ERROR(ddl.Edit<Index>(oid, [&](Index& it) {
    it.file = new_file;
    it.method_version = twin.method_version;
    it.ready = it.valid = true;
    it.usable_from_csn = ddl.transaction().manager().last_csn();
  }));
  RETURN_IF_ERROR(ddl.Edit<Index>(twin.oid, [&](Index& it) {
    it.file = old->file;
    it.method_version = old->method_version;
    it.ready = old->ready;
  }));
  RETURN_IF_ERROR(DropIndexConcurrently(ddl, twin));
  return ddl.host->CommitAndBegin();
}

Status DropIndexConcurrently(Ddl& ddl, const Index& index) {
  if (index.is_partitioned()) return NotSupported("dropping a partitioned index concurrently");
  TableReservation table(ddl, index.table);
  RETURN_IF_ERROR(table.Take());
  RETURN_IF_ERROR(ddl.Edit<Index>(index.oid, [](Index& it) { it.valid = false; }));
  RETURN_IF_ERROR(table.CommitAndOutwait(LockMode::kAccessExclusive));
  RETURN_IF_ERROR(ddl.Edit<Index>(index.oid, [](Index& it) { it.ready = false; }));
  RETURN_IF_ERROR(table.CommitAndOutwait(LockMode::kAccessExclusive));
  return ddl.catalog.RemoveWithContents(index.oid);
}

}  // namespace tenon
