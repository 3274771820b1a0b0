// Errors as values: an absl::Status that carries a SQLSTATE and the fields of an error report.
#ifndef TENON_CORE_BASE_STATUS_H_
#define TENON_CORE_BASE_STATUS_H_

#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/base/text.h"
#include "tenon/sqlstate.h"

namespace tenon {

using absl::OkStatus;
using absl::Status;
using absl::StatusOr;

// An error or a notice, as a client receives it. Empty strings are absent fields.
struct Report {
  std::string sqlstate;
  std::string message;
  std::string detail;
  std::string hint;
  std::string context;
  std::string schema;
  std::string table;
  std::string column;
  std::string constraint;
  int offset = -1;  // Byte offset into the statement text, or -1.
};

// Builds an error: `return SqlError(sqlstate::kUndefinedTable, "no table ", name).At(offset);`.
// It converts to Status and to any StatusOr.
class [[nodiscard]] SqlError {
 public:
  template <typename... Pieces>
  explicit SqlError(const char* sqlstate, const Pieces&... message) {
    report_.sqlstate = sqlstate;
    report_.message = Cat(message...);
  }
  explicit SqlError(Report report) : report_(std::move(report)) {}

  template <typename... Pieces>
  SqlError&& Detail(const Pieces&... text) && {
    report_.detail = Cat(text...);
    return std::move(*this);
  }
  template <typename... Pieces>
  SqlError&& Hint(const Pieces&... text) && {
    report_.hint = Cat(text...);
    return std::move(*this);
  }
  SqlError&& At(int offset) &&;
  SqlError&& Table(std::string_view schema, std::string_view table) &&;
  SqlError&& Column(std::string_view name) &&;
  SqlError&& Constraint(std::string_view name) &&;

  operator Status() const;  // NOLINT(google-explicit-constructor)

 private:
  Report report_;
};

// The report in a failed status. One that SqlError did not make reads as XX000.
Report ReportOf(const Status& error);

// True if `status` failed with exactly this SQLSTATE.
bool HasSqlState(const Status& status, std::string_view sqlstate);

// `status` with a position, unless it is OK or has one.
Status WithOffset(Status status, int offset);

// `status` with a line added to its context, unless it is OK.
Status WithContext(Status status, std::string_view context);

// 0A000, naming `feature`.
SqlError NotSupported(std::string_view feature);

// Ends the process: for broken invariants, and for faults after which nothing can be trusted.
[[noreturn]] void Panic(std::string_view reason);

}  // namespace tenon

// Checks an invariant of the program, in every build. Never for input or for bytes from disk.
#define TENON_CHECK(condition)        \
  (__builtin_expect(!!(condition), 1) \
       ? (void)0                      \
       : ::tenon::Panic(__FILE__ ":" TENON_TEXT(__LINE__) ": " #condition))

#define RETURN_IF_ERROR(expression)              \
  do {                                           \
    ::absl::Status tenon_status_ = (expression); \
    if (!tenon_status_.ok()) [[unlikely]]        \
      return tenon_status_;                      \
  } while (false)

#define ASSIGN_OR_RETURN(target, expression) \
  TENON_ASSIGN_OR_RETURN(TENON_JOIN(tenon_result_, __COUNTER__), target, expression)

#define TENON_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                              \
  if (!result.ok()) [[unlikely]]                           \
    return std::move(result).status();                     \
  target = *std::move(result)

#define TENON_JOIN(a, b) TENON_JOIN_EXPANDED(a, b)
#define TENON_JOIN_EXPANDED(a, b) a##b
#define TENON_TEXT(a) TENON_TEXT_EXPANDED(a)
#define TENON_TEXT_EXPANDED(a) #a

#endif  // TENON_CORE_BASE_STATUS_H_
