// Decimals to and from text and binary floating point.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "plugins/lib/decimal/decimal.h"

namespace tenon::decimal {
namespace {

constexpr std::string_view kSpaces = " \t\n\v\f\r";

char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool IsWord(std::string_view text, std::string_view lower_word) {
  return std::equal(text.begin(), text.end(), lower_word.begin(), lower_word.end(),
                    [](char a, char b) { return Lower(a) == b; });
}

bool IsDigit(char c, int base) {
  if (c >= '0' && c <= '9') return c - '0' < base;
  return base == 16 && Lower(c) >= 'a' && Lower(c) <= 'f';
}

bool Consume(std::string_view& text, char lower) {
  if (text.empty() || Lower(text.front()) != lower) return false;
  text.remove_prefix(1);
  return true;
}

// True for a minus.
bool ConsumeSign(std::string_view& text) { return !Consume(text, '+') && Consume(text, '-'); }

// Moves leading digits, which single underscores may separate, to `digits`. Returns their count.
int64_t ConsumeDigits(std::string_view& text, int base, std::string& digits) {
  int64_t count = 0;
  for (; !text.empty(); text.remove_prefix(1), ++count) {
    if (count > 0 && text.size() > 1 && text[0] == '_' && IsDigit(text[1], base)) {
      text.remove_prefix(1);
    }
    if (!IsDigit(text.front(), base)) break;
    digits.push_back(text.front());
  }
  return count;
}

std::string_view WithoutLeadingZeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

DecimalOr ParseInBase(std::string_view text, int base) {
  std::string digits;
  Consume(text, '_');
  if (ConsumeDigits(text, base, digits) == 0 || !text.empty()) return kBadSyntax;
  if (WithoutLeadingZeros(digits).size() > size_t{4} * kMaxIntegerDigits) return kOverflow;
  return Decimal(Integer::FromDigits(digits, base));
}

DecimalOr ParseUnsigned(std::string_view text) {
  if (IsWord(text, "inf") || IsWord(text, "infinity")) return Decimal::Infinity();
  if (text.size() > 1 && text[0] == '0') {
    if (Lower(text[1]) == 'x') return ParseInBase(text.substr(2), 16);
    if (Lower(text[1]) == 'o') return ParseInBase(text.substr(2), 8);
    if (Lower(text[1]) == 'b') return ParseInBase(text.substr(2), 2);
  }
  std::string digits;
  ConsumeDigits(text, 10, digits);
  int64_t scale = Consume(text, '.') ? ConsumeDigits(text, 10, digits) : 0;
  if (digits.empty()) return kBadSyntax;
  if (Consume(text, 'e')) {
    const bool negative = ConsumeSign(text);
    std::string written;
    if (ConsumeDigits(text, 10, written) == 0) return kBadSyntax;
    int32_t exponent = 0;
    const auto parsed = std::from_chars(written.data(), written.data() + written.size(), exponent);
    if (parsed.ec != std::errc() || exponent > INT32_MAX / 2) return kOverflow;
    scale += negative ? exponent : -exponent;
  }
  if (!text.empty()) return kBadSyntax;
  const std::string_view significant = WithoutLeadingZeros(digits);
  if (scale > kMaxScale ||
      (!significant.empty() && std::ssize(significant) - scale > kMaxIntegerDigits)) {
    return kOverflow;
  }
  const Integer coefficient = Integer::FromDigits(significant);
  if (scale < 0) return Decimal(coefficient.Shifted(-scale));
  return Decimal(coefficient, static_cast<int32_t>(scale));
}

// Writes at most max(digits.size(), scale) + 3 bytes.
char* PlacePoint(bool negative, std::string_view digits, size_t scale, char* out) {
  if (negative) *out++ = '-';
  const size_t whole = digits.size() > scale ? digits.size() - scale : 0;
  if (whole == 0) *out++ = '0';
  out += digits.copy(out, whole);
  if (scale == 0) return out;
  *out++ = '.';
  out = std::fill_n(out, scale - (digits.size() - whole), '0');
  return out + digits.copy(out, scale, whole);
}

template <typename Float>
std::optional<Float> ToBinary(const Decimal& value) {
  using Limits = std::numeric_limits<Float>;
  if (value.is_nan()) return Limits::quiet_NaN();
  if (value.is_infinite()) return value.sign() * Limits::infinity();
  // Where both operands are exact, one division rounds correctly.
  constexpr Int128 kExactLimit = Int128{1} << Limits::digits;
  const Integer& coefficient = value.coefficient();
  if (value.scale() <= Limits::digits10 && coefficient.fits_int64() &&
      coefficient.int64() < kExactLimit && coefficient.int64() > -kExactLimit) {
    return static_cast<Float>(coefficient.int64()) /
           static_cast<Float>(static_cast<int64_t>(kPowersOfTen[value.scale()]));
  }
  const std::string text = value.ToString();
  Float result = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), result).ec != std::errc()) {
    return std::nullopt;
  }
  return result;
}

}  // namespace

