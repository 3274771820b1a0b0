// A reader and a builder of arrays, whose stored form is in tenon/abi/containers.h.
#ifndef TENON_ARRAY_H_
#define TENON_ARRAY_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tenon/abi/containers.h"
#include "tenon/vector.h"

namespace tenon {

inline constexpr int kMaxArrayDimensions = TENON_MAX_ARRAY_DIMENSIONS;
inline constexpr uint32_t kMaxArrayElements = TENON_MAX_ARRAY_ELEMENTS;

struct ArrayDimension {
  int32_t length = 0;
  int32_t lower = 1;

  int32_t upper() const { return static_cast<int32_t>(int64_t{lower} + length - 1); }
  friend bool operator==(const ArrayDimension&, const ArrayDimension&) = default;
};

// Dimensions past `rank` keep their default value.
struct ArrayShape {
  int rank = 0;
  std::array<ArrayDimension, kMaxArrayDimensions> dimensions{};

  // One dimension.
  static ArrayShape List(uint32_t length, int32_t lower = 1) {
    return {1, {ArrayDimension{static_cast<int32_t>(length), lower}}};
  }

  // The product of the lengths, or kMaxArrayElements + 1 if it is larger.
  uint32_t ElementCount() const {
    uint64_t count = rank == 0 ? 0 : 1;
    for (int d = 0; d < rank; ++d) {
      count *= static_cast<uint32_t>(dimensions[d].length);
      if (count > kMaxArrayElements) count = kMaxArrayElements + 1;
    }
    return static_cast<uint32_t>(count);
  }

  friend bool operator==(const ArrayShape&, const ArrayShape&) = default;
};

static_assert(sizeof(ArrayDimension) == sizeof(tenon_array_dimension));

// Reads a stored array, which must be well formed and outlive the view. Elements are numbered
// from 0 in row-major order, and each is found in constant time.
class ArrayView {
 public:
  explicit ArrayView(std::string_view stored)
      : header_(Load<tenon_array_header>(stored.data())),
        dimensions_(stored.data() + sizeof header_),
        nulls_(dimensions_ + header_.rank * sizeof(ArrayDimension)),
        elements_(nulls_ + (header_.has_nulls != 0 ? (header_.count + 7) / 8 : 0)) {}

  Oid element_type() const { return header_.element_type; }
  uint8_t element_width() const { return header_.width; }
  uint32_t size() const { return header_.count; }
  bool empty() const { return header_.count == 0; }
  bool has_nulls() const { return header_.has_nulls != 0; }
  int rank() const { return header_.rank; }

  ArrayDimension dimension(int d) const {
    return Load<ArrayDimension>(dimensions_ + d * sizeof(ArrayDimension));
  }

  ArrayShape shape() const {
    ArrayShape result;
    result.rank = rank();
    for (int d = 0; d < rank(); ++d) result.dimensions[d] = dimension(d);
    return result;
  }

  bool IsNull(uint32_t i) const { return has_nulls() && (nulls_[i / 8] >> (i % 8) & 1) != 0; }

  // The stored form of an element that is not NULL.
  std::string_view Raw(uint32_t i) const {
    if (header_.width != kVariableWidth) {
      return {elements_ + size_t{i} * header_.width, header_.width};
    }
    const uint32_t start = i == 0 ? 0 : End(i - 1);
    return {elements_ + size_t{size()} * sizeof(uint32_t) + start, End(i) - start};
  }

  // An element of a fixed-width type as large as T.
  template <typename T>
  T At(uint32_t i) const {
    return Load<T>(elements_ + size_t{i} * sizeof(T));
  }

  // Sets a row of `to` to an element, NULL or not. A long value points into the array.
  void CopyTo(uint32_t i, Vector& to, uint32_t row) const {
    if (IsNull(i)) return SetNull(to, row);
    to.nulls[row] = 0;
    SetRaw(to, row, Raw(i));
  }

