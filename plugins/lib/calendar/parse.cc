#include "plugins/lib/calendar/parse.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "plugins/lib/calendar/ascii.h"
#include "plugins/lib/calendar/tokens.h"

namespace tenon::calendar {
namespace {

// What a token supplies. Input may supply each only once.
enum Part : unsigned {
  kYearPart = 1U << 0,
  kMonthPart = 1U << 1,
  kDayPart = 1U << 2,
  kClockPart = 1U << 3,
  kZonePart = 1U << 4,
  kDayOfYearPart = 1U << 5,
  kWeekdayPart = 1U << 6,
  kMeridiemPart = 1U << 7,
  kEraPart = 1U << 8,
  kDstPart = 1U << 9,
  kDateParts = kYearPart | kMonthPart | kDayPart,
};

struct Keyword {
  enum Kind : uint8_t {
    kMonth,
    kWeekday,
    kMeridiem,
    kEra,
    kNoise,
    kDst,
    kLabel,
    kNow,
    kRelativeDay,
    kMidnightUtc,
    kSpecial
  };
  std::string_view text;
  Kind kind;
  int value = 0;
};

// What a label such as the "J" of "J2451187" says about the next token.
enum Label : uint8_t { kNoLabel, kJulianLabel, kTimeLabel, kUnusableLabel };
enum Special : uint8_t { kOrdinary, kEpoch, kLate, kEarly };

constexpr Keyword kKeywords[] = {
    {"t", Keyword::kLabel, kTimeLabel},
    {"sept", Keyword::kMonth, 9},
    {"tues", Keyword::kWeekday},
    {"weds", Keyword::kWeekday},
    {"thur", Keyword::kWeekday},
    {"thurs", Keyword::kWeekday},
    {"am", Keyword::kMeridiem, 0},
    {"pm", Keyword::kMeridiem, 12},
    {"ad", Keyword::kEra, 0},
    {"bc", Keyword::kEra, 1},
    {"at", Keyword::kNoise},
    {"on", Keyword::kNoise},
    {"dst", Keyword::kDst},
    {"j", Keyword::kLabel, kJulianLabel},
    {"jd", Keyword::kLabel, kJulianLabel},
    {"julian", Keyword::kLabel, kJulianLabel},
    {"y", Keyword::kLabel, kUnusableLabel},
    {"m", Keyword::kLabel, kUnusableLabel},
    {"d", Keyword::kLabel, kUnusableLabel},
    {"h", Keyword::kLabel, kUnusableLabel},
    {"mm", Keyword::kLabel, kUnusableLabel},
    {"s", Keyword::kLabel, kUnusableLabel},
    {"now", Keyword::kNow},
    {"yesterday", Keyword::kRelativeDay, -1},
    {"today", Keyword::kRelativeDay, 0},
    {"tomorrow", Keyword::kRelativeDay, 1},
    {"allballs", Keyword::kMidnightUtc},
    {"epoch", Keyword::kSpecial, kEpoch},
    {"infinity", Keyword::kSpecial, kLate},
    {"+infinity", Keyword::kSpecial, kLate},
    {"-infinity", Keyword::kSpecial, kEarly},
};

// The first eight bytes in lower case, in which all keywords differ.
uint64_t Fingerprint(std::string_view word) {
  uint64_t packed = 0;
  for (const char c : word.substr(0, sizeof packed)) {
    packed = packed << 8 | static_cast<uint8_t>(Lower(c));
  }
  return packed;
}

std::optional<Keyword> FindKeyword(std::string_view word) {
  static const auto& keywords = *[] {
    auto* table = new std::unordered_map<uint64_t, Keyword>;
    const auto add = [&](const Keyword& each) { table->emplace(Fingerprint(each.text), each); };
    for (const Keyword& keyword : kKeywords) add(keyword);
    for (const size_t length : {size_t{3}, std::string_view::npos}) {
      for (int i = 0; i < 12; ++i) add({kMonthNames[i].substr(0, length), Keyword::kMonth, i + 1});
      for (int i = 0; i < 7; ++i) add({kWeekdayNames[i].substr(0, length), Keyword::kWeekday});
    }
    return table;
  }();
  const auto found = keywords.find(Fingerprint(word));
  if (found == keywords.end() || !SameIgnoringCase(word, found->second.text)) return std::nullopt;
  return found->second;
}

// One word such as "unknown", which messy data often has in place of a date.
bool IsPlaceholder(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return IsAlpha(c); }) &&
         !FindKeyword(text);
}

