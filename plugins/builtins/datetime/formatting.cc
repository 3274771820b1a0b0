// to_char, to_timestamp and to_date.
#include <string>
#include <string_view>

#include "plugins/builtins/datetime/adapter.h"
#include "plugins/lib/calendar/pattern.h"

namespace tenon::datetime {
namespace {

Pattern Compile(std::string_view text) {
  Pattern pattern;
  static_cast<void>(CompilePattern(text, false, pattern));  // Only the standard's dialect can fail.
  return pattern;
}

class Formatter {
 public:
  Bytes Local(Call& call, Timestamp local, std::string_view format) {
    return Write(call, local, format, nullptr);
  }
  Bytes Instant(Call& call, Timestamp utc, std::string_view format) {
    return Write(call, utc, format, &context_.Get(call).zone);
  }
  Bytes TimeOfDay(Call& call) {
    return Instant(call, host->session->time(call.session(), TENON_TIME_CLOCK),
                   "Dy Mon DD HH24:MI:SS.US YYYY TZ");
  }

  Bytes Span(Call& call, Interval span, std::string_view format) {
    if (format.empty() || Infinite(span) != 0) return call.Null();
    buffer_.clear();
    if (const Fault fault = FormatInterval(buffer_, pattern_.Get(format, Compile), span))
      return Report(call, fault);
    return call.Copy(buffer_);
  }

  Timestamp ReadInstant(Call& call, std::string_view text, std::string_view format) {
    const Zone& zone = context_.Get(call).zone;
    const Scanned read =
        Unwrap(call, ScanPattern(text, pattern_.Get(format, Compile), false, zone));
    if (call.failed()) return 0;
    const Timestamp local = Unwrap(call, MakeTimestamp(read.days, read.time));
    if (call.failed()) return 0;
    const Timestamp utc =
        Unwrap(call, LocalToUtc(local, read.offset ? Zone::Fixed(*read.offset) : zone));
    return static_cast<Timestamp>(RoundMicros(utc, read.precision));
  }

  Date ReadDate(Call& call, std::string_view text, std::string_view format) {
    const Scanned read = Unwrap(
        call, ScanPattern(text, pattern_.Get(format, Compile), false, context_.Get(call).zone));
    return call.failed() ? 0 : Unwrap(call, MakeDate(read.days));
  }

 private:
  Bytes Write(Call& call, Timestamp at, std::string_view format, const Zone* zone) {
    if (format.empty() || Infinite(at) != 0) return call.Null();
    const ZoneState state = zone != nullptr ? zone->At(at) : ZoneState{};
    buffer_.clear();
    FormatTimestamp(buffer_, pattern_.Get(format, Compile), at + state.offset * kSecond, &state);
    return call.Copy(buffer_);
  }

  ContextCache context_;
  LastResult<Pattern> pattern_;
  std::string buffer_;
};

constexpr ScalarRow kFunctions[] = {
    {"to_char", "(timestamp, text) -> text", kStable, Kernel<&Formatter::Local>},
    {"to_char", "(timestamptz, text) -> text", kStable, Kernel<&Formatter::Instant>},
    {"to_char", "(interval, text) -> text", kStable, Kernel<&Formatter::Span>},
    {"to_timestamp", "(text, text) -> timestamptz", kStable, Kernel<&Formatter::ReadInstant>},
    {"to_date", "(text, text) -> date", kStable, Kernel<&Formatter::ReadDate>},
    {"timeofday", "() -> text", kVolatile, Kernel<&Formatter::TimeOfDay>},
};

}  // namespace

void RegisterFormatting(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::datetime
