#ifndef TENON_CORE_HEAP_ROW_LOCK_TABLE_H_
#define TENON_CORE_HEAP_ROW_LOCK_TABLE_H_

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/heap/heap.h"
#include "core/storage/latch.h"
#include "core/txn/lock.h"

namespace tenon {

using SlotSet = std::bitset<kMaxRowsPerPage + 1>;

constexpr bool RowLocksConflict(RowLockMode a, RowLockMode b) {
  return static_cast<int>(a) + static_cast<int>(b) >= static_cast<int>(RowLockMode::kUpdate);
}

// The locks taken by FOR UPDATE, FOR SHARE and foreign keys: a bitmap for each page, transaction id
// and strength. They need not survive a crash, so they are in memory and dirty no page. A lock ends
// with its transaction id, and is swept up later. Callers hold the row's page exclusively latched.
class RowLockTable {
 public:
  explicit RowLockTable(TransactionManager& transactions) : transactions_(transactions) {}

  // A transaction of another session whose lock on `row` conflicts with `mode`, or 0.
  TxnId FindConflict(Heap& heap, RowId row, RowLockMode mode, uint32_t session);
  void Add(Heap& heap, RowId row, RowLockMode mode, TxnId holder);
  // Gives a new version the key-share locks of the old, the only ones that an update lets stand.
  void Inherit(Heap& heap, RowId old_version, RowId new_version);
  void ForgetSlots(Heap& heap, PageNumber page, const SlotSet& slots);

 private:
  struct LockSet {
    TxnId holder;
    RowLockMode mode;
    SlotSet slots;
  };
  struct alignas(64) Shard {
    Latch latch;
    absl::flat_hash_map<uint64_t, std::vector<LockSet>> pages;
    size_t sweep_at_size = 0;
  };

  // Calls `use` with the page's locks, if it has any, under the shard's latch.
  template <typename Use>
  void WithLocks(Heap& heap, PageNumber page, Use use);
  Shard& ShardOf(uint64_t key) { return shards_[(key + (key >> 32)) % shards_.size()]; }
  void RemoveEnded(std::vector<LockSet>& sets) const;

  TransactionManager& transactions_;
  std::array<Shard, 64> shards_;
};

}  // namespace tenon

#endif  // TENON_CORE_HEAP_ROW_LOCK_TABLE_H_
