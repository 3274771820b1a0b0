// The stored form of jsonb, and a view that reads it in place. A value is a tag byte and a payload
// that runs to the value's end, so any part of a value is itself a value.
//
//   tag, low 4 bits   payload
//   0 null            none
//   1 string          UTF-8
//   2 number          the stored form of a finite numeric
//   3 false, 4 true   none
//   5 array           count; the end of each element in the data; the data
//   6 object          count; the end of each key, then of each value, in the data; the data
//
// Counts and ends are little-endian, of 1, 2 or 4 bytes as the tag's high bits are 0, 1 or 2. Keys
// are distinct, have no tag, and are sorted by length and then by bytes.
#ifndef TENON_PLUGINS_SQLJSON_DOCUMENT_JSONB_H_
#define TENON_PLUGINS_SQLJSON_DOCUMENT_JSONB_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/lib/decimal/decimal.h"
#include "tenon/vector.h"

namespace tenon::sqljson {

// How deeply arrays and objects may nest.
inline constexpr int kMaxDepth = 4096;

enum class Kind : uint8_t {
  kNull,
  kString,
  kNumber,
  kFalse,
  kTrue,
  kArray,
  kObject,
  // Items of a path's result, which are never stored. The payload is a DateTime.
  kDate,
  kTime,
  kTimeTz,
  kTimestamp,
  kTimestampTz,
  // What a SQL/JSON path gives in place of an item.
  kNoItem,
  kFailed,
};

constexpr bool IsContainer(Kind kind) { return kind == Kind::kArray || kind == Kind::kObject; }
constexpr bool IsBoolean(Kind kind) { return kind == Kind::kFalse || kind == Kind::kTrue; }
constexpr bool IsDateTime(Kind kind) { return kind >= Kind::kDate && kind <= Kind::kTimestampTz; }

// "boolean", "object", "time with time zone" and so on.
std::string_view KindName(Kind kind);

struct DateTime {
  int64_t value;   // Days of a date, otherwise microseconds.
  int64_t offset;  // Seconds east of UTC that it is shown in.
};

constexpr bool KeyBefore(std::string_view a, std::string_view b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

// Damaged bytes read as nulls and empty containers; no read leaves the value.
class Json {
 public:
  class Cursor;

  Json() : Json(Of(Kind::kNull)) {}
  // `bytes` is not empty, and outlives the view.
  explicit Json(std::string_view bytes) : bytes_(bytes) {}
  // A value without a payload, or an empty container.
  static Json Of(Kind kind) {
    static constexpr char kTags[] = "\0\0\1\0\2\0\3\0\4\0\5\0\6\0\7\0\10\0\11\0\12\0\13\0\14\0\15";
    return Json({kTags + 2 * static_cast<size_t>(kind), IsContainer(kind) ? 2U : 1U});
  }
  static Json Of(bool value) { return Of(value ? Kind::kTrue : Kind::kFalse); }

  std::string_view bytes() const { return bytes_; }
  Kind kind() const { return static_cast<Kind>(bytes_[0] & 0x0f); }
  bool is(Kind other) const { return kind() == other; }

  std::string_view string() const { return {bytes_.data() + 1, bytes_.size() - 1}; }
  Bytes stored_number() const { return MakeBytes(string()); }
  decimal::Decimal number() const;
  DateTime datetime() const {
    return bytes_.size() > sizeof(DateTime) ? Load<DateTime>(bytes_.data() + 1) : DateTime{};
  }

  // Of an array or an object.
  uint32_t size() const { return Layout(*this).count; }
  // Element `i` of an array, or the value of member `i` of an object.
  Json operator[](uint32_t i) const { return Layout(*this).Value(i); }
  std::string_view key(uint32_t i) const { return Layout(*this).Piece(i); }

  // Empty if this is no object, or lacks the key.
  [[gnu::always_inline]] std::optional<Json> Find(std::string_view key) const {
    if (!is(Kind::kObject)) return std::nullopt;
    const Layout layout(*this);
    const uint32_t first = layout.count > kLinearKeys ? LowerBound(key) : 0;
    const uint32_t last = std::min(layout.count, first + kLinearKeys);
    uint32_t start = layout.Start(first);
    for (uint32_t i = first; i < last; ++i) {
      const uint32_t end = layout.Entry(i + 1);
      if (end - start == key.size() && start <= end && end <= layout.data_size &&
          SameKey(layout.data + start, key))
        return layout.Value(i);
      start = end;
    }
    return std::nullopt;
  }

  // A string's characters, or the JSON text of anything else. May point into `scratch`.
  std::string_view Unquoted(std::string& scratch) const;
  std::string_view Text(std::string& scratch) const;

  // Whether containers nest deeper than `levels`.
  bool DeeperThan(int levels) const;

 private:
  static constexpr uint32_t kLinearKeys = 8;

  struct Layout {
    [[gnu::always_inline]] explicit Layout(const Json& json)
        : entries(json.bytes_.data() + 1),
          shift(json.bytes_[0] >> 4 & 3),
          size(json.bytes_.size() - 1) {
      if (size >> shift == 0) return;
      const uint32_t stated = Entry(0);
      const size_t keys = json.is(Kind::kObject) ? stated : 0;
      const size_t header = (1 + keys + stated) << shift;
      if (header > size) return;
      count = stated;
      first_value = static_cast<uint32_t>(keys);
      data = entries + header;
      data_size = size - header;
    }
    uint32_t Entry(size_t i) const {
      if (shift == 0) return Load<uint8_t>(entries + i);
      return shift == 1 ? Load<uint16_t>(entries + 2 * i) : Load<uint32_t>(entries + 4 * i);
    }
    uint32_t Start(uint32_t i) const { return i == 0 ? 0 : Entry(i); }
    std::string_view Piece(uint32_t i) const {
      const uint32_t start = Start(i);
      const uint32_t end = Entry(i + 1);
      return start <= end && end <= data_size ? std::string_view(data + start, end - start) : "";
    }
    Json Value(uint32_t i) const {
      const std::string_view piece = Piece(first_value + i);
      return piece.empty() ? Json() : Json(piece);
    }

    const char* entries;
    int shift;
    size_t size;
    uint32_t count = 0;
    uint32_t first_value = 0;
    const char* data = nullptr;
    size_t data_size = 0;
  };

  // Keys are mostly too short for a call of memcmp to pay.
  static bool SameKey(const char* stored, std::string_view key) {
    for (size_t i = 0; i < key.size(); ++i) {
      if (stored[i] != key[i]) return false;
    }
    return true;
  }
  uint32_t LowerBound(std::string_view key) const;

  std::string_view bytes_;
};

// Steps through an array's elements or an object's members.
class Json::Cursor {
 public:
  explicit Cursor(Json container) : layout_(container) {}

  bool Next() { return ++index_ < layout_.count; }
  std::string_view key() const { return layout_.Piece(index_); }
  Json value() const { return layout_.Value(index_); }

 private:
  Layout layout_;
  uint32_t index_ = UINT32_MAX;
};

// -1, 0 or 1, for two numbers.
inline int CompareNumbers(Json a, Json b) {
  const Bytes x = a.stored_number();
  const Bytes y = b.stored_number();
  return decimal::IsSmall(x) && decimal::IsSmall(y) ? decimal::CompareStored(x, y)
                                                    : decimal::Compare(a.number(), b.number());
}

// The @> operator. Large arrays take quadratic time, so it asks `keep_going` now and then, and
// gives up if that is false.
bool Contains(Json outer, Json inner, const std::function<bool()>& keep_going);

// Appends bytes that order values as PostgreSQL does, and are equal exactly when they are.
void AppendKey(std::string& out, Json json);

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_DOCUMENT_JSONB_H_
