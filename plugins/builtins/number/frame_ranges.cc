// in_range(value, base, offset, subtract, less) for numbers: whether `value` is at most (or,
// unless `less`, at least) `base` plus (or minus) `offset`. RANGE window frames call it.
#include <cmath>
#include <cstdint>

#include "plugins/builtins/number/numeric.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

bool BadOffset(Call& call) {
  return call.Fail(sqlstate::kInvalidPrecedingOrFollowingSize,
                   "invalid preceding or following size in window function");
}

template <typename Integer>
bool IntegerInRange(Call& call, Integer value, Integer base, int64_t offset, bool subtract,
                    bool less) {
  if (offset < 0) return BadOffset(call);
  const __int128 limit = subtract ? __int128{base} - offset : __int128{base} + offset;
  return less ? value <= limit : value >= limit;
}

// NaN sorts after all numbers, and an infinite distance from an infinity reaches every number.
template <typename Float>
bool FloatInRange(Call& call, Float value, Float base, double offset, bool subtract, bool less) {
  if (std::isnan(offset) || offset < 0) return BadOffset(call);
  if (std::isnan(value)) return std::isnan(base) || !less;
  if (std::isnan(base)) return less;
  const double limit = subtract ? base - offset : base + offset;
  return std::isnan(limit) || (less ? value <= limit : value >= limit);
}

bool NumericInRange(Call& call, BytesRef stored_value, BytesRef stored_base, BytesRef stored_offset,
                    bool subtract, bool less) {
  const Decimal value = ToDecimal(stored_value);
  const Decimal base = ToDecimal(stored_base);
  const Decimal offset = ToDecimal(stored_offset);
  if (offset.is_nan() || offset.sign() < 0) return BadOffset(call);
  if (value.is_nan()) return base.is_nan() || !less;
  if (base.is_nan()) return less;
  const DecimalOr limit = subtract ? decimal::Subtract(base, offset) : decimal::Add(base, offset);
  if (!limit.ok()) return call.Fail(limit.failure().sqlstate, limit.failure().message);
  if (limit->is_nan()) return true;
  return less ? Compare(value, *limit) <= 0 : Compare(value, *limit) >= 0;
}

constexpr ScalarRow kFunctions[] = {
    {"in_range", "(int2, int2, int8, bool, bool) -> bool", kImmutable,
     Kernel<IntegerInRange<int16_t>>},
    {"in_range", "(int4, int4, int8, bool, bool) -> bool", kImmutable,
     Kernel<IntegerInRange<int32_t>>},
    {"in_range", "(int8, int8, int8, bool, bool) -> bool", kImmutable,
     Kernel<IntegerInRange<int64_t>>},
    {"in_range", "(float4, float4, float8, bool, bool) -> bool", kImmutable,
     Kernel<FloatInRange<float>>},
    {"in_range", "(float8, float8, float8, bool, bool) -> bool", kImmutable,
     Kernel<FloatInRange<double>>},
    {"in_range", "(numeric, numeric, numeric, bool, bool) -> bool", kImmutable,
     Kernel<NumericInRange>},
};

}  // namespace

void RegisterFrameRanges(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::builtins
