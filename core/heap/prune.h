#ifndef TENON_CORE_HEAP_PRUNE_H_
#define TENON_CORE_HEAP_PRUNE_H_

#include <cstdint>

#include "core/base/status.h"
#include "core/heap/heap.h"
#include "core/heap/row_lock_table.h"

namespace tenon {

struct PruneOptions {
  Csn horizon = 0;
  // Dead slots that no index entry holds any more, or null.
  const SlotSet* unindexed = nullptr;
  // Whether the page may be marked all-visible, and its free space offered to inserts.
  bool for_vacuum = false;
};

struct PruneResult {
  int removed_rows = 0;
  int live_rows = 0;
  int unremovable_rows = 0;
  SlotSet dead_slots;  // Those that remain, awaiting the removal of their index entries.
};

// Removes from a latched page of `file`, one of `heap`'s two, the versions that no snapshot sees,
// and closes the gaps. The versions that stay keep their ids.
StatusOr<PruneResult> PrunePage(Heap& heap, HeapFile& file, const WriteGuard& guard,
                                const PruneOptions& options);

}  // namespace tenon

#endif  // TENON_CORE_HEAP_PRUNE_H_
