#include "core/heap/heap_check.h"

#include "core/heap/large_value.h"
#include "core/heap/row_lock_table.h"
#include "core/heap/stored_value.h"
#include "core/txn/transaction_manager.h"

namespace tenon {
namespace {

bool FieldsAreSound(const RowLayout& layout, const char* row, uint32_t size) {
  const auto header = Load<RowHeader>(row);
  uint32_t end = header.fixed_size;
  if (end < sizeof header || end > layout.fixed_size()) return false;
  size_t columns = 0;
  for (; columns < layout.size() && layout[columns].offset < header.fixed_size; ++columns) {
    const RowLayout::Column& column = layout[columns];
    if (column.in_place) continue;
    const uint32_t next = Load<uint16_t>(row + column.offset) & kOffsetMask;
    if (next < end) return false;
    end = next;
  }
  return end + (header.Has(RowHeader::kHasNulls) ? (columns + 7) / 8 : 0) == size;
}

Status CheckPage(Heap& heap, const RowLayout& layout, const ReadGuard& guard) {
  const HeapPage page(guard.bytes());
  const auto fault = [&](uint32_t slot, std::string_view problem) {
    return heap.rows().data->Corrupt(guard.page(), Cat("row ", slot, " ", problem));
  };
  if (!page.IsWellFormed())
    return heap.rows().data->Corrupt(guard.page(), "its slots make no sense");
  SlotSet reachable;
  for (uint32_t root = 1; root <= page.slot_count(); ++root) {
    for (uint32_t number = page.ChainStart(root); number != 0 && !reachable[number];
         number = page.ChainNext(page.row_header(page.slot(number)))) {
      reachable.set(number);
    }
  }
  const CommitLog& log = heap.transactions().commit_log();
  Arena arena;
  for (uint32_t number = 1; number <= page.slot_count(); ++number) {
    const Slot slot = page.slot(number);
    if (!slot.has_row()) continue;
    const RowHeader& header = page.row_header(slot);
    if (header.inserter >= log.next_id() || header.deleter >= log.next_id()) {
      return fault(number, "names a transaction that has not begun");
    }
    const bool live = log.Get(header.inserter).committed() && log.Get(header.deleter).aborted();
    if (!live && page.all_visible()) return fault(number, "is not live, on an all-visible page");
    if (!live) continue;
    if (!reachable[number]) return fault(number, "is in no chain");
    if (!FieldsAreSound(layout, page.row(slot), slot.size)) return fault(number, "has bad fields");
    for (const uint16_t column : layout.variable_columns()) {
      const StoredValue value = ReadStoredValue(layout, column, page.row(slot), slot.size);
      if (!value.packed) continue;
      arena.Reset();
      RETURN_IF_ERROR(ExpandValue(heap.large_values(), value.bytes, arena).status());
    }
  }
  return OkStatus();
}

}  // namespace

void CheckHeap(Heap& heap, const RowLayout& layout, std::vector<std::string>& faults) {
  for (PageNumber page = 0; page < heap.page_count(); ++page) {
    const StatusOr<ReadGuard> guard = heap.rows().data->LockForRead(page, Access::kBulk);
    if (!guard.ok()) continue;
    const Status checked = CheckPage(heap, layout, *guard);
    if (!checked.ok()) faults.push_back(ReportOf(checked).message);
  }
}

}  // namespace tenon
