// Comparison operators, OVERLAPS, min and max.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/datetime/adapter.h"

namespace tenon::datetime {
namespace {

// What a value is ordered by.
Timestamp Rank(Date date) { return ComparableTimestamp(date); }
int64_t Rank(int64_t micros) { return micros; }
__int128 Rank(TimeTz time) {
  return static_cast<__int128>(time.utc()) * (int64_t{1} << 32) - time.offset;
}
__int128 Rank(const Interval& span) { return span.span(); }

template <typename A, typename B>
struct Direct {
  template <typename Test>
  static bool Compare(A a, B b) {
    if constexpr (std::is_same_v<A, B> && std::is_integral_v<A>) return Test()(a, b);
    return Test()(Rank(a), Rank(b));
  }

  template <typename Test>
  static constexpr tenon_kernel kKernel = {.run = builtins::TestRows<Compare<Test>, A, B>};
};

// For many dates and one timestamp, it first finds where that falls among all dates.
struct DateWithTimestamp {
  template <typename Test>
  static tenon_status Run(tenon_call* call, void* state, const Vector* const* args, tenon_rows rows,
                          Vector* result) {
    constexpr uint32_t kLeastRows = 128;
    if (rows.count < kLeastRows || IsConstant(*args[0]) || !IsConstant(*args[1]))
      return Direct<Date, Timestamp>::kKernel<Test>.run(call, state, args, rows, result);
    const Timestamp moment = ValueAt<Timestamp>(*args[1], 0);
    // Both exist, as the infinities are the first and the last date.
    const auto first = static_cast<Date>(FirstDateWhere([&](Date d) { return Rank(d) >= moment; }));
    const auto last =
        static_cast<Date>(FirstDateWhere([&](Date d) { return Rank(d) > moment; }) - 1);
    const Date* const dates = Values<Date>(*args[0]);
    bool* const out = Values<bool>(*result);
    for (const uint32_t row : Rows(rows))
      out[row] = Test()(int{dates[row] > last}, int{dates[row] < first});
    return TENON_OK;
  }

  template <typename Holds>
  static int64_t FirstDateWhere(Holds holds) {
    if (holds(INT32_MIN)) return INT32_MIN;
    int64_t low = -(1 << 22);  // Before any finite date.
    for (int64_t high = int64_t{INT32_MAX} + 1; low < high;) {
      const int64_t middle = low + (high - low) / 2;
      holds(static_cast<Date>(middle)) ? high = middle : low = middle + 1;
    }
    return low;
  }

  template <typename Test>
  static constexpr tenon_kernel kKernel = {.run = Run<Test>};
};

// One side is a timestamptz, and the other is read in the session's zone.
template <typename A, typename B, bool kLocalFirst>
struct Zoned {
  template <typename Test>
  static bool Compare(const Context& context, A a, B b) {
    return kLocalFirst ? Test()(ComparableUtc(Rank(a), context.zone), Rank(b))
                       : Test()(Rank(a), ComparableUtc(Rank(b), context.zone));
  }

  template <typename Test>
  static constexpr tenon_kernel kKernel = Fn<&Compare<Test>>;
};

template <typename Pair>
void AddOperators(Registrar& registrar, const char* left, const char* right, uint32_t flags) {
  const std::string text = Cat('(', left, ", ", right, ") -> bool");
  const char* signature = text.c_str();
  const ScalarRow rows[] = {
      {"=", signature, flags, Pair::template kKernel<std::equal_to<>>},
      {"<>", signature, flags, Pair::template kKernel<std::not_equal_to<>>},
      {"<", signature, flags, Pair::template kKernel<std::less<>>},
      {"<=", signature, flags, Pair::template kKernel<std::less_equal<>>},
      {">", signature, flags, Pair::template kKernel<std::greater<>>},
      {">=", signature, flags, Pair::template kKernel<std::greater_equal<>>},
  };
  registrar.Add(rows);
}

// The ends of a period may come in either order, and one may be unknown.
template <typename T>
bool Overlaps(Call& call, std::optional<T> start1, std::optional<T> end1, std::optional<T> start2,
              std::optional<T> end2) {
  const auto order = [](std::optional<T>& start, std::optional<T>& end) {
    if (!start || (end && Rank(*start) > Rank(*end))) std::swap(start, end);
  };
  order(start1, end1);
  order(start2, end2);
  if (!start1 || !start2) return call.Null();
  const bool first_is_later = Rank(*start1) > Rank(*start2);
  const std::optional<T>& earlier_end = first_is_later ? end2 : end1;
  if (Rank(*start1) != Rank(*start2) && earlier_end &&
      std::max(Rank(*start1), Rank(*start2)) < Rank(*earlier_end))
    return true;
  if (!end1 || !end2) return call.Null();
  return Rank(*start1) == Rank(*start2);
}

enum class Moment : uint8_t { kTime, kTimestamp, kTimestampTz };

// OVERLAPS where a period may be given by its start and length.
template <Moment kKind, typename End1, typename End2>
class PeriodOverlap {
 public:
  bool Run(Call& call, std::optional<int64_t> start1, std::optional<End1> end1,
           std::optional<int64_t> start2, std::optional<End2> end2) {
    const std::optional<int64_t> first = EndOf(call, start1, end1);
    const std::optional<int64_t> second = call.failed() ? first : EndOf(call, start2, end2);
    return !call.failed() && Overlaps(call, start1, first, start2, second);
  }

