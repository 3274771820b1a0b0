#ifndef TENON_SERVICES_GRPC_ASYNC_SERVICE_H_
#define TENON_SERVICES_GRPC_ASYNC_SERVICE_H_

#include "services/grpc/backend.h"
#include "services/grpc/call_loop.h"
#include "tenon/v1/control.grpc.pb.h"

namespace tenon::rpc {

// The calls that must be quick, or that may idle, are AsyncCalls. The rest run on gRPC's threads.
using AsyncService = v1::Control::WithAsyncMethod_Execute<v1::Control::WithAsyncMethod_Session<
    v1::Control::WithAsyncMethod_WatchStats<v1::Control::Service>>>;

// What those calls are served with. All of it outlives them.
struct CallSetting {
  AsyncService& service;
  Backend& backend;
  CallLoop& loop;
};

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_ASYNC_SERVICE_H_
