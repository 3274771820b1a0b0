// Reads a date or time by a template.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "plugins/lib/calendar/ascii.h"
#include "plugins/lib/calendar/pattern.h"

namespace tenon::calendar {
namespace {

Fault BadFormat(const char* message, std::string_view subject = {}) {
  return {sqlstate::kInvalidDatetimeFormat, message, subject};
}

bool IsCharacter(Field field) { return field <= Field::kSpace; }

// Pads a year of fewer than four digits to the nearest year around 2020.
int64_t CompleteYear(int64_t year) {
  if (year < 70) return year + 2000;
  if (year < 100) return year + 1900;
  if (year < 520) return year + 2000;
  return year < 1000 ? year + 1000 : year;
}

class Scanner {
 public:
  Scanner(std::string_view text, const Pattern& pattern, bool standard, const Zone& session)
      : input_(text),
        rest_(text),
        pattern_(pattern),
        standard_(standard),
        fixed_(standard),
        session_(session) {}

  Checked<Scanned> Scan() {
    for (; index_ < pattern_.size() && !rest_.empty(); ++index_) {
      const PatternItem& item = pattern_[index_];
      if (!fixed_ && item.field != Field::kFixedMode && (!IsCharacter(item.field) || index_ == 0))
        SkipSpace();
      if (IsCharacter(item.field)) {
        CALENDAR_TRY(MatchCharacter(item));
        continue;
      }
      CALENDAR_TRY(ReadField(item));
      if (item.ordinal != 0 && item.digits > 0)
        rest_.remove_prefix(std::min<size_t>(2, rest_.size()));
      surplus_ = 0;
      if (!fixed_) SkipSpace();
    }
    if (standard_) {
      if (index_ < pattern_.size())
        return BadFormat("input string is too short for datetime format");
      SkipSpace();
      if (!rest_.empty())
        return BadFormat("trailing characters remain in input string after datetime format");
    }
    return Assemble();
  }

 private:
  enum class Convention : uint8_t { kEither, kGregorian, kIsoWeeks };

  // 0 if it was not given.
  int64_t& Value(Field field) { return values_[static_cast<size_t>(field)]; }

  Fault Overflow() const {
    return {sqlstate::kDatetimeFieldOverflow, "date/time field value out of range: \"%s\"", input_};
  }

  void SkipSpace() { surplus_ += static_cast<int>(TakeWhile(rest_, IsSpace).size()); }

  void SkipCharacter() {
    if (!rest_.empty()) rest_.remove_prefix(1);
    TakeWhile(rest_, [](char c) { return (c & 0xc0) == 0x80; });
  }

  Fault MatchCharacter(const PatternItem& item) {
    if (standard_) {
      if (!rest_.starts_with(item.text))
        return BadFormat("unmatched format character \"%s\"", item.text);
      SkipCharacter();
    } else if (!fixed_ && item.field != Field::kLiteral) {
      if (IsSpace(Peek(rest_)) || IsPunct(Peek(rest_))) {
        SkipCharacter();
      } else {
        --surplus_;
      }
    } else if (!fixed_ && surplus_ > 0) {
      --surplus_;
    } else {
      SkipCharacter();
    }
    return {};
  }

  Fault Set(Field field, int64_t value) {
    if (Value(field) != 0 && Value(field) != value) {
      return BadFormat("conflicting values for \"%s\" field in formatting string",
                       pattern_[index_].text);
    }
    Value(field) = value;
    return {};
  }

  bool DigitsFollow() const {
    if (pattern_[index_].ordinal != 0 || index_ + 1 == pattern_.size()) return false;
    const PatternItem& next = pattern_[index_ + 1];
    return IsCharacter(next.field) ? IsDigit(next.text[0]) : next.digits > 0;
  }

