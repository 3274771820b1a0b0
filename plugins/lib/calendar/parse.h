// Text input of dates and times, in every form that PostgreSQL accepts.
#ifndef TENON_PLUGINS_LIB_CALENDAR_PARSE_H_
#define TENON_PLUGINS_LIB_CALENDAR_PARSE_H_

#include <string_view>

#include "plugins/lib/calendar/context.h"
#include "plugins/lib/calendar/iso_text.h"

namespace tenon::calendar {

Checked<Date> ParseDate(std::string_view text, const Context& context);
Checked<Time> ParseTime(std::string_view text, const Context& context);
Checked<TimeTz> ParseTimeTz(std::string_view text, const Context& context);
Checked<Timestamp> ParseTimestamp(std::string_view text, const Context& context);
Checked<Timestamp> ParseTimestampTz(std::string_view text, const Context& context);

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_PARSE_H_
