// Floating-point arithmetic that reports overflow and underflow.
#ifndef PLUGINS_BUILTINS_NUMBER_FLOAT_CHECKS_H_
#define PLUGINS_BUILTINS_NUMBER_FLOAT_CHECKS_H_

#include <cmath>

#include "tenon/call.h"

namespace tenon::builtins {

inline Failure FloatOverflow(Call& call) {
  return call.Fail(sqlstate::kNumericValueOutOfRange, "value out of range: overflow");
}

inline Failure FloatUnderflow(Call& call) {
  return call.Fail(sqlstate::kNumericValueOutOfRange, "value out of range: underflow");
}

// `result`, unless it is an infinity or a zero that the operands do not account for.
template <typename Float>
Float CheckFloat(Call& call, Float result, bool may_be_infinite, bool may_be_zero = true) {
  if (std::isinf(result) && !may_be_infinite) return FloatOverflow(call);
  if (result == 0 && !may_be_zero) return FloatUnderflow(call);
  return result;
}

template <typename Float>
Float AddFloats(Call& call, Float a, Float b) {
  return CheckFloat(call, a + b, std::isinf(a) || std::isinf(b));
}

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_NUMBER_FLOAT_CHECKS_H_
