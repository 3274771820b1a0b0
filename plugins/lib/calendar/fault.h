// How the calendar reports bad input: plain values that cost nothing to make or to drop.
#ifndef TENON_PLUGINS_LIB_CALENDAR_FAULT_H_
#define TENON_PLUGINS_LIB_CALENDAR_FAULT_H_

#include <string>
#include <string_view>

#include "tenon/sqlstate.h"

namespace tenon::calendar {

// An error, or none if `sqlstate` is null. A "%s" in `message` stands for `subject`, which points
// into the caller's input or at static text.
struct [[nodiscard]] Fault {
  const char* sqlstate = nullptr;
  const char* message = "";
  std::string_view subject;

  explicit operator bool() const { return sqlstate != nullptr; }
  std::string Text() const {
    std::string text = message;
    if (const size_t at = text.find("%s"); at != std::string::npos) text.replace(at, 2, subject);
    return text;
  }
};

// A value or a fault.
template <typename T>
struct [[nodiscard]] Checked {
  Checked(T result) : value(result) {}    // NOLINT(google-explicit-constructor)
  Checked(Fault error) : fault(error) {}  // NOLINT(google-explicit-constructor)

  T value{};
  Fault fault;
};

inline Fault OutOfRange(const char* what) {
  return {sqlstate::kDatetimeFieldOverflow, "%s out of range", what};
}

#define CALENDAR_TRY(expression) \
  if (const ::tenon::calendar::Fault fault_ = (expression)) return fault_

// Declares `name` with the value of a Checked, or returns its fault.
#define CALENDAR_LET(name, expression)                   \
  auto name##_checked = (expression);                    \
  if (name##_checked.fault) return name##_checked.fault; \
  auto& name = name##_checked.value

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_FAULT_H_
