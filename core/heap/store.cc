#include "core/heap/store.h"

#include <utility>

#include "core/heap/row_lock_table.h"
#include "core/storage/checksum.h"
#include "core/storage/encoding.h"
#include "core/storage/wal.h"

namespace tenon {
namespace {

// Written at a clean stop. It names the end of the log, and counts only if that is still the end.
constexpr char kMapsFile[] = "heap_maps";
// A file of another version is ignored, so this can rise while the directory's version stays.
constexpr uint64_t kMapsVersion = 1;

std::string SaveMaps(Heap& heap) {
  std::string saved;
  HeapActivity& activity = heap.activity();
  if (!activity.maps_complete) return saved;
  for (const auto* counter :
       {&activity.dead_rows, &activity.inserts_since_vacuum, &activity.changes_since_analyze,
        &activity.rows_at_vacuum, &activity.deletes_since_vacuum}) {
    PutNumber(saved, std::max<int64_t>(*counter, 0));
  }
  PutNumber(saved, activity.pages_at_vacuum);
  for (const HeapFile* file : {&heap.rows(), &heap.large_values()}) {
    for (PageNumber page = 0; page < file->data->page_count(); ++page) {
      PutNumber(saved,
                2 * file->free_space.Get(page) + (file->visibility.IsAllVisible(page) ? 1 : 0));
    }
  }
  return saved;
}

void RestoreMaps(std::string_view saved, Heap& heap) {
  Decoder decoder(saved);
  HeapActivity& activity = heap.activity();
  for (auto* counter :
       {&activity.dead_rows, &activity.inserts_since_vacuum, &activity.changes_since_analyze,
        &activity.rows_at_vacuum, &activity.deletes_since_vacuum}) {
    *counter = static_cast<int64_t>(decoder.Number());
  }
  activity.pages_at_vacuum = static_cast<PageNumber>(decoder.Number());
  for (HeapFile* file : {&heap.rows(), &heap.large_values()}) {
    for (PageNumber page = 0; page < file->data->page_count() && decoder.ok(); ++page) {
      const uint64_t entry = decoder.Number();
      file->free_space.Record(page, entry / 2);
      if (entry % 2 != 0) file->visibility.Set(page);
    }
  }
  activity.maps_complete = decoder.ok() || heap.page_count() == 0;
}

absl::flat_hash_map<FileId, std::string> ReadMapsFile(const Storage& storage) {
  absl::flat_hash_map<FileId, std::string> maps;
  const StorageOptions& options = storage.options();
  StatusOr<std::string> contents =
      options.file_system->ReadAll(Cat(options.directory, "/", kMapsFile));
  if (!contents.ok() || !StripChecksum(*contents)) return maps;
  Decoder decoder(*contents);
  if (decoder.Number() != kMapsVersion || decoder.Number() != storage.wal().identity().salt ||
      decoder.Number() != storage.wal().end()) {
    return maps;
  }
  while (decoder.more()) {
    const auto id = static_cast<FileId>(decoder.Number());
    maps[id] = decoder.Bytes();
  }
  return maps;
}

}  // namespace

DataStore::DataStore() : row_locks_(std::make_unique<RowLockTable>(transactions_)) {}
DataStore::~DataStore() = default;

StatusOr<std::unique_ptr<DataStore>> DataStore::Open(StorageOptions options) {
  std::unique_ptr<DataStore> store(new DataStore);
  ASSIGN_OR_RETURN(store->storage_, Storage::Open(std::move(options), store->transactions_));
  store->transactions_.Attach(*store->storage_);
  {
    absl::MutexLock lock(&store->mutex_);
    store->saved_maps_ = ReadMapsFile(*store->storage_);
  }
  return store;
}

Status DataStore::Close() {
  RETURN_IF_ERROR(storage_->Close());
  absl::MutexLock lock(&mutex_);
  ForgetDroppedHeaps();
  for (const auto& [id, heap] : heaps_) saved_maps_[id] = SaveMaps(*heap);
  std::string contents;
  PutNumber(contents, kMapsVersion);
  PutNumber(contents, storage_->wal().identity().salt);
  PutNumber(contents, storage_->wal().end());
  for (const auto& [id, maps] : saved_maps_) {
    if (!storage_->OpenFile(id).ok()) continue;
    PutNumber(contents, id);
    PutBytes(contents, maps);
  }
  AppendChecksum(contents);
  // Without the file the next start only has more vacuuming to do.
  const StorageOptions& options = storage_->options();
  options.file_system->Replace(options.directory, kMapsFile, contents).IgnoreError();
  return OkStatus();
}

void DataStore::ForgetDroppedHeaps() {
  absl::erase_if(heaps_, [](const auto& entry) { return entry.second->rows().data->dropped(); });
  sweep_at_size_ = 2 * heaps_.size() + 16;
}

StatusOr<std::shared_ptr<Heap>> DataStore::CreateHeap(Transaction& transaction) {
  ASSIGN_OR_RETURN(const std::shared_ptr<DataFile> file, transaction.CreateFile());
  return OpenHeap(file->id());
}

StatusOr<std::shared_ptr<Heap>> DataStore::OpenHeap(FileId id) {
  ASSIGN_OR_RETURN(std::shared_ptr<DataFile> rows, storage_->OpenFile(id));
  absl::MutexLock lock(&mutex_);
  if (const auto found = heaps_.find(id); found != heaps_.end()) return found->second;
  ASSIGN_OR_RETURN(std::shared_ptr<DataFile> large_values, storage_->OpenFile(id + 1));
  if (heaps_.size() >= sweep_at_size_) ForgetDroppedHeaps();
  auto heap =
      std::make_shared<Heap>(transactions_, *row_locks_, std::move(rows), std::move(large_values));
  const auto saved = saved_maps_.extract(id);
  RestoreMaps(saved.empty() ? std::string_view() : saved.mapped(), *heap);
  return heaps_[id] = std::move(heap);
}

}  // namespace tenon
