#include "plugins/lib/calendar/print.h"

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/lib/calendar/ascii.h"

namespace tenon::calendar {
namespace {

template <typename T>
bool PrintInfinity(std::string& out, const T& value) {
  if (Infinite(value) != 0) out += Infinite(value) > 0 ? "infinity" : "-infinity";
  return Infinite(value) != 0;
}

// Without a sign, and without trailing zeros.
void PrintSeconds(std::string& out, const Clock& clock, int width) {
  AppendInteger(out, std::abs(clock.second), width);
  if (clock.micro == 0) return;
  out += '.';
  AppendInteger(out, std::abs(clock.micro), 6);
  while (out.back() == '0') out.pop_back();
}

void PrintClock(std::string& out, const Clock& clock, int hour_width) {
  AppendInteger(out, std::abs(clock.hour), hour_width);
  out += ':';
  AppendInteger(out, std::abs(clock.minute), 2);
  out += ':';
  PrintSeconds(out, clock, 2);
}

void PrintYear(std::string& out, int year) { AppendInteger(out, year > 0 ? year : 1 - year, 4); }

void PrintDay(std::string& out, const CivilDay& day, DateStyle style, DateOrder order) {
  const char mark = style == DateStyle::kSql ? '/' : style == DateStyle::kGerman ? '.' : '-';
  const bool iso = style == DateStyle::kIso;
  const bool day_first = style == DateStyle::kGerman || (!iso && order == DateOrder::kDmy);
  if (iso) {
    PrintYear(out, day.year);
    out += mark;
  }
  AppendInteger(out, day_first ? day.day : day.month, 2);
  out += mark;
  AppendInteger(out, day_first ? day.month : day.day, 2);
  if (!iso) {
    out += mark;
    PrintYear(out, day.year);
  }
}

void PrintInstant(std::string& out, Timestamp local, const ZoneState* zone,
                  const Context& context) {
  const int64_t days = FloorDiv(local, kDay);
  const CivilDay day = CivilOf(days);
  const bool wordy = context.style == DateStyle::kPostgres;
  if (wordy) {
    const bool day_first = context.order == DateOrder::kDmy;
    const std::string_view month = kMonthNames[day.month - 1].substr(0, 3);
    out.append(kWeekdayNames[Weekday(days)].substr(0, 3)) += ' ';
    if (!day_first) out.append(month) += ' ';
    AppendInteger(out, day.day, 2);
    if (day_first) out.append(" ").append(month);
  } else {
    PrintDay(out, day, context.style, context.order);
  }
  out += ' ';
  PrintTime(out, FloorMod(local, kDay));
  if (wordy) PrintYear(out += ' ', day.year);
  if (zone != nullptr && context.style == DateStyle::kIso) {
    PrintOffset(out, zone->offset);
  } else if (zone != nullptr) {
    out.append(" ").append(zone->abbreviation);
  }
  if (day.year <= 0) out += " BC";
}

struct NamedPart {
  int64_t value;
  const char* unit;
};

void PrintPostgresInterval(std::string& out, const Interval& span) {
  bool any = false;
  bool after_negative = false;
  const auto start = [&](int64_t value) {
    if (any) out += ' ';
    if (after_negative && value >= 0) out += '+';
    any = true;
    after_negative = value < 0;
  };
  for (const NamedPart part :
       {NamedPart{span.months / 12, " year"}, {span.months % 12, " mon"}, {span.days, " day"}}) {
    if (part.value == 0) continue;
    start(part.value);
    AppendInteger(out, part.value);
    out.append(part.unit).append(part.value == 1 ? "" : "s");
  }
  if (any && span.micros == 0) return;
  start(span.micros);
  if (span.micros < 0) out += '-';
  PrintClock(out, ClockOf(span.micros), 2);
}

void PrintVerboseInterval(std::string& out, const Interval& span) {
  const Clock clock = ClockOf(span.micros);
  const int sign = (span.months != 0 ? span.months
                    : span.days != 0 ? span.days
                                     : span.micros) < 0
                       ? -1
                       : 1;
  out += span == Interval{} ? "@ 0" : "@";
  for (const NamedPart part : {NamedPart{span.months / 12, " year"},
                               {span.months % 12, " mon"},
                               {span.days, " day"},
                               {clock.hour, " hour"},
                               {clock.minute, " min"}}) {
    if (part.value == 0) continue;
    AppendInteger(out += ' ', part.value * sign);
    out.append(part.unit).append(part.value * sign == 1 ? "" : "s");
  }
  if (const int64_t micros = span.micros % kMinute * sign; micros != 0) {
    PrintSeconds(out += micros < 0 ? " -" : " ", clock, 1);
    out += std::abs(micros) == kSecond ? " sec" : " secs";
  }
  if (sign < 0) out += " ago";
}

void PrintStandardInterval(std::string& out, const Interval& span) {
  const bool negative = span.months < 0 || span.days < 0 || span.micros < 0;
  const bool positive = span.months > 0 || span.days > 0 || span.micros > 0;
  const bool has_time = span.days != 0 || span.micros != 0;
  // What the standard has no form for is written with a sign on each of three parts.
  const bool mixed = (negative && positive) || (span.months != 0 && has_time);
  const auto sign = [&](int64_t value) {
    if (mixed) out += value < 0 ? '-' : '+';
  };
  if (!mixed && !positive) out += negative ? '-' : '0';
  if (mixed || span.months != 0) {
    sign(span.months);
    AppendInteger(out, std::abs(span.months / 12));
    AppendInteger(out += '-', std::abs(span.months % 12));
    if (mixed) out += ' ';
  }
  if (mixed || span.days != 0) {
    sign(span.days);
    AppendInteger(out, std::abs(int64_t{span.days}));
    out += ' ';
  }
  if (has_time) {
    sign(span.micros);
    PrintClock(out, ClockOf(span.micros), 1);
  }
}

void PrintIsoInterval(std::string& out, const Interval& span) {
  const Clock clock = ClockOf(span.micros);
  const auto part = [&](int64_t value, char designator) {
    if (value == 0) return;
    AppendInteger(out, value);
    out += designator;
  };
  out += span == Interval{} ? "PT0S" : "P";
  part(span.months / 12, 'Y');
  part(span.months % 12, 'M');
  part(span.days, 'D');
  if (span.micros != 0) out += 'T';
  part(clock.hour, 'H');
  part(clock.minute, 'M');
  if (span.micros % kMinute == 0) return;
  if (span.micros < 0) out += '-';
  PrintSeconds(out, clock, 1);
  out += 'S';
}

}  // namespace

void PrintDate(std::string& out, Date date, DateStyle style, DateOrder order) {
  if (PrintInfinity(out, date)) return;
  const CivilDay day = CivilOf(date);
  PrintDay(out, day, style, order);
  if (day.year <= 0) out += " BC";
}

void PrintTime(std::string& out, Time time) { PrintClock(out, ClockOf(time), 2); }

void PrintOffset(std::string& out, int64_t offset, bool force_minutes) {
  const int64_t size = std::abs(offset);
  AppendInteger(out += offset < 0 ? '-' : '+', size / 3600, 2);
  if (force_minutes || size % 3600 != 0) AppendInteger(out += ':', size / 60 % 60, 2);
  if (size % 60 != 0) AppendInteger(out += ':', size % 60, 2);
}

void PrintTimestamp(std::string& out, Timestamp local, const Context& context) {
  if (!PrintInfinity(out, local)) PrintInstant(out, local, nullptr, context);
}

void PrintTimestampTz(std::string& out, Timestamp utc, const Context& context) {
  if (PrintInfinity(out, utc)) return;
  const ZoneState zone = context.zone.At(utc);
  PrintInstant(out, utc + zone.offset * kSecond, &zone, context);
}

void PrintIso8601(std::string& out, Timestamp at, std::optional<int> offset) {
  if (PrintInfinity(out, at)) return;
  const Timestamp local = at + offset.value_or(0) * kSecond;
  const CivilDay day = CivilOf(FloorDiv(local, kDay));
  PrintDay(out, day, DateStyle::kIso, DateOrder::kYmd);
  PrintTime(out += 'T', FloorMod(local, kDay));
  if (offset) PrintOffset(out, *offset, true);
  if (day.year <= 0) out += " BC";
}

void PrintInterval(std::string& out, const Interval& span, IntervalStyle style) {
  if (PrintInfinity(out, span)) return;
  switch (style) {
    case IntervalStyle::kPostgres:
      return PrintPostgresInterval(out, span);
    case IntervalStyle::kVerbose:
      return PrintVerboseInterval(out, span);
    case IntervalStyle::kSqlStandard:
      return PrintStandardInterval(out, span);
    case IntervalStyle::kIso8601:
      return PrintIsoInterval(out, span);
  }
}

}  // namespace tenon::calendar
