// Writes a timestamp or an interval by a template.
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "plugins/lib/calendar/ascii.h"
#include "plugins/lib/calendar/pattern.h"

namespace tenon::calendar {
namespace {

// The fields of a timestamp, or those of an interval, where any may be negative.
struct Subject {
  CivilDay day;
  Clock clock;
  int64_t days = 0;
  int64_t day_of_year = 0;
  bool is_interval = false;
  ZoneState zone;
};

bool NeedsCalendar(Field field) {
  switch (field) {
    case Field::kEra:
    case Field::kDottedEra:
    case Field::kWeekdayName:
    case Field::kShortWeekdayName:
    case Field::kWeekday:
    case Field::kIsoWeekday:
    case Field::kMonthName:
    case Field::kShortMonthName:
    case Field::kOffset:
    case Field::kOffsetHour:
    case Field::kOffsetMinute:
    case Field::kZoneName:
      return true;
    default:
      return false;
  }
}

int64_t PowerOfTen(int exponent) { return exponent == 0 ? 1 : 10 * PowerOfTen(exponent - 1); }

void WriteOrdinal(std::string& out, const PatternItem& item, int64_t value) {
  if (item.ordinal == 0) return;
  const int64_t last = std::abs(value) % 100 / 10 == 1 ? 0 : std::abs(value) % 10;
  const std::string_view suffix = last == 1 ? "st" : last == 2 ? "nd" : last == 3 ? "rd" : "th";
  for (const char c : suffix) out += item.ordinal == 'T' ? Upper(c) : c;
}

void WriteWord(std::string& out, const PatternItem& item, std::string_view word, size_t width = 0) {
  for (const char c : word) {
    out += item.letter_case == PatternItem::kUpper   ? Upper(c)
           : item.letter_case == PatternItem::kLower ? Lower(c)
                                                     : c;
  }
  if (!item.fill && !item.translated && word.size() < width) out.append(width - word.size(), ' ');
}

int64_t ShownYear(const Subject& subject, int year) {
  return subject.is_interval || year > 0 ? year : 1 - year;
}

int64_t NumberOf(const PatternItem& item, const Subject& subject) {
  const CivilDay& day = subject.day;
  const Clock& clock = subject.clock;
  switch (item.field) {
    case Field::kCentury:
      if (subject.is_interval) return day.year / 100;
      return day.year > 0 ? (day.year - 1) / 100 + 1 : day.year / 100 - 1;
    case Field::kDayOfYear:
      return subject.day_of_year;
    case Field::kDay:
      return day.day;
    case Field::kWeekday:
      return Weekday(subject.days) + 1;
    case Field::kIsoDayOfYear:
      return subject.days - IsoYearStart(IsoYear(subject.days)) + 1;
    case Field::kIsoWeekday:
      return IsoWeekday(subject.days);
    case Field::kIsoWeek:
      return IsoWeek(subject.days);
    case Field::kIsoYear:
    case Field::kYear: {
      const int64_t year =
          ShownYear(subject, item.field == Field::kYear ? day.year : IsoYear(subject.days));
      return item.digits == 4 ? year : year % PowerOfTen(item.digits);
    }
    case Field::kJulian:
      return subject.days + kEpochJulianDay;
    case Field::kMonth:
      return day.month;
    case Field::kQuarter:
      return (day.month - 1) / 3 + 1;
    case Field::kWeek:
      return (subject.day_of_year - 1) / 7 + 1;
    case Field::kWeekOfMonth:
      return (int64_t{day.day} - 1) / 7 + 1;
    case Field::kFraction:
      return clock.micro / PowerOfTen(6 - item.digits);
    case Field::kHour24:
      return clock.hour;
    case Field::kHour12:
      return clock.hour % 12 == 0 ? 12 : clock.hour % 12;
    case Field::kMinute:
      return clock.minute;
    case Field::kSecond:
      return clock.second;
    case Field::kSecondOfDay:
      return clock.time() / kSecond;
    default:
      return std::abs(subject.zone.offset) / 60 % 60;
  }
}

void WriteNumber(std::string& out, const PatternItem& item, const Subject& subject) {
  if (item.field == Field::kQuarter && subject.day.month == 0) return;
  const int64_t value = NumberOf(item, subject);
  int width = item.digits;
  if (item.field != Field::kFraction && item.field != Field::kOffsetMinute) {
    const bool sign_counts = item.field == Field::kDay || item.field == Field::kDayOfYear ||
                             item.field == Field::kWeek ||
                             (item.field == Field::kIsoYear && subject.day.year >= 0);
    width =
        item.fill || item.field == Field::kSecondOfDay ? 0 : width + (value < 0 && !sign_counts);
  }
  AppendInteger(out, value, width);
  WriteOrdinal(out, item, value);
}

void WriteItem(std::string& out, const PatternItem& item, const Subject& subject) {
  const CivilDay& day = subject.day;
  const int offset = subject.zone.offset;
  switch (item.field) {
    case Field::kLiteral:
    case Field::kSeparator:
    case Field::kSpace:
      out += item.text;
      return;
    case Field::kFixedMode:
      return;
    case Field::kEra:
      return WriteWord(out, item, day.year <= 0 ? "BC" : "AD");
    case Field::kDottedEra:
      return WriteWord(out, item, day.year <= 0 ? "B.C." : "A.D.");
    case Field::kMeridiem:
      return WriteWord(out, item, subject.clock.hour % 24 >= 12 ? "PM" : "AM");
    case Field::kDottedMeridiem:
      return WriteWord(out, item, subject.clock.hour % 24 >= 12 ? "P.M." : "A.M.");
    case Field::kWeekdayName:
      return WriteWord(out, item, kWeekdayNames[Weekday(subject.days)], 9);
    case Field::kShortWeekdayName:
      return WriteWord(out, item, kWeekdayNames[Weekday(subject.days)].substr(0, 3));
    case Field::kMonthName:
      return WriteWord(out, item, kMonthNames[day.month - 1], 9);
    case Field::kShortMonthName:
      return WriteWord(out, item, kMonthNames[day.month - 1].substr(0, 3));
    case Field::kRomanMonth:
      if (day.month == 0 && day.year == 0) return;
      // An interval's negative months count back from December.
      return WriteWord(out, item,
                       kRomanMonths[day.month == 0  ? (day.year > 0 ? 11 : 0)
                                    : day.month > 0 ? day.month - 1
                                                    : 12 + day.month],
                       4);
    case Field::kCommaYear: {
      const int64_t year = ShownYear(subject, day.year);
      AppendInteger(out, year / 1000);
      AppendInteger(out += ',', year % 1000, 3);
      return WriteOrdinal(out, item, year);
    }
    case Field::kZoneName:
      if (item.letter_case == PatternItem::kLower)
        return WriteWord(out, item, subject.zone.abbreviation);
      out += subject.zone.abbreviation;
      return;
    case Field::kOffset:
    case Field::kOffsetHour:
      AppendInteger(out += offset < 0 ? '-' : '+', std::abs(offset) / 3600,
                    item.fill && item.field == Field::kOffset ? 0 : 2);
      if (item.field == Field::kOffset && offset % 3600 != 0)
        AppendInteger(out += ':', std::abs(offset) / 60 % 60, 2);
      return;
    default:
      return WriteNumber(out, item, subject);
  }
}

}  // namespace

void FormatTimestamp(std::string& out, const Pattern& pattern, Timestamp local,
                     const ZoneState* zone) {
  const int64_t days = FloorDiv(local, kDay);
  const Subject subject = {CivilOf(days), ClockOf(FloorMod(local, kDay)),
                           days,          DayOfYear(days),
                           false,         zone != nullptr ? *zone : ZoneState{}};
  for (const PatternItem& item : pattern) WriteItem(out, item, subject);
}

Fault FormatInterval(std::string& out, const Pattern& pattern, const Interval& span) {
  const Subject subject = {
      {span.months / 12, span.months % 12, span.days},
      ClockOf(span.micros),
      DaysOf({static_cast<int>(FloorDiv(int64_t{span.months} - 1, 12)),
              static_cast<int>(FloorMod(int64_t{span.months} - 1, 12)) + 1, 0}) +
          span.days,
      int64_t{span.months} * kDaysPerMonth + span.days,
      true};
  for (const PatternItem& item : pattern) {
    if (NeedsCalendar(item.field))
      return {sqlstate::kInvalidDatetimeFormat,
              "invalid format specification for an interval value"};
    WriteItem(out, item, subject);
  }
  return {};
}

}  // namespace tenon::calendar
