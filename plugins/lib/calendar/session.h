// The calendar inside a plugin: the session's settings, and faults as SQL errors.
#ifndef TENON_PLUGINS_LIB_CALENDAR_SESSION_H_
#define TENON_PLUGINS_LIB_CALENDAR_SESSION_H_

#include <cstdint>
#include <string_view>

#include "plugins/lib/calendar/context.h"
#include "tenon/call.h"

namespace tenon::calendar {

inline constexpr Oid kDateOid = 1082;
inline constexpr Oid kTimeOid = 1083;
inline constexpr Oid kTimestampOid = 1114;
inline constexpr Oid kTimestampTzOid = TENON_OID_TIMESTAMPTZ;
inline constexpr Oid kIntervalOid = 1186;
inline constexpr Oid kTimeTzOid = 1266;

// Makes `fault` the error of the row at hand.
inline Failure Report(Call& call, const Fault& fault) {
  return call.Caught() ? Failure{} : call.Abort(fault.sqlstate, fault.Text());
}

// The value, or anything after its fault has been reported.
template <typename T>
T Unwrap(Call& call, const Checked<T>& result) {
  if (result.fault) [[unlikely]]
    return Report(call, result.fault);
  return result.value;
}

// Keeps a Context in step with the session's settings. One for each call site.
class ContextCache {
 public:
  // Stops `call` if the session's time zone is unknown.
  const Context& Get(Call& call) {
    tenon_session* session = call.session();
    context_.now = host->session->time(session, TENON_TIME_TRANSACTION);
    const uint64_t version = host->session->settings_version(session);
    if (version == version_) return context_;
    const auto setting = [&](const char* name) {
      const char* value = host->session->setting(session, name);
      return std::string_view(value != nullptr ? value : "");
    };
    context_.SetDateStyle(setting("DateStyle"));
    context_.SetIntervalStyle(setting("IntervalStyle"));
    if (const Fault fault = context_.SetTimeZone(setting("TimeZone"))) {
      call.Abort(fault.sqlstate, fault.Text());
    } else {
      version_ = version;
    }
    return context_;
  }

 private:
  Context context_;
  uint64_t version_ = 0;
};

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_SESSION_H_
