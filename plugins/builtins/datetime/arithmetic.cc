// Arithmetic operators, age, date_bin, the frame test of RANGE windows, sum and avg.
#include <cstdint>
#include <string_view>

#include "plugins/builtins/datetime/adapter.h"

namespace tenon::datetime {
namespace {

template <auto Function, typename A, typename B>
auto Flipped(B b, A a) {
  return Function(a, b);
}

template <auto Function, typename A>
auto MinusInterval(A a, Interval span) -> decltype(Function(a, span)) {
  CALENDAR_LET(negated, Negate(span));
  return Function(a, negated);
}

template <int kSign>
Checked<Date> DatePlusDays(Date date, int32_t days) {
  return Infinite(date) != 0 ? date : MakeDate(date + int64_t{days} * kSign);
}

Checked<int32_t> DateMinusDate(Date a, Date b) {
  if (Infinite(a) != 0 || Infinite(b) != 0)
    return Fault{sqlstate::kDatetimeFieldOverflow, "cannot subtract infinite dates"};
  return a - b;
}

Checked<Timestamp> DatePlusTime(Date date, Time time) {
  return Infinite(date) != 0 ? ComparableTimestamp(date) : MakeTimestamp(date, time);
}
Checked<Timestamp> DatePlusTimeTz(Date date, TimeTz time) { return DatePlusTime(date, time.utc()); }
Checked<Timestamp> DateAndTimeToInstant(const Context& context, Date date, Time time) {
  CALENDAR_LET(local, DatePlusTime(date, time));
  return LocalToUtc(local, context.zone);
}

Checked<Timestamp> LocalPlus(Timestamp local, Interval span) {
  return AddInterval(local, span, nullptr);
}
Checked<Timestamp> DatePlus(Date date, Interval span) {
  CALENDAR_LET(midnight, DateToTimestamp(date));
  return LocalPlus(midnight, span);
}
Checked<TimeTz> TimeTzPlus(TimeTz time, Interval span) {
  CALENDAR_LET(sum, AddToTime(time.time, span));
  return TimeTz{sum, time.offset};
}
Interval TimeMinusTime(Time a, Time b) { return {a - b, 0, 0}; }

template <int kSign>
Checked<Timestamp> Shift(const Zone& zone, Timestamp utc, Interval span) {
  CALENDAR_LET(step, kSign > 0 ? span : Negate(span));
  return AddInterval(utc, step, &zone);
}
template <int kSign>
Checked<Timestamp> InstantPlus(const Context& context, Timestamp utc, Interval span) {
  return Shift<kSign>(context.zone, utc, span);
}
Checked<Timestamp> PlusInstant(const Context& context, Interval span, Timestamp utc) {
  return Shift<1>(context.zone, utc, span);
}
template <int kSign>
Checked<Timestamp> InstantPlusIn(const Context& context, Timestamp utc, Interval span,
                                 std::string_view name) {
  CALENDAR_LET(zone, ZoneReference::Find(name, context.zone));
  return Shift<kSign>(zone.zone(), utc, span);
}

Checked<Interval> InstantAge(const Context& context, Timestamp a, Timestamp b) {
  return Age(WallClock(a, context.zone), WallClock(b, context.zone));
}
Checked<Interval> LocalAgeToday(const Context& context, Timestamp local) {
  return Age(context.today() * kDay, local);
}
Checked<Interval> InstantAgeToday(const Context& context, Timestamp utc) {
  return LocalAgeToday(context, WallClock(utc, context.zone));
}

Checked<Timestamp> Bin(Interval stride, Timestamp at, Timestamp origin) {
  if (Infinite(at) != 0) return at;
  if (Infinite(origin) != 0) return OutOfRange("origin");
  if (Infinite(stride) != 0)
    return Fault{sqlstate::kDatetimeFieldOverflow,
                 "timestamps cannot be binned into infinite intervals"};
  if (stride.months != 0)
    return Fault{sqlstate::kFeatureNotSupported,
                 "timestamps cannot be binned into intervals containing months or years"};
  if (!FitsInt64(stride.span())) return OutOfRange("interval");
  if (stride.span() <= 0)
    return Fault{sqlstate::kDatetimeFieldOverflow, "stride must be greater than zero"};
  if (!FitsInt64(static_cast<__int128>(at) - origin)) return OutOfRange("interval");
  return MakeTimestamp(static_cast<__int128>(at) -
                       FloorMod(at - origin, static_cast<int64_t>(stride.span())));
}

template <typename T>
bool IsFinite(T value) {
  return Infinite(value) == 0;
}

constexpr Fault kNegativeOffset = {sqlstate::kInvalidPrecedingOrFollowingSize,
                                   "invalid preceding or following size in window function"};

// Whether `value` is at most (if `less`) or at least `base` moved by `offset`.
Checked<bool> InstantInRange(const Zone* zone, Timestamp value, Timestamp base, Interval offset,
                             bool subtract, bool less) {
  if (offset.span() < 0) return kNegativeOffset;
  if (Infinite(offset) != 0 && Infinite(base) == (subtract ? 1 : -1)) return true;
  CALENDAR_LET(step, subtract ? Negate(offset) : offset);
  CALENDAR_LET(bound, AddInterval(base, step, zone));
  return less ? value <= bound : value >= bound;
}
Checked<bool> LocalInRange(Timestamp value, Timestamp base, Interval offset, bool subtract,
                           bool less) {
  return InstantInRange(nullptr, value, base, offset, subtract, less);
}
Checked<bool> ZonedInRange(const Context& context, Timestamp value, Timestamp base, Interval offset,
                           bool subtract, bool less) {
  return InstantInRange(&context.zone, value, base, offset, subtract, less);
}
Checked<bool> DateInFrame(Date value, Date base, Interval offset, bool subtract, bool less) {
  CALENDAR_LET(midnight, DateToTimestamp(base));
  return LocalInRange(ComparableTimestamp(value), midnight, offset, subtract, less);
}
Checked<bool> TimeInRange(Time value, Time base, Interval offset, bool subtract, bool less) {
  if (offset.micros < 0) return kNegativeOffset;
  const __int128 bound = static_cast<__int128>(base) + (subtract ? -offset.micros : offset.micros);
  return less ? value <= bound : value >= bound;
}
Checked<bool> TimeTzInRange(TimeTz value, TimeTz base, Interval offset, bool subtract, bool less) {
  // Equal instants are ordered by their zones, from east to west.
  const bool tie_fails = less ? value.offset < base.offset : value.offset > base.offset;
  return TimeInRange(value.utc() + (tie_fails ? (less ? 1 : -1) : 0), base.utc(), offset, subtract,
                     less);
}
Checked<bool> IntervalInRange(Interval value, Interval base, Interval offset, bool subtract,
                              bool less) {
  if (offset.span() < 0) return kNegativeOffset;
  if (Infinite(offset) != 0 && Infinite(base) == (subtract ? 1 : -1)) return true;
  CALENDAR_LET(bound, subtract ? Subtract(base, offset) : Add(base, offset));
  return less ? value.span() <= bound.span() : value.span() >= bound.span();
}

struct IntervalTotal {
  void Add(Interval span) {
    Merge({span.months, span.days, span.micros, 1, Infinite(span) > 0, Infinite(span) < 0});
  }
  void Merge(const IntervalTotal& other) {
    *this = {months + other.months,      days + other.days,
             micros + other.micros,      count + other.count,
             infinity || other.infinity, minus_infinity || other.minus_infinity};
  }
  Interval Sum(Call& call) const {
    if (count == 0) return call.Null();
    if (infinity && minus_infinity) return Report(call, OutOfRange("interval"));
    if (infinity || minus_infinity) return InfiniteInterval(infinity ? 1 : -1);
    return Unwrap(call, MakeInterval(months, days, micros));
  }
  Interval Average(Call& call) const {
    const Interval sum = Sum(call);
    return call.failed() ? sum : Unwrap(call, Divide(sum, static_cast<double>(count)));
  }

