#ifndef TENON_SERVICES_PGWIRE_SERVER_H_
#define TENON_SERVICES_PGWIRE_SERVER_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "core/engine/database.h"
#include "services/common/authenticator.h"
#include "services/common/service_options.h"
#include "services/pgwire/channel.h"
#include "services/pgwire/dispatcher.h"
#include "services/pgwire/placement.h"
#include "services/pgwire/startup.h"

namespace tenon::pgwire {

class Conversation;

// Serves the PostgreSQL protocol, with a thread for each connection: see Dispatcher.
class Server {
 public:
  static StatusOr<std::unique_ptr<Server>> Start(Database& database,
                                                 const Authenticator& authenticator,
                                                 const ServiceOptions& options);

  // Stops listening and waits for the connections, so call Database::EndSessions first.
  ~Server();

  const Address& address() const { return address_; }

 private:
  // A client that has logged in.
  struct Peer {
    int fd;
    Session* session;
    const Conversation* conversation;
    std::string cancel_secret;
    Placement placement;
    uint64_t seen_activity = 0;
    bool is_hot = false;
  };

  Server(Database& database, const Authenticator& authenticator);

  void Listen();
  void Accept();
  size_t WatchPeers();
  void PlacePeers();
  void Serve(int fd);
  Status Converse(int fd, Channel& channel);
  void Cancel(const CancelKey& key);

  Database& database_;
  const Authenticator& authenticator_;
  Address address_;
  TlsContext tls_;
  int listener_ = -1;
  size_t max_sockets_ = 0;
  Dispatcher dispatcher_;
  PollBudget poll_budget_;
  std::atomic<bool> stopping_ = false;
  std::thread listening_thread_;

  std::mutex mutex_;
  std::condition_variable socket_closed_;
  size_t open_sockets_ = 0;
  std::map<int32_t, Peer> peers_;  // By session id.
};

}  // namespace tenon::pgwire

#endif  // TENON_SERVICES_PGWIRE_SERVER_H_
