#ifndef TENON_CORE_HEAP_ROW_LAYOUT_H_
#define TENON_CORE_HEAP_ROW_LAYOUT_H_

#include <cstdint>
#include <vector>

#include "core/base/value.h"

namespace tenon {

struct HeapColumn {
  uint8_t width = kVariableWidth;
  // What the column holds in rows that were written before it was added.
  Value missing;
};

// Where each column of a table lies in its rows. Columns are numbered from 0. A table's layout may
// only gain columns at its end, so a dropped column stays, with its width. Immutable.
class RowLayout {
 public:
  struct Column : HeapColumn {
    uint16_t offset = 0;  // Of the value if `in_place`, otherwise of the word that gives its end.
    uint16_t start_offset = 0;  // Unless `in_place`: of the word that gives the value's start.
    bool in_place = false;
  };

  RowLayout() : RowLayout(std::vector<HeapColumn>{}) {}
  explicit RowLayout(std::vector<HeapColumn> columns);

  size_t size() const { return columns_.size(); }
  const Column& operator[](size_t column) const { return columns_[column]; }
  // The bytes of a row before its variable-length values, header included.
  uint32_t fixed_size() const { return fixed_size_; }
  // The columns that are not in place.
  const std::vector<uint16_t>& variable_columns() const { return variable_columns_; }

 private:
  std::vector<Column> columns_;
  std::vector<uint16_t> variable_columns_;
  uint32_t fixed_size_;
};

}  // namespace tenon

#endif  // TENON_CORE_HEAP_ROW_LAYOUT_H_
