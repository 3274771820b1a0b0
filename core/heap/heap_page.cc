#include "core/heap/heap_page.h"

namespace tenon {

size_t HeapPage::room() const {
  const HeapPageHeader summary = header();
  size_t used = kSlotsOffset + summary.slot_count * sizeof(Slot) + summary.row_bytes;
  if (summary.slot_count < kMaxRowsPerPage) {
    used += sizeof(Slot);
  } else {
    uint32_t number = 1;
    while (number <= kMaxRowsPerPage && !slot(number).unused()) ++number;
    if (number > kMaxRowsPerPage) return 0;
  }
  return kPageSize - std::min(used, kPageSize);
}

bool HeapPage::IsWellFormed() const {
  const HeapPageHeader summary = header();
  if (SlotOffset(summary.slot_count + 1) + summary.row_bytes > kPageSize) return false;
  size_t row_bytes = 0;
  for (uint32_t number = 1; number <= summary.slot_count; ++number) {
    const Slot each = slot(number);
    if (each.redirects() && !FindSlot(each.offset).has_row()) return false;
    if (!each.has_row()) continue;
    if (each.size < sizeof(RowHeader) || each.offset < kPageSize - summary.row_bytes ||
        each.offset + each.size > kPageSize) {
      return false;
    }
    row_bytes += each.size;
  }
  return row_bytes == summary.row_bytes;
}

}  // namespace tenon
