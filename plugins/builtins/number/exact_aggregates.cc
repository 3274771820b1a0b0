// sum, avg, variance and standard deviation of integers and numeric.
#include <algorithm>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/common/group_buffer.h"
#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/number/numeric.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

using decimal::Int128;

// An exact running total, zero when zeroed. Small values gather in 128 bits, which 2^63 of them
// cannot overflow; anything else goes to a stored decimal.
class Accumulator {
 public:
  void Add(Call& call, SmallDecimal value) {
    if (value.scale == scale_) [[likely]] {
      coefficient_ += value.coefficient;
    } else {
      AddAtOtherScale(call, value);
    }
  }

  [[gnu::noinline]] void Add(Call& call, const Decimal& value) {
    if (const auto small = value.ToSmall()) return Add(call, *small);
    std::string stored;
    (Rest() + value).AppendStored(stored);
    rest_.Assign(call, stored);
  }

  // Adds only a small value of the scale at hand, which no other form's first byte equals.
  bool TryAdd(const Bytes& stored) {
    if (decimal::FormByte(stored) != scale_) return false;
    coefficient_ += decimal::LoadSmall(stored).coefficient;
    return true;
  }

  Decimal Total() const { return Decimal(coefficient_, scale_) + Rest(); }

 private:
  Decimal Rest() const { return rest_.empty() ? Decimal() : Decimal::FromStored(rest_.view()); }

  [[gnu::noinline]] void AddAtOtherScale(Call& call, SmallDecimal value) {
    if (SmallDecimal raised = value; value.scale < scale_ && RaiseScale(raised, scale_)) {
      coefficient_ += raised.coefficient;
      return;
    }
    const Decimal sum = Decimal(coefficient_, scale_) + Decimal(value);
    scale_ = sum.scale();
    if (sum.coefficient().DigitCount() < decimal::kInt128Digits) {
      coefficient_ = sum.coefficient().int128();
    } else {
      coefficient_ = 0;
      Add(call, sum);
    }
  }

  Int128 coefficient_;
  int32_t scale_;
  GroupBuffer rest_;
};

template <typename T>
struct IntegerSum {
  using Value = T;

  bool TryAdd(T value) {
    Add(value);
    return true;
  }
  void Add(T value) {
    sum += value;
    ++count;
  }
  void Merge(const IntegerSum& other) {
    sum += other.sum;
    count += other.count;
  }
  int64_t AsInt8(Call& call) const {
    if (count == 0) return call.Null();
    if (sum != static_cast<int64_t>(sum)) return OutOfRange(call, "bigint");
    return static_cast<int64_t>(sum);
  }
  Bytes AsNumeric(Call& call) const {
    if (count == 0) return call.Null();
    return NumericResult(call, Decimal(sum));
  }
  Bytes Average(Call& call) const {
    if (count == 0) return call.Null();
    return NumericResult(call, Divide(Decimal(sum), Decimal(count)));
  }

  Int128 sum;
  int64_t count;
};

struct NumericSum {
  using Value = Bytes;

  bool TryAdd(BytesRef value) {
    if (!sum.TryAdd(value)) return false;
    ++count;
    return true;
  }
  void Add(Call& call, BytesRef value) {
    ++count;
    decimal::IsSmall(value) ? sum.Add(call, decimal::LoadSmall(value))
                            : sum.Add(call, ToDecimal(value));
  }
  void Merge(Call& call, const NumericSum& other) {
    count += other.count;
    sum.Add(call, other.sum.Total());
  }
  Bytes Sum(Call& call) const {
    if (count == 0) return call.Null();
    return NumericResult(call, sum.Total());
  }
  Bytes Average(Call& call) const {
    if (count == 0) return call.Null();
    return NumericResult(call, Divide(sum.Total(), Decimal(count)));
  }

  Accumulator sum;
  int64_t count;
};

Decimal AsDecimal(int64_t value) { return Decimal(value); }
Decimal AsDecimal(const Bytes& value) { return ToDecimal(value); }

struct Sums {
  Bytes Spread(Call& call, bool sample, bool root) const {
    if (count <= (sample ? 1 : 0)) return call.Null();
    const Decimal total = sum.Total();
    if (!total.is_finite()) return NumericResult(call, Decimal::NaN());
    const Decimal numerator = Decimal(count) * squares.Total() - total * total;
    if (numerator.sign() <= 0) return NumericResult(call, Decimal());
    const Decimal denominator = Decimal(count) * Decimal(sample ? count - 1 : count);
    const int32_t scale = DivisionScale(numerator, denominator);
    const Decimal variance = Quotient(numerator, denominator, scale);
    return NumericResult(call, root ? SquareRootAt(variance, scale) : variance);
  }

  Accumulator sum;
  Accumulator squares;
  int64_t count;
};

