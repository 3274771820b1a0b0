// Casts between the types, and AT TIME ZONE.
#include <string_view>

#include "plugins/builtins/datetime/adapter.h"

namespace tenon::datetime {
namespace {

Checked<Timestamp> DateToInstant(const Context& context, Date date) {
  return DateToUtc(date, context.zone);
}
Checked<Timestamp> ToInstant(const Context& context, Timestamp local) {
  return LocalToUtc(local, context.zone);
}
Checked<Timestamp> ToLocal(const Context& context, Timestamp utc) {
  return UtcToLocal(utc, ZoneReference(context.zone));
}
Checked<Date> InstantToDate(const Context& context, Timestamp utc) {
  return Infinite(utc) != 0 ? TimestampToDate(utc)
                            : MakeDate(FloorDiv(WallClock(utc, context.zone), kDay));
}

Time TimestampToTime(Call& call, Timestamp local) {
  if (Infinite(local) != 0) return call.Null();
  return FloorMod(local, kDay);
}

struct InstantClock {
  TimeTz WithZone(Call& call, Timestamp utc) {
    if (Infinite(utc) != 0) return call.Null();
    const int offset = context.Get(call).zone.At(utc).offset;
    return {FloorMod(utc + offset * kSecond, kDay), offset};
  }
  Time WithoutZone(Call& call, Timestamp utc) { return WithZone(call, utc).time; }

  ContextCache context;
};

TimeTz TimeToTimeTz(const Context& context, Time time) {
  return {time, context.zone.OffsetOfLocal(context.today() * kDay + time)};
}
Time DropZone(TimeTz time) { return time.time; }
Interval TimeToInterval(Time time) { return {time, 0, 0}; }
Checked<Time> IntervalToTime(Interval span) {
  if (Infinite(span) != 0)
    return Fault{sqlstate::kDatetimeFieldOverflow, "cannot convert infinite interval to time"};
  return FloorMod(span.micros, kDay);
}

Checked<ZoneReference> ZoneOf(const Context& context, std::string_view name) {
  return ZoneReference::Find(name, context.zone);
}
Checked<ZoneReference> ZoneOf(const Context& /*context*/, Interval offset) {
  if (Infinite(offset) != 0)
    return Fault{sqlstate::kInvalidParameterValue, "interval time zone must be finite"};
  if (offset.months != 0 || offset.days != 0)
    return Fault{sqlstate::kInvalidParameterValue,
                 "interval time zone must not include months or days"};
  return ZoneReference(Zone::Fixed(static_cast<int>(offset.micros / kSecond)));
}

template <typename Name>
Checked<Timestamp> InstantAtZone(const Context& context, Name name, Timestamp utc) {
  if (Infinite(utc) != 0) return utc;
  CALENDAR_LET(zone, ZoneOf(context, name));
  return UtcToLocal(utc, zone);
}

template <typename Name>
Checked<Timestamp> LocalAtZone(const Context& context, Name name, Timestamp local) {
  if (Infinite(local) != 0) return local;
  CALENDAR_LET(zone, ZoneOf(context, name));
  return LocalToUtc(local, zone);
}

TimeTz AtOffset(TimeTz time, int offset) {
  return {FloorMod(time.utc() + offset * kSecond, kDay), offset};
}

template <typename Name>
Checked<TimeTz> TimeAtZone(const Context& context, Name name, TimeTz time) {
  CALENDAR_LET(zone, ZoneOf(context, name));
  return AtOffset(time, zone.OffsetAt(context.now));
}
TimeTz TimeAtLocal(const Context& context, TimeTz time) {
  return AtOffset(time, context.zone.At(context.now).offset);
}

constexpr ScalarRow kFunctions[] = {
    {"timestamp", "(date) -> timestamp", kImplicitCast, Fn<DateToTimestamp>},
    {"timestamptz", "(date) -> timestamptz", kImplicitCast | kStable, Fn<DateToInstant>},
    {"timestamptz", "(timestamp) -> timestamptz", kImplicitCast | kStable, Fn<ToInstant>},
    {"timestamp", "(timestamptz) -> timestamp", kAssignmentCast | kStable, Fn<ToLocal>},
    {"date", "(timestamp) -> date", kAssignmentCast | kTotal, Fn<TimestampToDate>},
    {"date", "(timestamptz) -> date", kAssignmentCast | kStable, Fn<InstantToDate>},
    {"time", "(timestamp) -> time", kAssignmentCast | kTotal, Kernel<TimestampToTime>},
    {"time", "(timestamptz) -> time", kAssignmentCast | kStable,
     Kernel<&InstantClock::WithoutZone>},
    {"timetz", "(timestamptz) -> timetz", kAssignmentCast | kStable,
     Kernel<&InstantClock::WithZone>},
    {"timetz", "(time) -> timetz", kImplicitCast | kStable, Fn<TimeToTimeTz>},
    {"time", "(timetz) -> time", kAssignmentCast | kTotal, Fn<DropZone>},
    {"interval", "(time) -> interval", kImplicitCast | kTotal, Fn<TimeToInterval>},
    {"time", "(interval) -> time", kAssignmentCast, Fn<IntervalToTime>},

    {"timezone", "(text, timestamptz) -> timestamp", kImmutable,
     Fn<InstantAtZone<std::string_view>>},
    {"timezone", "(interval, timestamptz) -> timestamp", kImmutable, Fn<InstantAtZone<Interval>>},
    {"timezone", "(text, timestamp) -> timestamptz", kImmutable, Fn<LocalAtZone<std::string_view>>},
    {"timezone", "(interval, timestamp) -> timestamptz", kImmutable, Fn<LocalAtZone<Interval>>},
    {"timezone", "(text, timetz) -> timetz", kStable, Fn<TimeAtZone<std::string_view>>},
    {"timezone", "(interval, timetz) -> timetz", kImmutable, Fn<TimeAtZone<Interval>>},
    {"timezone", "(timestamptz) -> timestamp", kStable, Fn<ToLocal>},
    {"timezone", "(timestamp) -> timestamptz", kStable, Fn<ToInstant>},
    {"timezone", "(timetz) -> timetz", kStable, Fn<TimeAtLocal>},
};

}  // namespace

void RegisterConversions(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::datetime
