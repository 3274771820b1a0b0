#ifndef TENON_CORE_HEAP_TEST_STORE_H_
#define TENON_CORE_HEAP_TEST_STORE_H_

#include <memory>

#include "core/base/interrupt.h"
#include "core/base/memory_file_system.h"
#include "core/heap/store.h"

namespace tenon {

// A DataStore in memory, for tests. Failures to open or close it end the process.
class TestStore {
 public:
  explicit TestStore(size_t buffer_pool_bytes = 2 << 20) {
    options_.directory = "/db";
    options_.file_system = &file_system_;
    options_.buffer_pool_bytes = buffer_pool_bytes;
    options_.wal_segment_bytes = 1 << 20;
    options_.background_threads = false;
    Open();
  }

  // Sessions, heaps and files must have been let go before either of these.
  void Restart() {
    if (const Status closed = store_->Close(); !closed.ok()) Panic(closed.ToString());
    store_.reset();
    Open();
  }
  void LosePowerAndRecover(uint64_t seed = 1) {
    store_.reset();
    file_system_.LosePower(seed);
    Open();
  }

  DataStore& operator*() const { return *store_; }
  DataStore* operator->() const { return store_.get(); }
  MemoryFileSystem& file_system() { return file_system_; }
  // Changes count from the next restart.
  StorageOptions& options() { return options_; }

 private:
  void Open() {
    auto store = DataStore::Open(options_);
    if (!store.ok()) Panic(store.status().ToString());
    store_ = *std::move(store);
  }

  MemoryFileSystem file_system_;
  StorageOptions options_;
  std::unique_ptr<DataStore> store_;
};

// What a session has of the storage layers.
struct TestSession {
  explicit TestSession(DataStore& store) : transaction(store.transactions(), interrupt) {}

  // Begins a transaction and its first statement.
  Transaction& Begin(Isolation isolation = Isolation::kReadCommitted) {
    transaction.Begin(isolation);
    transaction.BeginStatement();
    return transaction;
  }

  Interrupt interrupt;
  Transaction transaction;
};

}  // namespace tenon

#endif  // TENON_CORE_HEAP_TEST_STORE_H_