int DigitsOf(std::string_view text) {
  return static_cast<int>(std::min<__int128>(TakeInteger(text), INT32_MAX));
}

// Assigns each token to a part of a timestamp, by its shape and by what came before it.
class Decoder {
 public:
  Decoder(const Context& context, bool time_only) : context_(context), time_only_(time_only) {}

  Problem Decode(std::string_view text) {
    CALENDAR_SCAN(
        tokens_.Split(text, [](std::string_view word) { return FindKeyword(word).has_value(); }));
    for (int i = 0; i < tokens_.size(); ++i) {
      parts_ = 0;
      CALENDAR_SCAN(DecodeToken(i));
      if ((parts_ & seen_) != 0) return Problem::kSyntax;
      seen_ |= parts_;
    }
    if (label_ != kNoLabel) return Problem::kSyntax;
    return special_ == kOrdinary ? Finish() : Problem::kNone;
  }

  Special special() const { return special_; }
  int64_t days() const { return special_ == kEpoch ? kUnixEpoch / kDay : DaysOf(day_); }
  Time time() const { return clock_.time(); }

  // Seconds east of UTC.
  int Offset() const {
    if (!zone_ && Has(kZonePart)) return offset_;
    const int64_t day = Has(kDateParts) ? days() : context_.today();
    const Timestamp local =
        std::clamp<int64_t>(day, -kTimestampEndDay, kTimestampEndDay) * kDay + time();
    return zone_ ? zone_->OffsetOfLocal(local) + offset_ : context_.zone.OffsetOfLocal(local);
  }

 private:
  bool Has(unsigned parts) const { return (seen_ & parts) == parts; }
  // A time of day never takes a bare number for a part of a date.
  unsigned Taken() const { return time_only_ ? seen_ | kDateParts : seen_; }

  Problem DecodeToken(int i) {
    const std::string_view text = tokens_[i].text;
    switch (tokens_[i].kind) {
      case Token::kDate:
        return DecodeJoined(i);
      case Token::kTime:
        if (std::exchange(label_, kNoLabel) > kNoLabel && tokens_[i - 1].text != "t")
          return Problem::kSyntax;
        parts_ = kClockPart;
        CALENDAR_SCAN(ScanClock(text, false, clock_));
        return clock_.valid() ? Problem::kNone : Problem::kFieldRange;
      case Token::kSigned:
        parts_ = kZonePart;
        return ScanOffset(text, offset_);
      case Token::kNumber:
        return label_ != kNoLabel ? DecodeLabelled(text) : DecodeUnlabelled(i);
      case Token::kWord:
        return DecodeWord(text);
    }
    return Problem::kSyntax;
  }

  bool LeadsTimeWithDate(int i) const {
    return i == 0 && tokens_.size() >= 2 &&
           (tokens_[tokens_.size() - 1].kind == Token::kDate ||
            (tokens_[0].kind == Token::kDate && tokens_[1].kind == Token::kTime));
  }

  // A date, a zone's name, or a number with an offset attached.
  Problem DecodeJoined(int i) {
    std::string_view text = tokens_[i].text;
    const Label label = std::exchange(label_, kNoLabel);
    if (label == kJulianLabel) {
      if (time_only_) return Problem::kSyntax;
      CALENDAR_SCAN(SetJulianDay(TakeInteger(text)));
      parts_ |= kClockPart | kZonePart;
      return ScanOffset(text, offset_);
    }
    if (time_only_ ? LeadsTimeWithDate(i) : label == kNoLabel && !Has(kMonthPart | kDayPart)) {
      return DecodeDate(text);
    }
    if (label == kNoLabel && !IsDigit(text[0])) {
      return SetNamedZone(text) ? Problem::kNone : Problem::kUnknownZone;
    }
    const size_t minus = text.find('-');
    if (label == kUnusableLabel || Has(kClockPart) || minus == std::string_view::npos)
      return Problem::kSyntax;
    CALENDAR_SCAN(ScanOffset(text.substr(minus), offset_));
    CALENDAR_SCAN(DecodeRunTogether(text.substr(0, minus), Taken()));
    parts_ |= kZonePart;
    return Problem::kNone;
  }

