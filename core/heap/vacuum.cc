#include "core/heap/vacuum.h"

#include <cstring>
#include <vector>

#include "core/heap/page_editor.h"
#include "core/heap/prune.h"
#include "core/heap/row_encoder.h"
#include "core/heap/visibility.h"
#include "core/txn/transaction_manager.h"

namespace tenon {
namespace {

// Truncation locks everybody out, so it has to gain this many pages or this part of the file.
constexpr PageNumber kWorthwhilePages = 1000;
constexpr PageNumber kWorthwhileFraction = 16;

class FileVacuum {
 public:
  FileVacuum(Transaction& transaction, Heap& heap, HeapFile& file, const VacuumOptions& options)
      : transaction_(transaction),
        heap_(heap),
        file_(file),
        options_(options),
        indexed_(&file == &heap.rows() && options.remove_index_entries),
        horizon_(heap.transactions().RefreshHorizon()) {}

  StatusOr<VacuumResult> Run() {
    const bool trust_maps = heap_.activity().maps_complete;
    const PageNumber page_count = file_.data->page_count();
    const SlotSet every_slot = SlotSet().set();
    VacuumResult result;
    for (PageNumber page = 0; page < page_count; ++page) {
      if (trust_maps && file_.visibility.IsAllVisible(page)) continue;
      if (!trust_maps || !file_.visibility.IsAllVisible(page + 1)) {
        file_.data->ReadAhead(page, page_count, Access::kBulk);
      }
      ASSIGN_OR_RETURN(const PruneResult pruned, Prune(page, indexed_ ? nullptr : &every_slot));
      ++result.scanned_pages;
      result.live_rows += pruned.live_rows;
      result.removed_rows += pruned.removed_rows;
      result.unremovable_rows += pruned.unremovable_rows;
      if (pruned.dead_slots.none()) continue;
      for (uint32_t slot = 1; slot <= kMaxRowsPerPage; ++slot) {
        if (pruned.dead_slots[slot]) dead_.push_back(MakeRowId(page, slot));
      }
      if (dead_.size() * sizeof(RowId) >= options_.memory_bytes) RETURN_IF_ERROR(FreeDeadSlots());
    }
    RETURN_IF_ERROR(FreeDeadSlots());
    file_.insert_page = file_.free_space.Find(kPageSize / 4, page_count);
    return result;
  }

 private:
  StatusOr<PruneResult> Prune(PageNumber page, const SlotSet* unindexed) {
    RETURN_IF_ERROR(transaction_.interrupt().Check());
    if (options_.poll) RETURN_IF_ERROR(options_.poll());
    ASSIGN_OR_RETURN(const WriteGuard guard, file_.data->LockForWrite(page, Access::kBulk));
    return PrunePage(heap_, file_, guard, {horizon_, unindexed, /*for_vacuum=*/true});
  }

  Status FreeDeadSlots() {
    if (dead_.empty()) return OkStatus();
    RETURN_IF_ERROR(options_.remove_index_entries(dead_));
    for (size_t next = 0; next < dead_.size();) {
      const PageNumber page = PageOf(dead_[next]);
      SlotSet slots;
      for (; next < dead_.size() && PageOf(dead_[next]) == page; ++next)
        slots.set(SlotOf(dead_[next]));
      RETURN_IF_ERROR(Prune(page, &slots).status());
    }
    dead_.clear();
    return OkStatus();
  }

