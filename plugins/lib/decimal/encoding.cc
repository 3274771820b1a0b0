// The stored form (see small_decimal.h) and key bytes.
//
// The key of a positive value 0.DDD... * 10^e is a byte for e (0x84 to 0xFB; outside that range
// 0x83 or 0xFC and then e in three bytes), then its digits without trailing zeros, in pairs: 2 *
// pair + 1, but 2 * pair for the last. A negative value's key is the complement of its magnitude's.
#include <algorithm>
#include <array>
#include <charconv>

#include "plugins/lib/decimal/decimal.h"

namespace tenon::decimal {
namespace {

constexpr char kPositiveForm = '\x80';
constexpr char kNegativeForm = '\x81';
constexpr char kMinusInfinityForm = '\xFD';
constexpr char kInfinityForm = '\xFE';
constexpr char kNaNForm = '\xFF';

constexpr char kMinusInfinityKey = '\x01';
constexpr char kZeroKey = '\x80';
constexpr char kInfinityKey = '\xFD';
constexpr char kNaNKey = '\xFE';
constexpr int64_t kExponentBias = 0xC0;
constexpr int64_t kLowExponentMark = 0x83;
constexpr int64_t kHighExponentMark = 0xFC;
constexpr size_t kMaxExponentBytes = 4;

// `digits` starts with a digit other than zero.
char* WriteDigitsKey(bool negative, std::string_view digits, int32_t scale, char* out) {
  const auto put = [&](int64_t byte) { *out++ = static_cast<char>(negative ? ~byte : byte); };
  const int64_t exponent = std::ssize(digits) - scale;
  const int64_t mark = std::clamp(exponent + kExponentBias, kLowExponentMark, kHighExponentMark);
  put(mark);
  if (mark == kLowExponentMark || mark == kHighExponentMark) {
    for (int shift = 16; shift >= 0; shift -= 8) put((exponent + (1 << 23)) >> shift);
  }
  const size_t count = digits.find_last_not_of('0') + 1;
  for (size_t i = 0; i < count; i += 2) {
    const int pair = (digits[i] - '0') * 10 + (i + 1 < count ? digits[i + 1] - '0' : 0);
    put(2 * pair + (i + 2 < count ? 1 : 0));
  }
  return out;
}

}  // namespace

Decimal Decimal::FromStored(std::string_view stored) {
  switch (stored.front()) {
    case kPositiveForm:
    case kNegativeForm:
      return Decimal(Integer::FromMagnitude(stored.substr(3), stored.front() == kNegativeForm),
                     Load<uint16_t>(stored.data() + 1));
    case kMinusInfinityForm:
      return Infinity(-1);
    case kInfinityForm:
      return Infinity();
    case kNaNForm:
      return NaN();
    default:
      return Decimal(LoadSmall(MakeBytes(stored)));
  }
}

void Decimal::AppendStored(std::string& out) const {
  if (const auto small = ToSmall()) {
    const Bytes stored = StoreSmall(*small);
    out += View(stored);
  } else if (is_finite()) {
    out += sign() < 0 ? kNegativeForm : kPositiveForm;
    out += static_cast<char>(scale_);
    out += static_cast<char>(scale_ >> 8);
    coefficient_.AppendMagnitude(out);
  } else {
    out += is_nan() ? kNaNForm : (sign() < 0 ? kMinusInfinityForm : kInfinityForm);
  }
}

char* WriteKey(SmallDecimal value, char* out) {
  if (value.coefficient == 0) {
    *out = kZeroKey;
    return out + 1;
  }
  std::array<char, 20> buffer;
  const char* end = std::to_chars(buffer.begin(), buffer.end(), value.coefficient).ptr;
  const bool negative = value.coefficient < 0;
  return WriteDigitsKey(negative, {buffer.data() + (negative ? 1 : 0), end}, value.scale, out);
}

void Decimal::AppendKey(std::string& out) const {
  if (!is_finite()) {
    out += is_nan() ? kNaNKey : (sign() < 0 ? kMinusInfinityKey : kInfinityKey);
  } else if (is_zero()) {
    out += kZeroKey;
  } else {
    std::string digits;
    coefficient_.AppendDigits(digits);
    const size_t start = out.size();
    out.resize(start + kMaxExponentBytes + (digits.size() + 1) / 2);
    out.resize(WriteDigitsKey(sign() < 0, digits, scale_, out.data() + start) - out.data());
  }
}

}  // namespace tenon::decimal
