#include "services/grpc/health.h"

namespace tenon::rpc {
namespace {

using Response = health::HealthCheckResponse;

bool IsServed(const health::HealthCheckRequest& request) {
  return request.service().empty() || request.service() == "tenon.v1.Control";
}

// The status never changes, so after one message the call only waits to be cancelled.
class WatchCall final : public AsyncCall {
 public:
  WatchCall(HealthService& service, CallLoop& loop) : AsyncCall(loop), service_(service) {
    service.RequestWatch(&context_, &request_, &writer_, loop.queue(), loop.queue(),
                         Expect(kArrival));
  }

 private:
  void OnArrival() override {
    service_.ServeWatch(loop_);
    Response response;
    response.set_status(IsServed(request_) ? Response::SERVING : Response::SERVICE_UNKNOWN);
    writer_.Write(response, Expect(kWrite));
  }

  HealthService& service_;
  health::HealthCheckRequest request_;
  grpc::ServerAsyncWriter<Response> writer_{&context_};
};

}  // namespace

void HealthService::ServeWatch(CallLoop& loop) { new WatchCall(*this, loop); }

grpc::Status HealthService::Check(grpc::ServerContext* /*context*/,
                                  const health::HealthCheckRequest* request, Response* response) {
  if (!IsServed(*request)) return {grpc::NOT_FOUND, "unknown service"};
  response->set_status(Response::SERVING);
  return grpc::Status::OK;
}

}  // namespace tenon::rpc
