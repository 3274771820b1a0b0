#include "core/commands/vacuum/check.h"

#include <utility>

#include "core/catalog/catalog.h"
#include "core/catalog/registry.h"
#include "core/exec/index/index_commands.h"
#include "core/heap/heap_check.h"
#include "core/heap/store.h"
#include "core/runtime/session_context.h"

namespace tenon {
namespace {

constexpr size_t kPoolBytes = 128 << 20;

void CheckPages(Storage& storage, std::vector<std::string>& faults) {
  for (const std::shared_ptr<DataFile>& file : storage.ListFiles()) {
    for (PageNumber page = 0; page < file->page_count(); ++page) {
      file->ReadAhead(page, kNoPage, Access::kBulk);
      const Status read = file->LockForRead(page, Access::kBulk).status();
      if (!read.ok()) faults.push_back(ReportOf(read).message);
    }
  }
}

void CheckRelations(DataStore& store, const CatalogView& view, std::vector<std::string>& faults) {
  const auto has_file = [&](const Relation& relation) {
    const bool found = relation.file == 0 || store.storage().OpenFile(relation.file).ok();
    if (!found) faults.push_back(Cat("relation ", Quoted(relation.name), " has lost its file"));
    return found && relation.file != 0;
  };
  for (const Ref<Index>& index : view.List<Index>()) has_file(*index);
  for (const Ref<Sequence>& sequence : view.List<Sequence>()) has_file(*sequence);
  for (const Ref<Table>& table : view.List<Table>()) {
    if (!has_file(*table)) continue;
    std::vector<HeapColumn> columns;
    for (const Column& column : table->columns)
      columns.push_back({column.type.width, column.missing_value});
    const StatusOr<std::shared_ptr<Heap>> heap = store.OpenHeap(table->file);
    if (heap.ok()) CheckHeap(**heap, RowLayout(std::move(columns)), faults);
  }
}

}  // namespace

StatusOr<std::vector<std::string>> CheckDataDirectory(StorageOptions options) {
  options.create_if_missing = options.background_threads = false;
  options.buffer_pool_bytes = kPoolBytes;
  std::vector<std::string> faults;
  const StatusOr<std::unique_ptr<DataStore>> store = DataStore::Open(std::move(options));
  if (HasSqlState(store.status(), sqlstate::kDataCorrupted)) {
    faults.push_back(ReportOf(store.status()).message);
    return faults;
  }
  RETURN_IF_ERROR(store.status());
  CheckPages((*store)->storage(), faults);

  const Registry registry;
  const StatusOr<std::unique_ptr<Catalog>> catalog = Catalog::Open(**store, registry);
  if (!catalog.ok()) {
    faults.push_back(Cat("the catalog cannot be read: ", ReportOf(catalog.status()).message));
    return faults;
  }
  Interrupt interrupt;
  Transaction transaction((*store)->transactions(), interrupt);
  for (const Ref<SqlDatabase>& database : CatalogView(**catalog, transaction).List<SqlDatabase>()) {
    CheckRelations(**store, CatalogView(**catalog, transaction, database->oid), faults);
  }
  return faults;
}

Status CheckIndexes(SessionContext& session, std::vector<std::string>& faults) {
  CatalogView& catalog = session.catalog();
  for (const Ref<Index>& index : catalog.List<Index>()) {
    if (index->is_partitioned() || !index->valid) continue;
    ASSIGN_OR_RETURN(const Ref<CatalogObject> table, catalog.Lock(index->table, LockMode::kShare));
    if (table == nullptr || table->temporary) continue;
    const Status verified = VerifyIndex(session, *table->As<Table>(), *index).status();
    if (verified.ok()) continue;
    faults.push_back(Cat("index ", Quoted(index->name), " in database ",
                         Quoted(catalog.Find<SqlDatabase>(catalog.database())->name), ": ",
                         ReportOf(verified).message));
  }
  return OkStatus();
}

}  // namespace tenon
