#include "plugins/lib/calendar/convert.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "plugins/lib/calendar/interval.h"

namespace tenon::calendar {

Checked<Timestamp> DateToTimestamp(Date date) {
  if (Infinite(date) == 0 && date >= kTimestampEndDay) {
    return Fault{sqlstate::kDatetimeFieldOverflow, "date out of range for timestamp"};
  }
  return ComparableTimestamp(date);
}

Date TimestampToDate(Timestamp local) {
  return Infinite(local) != 0 ? InfiniteDate(Infinite(local))
                              : static_cast<Date>(FloorDiv(local, kDay));
}

Checked<Timestamp> UtcToLocal(Timestamp utc, const ZoneReference& zone) {
  if (Infinite(utc) != 0) return utc;
  return MakeTimestamp(utc + zone.OffsetAt(utc) * kSecond);
}

Checked<Timestamp> DateToUtc(Date date, const Zone& zone) {
  CALENDAR_LET(midnight, DateToTimestamp(date));
  return LocalToUtc(midnight, zone);
}

Timestamp ComparableUtc(Timestamp local, const Zone& zone) {
  if (!TimestampInRange(local)) return local;
  return local - zone.OffsetOfLocal(local) * kSecond;
}

Checked<Timestamp> AddInterval(Timestamp at, const Interval& span, const Zone* zone) {
  if (Infinite(at) * Infinite(span) < 0) return OutOfRange("timestamp");
  if (Infinite(at) != 0 || Infinite(span) != 0)
    return InfiniteTimestamp(Infinite(at) + Infinite(span));
  for (const bool months : {true, false}) {
    if ((months ? span.months : span.days) == 0) continue;
    const Timestamp local = zone != nullptr ? WallClock(at, *zone) : at;
    int64_t days = FloorDiv(local, kDay);
    if (months) {
      const CivilDay day = CivilOf(days);
      const int64_t index = int64_t{day.year} * 12 + day.month - 1 + span.months;
      const int year = static_cast<int>(FloorDiv(index, 12));
      const int month = static_cast<int>(FloorMod(index, 12)) + 1;
      days = DaysOf({year, month, std::min(day.day, DaysInMonth(year, month))});
    } else {
      days += span.days;
    }
    if (std::abs(days) > kTimestampEndDay) return OutOfRange("timestamp");
    at = days * kDay + FloorMod(local, kDay);
    if (zone != nullptr) at -= zone->OffsetOfLocal(at) * kSecond;
    if (!TimestampInRange(at)) return OutOfRange("timestamp");
  }
  return MakeTimestamp(static_cast<__int128>(at) + span.micros);
}

Checked<Time> AddToTime(Time time, Interval span) {
  if (Infinite(span) != 0)
    return Fault{sqlstate::kDatetimeFieldOverflow, "cannot add infinite interval to time"};
  return FloorMod(time + span.micros % kDay, kDay);
}

Checked<Interval> Difference(Timestamp a, Timestamp b) {
  if (Infinite(a) * Infinite(b) > 0) return OutOfRange("interval");
  if (Infinite(a) != 0 || Infinite(b) != 0) return InfiniteInterval(Infinite(a) - Infinite(b));
  CALENDAR_LET(span, MakeInterval(0, 0, static_cast<__int128>(a) - b));
  return JustifyHours(span);
}

Checked<Interval> Age(Timestamp a, Timestamp b) {
  if (Infinite(a) != 0 || Infinite(b) != 0) return Difference(a, b);
  const int sign = a < b ? -1 : 1;
  if (a < b) std::swap(a, b);
  const CivilDay later = CivilOf(FloorDiv(a, kDay));
  const CivilDay earlier = CivilOf(FloorDiv(b, kDay));
  Interval span = {FloorMod(a, kDay) - FloorMod(b, kDay), later.day - earlier.day,
                   (later.year - earlier.year) * 12 + later.month - earlier.month};
  if (span.micros < 0) {
    span.micros += kDay;
    --span.days;
  }
  for (; span.days < 0; --span.months) span.days += DaysInMonth(earlier.year, earlier.month);
  return Interval{span.micros * sign, span.days * sign, span.months * sign};
}

}  // namespace tenon::calendar
