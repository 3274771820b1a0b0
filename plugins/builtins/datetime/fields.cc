// extract, date_part and date_trunc.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "plugins/builtins/datetime/adapter.h"
#include "plugins/lib/calendar/units.h"
#include "plugins/lib/decimal/decimal.h"

namespace tenon::datetime {
namespace {

using decimal::Decimal;

// `units` / `per_whole`, where `per_whole` is 1, 1000, a second or a day; or what an infinite
// value gives.
struct Part {
  __int128 units = 0;
  int64_t per_whole = 1;
  int infinite = 0;
  bool null = false;
};

// Empty if the type has no such field.
using MaybePart = std::optional<Part>;

int64_t Counted(int64_t year) { return year > 0 ? year : year - 1; }  // There is no year 0.
int64_t Ordinal(int64_t year, int64_t span) {
  return year > 0 ? (year + span - 1) / span : -((span - year) / span);
}

MaybePart ClockPart(Unit unit, int64_t micros) {
  switch (unit) {
    case Unit::kMicrosecond:
      return Part{micros % kMinute};
    case Unit::kMillisecond:
      return Part{micros % kMinute, 1000};
    case Unit::kSecond:
      return Part{micros % kMinute, kSecond};
    case Unit::kMinute:
      return Part{micros % kHour / kMinute};
    case Unit::kHour:
      return Part{micros / kHour};
    default:
      return std::nullopt;
  }
}

MaybePart DayPart(Unit unit, int64_t days) {
  const CivilDay day = CivilOf(days);
  switch (unit) {
    case Unit::kDay:
      return Part{day.day};
    case Unit::kWeek:
      return Part{IsoWeek(days)};
    case Unit::kMonth:
      return Part{day.month};
    case Unit::kQuarter:
      return Part{(day.month + 2) / 3};
    case Unit::kYear:
      return Part{Counted(day.year)};
    case Unit::kDecade:
      return Part{FloorDiv(day.year, 10)};
    case Unit::kCentury:
      return Part{Ordinal(day.year, 100)};
    case Unit::kMillennium:
      return Part{Ordinal(day.year, 1000)};
    case Unit::kEpoch:
      return Part{days * 86400 - kUnixEpoch / kSecond};
    case Unit::kJulian:
      return Part{days + kEpochJulianDay};
    case Unit::kWeekday:
      return Part{Weekday(days)};
    case Unit::kIsoWeekday:
      return Part{IsoWeekday(days)};
    case Unit::kDayOfYear:
      return Part{DayOfYear(days)};
    case Unit::kIsoYear:
      return Part{Counted(IsoYear(days))};
    default:
      return std::nullopt;
  }
}

MaybePart ZonePart(Unit unit, int64_t offset) {
  if (unit < Unit::kZone || unit > Unit::kZoneMinute) return std::nullopt;
  return Part{unit == Unit::kZone       ? offset
              : unit == Unit::kZoneHour ? offset / 3600
                                        : offset / 60 % 60};
}

// A field that only grows is infinite too; one that cycles is unknown.
Part InfinitePart(Unit unit, int sign) {
  const bool grows = (unit >= Unit::kYear && unit <= Unit::kMillennium) || unit == Unit::kEpoch ||
                     unit == Unit::kJulian || unit == Unit::kIsoYear;
  return {.infinite = sign, .null = !grows};
}

MaybePart OfDate(Unit unit, Date date, const Zone* /*zone*/) {
  const MaybePart part = DayPart(unit, date);
  return part && Infinite(date) != 0 ? InfinitePart(unit, Infinite(date)) : part;
}

MaybePart OfTimestamp(Unit unit, Timestamp at, const Zone* zone) {
  if (Infinite(at) != 0) return InfinitePart(unit, Infinite(at));
  if (unit == Unit::kEpoch) return Part{static_cast<__int128>(at) - kUnixEpoch, kSecond};
  const int offset = zone != nullptr ? zone->At(at).offset : 0;
  const Timestamp local = at + offset * kSecond;
  if (unit == Unit::kJulian)
    return Part{static_cast<__int128>(local) + kEpochJulianDay * kDay, kDay};
  if (unit < Unit::kDay) return ClockPart(unit, FloorMod(local, kDay));
  const MaybePart part = DayPart(unit, FloorDiv(local, kDay));
  return part || zone == nullptr ? part : ZonePart(unit, offset);
}

MaybePart OfTime(Unit unit, Time time, const Zone* /*zone*/) {
  return unit == Unit::kEpoch ? Part{time, kSecond} : ClockPart(unit, time);
}

MaybePart OfTimeTz(Unit unit, TimeTz time, const Zone* /*zone*/) {
  if (unit == Unit::kEpoch) return Part{time.utc(), kSecond};
  return unit < Unit::kDay ? ClockPart(unit, time.time) : ZonePart(unit, time.offset);
}

MaybePart OfInterval(Unit unit, Interval span, const Zone* /*zone*/) {
  if (unit > Unit::kMillennium && unit != Unit::kEpoch) return std::nullopt;
  if (Infinite(span) != 0)
    return InfinitePart(unit == Unit::kHour || unit == Unit::kDay ? Unit::kYear : unit,
                        Infinite(span));
  const int years = span.months / 12;
  const int months = span.months % 12;
  switch (unit) {
    case Unit::kDay:
      return Part{span.days};
    case Unit::kWeek:
      return Part{span.days / 7};
    case Unit::kMonth:
      return Part{months};
    case Unit::kQuarter:
      return Part{months / 3 + (span.months >= 0 ? 1 : -1)};
    case Unit::kYear:
      return Part{years};
    case Unit::kDecade:
      return Part{years / 10};
    case Unit::kCentury:
      return Part{years / 100};
    case Unit::kMillennium:
      return Part{years / 1000};
    case Unit::kEpoch:  // A year counts 365.25 days.
      return Part{Interval{span.micros, span.days, months}.span() +
                      static_cast<__int128>(years) * (1461 * kDay / 4),
                  kSecond};
    default:
      return ClockPart(unit, span.micros);
  }
}

Bytes ToNumeric(Call& call, const Part& part) {
  const int scale = part.per_whole == 1 ? 0 : part.per_whole == 1000 ? 3 : 6;
  if (part.infinite == 0 && part.per_whole != kDay && FitsInt64(part.units)) {
    return decimal::StoreSmall({static_cast<int64_t>(part.units), scale});
  }
  Decimal value = part.infinite != 0 ? Decimal::Infinity(part.infinite)
                                     : Decimal(decimal::Integer(part.units), scale);
  if (part.per_whole == kDay) {
    const auto whole = [](__int128 number) { return Decimal(decimal::Integer(number)); };
    value = whole(part.units / kDay) + *decimal::Divide(whole(part.units % kDay), whole(kDay));
  }
  std::string stored;
  value.AppendStored(stored);
  return call.Copy(stored);
}

double ToFloat(Unit unit, const Part& part) {
  if (part.infinite != 0) return part.infinite * std::numeric_limits<double>::infinity();
  const auto per_whole = static_cast<double>(part.per_whole);
  if (unit == Unit::kEpoch || part.per_whole == 1)
    return static_cast<double>(part.units) / per_whole;
  const __int128 fraction = part.units % std::max(part.per_whole, kSecond);
  return static_cast<double>(part.units - fraction) / per_whole +
         static_cast<double>(fraction) / per_whole;
}

// A call site whose first argument names a unit.
class UnitSite {
 protected:
  std::optional<Unit> Lookup(Call& call, std::string_view name) {
    const std::optional<Unit> unit = unit_.Get(name, FindUnit);
    if (!unit) Refuse(call, name, false);
    return unit;
  }
  static Failure Refuse(Call& call, std::string_view name, bool known) {
    TypeInfo type;
    if (!call.Describe(call.site().arg_types[1], type)) return {};
    return call.Fail(known ? sqlstate::kFeatureNotSupported : sqlstate::kInvalidParameterValue,
                     "unit ", Quoted(name), known ? " not supported" : " not recognized",
                     " for type ", type.name);
  }
  const Context& context(Call& call) { return context_.Get(call); }

