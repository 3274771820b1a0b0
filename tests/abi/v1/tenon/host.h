// The C++ wrapper's hold on the host, and its way of raising errors.
#ifndef TENON_HOST_H_
#define TENON_HOST_H_

#include <cstdint>
#include <exception>
#include <new>
#include <string_view>

#include "tenon/abi.h"
#include "tenon/sqlstate.h"
#include "tenon/text.h"
#include "tenon/vector.h"

namespace tenon {

// Set by the entry point. Hidden, so that each plugin has its own.
__attribute__((visibility("hidden"))) inline const tenon_host* host = nullptr;

// Raises an error on the session and returns TENON_FAILED.
inline tenon_status Raise(tenon_session* session, const char* sqlstate, std::string_view message,
                          std::string_view detail = {}, std::string_view hint = {}) {
  const tenon_report report{sizeof report, 0, sqlstate, Slice(message), Slice(detail), Slice(hint)};
  return host->session->raise(session, &report);
}

// Sends the client a TENON_NOTICE or a TENON_WARNING.
inline void Notice(tenon_session* session, int32_t level, std::string_view message,
                   const char* sqlstate = nullptr) {
  const tenon_report report{sizeof report, 0, sqlstate, Slice(message), {}, {}};
  host->session->notice(session, level, &report);
}

// For `invoke`. With `caught`, errors in a row's values are caught.
inline tenon_row_errors RowErrors(uint8_t* caught = nullptr) {
  return {sizeof(tenon_row_errors), 0, caught, 0, 0};
}

// Raises the exception that is being handled, which must not cross the ABI.
inline tenon_status RaiseCurrentException(tenon_session* session) noexcept {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return Raise(session, sqlstate::kOutOfMemory, "out of memory");
  } catch (const std::exception& exception) {
    return Raise(session, sqlstate::kInternalError, "a plugin threw an exception",
                 exception.what());
  } catch (...) {
    return Raise(session, sqlstate::kInternalError, "a plugin threw an exception");
  }
}

}  // namespace tenon

#endif  // TENON_HOST_H_
