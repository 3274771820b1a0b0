// The stored form of `numeric`, and arithmetic on its common case. The first byte tells the form:
//
//   0 to 127     The scale. Then the 64-bit coefficient, zigzag-coded, little-endian, less its
//                trailing zero bytes. This "small" form is used whenever it can be.
//   0x80, 0x81   Positive, negative. Then a uint16 scale and the coefficient's magnitude,
//                little-endian, less its trailing zero bytes.
//   0xFD to 0xFF -Infinity, Infinity, NaN.
//
// A small value lies inside its `Bytes`, whose padding restores the dropped zeros: one load reads
// it.
#ifndef PLUGINS_LIB_DECIMAL_SMALL_DECIMAL_H_
#define PLUGINS_LIB_DECIMAL_SMALL_DECIMAL_H_

#include <array>
#include <bit>
#include <cstdint>

#include "tenon/vector.h"

namespace tenon::decimal {

using Int128 = __int128;
using Uint128 = unsigned __int128;

inline constexpr int32_t kMaxSmallScale = 127;
inline constexpr int32_t kInt64Digits = 18;   // Every number of this many digits fits.
inline constexpr int32_t kInt128Digits = 38;  // Likewise.

inline constexpr std::array<Int128, kInt128Digits + 1> kPowersOfTen = [] {
  std::array<Int128, kInt128Digits + 1> powers{1};
  for (int i = 1; i <= kInt128Digits; ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// coefficient / 10^scale, with a scale from 0 to kMaxSmallScale.
struct SmallDecimal {
  int64_t coefficient = 0;
  int32_t scale = 0;
};

inline uint8_t FormByte(const Bytes& stored) { return static_cast<uint8_t>(stored.small.data[0]); }

inline bool IsSmall(const Bytes& stored) { return FormByte(stored) <= kMaxSmallScale; }

// `stored` must be small.
inline SmallDecimal LoadSmall(const Bytes& stored) {
  const auto zigzag = Load<uint64_t>(stored.small.data + 1);
  return {static_cast<int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1))), FormByte(stored)};
}

inline Bytes StoreSmall(SmallDecimal value) {
  const uint64_t zigzag = static_cast<uint64_t>(value.coefficient) << 1 ^
                          static_cast<uint64_t>(value.coefficient >> 63);
  const uint64_t size = (std::bit_width(zigzag) + 15) / 8;
  const uint64_t words[2] = {size | static_cast<uint64_t>(value.scale) << 32 | zigzag << 40,
                             zigzag >> 24};
  return Load<Bytes>(words);
}

// Each of the following returns false if its result is not small, leaving its outputs arbitrary.

// Raises `value` to a scale that is not lower than its own.
inline bool RaiseScale(SmallDecimal& value, int32_t scale) {
  const int32_t digits = scale - value.scale;
  value.scale = scale;
  return digits <= kInt64Digits &&
         !__builtin_mul_overflow(value.coefficient, static_cast<int64_t>(kPowersOfTen[digits]),
                                 &value.coefficient);
}

inline bool AlignScales(SmallDecimal& a, SmallDecimal& b) {
  if (a.scale == b.scale) return true;
  return a.scale < b.scale ? RaiseScale(a, b.scale) : RaiseScale(b, a.scale);
}

inline bool AddSmall(SmallDecimal a, SmallDecimal b, SmallDecimal& sum) {
  if (!AlignScales(a, b)) return false;
  sum.scale = a.scale;
  return !__builtin_add_overflow(a.coefficient, b.coefficient, &sum.coefficient);
}

inline bool SubtractSmall(SmallDecimal a, SmallDecimal b, SmallDecimal& difference) {
  if (!AlignScales(a, b)) return false;
  difference.scale = a.scale;
  return !__builtin_sub_overflow(a.coefficient, b.coefficient, &difference.coefficient);
}

inline bool MultiplySmall(SmallDecimal a, SmallDecimal b, SmallDecimal& product) {
  product.scale = a.scale + b.scale;
  return !__builtin_mul_overflow(a.coefficient, b.coefficient, &product.coefficient) &&
         product.scale <= kMaxSmallScale;
}

// Gives `value` exactly this scale, rounding half away from zero.
inline bool RescaleSmall(SmallDecimal& value, int32_t scale) {
  if (scale < 0 || scale > kMaxSmallScale) return false;
  if (scale >= value.scale) return RaiseScale(value, scale);
  if (value.scale - scale > kInt64Digits) return false;
  const auto unit = static_cast<int64_t>(kPowersOfTen[value.scale - scale]);
  const int64_t rest = value.coefficient % unit;
  value = {value.coefficient / unit + (2 * rest >= unit) - (2 * rest <= -unit), scale};
  return true;
}

}  // namespace tenon::decimal

#endif  // PLUGINS_LIB_DECIMAL_SMALL_DECIMAL_H_