 private:
  ContextCache context_;
  LastResult<std::optional<Unit>> unit_;
};

template <typename T, MaybePart (*Of)(Unit, T, const Zone*), bool kZoned = false>
class Extractor : UnitSite {
 public:
  template <typename Result>
  Result Run(Call& call, std::string_view name, T value) {
    const std::optional<Unit> unit = Lookup(call, name);
    if (!unit) return {};
    const MaybePart part = Of(*unit, value, kZoned ? &context(call).zone : nullptr);
    if (!part) return Refuse(call, name, true);
    if (part->null) return call.Null();
    if constexpr (std::is_same_v<Result, double>) {
      return ToFloat(*unit, *part);
    } else {
      return ToNumeric(call, *part);
    }
  }
};

// Unlike extract, date_part reads a date as its midnight.
class MidnightExtractor : Extractor<Timestamp, OfTimestamp> {
 public:
  template <typename Result>
  Result Run(Call& call, std::string_view name, Date date) {
    const Timestamp midnight = Unwrap(call, DateToTimestamp(date));
    return call.failed() ? Result() : Extractor::Run<Result>(call, name, midnight);
  }
};

constexpr int64_t kClockUnits[] = {1, 1000, kSecond, kMinute, kHour, kDay};

// The first day of the week, month or longer period that holds `days`.
int64_t PeriodStart(Unit unit, int64_t days) {
  if (unit == Unit::kWeek) return days + 1 - IsoWeekday(days);
  const CivilDay day = CivilOf(days);
  const auto first_year = [&](int64_t span) {
    return static_cast<int>(FloorDiv(day.year - 1, span) * span + 1);
  };
  switch (unit) {
    case Unit::kMonth:
      return days + 1 - day.day;
    case Unit::kQuarter:
      return DaysOf({day.year, (day.month - 1) / 3 * 3 + 1, 1});
    case Unit::kYear:
      return DaysOf({day.year, 1, 1});
    case Unit::kDecade:
      return DaysOf({static_cast<int>(FloorDiv(day.year, 10) * 10), 1, 1});
    default:
      return DaysOf({first_year(unit == Unit::kCentury ? 100 : 1000), 1, 1});
  }
}

class Truncator : UnitSite {
 public:
  Timestamp Local(Call& call, std::string_view name, Timestamp local) {
    return Truncate(call, name, local, nullptr);
  }
  Timestamp Instant(Call& call, std::string_view name, Timestamp utc) {
    return Truncate(call, name, utc, &context(call).zone);
  }
  Timestamp InstantIn(Call& call, std::string_view name, Timestamp utc,
                      std::string_view zone_name) {
    const ZoneReference zone = Unwrap(call, ZoneReference::Find(zone_name, context(call).zone));
    return call.failed() ? 0 : Truncate(call, name, utc, &zone.zone());
  }

