// sum, avg, variance and standard deviation of integers and numeric.
#include <algorithm>
#include <new>
#include <type_traits>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/common/group_buffer.h"
#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/number/numeric.h"
#include "plugins/builtins/number/numeric_lanes.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

using decimal::Int128;

// An exact total and a count, zero when zeroed. Values of one scale gather in 128 bits; anything
// else goes to a stored decimal. It takes 32 bytes, as a hash table may hold millions.
class Total {
 public:
  // Adds only a small value of the scale at hand, which no other form's first byte equals.
  bool TryAdd(const Bytes& stored) {
    if (decimal::FormByte(stored) != scale_) return false;
    coefficient_ += decimal::LoadSmall(stored).coefficient;
    ++count_;
    return true;
  }

  // As TryAdd for the first of `rows`, several at a time. Returns how many it took.
  uint32_t TryAddMany(const Vector& values, Rows rows) {
    int64_t sum = 0;
    const uint32_t added = SumInLanes(values, rows, scale_, sum);
    coefficient_ += sum;
    count_ += added;
    return added;
  }

  void Add(Call& call, const Bytes& stored) {
    if (TryAdd(stored)) return;
    if (!decimal::IsSmall(stored)) return Add(call, ToDecimal(stored));
    const SmallDecimal value = decimal::LoadSmall(stored);
    if (SmallDecimal raised = value; value.scale < scale_ && RaiseScale(raised, scale_)) {
      is_mixed_ = true;
      return Add(call, raised.coefficient, raised.scale);
    }
    Add(call, value.coefficient, value.scale);
  }

  void Add(Call& call, Int128 coefficient, int32_t scale) {
    Gather(call, coefficient, scale);
    ++count_;
  }

  void Add(Call& call, const Decimal& value) {
    if (value.is_finite() && value.coefficient().fits_int128() &&
        value.scale() <= decimal::kMaxSmallScale) {
      return Add(call, value.coefficient().int128(), value.scale());
    }
    AddToRest(call, value);
    ++count_;
  }

  void Merge(Call& call, const Total& other) {
    if (other.count_ == 0) return;
    Gather(call, other.coefficient_, other.scale_);
    if (other.rest_ != nullptr) AddToRest(call, other.Rest());
    is_mixed_ |= other.is_mixed_;
    count_ += other.count_;
  }

  // False if the values left might give a total of a lower scale.
  bool Remove(const Bytes& stored) {
    if (is_mixed_ || !decimal::IsSmall(stored)) return false;
    coefficient_ -= decimal::LoadSmall(stored).coefficient;
    if (--count_ == 0) *this = {};
    return true;
  }

  int64_t count() const { return count_; }
  Decimal Value() const {
    return rest_ == nullptr ? Decimal(coefficient_, scale_)
                            : Decimal(coefficient_, scale_) + Rest();
  }
  Bytes Result(Call& call) const {
    const auto narrow = static_cast<int64_t>(coefficient_);
    if (rest_ == nullptr && narrow == coefficient_ && scale_ <= decimal::kMaxSmallScale)
      return decimal::StoreSmall({narrow, static_cast<int32_t>(scale_)});
    return NumericResult(call, Value());
  }

 private:
  // Leaves room for as many small values as can be counted.
  static bool HasHeadroom(Int128 coefficient) {
    constexpr Int128 kLimit = Int128{1} << 124;
    return coefficient < kLimit && coefficient > -kLimit;
  }

  void Gather(Call& call, Int128 coefficient, int32_t scale) {
    if (count_ == 0) scale_ = scale;
    if (scale == scale_ && HasHeadroom(coefficient) && HasHeadroom(coefficient_)) [[likely]] {
      coefficient_ += coefficient;
    } else {
      GatherSlowly(call, Decimal(coefficient, scale));
    }
  }

  [[gnu::noinline]] void GatherSlowly(Call& call, const Decimal& value) {
    const Decimal sum = Decimal(coefficient_, scale_) + value;
    const bool fits = sum.coefficient().fits_int128() && HasHeadroom(sum.coefficient().int128());
    is_mixed_ = true;
    scale_ = sum.scale();
    coefficient_ = fits ? sum.coefficient().int128() : 0;
    if (!fits) AddToRest(call, sum);
  }

  Decimal Rest() const {
    return rest_ == nullptr || rest_->empty() ? Decimal() : Decimal::FromStored(rest_->view());
  }

  [[gnu::noinline]] void AddToRest(Call& call, const Decimal& value) {
    std::string stored;
    (Rest() + value).AppendStored(stored);
    if (rest_ == nullptr) {
      char* const memory = call.AllocateForGroup(sizeof(GroupBuffer));
      if (memory == nullptr) return;
      rest_ = new (memory) GroupBuffer{};
    }
    is_mixed_ = true;
    rest_->Assign(call, stored);
  }

  Int128 coefficient_;
  GroupBuffer* rest_;
  uint64_t scale_ : 15;  // That of a small value, or of its square.
  uint64_t is_mixed_ : 1;
  uint64_t count_ : 48;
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
  bool Remove(T value) {
    sum -= value;
    --count;
    return true;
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

  bool TryAdd(BytesRef value) { return total.TryAdd(value); }
  void Add(Call& call, BytesRef value) { total.Add(call, value); }
  bool Remove(BytesRef value) { return total.Remove(value); }
  void Merge(Call& call, const NumericSum& other) { total.Merge(call, other.total); }
  Bytes Sum(Call& call) const {
    if (total.count() == 0) return call.Null();
    return total.Result(call);
  }
  Bytes Average(Call& call) const {
    if (total.count() == 0) return call.Null();
    return NumericResult(call, Divide(total.Value(), Decimal(total.count())));
  }

  Total total;
};

struct Sums {
  void AddSmall(Call& call, SmallDecimal value) {
    sum.Add(call, value.coefficient, value.scale);
    squares.Add(call, Int128{value.coefficient} * value.coefficient, 2 * value.scale);
  }

  Bytes Spread(Call& call, bool sample, bool root) const {
    const int64_t count = sum.count();
    if (count <= (sample ? 1 : 0)) return call.Null();
    const Decimal total = sum.Value();
    if (!total.is_finite()) return NumericResult(call, Decimal::NaN());
    const Decimal numerator = Decimal(count) * squares.Value() - total * total;
    if (numerator.sign() <= 0) return NumericResult(call, Decimal());
    const Decimal denominator = Decimal(count) * Decimal(sample ? count - 1 : count);
    const int32_t scale = DivisionScale(numerator, denominator);
    const Decimal variance = Quotient(numerator, denominator, scale);
    return NumericResult(call, root ? SquareRootAt(variance, scale) : variance);
  }

  Total sum;
  Total squares;
};

template <typename T>
struct Moments : Sums {
  void Add(Call& call, const T& input) {
    if constexpr (std::is_integral_v<T>) {
      AddSmall(call, {input, 0});
    } else if (decimal::IsSmall(input)) {
      AddSmall(call, decimal::LoadSmall(input));
    } else {
      const Decimal value = ToDecimal(input);
      sum.Add(call, value);
      squares.Add(call, value * value);
    }
  }
  void Merge(Call& call, const Moments& other) {
    sum.Merge(call, other.sum);
    squares.Merge(call, other.squares);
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
    if constexpr (std::is_same_v<Group, NumericSum>) done = group.total.TryAddMany(values, rows);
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
