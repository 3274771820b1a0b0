#ifndef TENON_SERVICES_GRPC_SESSION_STREAM_H_
#define TENON_SERVICES_GRPC_SESSION_STREAM_H_

#include "services/grpc/async_service.h"

namespace tenon::rpc {

// Serves Session until the server shuts down. A call holds a thread only while it has a request to
// work on.
void ServeSession(const CallSetting& setting);

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_SESSION_STREAM_H_
