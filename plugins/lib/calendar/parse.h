// Text input of dates and times, in every form that PostgreSQL accepts.
#ifndef TENON_PLUGINS_LIB_CALENDAR_PARSE_H_
#define TENON_PLUGINS_LIB_CALENDAR_PARSE_H_

#include <optional>
#include <string_view>

#include "plugins/lib/calendar/context.h"

namespace tenon::calendar {

// Exactly YYYY-MM-DD, which no setting affects. Empty for anything else, valid or not.
std::optional<Date> ParseIsoDate(std::string_view text);

Checked<Date> ParseDate(std::string_view text, const Context& context);
Checked<Time> ParseTime(std::string_view text, const Context& context);
Checked<TimeTz> ParseTimeTz(std::string_view text, const Context& context);
Checked<Timestamp> ParseTimestamp(std::string_view text, const Context& context);
Checked<Timestamp> ParseTimestampTz(std::string_view text, const Context& context);

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_PARSE_H_