  __int128 months;
  __int128 days;
  __int128 micros;
  int64_t count;
  bool infinity;
  bool minus_infinity;
};

constexpr ScalarRow kFunctions[] = {
    {"+", "(date, int4) -> date", kImmutable, Fn<DatePlusDays<1>>},
    {"+", "(int4, date) -> date", kImmutable, Fn<Flipped<DatePlusDays<1>, Date, int32_t>>},
    {"-", "(date, int4) -> date", kImmutable, Fn<DatePlusDays<-1>>},
    {"-", "(date, date) -> int4", kImmutable, Fn<DateMinusDate>},
    {"+", "(date, time) -> timestamp", kImmutable, Fn<DatePlusTime>},
    {"+", "(time, date) -> timestamp", kImmutable, Fn<Flipped<DatePlusTime, Date, Time>>},
    {"+", "(date, timetz) -> timestamptz", kImmutable, Fn<DatePlusTimeTz>},
    {"+", "(timetz, date) -> timestamptz", kImmutable, Fn<Flipped<DatePlusTimeTz, Date, TimeTz>>},
    {"timestamp", "(date, time) -> timestamp", kImmutable, Fn<DatePlusTime>},
    {"timestamptz", "(date, time) -> timestamptz", kStable, Fn<DateAndTimeToInstant>},
    {"timestamptz", "(date, timetz) -> timestamptz", kImmutable, Fn<DatePlusTimeTz>},
    {"+", "(date, interval) -> timestamp", kImmutable, Fn<DatePlus>},
    {"+", "(interval, date) -> timestamp", kImmutable, Fn<Flipped<DatePlus, Date, Interval>>},
    {"-", "(date, interval) -> timestamp", kImmutable, Fn<MinusInterval<DatePlus, Date>>},
    {"+", "(time, interval) -> time", kImmutable, Fn<AddToTime>},
    {"+", "(interval, time) -> time", kImmutable, Fn<Flipped<AddToTime, Time, Interval>>},
    {"-", "(time, interval) -> time", kImmutable, Fn<MinusInterval<AddToTime, Time>>},
    {"-", "(time, time) -> interval", kTotal, Fn<TimeMinusTime>},
    {"+", "(timetz, interval) -> timetz", kImmutable, Fn<TimeTzPlus>},
    {"+", "(interval, timetz) -> timetz", kImmutable, Fn<Flipped<TimeTzPlus, TimeTz, Interval>>},
    {"-", "(timetz, interval) -> timetz", kImmutable, Fn<MinusInterval<TimeTzPlus, TimeTz>>},
    {"+", "(timestamp, interval) -> timestamp", kImmutable, Fn<LocalPlus>},
    {"+", "(interval, timestamp) -> timestamp", kImmutable,
     Fn<Flipped<LocalPlus, Timestamp, Interval>>},
    {"-", "(timestamp, interval) -> timestamp", kImmutable,
     Fn<MinusInterval<LocalPlus, Timestamp>>},
    {"-", "(timestamp, timestamp) -> interval", kImmutable, Fn<Difference>},
    {"+", "(timestamptz, interval) -> timestamptz", kStable, Fn<InstantPlus<1>>},
    {"+", "(interval, timestamptz) -> timestamptz", kStable, Fn<PlusInstant>},
    {"-", "(timestamptz, interval) -> timestamptz", kStable, Fn<InstantPlus<-1>>},
    {"-", "(timestamptz, timestamptz) -> interval", kImmutable, Fn<Difference>},
    {"date_add", "(timestamptz, interval) -> timestamptz", kStable, Fn<InstantPlus<1>>},
    {"date_add", "(timestamptz, interval, text) -> timestamptz", kImmutable, Fn<InstantPlusIn<1>>},
    {"date_subtract", "(timestamptz, interval) -> timestamptz", kStable, Fn<InstantPlus<-1>>},
    {"date_subtract", "(timestamptz, interval, text) -> timestamptz", kImmutable,
     Fn<InstantPlusIn<-1>>},
    {"+", "(interval, interval) -> interval", kImmutable, Fn<Add>},
    {"-", "(interval, interval) -> interval", kImmutable, Fn<Subtract>},
    {"-", "(interval) -> interval", kImmutable, Fn<Negate>},
    {"*", "(interval, float8) -> interval", kImmutable, Fn<Multiply>},
    {"*", "(float8, interval) -> interval", kImmutable, Fn<Flipped<Multiply, Interval, double>>},
    {"/", "(interval, float8) -> interval", kImmutable, Fn<Divide>},
    {"justify_hours", "(interval) -> interval", kImmutable, Fn<JustifyHours>},
    {"justify_days", "(interval) -> interval", kImmutable, Fn<JustifyDays>},
    {"justify_interval", "(interval) -> interval", kImmutable, Fn<Justify>},
    {"age", "(timestamp, timestamp) -> interval", kImmutable, Fn<Age>},
    {"age", "(timestamptz, timestamptz) -> interval", kImmutable, Fn<InstantAge>},
    {"age", "(timestamp) -> interval", kStable, Fn<LocalAgeToday>},
    {"age", "(timestamptz) -> interval", kStable, Fn<InstantAgeToday>},
    {"date_bin", "(interval, timestamp, timestamp) -> timestamp", kImmutable, Fn<Bin>},
    {"date_bin", "(interval, timestamptz, timestamptz) -> timestamptz", kImmutable, Fn<Bin>},
    {"isfinite", "(date) -> bool", kTotal, Fn<IsFinite<Date>>},
    {"isfinite", "(timestamp) -> bool", kTotal, Fn<IsFinite<Timestamp>>},
    {"isfinite", "(timestamptz) -> bool", kTotal, Fn<IsFinite<Timestamp>>},
    {"isfinite", "(interval) -> bool", kTotal, Fn<IsFinite<Interval>>},
    {"in_range", "(date, date, interval, bool, bool) -> bool", kImmutable, Fn<DateInFrame>},
    {"in_range", "(time, time, interval, bool, bool) -> bool", kImmutable, Fn<TimeInRange>},
    {"in_range", "(timetz, timetz, interval, bool, bool) -> bool", kImmutable, Fn<TimeTzInRange>},
    {"in_range", "(timestamp, timestamp, interval, bool, bool) -> bool", kImmutable,
     Fn<LocalInRange>},
    {"in_range", "(timestamptz, timestamptz, interval, bool, bool) -> bool", kStable,
     Fn<ZonedInRange>},
    {"in_range", "(interval, interval, interval, bool, bool) -> bool", kImmutable,
     Fn<IntervalInRange>},
};

constexpr AggregateRow kAggregates[] = {
    {"sum", "(interval) -> interval", kImmutable, Aggregate<&IntervalTotal::Sum>},
    {"avg", "(interval) -> interval", kImmutable, Aggregate<&IntervalTotal::Average>},
};

}  // namespace

void RegisterArithmetic(Registrar& registrar) {
  registrar.Add(kFunctions);
  registrar.Add(kAggregates);
}

}  // namespace tenon::datetime