std::optional<SmallDecimal> ParseSmall(std::string_view text) {
  const bool negative = ConsumeSign(text);
  if (text.size() > kInt64Digits + 1) return std::nullopt;
  uint64_t magnitude = 0;
  int32_t digits = 0;
  int32_t point = -1;
  for (const char c : text) {
    if (c >= '0' && c <= '9') {
      magnitude = magnitude * 10 + (c - '0');
      ++digits;
    } else if (c == '.' && point < 0) {
      point = digits;
    } else {
      return std::nullopt;
    }
  }
  if (digits == 0 || digits > kInt64Digits) return std::nullopt;
  const auto coefficient = static_cast<int64_t>(magnitude);
  return SmallDecimal{negative ? -coefficient : coefficient, point < 0 ? 0 : digits - point};
}

DecimalOr Parse(std::string_view text) {
  if (const auto small = ParseSmall(text)) return Decimal(*small);
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  text = text.substr(0, text.find_last_not_of(kSpaces) + 1);
  if (IsWord(text, "nan")) return Decimal::NaN();
  const bool negative = ConsumeSign(text);
  DecimalOr magnitude = ParseUnsigned(text);
  return negative && magnitude.ok() ? magnitude->Negated() : magnitude;
}

char* WriteText(SmallDecimal value, char* out) {
  std::array<char, 20> buffer;
  const char* end = std::to_chars(buffer.begin(), buffer.end(), value.coefficient).ptr;
  const bool negative = value.coefficient < 0;
  return PlacePoint(negative, {buffer.data() + (negative ? 1 : 0), end}, value.scale, out);
}

void Decimal::AppendText(std::string& out) const {
  if (!is_finite()) {
    out += is_nan() ? "NaN" : (sign() < 0 ? "-Infinity" : "Infinity");
  } else if (const auto small = ToSmall()) {
    std::array<char, kMaxSmallTextBytes> buffer;
    out.append(buffer.data(), WriteText(*small, buffer.data()));
  } else {
    std::string digits;
    coefficient_.AppendDigits(digits);
    const size_t start = out.size();
    out.resize(start + std::max<size_t>(digits.size(), scale_) + 3);
    out.resize(PlacePoint(sign() < 0, digits, scale_, out.data() + start) - out.data());
  }
}

std::string Decimal::ToString() const {
  std::string text;
  AppendText(text);
  return text;
}

Decimal Decimal::FromDouble(double value, int digits) {
  if (std::isnan(value)) return NaN();
  std::array<char, 32> buffer;
  const char* end =
      std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::general, digits).ptr;
  return *Parse({buffer.data(), end});
}

std::optional<double> Decimal::ToDouble() const { return ToBinary<double>(*this); }

std::optional<float> Decimal::ToFloat() const { return ToBinary<float>(*this); }

}  // namespace tenon::decimal
