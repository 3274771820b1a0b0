#include "core/heap/row_lock_table.h"

#include <algorithm>

#include "core/txn/transaction_manager.h"

namespace tenon {
namespace {

constexpr size_t kMinSweepSize = 16;

uint64_t PageKey(const Heap& heap, PageNumber page) { return uint64_t{heap.id()} << 32 | page; }

}  // namespace

void RowLockTable::RemoveEnded(std::vector<LockSet>& sets) const {
  std::erase_if(sets,
                [&](const LockSet& set) { return !transactions_.StateOf(set.holder).running(); });
}

template <typename Use>
void RowLockTable::WithLocks(Heap& heap, PageNumber page, Use use) {
  if (!heap.has_had_row_locks().load(std::memory_order_relaxed)) return;
  const uint64_t key = PageKey(heap, page);
  Shard& shard = ShardOf(key);
  LatchHolder hold(shard.latch);
  const auto found = shard.pages.find(key);
  if (found == shard.pages.end()) return;
  RemoveEnded(found->second);
  use(found->second);
}

TxnId RowLockTable::FindConflict(Heap& heap, RowId row, RowLockMode mode, uint32_t session) {
  TxnId blocker = 0;
  WithLocks(heap, PageOf(row), [&](const std::vector<LockSet>& sets) {
    const auto found = std::find_if(sets.begin(), sets.end(), [&](const LockSet& set) {
      return set.slots[SlotOf(row)] && RowLocksConflict(set.mode, mode) &&
             !transactions_.StateOf(set.holder).RunsIn(session);
    });
    if (found != sets.end()) blocker = found->holder;
  });
  return blocker;
}

void RowLockTable::Add(Heap& heap, RowId row, RowLockMode mode, TxnId holder) {
  if (!heap.has_had_row_locks()) heap.has_had_row_locks() = true;
  const uint64_t key = PageKey(heap, PageOf(row));
  Shard& shard = ShardOf(key);
  LatchHolder hold(shard.latch);
  if (shard.pages.size() >= shard.sweep_at_size) {
    for (auto page = shard.pages.begin(); page != shard.pages.end();) {
      RemoveEnded(page->second);
      page->second.empty() ? shard.pages.erase(page++) : void(++page);
    }
    shard.pages.rehash(0);
    shard.sweep_at_size = 2 * shard.pages.size() + kMinSweepSize;
  }
  std::vector<LockSet>& sets = shard.pages[key];
  auto set = std::find_if(sets.begin(), sets.end(), [&](const LockSet& each) {
    return each.holder == holder && each.mode == mode;
  });
  if (set == sets.end()) set = sets.insert(set, {holder, mode, {}});
  set->slots.set(SlotOf(row));
}

void RowLockTable::Inherit(Heap& heap, RowId old_version, RowId new_version) {
  std::vector<TxnId> holders;
  WithLocks(heap, PageOf(old_version), [&](const std::vector<LockSet>& sets) {
    for (const LockSet& set : sets) {
      if (set.mode == RowLockMode::kKeyShare && set.slots[SlotOf(old_version)]) {
        holders.push_back(set.holder);
      }
    }
  });
  for (const TxnId holder : holders) Add(heap, new_version, RowLockMode::kKeyShare, holder);
}

void RowLockTable::ForgetSlots(Heap& heap, PageNumber page, const SlotSet& slots) {
  WithLocks(heap, page, [&](std::vector<LockSet>& sets) {
    for (LockSet& set : sets) set.slots &= ~slots;
  });
}

}  // namespace tenon