  bool SetNamedZone(std::string_view name) {
    const std::optional<Zone> zone = Zone::Find(name);
    if (zone) zone_.emplace(*zone);
    parts_ = kZonePart;
    return zone.has_value();
  }

  Problem SetJulianDay(__int128 day) {
    if (day < 0 || day > INT32_MAX) return Problem::kFieldRange;
    day_ = CivilOf(static_cast<int64_t>(day) - kEpochJulianDay);
    year_is_final_ = true;
    parts_ = kDateParts;
    return Problem::kNone;
  }

  Problem DecodeLabelled(std::string_view text) {
    const Label label = std::exchange(label_, kNoLabel);
    if (label == kTimeLabel) return DecodeRunTogether(text, seen_ | kDateParts);
    if (label != kJulianLabel) return Problem::kSyntax;
    CALENDAR_SCAN(SetJulianDay(TakeInteger(text)));
    if (text.empty()) return Problem::kNone;
    double fraction = 0;
    CALENDAR_SCAN(ScanFraction(text, fraction));
    clock_ = ClockOf(static_cast<int64_t>(fraction * kDay));
    parts_ |= kClockPart;
    return Problem::kNone;
  }

  Problem DecodeUnlabelled(int i) {
    const std::string_view text = tokens_[i].text;
    const size_t point = text.find('.');
    if (point != std::string_view::npos) {
      if (time_only_ ? LeadsTimeWithDate(i) : (seen_ & kDateParts) == 0) return DecodeDate(text);
      if (point > 2) return DecodeRunTogether(text, Taken());
      if (time_only_) return Problem::kSyntax;
    }
    if (time_only_ ? text.size() > 4
                   : text.size() >= 6 && ((seen_ & kDateParts) == 0 || !Has(kClockPart))) {
      return DecodeRunTogether(text, Taken());
    }
    return DecodeNumber(text, Taken(), month_is_text_);
  }

  // YYYYMMDD, YYMMDD, HHMMSS or HHMM.
  Problem DecodeRunTogether(std::string_view text, unsigned taken) {
    if (text.find_first_not_of("0123456789.") != std::string_view::npos) return Problem::kSyntax;
    const size_t size = std::min(text.find('.'), text.size());
    if (size < text.size()) {
      CALENDAR_SCAN(ScanMicros(text.substr(size), clock_.micro));
    } else if ((taken & kDateParts) != kDateParts && size >= 6) {
      day_ = {DigitsOf(text.substr(0, size - 4)), DigitsOf(text.substr(size - 4, 2)),
              DigitsOf(text.substr(size - 2))};
      short_year_ = short_year_ || size == 6;
      parts_ = kDateParts;
      return Problem::kNone;
    }
    if ((taken & kClockPart) != 0 || (size != 4 && size != 6)) return Problem::kSyntax;
    clock_ = {DigitsOf(text.substr(0, 2)), DigitsOf(text.substr(2, 2)),
              DigitsOf(text.substr(4, size - 4)), clock_.micro};
    parts_ = kClockPart;
    return Problem::kNone;
  }

