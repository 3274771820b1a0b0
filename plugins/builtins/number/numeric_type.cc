// numeric: I/O, typmods, order and casts.
#include <array>
#include <cstdio>
#include <limits>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/common/wire.h"
#include "plugins/builtins/number/numeric.h"
#include "plugins/builtins/topics.h"
#include "plugins/lib/hash/value_hash.h"

namespace tenon::builtins {
namespace {

using decimal::IsSmall;
using decimal::LoadSmall;
using decimal::StoreSmall;

constexpr int32_t kMaxDeclaredDigits = 1000;

// Packed as clients expect it: 4 + (precision << 16 | scale in 11 bits).
struct Typmod {
  static Typmod Unpack(int32_t typmod) {
    return {(typmod - 4) >> 16, (((typmod - 4) & 0x7FF) ^ 0x400) - 0x400};
  }
  int32_t Pack() const { return (precision << 16 | (scale & 0x7FF)) + 4; }

  int32_t precision;
  int32_t scale;
};

tenon_status ParseTypmod(tenon_session* session, const int32_t* numbers, uint32_t count,
                         int32_t* packed) {
  if (count != 1 && count != 2) {
    return Raise(session, sqlstate::kInvalidParameterValue, "invalid NUMERIC type modifier");
  }
  const Typmod typmod{numbers[0], count == 2 ? numbers[1] : 0};
  if (typmod.precision < 1 || typmod.precision > kMaxDeclaredDigits) {
    return Raise(session, sqlstate::kInvalidParameterValue,
                 Cat("NUMERIC precision ", typmod.precision, " must be between 1 and 1000"));
  }
  if (typmod.scale < -kMaxDeclaredDigits || typmod.scale > kMaxDeclaredDigits) {
    return Raise(session, sqlstate::kInvalidParameterValue,
                 Cat("NUMERIC scale ", typmod.scale, " must be between -1000 and 1000"));
  }
  *packed = typmod.Pack();
  return TENON_OK;
}

void FormatTypmod(int32_t packed, char* out, size_t capacity) {
  const Typmod typmod = Typmod::Unpack(packed);
  std::snprintf(out, capacity, "numeric(%d,%d)", typmod.precision, typmod.scale);
}

class Constrainer {
 public:
  explicit Constrainer(Call& call) : typmod_(Typmod::Unpack(call.site().result_typmod)) {}

  Bytes Apply(Call& call, BytesRef value) const {
    if (IsSmall(value)) {
      SmallDecimal small = LoadSmall(value);
      const auto limit = decimal::kPowersOfTen[std::min(typmod_.precision, decimal::kInt128Digits)];
      if (RescaleSmall(small, typmod_.scale) && small.coefficient < limit &&
          small.coefficient > -limit) {
        return StoreSmall(small);
      }
    }
    const DecimalOr result = Constrain(ToDecimal(value), typmod_.precision, typmod_.scale);
    if (result.ok()) return NumericResult(call, result);
    if (call.Caught()) return {};
    const int32_t digits = typmod_.precision - typmod_.scale;
    return call.Abort(result.failure().sqlstate, result.failure().message,
                      Cat("A field with precision ", typmod_.precision, ", scale ", typmod_.scale,
                          " must round to an absolute value less than ",
                          digits == 0 ? "1" : Cat("10^", digits), '.'));
  }

