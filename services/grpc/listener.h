#ifndef TENON_SERVICES_GRPC_LISTENER_H_
#define TENON_SERVICES_GRPC_LISTENER_H_

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "services/common/address.h"

namespace tenon::rpc {

// The far end of a connection.
struct Peer {
  // From gRPC's form, such as "ipv4:127.0.0.1:50000". Empty if it is of another kind.
  static Peer Parse(std::string_view uri);
  friend bool operator==(const Peer&, const Peer&) = default;

  std::string address;
  int port = 0;
};

// Accepts connections in gRPC's place, which sets no bound on them. A connection is a stranger
// until one of its calls has logged in, and strangers are few and do not last. Thread-safe.
class Listener {
 public:
  struct Limits {
    size_t strangers = 0;  // One more ends the oldest.
    std::chrono::milliseconds stranger_time{};
  };

  // Fills in the port of `address`.
  static StatusOr<std::unique_ptr<Listener>> Open(Address& address, Limits limits);
  ~Listener();

  // `take` gets each new socket, non-blocking, and is the one to close it.
  void Start(std::function<void(int socket)> take);
  // After this, `take` is not called.
  void Stop();

  void NoteLogin(const Peer& peer);

 private:
  using Clock = std::chrono::steady_clock;

  struct Stranger {
    Peer peer;
    int socket;
    ino_t identity;  // Tells the socket from a later file with the same descriptor.
    Clock::time_point deadline;
  };

  Listener(int socket, Limits limits) : socket_(socket), limits_(limits) {}

  void Run(const std::function<void(int)>& take);
  void EndSurplusStrangers();

  const int socket_;
  const Limits limits_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::deque<Stranger> strangers_;  // Oldest first. Some may have been closed.
  std::thread thread_;
};

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_LISTENER_H_
