#ifndef TENON_CORE_HEAP_HEAP_READER_H_
#define TENON_CORE_HEAP_HEAP_READER_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/arena.h"
#include "core/base/status.h"
#include "core/base/value.h"
#include "core/heap/heap.h"
#include "core/heap/row_layout.h"
#include "core/txn/snapshot.h"

namespace tenon {

class Interrupt;

// Hands the pages of one scan out to its workers, a range at a time. Thread-safe.
class PageDispenser {
 public:
  static constexpr PageNumber kRangePages = 128;

  // Not while workers are taking.
  void Reset(PageNumber page_count) {
    next_ = 0;
    end_ = page_count;
  }
  bool Take(PageNumber& first, PageNumber& end) {
    const uint64_t start = next_.fetch_add(kRangePages, std::memory_order_relaxed);
    if (start >= end_) return false;
    first = static_cast<PageNumber>(start);
    end = static_cast<PageNumber>(std::min<uint64_t>(start + kRangePages, end_));
    return true;
  }

 private:
  std::atomic<uint64_t> next_ = 0;
  PageNumber end_ = 0;
};

// Reads chosen columns of a heap's rows into vectors of its own, by scan or by row id. Each call
// fills rows 0 to n - 1, which last until the next. It takes no latch unless a page keeps changing,
// holds nothing between calls, and allocates nothing in the steady state. One thread uses it at a
// time, which need not be the session's owner.
class HeapReader {
 public:
  // A batch ends early once its long values take this much.
  static constexpr size_t kBatchBytes = 1 << 20;

  // One output vector for each width, of `capacity` rows.
  explicit HeapReader(std::span<const uint8_t> widths, uint32_t capacity = kBatchRows);

  HeapReader(HeapReader&&) = default;

  // Output i is to be column `columns[i]` of `layout`. Cheap enough to call for every run or
  // partition. All but the snapshot are kept by reference.
  void Bind(Heap& heap, const RowLayout& layout, std::span<const uint16_t> columns,
            const Snapshot& snapshot);
  // Leaves the outputs from `first_late` on to DecodeLate. Lasts across Bind.
  void DeferColumnsFrom(size_t first_late) { first_late_ = first_late; }
  // Polled while a scan passes pages: with Check if this thread is the session's `owner`, otherwise
  // with Peek.
  void SetInterrupt(Interrupt* interrupt, bool owner) {
    interrupt_ = interrupt;
    owns_interrupt_ = owner;
  }

  // Scans all pages, some of them, or those that it gets from a shared dispenser.
  void StartScan() { StartScan(0, kNoPage); }
  void StartScan(PageNumber first, PageNumber end);
  void StartScan(PageDispenser& pages);
  // As StartScan, for an index build: `row_ids` then gives the id that an index entry must hold,
  // that of the first version in the row's same-page chain.
  void StartIndexBuildScan();
  void StartIndexBuildScan(PageDispenser& pages);
  // After such a scan: true if it passed over a version that an older snapshot may still see, so
  // that snapshots older than the scan's must not use the index.
  bool skipped_recent_versions() const { return skipped_recent_versions_; }
  // The next visible rows, at most `max_rows`. 0 at the end.
  StatusOr<uint32_t> Next(uint32_t max_rows = kBatchRows);

  struct Fetched {
    uint32_t rows;      // Output rows.
    uint32_t consumed;  // Entries dealt with: at least one. Call again with the rest.
  };
  // The visible version, if any, that each index entry leads to, in the entries' order. Cache
  // misses overlap. `sources()[r]` is the position in `entries` of row r; `dead_entries()` are the
  // positions of those that no snapshot can see anything through.
  StatusOr<Fetched> Fetch(std::span<const RowId> entries, uint32_t max_rows = kBatchRows);
  // As Fetch, for ids of versions (`ctid = ...`): no chain is followed, and any id is safe.
  StatusOr<Fetched> FetchVisibleVersions(std::span<const RowId> versions,
                                         uint32_t max_rows = kBatchRows);
  // Row r is `versions[r]`, whether or not the snapshot sees it. At most `capacity` versions, each
  // seen by a held snapshot or newer than one.
  Status FetchVersions(std::span<const RowId> versions);
  std::span<const uint32_t> sources() const { return sources_; }
  std::span<const uint32_t> dead_entries() const { return dead_entries_; }

  // Fills the deferred outputs for some rows of the last batch, or those from `first` to `end`.
  Status DecodeLate(Rows rows, size_t first = 0, size_t end = SIZE_MAX);

  Columns columns() const { return column_pointers_; }
  const Vector& column(size_t output) const { return outputs_[output]; }
  // The RowId of each row's version, as a vector of width 8.
  const Vector& row_ids() const { return row_ids_; }
  uint32_t capacity() const { return capacity_; }
  // Heap pages looked at since construction.
  uint64_t pages_visited() const { return pages_visited_; }

 private:
  enum class Lookup : uint8_t { kChain, kVisibleVersion, kAnyVersion };
  // A value that is compressed or out of line, to be expanded once its page has been validated.
  struct Packed {
    uint16_t output;
    uint16_t row;
  };
  struct PageRows;

  void BeginBatch();
  size_t early_count() const { return std::min(first_late_, outputs_.size()); }
  template <typename Select>
  Status ReadPage(PageNumber page, size_t first_output, size_t end_output, PageRows& rows,
                  Select select);
  StatusOr<uint32_t> ScanPage(uint32_t filled, uint32_t max_rows);
  StatusOr<Fetched> FetchRows(std::span<const RowId> ids, uint32_t max_rows, Lookup lookup);
  void Decode(const char* page, const PageRows& rows, size_t first_output, size_t end_output);
  void DecodeCarefully(const char* page, const PageRows& rows, size_t output);
  void SetLongValue(size_t output, uint32_t row, const char* data, uint32_t size, bool packed);
  StatusOr<uint32_t> ExpandPacked(uint32_t row_count, bool may_cut);
  void Prefetch(std::span<const RowId> ids, size_t from, size_t to) const;
  Status RefreshVisibilityBit(PageNumber page);
  Status PollInterrupt();

  const uint32_t capacity_;
  std::vector<VectorBuffer> outputs_;
  std::vector<const Vector*> column_pointers_;
  VectorBuffer row_ids_;
  std::unique_ptr<Arena> arena_ = std::make_unique<Arena>();
  std::vector<Packed> packed_;
  std::vector<uint32_t> sources_;
  std::vector<uint32_t> dead_entries_;
  uint32_t row_stride_ = 0;  // The mean size of the rows on the last page that was fetched from.
  size_t first_late_ = SIZE_MAX;
  Interrupt* interrupt_ = nullptr;
  bool owns_interrupt_ = false;

  Heap* heap_ = nullptr;
  const RowLayout* layout_ = nullptr;
  std::span<const uint16_t> columns_;
  Snapshot snapshot_;

  PageDispenser* dispenser_ = nullptr;
  PageNumber page_ = 0;
  PageNumber end_page_ = 0;
  const char* next_page_ = nullptr;  // To prefetch while this one is decoded.
  uint32_t next_slot_ = 1;
  Access access_ = Access::kNormal;
  bool for_index_build_ = false;
  bool skipped_recent_versions_ = false;
  uint64_t pages_visited_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_HEAP_HEAP_READER_H_
