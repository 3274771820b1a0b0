// Roots, powers and logarithms. Each is computed with guard digits and then rounded once.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>

#include "plugins/lib/decimal/decimal.h"
#include "plugins/lib/decimal/scales.h"

namespace tenon::decimal {
namespace {

constexpr int32_t kGuardDigits = 24;
constexpr double kMaxExpArgument = 6000;
constexpr double kMaxPowerLogarithm = 6020;

constexpr Failure kNegativeRoot{sqlstate::kInvalidArgumentForPowerFunction,
                                "cannot take square root of a negative number"};
constexpr Failure kZeroToNegativePower{sqlstate::kInvalidArgumentForPowerFunction,
                                       "zero raised to a negative power is undefined"};
constexpr Failure kComplexPower{
    sqlstate::kInvalidArgumentForPowerFunction,
    "a negative number raised to a non-integer power yields a complex result"};
constexpr Failure kLogOfZero{sqlstate::kInvalidArgumentForLogarithm,
                             "cannot take logarithm of zero"};
constexpr Failure kLogOfNegative{sqlstate::kInvalidArgumentForLogarithm,
                                 "cannot take logarithm of a negative number"};

Decimal One() { return Decimal(1); }

double Log10(const Decimal& value) { return value.coefficient().Log10() - value.scale(); }

// Saturates where `ToDouble` fails.
double Approximate(const Decimal& value) {
  if (const auto exact = value.ToDouble()) return *exact;
  return value.Exponent() < 0 ? 0 : value.sign() * HUGE_VAL;
}

// ln(x / 10^digits) * 10^digits, for an argument from 1 to 10. The last digits are inexact.
Integer FixedLn(Integer x, int32_t digits) {
  // Roots bring x near 1, where ln x = 2 (z + z^3/3 + z^5/5 + ...) with z = (x - 1) / (x + 1).
  // Each root doubles the error, which the extra digits absorb.
  const int roots = std::min(static_cast<int>(std::sqrt(digits)), 120);
  const int32_t extra_digits = roots / 3;
  const Integer one = Integer::PowerOfTen(digits + extra_digits);
  x = x.Shifted(extra_digits);
  for (int i = 0; i < roots; ++i) x = (x * one).SquareRoot();
  Integer power = (x - one) * one / (x + one);
  const Integer square = power * power / one;
  Integer sum;
  for (int64_t n = 1; power.sign() != 0; n += 2) {
    sum = sum + power / n;
    power = power * square / one;
  }
  return (sum * (Int128{2} << roots)).Shifted(-extra_digits);
}

// The logarithm of a positive value, good to this scale and carrying guard digits beyond it.
Decimal LnAt(const Decimal& value, int64_t scale) {
  const auto digits = static_cast<int32_t>(std::max<int64_t>(scale, 0) + kGuardDigits);
  const int64_t exponent = value.Exponent();
  Integer sum = FixedLn(value.coefficient().Shifted(digits - value.scale() - exponent), digits);
  if (exponent != 0) sum = sum + FixedLn(Integer::PowerOfTen(digits + 1), digits) * exponent;
  return Decimal(sum, digits);
}

// e to a power of at most a few thousand, rounded to this scale.
Decimal ExpAt(const Decimal& value, int32_t scale) {
  // e^x = (e^(x / 2^n))^(2^n), and the series converges quickly on the reduced argument.
  const double size = std::fabs(Approximate(value));
  const int halvings = 8 + (size < 1 ? 0 : std::ilogb(size) + 1);
  const auto whole_digits = static_cast<int32_t>(size * std::numbers::log10e);
  const int32_t digits = scale + (value.sign() > 0 ? whole_digits : 0) + kGuardDigits;
  const Integer one = Integer::PowerOfTen(digits);
  const Integer x = value.Abs().Rescaled(digits).coefficient() / (Int128{1} << halvings);
  Integer sum = one;
  Integer term = x;
  for (int64_t n = 2; term.sign() != 0; ++n) {
    sum = sum + term;
    term = term * x / one / n;
  }
  for (int i = 0; i < halvings; ++i) sum = sum * sum / one;
  const Decimal result(sum, digits);
  return value.sign() < 0 ? Quotient(One(), result, scale) : result.Rescaled(scale);
}

// About the power of ten of ln(value), for a positive value.
int64_t LnExponent(const Decimal& value) {
  const Decimal distance = (value - One()).Abs();
  if (Compare(distance, Decimal(1, 1)) <= 0) return distance.is_zero() ? 0 : distance.Exponent();
  return static_cast<int64_t>(std::log10(std::fabs(Log10(value) * std::numbers::ln10)));
}

// mantissa * 10^exponent, kept to a number of significant digits.
struct Floating {
  Integer mantissa;
  int64_t exponent;

