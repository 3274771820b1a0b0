#ifndef TENON_CORE_HEAP_ROW_ENCODER_H_
#define TENON_CORE_HEAP_ROW_ENCODER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/arena.h"
#include "core/base/status.h"
#include "core/base/value.h"
#include "core/heap/row_layout.h"
#include "core/txn/snapshot.h"

namespace tenon {

struct HeapFile;
class Transaction;

// Builds the stored form of one row at a time. It points into its inputs until Encode.
class RowEncoder {
 public:
  // Takes row `row` of `columns`. Where a vector is null, it takes the column of `old_row`, a
  // stored row, or a blank if there is none.
  void Gather(const RowLayout& layout, Columns columns, uint32_t row, const char* old_row = nullptr,
              uint32_t old_size = 0);
  // True if Shrink should be called.
  bool is_large() const;
  // Compresses long values, then moves them to `large_values`, until the row is small enough.
  // 54000 if it cannot be made to fit a page.
  Status Shrink(Transaction& transaction, TxnId writer, HeapFile& large_values);
  // Gives values taken from the old row a copy of their own in `to`, if they are out of line.
  Status CopyLargeValues(Transaction& transaction, TxnId inserter, TxnId deleter, HeapFile& from,
                         HeapFile& to);

  size_t size() const { return size_; }
  // Writes `size()` bytes.
  void Encode(TxnId inserter, CommandId command, uint8_t flags, char* out) const;
  // True if the column's stored bytes are certainly those in `old_row`.
  bool IsUnchanged(size_t column, const char* old_row, uint32_t old_size) const;
  // True if the column's value was taken over from the old row.
  bool WasKept(size_t column) const { return fields_[column].kept; }

 private:
  struct Field {
    std::string_view bytes;
    bool null;
    bool packed;
    bool kept;
  };

  Field KeptField(size_t column, const char* old_row, uint32_t old_size) const;
  std::vector<Field*> LongestFirst();
  void ReplaceBytes(Field& field, std::string_view packed);

  const RowLayout* layout_ = nullptr;
  std::vector<Field> fields_;
  size_t size_ = 0;
  bool has_nulls_ = false;
  Arena arena_;
};

}  // namespace tenon

#endif  // TENON_CORE_HEAP_ROW_ENCODER_H_
