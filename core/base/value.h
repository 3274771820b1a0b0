// Single values and the storage behind vectors.
#ifndef TENON_CORE_BASE_VALUE_H_
#define TENON_CORE_BASE_VALUE_H_

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "tenon/vector.h"

namespace tenon {

inline constexpr int32_t kNoTypmod = -1;

// The type of a column or an expression. An OID's width never changes, so it is kept here.
struct TypeRef {
  Oid oid = 0;
  int32_t typmod = kNoTypmod;
  uint8_t width = kVariableWidth;

  TypeRef WithTypmod(int32_t modifier) const { return {oid, modifier, width}; }
  friend bool operator==(const TypeRef&, const TypeRef&) = default;
};

inline constexpr TypeRef kBoolType{TENON_OID_BOOL, kNoTypmod, 1};
inline constexpr TypeRef kByteaType{TENON_OID_BYTEA};
inline constexpr TypeRef kNameType{TENON_OID_NAME};
inline constexpr TypeRef kInt2Type{TENON_OID_INT2, kNoTypmod, 2};
inline constexpr TypeRef kInt4Type{TENON_OID_INT4, kNoTypmod, 4};
inline constexpr TypeRef kInt8Type{TENON_OID_INT8, kNoTypmod, 8};
inline constexpr TypeRef kFloat8Type{TENON_OID_FLOAT8, kNoTypmod, 8};
inline constexpr TypeRef kTextType{TENON_OID_TEXT};
inline constexpr TypeRef kOidType{TENON_OID_OID, kNoTypmod, 4};
inline constexpr TypeRef kTidType{TENON_OID_TID, kNoTypmod, 8};
inline constexpr TypeRef kUnknownType{TENON_OID_UNKNOWN};
inline constexpr TypeRef kRecordType{TENON_OID_RECORD};

// One value that owns its stored form, or NULL. It does not know its type.
class Value {
 public:
  Value() = default;  // NULL.
  static Value FromRaw(std::string_view raw) { return Value(raw); }
  template <typename T>
  static Value Of(T fixed) {
    return Value({reinterpret_cast<const char*>(&fixed), sizeof fixed});
  }
  static Value At(const Vector& vector, uint32_t row) {
    return IsNull(vector, row) ? Value() : Value(RawAt(vector, row));
  }

  bool is_null() const { return is_null_; }
  std::string_view raw() const { return raw_; }
  template <typename T>
  T As() const {
    return Load<T>(raw_.data());
  }

  // Sets a row, which may then point into this object.
  void WriteTo(Vector& vector, uint32_t row) const {
    if (is_null_) return SetNull(vector, row);
    vector.nulls[row] = 0;
    SetRaw(vector, row, raw_);
  }

  // The same bytes, which is stricter than SQL's equality.
  friend bool operator==(const Value&, const Value&) = default;

 private:
  explicit Value(std::string_view raw) : raw_(raw), is_null_(false) {}

  std::string raw_;
  bool is_null_ = true;
};

// A vector with storage of its own for `capacity` rows. Long values live elsewhere.
class VectorBuffer : public Vector {
 public:
  explicit VectorBuffer(uint8_t element_width, uint32_t capacity = kBatchRows)
      : Vector{},
        storage_(new char[(ElementSize(element_width) + 1) * capacity]),
        capacity_(capacity) {
    values = storage_.get();
    nulls = reinterpret_cast<uint8_t*>(storage_.get() + ElementSize(element_width) * capacity);
    row_mask = kEveryRow;
    width = element_width;
    std::memset(nulls, 0, capacity);
  }

  uint32_t capacity() const { return capacity_; }

  // Makes every row not NULL: the first step of filling the vector again.
  void ClearNulls() {
    if (has_nulls != 0) std::memset(nulls, 0, capacity_);
    has_nulls = 0;
  }

 private:
  std::unique_ptr<char[]> storage_;
  uint32_t capacity_;
};

// A constant vector that owns its value. It stays where it is, as its vector points into it.
class Constant : public Vector {
 public:
  explicit Constant(uint8_t element_width) : Vector{&element_, &null_, 0, element_width, 1, 0} {}
  Constant(uint8_t element_width, const Value& value) : Constant(element_width) { Set(value); }
  Constant(const Constant&) = delete;
  Constant& operator=(const Constant&) = delete;

  void SetToNull() { null_ = has_nulls = 1; }
  void SetToRaw(std::string_view raw) {
    null_ = has_nulls = 0;
    if (width == kVariableWidth && raw.size() > kInlineBytes) raw = long_value_.assign(raw);
    SetRaw(*this, 0, raw);
  }
  void Set(const Value& value) { value.is_null() ? SetToNull() : SetToRaw(value.raw()); }
  void Set(const Vector& from, uint32_t row) {
    IsNull(from, row) ? SetToNull() : SetToRaw(RawAt(from, row));
  }

 private:
  Bytes element_{};
  uint8_t null_ = 1;
  std::string long_value_;
};

using Columns = std::span<const Vector* const>;

// Some rows of some columns. Its producer owns the memory, until it is asked for the next batch.
struct Batch {
  Columns columns;
  Rows rows;
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_VALUE_H_
