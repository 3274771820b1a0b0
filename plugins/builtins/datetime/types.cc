// The six types: text and binary forms, key bytes and type modifiers.
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/builtins/datetime/adapter.h"
#include "plugins/lib/calendar/parse.h"
#include "plugins/lib/calendar/print.h"
#include "plugins/lib/hash/value_hash.h"

namespace tenon::datetime {
namespace {

constexpr int kMaxPrecision = 6;
constexpr int64_t kOffsetLimit = 16 * int64_t{3600};

class Text {
 public:
  Date ReadDate(Call& call, std::string_view text) {
    if (const std::optional<Date> date = ParseIsoDate(text)) return *date;
    return Unwrap(call, ParseDate(text, context_.Get(call)));
  }
  template <typename T, Checked<T> (*Parse)(std::string_view, const Context&)>
  T Read(Call& call, std::string_view text) {
    return Unwrap(call, Parse(text, context_.Get(call)));
  }
  Interval ReadInterval(Call& call, std::string_view text) {
    return Unwrap(
        call, ParseInterval(text, call.site().result_typmod, context_.Get(call).interval_style));
  }

  template <typename T, void (*Print)(std::string&, T, const Context&)>
  Bytes Write(Call& call, T value) {
    buffer_.clear();
    Print(buffer_, value, context_.Get(call));
    return call.Copy(buffer_);
  }