template <typename T>
struct Moments : Sums {
  void Add(Call& call, const T& input) {
    const Decimal value = AsDecimal(input);
    ++count;
    sum.Add(call, value);
    squares.Add(call, value * value);
  }
  void Merge(Call& call, const Moments& other) {
    count += other.count;
    sum.Add(call, other.sum.Total());
    squares.Add(call, other.squares.Total());
  }
  Bytes PopulationVariance(Call& call) const { return Spread(call, false, false); }
  Bytes SampleVariance(Call& call) const { return Spread(call, true, false); }
  Bytes PopulationDeviation(Call& call) const { return Spread(call, false, true); }
  Bytes SampleDeviation(Call& call) const { return Spread(call, true, true); }
};

template <typename T>
constexpr AggregateRow kSpreads[] = {
    {"var_pop", "($) -> numeric", kImmutable, Aggregate<&Moments<T>::PopulationVariance>},
    {"var_samp", "($) -> numeric", kImmutable, Aggregate<&Moments<T>::SampleVariance>},
    {"variance", "($) -> numeric", kImmutable, Aggregate<&Moments<T>::SampleVariance>},
    {"stddev_pop", "($) -> numeric", kImmutable, Aggregate<&Moments<T>::PopulationDeviation>},
    {"stddev_samp", "($) -> numeric", kImmutable, Aggregate<&Moments<T>::SampleDeviation>},
    {"stddev", "($) -> numeric", kImmutable, Aggregate<&Moments<T>::SampleDeviation>},
};

// Adds the first of `rows` for as long as `TryAdd` takes them, and returns how many that was.
template <typename Group>
uint32_t AddWhileQuick(const Vector values, Rows rows, const Vector groups) {
  const auto value = [&](uint32_t i) -> auto& {
    return ValueAt<typename Group::Value>(values, rows[i]);
  };
  uint32_t done = 0;
  if (IsConstant(groups)) {
    Group& group = *ValueAt<Group*>(groups, 0);
    Group in_registers = group;
    while (done < rows.count && in_registers.TryAdd(value(done))) ++done;
    group = in_registers;
  } else {
    while (done < rows.count && Values<Group*>(groups)[rows[done]]->TryAdd(value(done))) ++done;
  }
  return done;
}

// Alternates between the quick way and, for a stretch of rows where that stops, `Add`.
template <typename Group, auto kByRow>
tenon_status Update(tenon_call* call, void* state, const Vector* const* args, tenon_rows all,
                    const Vector* groups) {
  constexpr uint32_t kStretch = 16;
  const Rows rows = all;
  for (uint32_t done = 0; done < rows.count;) {
    done += AddWhileQuick<Group>(*args[0], rows.Slice(done, rows.count - done), *groups);
    const Rows stretch = rows.Slice(done, std::min(rows.count - done, kStretch));
    if (kByRow(call, state, args, stretch, groups) != TENON_OK) return TENON_FAILED;
    done += stretch.count;
  }
  return TENON_OK;
}

template <typename Group, auto Finish>
constexpr tenon_aggregate kSum = [] {
  tenon_aggregate sum = Aggregate<Finish>;
  sum.update = Update<Group, Aggregate<Finish>.update>;
  return sum;
}();

constexpr AggregateRow kSums[] = {
    {"sum", "(int2) -> int8", kImmutable, kSum<IntegerSum<int16_t>, &IntegerSum<int16_t>::AsInt8>},
    {"sum", "(int4) -> int8", kImmutable, kSum<IntegerSum<int32_t>, &IntegerSum<int32_t>::AsInt8>},
    {"sum", "(int8) -> numeric", kImmutable,
     kSum<IntegerSum<int64_t>, &IntegerSum<int64_t>::AsNumeric>},
    {"sum", "(numeric) -> numeric", kImmutable, kSum<NumericSum, &NumericSum::Sum>},
    {"avg", "(int2) -> numeric", kImmutable,
     kSum<IntegerSum<int16_t>, &IntegerSum<int16_t>::Average>},
    {"avg", "(int4) -> numeric", kImmutable,
     kSum<IntegerSum<int32_t>, &IntegerSum<int32_t>::Average>},
    {"avg", "(int8) -> numeric", kImmutable,
     kSum<IntegerSum<int64_t>, &IntegerSum<int64_t>::Average>},
    {"avg", "(numeric) -> numeric", kImmutable, kSum<NumericSum, &NumericSum::Average>},
};

}  // namespace

void RegisterExactAggregates(Registrar& registrar) {
  registrar.Add(kSums);
  AddFor(registrar, "int2", kSpreads<int16_t>);
  AddFor(registrar, "int4", kSpreads<int32_t>);
  AddFor(registrar, "int8", kSpreads<int64_t>);
  AddFor(registrar, "numeric", kSpreads<Bytes>);
}

}  // namespace tenon::builtins
