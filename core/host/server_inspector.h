#ifndef TENON_CORE_HOST_SERVER_INSPECTOR_H_
#define TENON_CORE_HOST_SERVER_INSPECTOR_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tenon/vector.h"

namespace tenon {

class Interrupt;
struct PluginInfo;

// A client's session at one moment. See tenon_session_info.
struct SessionSummary {
  int32_t process_id = 0;
  Oid database = 0;
  Oid login_role = 0;
  int32_t activity = 0;
  int32_t client_port = 0;
  std::string client_address;
  std::string protocol;
  std::string application_name;
  std::string query;
  int64_t session_start = 0;
  int64_t transaction_start = 0;
  int64_t query_start = 0;
  int64_t activity_start = 0;

  // What its locks and its timers know it by.
  uint32_t session_number = 0;
  const Interrupt* interrupt = nullptr;
};

// What plugins may ask that only the engine knows. Thread-safe.
class ServerInspector {
 public:
  virtual ~ServerInspector() = default;
  virtual std::vector<SessionSummary> InspectSessions() const = 0;
  virtual std::vector<PluginInfo> InspectPlugins() const = 0;
  virtual int64_t start_time() const = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_HOST_SERVER_INSPECTOR_H_
