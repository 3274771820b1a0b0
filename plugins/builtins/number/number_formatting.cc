// to_char and to_number for numbers.
#include <charconv>
#include <cmath>
#include <limits>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/number/number_picture.h"
#include "plugins/builtins/number/numeric.h"
#include "plugins/builtins/string/utf8.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

using Token = NumberPicture::Token;

constexpr size_t kMaxFormatBytes = 16000;

std::string Printed(double value, std::chars_format format, int32_t precision) {
  std::string text(std::numeric_limits<double>::max_exponent10 + precision + 8, '\0');
  text.resize(std::to_chars(text.data(), text.data() + text.size(), value, format, precision).ptr -
              text.data());
  return text;
}

std::string Scientific(const Decimal& value, int32_t precision) {
  const int64_t exponent = value.is_zero() ? 0 : value.Exponent();
  const Decimal mantissa(value.coefficient(), static_cast<int32_t>(value.scale() + exponent));
  return Cat(mantissa.Rescaled(precision).ToString(), exponent < 0 ? "e-" : "e+",
             std::abs(exponent) < 10 ? "0" : "", std::abs(exponent));
}

// Keeps the last format parsed.
class Formatter {
 public:
  std::string FromNumeric(Call& call, BytesRef value, std::string_view format) {
    return Prepare(call, format) ? Format(ToDecimal(value)) : "";
  }

  template <typename T>
  std::string FromInteger(Call& call, T value, std::string_view format) {
    if (!Prepare(call, format)) return {};
    if (sizeof(T) < sizeof(int64_t) && picture_.Has(Token::kScientific)) {
      return FromFloat(call, static_cast<double>(value), format);
    }
    const Decimal number(value);
    if (const auto shifted = Shifted(number).ToInt64();
        !shifted || *shifted != static_cast<T>(*shifted)) {
      return OutOfRange(call, kSqlName<T>);
    }
    return Format(number);
  }

  // Shows no more digits than the type is sure of.
  template <typename T>
  std::string FromFloat(Call& call, T value, std::string_view format) {
    if (!Prepare(call, format)) return {};
    if (picture_.Has(Token::kRoman)) return Format(Decimal::FromDouble(std::rint(value)));
    if (picture_.Has(Token::kScientific)) {
      if (!std::isfinite(value)) return Format(Decimal::NaN());
      return Aligned(Printed(value, std::chars_format::scientific, picture_.fraction_digits));
    }
    value *= static_cast<T>(std::pow(10.0, picture_.shift_digits));
    const bool finite = std::isfinite(value);
    const std::string whole = finite ? Printed(std::fabs(value), std::chars_format::fixed, 0)
                                     : Decimal::FromDouble(std::fabs(value)).ToString();
    const int32_t digits =
        std::clamp(std::numeric_limits<T>::digits10 - static_cast<int32_t>(whole.size()), 0,
                   picture_.fraction_digits);
    return FillPicture(picture_,
                       finite ? Printed(value, std::chars_format::fixed, digits)
                              : Decimal::FromDouble(value).ToString(),
                       digits);
  }

  Bytes ToNumber(Call& call, std::string_view text, std::string_view format) {
    if (format.empty()) return call.Null();
    if (!Prepare(call, format)) return {};
    if (picture_.Has(Token::kScientific)) {
      return call.Fail(sqlstate::kFeatureNotSupported, "\"EEEE\" not supported for input");
    }
    const std::optional<std::string> digits = ReadPicture(picture_, text);
    if (!digits) return call.Fail(sqlstate::kInvalidTextRepresentation, "invalid Roman numeral");
    const DecimalOr number = decimal::Parse(*digits);
    if (!number.ok()) return BadSyntax(call, "numeric", *digits);
    if (picture_.Has(Token::kRoman)) return NumericResult(call, number);
    const int32_t precision = picture_.whole_digits + picture_.shift_digits + number->scale();
    const DecimalOr fitted = Constrain(*number, precision, number->scale());
    if (!fitted.ok() || !picture_.Has(Token::kShift)) return NumericResult(call, fitted);
    return NumericResult(call,
                         Multiply(*fitted, *Power(Decimal(10), Decimal(-picture_.shift_digits))));
  }

 private:
  bool Prepare(Call& call, std::string_view format) {
    if (format.size() > kMaxFormatBytes)
      return call.Fail(sqlstate::kProgramLimitExceeded, "format string is too long");
    if (format != format_) {
      problem_ = picture_.Parse(format);
      format_ = format;
    }
    if (problem_ != nullptr) return call.Fail(sqlstate::kSyntaxError, problem_);
    return true;
  }

  Decimal Shifted(const Decimal& value) const {
    return value * Decimal(decimal::Integer::PowerOfTen(picture_.shift_digits));
  }

  static std::string Aligned(const std::string& number) {
    return number.starts_with('-') ? number : ' ' + number;
  }

  std::string Format(const Decimal& value) const {
    const int32_t digits = picture_.fraction_digits;
    if (picture_.Has(Token::kRoman)) return Roman(RomanNumeral(value.ToInt64().value_or(0)));
    if (!picture_.Has(Token::kScientific)) {
      return FillPicture(picture_, Shifted(value).Rescaled(digits).ToString(), digits);
    }
    if (value.is_finite()) return Aligned(Scientific(value, digits));
    return Cat(' ', std::string(picture_.whole_digits, '#'), '.', std::string(digits + 4, '#'));
  }

  std::string Roman(const std::string& numeral) const {
    std::string out;
    for (const NumberPicture::Item& item : picture_.items) {
      if (item.token == Token::kLiteral) out += item.text;
      if (item.token != Token::kRoman) continue;
      if (!picture_.Has(Token::kCompact)) out.append(RomanNumeral(0).size() - numeral.size(), ' ');
      out += item.text == "rn" ? Lowercase(numeral) : numeral;
    }
    return out;
  }

  std::string format_;
  NumberPicture picture_;
  const char* problem_ = nullptr;
};

constexpr ScalarRow kFunctions[] = {
    {"to_char", "(numeric, text) -> text", kStable, Kernel<&Formatter::FromNumeric>},
    {"to_char", "(int4, text) -> text", kStable, Kernel<&Formatter::FromInteger<int32_t>>},
    {"to_char", "(int8, text) -> text", kStable, Kernel<&Formatter::FromInteger<int64_t>>},
    {"to_char", "(float4, text) -> text", kStable, Kernel<&Formatter::FromFloat<float>>},
    {"to_char", "(float8, text) -> text", kStable, Kernel<&Formatter::FromFloat<double>>},
    {"to_number", "(text, text) -> numeric", kStable, Kernel<&Formatter::ToNumber>},
};

}  // namespace

void RegisterNumberFormatting(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::builtins