  // One number, whose meaning follows from the parts of the date that are still missing.
  Problem DecodeNumber(std::string_view text, unsigned taken, bool month_is_text) {
    std::string_view rest = text;
    const __int128 wide = TakeInteger(rest);
    if (!FitsInt32(wide)) return Problem::kFieldRange;
    if (rest.size() == text.size()) return Problem::kSyntax;
    if (Peek(rest) == '.' && text.size() - rest.size() > 2)
      return DecodeRunTogether(text, taken | kDateParts);
    if (!rest.empty()) CALENDAR_SCAN(ScanMicros(rest, clock_.micro));
    const int value = static_cast<int>(wide);
    const bool is_long = text.size() >= 3;
    const bool year_first = is_long || context_.order == DateOrder::kYmd;
    switch (taken & kDateParts) {
      case 0:
        parts_ = year_first ? kYearPart : context_.order == DateOrder::kDmy ? kDayPart : kMonthPart;
        break;
      case kYearPart:
        if (text.size() == 3 && value >= 1 && value <= 366) {
          day_of_year_ = value;
          parts_ = kDayOfYearPart | kMonthPart | kDayPart;
          return Problem::kNone;
        }
        [[fallthrough]];
      case kDayPart:
        parts_ = kMonthPart;
        break;
      case kMonthPart:
        parts_ = month_is_text && year_first ? kYearPart : kDayPart;
        break;
      case kYearPart | kMonthPart:
        parts_ = kDayPart;
        if (month_is_text && is_long && short_year_) {  // The "year" before the month was the day.
          day_.day = std::exchange(day_.year, value);
          short_year_ = false;
          return Problem::kNone;
        }
        break;
      case kMonthPart | kDayPart:
        parts_ = kYearPart;
        break;
      case kDateParts:
        return DecodeRunTogether(text, taken);
      default:
        return Problem::kSyntax;
    }
    (parts_ == kYearPart ? day_.year : parts_ == kMonthPart ? day_.month : day_.day) = value;
    if (parts_ == kYearPart) short_year_ = !is_long;
    return Problem::kNone;
  }

  // A whole date in one token. A month's name is read first, as it settles the numbers' order.
  Problem DecodeDate(std::string_view text) {
    unsigned taken = seen_;
    bool month_is_text = false;
    for (const bool words : {true, false}) {
      for (std::string_view rest = text; !rest.empty();) {
        TakeWhile(rest, [](char c) { return !IsAlnum(c); });
        if (rest.empty()) return Problem::kSyntax;
        const bool is_word = IsAlpha(rest[0]);
        const std::string_view field = TakeWhile(rest, is_word ? IsAlpha : IsDigit);
        if (!rest.empty()) rest.remove_prefix(1);
        if (is_word != words) continue;
        if (is_word) {
          const std::optional<Keyword> keyword = FindKeyword(field);
          if (!keyword || keyword->kind != Keyword::kMonth) return Problem::kSyntax;
          day_.month = keyword->value;
          month_is_text = true;
          parts_ = kMonthPart;
        } else {
          CALENDAR_SCAN(DecodeNumber(field, taken, month_is_text));
        }
        if ((taken & parts_) != 0) return Problem::kSyntax;
        taken |= parts_;
      }
    }
    parts_ = taken & ~seen_;
    return (taken & ~(kDayOfYearPart | kZonePart)) == kDateParts ? Problem::kNone
                                                                 : Problem::kSyntax;
  }

  Problem DecodeWord(std::string_view word) {
    if (const std::optional<Keyword> keyword = FindKeyword(word)) return DecodeKeyword(*keyword);
    if (tokens_.size() == 1) return Problem::kSyntax;  // Even if it is a zone.
    if (const auto zone = ZoneReference::FromAbbreviation(word, context_.zone)) {
      zone_ = zone;
      parts_ = kZonePart;
      return Problem::kNone;
    }
    return SetNamedZone(word) ? Problem::kNone : Problem::kSyntax;
  }

