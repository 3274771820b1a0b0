// A table with one index, in memory and without SQL, for tests and benchmarks of index methods.
#ifndef TENON_CORE_INDEX_TEST_INDEX_H_
#define TENON_CORE_INDEX_TEST_INDEX_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/catalog/registry.h"
#include "core/heap/heap_reader.h"
#include "core/heap/heap_writer.h"
#include "core/heap/test_store.h"
#include "core/index/index_maintenance.h"
#include "core/index/index_scan.h"
#include "core/runtime/open_table.h"
#include "core/runtime/worker_pool.h"

namespace tenon {

// Eight bytes that order as `number` does.
std::string NumberKey(uint64_t number);

// The table's one column has a type whose key bytes are its value. So no value may be a prefix of
// another. Failures to set it up end the process.
class TestIndex {
 public:
  struct Options {
    std::string method = "btree";  // Or "hash".
    bool unique = false;
    std::vector<Option> with;
    size_t pool_bytes = 4 << 20;
  };

  explicit TestIndex(const Options& options);

  // Loads plugins/PATH.so from the runfiles.
  static Status LoadMethod(const std::string& path, SessionContext& session, IndexRegistry& into);

  // No client may exist.
  void LosePowerAndRecover(uint64_t seed);

  TestStore& store() { return store_; }

 private:
  friend class IndexClient;

  TestStore store_;
  Registry types_;
  IndexRegistry methods_;
  WorkerPool workers_{1};
  ServerContext server_;
  Table table_;
  Index index_;
};

// One session. Each method but Begin, Commit and Abort is a statement of its transaction.
class IndexClient {
 public:
  using Entry = std::pair<std::string, RowId>;

  explicit IndexClient(TestIndex& owner);

  void Begin(Isolation isolation = Isolation::kReadCommitted) { transaction().Begin(isolation); }
  Status Commit() { return transaction().Commit(); }
  void Abort() { transaction().Abort(); }

  // Adds rows to the table, and unless told otherwise to the index.
  StatusOr<std::vector<RowId>> Insert(std::span<const std::string> keys, bool indexed = true);
  // Adds an entry alone.
  Status InsertEntry(const std::string& key, RowId row);
  Status Delete(RowId row);
  Status Vacuum();
  // Replaces the index with one built from the table. Other clients keep the old one.
  Status Rebuild();
  // The same from other rows than the table's.
  Status RebuildFrom(IndexRowSource source);
  StatusOr<uint64_t> Check();

  // Scans for the keys from `low` to `high`, both included. Empty is no limit.
  std::unique_ptr<IndexScan> StartScan(ScanKind kind, std::string_view low, std::string_view high,
                                       bool backward = false);
  // Appends the visible rows of the scan's present matches, as the heap has them, and has the
  // dead ones marked.
  Status FetchMatches(IndexScan& scan, std::vector<Entry>& out);
  StatusOr<std::vector<Entry>> FetchRest(IndexScan& scan, uint32_t budget = kBatchRows);
  StatusOr<std::vector<Entry>> Find(std::string_view low, std::string_view high,
                                    bool backward = false);
  // The visible rows, without the index.
  StatusOr<std::vector<Entry>> ReadTable();

  // A value as the index holds it.
  static std::string StoredKey(std::string_view key) { return Cat(KeyEncoder::kNotNull, key); }

  Transaction& transaction() { return storage_session_.transaction; }
  SessionContext& session() { return session_; }
  OpenIndex& index() { return *index_; }
  Heap& heap() { return *table_->heap; }
  PageNumber index_pages() { return index_->pages().data().page_count(); }

 private:
  Status OpenWriter();
  void BeginStatement();
  StatusOr<IndexRows> NextTableRows();
  Batch BatchOf(std::span<const std::string> keys);

  TestIndex& owner_;
  Settings settings_;
  TestSession storage_session_;
  SessionContext session_;
  std::unique_ptr<OpenTable> table_;
  std::unique_ptr<OpenIndex> index_;
  std::unique_ptr<IndexWriter> writer_;
  HeapReader reader_;
  VectorBuffer values_{kVariableWidth};
  const Vector* value_columns_[1] = {&values_};
};

}  // namespace tenon

#endif  // TENON_CORE_INDEX_TEST_INDEX_H_
