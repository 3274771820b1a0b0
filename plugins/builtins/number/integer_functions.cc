// Integer arithmetic. Operands of two sizes meet through the implicit cast to the larger.
#include <array>
#include <charconv>
#include <limits>
#include <numeric>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

template <typename T>
struct Arithmetic {
  using Unsigned = std::make_unsigned_t<T>;
  static constexpr int kShiftMask = sizeof(T) == 8 ? 63 : 31;

  static T Add(Call& call, T a, T b) {
    T sum = 0;
    if (__builtin_add_overflow(a, b, &sum)) return OutOfRange(call, kSqlName<T>);
    return sum;
  }
  static T Subtract(Call& call, T a, T b) {
    T difference = 0;
    if (__builtin_sub_overflow(a, b, &difference)) return OutOfRange(call, kSqlName<T>);
    return difference;
  }
  static T Multiply(Call& call, T a, T b) {
    T product = 0;
    if (__builtin_mul_overflow(a, b, &product)) return OutOfRange(call, kSqlName<T>);
    return product;
  }
  static T Negate(Call& call, T a) { return Subtract(call, 0, a); }
  static T Divide(Call& call, T a, T b) {
    if (b == 0) return DivisionByZero(call);
    return b == -1 ? Negate(call, a) : static_cast<T>(a / b);
  }
  static T Modulo(Call& call, T a, T b) {
    if (b == 0) return DivisionByZero(call);
    return static_cast<T>(b == -1 ? 0 : a % b);
  }
  static T Identity(T a) { return a; }
  static T Abs(Call& call, T a) { return a < 0 ? Negate(call, a) : a; }

  static T And(T a, T b) { return a & b; }
  static T Or(T a, T b) { return a | b; }
  static T Xor(T a, T b) { return a ^ b; }
  static T Not(T a) { return ~a; }
  static T ShiftLeft(T a, int32_t bits) {
    return static_cast<T>(static_cast<uint64_t>(a) << (bits & kShiftMask));
  }
  static T ShiftRight(T a, int32_t bits) { return static_cast<T>(a >> (bits & kShiftMask)); }

  static Unsigned Magnitude(T a) { return a < 0 ? 0 - static_cast<Unsigned>(a) : a; }
  static T Gcd(Call& call, T a, T b) {
    const Unsigned divisor = std::gcd(Magnitude(a), Magnitude(b));
    if (static_cast<T>(divisor) < 0) return OutOfRange(call, kSqlName<T>);
    return static_cast<T>(divisor);
  }
  static T Lcm(Call& call, T a, T b) {
    if (a == 0 || b == 0) return 0;
    T multiple = 0;
    if (__builtin_mul_overflow(Magnitude(a) / std::gcd(Magnitude(a), Magnitude(b)), Magnitude(b),
                               &multiple)) {
      return OutOfRange(call, kSqlName<T>);
    }
    return multiple;
  }

  template <int kBase>
  static Bytes InBase(Call& call, T a) {
    std::array<char, 64> buffer;
    const auto bits = static_cast<Unsigned>(a);
    return call.Copy({buffer.data(), std::to_chars(buffer.begin(), buffer.end(), bits, kBase).ptr});
  }
};

template <typename T, T (*Combine)(T, T)>
struct BitFold {
  void Add(T value) {
    bits = seen ? Combine(bits, value) : value;
    seen = true;
  }
  void Merge(const BitFold& other) {
    if (other.seen) Add(other.bits);
  }
  T Finish(Call& call) const {
    if (!seen) return call.Null();
    return bits;
  }

  T bits;
  bool seen;
};

template <typename T>
class Series {
 public:
  void Start(Call& call, T first, T last) {
    next_ = first;
    last_ = last;
    step_ = call.site().arg_count > 2 ? ValueAt<T>(call.arg(2), call.row()) : 1;
    overflowed_ = false;
    if (step_ == 0) BadParameter(call, "step size cannot equal zero");
  }
  bool Next(OutputRow& row) {
    if (overflowed_ || (step_ > 0 ? next_ > last_ : next_ < last_)) return false;
    row.Set(0, next_);
    overflowed_ = __builtin_add_overflow(next_, step_, &next_);
    return true;
  }

