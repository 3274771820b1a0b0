// How inexact operations choose their scale. SQL shows the scale, so these estimates are part of
// the result, and they follow PostgreSQL in counting digits in groups of four.
#ifndef PLUGINS_LIB_DECIMAL_SCALES_H_
#define PLUGINS_LIB_DECIMAL_SCALES_H_

#include <algorithm>
#include <cstdint>

#include "plugins/lib/decimal/decimal.h"

namespace tenon::decimal {

// The n for which 10000^n <= |value| < 10000^(n+1); 0 for zero.
inline int64_t GroupWeight(const Decimal& value) {
  return value.is_zero() ? 0 : value.Exponent() >> 2;
}

// The scale that gives 16 significant digits to a result near 10^exponent.
inline int32_t InexactScale(int64_t exponent, int32_t operand_scale) {
  constexpr int64_t kSignificantDigits = 16;
  const int64_t scale = std::max<int64_t>(kSignificantDigits - exponent, operand_scale);
  return static_cast<int32_t>(std::min<int64_t>(scale, kMaxInexactScale));
}

}  // namespace tenon::decimal

#endif  // PLUGINS_LIB_DECIMAL_SCALES_H_
