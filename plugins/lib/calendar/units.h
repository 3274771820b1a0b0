// The units that intervals are written in, and that extract and date_trunc take.
#ifndef TENON_PLUGINS_LIB_CALENDAR_UNITS_H_
#define TENON_PLUGINS_LIB_CALENDAR_UNITS_H_

#include <cstdint>
#include <optional>
#include <string_view>

namespace tenon::calendar {

// Up to kMillennium they are in order of size.
enum class Unit : uint8_t {
  kMicrosecond,
  kMillisecond,
  kSecond,
  kMinute,
  kHour,
  kDay,
  kWeek,
  kMonth,
  kQuarter,
  kYear,
  kDecade,
  kCentury,
  kMillennium,
  kZone,
  kZoneHour,
  kZoneMinute,
  kEpoch,
  kJulian,
  kWeekday,
  kIsoWeekday,
  kDayOfYear,
  kIsoYear,
};

// Ignores case.
std::optional<Unit> FindUnit(std::string_view word);

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_UNITS_H_