 private:
  uint32_t End(uint32_t i) const { return At<uint32_t>(i); }

  tenon_array_header header_;
  const char* dimensions_;
  const char* nulls_;
  const char* elements_;
};

// Collects elements in row-major order, then writes the array. `Reset` keeps its memory.
class ArrayBuilder {
 public:
  ArrayBuilder() = default;
  ArrayBuilder(Oid element_type, uint8_t width) : element_type_(element_type), width_(width) {}

  void Reset(Oid element_type, uint8_t width) {
    element_type_ = element_type;
    width_ = width;
    count_ = 0;
    nulls_.clear();
    ends_.clear();
    data_.clear();
  }

  // Copies an element's stored form, which for a fixed width must be of that size.
  void Add(std::string_view raw) {
    data_.append(raw);
    EndElement();
  }

  template <typename T>
  void AddFixed(T value) {
    Add({reinterpret_cast<const char*>(&value), sizeof value});
  }

  void AddNull() {
    nulls_.resize(count_ / 8 + 1);
    nulls_.back() = static_cast<char>(nulls_.back() | 1 << (count_ % 8));
    data_.append(width_, '\0');
    EndElement();
  }

  void AddRow(const Vector& from, uint32_t row) {
    IsNull(from, row) ? AddNull() : Add(RawAt(from, row));
  }

  void AddElement(const ArrayView& from, uint32_t i) {
    from.IsNull(i) ? AddNull() : Add(from.Raw(i));
  }

  void AddElements(const ArrayView& from, uint32_t start, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) AddElement(from, start + i);
  }

  uint32_t size() const { return count_; }

  // True once the array could not be a value (54000). Whoever adds without bound must ask.
  bool TooLarge() const {
    return count_ > kMaxArrayElements || StoredSize(kMaxArrayDimensions) > kMaxValueBytes;
  }

  // The bytes that `WriteTo` writes for a shape of this rank.
  size_t StoredSize(int rank = 1) const {
    return sizeof(tenon_array_header) + (count_ == 0 ? 0 : rank * sizeof(ArrayDimension)) +
           NullBytes() + ends_.size() + data_.size();
  }

  // `shape` must hold exactly the elements added. With none it is ignored.
  void WriteTo(char* out, const ArrayShape& shape) const {
    const auto rank = static_cast<uint8_t>(count_ == 0 ? 0 : shape.rank);
    Store(out, tenon_array_header{element_type_, count_, width_, rank, !nulls_.empty(), 0});
    out += sizeof(tenon_array_header);
    for (int d = 0; d < rank; ++d, out += sizeof(ArrayDimension)) Store(out, shape.dimensions[d]);
    std::memset(out, 0, NullBytes());
    nulls_.copy(out, nulls_.size());
    out += NullBytes();
    out += ends_.copy(out, ends_.size());
    data_.copy(out, data_.size());
  }
  void WriteTo(char* out) const { WriteTo(out, ArrayShape::List(count_)); }

  std::string Finish(const ArrayShape& shape) const {
    std::string stored(StoredSize(shape.rank), '\0');
    WriteTo(stored.data(), shape);
    return stored;
  }
  std::string Finish() const { return Finish(ArrayShape::List(count_)); }

 private:
  size_t NullBytes() const { return nulls_.empty() ? 0 : (size_t{count_} + 7) / 8; }

  void EndElement() {
    ++count_;
    if (width_ != kVariableWidth) return;
    const auto end = static_cast<uint32_t>(data_.size());
    ends_.append(reinterpret_cast<const char*>(&end), sizeof end);
  }

  Oid element_type_ = 0;
  uint8_t width_ = kVariableWidth;
  uint32_t count_ = 0;
  std::string nulls_;  // Reaches only to the last NULL.
  std::string ends_;
  std::string data_;
};

}  // namespace tenon

#endif  // TENON_ARRAY_H_
