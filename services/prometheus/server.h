#ifndef TENON_SERVICES_PROMETHEUS_SERVER_H_
#define TENON_SERVICES_PROMETHEUS_SERVER_H_

#include <memory>
#include <mutex>
#include <string>

#include "core/engine/database.h"
#include "services/common/authenticator.h"
#include "services/common/service_options.h"

struct MHD_Connection;
struct MHD_Daemon;

namespace tenon::prometheus {

// Answers GET /metrics?database=NAME&prefix=PREFIX over HTTP, as the role that the request names
// with basic authentication.
class Server {
 public:
  // The first two outlive it.
  static StatusOr<std::unique_ptr<Server>> Start(Database& database, Authenticator& authenticator,
                                                 ServiceOptions options);
  // Waits for the requests under way.
  ~Server();

  const Address& address() const { return options_.address; }

 private:
  Server(Database& database, Authenticator& authenticator, ServiceOptions options)
      : database_(database), authenticator_(authenticator), options_(std::move(options)) {}

  Status Listen();
  // False if the connection is to be dropped.
  bool Answer(MHD_Connection* connection, std::string_view path, std::string_view method);
  StatusOr<std::string> Scrape(MHD_Connection* connection);

  Database& database_;
  Authenticator& authenticator_;
  ServiceOptions options_;
  std::string certificate_;
  std::string key_;
  std::mutex collecting_;  // One scrape at a time takes a session, and memory for its samples.
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace tenon::prometheus

#endif  // TENON_SERVICES_PROMETHEUS_SERVER_H_
