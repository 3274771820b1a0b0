#ifndef TENON_SERVICES_GRPC_EXECUTE_CALL_H_
#define TENON_SERVICES_GRPC_EXECUTE_CALL_H_

#include "services/grpc/async_service.h"

namespace tenon::rpc {

// Serves Execute until the server shuts down.
void ServeExecute(const CallSetting& setting);

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_EXECUTE_CALL_H_