 private:
  T next_ = 0;
  T last_ = 0;
  T step_ = 1;
  bool overflowed_ = false;
};

template <typename T>
void AddArithmetic(Registrar& registrar) {
  using Math = Arithmetic<T>;
  static constexpr ScalarRow kFunctions[] = {
      {"+", "($, $) -> $", kImmutable, Kernel<Math::Add>},
      {"-", "($, $) -> $", kImmutable, Kernel<Math::Subtract>},
      {"*", "($, $) -> $", kImmutable, Kernel<Math::Multiply>},
      {"/", "($, $) -> $", kImmutable, Kernel<Math::Divide>},
      {"%", "($, $) -> $", kImmutable, Kernel<Math::Modulo>},
      {"mod", "($, $) -> $", kImmutable, Kernel<Math::Modulo>},
      {"+", "($) -> $", kNeverFails, Kernel<Math::Identity>},
      {"-", "($) -> $", kImmutable, Kernel<Math::Negate>},
      {"@", "($) -> $", kImmutable, Kernel<Math::Abs>},
      {"abs", "($) -> $", kImmutable, Kernel<Math::Abs>},
      {"&", "($, $) -> $", kNeverFails, Kernel<Math::And>},
      {"|", "($, $) -> $", kNeverFails, Kernel<Math::Or>},
      {"#", "($, $) -> $", kNeverFails, Kernel<Math::Xor>},
      {"~", "($) -> $", kNeverFails, Kernel<Math::Not>},
      {"<<", "($, int4) -> $", kNeverFails, Kernel<Math::ShiftLeft>},
      {">>", "($, int4) -> $", kNeverFails, Kernel<Math::ShiftRight>},
  };
  static constexpr AggregateRow kAggregates[] = {
      {"bit_and", "($) -> $", kImmutable, Aggregate<&BitFold<T, Math::And>::Finish>},
      {"bit_or", "($) -> $", kImmutable, Aggregate<&BitFold<T, Math::Or>::Finish>},
      {"bit_xor", "($) -> $", kImmutable, Aggregate<&BitFold<T, Math::Xor>::Finish>},
  };
  AddFor(registrar, kTypeName<T>, kFunctions);
  AddFor(registrar, kTypeName<T>, kAggregates);
}

// What int2 lacks.
template <typename T>
void AddWideFunctions(Registrar& registrar) {
  using Math = Arithmetic<T>;
  static constexpr ScalarRow kFunctions[] = {
      {"gcd", "($, $) -> $", kImmutable, Kernel<Math::Gcd>},
      {"lcm", "($, $) -> $", kImmutable, Kernel<Math::Lcm>},
      {"to_bin", "($) -> text", kNeverFails, Kernel<Math::template InBase<2>>},
      {"to_oct", "($) -> text", kNeverFails, Kernel<Math::template InBase<8>>},
      {"to_hex", "($) -> text", kNeverFails, Kernel<Math::template InBase<16>>},
  };
  static constexpr TableRow kSeries[] = {
      {"generate_series", "($, $) -> setof $", kImmutable, TableFunction<Series<T>>},
      {"generate_series", "($, $, $) -> setof $", kImmutable, TableFunction<Series<T>>},
  };
  AddFor(registrar, kTypeName<T>, kFunctions);
  AddFor(registrar, kTypeName<T>, kSeries);
}

}  // namespace

void RegisterIntegerFunctions(Registrar& registrar) {
  AddArithmetic<int16_t>(registrar);
  AddArithmetic<int32_t>(registrar);
  AddArithmetic<int64_t>(registrar);
  AddWideFunctions<int32_t>(registrar);
  AddWideFunctions<int64_t>(registrar);
}

}  // namespace tenon::builtins
