#include "plugins/lib/decimal/integer.h"

#include <gmp.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace tenon::decimal {
namespace {

constexpr Int128 kLowest = static_cast<Int128>(Uint128{1} << 127);
constexpr size_t kMagnitudeBits = 127;

Uint128 Magnitude(Int128 value) { return value < 0 ? -value : value; }

}  // namespace

class Integer::Big {
 public:
  Big() { mpz_init(value_); }
  Big(const Big&) = delete;
  Big& operator=(const Big&) = delete;
  ~Big() { mpz_clear(value_); }

  mpz_ptr get() { return value_; }
  mpz_srcptr get() const { return value_; }

 private:
  mpz_t value_;
};

// Shows any Integer to GMP without allocating.
class Integer::Operand {
 public:
  explicit Operand(const Integer& value) {
    if (value.big_ != nullptr) {
      pointer_ = value.big_->get();
      return;
    }
    static_assert(sizeof limbs_ == sizeof(Uint128));
    Store(limbs_.data(), Magnitude(value.small_));
    pointer_ = mpz_roinit_n(view_, limbs_.data(), value.small_ < 0 ? -2 : 2);
  }
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;

  mpz_srcptr operator*() const { return pointer_; }

 private:
  std::array<mp_limb_t, 2> limbs_{};
  mpz_t view_{};
  mpz_srcptr pointer_;
};

template <typename Computation>
Integer Integer::Compute(Computation computation) {
  auto big = std::make_shared<Big>();
  computation(big->get());
  Integer result(mpz_sgn(big->get()));
  if (mpz_sizeinbase(big->get(), 2) > kMagnitudeBits) {
    result.big_ = std::move(big);
  } else {
    result.small_ *= Int128{mpz_getlimbn(big->get(), 1)} << 64 | mpz_getlimbn(big->get(), 0);
  }
  return result;
}

Integer Integer::FromDigits(std::string_view digits, int base) {
  if (base == 10 && digits.size() <= kInt128Digits) {
    Int128 value = 0;
    for (const char digit : digits) value = value * 10 + (digit - '0');
    return value;
  }
  return Compute([&](mpz_ptr out) { mpz_set_str(out, std::string(digits).c_str(), base); });
}

Integer Integer::FromMagnitude(std::string_view bytes, bool negative) {
  if (bytes.size() < sizeof(Int128)) {
    Int128 value = 0;
    std::memcpy(&value, bytes.data(), bytes.size());
    return negative ? -value : value;
  }
  return Compute([&](mpz_ptr out) {
    mpz_import(out, bytes.size(), -1, 1, 0, 0, bytes.data());
    if (negative) mpz_neg(out, out);
  });
}

Integer Integer::PowerOfTen(int64_t exponent) {
  if (exponent <= kInt128Digits) return kPowersOfTen[exponent];
  return Compute([&](mpz_ptr out) { mpz_ui_pow_ui(out, 10, exponent); });
}

Integer Integer::Factorial(uint32_t n) {
  return Compute([&](mpz_ptr out) { mpz_fac_ui(out, n); });
}

bool Integer::is_odd() const {
  return fits_int128() ? (small_ & 1) != 0 : mpz_tstbit(big_->get(), 0) != 0;
}

int64_t Integer::DigitCount() const {
  if (fits_int128()) {
    const auto magnitude = static_cast<Int128>(Magnitude(small_));
    const auto high = static_cast<uint64_t>(magnitude >> 64);
    const auto bits =
        high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(magnitude));
    const auto at_least = static_cast<int64_t>(bits * 1233 >> 12);  // Times log10(2).
    return at_least + (magnitude >= kPowersOfTen[at_least] ? 1 : 0);
  }
  const auto estimate = static_cast<int64_t>(mpz_sizeinbase(big_->get(), 10));  // May be 1 over.
  return estimate - (mpz_cmpabs(big_->get(), *Operand(PowerOfTen(estimate - 1))) < 0 ? 1 : 0);
}

double Integer::Log10() const {
  if (fits_int128()) return std::log10(static_cast<double>(Magnitude(small_)));
  long exponent = 0;  // NOLINT(google-runtime-int): GMP's type.
  const double fraction = mpz_get_d_2exp(&exponent, big_->get());
  return std::log10(std::fabs(fraction)) + static_cast<double>(exponent) * std::log10(2.0);
}

