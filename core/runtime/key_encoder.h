#ifndef TENON_CORE_RUNTIME_KEY_ENCODER_H_
#define TENON_CORE_RUNTIME_KEY_ENCODER_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/runtime/function_call.h"

namespace tenon {

struct KeyColumn {
  TypeRef type;
  bool descending = false;
  bool nulls_first = false;
};

// Makes one string of several columns, which orders with memcmp as the rows do. Each column is a
// marker byte and then, unless it is NULL, its type's key bytes, inverted if it descends.
class KeyEncoder {
 public:
  static constexpr char kNullFirst = 0;
  static constexpr char kNotNull = 1;
  static constexpr char kNullLast = 2;

  static StatusOr<KeyEncoder> Open(SessionContext& session, std::span<const KeyColumn> columns,
                                   uint32_t capacity = kBatchRows);

  // `columns` may have more than the key's, which come first.
  Status Encode(Columns columns, Rows rows);
  // Of a row of the last Encode.
  std::string_view key(uint32_t row) const {
    return {bytes_.data() + spans_[row].start, spans_[row].end - spans_[row].start};
  }

 private:
  struct Part {
    KeyColumn column;
    VectorCall key;
  };
  struct Span {
    size_t start;
    size_t end;
  };

  std::vector<Part> parts_;
  std::vector<Span> spans_;
  std::string bytes_;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_KEY_ENCODER_H_