  Floating Times(const Floating& other, int64_t digits) const {
    const Integer product = mantissa * other.mantissa;
    const int64_t excess = std::max<int64_t>(static_cast<int64_t>(product.Log10()) - digits, 0);
    return {product.Shifted(-excess), exponent + other.exponent + excess};
  }
};

DecimalOr IntegerPower(const Decimal& base, int64_t exponent, int32_t operand_scale) {
  const double size = base.is_zero() ? 0 : static_cast<double>(exponent) * Log10(base);
  if (size > kMaxIntegerDigits) return kOverflow;
  if (size + 1 < -kMaxInexactScale) return Decimal(0, kMaxInexactScale);
  const int32_t scale = InexactScale(static_cast<int64_t>(size), operand_scale);
  if (exponent == 0) return One().Rescaled(scale);
  if (base.is_zero()) return Decimal(0, scale);

  const int64_t digits = std::max<int64_t>(scale + static_cast<int64_t>(size), 0) + kGuardDigits;
  Floating square{base.coefficient(), -base.scale()};
  Floating product{1, 0};
  for (int64_t bits = std::abs(exponent); bits != 0; bits >>= 1) {
    if ((bits & 1) != 0) product = product.Times(square, digits);
    if (bits > 1) square = square.Times(square, digits);
  }
  const Decimal power = product.exponent >= 0
                            ? Decimal(product.mantissa.Shifted(product.exponent))
                            : Decimal(product.mantissa, static_cast<int32_t>(-product.exponent));
  return exponent < 0 ? Quotient(One(), power, scale) : power.Rescaled(scale);
}

// Both operands are finite and the base is positive.
DecimalOr RealPower(const Decimal& base, const Decimal& exponent) {
  const int64_t ln_exponent = LnExponent(base);
  const auto rough_scale = static_cast<int32_t>(std::max<int64_t>(8 - ln_exponent, 0));
  const Decimal rough_ln = LnAt(base, rough_scale).Rescaled(rough_scale);
  const double logarithm = Approximate((rough_ln * exponent).Rescaled(rough_scale));
  if (logarithm > kMaxPowerLogarithm) return kOverflow;
  if (logarithm < -kMaxPowerLogarithm) return Decimal(0, kMaxInexactScale);

  const auto size = static_cast<int64_t>(logarithm * std::numbers::log10e);
  const int32_t scale = InexactScale(size, std::max(base.scale(), exponent.scale()));
  if (rough_ln.is_zero()) return One().Rescaled(scale);
  const int64_t ln_scale = std::max<int64_t>(scale + size, 0) + exponent.Exponent();
  return ExpAt(LnAt(base, ln_scale) * exponent, scale);
}

bool IsOddInteger(const Decimal& value) {
  return value.IsInteger() && value.Rescaled(0).coefficient().is_odd();
}

// An operand is infinite, neither is NaN, and the result is real.
Decimal InfinitePower(const Decimal& base, const Decimal& exponent) {
  const int size = Compare(base.Abs(), One());
  if (size == 0 || exponent.is_zero()) return One();
  if ((size > 0) != (exponent.sign() > 0)) return {};
  return Decimal::Infinity(base.sign() < 0 && IsOddInteger(exponent) ? -1 : 1);
}

}  // namespace

Decimal SquareRootAt(const Decimal& value, int32_t scale) {
  const Integer radicand = value.coefficient().Shifted(2 * (scale + 1) - value.scale());
  return Decimal(radicand.SquareRoot(), scale + 1).Rescaled(scale);
}

DecimalOr SquareRoot(const Decimal& value) {
  if (value.sign() < 0) return kNegativeRoot;
  if (!value.is_finite()) return value;
  return SquareRootAt(value, InexactScale(2 * GroupWeight(value) + 1, value.scale()));
}

DecimalOr Exp(const Decimal& value) {
  if (!value.is_finite()) return value.sign() < 0 ? Decimal() : value;
  const double x = Approximate(value);
  if (x >= kMaxExpArgument) return kOverflow;
  if (x <= -kMaxExpArgument) return Decimal(0, kMaxInexactScale);
  return ExpAt(value, InexactScale(static_cast<int64_t>(x * std::numbers::log10e), value.scale()));
}

DecimalOr Ln(const Decimal& value) {
  if (value.sign() < 0) return kLogOfNegative;
  if (value.is_zero()) return kLogOfZero;
  if (!value.is_finite()) return value;
  const int32_t scale = InexactScale(LnExponent(value), value.scale());
  return LnAt(value, scale).Rescaled(scale);
}

DecimalOr Log(const Decimal& base, const Decimal& value) {
  if (base.is_nan() || value.is_nan()) return Decimal::NaN();
  if (base.sign() < 0 || value.sign() < 0) return kLogOfNegative;
  if (base.is_zero() || value.is_zero()) return kLogOfZero;
  if (base.is_infinite()) return value.is_infinite() ? Decimal::NaN() : Decimal();
  if (value.is_infinite()) return value;
  if (Compare(base, One()) == 0) return kDivisionByZero;
  const int64_t base_exponent = LnExponent(base);
  const int64_t size = LnExponent(value) - base_exponent;
  const int32_t scale = InexactScale(size, std::max(base.scale(), value.scale()));
  const int64_t ln_scale = scale + std::max<int64_t>(size, 0) - base_exponent;
  return Quotient(LnAt(value, ln_scale), LnAt(base, ln_scale), scale);
}

DecimalOr Power(const Decimal& base, const Decimal& exponent) {
  if (base.is_nan()) return exponent.is_zero() ? One() : base;
  if (exponent.is_nan()) return Compare(base, One()) == 0 ? One() : exponent;
  if (base.is_zero() && exponent.sign() < 0) return kZeroToNegativePower;
  if (base.sign() < 0 && exponent.is_finite() && !exponent.IsInteger()) return kComplexPower;
  if (!base.is_finite() || !exponent.is_finite()) return InfinitePower(base, exponent);

  const std::optional<int64_t> whole = exponent.IsInteger() ? exponent.ToInt64() : std::nullopt;
  if (whole && *whole == static_cast<int32_t>(*whole)) {
    return IntegerPower(base, *whole, std::max(base.scale(), exponent.scale()));
  }
  if (base.is_zero()) return Decimal(0, InexactScale(0, 0));
  DecimalOr power = RealPower(base.Abs(), exponent);
  if (power.ok() && base.sign() < 0 && IsOddInteger(exponent)) return power->Negated();
  return power;
}

}  // namespace tenon::decimal