  Transaction& transaction_;
  Heap& heap_;
  HeapFile& file_;
  const VacuumOptions& options_;
  const bool indexed_;
  const Csn horizon_;
  std::vector<RowId> dead_;
};

// Any change clears a page's visibility bit, so the maps can be trusted on this.
PageNumber UsedPages(const HeapFile& file) {
  PageNumber count = file.data->page_count();
  while (count > 0 && file.visibility.IsAllVisible(count - 1) &&
         file.free_space.Get(count - 1) == kMaxRowSize) {
    --count;
  }
  return count;
}

Status TruncateEmptyTail(HeapFile& file, const VacuumOptions& options) {
  const PageNumber empty = file.data->page_count() - UsedPages(file);
  const bool worthwhile = empty > 0 && empty >= std::min(kWorthwhilePages, file.data->page_count() /
                                                                               kWorthwhileFraction);
  if (!worthwhile || !options.try_lock_exclusively || !options.try_lock_exclusively()) {
    return OkStatus();
  }
  const PageNumber used = UsedPages(file);
  for (PageNumber page = used; page < file.data->page_count(); ++page) {
    file.visibility.Clear(page);
    file.free_space.Record(page, 0);
  }
  return file.data->Truncate(used);
}

}  // namespace

StatusOr<VacuumResult> VacuumHeap(Transaction& transaction, Heap& heap,
                                  const VacuumOptions& options) {
  HeapActivity& activity = heap.activity();
  const int64_t dead_before = activity.dead_rows;
  const int64_t inserts_before = activity.inserts_since_vacuum;
  const int64_t deletes_before = activity.deletes_since_vacuum;
  const PageNumber page_count = heap.page_count();
  ASSIGN_OR_RETURN(VacuumResult result, FileVacuum(transaction, heap, heap.rows(), options).Run());
  ASSIGN_OR_RETURN(const VacuumResult chunks,
                   FileVacuum(transaction, heap, heap.large_values(), options).Run());
  if (result.scanned_pages < page_count && activity.pages_at_vacuum > 0) {
    result.live_rows +=
        static_cast<int64_t>(static_cast<double>(activity.rows_at_vacuum) /
                             activity.pages_at_vacuum * (page_count - result.scanned_pages));
  }
  activity.dead_rows += result.unremovable_rows + chunks.unremovable_rows - dead_before;
  activity.inserts_since_vacuum -= inserts_before;
  activity.deletes_since_vacuum -= deletes_before;
  activity.maps_complete = true;
  RETURN_IF_ERROR(TruncateEmptyTail(heap.rows(), options));
  RETURN_IF_ERROR(TruncateEmptyTail(heap.large_values(), options));
  activity.rows_at_vacuum = result.live_rows;
  activity.pages_at_vacuum = heap.page_count();
  return result;
}

// Versions lose their links to later ones. Only a snapshot older than the copy can meet one, and it
// gets a serialization failure from an updated row as from a deleted one.
StatusOr<int64_t> CopyHeap(Transaction& transaction, Heap& from, const RowLayout& layout,
                           const std::vector<bool>& dropped_columns, Heap& to) {
  const Csn horizon = from.transactions().RefreshHorizon();
  const Constant null(kVariableWidth);
  std::vector<const Vector*> changes;
  for (const bool dropped : dropped_columns) changes.push_back(dropped ? &null : nullptr);
  RowEncoder encoder;
  PageEditor editor(to.rows());
  WriteGuard target;
  int64_t live_rows = 0;
  std::string copy(kReadableBytes, '\0');
  for (PageNumber page_number = 0; page_number < from.page_count(); ++page_number) {
    RETURN_IF_ERROR(transaction.interrupt().Check());
    from.rows().data->ReadAhead(page_number, kNoPage, Access::kBulk);
    ASSIGN_OR_RETURN(ReadGuard source, from.rows().data->LockForRead(page_number, Access::kBulk));
    std::memcpy(copy.data(), source.bytes(), kPageSize);
    source.Release();
    const HeapPage page(copy.data());
    if (!page.IsWellFormed())
      return from.rows().data->Corrupt(page_number, "its slots make no sense");
    VersionJudge judge(from.transactions().commit_log(), {});
    for (uint32_t number = 1; number <= page.slot_count(); ++number) {
      const Slot slot = page.slot(number);
      if (!slot.has_row() || judge.IsDead(page.row_header(slot), horizon)) continue;
      RowHeader header = page.row_header(slot);
      if (judge.StateOf(header.deleter).aborted()) header.deleter = 0;
      live_rows += header.deleter == 0 ? 1 : 0;
      encoder.Gather(layout, changes, 0, page.row(slot), slot.size);
      RETURN_IF_ERROR(encoder.CopyLargeValues(transaction, header.inserter, header.deleter,
                                              from.large_values(), to.large_values()));
      // Added columns may have made it grow. New chunks of a deleted row would never be freed.
      if (header.deleter == 0 ? encoder.is_large() : encoder.size() > kMaxRowSize) {
        RETURN_IF_ERROR(encoder.Shrink(transaction, header.inserter, to.large_values()));
      }
      RowId id = kNoRow;
      char* out = target.held() ? editor.AddRow(encoder.size(), 0, id) : nullptr;
      if (out == nullptr) {
        if (target.held()) RETURN_IF_ERROR(editor.Commit());
        target.Release();
        ASSIGN_OR_RETURN(target, to.rows().data->Extend(Access::kBulk));
        editor.Begin(target);
        out = editor.AddRow(encoder.size(), 0, id);
      }
      encoder.Encode(header.inserter, header.insert_command, RowHeader::kKeyGone, out);
      Store(out + offsetof(RowHeader, deleter), TxnId{header.deleter});
      Store(out + offsetof(RowHeader, delete_command), CommandId{header.delete_command});
    }
  }
  if (target.held()) RETURN_IF_ERROR(editor.Commit());
  return live_rows;
}

}  // namespace tenon
