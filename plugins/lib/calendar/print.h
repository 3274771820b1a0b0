// Text output of dates, times and intervals. Each function appends to `out`.
#ifndef TENON_PLUGINS_LIB_CALENDAR_PRINT_H_
#define TENON_PLUGINS_LIB_CALENDAR_PRINT_H_

#include <cstdint>
#include <optional>
#include <string>

#include "plugins/lib/calendar/context.h"

namespace tenon::calendar {

void PrintDate(std::string& out, Date date, DateStyle style, DateOrder order);
void PrintTime(std::string& out, Time time);
void PrintTimestamp(std::string& out, Timestamp local, const Context& context);
void PrintTimestampTz(std::string& out, Timestamp utc, const Context& context);
void PrintInterval(std::string& out, const Interval& span, IntervalStyle style);

// +hh, with minutes and seconds as needed, or always with minutes.
void PrintOffset(std::string& out, int64_t offset, bool force_minutes = false);

// The form that JSON uses, 2020-01-02T03:04:05+06:00. With an offset, `at` is in UTC.
void PrintIso8601(std::string& out, Timestamp at, std::optional<int> offset);

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_PRINT_H_