  Problem DecodeKeyword(const Keyword& keyword) {
    switch (keyword.kind) {
      case Keyword::kNoise:
        return Problem::kNone;
      case Keyword::kMeridiem:
        parts_ = kMeridiemPart;
        meridiem_hours_ = keyword.value;
        return Problem::kNone;
      case Keyword::kEra:
        parts_ = kEraPart;
        before_christ_ = keyword.value != 0;
        return Problem::kNone;
      case Keyword::kDst:
        parts_ = kDstPart;
        offset_ += 3600;
        return Problem::kNone;
      case Keyword::kLabel:
        if (keyword.value == kTimeLabel && (Taken() & kDateParts) != kDateParts)
          return Problem::kSyntax;
        return std::exchange(label_, static_cast<Label>(keyword.value)) == kNoLabel
                   ? Problem::kNone
                   : Problem::kSyntax;
      case Keyword::kMidnightUtc:
        offset_ = 0;
        parts_ = kClockPart | kZonePart;
        return Problem::kNone;
      case Keyword::kNow:
        clock_ = ClockOf(FloorMod(context_.local_now(), kDay));
        parts_ = kClockPart;
        if (time_only_) return Problem::kNone;
        day_ = CivilOf(context_.today());
        offset_ = context_.zone.At(context_.now).offset;
        parts_ |= kDateParts | kZonePart;
        return Problem::kNone;
      case Keyword::kRelativeDay:
        day_ = CivilOf(context_.today() + keyword.value);
        parts_ = kDateParts;
        break;
      case Keyword::kSpecial:
        offset_ = 0;
        special_ = static_cast<Special>(keyword.value);
        parts_ = kDateParts | kClockPart | kZonePart;
        break;
      case Keyword::kWeekday:
        parts_ = kWeekdayPart;
        break;
      case Keyword::kMonth:
        parts_ = kMonthPart;
        if (Has(kMonthPart) && !month_is_text_ && !Has(kDayPart) && day_.month >= 1 &&
            day_.month <= 31) {
          day_.day = day_.month;  // The number before the name was the day.
          parts_ = kDayPart;
        }
        month_is_text_ = true;
        day_.month = keyword.value;
        break;
    }
    return time_only_ ? Problem::kSyntax : Problem::kNone;
  }

  Problem Finish() {
    if (Has(kYearPart) && !year_is_final_) {
      if (short_year_ && !before_christ_) day_.year += day_.year < 70 ? 2000 : 1900;
      if (day_.year <= 0) return Problem::kFieldRange;
      if (before_christ_) day_.year = 1 - day_.year;
    }
    if (Has(kDayOfYearPart)) day_ = CivilOf(DaysOf({day_.year, 1, day_of_year_}));
    if (Has(kMonthPart) && (day_.month < 1 || day_.month > 12)) return Problem::kFieldRange;
    if (Has(kDayPart) && (day_.day < 1 || day_.day > 31)) return Problem::kFieldRange;
    if (Has(kDateParts) && day_.day > DaysInMonth(day_.year, day_.month))
      return Problem::kFieldRange;
    if (Has(kMeridiemPart)) {
      if (clock_.hour > 12) return Problem::kFieldRange;
      clock_.hour = clock_.hour % 12 + meridiem_hours_;
    }
    if (time_only_ && !clock_.valid()) return Problem::kFieldRange;
    if (!Has(time_only_ ? kClockPart : kDateParts)) return Problem::kSyntax;
    if (Has(kDstPart) && (!Has(kZonePart) || (zone_ && zone_->rejects_dst_suffix())))
      return Problem::kSyntax;
    const bool needs_date = zone_ && !zone_->is_abbreviation() && !zone_->zone().FixedOffset();
    return (needs_date || (seen_ & kDateParts) != 0) && !Has(kDateParts) ? Problem::kSyntax
                                                                         : Problem::kNone;
  }

  const Context& context_;
  const bool time_only_;
  Tokens tokens_;
  unsigned seen_ = 0;
  unsigned parts_ = 0;  // Of the current token.
  Label label_ = kNoLabel;
  Special special_ = kOrdinary;
  CivilDay day_;
  Clock clock_;
  std::optional<ZoneReference> zone_;
  int offset_ = 0;
  int day_of_year_ = 0;
  int meridiem_hours_ = 0;
  bool month_is_text_ = false;
  bool short_year_ = false;
  bool year_is_final_ = false;
  bool before_christ_ = false;
};