void Integer::AppendDigits(std::string& out) const {
  const size_t start = out.size();
  if (fits_int64()) {
    std::array<char, 20> buffer;
    const auto magnitude = static_cast<uint64_t>(Magnitude(small_));
    out.append(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), magnitude).ptr);
    return;
  }
  const Operand value(*this);
  out.resize(start + mpz_sizeinbase(*value, 10) + 2);
  mpz_get_str(out.data() + start, 10, *value);
  out.resize(start + std::strlen(out.data() + start));
  if (sign() < 0) out.erase(start, 1);
}

void Integer::AppendMagnitude(std::string& out) const {
  if (fits_int128()) {
    for (Uint128 rest = Magnitude(small_); rest != 0; rest >>= 8) out += static_cast<char>(rest);
    return;
  }
  const Operand value(*this);
  const size_t start = out.size();
  out.resize(start + (mpz_sizeinbase(*value, 2) + 7) / 8);
  mpz_export(out.data() + start, nullptr, -1, 1, 0, 0, *value);
}

Integer Integer::Shifted(int64_t digits) const {
  if (digits == 0 || sign() == 0) return *this;
  return digits > 0 ? *this * PowerOfTen(digits) : *this / PowerOfTen(-digits);
}

Integer Integer::RoundedQuotient(const Integer& divisor) const {
  const Integer quotient = *this / divisor;
  const Integer rest = (*this - quotient * divisor).Abs();
  if (Compare(rest, divisor.Abs() - rest) < 0) return quotient;
  return quotient + (sign() == divisor.sign() ? 1 : -1);
}

Integer Integer::SquareRoot() const {
  return Compute([&](mpz_ptr out) { mpz_sqrt(out, *Operand(*this)); });
}

Integer operator+(const Integer& a, const Integer& b) {
  Int128 sum = 0;
  if (a.fits_int128() && b.fits_int128() && !__builtin_add_overflow(a.small_, b.small_, &sum) &&
      sum != kLowest) {
    return sum;
  }
  return Integer::Compute(
      [&](mpz_ptr out) { mpz_add(out, *Integer::Operand(a), *Integer::Operand(b)); });
}

Integer operator-(const Integer& a, const Integer& b) {
  if (b.fits_int128()) return a + Integer(-b.small_);
  return Integer::Compute(
      [&](mpz_ptr out) { mpz_sub(out, *Integer::Operand(a), *Integer::Operand(b)); });
}

Integer operator*(const Integer& a, const Integer& b) {
  Uint128 product = 0;
  if (a.fits_int128() && b.fits_int128() &&
      !__builtin_mul_overflow(Magnitude(a.small_), Magnitude(b.small_), &product) &&
      product >> kMagnitudeBits == 0) {
    return a.small_ * b.small_;
  }
  return Integer::Compute(
      [&](mpz_ptr out) { mpz_mul(out, *Integer::Operand(a), *Integer::Operand(b)); });
}

Integer operator/(const Integer& a, const Integer& b) {
  // A narrower division is several times quicker.
  if (static_cast<Uint128>(a.small_ | b.small_) <= UINT32_MAX && a.fits_int128() && b.fits_int128())
    return static_cast<uint32_t>(a.small_) / static_cast<uint32_t>(b.small_);
  if (a.fits_int128() && b.fits_int128()) return a.small_ / b.small_;
  return Integer::Compute(
      [&](mpz_ptr out) { mpz_tdiv_q(out, *Integer::Operand(a), *Integer::Operand(b)); });
}

Integer operator%(const Integer& a, const Integer& b) {
  if (a.fits_int128() && b.fits_int128()) return a.small_ % b.small_;
  return Integer::Compute(
      [&](mpz_ptr out) { mpz_tdiv_r(out, *Integer::Operand(a), *Integer::Operand(b)); });
}

Integer Gcd(const Integer& a, const Integer& b) {
  return Integer::Compute(
      [&](mpz_ptr out) { mpz_gcd(out, *Integer::Operand(a), *Integer::Operand(b)); });
}

int Compare(const Integer& a, const Integer& b) {
  if (a.fits_int128() && b.fits_int128()) return (a.small_ > b.small_) - (a.small_ < b.small_);
  const int order = mpz_cmp(*Integer::Operand(a), *Integer::Operand(b));
  return (order > 0) - (order < 0);
}

}  // namespace tenon::decimal
