#include "core/heap/row_layout.h"

#include <utility>

#include "core/base/status.h"
#include "core/heap/heap_page.h"

namespace tenon {
namespace {

// Later fixed-width columns are stored like variable ones, so that a very wide table's NULLs fit.
constexpr uint32_t kMaxInPlaceBytes = 2048;

}  // namespace

RowLayout::RowLayout(std::vector<HeapColumn> columns) : fixed_size_(sizeof(RowHeader)) {
  uint16_t previous_end = offsetof(RowHeader, fixed_size);
  columns_.reserve(columns.size());
  for (HeapColumn& given : columns) {
    Column column{std::move(given), static_cast<uint16_t>(fixed_size_)};
    column.in_place = column.width != kVariableWidth && fixed_size_ < kMaxInPlaceBytes;
    if (!column.in_place) {
      column.start_offset = std::exchange(previous_end, column.offset);
      variable_columns_.push_back(static_cast<uint16_t>(columns_.size()));
    }
    fixed_size_ += column.in_place ? column.width : sizeof(uint16_t);
    columns_.push_back(std::move(column));
  }
  TENON_CHECK(fixed_size_ <= kMaxRowSize);
}

}  // namespace tenon
