// Conversions between dates and timestamps, and their arithmetic. Infinities pass through.
#ifndef TENON_PLUGINS_LIB_CALENDAR_CONVERT_H_
#define TENON_PLUGINS_LIB_CALENDAR_CONVERT_H_

#include "plugins/lib/calendar/zone.h"

namespace tenon::calendar {

Checked<Timestamp> DateToTimestamp(Date date);
Date TimestampToDate(Timestamp local);

// `Rules` is a Zone or a ZoneReference.
template <typename Rules>
Checked<Timestamp> LocalToUtc(Timestamp local, const Rules& zone) {
  if (Infinite(local) != 0) return local;
  return MakeTimestamp(local - zone.OffsetOfLocal(local) * kSecond);
}
Checked<Timestamp> UtcToLocal(Timestamp utc, const ZoneReference& zone);
Checked<Timestamp> DateToUtc(Date date, const Zone& zone);

// May lie up to a day outside the range of timestamps.
inline Timestamp WallClock(Timestamp utc, const Zone& zone) {
  return Infinite(utc) != 0 ? utc : utc + zone.At(utc).offset * kSecond;
}

// Local time in UTC, for comparing. Cannot fail: a value out of range keeps its place in the order.
Timestamp ComparableUtc(Timestamp local, const Zone& zone);

// Adds months, then days, then microseconds. With a zone, `at` is in UTC and the first two steps
// keep the time on the wall clock.
Checked<Timestamp> AddInterval(Timestamp at, const Interval& span, const Zone* zone);

// Wraps around midnight.
Checked<Time> AddToTime(Time time, Interval span);

// In days and microseconds.
Checked<Interval> Difference(Timestamp a, Timestamp b);
// In years, months, days and microseconds, between two local times.
Checked<Interval> Age(Timestamp a, Timestamp b);

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_CONVERT_H_
