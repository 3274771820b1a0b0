// Operators and mathematical functions of numeric.
#include <algorithm>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/common/wire.h"
#include "plugins/builtins/number/numeric.h"
#include "plugins/builtins/number/numeric_lanes.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

using decimal::IsSmall;
using decimal::LoadSmall;
using decimal::Rounding;

using BinaryOperation = DecimalOr (*)(const Decimal&, const Decimal&);

// One row of these can take a good part of a second.
template <DecimalOr (*Operation)(const Decimal&)>
Bytes Unary(Call& call, BytesRef a) {
  if (!call.CheckInterrupt()) return {};
  return NumericResult(call, Operation(ToDecimal(a)));
}

template <BinaryOperation Operation>
[[gnu::noinline]] Bytes Binary(Call& call, BytesRef a, BytesRef b) {
  if (!call.CheckInterrupt()) return {};
  return NumericResult(call, Operation(ToDecimal(a), ToDecimal(b)));
}

// Stays in 64 bits where it can.
template <bool (*Quick)(SmallDecimal, SmallDecimal, SmallDecimal&), BinaryOperation General>
[[gnu::always_inline]] inline Bytes QuickBinary(Call& call, BytesRef a, BytesRef b) {
  SmallDecimal result;
  if (IsSmall(a) && IsSmall(b) && Quick(LoadSmall(a), LoadSmall(b), result)) [[likely]] {
    return decimal::StoreSmall(result);
  }
  return Binary<General>(call, a, b);
}

// Alternates between the lanes and, for a stretch of rows where they stop, `kByRow`.
template <LaneOperation kOperation, const tenon_kernel& kByRow>
tenon_status RunInLanes(tenon_call* call, void* state, const Vector* const* args, tenon_rows all,
                        Vector* result) {
  constexpr uint32_t kStretch = 64;
  const Rows rows = all;
  for (uint32_t done = 0; done < rows.count;) {
    done += ComputeInLanes(kOperation, *args[0], *args[1], rows.Slice(done, rows.count - done),
                           *result);
    const Rows stretch = rows.Slice(done, std::min(rows.count - done, kStretch));
    if (kByRow.run(call, state, args, stretch, result) != TENON_OK) return TENON_FAILED;
    done += stretch.count;
  }
  return TENON_OK;
}

constexpr tenon_kernel kAdd = Kernel<QuickBinary<decimal::AddSmall, decimal::Add>>;
constexpr tenon_kernel kSubtract = Kernel<QuickBinary<decimal::SubtractSmall, decimal::Subtract>>;
constexpr tenon_kernel kMultiply = Kernel<QuickBinary<decimal::MultiplySmall, decimal::Multiply>>;

DecimalOr Negate(const Decimal& value) { return value.Negated(); }
DecimalOr Abs(const Decimal& value) { return value.Abs(); }
DecimalOr Sign(const Decimal& value) { return value.is_nan() ? value : Decimal(value.sign()); }
DecimalOr TrimScale(const Decimal& value) { return value.Trimmed(); }
DecimalOr Log10(const Decimal& value) { return Log(Decimal(10), value); }

template <Rounding kRounding>
DecimalOr ToWhole(const Decimal& value) {
  return value.Rescaled(0, kRounding);
}

template <Rounding kRounding>
Bytes ToScale(Call& call, BytesRef value, int32_t scale) {
  if (kRounding == Rounding::kHalfAwayFromZero && IsSmall(value)) {
    SmallDecimal small = LoadSmall(value);
    if (RescaleSmall(small, scale)) return decimal::StoreSmall(small);
  }
  return NumericResult(call, Round(ToDecimal(value), scale, kRounding));
}

template <bool kTrimmed>
int32_t Scale(Call& call, BytesRef stored) {
  const Decimal value = ToDecimal(stored);
  if (!value.is_finite()) return call.Null();
  return kTrimmed ? value.Trimmed().scale() : value.scale();
}

Bytes Factorial(Call& call, int64_t n) {
  constexpr int64_t kLargestInRange = 32177;
  if (n < 0) {
    return call.Fail(sqlstate::kNumericValueOutOfRange,
                     "factorial of a negative number is undefined");
  }
  if (n > kLargestInRange) return NumericResult(call, decimal::kOverflow);
  if (!call.CheckInterrupt()) return {};
  return NumericResult(call, Decimal(decimal::Integer::Factorial(static_cast<uint32_t>(n))));
}

int32_t WidthBucket(Call& call, BytesRef operand, BytesRef first, BytesRef last, int32_t count) {
  const Decimal value = ToDecimal(operand);
  const Decimal low = ToDecimal(first);
  const Decimal high = ToDecimal(last);
  const int direction = Compare(high, low);
  const char* problem = nullptr;
  if (count <= 0) {
    problem = "count must be greater than zero";
  } else if (value.is_nan() || low.is_nan() || high.is_nan()) {
    problem = "operand, lower bound, and upper bound cannot be NaN";
  } else if (low.is_infinite() || high.is_infinite()) {
    problem = "lower and upper bounds must be finite";
  } else if (direction == 0) {
    problem = "lower bound cannot equal upper bound";
  }
  if (problem != nullptr)
    return call.Fail(sqlstate::kInvalidArgumentForWidthBucketFunction, problem);
  if (Compare(value, low) * direction < 0) return 0;
  if (Compare(value, high) * direction >= 0) {
    if (count == INT32_MAX) return OutOfRange(call, "integer");
    return count + 1;
  }
  const DecimalOr bucket = DivideTruncated((value - low) * Decimal(count), high - low);
  return static_cast<int32_t>(bucket->coefficient().int64()) + 1;
}