  // Takes all digits, or exactly `width` characters when another number follows at once.
  Checked<int64_t> ReadNumber(size_t width) {
    const PatternItem& item = pattern_[index_];
    TakeWhile(rest_, IsSpace);
    const bool exact = !item.fill && DigitsFollow();
    if (exact && rest_.size() < width)
      return BadFormat("source string too short for \"%s\" formatting field", item.text);
    const std::string_view field = exact ? rest_.substr(0, width) : rest_;
    std::string_view left = field;
    const __int128 value = TakeInteger(left);
    digits_read_ = static_cast<int>(field.size() - left.size());
    if (digits_read_ == 0 || (exact && !left.empty()))
      return BadFormat("invalid value for \"%s\"", item.text);
    if (!FitsInt32(value)) {
      return Fault{sqlstate::kDatetimeFieldOverflow,
                   "value for \"%s\" in source string is out of range", item.text};
    }
    rest_.remove_prefix(digits_read_);
    return static_cast<int64_t>(value);
  }

  Fault ReadInto(Field field, size_t width) {
    CALENDAR_LET(value, ReadNumber(width));
    return Set(field, value);
  }

  // Sets the position, from `base`, of the longest of `names` that the input starts with.
  Fault ReadName(Field field, std::span<const std::string_view> names, int base,
                 size_t size = std::string_view::npos) {
    size_t longest = 0;
    int64_t found = 0;
    for (size_t i = 0; i < names.size(); ++i) {
      const std::string_view name = names[i].substr(0, size);
      if (name.size() <= longest || !SameIgnoringCase(rest_.substr(0, name.size()), name)) continue;
      longest = name.size();
      found = static_cast<int64_t>(i);
    }
    if (longest == 0) return BadFormat("invalid value for \"%s\"", pattern_[index_].text);
    rest_.remove_prefix(longest);
    return Set(field, found + base);
  }

  Fault ReadOffset(bool with_minutes) {
    // A separator in the template may have swallowed the minus.
    offset_sign_ = Peek(rest_) == '-' || (surplus_ > 0 && Peek(rest_) != '+' &&
                                          Peek(rest_) != ' ' && rest_.data()[-1] == '-')
                       ? -1
                       : 1;
    if (!Take(rest_, '-') && !Take(rest_, '+')) Take(rest_, ' ');
    CALENDAR_TRY(ReadInto(Field::kOffsetHour, 2));
    return with_minutes && Take(rest_, ':') ? ReadInto(Field::kOffsetMinute, 2) : Fault{};
  }

  Fault ReadZoneName() {
    std::string_view after = rest_;
    const std::string_view word = TakeWhile(after, IsAlpha);
    for (size_t size = std::min<size_t>(word.size(), 10); size > 0; --size) {
      zone_ = ZoneReference::FromAbbreviation(word.substr(0, size), session_);
      if (!zone_) continue;
      rest_.remove_prefix(size);
      return {};
    }
    return word.empty() ? ReadOffset(true) : BadFormat("invalid value \"%s\" for \"TZ\"", word);
  }

  Fault Follow(Field field) {
    Convention convention = Convention::kEither;
    if (field >= Field::kIsoDayOfYear && field <= Field::kIsoYear)
      convention = Convention::kIsoWeeks;
    if ((field >= Field::kDayOfYear && field <= Field::kWeekday) ||
        (field >= Field::kMonth && field <= Field::kYear && field != Field::kQuarter)) {
      convention = Convention::kGregorian;
    }
    if (convention == Convention::kEither) return {};
    const Convention before = std::exchange(convention_, convention);
    return before == Convention::kEither || before == convention
               ? Fault{}
               : BadFormat("invalid combination of date conventions");
  }

