// C++ access to the ABI's values, vectors and row sets.
#ifndef TENON_VECTOR_H_
#define TENON_VECTOR_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tenon/abi/values.h"

namespace tenon {

using Oid = tenon_oid;
using Bytes = tenon_bytes;
using Vector = tenon_vector;

inline constexpr uint32_t kBatchRows = TENON_BATCH_ROWS;
inline constexpr uint8_t kVariableWidth = TENON_VARIABLE_WIDTH;
inline constexpr uint32_t kInlineBytes = TENON_INLINE_BYTES;
inline constexpr size_t kMaxValueBytes = TENON_MAX_VALUE_BYTES;
inline constexpr uint32_t kEveryRow = UINT32_MAX;  // The row mask of a vector that is no constant.

static_assert(sizeof(Bytes) == 16 && sizeof(Vector) == 24);

// Reads or writes a T at any alignment.
template <typename T>
T Load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}
template <typename T>
void Store(void* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

inline std::string_view View(tenon_slice slice) { return {slice.data, slice.size}; }
inline tenon_slice Slice(std::string_view text) { return {text.data(), text.size()}; }

inline bool IsInline(const Bytes& value) { return value.small.size <= kInlineBytes; }

// A short value's view points into `value` itself, which must outlive it.
inline std::string_view View(const Bytes& value) {
  return {IsInline(value) ? value.small.data : value.large.data, value.small.size};
}
std::string_view View(const Bytes&&) = delete;

// Copies a short `text`; points at a long one.
inline Bytes MakeBytes(std::string_view text) {
  const size_t size = text.size();
  const char* data = text.data();
  uint64_t low = 0;   // Bytes 0 to 3.
  uint64_t high = 0;  // Bytes 4 to 11, or the pointer.
  if (size >= 4) {
    low = Load<uint32_t>(data);
    if (size > kInlineBytes) {
      high = reinterpret_cast<uintptr_t>(data);
    } else if (size >= 8) {
      high = Load<uint64_t>(data + size - 8) >> (8 * (12 - size));
    } else {
      high = uint64_t{Load<uint32_t>(data + size - 4)} >> (8 * (8 - size));
    }
  } else if (size > 0) {
    const auto byte = [&](size_t i) { return uint64_t{static_cast<uint8_t>(data[i])} << (8 * i); };
    low = byte(0) | byte(size / 2) | byte(size - 1);
  }
  const uint64_t words[2] = {size | low << 32, high};
  return Load<Bytes>(words);
}

inline bool SameBytes(const Bytes& a, const Bytes& b) {
  if (Load<uint64_t>(&a) != Load<uint64_t>(&b)) return false;
  if (IsInline(a)) return Load<uint64_t>(a.small.data + 4) == Load<uint64_t>(b.small.data + 4);
  return std::memcmp(a.large.data, b.large.data, a.large.size) == 0;
}

// The bytes that one element of a vector takes.
constexpr size_t ElementSize(uint8_t width) { return width == kVariableWidth ? 16 : width; }

template <typename T>
const T& ValueAt(const Vector& vector, uint32_t row) {
  return static_cast<const T*>(vector.values)[row & vector.row_mask];
}

// The elements of a vector that is being written, which is never a constant.
template <typename T>
T* Values(const Vector& vector) {
  return static_cast<T*>(vector.values);
}

inline bool IsNull(const Vector& vector, uint32_t row) {
  return vector.nulls[row & vector.row_mask] != 0;
}

inline void SetNull(Vector& vector, uint32_t row) {
  vector.nulls[row] = 1;
  vector.has_nulls = 1;
}

inline bool IsConstant(const Vector& vector) { return vector.row_mask == 0; }

inline void* ElementAt(const Vector& vector, uint32_t row) {
  return static_cast<char*>(vector.values) + (row & vector.row_mask) * ElementSize(vector.width);
}

// The stored form of a row that is not NULL, whatever its width.
inline std::string_view RawAt(const Vector& vector, uint32_t row) {
  if (vector.width == kVariableWidth) return View(ValueAt<Bytes>(vector, row));
  return {static_cast<const char*>(ElementAt(vector, row)), vector.width};
}

// Sets a row from its stored form, which for a fixed width must be of that size. A long value is
// pointed at, not copied.
inline void SetRaw(Vector& vector, uint32_t row, std::string_view raw) {
  if (vector.width == kVariableWidth) {
    Values<Bytes>(vector)[row] = MakeBytes(raw);
  } else {
    std::memcpy(ElementAt(vector, row), raw.data(), vector.width);
  }
}

struct Word128 {
  uint64_t low;
  uint64_t high;
  friend bool operator==(const Word128&, const Word128&) = default;
};

// Calls `visit` with a value of a plain type as large as the elements of this width.
template <typename Visitor>
decltype(auto) VisitElement(uint8_t width, Visitor&& visit) {
  switch (width) {
    case 1:
      return visit(uint8_t{});
    case 2:
      return visit(uint16_t{});
    case 4:
      return visit(uint32_t{});
    case 8:
      return visit(uint64_t{});
    default:
      return visit(Word128{});
  }
}

// Copies one element and whether it is NULL. A long value is shared, not copied.
inline void CopyElement(const Vector& from, uint32_t from_row, Vector& to, uint32_t to_row) {
  if (IsNull(from, from_row)) return SetNull(to, to_row);
  to.nulls[to_row] = 0;
  VisitElement(to.width, [&]<typename T>(T) {
    Store(Values<T>(to) + to_row, Load<T>(&ValueAt<T>(from, from_row)));
  });
}

// A constant that stands for one row of `vector`, and shares its memory.
inline Vector ConstantOf(const Vector& vector, uint32_t row) {
  uint8_t* null = vector.nulls + (row & vector.row_mask);
  return {ElementAt(vector, row), null, 0, vector.width, *null, 0};
}

inline constexpr std::array<uint16_t, kBatchRows> kRowNumbers = [] {
  std::array<uint16_t, kBatchRows> numbers{};
  for (uint32_t i = 0; i < kBatchRows; ++i) numbers[i] = static_cast<uint16_t>(i);
  return numbers;
}();

// A row set that can be iterated. It does not own its ids.
struct Rows : tenon_rows {
  constexpr Rows() : tenon_rows{kRowNumbers.data(), 0, 0} {}
  constexpr Rows(const uint16_t* row_ids, uint32_t size) : tenon_rows{row_ids, size, 0} {}
  constexpr Rows(tenon_rows rows) : tenon_rows(rows) {}  // NOLINT(google-explicit-constructor)

  static constexpr Rows First(uint32_t size) { return {kRowNumbers.data(), size}; }
  static constexpr Rows Only(uint32_t row) { return {kRowNumbers.data() + row, 1}; }

  const uint16_t* begin() const { return ids; }
  const uint16_t* end() const { return ids + count; }
  uint32_t operator[](uint32_t position) const { return ids[position]; }
  bool empty() const { return count == 0; }
  // True if the rows are 0 to count - 1, which loops can vectorise.
  bool dense() const { return count == 0 || ids[count - 1] == count - 1; }
  Rows Slice(uint32_t start, uint32_t size) const { return {ids + start, size}; }
};

}  // namespace tenon

#endif  // TENON_VECTOR_H_
