#include "services/common/grpc_channel.h"

#include <chrono>

namespace tenon {
namespace {

constexpr std::chrono::seconds kWatchTime(5);

// Begins to connect. A slow attempt has not failed: it goes on.
bool FailsToConnect(grpc::Channel& channel) {
  const auto deadline = std::chrono::system_clock::now() + kWatchTime;
  for (;;) {
    const grpc_connectivity_state state = channel.GetState(/*try_to_connect=*/true);
    if (state == GRPC_CHANNEL_TRANSIENT_FAILURE) return true;
    if (state == GRPC_CHANNEL_READY || !channel.WaitForStateChange(state, deadline)) return false;
  }
}

}  // namespace

std::shared_ptr<grpc::Channel> OpenGrpcChannel(
    const std::string& address, const std::shared_ptr<grpc::ChannelCredentials>& credentials) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Two tries, as gRPC 1.51 reads errno too long after connect(), and so now and then gives up on a
  // good connection. A new channel does not have to wait out the back-off.
  std::shared_ptr<grpc::Channel> channel;
  for (int tries = 0; tries < 2; ++tries) {
    channel = grpc::CreateCustomChannel(address, credentials, arguments);
    if (!FailsToConnect(*channel)) break;
  }
  return channel;
}

}  // namespace tenon
