#ifndef TENON_SERVICES_GRPC_ERRORS_H_
#define TENON_SERVICES_GRPC_ERRORS_H_

#include <grpcpp/support/status.h>

#include <string_view>

#include "core/base/status.h"
#include "tenon/v1/control.pb.h"

namespace tenon::rpc {

// Long fields are cut, so that the whole fits a client's default limit on metadata.
v1::Error ErrorOf(const Status& error, std::string_view request_id = {});

// The gRPC status of a call that ended so.
grpc::Status CallStatus(const v1::Error& error);
grpc::Status CallStatus(const Status& status, std::string_view request_id = {});

// 0A000 if `message` itself has a field of a later release.
Status CheckKnownFields(const google::protobuf::Message& message);

// `text` as valid UTF-8 of at most about `max_bytes`.
std::string Abridged(std::string_view text, size_t max_bytes);

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_ERRORS_H_
