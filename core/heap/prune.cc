#include "core/heap/prune.h"

#include <algorithm>
#include <cstring>

#include "core/heap/heap_page.h"
#include "core/heap/visibility.h"
#include "core/storage/atomic_change.h"
#include "core/txn/transaction_manager.h"

namespace tenon {
namespace {

// Works out a page's new slots and header, then logs them.
class Pruner {
 public:
  Pruner(const CommitLog& log, const WriteGuard& guard, const PruneOptions& options)
      : guard_(guard),
        page_(guard.bytes()),
        options_(options),
        judge_(log, {}),
        header_(page_.header()) {
    std::memcpy(&slots_[1], page_.bytes() + kSlotsOffset, header_.slot_count * sizeof(Slot));
  }

  PruneResult Plan() {
    const uint32_t count = header_.slot_count;
    for (uint32_t number = 1; number <= count; ++number) PruneChain(number);
    bool all_visible = true;
    for (uint32_t number = 1; number <= count; ++number) all_visible &= Review(number);
    while (header_.slot_count > 0 && slots_[header_.slot_count].unused()) --header_.slot_count;
    if (std::any_of(&slots_[1], &slots_[1] + header_.slot_count,
                    [](Slot s) { return s.unused(); })) {
      header_.flags |= HeapPageHeader::kMayHaveUnusedSlots;
    }
    if (all_visible && options_.for_vacuum) header_.flags |= HeapPageHeader::kAllVisible;
    return result_;
  }

  Status Apply(Storage& storage) {
    AtomicChange change(storage);
    if (result_.removed_rows > 0) Compact(change);
    const auto write_if_changed = [&](size_t offset, const void* bytes, size_t size) {
      if (std::memcmp(page_.bytes() + offset, bytes, size) == 0) return;
      change.Write(guard_, offset, {static_cast<const char*>(bytes), size});
    };
    write_if_changed(kSlotsOffset, &slots_[1], header_.slot_count * sizeof(Slot));
    write_if_changed(kPageHeaderSize, &header_, sizeof header_);
    return change.Commit();
  }

  const SlotSet& emptied() const { return emptied_; }

 private:
  void Remove(uint32_t number) {
    slots_[number] = {};
    emptied_.set(number);
    ++result_.removed_rows;
  }

  // Versions die in the order of their chain. Its root slot stays, as index entries hold its id.
  void PruneChain(uint32_t root) {
    const uint32_t first = page_.ChainStart(root);
    uint32_t number = first;
    while (number != 0 && slots_[number].has_row()) {
      const RowHeader& version = page_.row_header(slots_[number]);
      if (!judge_.IsDead(version, options_.horizon)) break;
      Remove(number);
      number = page_.ChainNext(version);
    }
    if (number != first) slots_[root] = number == 0 ? Slot::Dead() : Slot::Redirect(number);
  }

  // Removes what an aborted update left, and counts. True if the slot is as all snapshots see it.
  bool Review(uint32_t number) {
    Slot& slot = slots_[number];
    if (slot.dead()) {
      if (options_.unindexed != nullptr && (*options_.unindexed)[number]) slot = {};
      result_.dead_slots[number] = slot.dead();
      return !slot.dead();
    }
    if (!slot.has_row()) return true;
    const RowHeader& version = page_.row_header(slot);
    const TxnState inserter = judge_.StateOf(version.inserter);
    if (inserter.aborted() && version.Has(RowHeader::kChainMember)) {
      Remove(number);
      return true;
    }
    const TxnState deleter = judge_.StateOf(version.deleter);
    if (deleter.committed()) {
      ++result_.unremovable_rows;
    } else if (inserter.committed()) {
      ++result_.live_rows;
    }
    return inserter.CommittedBy(options_.horizon) && deleter.aborted();
  }

  // Moves rows to the end of the page, the last first, and neighbours in one operation.
  void Compact(AtomicChange& change) {
    uint32_t order[kMaxRowsPerPage];  // Offset << 8 | slot number.
    size_t count = 0;
    for (uint32_t number = 1; number <= header_.slot_count; ++number) {
      if (slots_[number].has_row()) order[count++] = slots_[number].offset << 8 | number;
    }
    std::sort(order, order + count, std::greater());
    size_t top = kPageSize;
    for (size_t i = 0; i < count;) {
      const size_t run_end = slots_[order[i] & 0xFF].offset + slots_[order[i] & 0xFF].size;
      size_t run_start = run_end;
      for (; i < count; ++i) {
        Slot& slot = slots_[order[i] & 0xFF];
        if (slot.offset + slot.size != run_start) break;
        run_start = slot.offset;
        top -= slot.size;
        slot.offset = static_cast<uint16_t>(top);
      }
      if (top != run_start) change.Move(guard_, top, run_start, run_end - run_start);
    }
    header_.row_bytes = static_cast<uint16_t>(kPageSize - top);
  }

  const WriteGuard& guard_;
  const HeapPage page_;
  const PruneOptions& options_;
  VersionJudge judge_;
  HeapPageHeader header_;
  Slot slots_[kMaxRowsPerPage + 1];
  SlotSet emptied_;
  PruneResult result_;
};

}  // namespace

StatusOr<PruneResult> PrunePage(Heap& heap, HeapFile& file, const WriteGuard& guard,
                                const PruneOptions& options) {
  const HeapPage page(guard.bytes());
  if (!page.IsWellFormed()) return file.data->Corrupt(guard.page(), "its slots make no sense");
  Pruner pruner(heap.transactions().commit_log(), guard, options);
  const PruneResult result = pruner.Plan();
  RETURN_IF_ERROR(pruner.Apply(file.data->storage()));
  if (&file == &heap.rows() && result.removed_rows > 0) {
    heap.row_locks().ForgetSlots(heap, guard.page(), pruner.emptied());
  }
  if (options.for_vacuum) {
    if (page.all_visible()) file.visibility.Set(guard.page());
    file.free_space.Record(guard.page(), page.room());
  }
  return result;
}

}  // namespace tenon
