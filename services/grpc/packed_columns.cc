#include "services/grpc/packed_columns.h"

#include <cstring>
#include <string>

namespace tenon::rpc {
namespace {

size_t TextBytes(const Vector& vector, Rows rows) {
  size_t bytes = 0;
  for (const uint32_t row : rows) bytes += IsNull(vector, row) ? 0 : RawAt(vector, row).size();
  return bytes;
}

// Returns the start of the new bytes.
char* Grow(std::string& bytes, size_t more) {
  bytes.resize(bytes.size() + more);
  return bytes.data() + bytes.size() - more;
}

// `vector` is a copy, which the stores cannot alias.
void AppendVariable(const Vector vector, Rows rows, v1::PackedColumn& column) {
  std::string& data = *column.mutable_data();
  char* ends = Grow(*column.mutable_ends(), sizeof(uint32_t) * rows.count);
  size_t end = data.size();
  // A short value is copied whole, which may write this far past its end.
  Grow(data, TextBytes(vector, rows) + kInlineBytes);
  char* const first = data.data();
  for (const uint32_t row : rows) {
    if (!IsNull(vector, row)) {
      const Bytes& value = ValueAt<Bytes>(vector, row);
      IsInline(value) ? std::memcpy(first + end, value.small.data, kInlineBytes)
                      : std::memcpy(first + end, value.large.data, value.large.size);
      end += value.small.size;
    }
    Store(ends, static_cast<uint32_t>(end));
    ends += sizeof(uint32_t);
  }
  data.resize(end);
}

void AppendFixed(const Vector vector, Rows rows, v1::PackedColumn& column) {
  char* const first = Grow(*column.mutable_data(), size_t{vector.width} * rows.count);
  VisitElement(vector.width, [=]<typename T>(T) {
    char* out = first;
    for (const uint32_t row : rows) {
      if (!IsNull(vector, row)) Store(out, ValueAt<T>(vector, row));
      out += sizeof(T);
    }
  });
}

void AppendNulls(const Vector& vector, Rows rows, uint32_t rows_before, v1::PackedColumn& column) {
  const auto is_null = [&](uint32_t row) { return IsNull(vector, row); };
  bool has_null = false;
  for (uint32_t i = 0; vector.has_nulls != 0 && i < rows.count && !has_null; ++i)
    has_null = is_null(rows[i]);
  if (!has_null && column.nulls().empty()) return;
  std::string& nulls = *column.mutable_nulls();
  nulls.resize(rows_before);
  char* out = Grow(nulls, rows.count);
  for (const uint32_t row : rows) *out++ = is_null(row) ? 1 : 0;
}

}  // namespace

size_t PackedBytes(const Batch& batch) {
  size_t bytes = 0;
  for (const Vector* column : batch.columns) {
    const bool is_variable = column->width == kVariableWidth;
    bytes += (1 + (is_variable ? sizeof(uint32_t) : column->width)) * batch.rows.count;
    if (is_variable) bytes += TextBytes(*column, batch.rows);
  }
  return bytes;
}

void AppendPacked(const Batch& batch, v1::PackedRows& packed) {
  for (int i = 0; i < std::ssize(batch.columns); ++i) {
    const Vector& vector = *batch.columns[i];
    v1::PackedColumn& column =
        i < packed.columns_size() ? *packed.mutable_columns(i) : *packed.add_columns();
    column.set_width(vector.width);
    vector.width == kVariableWidth ? AppendVariable(vector, batch.rows, column)
                                   : AppendFixed(vector, batch.rows, column);
    AppendNulls(vector, batch.rows, packed.row_count(), column);
  }
  packed.set_row_count(packed.row_count() + batch.rows.count);
}

void ReservePacked(size_t factor, v1::PackedRows& packed) {
  for (v1::PackedColumn& column : *packed.mutable_columns()) {
    for (std::string* bytes : {column.mutable_data(), column.mutable_ends()})
      bytes->reserve(bytes->size() * factor);
  }
}

}  // namespace tenon::rpc
