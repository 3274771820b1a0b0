#include "plugins/gin/segment.h"

#include <xxhash.h>

#include <algorithm>

#include "tenon/pages.h"

namespace tenon::gin {
namespace {

constexpr int kSlotBits = 16;
constexpr RowId kSlotMask = (RowId{1} << kSlotBits) - 1;
constexpr int kMaxVarintBits = 35;

void AppendVarint(std::string& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

bool TakeVarint(const char*& next, const char* end, uint64_t& number) {
  if (next != end) [[likely]] {
    number = static_cast<uint8_t>(*next);
    if (number < 0x80) {
      ++next;
      return true;
    }
  }
  number = 0;
  for (int shift = 0; next != end && shift < kMaxVarintBits; shift += 7) {
    const auto byte = static_cast<uint8_t>(*next++);
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

void AppendStep(std::string& out, RowId from, RowId to) {
  const uint64_t pages = (to >> kSlotBits) - (from >> kSlotBits);
  if (pages == 0) return AppendVarint(out, (to - from) << 1);
  AppendVarint(out, pages << 1 | 1);
  AppendVarint(out, to & kSlotMask);
}

}  // namespace

std::string MakeKey(uint32_t column, KeyKind kind, std::string_view bytes) {
  XXH128_canonical_t digest;
  if (bytes.size() > kMaxWholeKeyBytes) {
    XXH128_canonicalFromHash(&digest, XXH3_128bits(bytes.data(), bytes.size()));
    bytes = {reinterpret_cast<const char*>(digest.digest), sizeof digest.digest};
    kind = KeyKind::kDigest;
  }
  std::string key = {static_cast<char>(column << 2 | static_cast<uint32_t>(kind)),
                     static_cast<char>(bytes.size())};
  key += bytes;
  return key;
}

std::string MakePosition(std::string_view key, RowId row) {
  std::string position(key);
  for (int shift = 8 * (kRowBytes - 1); shift >= 0; shift -= 8) {
    position += static_cast<char>(row >> shift);
  }
  return position;
}

RowId RowOf(std::string_view position) {
  RowId row = 0;
  for (const char byte : position.substr(position.size() - kRowBytes)) {
    row = row << 8 | static_cast<uint8_t>(byte);
  }
  return row;
}

size_t PositionSize(std::string_view bytes) {
  const auto* length = reinterpret_cast<const uint8_t*>(bytes.data()) + 1;
  return kKeyHeaderBytes + pages::RacyLoad<uint8_t>(length) + kRowBytes;
}

std::vector<std::string> PackSegments(std::string_view key, RowSpan rows, size_t limit) {
  std::vector<std::string> segments;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i > 0) {
      std::string& segment = segments.back();
      const size_t size = segment.size();
      AppendStep(segment, rows[i - 1], rows[i]);
      if (segment.size() <= limit) continue;
      segment.resize(size);
    }
    segments.push_back(MakePosition(key, rows[i]));
  }
  return segments;
}

bool UnpackSegment(const Record& segment, std::vector<RowId>& rows) {
  const std::string_view tail = segment.tail();
  const char* next = tail.data();
  const char* const end = next + tail.size();
  const size_t first = rows.size();
  rows.resize(first + 1 + tail.size());  // A step takes a byte at least.
  RowId* out = &rows[first];
  bool is_sound = false;
  for (RowId row = RowOf(segment.position()); row < kEndOfRows;) {
    *out++ = row;
    is_sound = next == end;
    uint64_t step = 0;
    if (is_sound || !TakeVarint(next, end, step) || step < 2) break;
    if ((step & 1) == 0) {
      row += step >> 1;
    } else {
      uint64_t slot = 0;
      if (!TakeVarint(next, end, slot) || slot > kSlotMask) break;
      row = ((row >> kSlotBits) + (step >> 1)) << kSlotBits | slot;
    }
  }
  rows.resize(out - rows.data());
  return is_sound;
}

void MergeRows(std::vector<RowId>& rows, size_t middle) {
  std::inplace_merge(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(middle), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
}

}  // namespace tenon::gin
