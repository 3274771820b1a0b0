// Exact decimals with the range, scales and rounding of SQL's `numeric`. The stored form, and
// faster arithmetic on values of up to 18 digits, are in small_decimal.h.
#ifndef PLUGINS_LIB_DECIMAL_DECIMAL_H_
#define PLUGINS_LIB_DECIMAL_DECIMAL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "plugins/lib/decimal/integer.h"
#include "plugins/lib/decimal/small_decimal.h"
#include "tenon/sqlstate.h"

namespace tenon::decimal {

inline constexpr int32_t kMaxScale = 16383;
inline constexpr int32_t kMaxIntegerDigits = 131072;
inline constexpr int32_t kMaxInexactScale = 1000;  // Of a quotient, root, power or logarithm.

struct Failure {
  const char* sqlstate;
  const char* message;
};

inline constexpr Failure kOverflow{sqlstate::kNumericValueOutOfRange,
                                   "value overflows numeric format"};
inline constexpr Failure kFieldOverflow{sqlstate::kNumericValueOutOfRange,
                                        "numeric field overflow"};
inline constexpr Failure kDivisionByZero{sqlstate::kDivisionByZero, "division by zero"};
inline constexpr Failure kBadSyntax{sqlstate::kInvalidTextRepresentation,
                                    "invalid input syntax for type numeric"};

enum class Rounding { kHalfAwayFromZero, kTowardsZero, kFloor, kCeiling };

// coefficient / 10^scale, an infinity or NaN. The scale is the count of digits shown after the
// point. Immutable and cheap to copy; allocates only past 38 digits.
class Decimal {
 public:
  // In ascending order.
  enum class Kind : uint8_t { kMinusInfinity, kFinite, kInfinity, kNaN };

  Decimal() = default;
  // `scale` is not negative.
  explicit Decimal(Integer coefficient, int32_t scale = 0)
      : coefficient_(std::move(coefficient)), scale_(scale) {}
  explicit Decimal(SmallDecimal small) : coefficient_(small.coefficient), scale_(small.scale) {}

  static Decimal NaN() { return Decimal(Kind::kNaN); }
  static Decimal Infinity(int sign = 1) {
    return Decimal(sign < 0 ? Kind::kMinusInfinity : Kind::kInfinity);
  }
  // Rounded to this many significant digits: 15 for SQL's float8, 6 for float4.
  static Decimal FromDouble(double value, int digits = 15);
  // `stored` must be well formed.
  static Decimal FromStored(std::string_view stored);
  static Decimal FromStored(const Bytes& stored) {
    return IsSmall(stored) ? Decimal(LoadSmall(stored)) : FromStored(View(stored));
  }

  Kind kind() const { return kind_; }
  bool is_finite() const { return kind_ == Kind::kFinite; }
  bool is_nan() const { return kind_ == Kind::kNaN; }
  bool is_infinite() const { return !is_finite() && !is_nan(); }
  bool is_zero() const { return is_finite() && coefficient_.sign() == 0; }
  // -1, 0 or 1; 0 for NaN.
  int sign() const {
    return is_infinite() ? (kind_ == Kind::kInfinity ? 1 : -1) : coefficient_.sign();
  }
  // Both are 0 unless the value is finite.
  const Integer& coefficient() const { return coefficient_; }
  int32_t scale() const { return scale_; }

  // The n for which 10^n <= |value| < 10^(n+1). Only for a finite value other than zero.
  int64_t Exponent() const { return coefficient_.DigitCount() - scale_ - 1; }
  // Whether the value is finite and has no fraction.
  bool IsInteger() const;

  std::optional<SmallDecimal> ToSmall() const {
    if (!is_finite() || !coefficient_.fits_int64() || scale_ > kMaxSmallScale) return std::nullopt;
    return SmallDecimal{coefficient_.int64(), scale_};
  }
  // Rounds half away from zero. Empty if that does not fit, or the value is not finite.
  std::optional<int64_t> ToInt64() const;
  // The nearest one. Empty if a finite value overflows, or one that is not zero becomes zero.
  std::optional<double> ToDouble() const;
  std::optional<float> ToFloat() const;

  // The value must be in range, as every `DecimalOr` is.
  void AppendStored(std::string& out) const;
  // Without an exponent, as SQL shows it.
  void AppendText(std::string& out) const;
  std::string ToString() const;
  // Bytes that compare as the values do: prefix-free, equal for equal values, and NaN last.
  void AppendKey(std::string& out) const;

