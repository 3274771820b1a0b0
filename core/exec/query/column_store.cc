#include "core/exec/query/column_store.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/base/status.h"
#include "core/runtime/row_buffer.h"

namespace tenon {

ColumnStore::ColumnStore(std::span<const uint8_t> widths) : storage_(widths.size()) {
  for (const uint8_t width : widths) columns_.push_back({nullptr, nullptr, kEveryRow, width, 0, 0});
}

void ColumnStore::Resize(uint32_t capacity) {
  capacity_ = capacity;
  for (size_t c = 0; c < columns_.size(); ++c) {
    storage_[c].values.Resize(ElementSize(columns_[c].width) * capacity);
    storage_[c].nulls.Resize(capacity);
    columns_[c].values = storage_[c].values.data();
    columns_[c].nulls = static_cast<uint8_t*>(storage_[c].nulls.data());
  }
}

size_t ColumnStore::memory_bytes() const {
  size_t bytes = long_values_.used_bytes();
  for (size_t c = 0; c < columns_.size(); ++c) {
    bytes += storage_[c].values.Footprint(size_ * ElementSize(columns_[c].width)) +
             storage_[c].nulls.Footprint(size_);
  }
  return bytes;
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
    vector = VectorFrom(vector, first);
    pointers_.push_back(&vector);
  }
  return {pointers_, Rows::First(count)};
}

}  // namespace tenon
