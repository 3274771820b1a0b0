#ifndef TENON_SERVICES_GRPC_SERVER_H_
#define TENON_SERVICES_GRPC_SERVER_H_

#include <memory>

#include "core/engine/database.h"
#include "services/common/authenticator.h"
#include "services/common/service_options.h"

namespace tenon::rpc {

// Serves tenon.v1.Control, with reflection and the health service.
class Server {
 public:
  static StatusOr<std::unique_ptr<Server>> Start(Database& database, Authenticator& authenticator,
                                                 const ServiceOptions& options);

  // Stops listening and waits for the calls, so call Database::EndSessions first.
  virtual ~Server() = default;

  virtual const Address& address() const = 0;
};

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_SERVER_H_
