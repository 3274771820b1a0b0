// The host's side of the ABI, a table for each of its headers.
#ifndef TENON_CORE_HOST_HOST_TABLES_H_
#define TENON_CORE_HOST_HOST_TABLES_H_

#include <memory>
#include <string_view>

#include "core/runtime/function_call.h"
#include "tenon/abi.h"

namespace tenon {

// Longer waits are cut to this, whose nanoseconds still fit when added to the time.
inline constexpr int64_t kLongestWaitMicroseconds = int64_t{1} << 52;

const tenon_runtime_api& RuntimeApi();
const tenon_monitor_api& MonitorApi();
const tenon_session_api& SessionApi();
const tenon_type_api& TypeApi();
const tenon_function_api& FunctionApi();
const tenon_evaluator_api& EvaluatorApi();

// 0A000 if the plugin has put something in the room that these keep for later versions.
Status CheckReserved(const tenon_site_state& state, std::string_view what);
Status CheckReserved(const tenon_kernel& kernel, std::string_view what);

// Fails for the session of a plugin that is loading, and for a background worker's.
Status RequireCatalog(const SessionContext& session);

// Gives a plugin the call that it asked to open, or raises the error.
tenon_status HandOver(SessionContext& session, StatusOr<std::unique_ptr<FunctionCall>> opened,
                      tenon_call** call);

}  // namespace tenon

#endif  // TENON_CORE_HOST_HOST_TABLES_H_
