#include "core/exec/query/column_store.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "core/base/status.h"
#include "core/runtime/row_buffer.h"

namespace tenon {
namespace {

// realloc, because it moves large arrays by their pages, with no second copy.
void* Reallocate(void* memory, size_t bytes) {
  void* moved = std::realloc(memory, bytes);
  if (moved == nullptr) Panic("out of memory");
  return moved;
}

}  // namespace

ColumnStore::ColumnStore(std::span<const uint8_t> widths) {
  for (const uint8_t width : widths) {
    columns_.push_back({nullptr, nullptr, kEveryRow, width, 0, 0});
    row_bytes_ += ElementSize(width) + 1;
  }
}

ColumnStore::~ColumnStore() {
  for (const Vector& column : columns_) {
    std::free(column.values);
    std::free(column.nulls);
  }
}

void ColumnStore::Resize(uint32_t capacity) {
  capacity_ = capacity;
  for (Vector& column : columns_) {
    column.values = Reallocate(column.values, ElementSize(column.width) * capacity);
    column.nulls = static_cast<uint8_t*>(Reallocate(column.nulls, capacity));
  }
}

void ColumnStore::Clear() {
  size_ = 0;
  long_values_.Reset();
  for (Vector& column : columns_) column.has_nulls = 0;
  if (capacity_ > 2 * kBatchRows) Resize(kBatchRows);
}

void ColumnStore::Append(Columns columns, Rows rows) {
  if (rows.empty()) return;
  TENON_CHECK(size_ < (1U << 31) - kBatchRows);
  if (size_ + rows.count > capacity_) Resize(std::bit_ceil(std::max(size_ + rows.count, 16U)));
  for (size_t c = 0; c < columns_.size(); ++c) {
    std::memset(columns_[c].nulls + size_, 0, rows.count);
    CopyRows(*columns[c], rows, columns_[c], size_, long_values_);
  }
  size_ += rows.count;
}

Batch ColumnStore::Window::Over(const ColumnStore& store, uint32_t first, uint32_t count) {
  vectors_ = store.columns_;
  pointers_.clear();
  for (Vector& vector : vectors_) {
    vector.values = ElementAt(vector, first);
    vector.nulls += first;
    pointers_.push_back(&vector);
  }
  return {pointers_, Rows::First(count)};
}

}  // namespace tenon
