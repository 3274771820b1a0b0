#ifndef TENON_CORE_EXEC_QUERY_COLUMN_STORE_H_
#define TENON_CORE_EXEC_QUERY_COLUMN_STORE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/arena.h"
#include "core/base/value.h"
#include "core/exec/query/large_array.h"

namespace tenon {

// Any number of rows in memory, a flat array for each column, with their long values.
class ColumnStore {
 public:
  explicit ColumnStore(std::span<const uint8_t> widths);
  ColumnStore(const ColumnStore&) = delete;
  ColumnStore& operator=(const ColumnStore&) = delete;

  // Keeps the memory of about one batch.
  void Clear();
  // `columns` may have more than the store's.
  void Append(Columns columns, Rows rows);

  uint32_t size() const { return size_; }
  size_t column_count() const { return columns_.size(); }
  size_t memory_bytes() const;

  // Indexed by any row of the store. Its arrays move when rows are appended.
  const Vector& column(size_t position) const { return columns_[position]; }

  // Batches over the rows of a store.
  class Window {
   public:
    // `count` rows from `first` on, as rows 0 to count - 1.
    Batch Over(const ColumnStore& store, uint32_t first, uint32_t count);

   private:
    std::vector<Vector> vectors_;
    std::vector<const Vector*> pointers_;
  };

 private:
  struct Storage {
    LargeBlock values;
    LargeBlock nulls;
  };

  void Resize(uint32_t capacity);

  std::vector<Vector> columns_;
  std::vector<Storage> storage_;
  Arena long_values_;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

// The rows of `column` from `first` on.
inline Vector VectorFrom(Vector column, uint32_t first) {
  column.values = ElementAt(column, first);
  column.nulls += first;
  return column;
}

// Sets each of `rows` in `to` to row `sources[row]` of `from`. Long values are shared.
template <typename Index>
void GatherRows(const Vector from, const Index* sources, Rows rows, VectorBuffer& to) {
  to.ClearNulls();
  VisitElement(to.width, [&]<typename T>(T) {
    T* const values = Values<T>(to);
    for (const uint32_t row : rows) Store(values + row, Load<T>(&ValueAt<T>(from, sources[row])));
  });
  if (from.has_nulls == 0) return;
  for (const uint32_t row : rows) {
    if (IsNull(from, sources[row])) SetNull(to, row);
  }
}

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_COLUMN_STORE_H_
