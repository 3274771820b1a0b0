// Integers of any size: 128-bit arithmetic while it suffices, GMP beyond.
#ifndef PLUGINS_LIB_DECIMAL_INTEGER_H_
#define PLUGINS_LIB_DECIMAL_INTEGER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "plugins/lib/decimal/small_decimal.h"

namespace tenon::decimal {

// Immutable and cheap to copy. Callers bound the size of what they compute.
class Integer {
 public:
  Integer() = default;
  // `value` must not be the lowest Int128.
  Integer(Int128 value) : small_(value) {}  // NOLINT(google-explicit-constructor)

  // `digits` holds digits of this base and nothing else.
  static Integer FromDigits(std::string_view digits, int base = 10);
  // From the little-endian bytes of the magnitude.
  static Integer FromMagnitude(std::string_view bytes, bool negative);
  static Integer PowerOfTen(int64_t exponent);
  static Integer Factorial(uint32_t n);

  bool fits_int128() const { return big_ == nullptr; }
  bool fits_int64() const { return fits_int128() && small_ == static_cast<int64_t>(small_); }
  // The value, if it fits.
  Int128 int128() const { return small_; }
  int64_t int64() const { return static_cast<int64_t>(small_); }

  int sign() const { return (small_ > 0) - (small_ < 0); }
  bool is_odd() const;
  // The decimal digits of the magnitude; 0 for zero.
  int64_t DigitCount() const;
  // The magnitude's logarithm to base 10, about as exact as a double. Not for zero.
  double Log10() const;
  // The magnitude in decimal: "0" for zero.
  void AppendDigits(std::string& out) const;
  // The magnitude's little-endian bytes, less trailing zeros.
  void AppendMagnitude(std::string& out) const;

  Integer Abs() const { return sign() < 0 ? -*this : *this; }
  // Times 10^digits. A negative count truncates.
  Integer Shifted(int64_t digits) const;
  // Rounds half away from zero. `divisor` is not zero.
  Integer RoundedQuotient(const Integer& divisor) const;
  // Truncates. Not for a negative value.
  Integer SquareRoot() const;

  Integer operator-() const { return Integer() - *this; }
  friend Integer operator+(const Integer& a, const Integer& b);
  friend Integer operator-(const Integer& a, const Integer& b);
  friend Integer operator*(const Integer& a, const Integer& b);
  // Both truncate towards zero. `b` is not zero.
  friend Integer operator/(const Integer& a, const Integer& b);
  friend Integer operator%(const Integer& a, const Integer& b);
  friend Integer Gcd(const Integer& a, const Integer& b);
  // -1, 0 or 1.
  friend int Compare(const Integer& a, const Integer& b);

 private:
  class Big;
  class Operand;

  template <typename Computation>
  static Integer Compute(Computation computation);

  Int128 small_ = 0;                // The sign, while `big_` is set.
  std::shared_ptr<const Big> big_;  // Set only for a magnitude of 2^127 or more.
};

}  // namespace tenon::decimal

#endif  // PLUGINS_LIB_DECIMAL_INTEGER_H_
