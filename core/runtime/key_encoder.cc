#include "core/runtime/key_encoder.h"

#include <cstring>

#include "core/runtime/type_operations.h"

namespace tenon {

StatusOr<KeyEncoder> KeyEncoder::Open(SessionContext& session, std::span<const KeyColumn> columns,
                                      uint32_t capacity) {
  KeyEncoder encoder;
  for (const KeyColumn& column : columns) {
    ASSIGN_OR_RETURN(VectorCall key,
                     OpenTypeOperation(session, TypeOperation::kKey, column.type, capacity));
    encoder.parts_.push_back({column, std::move(key)});
  }
  return encoder;
}

Status KeyEncoder::Encode(Columns columns, Rows rows) {
  if (rows.empty()) return OkStatus();
  // Short keys are copied whole, which may write this far past their end.
  size_t total = kInlineBytes + parts_.size() * rows.count;
  for (size_t i = 0; i < parts_.size(); ++i) {
    RETURN_IF_ERROR(parts_[i].key.Run(*columns[i], rows));
    const Vector& keys = parts_[i].key.result();
    for (const uint32_t row : rows) {
      total += IsNull(keys, row) ? 0 : ValueAt<Bytes>(keys, row).small.size;
    }
  }
  if (bytes_.size() < total) bytes_.resize(total);
  if (spans_.size() <= rows[rows.count - 1]) spans_.resize(rows[rows.count - 1] + 1);

  char* const first = bytes_.data();
  char* out = first;
  for (const uint32_t row : rows) {
    const char* start = out;
    for (const Part& part : parts_) {
      const Vector& keys = part.key.result();
      if (IsNull(keys, row)) {
        *out++ = part.column.nulls_first ? kNullFirst : kNullLast;
        continue;
      }
      *out++ = kNotNull;
      const Bytes& key = ValueAt<Bytes>(keys, row);
      const uint32_t size = key.small.size;
      if (IsInline(key)) {
        std::memcpy(out, key.small.data, kInlineBytes);
      } else {
        std::memcpy(out, key.large.data, size);
      }
      if (part.column.descending) {
        for (uint32_t i = 0; i < size; ++i) out[i] = static_cast<char>(~out[i]);
      }
      out += size;
    }
    spans_[row] = {static_cast<size_t>(start - first), static_cast<size_t>(out - first)};
  }
  return OkStatus();
}

}  // namespace tenon