Fault Describe(Problem problem, const char* syntax_message, std::string_view text) {
  switch (problem) {
    case Problem::kNone:
      return {};
    case Problem::kFieldRange:
      return {sqlstate::kDatetimeFieldOverflow, "date/time field value out of range: \"%s\"", text};
    case Problem::kOffsetRange:
      return {sqlstate::kInvalidTimeZoneDisplacementValue,
              "time zone displacement out of range: \"%s\"", text};
    case Problem::kUnknownZone:
      return {sqlstate::kInvalidParameterValue, "time zone not recognized in \"%s\"", text};
    default:
      return {sqlstate::kInvalidDatetimeFormat, syntax_message, text};
  }
}

Checked<Timestamp> ParseInstant(std::string_view text, const Context& context, bool zoned,
                                const char* syntax_message) {
  if (const std::optional<IsoInstant> plain = ParseIsoInstant(text)) {
    if (!zoned) return plain->local;
    return plain->local -
           (plain->offset ? *plain->offset : context.zone.OffsetOfLocal(plain->local)) * kSecond;
  }
  if (IsPlaceholder(text)) return Describe(Problem::kSyntax, syntax_message, text);
  Decoder decoder(context, false);
  CALENDAR_TRY(Describe(decoder.Decode(text), syntax_message, text));
  if (decoder.special() >= kLate) return decoder.special() == kLate ? kInfinity : kMinusInfinity;
  const int offset = zoned ? decoder.Offset() : 0;
  const Checked<Timestamp> result =
      MakeTimestamp(decoder.days(), decoder.time() - offset * kSecond);
  if (result.fault)
    return Fault{sqlstate::kDatetimeFieldOverflow, "timestamp out of range: \"%s\"", text};
  return result;
}

// The numbers of YYYY-MM-DD, which need not make a date.
std::optional<CivilDay> ScanIsoDate(std::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
  bool digits = true;
  const auto pair = [&](size_t at) {
    digits = digits && IsDigit(text[at]) && IsDigit(text[at + 1]);
    return (text[at] - '0') * 10 + text[at + 1] - '0';
  };
  const CivilDay day = {pair(0) * 100 + pair(2), pair(5), pair(8)};
  return digits ? std::optional(day) : std::nullopt;
}

bool Exists(const CivilDay& day) {
  return day.year != 0 && day.month >= 1 && day.month <= 12 && day.day >= 1 &&
         day.day <= DaysInMonth(day.year, day.month);
}

}  // namespace

Checked<Date> ParseDate(std::string_view text, const Context& context) {
  if (const std::optional<CivilDay> day = ScanIsoDate(text); day && !Exists(*day)) {
    return Describe(Problem::kFieldRange, "", text);
  }
  constexpr const char* kSyntaxMessage = "invalid input syntax for type date: \"%s\"";
  if (IsPlaceholder(text)) return Describe(Problem::kSyntax, kSyntaxMessage, text);
  Decoder decoder(context, false);
  CALENDAR_TRY(Describe(decoder.Decode(text), kSyntaxMessage, text));
  if (decoder.special() >= kLate)
    return decoder.special() == kLate ? kDateInfinity : kDateMinusInfinity;
  if (!DateInRange(decoder.days()))
    return Fault{sqlstate::kDatetimeFieldOverflow, "date out of range: \"%s\"", text};
  return static_cast<Date>(decoder.days());
}

Checked<Time> ParseTime(std::string_view text, const Context& context) {
  Decoder decoder(context, true);
  CALENDAR_TRY(Describe(decoder.Decode(text), "invalid input syntax for type time: \"%s\"", text));
  return decoder.time();
}

Checked<TimeTz> ParseTimeTz(std::string_view text, const Context& context) {
  Decoder decoder(context, true);
  CALENDAR_TRY(Describe(decoder.Decode(text),
                        "invalid input syntax for type time with time zone: \"%s\"", text));
  return TimeTz{decoder.time(), decoder.Offset()};
}

Checked<Timestamp> ParseTimestamp(std::string_view text, const Context& context) {
  return ParseInstant(text, context, false, "invalid input syntax for type timestamp: \"%s\"");
}

Checked<Timestamp> ParseTimestampTz(std::string_view text, const Context& context) {
  return ParseInstant(text, context, true,
                      "invalid input syntax for type timestamp with time zone: \"%s\"");
}

}  // namespace tenon::calendar