  Interval Span(Call& call, std::string_view name, Interval span) {
    const std::optional<Unit> unit = Size(call, name);
    if (unit == Unit::kWeek) return Refuse(call, name, true);
    if (!unit || Infinite(span) != 0) return span;
    const int index = static_cast<int>(*unit);
    if (*unit < Unit::kDay)
      return {span.micros - span.micros % kClockUnits[index], span.days, span.months};
    if (*unit == Unit::kDay) return {0, span.days, span.months};
    constexpr int kMonths[] = {1, 3, 12, 120, 1200, 12000};
    return {0, 0, span.months - span.months % kMonths[index - static_cast<int>(Unit::kMonth)]};
  }

 private:
  std::optional<Unit> Size(Call& call, std::string_view name) {
    const std::optional<Unit> unit = Lookup(call, name);
    if (!unit || *unit <= Unit::kMillennium) return unit;
    Refuse(call, name, *unit <= Unit::kZoneMinute);
    return std::nullopt;
  }

  Timestamp Truncate(Call& call, std::string_view name, Timestamp at, const Zone* zone) {
    const std::optional<Unit> unit = Size(call, name);
    if (!unit || Infinite(at) != 0) return at;
    Timestamp local = zone != nullptr ? WallClock(at, *zone) : at;
    if (*unit < Unit::kDay) return at - FloorMod(local, kClockUnits[static_cast<int>(*unit)]);
    const int64_t days = FloorDiv(local, kDay);
    local = (*unit == Unit::kDay ? days : PeriodStart(*unit, days)) * kDay;
    return Unwrap(call, zone != nullptr ? LocalToUtc(local, *zone) : MakeTimestamp(local));
  }
};

template <typename Exact, typename Inexact = Exact>
void AddExtract(Registrar& registrar, const char* type, uint32_t flags = kImmutable) {
  registrar.Add(ScalarRow{"extract", Cat("(text, ", type, ") -> numeric").c_str(), flags,
                          Kernel<&Exact::template Run<Bytes>>});
  registrar.Add(ScalarRow{"date_part", Cat("(text, ", type, ") -> float8").c_str(), flags,
                          Kernel<&Inexact::template Run<double>>});
}

constexpr ScalarRow kTruncations[] = {
    {"date_trunc", "(text, timestamp) -> timestamp", kImmutable, Kernel<&Truncator::Local>},
    {"date_trunc", "(text, timestamptz) -> timestamptz", kStable, Kernel<&Truncator::Instant>},
    {"date_trunc", "(text, timestamptz, text) -> timestamptz", kImmutable,
     Kernel<&Truncator::InstantIn>},
    {"date_trunc", "(text, interval) -> interval", kImmutable, Kernel<&Truncator::Span>},
};

}  // namespace

void RegisterFields(Registrar& registrar) {
  AddExtract<Extractor<Date, OfDate>, MidnightExtractor>(registrar, "date");
  AddExtract<Extractor<Time, OfTime>>(registrar, "time");
  AddExtract<Extractor<TimeTz, OfTimeTz>>(registrar, "timetz");
  AddExtract<Extractor<Timestamp, OfTimestamp>>(registrar, "timestamp");
  AddExtract<Extractor<Timestamp, OfTimestamp, true>>(registrar, "timestamptz", kStable);
  AddExtract<Extractor<Interval, OfInterval>>(registrar, "interval");
  registrar.Add(kTruncations);
}

}  // namespace tenon::datetime