 private:
  static std::optional<int64_t> EndOf(Call& /*call*/, std::optional<int64_t> /*start*/,
                                      std::optional<int64_t> end) {
    return end;
  }
  std::optional<int64_t> EndOf(Call& call, std::optional<int64_t> start,
                               std::optional<Interval> length) {
    if (!start || !length) return std::nullopt;
    if (kKind == Moment::kTime) return Unwrap(call, AddToTime(*start, *length));
    return Unwrap(call,
                  AddInterval(*start, *length,
                              kKind == Moment::kTimestamp ? nullptr : &context_.Get(call).zone));
  }

  ContextCache context_;
};

template <Moment kKind>
void AddOverlaps(Registrar& registrar, const char* type) {
  const auto add = [&](const char* end1, const char* end2, tenon_kernel kernel) {
    const std::string signature = Cat('(', type, ", ", end1, ", ", type, ", ", end2, ") -> bool");
    registrar.Add(ScalarRow{"overlaps", signature.c_str(),
                            kTakesNulls | (kKind == Moment::kTimestampTz ? kStable : kImmutable),
                            kernel});
  };
  add(type, type, Kernel<Overlaps<int64_t>>);
  add(type, "interval", Kernel<&PeriodOverlap<kKind, int64_t, Interval>::Run>);
  add("interval", type, Kernel<&PeriodOverlap<kKind, Interval, int64_t>::Run>);
  add("interval", "interval", Kernel<&PeriodOverlap<kKind, Interval, Interval>::Run>);
}

template <typename T, typename Better>
struct Extreme {
  void Add(T value) {
    if (!any || Direct<T, T>::template Compare<Better>(value, best)) best = value;
    any = true;
  }
  void Merge(const Extreme& other) {
    if (other.any) Add(other.best);
  }
  T Finish(Call& call) const { return any ? best : static_cast<T>(call.Null()); }

  T best;
  bool any;
};

template <typename T>
void AddOrdered(Registrar& registrar, const char* type) {
  AddOperators<Direct<T, T>>(registrar, type, type, kKeyOrder);
  const std::string signature = Cat('(', type, ") -> ", type);
  registrar.Add(AggregateRow{"min", signature.c_str(), kImmutable,
                             Aggregate<&Extreme<T, std::less_equal<>>::Finish>});
  registrar.Add(AggregateRow{"max", signature.c_str(), kImmutable,
                             Aggregate<&Extreme<T, std::greater_equal<>>::Finish>});
}

}  // namespace

void RegisterComparisons(Registrar& registrar) {
  AddOrdered<Date>(registrar, "date");
  for (const char* type : {"time", "timestamp", "timestamptz"})
    AddOrdered<int64_t>(registrar, type);
  AddOrdered<TimeTz>(registrar, "timetz");
  AddOrdered<Interval>(registrar, "interval");
  AddOperators<DateWithTimestamp>(registrar, "date", "timestamp", kKeyOrder);
  AddOperators<Direct<Timestamp, Date>>(registrar, "timestamp", "date", kKeyOrder);
  AddOperators<Zoned<Date, Timestamp, true>>(registrar, "date", "timestamptz",
                                             kStable | kNeverFails);
  AddOperators<Zoned<Timestamp, Date, false>>(registrar, "timestamptz", "date",
                                              kStable | kNeverFails);
  AddOperators<Zoned<Timestamp, Timestamp, true>>(registrar, "timestamp", "timestamptz",
                                                  kStable | kNeverFails);
  AddOperators<Zoned<Timestamp, Timestamp, false>>(registrar, "timestamptz", "timestamp",
                                                   kStable | kNeverFails);
  AddOverlaps<Moment::kTime>(registrar, "time");
  AddOverlaps<Moment::kTimestamp>(registrar, "timestamp");
  AddOverlaps<Moment::kTimestampTz>(registrar, "timestamptz");
  registrar.Add(ScalarRow{"overlaps", "(timetz, timetz, timetz, timetz) -> bool", kTakesNulls,
                          Kernel<Overlaps<TimeTz>>});
}

}  // namespace tenon::datetime
