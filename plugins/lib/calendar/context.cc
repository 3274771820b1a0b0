#include "plugins/lib/calendar/context.h"

#include <optional>
#include <string_view>

#include "plugins/lib/calendar/ascii.h"

namespace tenon::calendar {

void Context::SetDateStyle(std::string_view value) {
  constexpr std::string_view kStyles[] = {"ISO", "SQL", "Postgres", "German"};
  constexpr std::string_view kOrders[] = {"MDY", "DMY", "YMD"};
  while (!value.empty()) {
    const std::string_view word = TakeWhile(value, IsAlpha);
    TakeWhile(value, [](char c) { return !IsAlpha(c); });
    for (size_t i = 0; i < std::size(kStyles); ++i) {
      if (SameIgnoringCase(word, kStyles[i])) style = static_cast<DateStyle>(i);
    }
    for (size_t i = 0; i < std::size(kOrders); ++i) {
      if (SameIgnoringCase(word, kOrders[i])) order = static_cast<DateOrder>(i);
    }
  }
}

void Context::SetIntervalStyle(std::string_view value) {
  constexpr std::string_view kStyles[] = {"postgres", "postgres_verbose", "sql_standard",
                                          "iso_8601"};
  for (size_t i = 0; i < std::size(kStyles); ++i) {
    if (SameIgnoringCase(value, kStyles[i])) interval_style = static_cast<IntervalStyle>(i);
  }
}

Fault Context::SetTimeZone(std::string_view value) {
  const std::optional<Zone> found = Zone::Find(value);
  if (!found) return {sqlstate::kInvalidParameterValue, "time zone \"%s\" not recognized", value};
  zone = *found;
  return {};
}

}  // namespace tenon::calendar
