// Checks the values of the setting TimeZone, and spells them so that Zone::Find reads them.
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/builtins/datetime/adapter.h"
#include "plugins/lib/calendar/ascii.h"
#include "plugins/lib/calendar/print.h"

namespace tenon::datetime {
namespace {

constexpr double kMaxOffsetSeconds = 168 * 3600;

// Seconds east of UTC, from a number of hours or from INTERVAL '...'.
std::optional<double> OffsetIn(std::string_view value) {
  constexpr std::string_view kInterval = "interval";
  if (SameIgnoringCase(value.substr(0, kInterval.size()), kInterval)) {
    const Checked<Interval> span =
        ParseInterval(value.substr(kInterval.size()), -1, IntervalStyle::kPostgres);
    if (span.fault || span.value.months != 0 || span.value.days != 0) return std::nullopt;
    return static_cast<double>(span.value.micros) / kSecond;
  }
  Take(value, '+');
  double hours = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), hours);
  return error == std::errc() && end == value.data() + value.size() ? std::optional(hours * 3600)
                                                                    : std::nullopt;
}

// Empty if `value` is no zone.
std::string Spelling(std::string_view value) {
  std::string spelling;
  if (const std::optional<double> offset = OffsetIn(value)) {
    if (!(std::fabs(*offset) < kMaxOffsetSeconds)) return "";
    const auto seconds = static_cast<int64_t>(*offset);
    PrintOffset(spelling, seconds);
    return Cat('<', spelling, '>', seconds < 0 ? '+' : '-', spelling.substr(1));
  }
  const std::optional<Zone> zone = Zone::Find(value);
  if (!zone) return "";
  for (const char c : value) spelling += Upper(c);
  return zone->name().empty() ? spelling : std::string(zone->name());
}

int32_t CheckZone(void* /*context*/, tenon_slice proposed, char* spelling, size_t capacity) noexcept
    try {
  const std::string text = Spelling(View(proposed));
  std::snprintf(spelling, capacity, "%s", text.c_str());
  return !text.empty() && text.size() < capacity ? 1 : 0;
} catch (const std::exception&) {
  return 0;
}

}  // namespace

void RegisterZoneSetting(Registrar& registrar) {
  registrar.Check(
      host->runtime->add_setting_check(registrar.handle(), "TimeZone", CheckZone, nullptr));
}

}  // namespace tenon::datetime
