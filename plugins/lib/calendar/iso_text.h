// The plain ISO 8601 forms that programs write. They need no tokens, and no setting affects them.
// Each function gives nothing for any other text, valid or not.
#ifndef TENON_PLUGINS_LIB_CALENDAR_ISO_TEXT_H_
#define TENON_PLUGINS_LIB_CALENDAR_ISO_TEXT_H_

#include <optional>
#include <string_view>

#include "plugins/lib/calendar/civil.h"

namespace tenon::calendar {

// YYYY-MM-DD.
std::optional<Date> ParseIsoDate(std::string_view text);

struct IsoInstant {
  Timestamp local;
  std::optional<int> offset;  // Seconds east of UTC.
};

// A date, a space or T, HH:MM:SS with up to six decimals, and perhaps Z, +HH or +HH:MM.
std::optional<IsoInstant> ParseIsoInstant(std::string_view text);

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_ISO_TEXT_H_
