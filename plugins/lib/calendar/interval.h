// Intervals: input, type modifiers and arithmetic.
#ifndef TENON_PLUGINS_LIB_CALENDAR_INTERVAL_H_
#define TENON_PLUGINS_LIB_CALENDAR_INTERVAL_H_

#include <cstdint>
#include <string_view>

#include "plugins/lib/calendar/context.h"

namespace tenon::calendar {

// The bits of an interval's typmod above its 16 bits of precision.
enum IntervalFields : int {
  kMonthField = 1 << 1,
  kYearField = 1 << 2,
  kDayField = 1 << 3,
  kHourField = 1 << 10,
  kMinuteField = 1 << 11,
  kSecondField = 1 << 12,
  kAllFields = 0x7fff,
};
inline constexpr int kFullPrecision = 0xffff;

// The typmod's fields decide what a bare number means, and the result is fitted to it.
Checked<Interval> ParseInterval(std::string_view text, int32_t typmod, IntervalStyle style);

// Drops the fields and digits below those of `typmod`.
Checked<Interval> FitInterval(Interval span, int32_t typmod);

// Refuses parts that overflow, or that would read as an infinity.
Checked<Interval> MakeInterval(__int128 months, __int128 days, __int128 micros);

Checked<Interval> Negate(Interval span);
Checked<Interval> Add(Interval a, Interval b);
Checked<Interval> Subtract(Interval a, Interval b);
Checked<Interval> Multiply(Interval span, double factor);
Checked<Interval> Divide(Interval span, double divisor);

// Carry 24 hours into a day, 30 days into a month, or both, and make the parts' signs agree.
Checked<Interval> JustifyHours(Interval span);
Checked<Interval> JustifyDays(Interval span);
Checked<Interval> Justify(Interval span);

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_INTERVAL_H_
