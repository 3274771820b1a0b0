// Integers to key bytes and from text.
//
// int2, int4 and int8 share one key. For a value that is not negative, the first byte is the bits
// 1nnnnvvv: n more bytes follow, and the value is vvv and those bytes, big-endian. So values below
// 2^27 take at most four bytes. The key of a negative value v is the complement of the key of ~v.
#ifndef PLUGINS_BUILTINS_NUMBER_INTEGER_CODEC_H_
#define PLUGINS_BUILTINS_NUMBER_INTEGER_CODEC_H_

#include <bit>
#include <cstdint>
#include <string_view>

#include "tenon/vector.h"

namespace tenon::builtins {

inline Bytes IntegerKey(int64_t value) {
  const auto flip = static_cast<uint64_t>(value >> 63);
  const uint64_t magnitude = static_cast<uint64_t>(value) ^ flip;
  const uint64_t tail_bytes = (std::bit_width(magnitude) + 4) / 8;
  const uint64_t half = 4 * tail_bytes;  // Shifts go in halves, as a whole one may be by 64.
  const uint64_t head = ((0x80 | tail_bytes << 3 | magnitude >> half >> half) ^ flip) & 0xFF;
  const uint64_t tail =
      __builtin_bswap64(static_cast<uint64_t>(value) << (32 - half) << (32 - half));
  const uint64_t words[2] = {(tail_bytes + 1) | head << 32 | tail << 40, tail >> 24};
  return Load<Bytes>(words);
}

// The length of the key that `bytes` starts with; 0 if there is none.
inline size_t IntegerKeyLength(const char* bytes, size_t available) {
  if (available == 0) return 0;
  const auto head = static_cast<uint8_t>(bytes[0]);
  const size_t length = ((head >= 0x80 ? head : ~head) >> 3 & 0xF) + 1;
  return length <= available && length <= 9 ? length : 0;
}

inline int64_t IntegerFromKey(const Bytes& key) {
  const auto head = static_cast<uint8_t>(key.small.data[0]);
  const uint64_t top = head >= 0x80 ? head & 7U : head | ~uint64_t{7};
  const uint32_t half = 4 * (key.small.size - 1);
  const uint64_t tail = __builtin_bswap64(Load<uint64_t>(key.small.data + 1));
  return static_cast<int64_t>(top << half << half | tail >> (32 - half) >> (32 - half));
}

enum class ParseOutcome { kOk, kBadSyntax, kOutOfRange };

// Reads an integer as SQL does: with spaces around it, underscores, and 0x, 0o or 0b.
ParseOutcome ParseInteger(std::string_view text, int64_t lowest, int64_t highest, int64_t& value);

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_NUMBER_INTEGER_CODEC_H_
