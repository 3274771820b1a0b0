#ifndef TENON_CORE_HEAP_HEAP_H_
#define TENON_CORE_HEAP_HEAP_H_

#include <atomic>
#include <cstdint>
#include <memory>

#include "core/base/status.h"
#include "core/heap/page_maps.h"
#include "core/heap/row_id.h"
#include "core/storage/data_file.h"
#include "core/txn/snapshot.h"

namespace tenon {

class RowLockTable;
class Transaction;
class TransactionManager;

// One file of slotted pages, with what is known about its free space.
struct HeapFile {
  std::shared_ptr<DataFile> data;
  FreeSpaceMap free_space;
  VisibilityMap visibility;
  std::atomic<PageNumber> insert_page = kNoPage;  // Where the last insert found room.
};

// What background vacuum and analyze go by. Estimates, which count aborted work too.
struct HeapActivity {
  std::atomic<int64_t> dead_rows = 0;
  std::atomic<int64_t> inserts_since_vacuum = 0;
  std::atomic<int64_t> deletes_since_vacuum = 0;
  std::atomic<int64_t> changes_since_analyze = 0;
  std::atomic<int64_t> rows_at_vacuum = 0;
  std::atomic<PageNumber> pages_at_vacuum = 0;
  // False after a crash, until a vacuum has rebuilt the maps.
  std::atomic<bool> maps_complete = true;
};

// What an index entry leads to at this moment, whatever any snapshot sees.
struct EntryStatus {
  enum Kind : uint8_t {
    kDead,     // Nothing that any snapshot can see: the entry may be removed.
    kDeleted,  // Nothing that counts against a unique key.
    kLive,     // `row`, committed or the asker's own.
    kInDoubt,  // It depends on `wait_for`: drop all latches, Heap::AwaitEntry, and retry.
  };
  Kind kind = kDead;
  RowId row = kNoRow;
  TxnId wait_for = 0;
  uint64_t retractions = 0;  // The heap's count at the time.
};

// A table's row versions. Thread-safe; read through HeapReader and changed through HeapWriter.
// Users hold a lock on the table, and a snapshot.
class Heap {
 public:
  Heap(TransactionManager& transactions, RowLockTable& row_locks, std::shared_ptr<DataFile> rows,
       std::shared_ptr<DataFile> large_values);

  FileId id() const { return rows_.data->id(); }
  PageNumber page_count() const { return rows_.data->page_count(); }
  PageNumber large_value_page_count() const { return large_values_.data->page_count(); }
  PageNumber all_visible_page_count() const { return rows_.visibility.count(); }
  // For index-only scans: one load. Fetching from a page refreshes its bit after a crash.
  bool IsAllVisible(PageNumber page) const { return rows_.visibility.IsAllVisible(page); }

  // For unique checks. It never waits for a lock, so an index page may be latched meanwhile.
  StatusOr<EntryStatus> CheckEntry(const Transaction& asker, RowId entry);
  // Waits until an entry that was in doubt is worth checking again. Fails as Transaction::Lock
  // does.
  Status AwaitEntry(Transaction& asker, const EntryStatus& status);
  // After `writer` has taken back a row that others may be waiting on.
  void NoteRetraction(Transaction& writer);

  // Follows updates from a version that a held snapshot saw to the one that `snapshot` sees, if
  // any.
  StatusOr<RowId> FindVisibleVersion(const Snapshot& snapshot, RowId version);

  HeapActivity& activity() { return activity_; }
  HeapFile& rows() { return rows_; }
  HeapFile& large_values() { return large_values_; }
  TransactionManager& transactions() const { return transactions_; }
  RowLockTable& row_locks() const { return row_locks_; }
  // False until a row is first locked, so that writers can skip looking.
  std::atomic<bool>& has_had_row_locks() { return has_had_row_locks_; }

 private:
  TransactionManager& transactions_;
  RowLockTable& row_locks_;
  HeapFile rows_;
  HeapFile large_values_;
  std::atomic<bool> has_had_row_locks_ = false;
  std::atomic<uint64_t> retractions_ = 0;
  alignas(64) HeapActivity activity_;
};

}  // namespace tenon

#endif  // TENON_CORE_HEAP_HEAP_H_
