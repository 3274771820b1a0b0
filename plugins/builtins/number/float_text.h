// float4 and float8 to and from text.
#ifndef PLUGINS_BUILTINS_NUMBER_FLOAT_TEXT_H_
#define PLUGINS_BUILTINS_NUMBER_FLOAT_TEXT_H_

#include <array>
#include <string_view>

#include "plugins/builtins/number/integer_codec.h"

namespace tenon::builtins {

using FloatText = std::array<char, 32>;

// Takes what strtod does, with spaces around it. Underflow to zero is out of range.
template <typename Float>
ParseOutcome ParseFloat(std::string_view text, Float& value);

// With `extra_digits` above 0, the fewest digits that are nearer to `value` than to any other
// float; otherwise the type's reliable digits plus `extra_digits`.
template <typename Float>
std::string_view FormatFloat(Float value, int extra_digits, FloatText& buffer);

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_NUMBER_FLOAT_TEXT_H_
