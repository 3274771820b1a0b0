#ifndef TENON_SERVICES_GRPC_SESSION_STREAM_H_
#define TENON_SERVICES_GRPC_SESSION_STREAM_H_

#include <grpcpp/support/server_callback.h>

#include "services/grpc/backend.h"

namespace tenon::rpc {

// Serves one Session call, and deletes itself after it. It holds a thread only while it has a
// request to work on.
grpc::ServerBidiReactor<v1::SessionRequest, v1::SessionResponse>* StartSessionStream(
    Backend& backend, grpc::CallbackServerContext& context);

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_SESSION_STREAM_H_
