#include "services/grpc/listener.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>

namespace tenon::rpc {
namespace {

constexpr std::chrono::milliseconds kTick(500);
constexpr std::chrono::milliseconds kPauseAfterFailure(50);

// 0 if the descriptor is closed.
ino_t IdentityOf(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

// As gRPC names it: an IPv4 address that came through an IPv6 socket is plain IPv4.
Peer PeerOf(const sockaddr_storage& name) {
  char text[INET6_ADDRSTRLEN] = "";
  if (name.ss_family == AF_INET) {
    const auto& v4 = reinterpret_cast<const sockaddr_in&>(name);
    return {inet_ntop(AF_INET, &v4.sin_addr, text, sizeof text), ntohs(v4.sin_port)};
  }
  const auto& v6 = reinterpret_cast<const sockaddr_in6&>(name);
  IN6_IS_ADDR_V4MAPPED(&v6.sin6_addr)
  ? inet_ntop(AF_INET, &v6.sin6_addr.s6_addr[12], text, sizeof text)
  : inet_ntop(AF_INET6, &v6.sin6_addr, text, sizeof text);
  return {text, ntohs(v6.sin6_port)};
}

}  // namespace

Peer Peer::Parse(std::string_view uri) {
  Peer peer;
  if (!uri.starts_with("ipv4:") && !uri.starts_with("ipv6:")) return peer;
  uri.remove_prefix(uri.find(':') + 1);
  const size_t colon = uri.rfind(':');
  std::from_chars(uri.data() + colon + 1, uri.data() + uri.size(), peer.port);
  uri = uri.substr(0, colon);
  for (const std::string_view bracket : {"[", "%5B"}) {
    if (uri.starts_with(bracket)) uri.remove_prefix(bracket.size());
  }
  peer.address = uri.substr(0, uri.find_first_of("%]"));
  return peer;
}

StatusOr<std::unique_ptr<Listener>> Listener::Open(Address& address, Limits limits) {
  ASSIGN_OR_RETURN(const int socket, address.Listen());
  return std::unique_ptr<Listener>(new Listener(socket, limits));
}

Listener::~Listener() {
  Stop();
  close(socket_);
}

void Listener::Start(std::function<void(int)> take) {
  thread_ = std::thread([this, take = std::move(take)] { Run(take); });
}

void Listener::Stop() {
  stopping_ = true;
  shutdown(socket_, SHUT_RDWR);
  if (thread_.joinable()) thread_.join();
}

void Listener::NoteLogin(const Peer& peer) {
  const std::lock_guard lock(mutex_);
  std::erase_if(strangers_, [&](const Stranger& stranger) { return stranger.peer == peer; });
}

void Listener::Run(const std::function<void(int)>& take) {
  bool has_strangers = false;
  while (!stopping_) {
    pollfd arrival{socket_, POLLIN};
    poll(&arrival, 1, has_strangers ? static_cast<int>(kTick.count()) : -1);
    sockaddr_storage name{};
    socklen_t size = sizeof name;
    const int socket =
        accept4(socket_, reinterpret_cast<sockaddr*>(&name), &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0 && errno != EAGAIN && !stopping_)
      std::this_thread::sleep_for(kPauseAfterFailure);
    {
      const std::lock_guard lock(mutex_);
      if (socket >= 0) {
        strangers_.push_back(
            {PeerOf(name), socket, IdentityOf(socket), Clock::now() + limits_.stranger_time});
      }
      EndSurplusStrangers();
      has_strangers = !strangers_.empty();
    }
    if (socket < 0) continue;
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    take(socket);
  }
}

void Listener::EndSurplusStrangers() {
  const auto is_closed = [](const Stranger& it) { return IdentityOf(it.socket) != it.identity; };
  if (strangers_.size() > limits_.strangers) std::erase_if(strangers_, is_closed);
  while (!strangers_.empty() &&
         (strangers_.size() > limits_.strangers || strangers_.front().deadline <= Clock::now())) {
    // gRPC may close the descriptor at any moment, but not this copy of it.
    if (const int copy = fcntl(strangers_.front().socket, F_DUPFD_CLOEXEC, 0); copy >= 0) {
      if (IdentityOf(copy) == strangers_.front().identity) shutdown(copy, SHUT_RDWR);
      close(copy);
    }
    strangers_.pop_front();
  }
}

}  // namespace tenon::rpc
