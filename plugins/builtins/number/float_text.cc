#include "plugins/builtins/number/float_text.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>

#include "plugins/builtins/common/ascii.h"
#include "plugins/lib/decimal/decimal.h"

namespace tenon::builtins {
namespace {

template <typename Float, typename... Format>
std::string_view Print(FloatText& buffer, Float value, Format... format) {
  return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, format...).ptr};
}

decimal::Decimal ExactInteger(long double value) {
  std::array<char, std::numeric_limits<double>::max_exponent10 + 4> buffer;
  const auto end = std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::fixed, 0);
  return *decimal::Parse({buffer.data(), end.ptr});
}

// Whether `text` is nearer to a large `value` than to both of its neighbours.
template <typename Float>
bool IsStrictlyNearest(std::string_view text, Float value) {
  const long double below = std::nextafter(value, Float{0});
  long double above = std::nextafter(value, value * 2);
  if (std::isinf(above)) above = value + (value - below);
  const decimal::Decimal written = *decimal::Parse(text);
  return Compare(written, ExactInteger((value + below) / 2)) *
             Compare(written, ExactInteger((value + above) / 2)) <
         0;
}

template <typename Float>
std::string_view Shortest(Float value, FloatText& buffer) {
  using Limits = std::numeric_limits<Float>;
  constexpr auto kFixedLimit = static_cast<Float>(decimal::kPowersOfTen[Limits::digits10]);
  const Float size = std::fabs(value);
  if (size == 0 || (size >= static_cast<Float>(1e-4) && size < kFixedLimit)) {
    return Print(buffer, value, std::chars_format::fixed);
  }
  std::string_view text = Print(buffer, value, std::chars_format::scientific);
  // to_chars may give a number halfway to the next float, which only ties-to-even reads back.
  if (size <= std::ldexp(Float{2}, Limits::digits)) return text;
  auto digits =
      static_cast<int>(std::count_if(text.begin(), text.begin() + text.find('e'), IsDigit));
  for (; digits < Limits::max_digits10 && !IsStrictlyNearest(text, value); ++digits) {
    text = Print(buffer, value, std::chars_format::scientific, digits);
  }
  return text;
}

}  // namespace

template <typename Float>
ParseOutcome ParseFloat(std::string_view text, Float& value) {
  const auto plain = std::from_chars(text.data(), text.data() + text.size(), value);
  if (plain.ec == std::errc() && plain.ptr == text.data() + text.size()) return ParseOutcome::kOk;

  const std::string trimmed(TrimSpaces(text));
  char* end = nullptr;
  errno = 0;
  if constexpr (std::is_same_v<Float, float>) {
    value = std::strtof(trimmed.c_str(), &end);
  } else {
    value = std::strtod(trimmed.c_str(), &end);
  }
  if (errno == ERANGE && (value == 0 || std::isinf(value))) return ParseOutcome::kOutOfRange;
  const bool whole = !trimmed.empty() && end == trimmed.data() + trimmed.size();
  return whole ? ParseOutcome::kOk : ParseOutcome::kBadSyntax;
}

template <typename Float>
std::string_view FormatFloat(Float value, int extra_digits, FloatText& buffer) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  if (extra_digits > 0) return Shortest(value, buffer);
  return Print(buffer, value, std::chars_format::general,
               std::max(std::numeric_limits<Float>::digits10 + extra_digits, 1));
}

template ParseOutcome ParseFloat(std::string_view, float&);
template ParseOutcome ParseFloat(std::string_view, double&);
template std::string_view FormatFloat(float, int, FloatText&);
template std::string_view FormatFloat(double, int, FloatText&);

}  // namespace tenon::builtins
