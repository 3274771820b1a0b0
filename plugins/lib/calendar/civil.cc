#include "plugins/lib/calendar/civil.h"

#include <cstdint>

namespace tenon::calendar {
namespace {

constexpr int64_t kDaysPerEra = 146097;        // 400 years.
constexpr int64_t kMarchOfYearZero = -730425;  // Counting from March puts the leap day last.

}  // namespace

bool Clock::valid() const {
  return hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && second >= 0 && second <= 60 &&
         micro >= 0 && micro <= kSecond && time() <= kDay;
}

int DaysInMonth(int64_t year, int month) {
  constexpr int kDays[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  return kDays[month - 1] + (month == 2 && IsLeapYear(year));
}

int64_t DaysOf(const CivilDay& civil) {
  const int64_t year = int64_t{civil.year} - (civil.month <= 2);
  const int64_t in_era = FloorMod(year, 400);
  const int64_t in_year = (153 * ((civil.month + 9) % 12) + 2) / 5 + civil.day - 1;
  return FloorDiv(year, 400) * kDaysPerEra + in_era * 365 + in_era / 4 - in_era / 100 + in_year +
         kMarchOfYearZero;
}

CivilDay CivilOf(int64_t days) {
  days -= kMarchOfYearZero;
  const int64_t in_era = FloorMod(days, kDaysPerEra);
  const int64_t year = (in_era - in_era / 1460 + in_era / 36524 - in_era / 146096) / 365;
  const int in_year = static_cast<int>(in_era - (365 * year + year / 4 - year / 100));
  const int from_march = (5 * in_year + 2) / 153;
  const int month = (from_march + 2) % 12 + 1;
  return {static_cast<int>(year + FloorDiv(days, kDaysPerEra) * 400 + (month <= 2)), month,
          in_year - (153 * from_march + 2) / 5 + 1};
}

Clock ClockOf(int64_t micros) {
  return {micros / kHour, static_cast<int>(micros % kHour / kMinute),
          static_cast<int>(micros % kMinute / kSecond), static_cast<int>(micros % kSecond)};
}

int DayOfYear(int64_t days) { return static_cast<int>(days - DaysOf({CivilOf(days).year, 1, 0})); }

// A week belongs to the year that holds its Thursday.
int IsoYear(int64_t days) { return CivilOf(days + 4 - IsoWeekday(days)).year; }

int IsoWeek(int64_t days) { return static_cast<int>((days - IsoYearStart(IsoYear(days))) / 7 + 1); }

int64_t IsoYearStart(int year) {
  const int64_t fourth = DaysOf({year, 1, 4});
  return fourth + 1 - IsoWeekday(fourth);
}

Checked<Date> MakeDate(int64_t days) {
  if (!DateInRange(days)) return OutOfRange("date");
  return static_cast<Date>(days);
}

Checked<Timestamp> MakeTimestamp(__int128 micros) {
  if (!TimestampInRange(micros)) return OutOfRange("timestamp");
  return static_cast<Timestamp>(micros);
}

__int128 RoundMicros(int64_t micros, int precision) {
  if (precision < 0 || precision >= 6) return micros;
  constexpr int64_t kSteps[] = {1000000, 100000, 10000, 1000, 100, 10};
  const int64_t step = kSteps[precision];
  return (static_cast<__int128>(micros) + (micros < 0 ? -step : step) / 2) / step * step;
}

}  // namespace tenon::calendar
