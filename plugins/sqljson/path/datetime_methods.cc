// The item methods that give dates and times, and comparisons of those.
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "plugins/lib/calendar/convert.h"
#include "plugins/sqljson/path/evaluator.h"

namespace tenon::sqljson {
namespace {

using calendar::kDay;
using calendar::kSecond;

struct Moment {
  Kind kind;
  DateTime value;
};

bool IsZoned(Kind kind) { return kind == Kind::kTimeTz || kind == Kind::kTimestampTz; }
bool IsTimeOfDay(Kind kind) { return kind == Kind::kTime || kind == Kind::kTimeTz; }

// The template's fields decide the kind.
calendar::Checked<Moment> Read(std::string_view text, const calendar::Pattern& pattern,
                               const calendar::Zone& zone) {
  CALENDAR_LET(read, calendar::ScanPattern(text, pattern, true, zone));
  if (!read.has_time) {
    if (read.has_zone || !read.has_date)
      return Fault{sqlstate::kInvalidDatetimeFormat, "datetime format is %s but not timed",
                   read.has_zone ? "zoned" : "neither dated"};
    CALENDAR_LET(date, calendar::MakeDate(read.days));
    return Moment{Kind::kDate, {date, 0}};
  }
  const int offset = read.offset.value_or(0);
  const auto time = static_cast<int64_t>(calendar::RoundMicros(read.time, read.precision));
  if (!read.has_date) return Moment{read.has_zone ? Kind::kTimeTz : Kind::kTime, {time, offset}};
  CALENDAR_LET(at, calendar::MakeTimestamp(read.days, time - offset * kSecond));
  return Moment{read.has_zone ? Kind::kTimestampTz : Kind::kTimestamp, {at, offset}};
}

// The forms of ISO 8601 that are tried when there is no template.
const std::vector<calendar::Pattern>& IsoPatterns() {
  static const auto& patterns = *new std::vector<calendar::Pattern>([] {
    std::vector<calendar::Pattern> compiled;
    for (const char* text :
         {"yyyy-mm-dd", "HH24:MI:SS.USTZ", "HH24:MI:SSTZ", "HH24:MI:SS.US", "HH24:MI:SS",
          "yyyy-mm-dd HH24:MI:SS.USTZ", "yyyy-mm-dd HH24:MI:SSTZ", "yyyy-mm-dd\"T\"HH24:MI:SS.USTZ",
          "yyyy-mm-dd\"T\"HH24:MI:SSTZ", "yyyy-mm-dd HH24:MI:SS.US", "yyyy-mm-dd HH24:MI:SS",
          "yyyy-mm-dd\"T\"HH24:MI:SS.US", "yyyy-mm-dd\"T\"HH24:MI:SS"}) {
      static_cast<void>(calendar::CompilePattern(text, true, compiled.emplace_back()));
    }
    return compiled;
  }());
  return patterns;
}

std::optional<Moment> ReadIso(std::string_view text, const calendar::Zone& zone) {
  for (const calendar::Pattern& pattern : IsoPatterns()) {
    if (const auto moment = Read(text, pattern, zone); !moment.fault) return moment.value;
  }
  return std::nullopt;
}

}  // namespace

bool Evaluator::CheckZoneUse(Kind from, Kind to) {
  if (use_zone_ || IsZoned(from) == IsZoned(to)) return true;
  return call_->Abort(sqlstate::kFeatureNotSupported,
                      Cat("cannot convert value from ", KindName(from), " to ", KindName(to),
                          " without time zone usage"),
                      "", "Use *_tz() function for time zone support.");
}

std::optional<Json> Evaluator::ToDateTime(const Step& step, Json item) {
  if (!item.is(Kind::kString)) return std::nullopt;
  const calendar::Zone& zone = context_.Get(*call_).zone;
  std::optional<Moment> moment;
  if (step.op == Op::kDatetime && step.left != nullptr) {
    if (const Fault fault =
            calendar::CompilePattern(step.left->literal().string(), true, pattern_)) {
      call_->Abort(fault.sqlstate, fault.Text());
      return std::nullopt;
    }
    const calendar::Checked<Moment> read = Read(item.string(), pattern_, zone);
    fault_ = read.fault;
    if (!fault_) moment = read.value;
  } else {
    fault_.message = "datetime format is not recognized: \"%s\"";
    fault_.subject = item.string();
    moment = ReadIso(item.string(), zone);
  }
  if (!moment) return std::nullopt;
  if (step.op != Op::kDatetime) {
    const std::optional<int64_t> precision =
        step.left != nullptr ? step.left->literal().number().ToInt64() : -1;
    if (!precision || *precision > INT32_MAX) {
      Fail(fault_.sqlstate,
           "time precision of jsonpath item method .%s() is out of range for type integer",
           Spelling(step.op));
      return std::nullopt;
    }
    const auto target = static_cast<Kind>(static_cast<int>(Kind::kDate) +
                                          static_cast<int>(step.op) - static_cast<int>(Op::kDate));
    if (!ConvertDateTime(moment->kind, moment->value, target)) return std::nullopt;
    moment->value.value = static_cast<int64_t>(
        calendar::RoundMicros(moment->value.value, static_cast<int>(*precision)));
  }
  return Keep(moment->kind, {reinterpret_cast<const char*>(&moment->value), sizeof moment->value});
}

bool Evaluator::ConvertDateTime(Kind& kind, DateTime& value, Kind target) {
  if (kind == target) return true;
  const bool lacks_time =
      kind == Kind::kDate || (kind == Kind::kTimestamp && target == Kind::kTimeTz);
  if (IsTimeOfDay(target) ? lacks_time : IsTimeOfDay(kind)) return false;
  if (!CheckZoneUse(kind, target)) return false;
  const calendar::Context& context = context_.Get(*call_);
  // By way of the time on the wall clock.
  int64_t local = kind == Kind::kDate
                      ? calendar::ComparableTimestamp(static_cast<calendar::Date>(value.value))
                      : value.value;
  if (kind == Kind::kTimestampTz) local = calendar::WallClock(value.value, context.zone);
  if (!calendar::TimestampInRange(local)) {
    fault_ = calendar::OutOfRange("timestamp");
    return false;
  }
  if (target == Kind::kTimestampTz) {
    const int offset = context.zone.OffsetOfLocal(local);
    value = {local - offset * kSecond, offset};
  } else if (target == Kind::kTimeTz) {
    value = {calendar::FloorMod(local, kDay),
             kind == Kind::kTime ? context.zone.OffsetOfLocal(context.today() * kDay + local)
                                 : (local - value.value) / kSecond};
  } else {
    value = {target == Kind::kDate   ? calendar::FloorDiv(local, kDay)
             : target == Kind::kTime ? calendar::FloorMod(local, kDay)
                                     : local,
             0};
  }
  kind = target;
  return true;
}

std::optional<int> Evaluator::CompareDateTimes(Json left, Json right) {
  if (IsTimeOfDay(left.kind()) != IsTimeOfDay(right.kind()) ||
      !CheckZoneUse(left.kind(), right.kind()))
    return std::nullopt;
  const bool zoned = IsZoned(left.kind()) || IsZoned(right.kind());
  const auto rank = [&](Json item) -> std::pair<int64_t, int64_t> {
    Kind kind = item.kind();
    DateTime value = item.datetime();
    if (IsTimeOfDay(kind)) {
      if (zoned) ConvertDateTime(kind, value, Kind::kTimeTz);
      return {value.value - value.offset * kSecond, -value.offset};
    }
    if (kind == Kind::kDate)
      value.value = calendar::ComparableTimestamp(static_cast<calendar::Date>(value.value));
    return {zoned && !IsZoned(kind)
                ? calendar::ComparableUtc(value.value, context_.Get(*call_).zone)
                : value.value,
            0};
  };
  const auto a = rank(left);
  const auto b = rank(right);
  return (a > b) - (a < b);
}

}  // namespace tenon::sqljson
