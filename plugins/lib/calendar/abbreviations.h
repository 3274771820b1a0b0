// The time zone abbreviations that input accepts in every session.
#ifndef TENON_PLUGINS_LIB_CALENDAR_ABBREVIATIONS_H_
#define TENON_PLUGINS_LIB_CALENDAR_ABBREVIATIONS_H_

#include <string_view>

namespace tenon::calendar {

struct Abbreviation {
  std::string_view name;
  int offset;  // Seconds east of UTC.
  bool daylight = false;
  const char* zone = nullptr;  // If set, the offset is whatever the name meant in this zone.
};

// Ignores case. Null if there is none.
const Abbreviation* FindAbbreviation(std::string_view name);

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_ABBREVIATIONS_H_