  Fault ReadField(const PatternItem& item) {
    using Pair = std::array<std::string_view, 2>;
    CALENDAR_TRY(Follow(item.field));
    switch (item.field) {
      case Field::kFixedMode:
        fixed_ = true;
        return {};
      case Field::kEra:
        return ReadName(Field::kEra, Pair{"ad", "bc"}, 0);
      case Field::kDottedEra:
        return ReadName(Field::kEra, Pair{"a.d.", "b.c."}, 0);
      case Field::kMeridiem:
      case Field::kDottedMeridiem:
        twelve_hours_ = true;
        return ReadName(Field::kMeridiem,
                        item.field == Field::kMeridiem ? Pair{"am", "pm"} : Pair{"a.m.", "p.m."},
                        0);
      case Field::kWeekdayName:
        return ReadName(Field::kWeekday, kWeekdayNames, 1);
      case Field::kShortWeekdayName:
        return ReadName(Field::kWeekday, kWeekdayNames, 1, 3);
      case Field::kMonthName:
        return ReadName(Field::kMonth, kMonthNames, 1);
      case Field::kShortMonthName:
        return ReadName(Field::kMonth, kMonthNames, 1, 3);
      case Field::kRomanMonth:
        return ReadName(Field::kMonth, kRomanMonths, 1);
      case Field::kOffset:
        return ReadOffset(true);
      case Field::kOffsetHour:
        return ReadOffset(false);
      case Field::kZoneName:
        return ReadZoneName();
      case Field::kOffsetMinute:
        if (offset_sign_ == 0) offset_sign_ = 1;
        return ReadInto(item.field, 2);
      case Field::kHour12:
        twelve_hours_ = true;
        return ReadInto(Field::kHour24, 2);
      case Field::kIsoDayOfYear:
        return ReadInto(Field::kDayOfYear, 3);
      case Field::kIsoWeek:
        return ReadInto(Field::kWeek, 2);
      case Field::kIsoWeekday: {
        CALENDAR_LET(day, ReadNumber(1));
        return Set(Field::kWeekday, day >= 7 ? 1 : day + 1);
      }
      case Field::kFraction: {
        CALENDAR_LET(value, ReadNumber(item.digits));
        for (int i = std::min(digits_read_, item.text == "MS" ? 3 : 6); i < 6; ++i) value *= 10;
        if (item.text[0] == 'F') precision_ = item.digits;
        Value(Field::kFraction) += value;
        return {};
      }
      case Field::kCommaYear: {
        const __int128 thousands = TakeInteger(rest_);
        if (!Take(rest_, ',') || !IsDigit(Peek(rest_)))
          return BadFormat("invalid value for \"%s\"", item.text);
        std::string_view digits = rest_.substr(0, 3);
        const size_t size = digits.size();
        const __int128 year = thousands * 1000 + TakeInteger(digits);
        rest_.remove_prefix(size - digits.size());
        year_digits_ = 4;
        return FitsInt32(year) ? Set(Field::kYear, static_cast<int64_t>(year)) : Overflow();
      }
      case Field::kIsoYear:
      case Field::kYear: {
        CALENDAR_LET(year, ReadNumber(item.digits));
        year_digits_ = item.digits;
        return Set(Field::kYear, item.digits < 4 && digits_read_ < 4 ? CompleteYear(year) : year);
      }
      default:
        return ReadInto(item.field, item.digits);
    }
  }

  int64_t Year() {
    const int sign = Value(Field::kEra) != 0 ? -1 : 1;
    const int64_t century = Value(Field::kCentury) * sign;
    const int64_t year = Value(Field::kYear);
    if (century == 0 || (year != 0 && year_digits_ > 2)) return year * sign + (year * sign < 0);
    if (year == 0) return century > 0 ? (century - 1) * 100 + 1 : century * 100 + 1;
    if (year % 100 == 0) return century * 100 + (century < 0);
    return century > 0 ? (century - 1) * 100 + year % 100 : (century + 1) * 100 - year % 100 + 1;
  }

