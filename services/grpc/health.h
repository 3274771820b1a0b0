#ifndef TENON_SERVICES_GRPC_HEALTH_H_
#define TENON_SERVICES_GRPC_HEALTH_H_

#include "grpc/health/v1/health.grpc.pb.h"
#include "services/grpc/call_loop.h"

namespace tenon::rpc {

namespace health = grpc::health::v1;

// The standard health service. The library's own would bring threads that poll every socket, and
// that hand each request over to the CallLoop.
class HealthService final : public health::Health::WithAsyncMethod_Watch<health::Health::Service> {
 public:
  // Until the server shuts down.
  void ServeWatch(CallLoop& loop);

  grpc::Status Check(grpc::ServerContext* context, const health::HealthCheckRequest* request,
                     health::HealthCheckResponse* response) override;
};

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_HEALTH_H_