 private:
  Typmod typmod_;
};

Bytes Input(Call& call, std::string_view text) {
  if (const auto small = decimal::ParseSmall(text)) return StoreSmall(*small);
  const DecimalOr value = decimal::Parse(text);
  if (!value.ok() && &value.failure() == &decimal::kBadSyntax)
    return BadSyntax(call, "numeric", text);
  return NumericResult(call, value);
}

Bytes Output(Call& call, BytesRef value) {
  if (!IsSmall(value)) return call.Copy(ToDecimal(value).ToString());
  std::array<char, decimal::kMaxSmallTextBytes> buffer;
  return call.Copy({buffer.data(), WriteText(LoadSmall(value), buffer.data())});
}

Bytes Key(Call& call, BytesRef value) {
  if (IsSmall(value)) {
    std::array<char, decimal::kMaxSmallKeyBytes> buffer;
    return call.Copy({buffer.data(), WriteKey(LoadSmall(value), buffer.data())});
  }
  std::string key;
  ToDecimal(value).AppendKey(key);
  return call.Copy(key);
}

// The binary format is a count of base-10000 digits, the power of the first, one of these marks,
// the scale and the digits: 16 bits each.
enum WireSign : uint16_t {
  kWirePositive = 0x0000,
  kWireNegative = 0x4000,
  kWireNaN = 0xC000,
  kWireInfinity = 0xD000,
  kWireMinusInfinity = 0xF000
};

WireSign SignOf(const Decimal& value) {
  if (value.is_nan()) return kWireNaN;
  if (value.is_infinite()) return value.sign() < 0 ? kWireMinusInfinity : kWireInfinity;
  return value.sign() < 0 ? kWireNegative : kWirePositive;
}

std::string Send(BytesRef stored) {
  const Decimal value = ToDecimal(stored);
  const int32_t fraction_groups = (value.scale() + 3) / 4;
  std::string digits;
  int64_t weight = 0;
  if (value.coefficient().sign() != 0) {
    value.Rescaled(4 * fraction_groups).coefficient().AppendDigits(digits);
    digits.insert(0, (4 - digits.size() % 4) % 4, '0');
    weight = std::ssize(digits) / 4 - fraction_groups - 1;
    while (digits.ends_with("0000")) digits.resize(digits.size() - 4);
  }
  std::string out;
  AppendBigEndian(out, static_cast<uint16_t>(digits.size() / 4));
  AppendBigEndian(out, static_cast<int16_t>(weight));
  AppendBigEndian<uint16_t>(out, SignOf(value));
  AppendBigEndian(out, static_cast<uint16_t>(value.scale()));
  for (size_t i = 0; i < digits.size(); i += 4) {
    AppendBigEndian(
        out, static_cast<uint16_t>(decimal::Integer::FromDigits(digits.substr(i, 4)).int64()));
  }
  return out;
}

Bytes Receive(Call& call, std::string_view bytes) {
  WireReader reader(bytes);
  const auto count = reader.Read<uint16_t>();
  const auto weight = reader.Read<int16_t>();
  const auto sign = reader.Read<uint16_t>();
  const auto scale = reader.Read<uint16_t>();
  std::string digits;
  for (int i = 0; i < count && reader.ok(); ++i) {
    const auto group = reader.Read<uint16_t>();
    if (group > 9999) return BadBinary(call);
    for (int unit = 1000; unit > 0; unit /= 10)
      digits += static_cast<char>('0' + group / unit % 10);
  }
  if (!reader.done() || scale > decimal::kMaxScale) return BadBinary(call);
  if (sign == kWireNaN) return NumericResult(call, Decimal::NaN());
  if (sign == kWireInfinity) return NumericResult(call, Decimal::Infinity());
  if (sign == kWireMinusInfinity) return NumericResult(call, Decimal::Infinity(-1));
  if (sign != kWirePositive && sign != kWireNegative) return BadBinary(call);
  const auto coefficient =
      decimal::Integer::FromDigits(digits).Shifted(4 * (weight + 1 - count) + scale);
  return NumericResult(call, Decimal(sign == kWireNegative ? -coefficient : coefficient, scale));
}

uint64_t Hash(BytesRef stored, uint64_t seed) { return hash::OfDecimal(ToDecimal(stored), seed); }

struct NumericOrdering {
  using Left = BytesRef;
  using Right = BytesRef;
  [[gnu::always_inline]] static std::weak_ordering Order(BytesRef a, BytesRef b) {
    SmallDecimal x = LoadSmall(a);
    SmallDecimal y = LoadSmall(b);
    if (IsSmall(a) && IsSmall(b) && AlignScales(x, y)) [[likely]] {
      return x.coefficient <=> y.coefficient;
    }
    return OrderSlowly(a, b);
  }
  [[gnu::noinline]] static std::weak_ordering OrderSlowly(BytesRef a, BytesRef b) {
    return decimal::CompareStored(a, b) <=> 0;
  }
  static bool Equal(BytesRef a, BytesRef b) { return std::is_eq(Order(a, b)); }
};

template <typename T>
Bytes FromInteger(T value) {
  return StoreSmall({value, 0});
}

template <typename T>
T ToInteger(Call& call, BytesRef stored) {
  SmallDecimal rounded = LoadSmall(stored);
  if (!IsSmall(stored) || !RescaleSmall(rounded, 0)) {
    const Decimal value = ToDecimal(stored);
    if (!value.is_finite()) {
      return call.Fail(sqlstate::kFeatureNotSupported, "cannot convert ",
                       value.is_nan() ? "NaN" : "infinity", " to ", kSqlName<T>);
    }
    const std::optional<int64_t> wide = value.ToInt64();
    if (!wide) return OutOfRange(call, kSqlName<T>);
    rounded.coefficient = *wide;
  }
  if (rounded.coefficient != static_cast<T>(rounded.coefficient))
    return OutOfRange(call, kSqlName<T>);
  return static_cast<T>(rounded.coefficient);
}

template <typename T>
Bytes FromFloat(Call& call, T value) {
  return NumericResult(call, Decimal::FromDouble(value, std::numeric_limits<T>::digits10));
}

template <typename T, std::optional<T> (Decimal::*Convert)() const>
T ToFloat(Call& call, BytesRef stored) {
  const Decimal value = ToDecimal(stored);
  if (const std::optional<T> converted = (value.*Convert)()) return *converted;
  return call.Fail(sqlstate::kNumericValueOutOfRange, '"', value.ToString(),
                   "\" is out of range for type ", kSqlName<T>);
}

template <typename T>
void AddIntegerCasts(Registrar& registrar) {
  AddCast(registrar, kTypeName<T>, "numeric", kImplicitCast | kNeverFails, Kernel<FromInteger<T>>);
  AddCast(registrar, "numeric", kTypeName<T>, kAssignmentCast, Kernel<ToInteger<T>>);
}

}  // namespace

void RegisterNumericType(Registrar& registrar) {
  registrar.Add(tenon_type{.flags = TENON_TYPE_BITWISE_EQUAL_IN_TYPMOD,
                           .name = "numeric",
                           .oid = 1700,
                           .array_oid = 1231,
                           .width = kVariableWidth,
                           .category = 'N',
                           .input = Kernel<Input>,
                           .output = Kernel<Output>,
                           .receive = Kernel<Receive>,
                           .send = Kernel<Send>,
                           .key = Kernel<Key>,
                           .parse_typmod = ParseTypmod,
                           .format_typmod = FormatTypmod,
                           .apply_typmod = Kernel<&Constrainer::Apply>,
                           .hash = Kernel<Hash>});
  registrar.Add(ScalarRow{"numeric_send", "(numeric) -> bytea", kNeverFails, Kernel<Send>});
  AddComparisons<NumericOrdering>(registrar, "numeric", "numeric");
  AddMinMax<NumericOrdering>(registrar, "numeric");
  AddIntegerCasts<int16_t>(registrar);
  AddIntegerCasts<int32_t>(registrar);
  AddIntegerCasts<int64_t>(registrar);
  AddCast(registrar, "float4", "numeric", kAssignmentCast, Kernel<FromFloat<float>>);
  AddCast(registrar, "float8", "numeric", kAssignmentCast, Kernel<FromFloat<double>>);
  AddCast(registrar, "numeric", "float4", kImplicitCast, Kernel<ToFloat<float, &Decimal::ToFloat>>);
  AddCast(registrar, "numeric", "float8", kImplicitCast,
          Kernel<ToFloat<double, &Decimal::ToDouble>>);
}

}  // namespace tenon::builtins
