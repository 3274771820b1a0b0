// Interval input: PostgreSQL's and the SQL standard's forms, then ISO 8601's.
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "plugins/lib/calendar/ascii.h"
#include "plugins/lib/calendar/interval.h"
#include "plugins/lib/calendar/tokens.h"
#include "plugins/lib/calendar/units.h"

namespace tenon::calendar {
namespace {

// A quantity as its whole part and the rest, which has the same sign.
struct Amount {
  __int128 whole = 0;
  double fraction = 0;
};

// The running total. Each part must stay within its stored width at every step.
struct Total {
  __int128 years = 0;
  __int128 months = 0;
  __int128 days = 0;
  __int128 micros = 0;

  Problem Check() const {
    return FitsInt32(years) && FitsInt32(months) && FitsInt32(days) && FitsInt64(micros)
               ? Problem::kNone
               : Problem::kFieldRange;
  }

  void AddFractionOfMicros(double fraction, int64_t scale) {
    const double exact = fraction * static_cast<double>(scale);
    const double rest = exact - std::trunc(exact);
    micros += static_cast<int64_t>(exact) + (rest > 0.5) - (rest < -0.5);
  }

  void AddFractionOfDays(double fraction, int scale) {
    const double exact = fraction * scale;
    days += static_cast<int>(exact);
    AddFractionOfMicros(exact - std::trunc(exact), kDay);
  }

  Problem Add(Amount amount, Unit unit) {
    constexpr int64_t kScales[] = {1, 1000, kSecond, kMinute, kHour, 1, 7, 1, 0, 1, 10, 100, 1000};
    if (unit > Unit::kMillennium || unit == Unit::kQuarter) return Problem::kSyntax;
    const int64_t scale = kScales[static_cast<int>(unit)];
    const __int128 whole = amount.whole * scale;
    if (unit < Unit::kDay ? !FitsInt64(whole) : !FitsInt32(whole)) return Problem::kFieldRange;
    if (unit < Unit::kDay) {
      micros += whole;
      AddFractionOfMicros(amount.fraction, scale);
    } else if (unit < Unit::kMonth) {
      days += whole;
      AddFractionOfDays(amount.fraction, static_cast<int>(scale));
    } else if (unit == Unit::kMonth) {
      months += whole;
      AddFractionOfDays(amount.fraction, kDaysPerMonth);
    } else {
      years += whole;
      months += static_cast<int>(std::rint(amount.fraction * static_cast<double>(scale) * 12));
    }
    return Check();
  }
};

constexpr unsigned Bit(Unit unit) { return 1U << static_cast<int>(unit); }
constexpr unsigned kSecondBits =
    Bit(Unit::kSecond) | Bit(Unit::kMillisecond) | Bit(Unit::kMicrosecond);
constexpr unsigned kClockBits = kSecondBits | Bit(Unit::kMinute) | Bit(Unit::kHour);

Unit SmallestUnit(int fields) {
  if (fields >= kSecondField) return Unit::kSecond;
  if (fields >= kHourField) return fields >= kMinuteField ? Unit::kMinute : Unit::kHour;
  if (fields >= kDayField) return Unit::kDay;
  return fields == kYearField ? Unit::kYear : Unit::kMonth;
}

// Reads from right to left, so that each number's unit is known when the number is reached.
class WordsDecoder {
 public:
  WordsDecoder(int fields, Total& total)
      : fields_(fields), unit_(SmallestUnit(fields)), total_(total) {}

