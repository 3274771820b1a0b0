// GetStats and WatchStats.
#ifndef TENON_SERVICES_GRPC_STATS_H_
#define TENON_SERVICES_GRPC_STATS_H_

#include "services/grpc/async_service.h"

namespace tenon::rpc {

grpc::Status GetStatsPage(Backend& backend, const grpc::ServerContextBase& context,
                          const v1::GetStatsRequest& request, v1::GetStatsResponse& response);

// Serves WatchStats until the server shuts down.
void ServeWatchStats(const CallSetting& setting);

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_STATS_H_
