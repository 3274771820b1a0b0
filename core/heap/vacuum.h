#ifndef TENON_CORE_HEAP_VACUUM_H_
#define TENON_CORE_HEAP_VACUUM_H_

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/heap/heap.h"
#include "core/heap/row_layout.h"
#include "core/txn/transaction.h"

namespace tenon {

struct VacuumOptions {
  // Removes from every index the entries that hold one of these ids, which ascend. Null if the
  // table has no index. Called once for each `memory_bytes` of ids.
  std::function<Status(std::span<const RowId> dead)> remove_index_entries;
  size_t memory_bytes = 64 << 20;
  // Tries to lock everybody else out of the table, so that empty pages at its end can be cut off.
  std::function<bool()> try_lock_exclusively;
  // Called between pages. An error ends the vacuum, and what it has done stays done.
  std::function<Status()> poll;
};

struct VacuumResult {
  int64_t live_rows = 0;  // Estimated for the pages that were skipped as all-visible.
  int64_t removed_rows = 0;
  int64_t unremovable_rows = 0;  // Deleted, but still seen by some snapshot.
  PageNumber scanned_pages = 0;
};

// Frees the versions that no snapshot sees, and refreshes the heap's maps. It waits for no reader.
// The caller holds a lock that keeps out other vacuums and index builds.
StatusOr<VacuumResult> VacuumHeap(Transaction& transaction, Heap& heap,
                                  const VacuumOptions& options);

// Copies every version that some snapshot may see into the empty heap `to`, packed tightly and
// visible to the same snapshots. The caller has both to itself. Returns the live rows.
StatusOr<int64_t> CopyHeap(Transaction& transaction, Heap& from, const RowLayout& layout,
                           const std::vector<bool>& dropped_columns, Heap& to);

}  // namespace tenon

#endif  // TENON_CORE_HEAP_VACUUM_H_
