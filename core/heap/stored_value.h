#ifndef TENON_CORE_HEAP_STORED_VALUE_H_
#define TENON_CORE_HEAP_STORED_VALUE_H_

#include <string_view>

#include "core/heap/heap_page.h"
#include "core/heap/row_layout.h"

namespace tenon {

// One column of a stored row.
struct StoredValue {
  std::string_view bytes;
  bool null = false;
  bool packed = false;
};

// Stays in bounds as HeapPage does. The result points into the row or into `layout`.
inline StoredValue ReadStoredValue(const RowLayout& layout, size_t number, const char* row,
                                   uint32_t size) {
  const RowLayout::Column& column = layout[number];
  if (column.offset >= Load<uint16_t>(row + offsetof(RowHeader, fixed_size))) {
    return {column.missing.raw(), column.missing.is_null()};
  }
  if (IsNullInRow(row, size, number)) return {{}, true};
  if (column.in_place) return {{row + column.offset, column.width}};
  const uint32_t start = Load<uint16_t>(row + column.start_offset) & kOffsetMask;
  const uint32_t end = Load<uint16_t>(row + column.offset);
  return {{row + start, (end - start) & kOffsetMask}, false, (end & kPackedValue) != 0};
}

}  // namespace tenon

#endif  // TENON_CORE_HEAP_STORED_VALUE_H_
