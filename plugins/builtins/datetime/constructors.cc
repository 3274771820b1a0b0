// Values made from numbers or from the clock, and sleeping.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "plugins/builtins/datetime/adapter.h"
#include "plugins/lib/calendar/ascii.h"
#include "plugins/lib/calendar/tokens.h"

namespace tenon::datetime {
namespace {

Checked<Date> DateFromParts(int32_t year, int32_t month, int32_t day) {
  const CivilDay civil = {year < 0 ? year + 1 : year, month, day};
  if (year == 0 || month < 1 || month > 12 || day < 1 || day > DaysInMonth(civil.year, month))
    return OutOfRange("date field value");
  return MakeDate(DaysOf(civil));
}

Checked<Time> TimeFromParts(int32_t hour, int32_t minute, double second) {
  const double micros = std::rint(second * kSecond);
  if (!(micros >= 0 && micros <= kMinute)) return OutOfRange("time field value");
  const Clock clock = {hour, minute, static_cast<int>(micros / kSecond),
                       static_cast<int>(static_cast<int64_t>(micros) % kSecond)};
  if (!clock.valid()) return OutOfRange("time field value");
  return clock.time();
}

Checked<Timestamp> LocalFromParts(int32_t year, int32_t month, int32_t day, int32_t hour,
                                  int32_t minute, double second) {
  CALENDAR_LET(date, DateFromParts(year, month, day));
  CALENDAR_LET(time, TimeFromParts(hour, minute, second));
  return MakeTimestamp(date, time);
}

Checked<Timestamp> InstantFromParts(const Context& context, int32_t year, int32_t month,
                                    int32_t day, int32_t hour, int32_t minute, double second) {
  CALENDAR_LET(local, LocalFromParts(year, month, day, hour, minute, second));
  return LocalToUtc(local, context.zone);
}

// Here an offset counts east of UTC, as in a literal and unlike in a POSIX zone.
Checked<Timestamp> InstantFromPartsIn(const Context& context, int32_t year, int32_t month,
                                      int32_t day, int32_t hour, int32_t minute, double second,
                                      std::string_view name) {
  CALENDAR_LET(local, LocalFromParts(year, month, day, hour, minute, second));
  int offset = 0;
  const Problem problem = ScanOffset(name, offset);
  if (problem == Problem::kNone) return LocalToUtc(local, Zone::Fixed(offset));
  if (problem == Problem::kOffsetRange || IsDigit(Peek(name))) {
    return Fault{sqlstate::kInvalidParameterValue, "invalid numeric time zone \"%s\"", name};
  }
  CALENDAR_LET(zone, ZoneReference::Find(name, context.zone));
  return LocalToUtc(local, zone);
}

Checked<Interval> IntervalFromParts(int32_t years, int32_t months, int32_t weeks, int32_t days,
                                    int32_t hours, int32_t minutes, double seconds) {
  const double micros = std::rint(seconds * kSecond);
  if (std::isfinite(seconds) && std::isinf(micros))
    return Fault{sqlstate::kNumericValueOutOfRange, "value out of range: overflow"};
  if (!(micros >= -0x1p63 && micros < 0x1p63)) return OutOfRange("interval");
  return MakeInterval(
      int64_t{years} * 12 + months, int64_t{weeks} * 7 + days,
      static_cast<__int128>(static_cast<int64_t>(micros)) + hours * kHour + minutes * kMinute);
}

Checked<Timestamp> FromUnixSeconds(double seconds) {
  if (std::isinf(seconds)) return InfiniteTimestamp(seconds > 0 ? 1 : -1);
  if (!(std::fabs(seconds) < 1e14)) return OutOfRange("timestamp");
  return MakeTimestamp(static_cast<__int128>(
      std::rint((seconds + static_cast<double>(kUnixEpoch) / kSecond) * kSecond)));
}

template <int32_t kWhich>
Timestamp Now(Call& call) {
  return host->session->time(call.session(), kWhich);
}

Date CurrentDate(const Context& context) { return static_cast<Date>(context.today()); }
Timestamp LocalTimestamp(const Context& context) { return context.local_now(); }
Time LocalTime(const Context& context) { return FloorMod(context.local_now(), kDay); }
TimeTz CurrentTime(const Context& context) {
  return {LocalTime(context), context.zone.At(context.now).offset};
}

uint8_t Sleep(Call& call, double seconds) {
  constexpr double kLongestSeconds = 1e9;
  if (seconds > 0)
    call.Check(host->session->sleep(
        call.session(), static_cast<int64_t>(std::min(seconds, kLongestSeconds) * kSecond)));
  return 0;
}
uint8_t SleepFor(Call& call, Interval span) {
  return Sleep(call, static_cast<double>(span.span()) / kSecond);
}
uint8_t SleepUntil(Call& call, Timestamp utc) {
  return Sleep(call, (static_cast<double>(utc) - static_cast<double>(Now<TENON_TIME_CLOCK>(call))) /
                         kSecond);
}

constexpr ScalarRow kFunctions[] = {
    {"make_date", "(year int4, month int4, day int4) -> date", kImmutable, Fn<DateFromParts>},
    {"make_time", "(hour int4, min int4, sec float8) -> time", kImmutable, Fn<TimeFromParts>},
    {"make_timestamp",
     "(year int4, month int4, mday int4, hour int4, min int4, sec float8) -> timestamp", kImmutable,
     Fn<LocalFromParts>},
    {"make_timestamptz",
     "(year int4, month int4, mday int4, hour int4, min int4, sec float8) -> timestamptz", kStable,
     Fn<InstantFromParts>},
    {"make_timestamptz",
     "(year int4, month int4, mday int4, hour int4, min int4, sec float8, timezone text) -> "
     "timestamptz",
     kStable, Fn<InstantFromPartsIn>},
    {"make_interval",
     "(years int4 = '0', months int4 = '0', weeks int4 = '0', days int4 = '0', hours int4 = '0', "
     "mins int4 = '0', secs float8 = '0') -> interval",
     kImmutable, Fn<IntervalFromParts>},
    {"to_timestamp", "(float8) -> timestamptz", kImmutable, Fn<FromUnixSeconds>},

    {"now", "() -> timestamptz", kStable | kNeverFails, Kernel<Now<TENON_TIME_TRANSACTION>>},
    {"current_timestamp", "() -> timestamptz", kStable | kNeverFails,
     Kernel<Now<TENON_TIME_TRANSACTION>>},
    {"transaction_timestamp", "() -> timestamptz", kStable | kNeverFails,
     Kernel<Now<TENON_TIME_TRANSACTION>>},
    {"statement_timestamp", "() -> timestamptz", kStable | kNeverFails,
     Kernel<Now<TENON_TIME_STATEMENT>>},
    {"clock_timestamp", "() -> timestamptz", kVolatile, Kernel<Now<TENON_TIME_CLOCK>>},
    {"current_date", "() -> date", kStable, Fn<CurrentDate>},
    {"current_time", "() -> timetz", kStable, Fn<CurrentTime>},
    {"localtime", "() -> time", kStable, Fn<LocalTime>},
    {"localtimestamp", "() -> timestamp", kStable, Fn<LocalTimestamp>},

    {"pg_sleep_for", "(interval) -> void", kVolatile, Kernel<SleepFor>},
    {"pg_sleep_until", "(timestamptz) -> void", kVolatile, Kernel<SleepUntil>},
};

}  // namespace

void RegisterConstructors(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::datetime
