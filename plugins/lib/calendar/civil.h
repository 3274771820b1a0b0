// The stored forms of dates, times and intervals, and the proleptic Gregorian calendar.
#ifndef TENON_PLUGINS_LIB_CALENDAR_CIVIL_H_
#define TENON_PLUGINS_LIB_CALENDAR_CIVIL_H_

#include <cstdint>
#include <string_view>

#include "plugins/lib/calendar/fault.h"

namespace tenon::calendar {

inline constexpr int64_t kSecond = 1'000'000;
inline constexpr int64_t kMinute = 60 * kSecond;
inline constexpr int64_t kHour = 60 * kMinute;
inline constexpr int64_t kDay = 24 * kHour;
inline constexpr int kDaysPerMonth = 30;
inline constexpr int kEpochJulianDay = 2451545;  // 2000-01-01.
inline constexpr int64_t kUnixEpoch = -10957 * kDay;

using Date = int32_t;       // Days since 2000-01-01.
using Time = int64_t;       // Microseconds since midnight, up to and including 24:00.
using Timestamp = int64_t;  // Microseconds since 2000-01-01 00:00, local or UTC.

struct TimeTz {
  Time time;
  int64_t offset;  // Seconds east of UTC.

  int64_t utc() const { return time - offset * kSecond; }
};

struct Interval {
  int64_t micros;
  int32_t days;
  int32_t months;

  // What intervals are compared by: a month counts 30 days, and a day 24 hours.
  __int128 span() const {
    return static_cast<__int128>(int64_t{months} * kDaysPerMonth + days) * kDay + micros;
  }
  friend bool operator==(const Interval&, const Interval&) = default;
};

inline constexpr Date kDateInfinity = INT32_MAX;
inline constexpr Date kDateMinusInfinity = INT32_MIN;
inline constexpr Timestamp kInfinity = INT64_MAX;
inline constexpr Timestamp kMinusInfinity = INT64_MIN;
inline constexpr Interval kIntervalInfinity = {INT64_MAX, INT32_MAX, INT32_MAX};
inline constexpr Interval kIntervalMinusInfinity = {INT64_MIN, INT32_MIN, INT32_MIN};

inline constexpr int64_t kDateEnd = 2147483494 - kEpochJulianDay;         // 5874898-01-01.
inline constexpr int64_t kTimestampEndDay = 109203528 - kEpochJulianDay;  // 294277-01-01.

// 1 for infinity, -1 for minus infinity, 0 for a finite value.
constexpr int Infinite(Date date) { return (date == kDateInfinity) - (date == kDateMinusInfinity); }
constexpr int Infinite(Timestamp at) { return (at == kInfinity) - (at == kMinusInfinity); }
constexpr int Infinite(const Interval& span) {
  return (span == kIntervalInfinity) - (span == kIntervalMinusInfinity);
}
constexpr Date InfiniteDate(int sign) { return sign > 0 ? kDateInfinity : kDateMinusInfinity; }
constexpr Timestamp InfiniteTimestamp(int sign) { return sign > 0 ? kInfinity : kMinusInfinity; }
constexpr Interval InfiniteInterval(int sign) {
  return sign > 0 ? kIntervalInfinity : kIntervalMinusInfinity;
}

constexpr bool DateInRange(int64_t days) { return days >= -kEpochJulianDay && days < kDateEnd; }
constexpr bool TimestampInRange(__int128 at) {
  return at >= -kEpochJulianDay * kDay && at < kTimestampEndDay * kDay;
}
constexpr bool FitsInt32(__int128 value) { return value >= INT32_MIN && value <= INT32_MAX; }
constexpr bool FitsInt64(__int128 value) { return value >= INT64_MIN && value <= INT64_MAX; }

constexpr int64_t FloorDiv(int64_t a, int64_t b) { return a / b - (a % b < 0); }
constexpr int64_t FloorMod(int64_t a, int64_t b) { return a % b + (a % b < 0 ? b : 0); }

// Year 0 is 1 BC.
struct CivilDay {
  int year = 0;
  int month = 0;
  int day = 0;
};

struct Clock {
  int64_t hour = 0;
  int minute = 0;
  int second = 0;
  int micro = 0;

  Time time() const { return hour * kHour + minute * kMinute + second * kSecond + micro; }
  // Allows a leap second and 24:00:00.
  bool valid() const;
};

inline constexpr std::string_view kMonthNames[] = {"January",   "February", "March",    "April",
                                                   "May",       "June",     "July",     "August",
                                                   "September", "October",  "November", "December"};
inline constexpr std::string_view kWeekdayNames[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                     "Thursday", "Friday", "Saturday"};

constexpr bool IsLeapYear(int64_t year) {
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}
int DaysInMonth(int64_t year, int month);

// Days since 2000-01-01, and back. The day may lie outside its month.
int64_t DaysOf(const CivilDay& civil);
CivilDay CivilOf(int64_t days);

// A negative duration gives parts that are all negative or zero.
Clock ClockOf(int64_t micros);

inline int Weekday(int64_t days) {
  return static_cast<int>(FloorMod(days + 6, 7));
}  // 0 is Sunday.
inline int IsoWeekday(int64_t days) { return (Weekday(days) + 6) % 7 + 1; }
int DayOfYear(int64_t days);
int IsoYear(int64_t days);
int IsoWeek(int64_t days);
int64_t IsoYearStart(int year);  // The Monday of week 1.

Checked<Date> MakeDate(int64_t days);
Checked<Timestamp> MakeTimestamp(__int128 micros);
inline Checked<Timestamp> MakeTimestamp(int64_t days, int64_t micros) {
  return MakeTimestamp(static_cast<__int128>(days) * kDay + micros);
}

// Midnight of `date`. A date past the last timestamp gives a value after every finite timestamp
// and before infinity, in the order of the dates, so the result serves comparisons and keys.
constexpr Timestamp ComparableTimestamp(Date date) {
  if (Infinite(date) != 0) return InfiniteTimestamp(Infinite(date));
  if (date < kTimestampEndDay) return date * kDay;
  return kTimestampEndDay * kDay + (date - kTimestampEndDay);
}

// Rounds half away from zero to `precision` fractional digits; a negative precision keeps all.
__int128 RoundMicros(int64_t micros, int precision);

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_CIVIL_H_
