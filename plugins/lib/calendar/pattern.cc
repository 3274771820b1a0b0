#include "plugins/lib/calendar/pattern.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "plugins/lib/calendar/ascii.h"

namespace tenon::calendar {
namespace {

struct Keyword {
  std::string_view text;
  Field field;
  int digits = 0;
};

// The first match wins, so a keyword comes before those that it starts with.
constexpr Keyword kKeywords[] = {
    {"A.D.", Field::kDottedEra},
    {"B.C.", Field::kDottedEra},
    {"AD", Field::kEra},
    {"BC", Field::kEra},
    {"A.M.", Field::kDottedMeridiem},
    {"P.M.", Field::kDottedMeridiem},
    {"AM", Field::kMeridiem},
    {"PM", Field::kMeridiem},
    {"CC", Field::kCentury, 2},
    {"DAY", Field::kWeekdayName},
    {"DDD", Field::kDayOfYear, 3},
    {"DD", Field::kDay, 2},
    {"DY", Field::kShortWeekdayName},
    {"D", Field::kWeekday, 1},
    {"FF1", Field::kFraction, 1},
    {"FF2", Field::kFraction, 2},
    {"FF3", Field::kFraction, 3},
    {"FF4", Field::kFraction, 4},
    {"FF5", Field::kFraction, 5},
    {"FF6", Field::kFraction, 6},
    {"FX", Field::kFixedMode},
    {"HH24", Field::kHour24, 2},
    {"HH12", Field::kHour12, 2},
    {"HH", Field::kHour12, 2},
    {"IDDD", Field::kIsoDayOfYear, 3},
    {"ID", Field::kIsoWeekday, 1},
    {"IW", Field::kIsoWeek, 2},
    {"IYYY", Field::kIsoYear, 4},
    {"IYY", Field::kIsoYear, 3},
    {"IY", Field::kIsoYear, 2},
    {"I", Field::kIsoYear, 1},
    {"J", Field::kJulian, 1},
    {"MI", Field::kMinute, 2},
    {"MM", Field::kMonth, 2},
    {"MONTH", Field::kMonthName},
    {"MON", Field::kShortMonthName},
    {"MS", Field::kFraction, 3},
    {"US", Field::kFraction, 6},
    {"OF", Field::kOffset},
    {"Q", Field::kQuarter, 1},
    {"RM", Field::kRomanMonth},
    {"SSSSS", Field::kSecondOfDay, 5},
    {"SSSS", Field::kSecondOfDay, 4},
    {"SS", Field::kSecond, 2},
    {"TZH", Field::kOffsetHour},
    {"TZM", Field::kOffsetMinute, 2},
    {"TZ", Field::kZoneName},
    {"WW", Field::kWeek, 2},
    {"W", Field::kWeekOfMonth, 1},
    {"Y,YYY", Field::kCommaYear, 4},
    {"YYYY", Field::kYear, 4},
    {"YYY", Field::kYear, 3},
    {"YY", Field::kYear, 2},
    {"Y", Field::kYear, 1},
};

// Takes `word` if the text starts with it in upper or lower case, or capitalised if allowed.
std::optional<PatternItem::Case> TakeWord(std::string_view& text, std::string_view word,
                                          bool capital = false) {
  const std::string_view start = text.substr(0, word.size());
  if (!SameIgnoringCase(start, word)) return std::nullopt;
  const bool lower_tail =
      std::all_of(start.begin() + 1, start.end(), [](char c) { return c == Lower(c); });
  if (start != word && !(lower_tail && (capital || start[0] != word[0]))) return std::nullopt;
  text.remove_prefix(word.size());
  return start == word         ? PatternItem::kUpper
         : start[0] == word[0] ? PatternItem::kCapital
                               : PatternItem::kLower;
}

bool TakeKeyword(std::string_view& text, PatternItem& item) {
  for (const Keyword& keyword : kKeywords) {
    const bool is_name =
        keyword.field == Field::kWeekdayName || keyword.field == Field::kShortWeekdayName ||
        keyword.field == Field::kMonthName || keyword.field == Field::kShortMonthName;
    if (const auto letter_case = TakeWord(text, keyword.text, is_name)) {
      item.field = keyword.field;
      item.digits = keyword.digits;
      item.letter_case = *letter_case;
      item.text = keyword.text;
      return true;
    }
  }
  return false;
}

std::string_view TakeCharacter(std::string_view& text) {
  const char* start = text.data();
  text.remove_prefix(1);
  TakeWhile(text, [](char c) { return (c & 0xc0) == 0x80; });
  return {start, text.data()};
}

}  // namespace

Fault CompilePattern(std::string_view text, bool standard, Pattern& pattern) {
  pattern.clear();
  while (!text.empty()) {
    PatternItem item;
    item.fill = TakeWord(text, "FM").has_value();
    item.translated = !item.fill && TakeWord(text, "TM").has_value();
    if (TakeKeyword(text, item)) {
      if (const auto suffix = TakeWord(text, "TH")) {
        item.ordinal = *suffix == PatternItem::kUpper ? 'T' : 't';
      } else if (text.starts_with("SP")) {
        text.remove_prefix(2);
      }
      pattern.push_back(item);
    } else if (Take(text, '"')) {
      while (!text.empty() && !Take(text, '"')) {
        if (text.size() > 1) Take(text, '\\');
        pattern.push_back({.text = TakeCharacter(text)});
      }
    } else if (!text.empty()) {
      if (!standard && text.starts_with("\\\"")) text.remove_prefix(1);
      const char first = text[0];
      item = {.field = IsSpace(first)   ? Field::kSpace
                       : IsPunct(first) ? Field::kSeparator
                                        : Field::kLiteral,
              .text = TakeCharacter(text)};
      if (standard && std::string_view("-./,':; ").find(first) == std::string_view::npos) {
        return {sqlstate::kInvalidDatetimeFormat, "invalid datetime format separator: \"%s\"",
                item.text};
      }
      pattern.push_back(item);
    }
  }
  return {};
}

}  // namespace tenon::calendar