  Problem Decode(std::string_view text, IntervalStyle style) {
    Tokens tokens;
    CALENDAR_SCAN(tokens.Split(text, [](std::string_view word) {
      return word.size() == 1 &&
             std::string_view("dhmsy").find(Lower(word[0])) != std::string_view::npos;
    }));
    if (tokens.size() == 0) return Problem::kSyntax;
    // In the standard's form, one leading minus covers every field.
    all_negative_ = style == IntervalStyle::kSqlStandard && tokens[0].text[0] == '-';
    for (int i = 1; i < tokens.size(); ++i) {
      if (tokens[i].text[0] == '-' || tokens[i].text[0] == '+') all_negative_ = false;
    }
    const std::string_view last = tokens[tokens.size() - 1].text;
    if (tokens.size() == 1 && (last == "infinity" || last == "+infinity" || last == "-infinity")) {
      infinite_ = last[0] == '-' ? -1 : 1;
      return Problem::kNone;
    }
    const bool ago = last == "ago";
    if (ago) unit_ = Unit::kEpoch;  // Which no number can have.
    bool needs_number = false;
    for (int i = tokens.size() - (ago ? 2 : 1); i >= 0; --i) {
      const Token& token = tokens[i];
      if (token.kind != Token::kWord) {
        CALENDAR_SCAN(DecodeQuantity(token));
      } else if (const std::optional<Unit> unit = FindUnit(token.text); unit && !needs_number) {
        unit_ = *unit;
      } else {
        return Problem::kSyntax;
      }
      needs_number = token.kind == Token::kWord;
    }
    if (seen_ == 0 || needs_number) return Problem::kSyntax;
    if (ago) total_ = {-total_.years, -total_.months, -total_.days, -total_.micros};
    return total_.Check();
  }

  int infinite() const { return infinite_; }

 private:
  Problem Claim(unsigned bits) {
    return (std::exchange(seen_, seen_ | bits) & bits) != 0 ? Problem::kSyntax : Problem::kNone;
  }

  Problem DecodeClock(std::string_view text, bool negative) {
    Clock clock;
    CALENDAR_SCAN(ScanClock(text, fields_ == (kMinuteField | kSecondField), clock));
    const __int128 hours = std::exchange(clock.hour, 0);
    const __int128 micros = hours * kHour + clock.time();
    if (!FitsInt64(micros)) return Problem::kFieldRange;
    total_.micros = negative || all_negative_ ? -micros : micros;
    unit_ = Unit::kDay;
    return Claim(kClockBits);
  }

  Problem DecodeQuantity(const Token& token) {
    std::string_view text = token.text;
    const bool negative = text[0] == '-';
    if (token.kind == Token::kTime) return DecodeClock(text, false);
    if (token.kind == Token::kSigned && text.find(':') != std::string_view::npos) {
      return DecodeClock(text.substr(1), negative) == Problem::kNone ? Problem::kNone
                                                                     : Problem::kSyntax;
    }
    Amount amount = {TakeInteger(text)};
    if (!FitsInt64(amount.whole)) return Problem::kFieldRange;
    if (Take(text, '-')) {  // Years-months.
      const __int128 months = TakeInteger(text);
      if (months < 0 || months >= 12) return Problem::kFieldRange;
      if (!text.empty()) return Problem::kSyntax;
      amount.whole = amount.whole * 12 + (negative ? -months : months);
      unit_ = Unit::kMonth;
    } else if (!text.empty()) {
      CALENDAR_SCAN(ScanFraction(text, amount.fraction));
    }
    if (negative || all_negative_)
      amount = {amount.whole > 0 ? -amount.whole : amount.whole, -amount.fraction};
    CALENDAR_SCAN(total_.Add(amount, unit_));
    const unsigned bits = unit_ == Unit::kSecond && amount.fraction != 0 ? kSecondBits : Bit(unit_);
    if (unit_ == Unit::kHour) unit_ = Unit::kDay;
    return Claim(bits);
  }

  const int fields_;
  Unit unit_;
  Total& total_;
  unsigned seen_ = 0;
  int infinite_ = 0;
  bool all_negative_ = false;
};

Problem TakeIsoAmount(std::string_view& text, Amount& amount) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || IsAlpha(text[0])) return Problem::kSyntax;
  if (!(std::fabs(value) <= 1e15)) return Problem::kFieldRange;
  text.remove_prefix(end - text.data());
  amount = {static_cast<int64_t>(value), value - std::trunc(value)};
  return Problem::kNone;
}

