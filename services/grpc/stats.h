// GetStats and WatchStats.
#ifndef TENON_SERVICES_GRPC_STATS_H_
#define TENON_SERVICES_GRPC_STATS_H_

#include <grpcpp/support/server_callback.h>

#include "services/grpc/backend.h"

namespace tenon::rpc {

grpc::Status GetStatsPage(Backend& backend, const grpc::ServerContextBase& context,
                          const v1::GetStatsRequest& request, v1::GetStatsResponse& response);

// Serves one call, and deletes itself after it.
grpc::ServerWriteReactor<v1::GetStatsResponse>* StartStatsStream(
    Backend& backend, grpc::CallbackServerContext& context, const v1::WatchStatsRequest& request);

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_STATS_H_