  Decimal Negated() const;
  Decimal Abs() const { return sign() < 0 ? Negated() : *this; }
  // With no trailing zeros after the point.
  Decimal Trimmed() const;
  // To this many digits after the point, or before it if negative. Does not check the range.
  Decimal Rescaled(int32_t scale, Rounding rounding = Rounding::kHalfAwayFromZero) const;

 private:
  explicit Decimal(Kind kind) : kind_(kind) {}

  Integer coefficient_;
  int32_t scale_ = 0;
  Kind kind_ = Kind::kFinite;
};

// A decimal within numeric's range, or the reason why there is none.
class [[nodiscard]] DecimalOr {
 public:
  // Holds kOverflow if `value` is out of range.
  DecimalOr(Decimal value);  // NOLINT(google-explicit-constructor)
  // `failure` is a constant.
  DecimalOr(const Failure& failure) : failure_(&failure) {}  // NOLINT(google-explicit-constructor)

  bool ok() const { return failure_ == nullptr; }
  const Failure& failure() const { return *failure_; }
  const Decimal& operator*() const { return value_; }
  const Decimal* operator->() const { return &value_; }

 private:
  Decimal value_;
  const Failure* failure_ = nullptr;
};

// Reads all that SQL's numeric input takes: surrounding spaces, exponents, underscores, 0x, 0o and
// 0b, NaN and infinities. Fails with kBadSyntax or kOverflow.
DecimalOr Parse(std::string_view text);
// The quick way for a sign, up to 18 digits and a point. Empty for all else, valid or not.
std::optional<SmallDecimal> ParseSmall(std::string_view text);

inline constexpr size_t kMaxSmallTextBytes = kMaxSmallScale + 3;
inline constexpr size_t kMaxSmallKeyBytes = 14;
// As `AppendText` and `AppendKey`. Both return the end of what they wrote.
char* WriteText(SmallDecimal value, char* out);
char* WriteKey(SmallDecimal value, char* out);

// -1, 0 or 1. NaN equals itself and is above all else.
int Compare(const Decimal& a, const Decimal& b);

inline int CompareStored(const Bytes& a, const Bytes& b) {
  if (IsSmall(a) && IsSmall(b)) {
    SmallDecimal x = LoadSmall(a);
    SmallDecimal y = LoadSmall(b);
    if (AlignScales(x, y)) return (x.coefficient > y.coefficient) - (x.coefficient < y.coefficient);
  }
  return Compare(Decimal::FromStored(View(a)), Decimal::FromStored(View(b)));
}

// Exact, and not checked against numeric's range: for the steps of a longer computation.
Decimal operator+(const Decimal& a, const Decimal& b);
Decimal operator-(const Decimal& a, const Decimal& b);
Decimal operator*(const Decimal& a, const Decimal& b);

DecimalOr Add(const Decimal& a, const Decimal& b);
DecimalOr Subtract(const Decimal& a, const Decimal& b);
DecimalOr Multiply(const Decimal& a, const Decimal& b);
// Rounds to at least 16 significant digits, and no fewer decimals than either operand has.
DecimalOr Divide(const Decimal& a, const Decimal& b);
// The integer part of the quotient, and what that leaves.
DecimalOr DivideTruncated(const Decimal& a, const Decimal& b);
DecimalOr Modulo(const Decimal& a, const Decimal& b);
DecimalOr Gcd(const Decimal& a, const Decimal& b);
DecimalOr Lcm(const Decimal& a, const Decimal& b);

// The scale that `Divide` chooses, and the rounded quotient at any scale that is not negative.
// Both operands are finite and `b` is not zero.
int32_t DivisionScale(const Decimal& a, const Decimal& b);
Decimal Quotient(const Decimal& a, const Decimal& b, int32_t scale);

// `Rescaled`, for any scale that a client may give.
DecimalOr Round(const Decimal& value, int32_t scale,
                Rounding rounding = Rounding::kHalfAwayFromZero);
// Coerces to numeric(precision, scale). Fails with kFieldOverflow.
DecimalOr Constrain(const Decimal& value, int32_t precision, int32_t scale);

// These choose their scale much as `Divide` does.
DecimalOr SquareRoot(const Decimal& value);
DecimalOr Exp(const Decimal& value);
DecimalOr Ln(const Decimal& value);
DecimalOr Log(const Decimal& base, const Decimal& value);
DecimalOr Power(const Decimal& base, const Decimal& exponent);
// The rounded root of a finite value that is not negative, at a scale that is not negative.
Decimal SquareRootAt(const Decimal& value, int32_t scale);

}  // namespace tenon::decimal

#endif  // PLUGINS_LIB_DECIMAL_DECIMAL_H_