// One half of an ISO 8601 duration, the part before the T or the part after it.
struct IsoHalf {
  std::string_view designators;
  std::array<Unit, 4> units;  // Those of the designators; the first three are also positional.
  char separator;
  size_t packed_digits;  // The width of YYYYMMDD or HHMMSS.
  Unit packed_fraction;
};
constexpr IsoHalf kIsoDate = {
    "YMDW", {Unit::kYear, Unit::kMonth, Unit::kDay, Unit::kWeek}, '-', 8, Unit::kDay};
constexpr IsoHalf kIsoTime = {
    "HMS", {Unit::kHour, Unit::kMinute, Unit::kSecond}, ':', 6, Unit::kMicrosecond};

Problem DecodeIsoHalf(std::string_view text, const IsoHalf& half, Total& total) {
  for (bool first = true; !text.empty(); first = false) {
    std::string_view digits = text;
    Take(digits, '-');
    const size_t width = TakeWhile(digits, IsDigit).size();
    Amount amount;
    CALENDAR_SCAN(TakeIsoAmount(text, amount));
    if (const size_t at = half.designators.find(Peek(text)); at != std::string_view::npos) {
      CALENDAR_SCAN(total.Add(amount, half.units[at]));
      text.remove_prefix(1);
      continue;
    }
    if (!first) return Problem::kSyntax;
    if (text.empty() && width == half.packed_digits) {
      CALENDAR_SCAN(total.Add({amount.whole / 10000}, half.units[0]));
      CALENDAR_SCAN(total.Add({amount.whole / 100 % 100}, half.units[1]));
      CALENDAR_SCAN(total.Add({amount.whole % 100}, half.units[2]));
      return total.Add({0, amount.fraction}, half.packed_fraction);
    }
    if (!text.empty() && text[0] != half.separator) return Problem::kSyntax;
    CALENDAR_SCAN(total.Add(amount, half.units[0]));
    for (int i = 1; i < 3 && Take(text, half.separator); ++i) {
      CALENDAR_SCAN(TakeIsoAmount(text, amount));
      CALENDAR_SCAN(total.Add(amount, half.units[i]));
    }
    return text.empty() ? Problem::kNone : Problem::kSyntax;
  }
  return Problem::kNone;
}

Problem DecodeIso(std::string_view text, Total& total) {
  total = {};
  if (text.size() < 2 || !Take(text, 'P')) return Problem::kSyntax;
  CALENDAR_SCAN(DecodeIsoHalf(TakeWhile(text, [](char c) { return c != 'T'; }), kIsoDate, total));
  Take(text, 'T');
  return DecodeIsoHalf(text, kIsoTime, total);
}

}  // namespace

Checked<Interval> ParseInterval(std::string_view text, int32_t typmod, IntervalStyle style) {
  Total total;
  WordsDecoder words(typmod < 0 ? kAllFields : typmod >> 16, total);
  Problem problem = words.Decode(text, style);
  if (problem == Problem::kSyntax) problem = DecodeIso(text, total);
  if (problem == Problem::kSyntax) {
    return Fault{sqlstate::kInvalidDatetimeFormat, "invalid input syntax for type interval: \"%s\"",
                 text};
  }
  if (problem != Problem::kNone) {
    return Fault{sqlstate::kIntervalFieldOverflow, "interval field value out of range: \"%s\"",
                 text};
  }
  if (words.infinite() != 0) return InfiniteInterval(words.infinite());
  const __int128 months = total.years * 12 + total.months;
  if (!FitsInt32(months)) return OutOfRange("interval");
  return FitInterval({static_cast<int64_t>(total.micros), static_cast<int32_t>(total.days),
                      static_cast<int32_t>(months)},
                     typmod);
}

}  // namespace tenon::calendar
