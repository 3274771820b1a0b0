#include <algorithm>
#include <chrono>
#include <cstring>
#include <string>

#include "core/base/sized_struct.h"
#include "core/host/host_tables.h"

namespace tenon {
namespace {

// What the last calls returned pointers into.
struct Answers : SessionContext::Attachment {
  Report report;
  tenon_report abi_report;
  std::string setting;
};

bool IsSqlState(const char* text) {
  return text != nullptr && std::strspn(text, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 5 &&
         text[5] == '\0';
}

Status StatusFrom(const tenon_report* given, const char* default_sqlstate) {
  ASSIGN_OR_RETURN(const tenon_report report, CopySized(given, "a plugin's report"));
  return SqlError(IsSqlState(report.sqlstate) ? report.sqlstate : default_sqlstate,
                  View(report.message))
      .Detail(View(report.detail))
      .Hint(View(report.hint));
}

tenon_status RaiseError(tenon_session* session, const tenon_report* error) {
  return SessionContext::From(session).Raise(StatusFrom(error, sqlstate::kInternalError));
}

const tenon_report* PendingError(tenon_session* handle) {
  SessionContext& session = SessionContext::From(handle);
  if (session.pending_error().ok()) return nullptr;
  Answers& answers = session.attachment<Answers>();
  const Report& report = answers.report = ReportOf(session.pending_error());
  answers.abi_report = {.size = sizeof(tenon_report),
                        .sqlstate = report.sqlstate.c_str(),
                        .message = Slice(report.message),
                        .detail = Slice(report.detail),
                        .hint = Slice(report.hint)};
  return &answers.abi_report;
}

void ClearError(tenon_session* session) { SessionContext::From(session).Raise(OkStatus()); }

void Notice(tenon_session* session, int32_t level, const tenon_report* notice) {
  const bool warns = level == TENON_WARNING;
  SessionContext::From(session).Notify(warns ? MessageLevel::kWarning : MessageLevel::kNotice,
                                       StatusFrom(notice, warns ? "01000" : "00000"));
}

tenon_status CheckInterrupt(tenon_session* handle) {
  SessionContext& session = SessionContext::From(handle);
  return session.FromStatus(session.CheckInterrupt());
}

tenon_status Sleep(tenon_session* handle, int64_t microseconds) {
  SessionContext& session = SessionContext::From(handle);
  if (session.is_worker()) {
    return session.Raise(SqlError(sqlstate::kInternalError, "a parallel worker may not sleep"));
  }
  const std::chrono::microseconds duration(
      std::clamp<int64_t>(microseconds, 0, kLongestWaitMicroseconds));
  return session.FromStatus(session.interrupt().Sleep(duration));
}

const char* Setting(tenon_session* handle, const char* name) {
  SessionContext& session = SessionContext::From(handle);
  StatusOr<std::string> value = session.settings().Show(name);
  if (!value.ok()) return nullptr;
  return (session.attachment<Answers>().setting = *std::move(value)).c_str();
}

uint64_t SettingsVersion(tenon_session* session) {
  return SessionContext::From(session).settings().version();
}

int64_t Time(tenon_session* handle, int32_t which) {
  const SessionContext& session = SessionContext::From(handle);
  if (which == TENON_TIME_TRANSACTION) return session.transaction_time();
  return which == TENON_TIME_STATEMENT ? session.statement_time() : CurrentTimestamp();
}

}  // namespace

const tenon_session_api& SessionApi() {
  static constexpr tenon_session_api kTable = {
      .size = sizeof(tenon_session_api),
      .raise = RaiseError,
      .error = PendingError,
      .clear_error = ClearError,
      .notice = Notice,
      .check_interrupt = CheckInterrupt,
      .sleep = Sleep,
      .setting = Setting,
      .settings_version = SettingsVersion,
      .time = Time,
  };
  return kTable;
}

}  // namespace tenon
