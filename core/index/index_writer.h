#ifndef TENON_CORE_INDEX_INDEX_WRITER_H_
#define TENON_CORE_INDEX_INDEX_WRITER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/heap/heap.h"
#include "core/index/index_scan.h"
#include "core/index/key_codec.h"
#include "core/index/open_index.h"

namespace tenon {

// Rows to index: the key columns and then the included ones, and ids by row number.
struct IndexRows {
  Batch batch;
  const RowId* row_ids = nullptr;
};

// Puts rows into the form that an index's method takes.
class EntryMaker {
 public:
  static StatusOr<std::unique_ptr<EntryMaker>> Open(OpenIndex& index);
  // For use on the thread of `session`, which may be a worker.
  static StatusOr<std::unique_ptr<EntryMaker>> Open(OpenIndex& index, SessionContext& session);

  // The result lasts until the next call, and no longer than `rows`.
  StatusOr<tenon_index_entries> Make(const IndexRows& rows);

 private:
  std::optional<EntryEncoder> encoder_;
  std::vector<RowId> row_ids_;
};

// What inserting into a unique index does about another row with the same key.
enum class OnDuplicate : uint8_t {
  kFail,        // Waits until the other row's fate is known; 23505 if it lives.
  kFailIfLive,  // The same, but a row that is itself no longer live is simply added.
  kNote,        // Adds the entry, and notes its row.
  kStop,        // Notes the row, and adds neither its entry nor those after it.
};

// Adds one session's entries to one index.
class IndexWriter {
 public:
  // `table` and `heap` are the index's. All three outlive the writer.
  static StatusOr<std::unique_ptr<IndexWriter>> Open(OpenIndex& index, const Table& table,
                                                     Heap& heap);

  Status Insert(const IndexRows& rows, OnDuplicate on_duplicate = OnDuplicate::kFail);
  // The rows that the last Insert noted.
  const std::vector<RowId>& noted() const { return noted_; }

  // The live versions, committed or the session's own, that have the key of the batch's one row in
  // a unique index. Waits for those in doubt. The result lasts until the next call.
  StatusOr<std::span<const RowId>> FindLive(const Batch& row);

  // 23505 for the key of the last FindLive.
  Status DuplicateFound() const { return Duplicate(found_key_, 0); }

 private:
  IndexWriter(OpenIndex& index, const Table& table, Heap& heap)
      : index_(index), table_(table), heap_(heap) {}

  bool CanConflict(const Batch& batch, uint32_t row) const;
  Status InsertAll(const tenon_index_entries& entries);
  Status InsertUnique(tenon_index_entries entries, OnDuplicate on_duplicate);
  StatusOr<bool> TryFindLive();
  Status Duplicate(const tenon_index_entries& entries, uint32_t number) const;

  OpenIndex& index_;
  const Table& table_;
  Heap& heap_;
  std::unique_ptr<EntryMaker> maker_;
  std::unique_ptr<IndexScan> scan_;
  tenon_index_entries found_key_{};
  std::vector<RowId> noted_;
  std::vector<RowId> live_;
};

// Gives a 23505 the names of the index and its table.
Status UniqueViolation(SessionContext& session, const Table& table, const Index& index,
                       SqlError error);

}  // namespace tenon

#endif  // TENON_CORE_INDEX_INDEX_WRITER_H_