 private:
  ContextCache context_;
  std::string buffer_;
};

void ShowDate(std::string& out, Date date, const Context& context) {
  PrintDate(out, date, context.style, context.order);
}
void ShowTime(std::string& out, Time time, const Context& /*context*/) { PrintTime(out, time); }
void ShowTimeTz(std::string& out, TimeTz time, const Context& /*context*/) {
  PrintTime(out, time.time);
  PrintOffset(out, time.offset);
}
void ShowInterval(std::string& out, Interval span, const Context& context) {
  PrintInterval(out, span, context.interval_style);
}

// Up to 16 bytes of big-endian integers.
class Packer {
 public:
  Packer& Put(int64_t value, int bytes) {
    Store(bytes_.data() + size_,
          __builtin_bswap64(static_cast<uint64_t>(value) << (64 - 8 * bytes)));
    size_ += bytes;
    return *this;
  }
  // With the sign bit flipped, so that bytes compare as values do.
  Packer& PutOrdered(int64_t value, int bytes) {
    return Put(value ^ static_cast<int64_t>(uint64_t{1} << (8 * bytes - 1)), bytes);
  }
  std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 24> bytes_{};
  size_t size_ = 0;
};

int64_t Int64At(std::string_view bytes, size_t at) {
  return static_cast<int64_t>(__builtin_bswap64(Load<uint64_t>(&bytes[at])));
}
int32_t Int32At(std::string_view bytes, size_t at) {
  return static_cast<int32_t>(__builtin_bswap32(Load<uint32_t>(&bytes[at])));
}

template <typename T>
Bytes SendInteger(T value) {
  return MakeBytes(Packer().Put(value, sizeof value).view());
}
Bytes SendTimeTz(TimeTz time) {
  return MakeBytes(Packer().Put(time.time, 8).Put(-time.offset, 4).view());
}
Bytes SendInterval(Call& call, Interval span) {
  return call.Copy(Packer().Put(span.micros, 8).Put(span.days, 4).Put(span.months, 4).view());
}

constexpr Fault kBadBinary = {sqlstate::kInvalidBinaryRepresentation,
                              "incorrect binary data format"};

Checked<Date> ReceiveDate(std::string_view bytes) {
  if (bytes.size() != 4) return kBadBinary;
  const Date date = Int32At(bytes, 0);
  return Infinite(date) != 0 ? date : MakeDate(date);
}
Checked<Time> ReceiveTime(std::string_view bytes) {
  if (bytes.size() != 8) return kBadBinary;
  const Time time = Int64At(bytes, 0);
  if (time < 0 || time > kDay) return OutOfRange("time");
  return time;
}
Checked<TimeTz> ReceiveTimeTz(std::string_view bytes) {
  if (bytes.size() != 12) return kBadBinary;
  CALENDAR_LET(time, ReceiveTime(bytes.substr(0, 8)));
  const int64_t west = Int32At(bytes, 8);
  if (std::abs(west) >= kOffsetLimit)
    return Fault{sqlstate::kInvalidTimeZoneDisplacementValue,
                 "time zone displacement out of range"};
  return TimeTz{time, -west};
}
Checked<Timestamp> ReceiveTimestamp(std::string_view bytes) {
  if (bytes.size() != 8) return kBadBinary;
  const Timestamp at = Int64At(bytes, 0);
  return Infinite(at) != 0 ? at : MakeTimestamp(at);
}
Checked<Interval> ReceiveInterval(std::string_view bytes) {
  if (bytes.size() != 16) return kBadBinary;
  return Interval{Int64At(bytes, 0), Int32At(bytes, 8), Int32At(bytes, 12)};
}

Bytes MicrosKey(int64_t micros) {
  const uint64_t key = __builtin_bswap64(static_cast<uint64_t>(micros ^ INT64_MIN));
  return MakeBytes({reinterpret_cast<const char*>(&key), sizeof key});
}
int64_t MicrosFromKey(std::string_view key) { return Int64At(key, 0) ^ INT64_MIN; }
size_t MicrosKeyLength(const char* /*bytes*/, size_t available) { return available >= 8 ? 8 : 0; }

// A date has the key of its midnight, so that it compares with timestamps.
Bytes DateKey(Date date) { return MicrosKey(ComparableTimestamp(date)); }
Date DateFromKey(std::string_view key) {
  const Timestamp at = MicrosFromKey(key);
  if (Infinite(at) != 0 || TimestampInRange(at)) return TimestampToDate(at);
  return static_cast<Date>(at - kTimestampEndDay * kDay + kTimestampEndDay);
}

Bytes TimeTzKey(TimeTz time) {
  return MakeBytes(Packer().PutOrdered(time.utc(), 8).PutOrdered(-time.offset, 4).view());
}

// A span takes under 80 bits.
Bytes IntervalKey(Interval span) {
  return MakeBytes(Packer()
                       .PutOrdered(static_cast<int64_t>(span.span() >> 64), 2)
                       .Put(static_cast<int64_t>(span.span()), 8)
                       .view());
}

uint64_t TimeTzHash(TimeTz time, uint64_t seed) {
  return hash::OfInteger(time.time, seed) ^ hash::OfInteger(-time.offset, seed);
}
uint64_t IntervalHash(Interval span, uint64_t seed) {
  return hash::OfInteger(static_cast<int64_t>(span.span()), seed);
}

tenon_status LimitPrecision(tenon_session* session, int32_t& precision) {
  if (precision < 0)
    return Raise(session, sqlstate::kInvalidParameterValue, "precision must not be negative");
  if (precision > kMaxPrecision) {
    Notice(session, TENON_WARNING, "precision reduced to maximum allowed, 6",
           sqlstate::kInvalidParameterValue);
    precision = kMaxPrecision;
  }
  return TENON_OK;
}

tenon_status ParsePrecision(tenon_session* session, const int32_t* numbers, uint32_t count,
                            int32_t* typmod) {
  if (count != 1) return Raise(session, sqlstate::kInvalidParameterValue, "invalid type modifier");
  *typmod = numbers[0];
  return LimitPrecision(session, *typmod);
}

struct FieldRange {
  int fields;
  const char* text;
};
constexpr FieldRange kFieldRanges[] = {
    {kAllFields, ""},
    {kYearField, " year"},
    {kMonthField, " month"},
    {kDayField, " day"},
    {kHourField, " hour"},
    {kMinuteField, " minute"},
    {kSecondField, " second"},
    {kYearField | kMonthField, " year to month"},
    {kDayField | kHourField, " day to hour"},
    {kDayField | kHourField | kMinuteField, " day to minute"},
    {kDayField | kHourField | kMinuteField | kSecondField, " day to second"},
    {kHourField | kMinuteField, " hour to minute"},
    {kHourField | kMinuteField | kSecondField, " hour to second"},
    {kMinuteField | kSecondField, " minute to second"}};

const char* FieldsText(int fields) {
  for (const FieldRange& range : kFieldRanges) {
    if (range.fields == fields) return range.text;
  }
  return nullptr;
}

// The numbers are the fields' bits and, optionally, the precision.
tenon_status ParseIntervalTypmod(tenon_session* session, const int32_t* numbers, uint32_t count,
                                 int32_t* typmod) {
  if (count < 1 || count > 2 || FieldsText(numbers[0]) == nullptr) {
    return Raise(session, sqlstate::kInvalidParameterValue, "invalid INTERVAL type modifier");
  }
  int32_t precision = count == 2 ? numbers[1] : kFullPrecision;
  if (count == 2 && LimitPrecision(session, precision) != TENON_OK) return TENON_FAILED;
  *typmod = numbers[0] << 16 | precision;
  return TENON_OK;
}

template <bool kTimestamp, bool kZoned>
void FormatPrecision(int32_t typmod, char* out, size_t capacity) {
  std::snprintf(out, capacity, "%s(%d) %s time zone", kTimestamp ? "timestamp" : "time", typmod,
                kZoned ? "with" : "without");
}

void FormatIntervalTypmod(int32_t typmod, char* out, size_t capacity) {
  const char* fields = FieldsText(typmod >> 16);
  const int precision = typmod & kFullPrecision;
  const std::string digits = precision == kFullPrecision ? "" : Cat('(', precision, ')');
  std::snprintf(out, capacity, "interval%s%s", fields != nullptr ? fields : "", digits.c_str());
}

int64_t FitMicros(Call& call, int64_t micros) {
  return Infinite(micros) != 0
             ? micros
             : static_cast<int64_t>(RoundMicros(micros, call.site().result_typmod));
}
TimeTz FitTimeTz(Call& call, TimeTz time) { return {FitMicros(call, time.time), time.offset}; }
Interval FitSpan(Call& call, Interval span) {
  return Unwrap(call, FitInterval(span, call.site().result_typmod));
}

// What the three types that are a count of microseconds have in common.
tenon_type MicrosType(tenon_type type) {
  type.flags |= TENON_TYPE_BITWISE_EQUAL;
  type.width = 8;
  type.category = 'D';
  type.send = Kernel<SendInteger<int64_t>>;
  type.key = Kernel<MicrosKey>;
  type.from_key = Kernel<MicrosFromKey>;
  type.key_length = MicrosKeyLength;
  type.parse_typmod = ParsePrecision;
  type.apply_typmod = Kernel<FitMicros>;
  type.hash = Kernel<hash::Integer<int64_t>>;
  type.io_flags = kStable;
  return type;
}

}  // namespace

void RegisterTypes(Registrar& registrar) {
  registrar.Add(tenon_type{.flags = TENON_TYPE_BITWISE_EQUAL,
                           .name = "date",
                           .oid = kDateOid,
                           .array_oid = 1182,
                           .width = 4,
                           .category = 'D',
                           .input = Kernel<&Text::ReadDate>,
                           .output = Kernel<&Text::Write<Date, ShowDate>>,
                           .receive = Fn<ReceiveDate>,
                           .send = Kernel<SendInteger<Date>>,
                           .key = Kernel<DateKey>,
                           .from_key = Kernel<DateFromKey>,
                           .key_length = MicrosKeyLength,
                           .key_family = "timestamp",
                           .hash = Kernel<hash::Integer<Date>>,
                           .io_flags = kStable});
  registrar.Add(MicrosType({.name = "time",
                            .sql_name = "time without time zone",
                            .oid = kTimeOid,
                            .array_oid = 1183,
                            .input = Kernel<&Text::Read<Time, ParseTime>>,
                            .output = Kernel<&Text::Write<Time, ShowTime>>,
                            .receive = Fn<ReceiveTime>,
                            .format_typmod = FormatPrecision<false, false>}));
  registrar.Add(MicrosType({.name = "timestamp",
                            .sql_name = "timestamp without time zone",
                            .oid = kTimestampOid,
                            .array_oid = 1115,
                            .input = Kernel<&Text::Read<Timestamp, ParseTimestamp>>,
                            .output = Kernel<&Text::Write<Timestamp, PrintTimestamp>>,
                            .receive = Fn<ReceiveTimestamp>,
                            .key_family = "timestamp",
                            .format_typmod = FormatPrecision<true, false>}));
  registrar.Add(MicrosType({.flags = TENON_TYPE_PREFERRED,
                            .name = "timestamptz",
                            .sql_name = "timestamp with time zone",
                            .oid = kTimestampTzOid,
                            .array_oid = 1185,
                            .input = Kernel<&Text::Read<Timestamp, ParseTimestampTz>>,
                            .output = Kernel<&Text::Write<Timestamp, PrintTimestampTz>>,
                            .receive = Fn<ReceiveTimestamp>,
                            .format_typmod = FormatPrecision<true, true>}));
  registrar.Add(tenon_type{.flags = TENON_TYPE_BITWISE_EQUAL,
                           .name = "timetz",
                           .sql_name = "time with time zone",
                           .oid = kTimeTzOid,
                           .array_oid = 1270,
                           .width = 16,
                           .category = 'D',
                           .client_length = 12,
                           .input = Kernel<&Text::Read<TimeTz, ParseTimeTz>>,
                           .output = Kernel<&Text::Write<TimeTz, ShowTimeTz>>,
                           .receive = Fn<ReceiveTimeTz>,
                           .send = Kernel<SendTimeTz>,
                           .key = Kernel<TimeTzKey>,
                           .parse_typmod = ParsePrecision,
                           .format_typmod = FormatPrecision<false, true>,
                           .apply_typmod = Kernel<FitTimeTz>,
                           .hash = Kernel<TimeTzHash>,
                           .io_flags = kStable});
  registrar.Add(tenon_type{.flags = TENON_TYPE_PREFERRED,
                           .name = "interval",
                           .oid = kIntervalOid,
                           .array_oid = 1187,
                           .width = 16,
                           .category = 'T',
                           .input = Kernel<&Text::ReadInterval>,
                           .output = Kernel<&Text::Write<Interval, ShowInterval>>,
                           .receive = Fn<ReceiveInterval>,
                           .send = Kernel<SendInterval>,
                           .key = Kernel<IntervalKey>,
                           .parse_typmod = ParseIntervalTypmod,
                           .format_typmod = FormatIntervalTypmod,
                           .apply_typmod = Kernel<FitSpan>,
                           .hash = Kernel<IntervalHash>,
                           .io_flags = kStable});
}

}  // namespace tenon::datetime
