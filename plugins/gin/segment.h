// Keys, positions and segments: the bytes that the tree holds. README.md gives their layout.
#ifndef TENON_PLUGINS_GIN_SEGMENT_H_
#define TENON_PLUGINS_GIN_SEGMENT_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/abi/index.h"

namespace tenon::gin {

using RowId = tenon_row_id;
using RowSpan = std::span<const RowId>;

inline constexpr RowId kEndOfRows = (RowId{1} << 48) - 1;  // Above every row.
inline constexpr size_t kKeyHeaderBytes = 2;
inline constexpr size_t kRowBytes = 6;
inline constexpr size_t kMaxWholeKeyBytes = 64;
inline constexpr size_t kMaxRecordBytes = 255;

enum class KeyKind : uint8_t { kNull, kKeyless, kWhole, kDigest };

// A key as it is stored; none is a prefix of another. Long `bytes` give a kDigest.
std::string MakeKey(uint32_t column, KeyKind kind, std::string_view bytes = {});
inline uint32_t ColumnOf(std::string_view key) { return static_cast<uint8_t>(key[0]) >> 2; }
inline KeyKind KindOf(std::string_view key) { return static_cast<KeyKind>(key[0] & 3); }

// A position is a key and a row, and orders by both as its bytes do.
std::string MakePosition(std::string_view key, RowId row);
inline std::string_view KeyOf(std::string_view position) {
  return position.substr(0, position.size() - kRowBytes);
}
RowId RowOf(std::string_view position);

// A position and a tail. In a leaf it is a segment, whose tail has the further rows of the key.
struct Record {
  std::string_view bytes;
  size_t position_size;

  std::string_view position() const { return bytes.substr(0, position_size); }
  std::string_view key() const { return KeyOf(position()); }
  std::string_view tail() const { return bytes.substr(position_size); }
};

// Of the record that `bytes`, at least a key's header, starts with.
size_t PositionSize(std::string_view bytes);

// Encodes ascending `rows` as segments of at most `limit` bytes each.
std::vector<std::string> PackSegments(std::string_view key, RowSpan rows,
                                      size_t limit = kMaxRecordBytes);

// Appends a segment's rows. False if they are malformed or do not ascend.
[[nodiscard]] bool UnpackSegment(const Record& segment, std::vector<RowId>& rows);

// Merges the ascending runs before and after `middle`, and drops repeats.
void MergeRows(std::vector<RowId>& rows, size_t middle);

}  // namespace tenon::gin

#endif  // TENON_PLUGINS_GIN_SEGMENT_H_
