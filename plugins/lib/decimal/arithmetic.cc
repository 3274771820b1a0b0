// Comparison, rounding and the exact operations.
#include <algorithm>

#include "plugins/lib/decimal/decimal.h"
#include "plugins/lib/decimal/scales.h"

namespace tenon::decimal {
namespace {

// The coefficient that `value` has at a scale not below its own.
Integer CoefficientAt(const Decimal& value, int32_t scale) {
  return value.coefficient().Shifted(scale - value.scale());
}

int32_t CommonScale(const Decimal& a, const Decimal& b) { return std::max(a.scale(), b.scale()); }

// The quotient where an operand is not finite or the divisor is zero; otherwise empty.
std::optional<DecimalOr> SpecialQuotient(const Decimal& a, const Decimal& b) {
  if (a.is_nan() || b.is_nan()) return Decimal::NaN();
  if (b.is_zero()) return kDivisionByZero;
  if (a.is_infinite()) {
    return b.is_infinite() ? Decimal::NaN() : Decimal::Infinity(a.sign() * b.sign());
  }
  if (b.is_infinite()) return Decimal();
  return std::nullopt;
}

int64_t LeadingGroup(const Decimal& value) {
  return value.coefficient().Abs().Shifted(-value.scale() - 4 * GroupWeight(value)).int64();
}

}  // namespace

DecimalOr::DecimalOr(Decimal value) : value_(std::move(value)) {
  if (value_.scale() > kMaxScale ||
      (!value_.coefficient().fits_int128() &&
       value_.coefficient().Log10() - value_.scale() > kMaxIntegerDigits - 1 &&
       value_.Exponent() >= kMaxIntegerDigits)) {
    failure_ = &kOverflow;
  }
}

bool Decimal::IsInteger() const {
  return is_finite() && (coefficient_ % Integer::PowerOfTen(scale_)).sign() == 0;
}

std::optional<int64_t> Decimal::ToInt64() const {
  if (!is_finite()) return std::nullopt;
  const Integer rounded = Rescaled(0).coefficient_;
  return rounded.fits_int64() ? std::optional(rounded.int64()) : std::nullopt;
}

Decimal Decimal::Negated() const {
  if (is_finite()) return Decimal(-coefficient_, scale_);
  return is_nan() ? *this : Infinity(-sign());
}

Decimal Decimal::Trimmed() const {
  if (!is_finite() || scale_ == 0) return *this;
  if (is_zero()) return {};
  std::string digits;
  coefficient_.AppendDigits(digits);
  const auto zeros = static_cast<int32_t>(digits.size() - 1 - digits.find_last_not_of('0'));
  return Rescaled(std::max(scale_ - zeros, 0));
}

Decimal Decimal::Rescaled(int32_t scale, Rounding rounding) const {
  if (!is_finite()) return *this;
  if (scale >= scale_) return Decimal(CoefficientAt(*this, scale), scale);
  const Integer unit = Integer::PowerOfTen(scale_ - scale);
  Integer units = rounding == Rounding::kHalfAwayFromZero ? coefficient_.RoundedQuotient(unit)
                                                          : coefficient_ / unit;
  if (rounding == (sign() < 0 ? Rounding::kFloor : Rounding::kCeiling) &&
      (coefficient_ % unit).sign() != 0) {
    units = units + sign();
  }
  return scale < 0 ? Decimal(units.Shifted(-scale)) : Decimal(units, scale);
}

int Compare(const Decimal& a, const Decimal& b) {
  if (a.kind() != b.kind()) return a.kind() < b.kind() ? -1 : 1;
  if (a.sign() != b.sign()) return a.sign() < b.sign() ? -1 : 1;
  const int32_t scale = CommonScale(a, b);
  return Compare(CoefficientAt(a, scale), CoefficientAt(b, scale));
}

Decimal operator+(const Decimal& a, const Decimal& b) {
  if (a.is_finite() && b.is_finite()) {
    const int32_t scale = CommonScale(a, b);
    return Decimal(CoefficientAt(a, scale) + CoefficientAt(b, scale), scale);
  }
  if (a.is_finite()) return b;
  return b.is_finite() || a.kind() == b.kind() ? a : Decimal::NaN();
}

Decimal operator-(const Decimal& a, const Decimal& b) { return a + b.Negated(); }

Decimal operator*(const Decimal& a, const Decimal& b) {
  if (a.is_finite() && b.is_finite()) {
    return Decimal(a.coefficient() * b.coefficient(), a.scale() + b.scale());
  }
  const int sign = a.sign() * b.sign();
  return sign == 0 ? Decimal::NaN() : Decimal::Infinity(sign);
}

DecimalOr Add(const Decimal& a, const Decimal& b) { return a + b; }

DecimalOr Subtract(const Decimal& a, const Decimal& b) { return a - b; }

DecimalOr Multiply(const Decimal& a, const Decimal& b) {
  Decimal product = a * b;
  return product.scale() > kMaxScale ? product.Rescaled(kMaxScale) : std::move(product);
}

int32_t DivisionScale(const Decimal& a, const Decimal& b) {
  int64_t weight = GroupWeight(a) - GroupWeight(b);
  if (LeadingGroup(a) <= LeadingGroup(b)) --weight;
  return InexactScale(4 * weight, CommonScale(a, b));
}

Decimal Quotient(const Decimal& a, const Decimal& b, int32_t scale) {
  const int64_t shift = int64_t{scale} + b.scale() - a.scale();
  const Integer dividend = a.coefficient().Shifted(std::max<int64_t>(shift, 0));
  return Decimal(dividend.RoundedQuotient(b.coefficient().Shifted(std::max<int64_t>(-shift, 0))),
                 scale);
}

DecimalOr Divide(const Decimal& a, const Decimal& b) {
  if (auto special = SpecialQuotient(a, b)) return *special;
  return Quotient(a, b, DivisionScale(a, b));
}

DecimalOr DivideTruncated(const Decimal& a, const Decimal& b) {
  if (auto special = SpecialQuotient(a, b)) return *special;
  const int32_t scale = CommonScale(a, b);
  return Decimal(CoefficientAt(a, scale) / CoefficientAt(b, scale));
}

DecimalOr Modulo(const Decimal& a, const Decimal& b) {
  if (a.is_nan() || b.is_nan()) return Decimal::NaN();
  if (b.is_zero()) return kDivisionByZero;
  if (a.is_infinite()) return Decimal::NaN();
  if (b.is_infinite()) return a;
  const int32_t scale = CommonScale(a, b);
  return Decimal(CoefficientAt(a, scale) % CoefficientAt(b, scale), scale);
}

DecimalOr Gcd(const Decimal& a, const Decimal& b) {
  if (!a.is_finite() || !b.is_finite()) return Decimal::NaN();
  const int32_t scale = CommonScale(a, b);
  return Decimal(Gcd(CoefficientAt(a, scale), CoefficientAt(b, scale)), scale);
}

DecimalOr Lcm(const Decimal& a, const Decimal& b) {
  if (!a.is_finite() || !b.is_finite()) return Decimal::NaN();
  const int32_t scale = CommonScale(a, b);
  if (a.is_zero() || b.is_zero()) return Decimal(0, scale);
  const Integer x = CoefficientAt(a, scale);
  const Integer y = CoefficientAt(b, scale);
  return Decimal((x / Gcd(x, y) * y).Abs(), scale);
}

DecimalOr Round(const Decimal& value, int32_t scale, Rounding rounding) {
  return value.Rescaled(std::clamp(scale, -kMaxIntegerDigits - 1, kMaxScale), rounding);
}

DecimalOr Constrain(const Decimal& value, int32_t precision, int32_t scale) {
  if (value.is_infinite()) return kFieldOverflow;
  Decimal rounded = value.Rescaled(scale);
  if (rounded.sign() != 0 && rounded.Exponent() >= precision - scale) return kFieldOverflow;
  return rounded;
}

}  // namespace tenon::decimal
