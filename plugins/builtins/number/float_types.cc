// float4 and float8: I/O, order, casts and the four operations.
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/common/setting.h"
#include "plugins/builtins/common/wire.h"
#include "plugins/builtins/number/float_checks.h"
#include "plugins/builtins/number/float_text.h"
#include "plugins/builtins/topics.h"
#include "plugins/lib/hash/value_hash.h"

namespace tenon::builtins {
namespace {

template <typename T>
T Input(Call& call, std::string_view text) {
  T value = 0;
  const ParseOutcome outcome = ParseFloat(text, value);
  if (outcome == ParseOutcome::kOk) return value;
  if (outcome == ParseOutcome::kBadSyntax) return BadSyntax(call, kSqlName<T>, text);
  return call.Fail(sqlstate::kNumericValueOutOfRange, '"', text, "\" is out of range for type ",
                   kSqlName<T>);
}

class Printer {
 public:
  template <typename T>
  Bytes Output(Call& call, T value) {
    FloatText buffer;
    return call.Copy(FormatFloat(value, extra_digits_.Get(call), buffer));
  }

 private:
  static int ParseDigits(std::string_view text) {
    int digits = 1;
    std::from_chars(text.data(), text.data() + text.size(), digits);
    return digits;
  }

  CachedSetting<int> extra_digits_{"extra_float_digits", ParseDigits};
};

// The bits of the value as a float8, arranged to compare as an unsigned number.
template <typename T>
Bytes Key(T value) {
  constexpr uint64_t kSignBit = uint64_t{1} << 63;
  if (std::isnan(value)) return SendFixed(UINT64_MAX);
  const auto bits = std::bit_cast<uint64_t>(value == 0 ? 0.0 : double{value});
  return SendFixed((bits & kSignBit) != 0 ? ~bits : bits | kSignBit);
}

// NaN equals itself and is above all else.
template <typename A, typename B>
struct FloatOrdering {
  using Left = A;
  using Right = B;
  static std::weak_ordering Order(A a, B b) {
    if (std::isunordered(a, b)) return int{std::isnan(a)} <=> int{std::isnan(b)};
    return int{a > b} <=> int{a < b};
  }
  static bool Equal(A a, B b) { return a == b || (std::isnan(a) && std::isnan(b)); }
};

template <typename T>
struct Arithmetic {
  static T Subtract(Call& call, T a, T b) {
    return CheckFloat(call, a - b, std::isinf(a) || std::isinf(b));
  }
  static T Multiply(Call& call, T a, T b) {
    return CheckFloat(call, a * b, std::isinf(a) || std::isinf(b), a == 0 || b == 0);
  }
  static T Divide(Call& call, T a, T b) {
    if (b == 0 && !std::isnan(a)) return DivisionByZero(call);
    return CheckFloat(call, a / b, std::isinf(a), a == 0 || std::isinf(b));
  }
  static T Identity(T a) { return a; }
  static T Negate(T a) { return -a; }
  static T Abs(T a) { return std::fabs(a); }
};

// An operation of float8 with a float4 for one operand.
template <double (*Operation)(Call&, double, double), typename A, typename B>
double Mixed(Call& call, A a, B b) {
  return Operation(call, a, b);
}

template <typename From, typename To>
To Convert(From value) {
  return static_cast<To>(value);
}

float ToFloat4(Call& call, double value) {
  return CheckFloat(call, static_cast<float>(value), std::isinf(value), value == 0);
}

template <typename Float, typename Integer>
Integer ToInteger(Call& call, Float value) {
  constexpr auto kLowest = static_cast<Float>(std::numeric_limits<Integer>::min());
  const Float rounded = std::rint(value);
  if (!(rounded >= kLowest && rounded < -kLowest)) return OutOfRange(call, kSqlName<Integer>);
  return static_cast<Integer>(rounded);
}

template <typename Float, typename Integer>
void AddIntegerCasts(Registrar& registrar) {
  AddCast(registrar, kTypeName<Integer>, kTypeName<Float>, kImplicitCast | kNeverFails,
          Kernel<Convert<Integer, Float>>);
  AddCast(registrar, kTypeName<Float>, kTypeName<Integer>, kAssignmentCast,
          Kernel<ToInteger<Float, Integer>>);
}

template <typename T>
void AddType(Registrar& registrar, Oid oid, Oid array_oid, uint32_t flags) {
  registrar.Add(tenon_type{.flags = flags,
                           .name = kTypeName<T>,
                           .sql_name = kSqlName<T>,
                           .oid = oid,
                           .array_oid = array_oid,
                           .width = sizeof(T),
                           .category = 'N',
                           .input = Kernel<Input<T>>,
                           .output = Kernel<&Printer::Output<T>>,
                           .receive = Kernel<ReceiveFixed<T>>,
                           .send = Kernel<SendFixed<T>>,
                           .key = Kernel<Key<T>>,
                           .key_family = "float",
                           .hash = Kernel<hash::Float<T>>});
  using Math = Arithmetic<T>;
  static constexpr ScalarRow kFunctions[] = {
      {"+", "($, $) -> $", kImmutable, Kernel<AddFloats<T>>},
      {"-", "($, $) -> $", kImmutable, Kernel<Math::Subtract>},
      {"*", "($, $) -> $", kImmutable, Kernel<Math::Multiply>},
      {"/", "($, $) -> $", kImmutable, Kernel<Math::Divide>},
      {"+", "($) -> $", kNeverFails, Kernel<Math::Identity>},
      {"-", "($) -> $", kNeverFails, Kernel<Math::Negate>},
      {"@", "($) -> $", kNeverFails, Kernel<Math::Abs>},
      {"abs", "($) -> $", kNeverFails, Kernel<Math::Abs>},
      {sizeof(T) == 4 ? "float4send" : "float8send", "($) -> bytea", kNeverFails,
       Kernel<SendFixed<T>>},
  };
  AddFor(registrar, kTypeName<T>, kFunctions);
  AddComparisons<FloatOrdering<T, T>>(registrar, kTypeName<T>, kTypeName<T>);
  AddMinMax<FloatOrdering<T, T>>(registrar, kTypeName<T>);
  AddIntegerCasts<T, int16_t>(registrar);
  AddIntegerCasts<T, int32_t>(registrar);
  AddIntegerCasts<T, int64_t>(registrar);
}

// These decide that a float4 with an integer or a numeric gives a float8.
template <typename A, typename B>
void AddMixedOperators(Registrar& registrar) {
  using Math = Arithmetic<double>;
  static constexpr ScalarRow kOperators[] = {
      {"+", "($) -> float8", kImmutable, Kernel<Mixed<AddFloats<double>, A, B>>},
      {"-", "($) -> float8", kImmutable, Kernel<Mixed<Math::Subtract, A, B>>},
      {"*", "($) -> float8", kImmutable, Kernel<Mixed<Math::Multiply, A, B>>},
      {"/", "($) -> float8", kImmutable, Kernel<Mixed<Math::Divide, A, B>>},
  };
  AddFor(registrar, Cat(kTypeName<A>, ", ", kTypeName<B>), kOperators);
  AddComparisons<FloatOrdering<A, B>>(registrar, kTypeName<A>, kTypeName<B>);
}

}  // namespace

void RegisterFloatTypes(Registrar& registrar) {
  AddType<float>(registrar, TENON_OID_FLOAT4, 1021, 0);
  AddType<double>(registrar, TENON_OID_FLOAT8, 1022, TENON_TYPE_PREFERRED);
  AddMixedOperators<float, double>(registrar);
  AddMixedOperators<double, float>(registrar);
  AddCast(registrar, "float4", "float8", kImplicitCast | kNeverFails,
          Kernel<Convert<float, double>>);
  AddCast(registrar, "float8", "float4", kAssignmentCast, Kernel<ToFloat4>);
}

}  // namespace tenon::builtins