class Series {
 public:
  void Start(Call& call, BytesRef first, BytesRef last) {
    next_ = ToDecimal(first);
    last_ = ToDecimal(last);
    step_ = call.site().arg_count > 2 ? Decimal::FromStored(call.RawArg(2)) : Decimal(1);
    if (CheckFinite(call, next_, "start value") && CheckFinite(call, last_, "stop value") &&
        CheckFinite(call, step_, "step size") && step_.is_zero()) {
      BadParameter(call, "step size cannot equal zero");
    }
  }
  bool Next(Call& call, OutputRow& row) {
    if (Compare(next_, last_) == step_.sign()) return false;
    row.Set(0, NumericResult(call, next_));
    next_ = next_ + step_;
    return true;
  }

 private:
  static bool CheckFinite(Call& call, const Decimal& value, std::string_view what) {
    if (value.is_finite()) return true;
    return BadParameter(call, Cat(what, " cannot be ", value.is_nan() ? "NaN" : "infinity"));
  }

  Decimal next_;
  Decimal last_;
  Decimal step_;
};

constexpr char kUnary[] = "(numeric) -> numeric";
constexpr char kBinary[] = "(numeric, numeric) -> numeric";
constexpr char kScaled[] = "(numeric, int4) -> numeric";

constexpr ScalarRow kFunctions[] = {
    {"+", kBinary, kImmutable, {RunInLanes<LaneOperation::kAdd, kAdd>}},
    {"-", kBinary, kImmutable, {RunInLanes<LaneOperation::kSubtract, kSubtract>}},
    {"*", kBinary, kImmutable, {RunInLanes<LaneOperation::kMultiply, kMultiply>}},
    {"/", kBinary, kImmutable, Kernel<Binary<decimal::Divide>>},
    {"%", kBinary, kImmutable, Kernel<Binary<decimal::Modulo>>},
    {"^", kBinary, kImmutable, Kernel<Binary<decimal::Power>>},
    {"+", kUnary, kNeverFails, Kernel<Unchanged>},
    {"-", kUnary, kNeverFails, Kernel<Unary<Negate>>},
    {"@", kUnary, kNeverFails, Kernel<Unary<Abs>>},
    {"abs", kUnary, kNeverFails, Kernel<Unary<Abs>>},
    {"sign", kUnary, kNeverFails, Kernel<Unary<Sign>>},
    {"mod", kBinary, kImmutable, Kernel<Binary<decimal::Modulo>>},
    {"div", kBinary, kImmutable, Kernel<Binary<decimal::DivideTruncated>>},
    {"gcd", kBinary, kImmutable, Kernel<Binary<decimal::Gcd>>},
    {"lcm", kBinary, kImmutable, Kernel<Binary<decimal::Lcm>>},
    {"round", kUnary, kImmutable, Kernel<Unary<ToWhole<Rounding::kHalfAwayFromZero>>>},
    {"round", kScaled, kImmutable, Kernel<ToScale<Rounding::kHalfAwayFromZero>>},
    {"trunc", kUnary, kImmutable, Kernel<Unary<ToWhole<Rounding::kTowardsZero>>>},
    {"trunc", kScaled, kImmutable, Kernel<ToScale<Rounding::kTowardsZero>>},
    {"ceil", kUnary, kImmutable, Kernel<Unary<ToWhole<Rounding::kCeiling>>>},
    {"ceiling", kUnary, kImmutable, Kernel<Unary<ToWhole<Rounding::kCeiling>>>},
    {"floor", kUnary, kImmutable, Kernel<Unary<ToWhole<Rounding::kFloor>>>},
    {"scale", "(numeric) -> int4", kNeverFails, Kernel<Scale<false>>},
    {"min_scale", "(numeric) -> int4", kNeverFails, Kernel<Scale<true>>},
    {"trim_scale", kUnary, kNeverFails, Kernel<Unary<TrimScale>>},
    {"sqrt", kUnary, kImmutable, Kernel<Unary<decimal::SquareRoot>>},
    {"exp", kUnary, kImmutable, Kernel<Unary<decimal::Exp>>},
    {"ln", kUnary, kImmutable, Kernel<Unary<decimal::Ln>>},
    {"log", kUnary, kImmutable, Kernel<Unary<Log10>>},
    {"log10", kUnary, kImmutable, Kernel<Unary<Log10>>},
    {"log", kBinary, kImmutable, Kernel<Binary<decimal::Log>>},
    {"pow", kBinary, kImmutable, Kernel<Binary<decimal::Power>>},
    {"power", kBinary, kImmutable, Kernel<Binary<decimal::Power>>},
    {"factorial", "(int8) -> numeric", kImmutable, Kernel<Factorial>},
    {"width_bucket", "(numeric, numeric, numeric, int4) -> int4", kImmutable, Kernel<WidthBucket>},
};

constexpr TableRow kSeries[] = {
    {"generate_series", "(numeric, numeric) -> setof numeric", kImmutable, TableFunction<Series>},
    {"generate_series", "(numeric, numeric, numeric) -> setof numeric", kImmutable,
     TableFunction<Series>},
};

}  // namespace

void RegisterNumericFunctions(Registrar& registrar) {
  registrar.Add(kFunctions);
  registrar.Add(kSeries);
}

}  // namespace tenon::builtins
