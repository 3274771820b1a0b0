// The settings that the text forms of dates and times depend on.
#ifndef TENON_PLUGINS_LIB_CALENDAR_CONTEXT_H_
#define TENON_PLUGINS_LIB_CALENDAR_CONTEXT_H_

#include <cstdint>
#include <string_view>

#include "plugins/lib/calendar/civil.h"
#include "plugins/lib/calendar/zone.h"

namespace tenon::calendar {

enum class DateStyle : uint8_t { kIso, kSql, kPostgres, kGerman };
enum class DateOrder : uint8_t { kMdy, kDmy, kYmd };
enum class IntervalStyle : uint8_t { kPostgres, kVerbose, kSqlStandard, kIso8601 };

struct Context {
  Zone zone;
  DateStyle style = DateStyle::kIso;
  DateOrder order = DateOrder::kMdy;
  IntervalStyle interval_style = IntervalStyle::kPostgres;
  Timestamp now = 0;  // The start of the transaction, in UTC.

  // Each takes the value of the setting, and leaves alone what it does not understand.
  void SetDateStyle(std::string_view value);
  void SetIntervalStyle(std::string_view value);
  Fault SetTimeZone(std::string_view value);

  Timestamp local_now() const { return now + zone.At(now).offset * kSecond; }
  int64_t today() const { return FloorDiv(local_now(), kDay); }
};

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_CONTEXT_H_
