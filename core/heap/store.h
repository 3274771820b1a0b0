#ifndef TENON_CORE_HEAP_STORE_H_
#define TENON_CORE_HEAP_STORE_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "core/base/status.h"
#include "core/heap/heap.h"
#include "core/storage/storage.h"
#include "core/txn/transaction.h"
#include "core/txn/transaction_manager.h"

namespace tenon {

// Storage, transactions and heaps, opened together on a data directory. Thread-safe. Transactions,
// heaps and files must be let go before it is.
class DataStore {
 public:
  // A heap that every directory has, empty at first: the catalog's way in.
  static constexpr FileId kRootHeap = Storage::kRootFile;

  // Creates or recovers the directory. Fails if it is in use or has another format version.
  static StatusOr<std::unique_ptr<DataStore>> Open(StorageOptions options);
  // Without Close, it is as if the process had been killed.
  ~DataStore();
  // Checkpoints, and saves the heaps' maps. No transaction may be active.
  Status Close();

  // The heap goes if the transaction aborts. To drop one: `transaction.DropFileAtCommit(id)`.
  StatusOr<std::shared_ptr<Heap>> CreateHeap(Transaction& transaction);
  // Takes a lock, so keep the result. It does no I/O.
  StatusOr<std::shared_ptr<Heap>> OpenHeap(FileId id);

  Storage& storage() const { return *storage_; }
  TransactionManager& transactions() { return transactions_; }

 private:
  DataStore();
  void ForgetDroppedHeaps() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  TransactionManager transactions_;
  std::unique_ptr<Storage> storage_;
  std::unique_ptr<RowLockTable> row_locks_;
  absl::Mutex mutex_;
  absl::flat_hash_map<FileId, std::shared_ptr<Heap>> heaps_ ABSL_GUARDED_BY(mutex_);
  size_t sweep_at_size_ ABSL_GUARDED_BY(mutex_) = 64;
  // What the last clean stop saved of heaps that have not been opened since.
  absl::flat_hash_map<FileId, std::string> saved_maps_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenon

#endif  // TENON_CORE_HEAP_STORE_H_
