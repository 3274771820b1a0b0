// Format templates, as to_char, to_timestamp and jsonpath's datetime() take them.
#ifndef TENON_PLUGINS_LIB_CALENDAR_PATTERN_H_
#define TENON_PLUGINS_LIB_CALENDAR_PATTERN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/lib/calendar/context.h"

namespace tenon::calendar {

enum class Field : uint8_t {
  kLiteral,
  kSeparator,
  kSpace,
  kEra,
  kDottedEra,
  kCentury,
  kWeekdayName,
  kShortWeekdayName,
  kDayOfYear,
  kDay,
  kWeekday,
  kIsoDayOfYear,
  kIsoWeekday,
  kIsoWeek,
  kIsoYear,
  kJulian,
  kMonth,
  kMonthName,
  kShortMonthName,
  kQuarter,
  kRomanMonth,
  kWeek,
  kWeekOfMonth,
  kCommaYear,
  kYear,
  kMeridiem,
  kDottedMeridiem,
  kFraction,
  kHour24,
  kHour12,
  kMinute,
  kSecond,
  kSecondOfDay,
  kOffset,
  kOffsetHour,
  kOffsetMinute,
  kZoneName,
  kFixedMode,
};

struct PatternItem {
  enum Case : uint8_t { kUpper, kCapital, kLower };

  Field field = Field::kLiteral;
  int digits = 0;  // The usual width of a number; 0 for a field of words.
  Case letter_case = kUpper;
  bool fill = false;        // FM: no padding.
  bool translated = false;  // TM: names without padding.
  char ordinal = 0;         // 'T' or 't' after a TH or th.
  std::string_view text;    // The keyword, or the one character of a literal.
};

// Points into the template's text, which must outlive it.
using Pattern = std::vector<PatternItem>;

// `standard` is the SQL standard's dialect, which allows few separators.
Fault CompilePattern(std::string_view text, bool standard, Pattern& pattern);

// `zone` is null for a timestamp without time zone.
void FormatTimestamp(std::string& out, const Pattern& pattern, Timestamp local,
                     const ZoneState* zone);
Fault FormatInterval(std::string& out, const Pattern& pattern, const Interval& span);

// What a template read. Parts that it lacks are those of 0001-01-01 BC 00:00.
struct Scanned {
  int64_t days = 0;
  Time time = 0;
  std::optional<int> offset;
  int precision = -1;     // From FF1 to FF6.
  bool has_date = false;  // These three describe the template.
  bool has_time = false;
  bool has_zone = false;
};

Checked<Scanned> ScanPattern(std::string_view text, const Pattern& pattern, bool standard,
                             const Zone& session);

inline constexpr std::string_view kRomanMonths[] = {"I",   "II",   "III", "IV", "V",  "VI",
                                                    "VII", "VIII", "IX",  "X",  "XI", "XII"};

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_PATTERN_H_
