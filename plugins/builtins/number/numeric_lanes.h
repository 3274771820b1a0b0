// Numeric arithmetic on four rows at a time, where the processor has AVX2.
#ifndef PLUGINS_BUILTINS_NUMBER_NUMERIC_LANES_H_
#define PLUGINS_BUILTINS_NUMBER_NUMERIC_LANES_H_

#include <cstdint>

#include "tenon/vector.h"

namespace tenon::builtins {

enum class LaneOperation { kAdd, kSubtract, kMultiply };

// Computes the first of `rows`, none of which is NULL, and returns how many: perhaps none. It stops
// short of operands that are not small, addends of two scales, and factors past 31 bits.
uint32_t ComputeInLanes(LaneOperation operation, const Vector& a, const Vector& b, Rows rows,
                        Vector& result);

// Adds up the coefficients of the first of `rows`, for as long as they are of moderate size and
// have this scale. Returns how many rows that was, which may be none.
uint32_t SumInLanes(const Vector& values, Rows rows, uint32_t scale, int64_t& sum);

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_NUMBER_NUMERIC_LANES_H_