  Checked<int64_t> Days() {
    if (!FitsInt32(Year())) return Overflow();
    const int year = static_cast<int>(Year());
    const bool iso = convention_ == Convention::kIsoWeeks;
    const int64_t week = Value(Field::kWeek);
    if (Value(Field::kJulian) != 0) return Value(Field::kJulian) - kEpochJulianDay;
    if (iso && week != 0) {
      const int64_t weekday = Value(Field::kWeekday);
      return IsoYearStart(year) + (week - 1) * 7 + (weekday == 0 ? 0 : (weekday + 5) % 7);
    }
    const int64_t month = Value(Field::kMonth);
    int64_t day = Value(Field::kDay);
    if (day == 0 && Value(Field::kWeekOfMonth) != 0) day = Value(Field::kWeekOfMonth) * 7 - 6;
    const int64_t day_of_year = week != 0 ? week * 7 - 6 : Value(Field::kDayOfYear);
    if (day_of_year != 0 && month <= 1 && day <= 1) {
      if (year == 0 && Value(Field::kEra) == 0)
        return BadFormat("cannot calculate day of year without year information");
      if (iso) return IsoYearStart(year) + day_of_year - 1;
      if (day_of_year < 1 || day_of_year > 365 + IsLeapYear(year)) return Overflow();
      return DaysOf({year, 1, static_cast<int>(day_of_year)});
    }
    const CivilDay civil = {year, std::max(static_cast<int>(month), 1),
                            std::max(static_cast<int>(day), 1)};
    if (month < 0 || month > 12 || day < 0 || day > DaysInMonth(year, civil.month))
      return Overflow();
    return DaysOf(civil);
  }

  Checked<Time> TimeOfDay() {
    const auto either = [&](Field field, int64_t otherwise) {
      return Value(field) != 0 ? Value(field) : otherwise;
    };
    const int64_t of_day = Value(Field::kSecondOfDay);
    int64_t hour = either(Field::kHour24, of_day / 3600);
    const int64_t minute = either(Field::kMinute, of_day / 60 % 60);
    const int64_t second = either(Field::kSecond, of_day % 60);
    const int64_t micro = Value(Field::kFraction);
    if (twelve_hours_) {
      if (hour < 1 || hour > 12)
        return BadFormat("hour in \"%s\" is invalid for the 12-hour clock", input_);
      hour = hour % 12 + 12 * Value(Field::kMeridiem);
    }
    if (std::min({hour, minute, second, micro}) < 0 || hour > 23 || minute > 59 || second > 59 ||
        micro >= kSecond)
      return Overflow();
    return hour * kHour + minute * kMinute + second * kSecond + micro;
  }

  Checked<Scanned> Assemble() {
    CALENDAR_LET(time, TimeOfDay());
    CALENDAR_LET(days, Days());
    if (std::abs(days) > kDateEnd) return Overflow();
    Scanned result = {.days = days, .time = time, .precision = precision_};
    if (offset_sign_ != 0) {
      const int64_t hours = Value(Field::kOffsetHour);
      const int64_t minutes = Value(Field::kOffsetMinute);
      if (hours < 0 || hours > 15 || minutes < 0 || minutes > 59) {
        return Fault{sqlstate::kInvalidTimeZoneDisplacementValue,
                     "time zone displacement out of range: \"%s\"", input_};
      }
      result.offset = static_cast<int>(offset_sign_ * (hours * 60 + minutes) * 60);
    } else if (zone_) {
      result.offset =
          zone_->OffsetOfLocal(std::clamp(days, -kTimestampEndDay, kTimestampEndDay) * kDay + time);
    }
    for (const PatternItem& item : pattern_) {
      if (IsCharacter(item.field) || item.field == Field::kFixedMode) continue;
      (item.field <= Field::kYear    ? result.has_date
       : item.field < Field::kOffset ? result.has_time
                                     : result.has_zone) = true;
    }
    return result;
  }

  const std::string_view input_;
  std::string_view rest_;
  const Pattern& pattern_;
  const bool standard_;
  bool fixed_;
  const Zone& session_;
  size_t index_ = 0;
  int surplus_ = 0;  // Characters skipped since the last field, less those that the template has.
  int digits_read_ = 0;
  std::array<int64_t, static_cast<size_t>(Field::kFixedMode)> values_ = {};
  Convention convention_ = Convention::kEither;
  std::optional<ZoneReference> zone_;
  int offset_sign_ = 0;
  int year_digits_ = 0;
  int precision_ = -1;
  bool twelve_hours_ = false;
};

}  // namespace

Checked<Scanned> ScanPattern(std::string_view text, const Pattern& pattern, bool standard,
                             const Zone& session) {
  return Scanner(text, pattern, standard, session).Scan();
}

}  // namespace tenon::calendar
