#ifndef TENON_SERVICES_COMMON_GRPC_CHANNEL_H_
#define TENON_SERVICES_COMMON_GRPC_CHANNEL_H_

#include <grpcpp/grpcpp.h>

#include <memory>
#include <string>

namespace tenon {

// A channel with a connection of its own, through no proxy. If it cannot connect, its calls say
// why.
std::shared_ptr<grpc::Channel> OpenGrpcChannel(
    const std::string& address, const std::shared_ptr<grpc::ChannelCredentials>& credentials =
                                    grpc::InsecureChannelCredentials());

}  // namespace tenon

#endif  // TENON_SERVICES_COMMON_GRPC_CHANNEL_H_
