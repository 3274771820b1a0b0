#include "services/pgwire/server.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <utility>

#include "core/base/cores.h"
#include "core/base/log.h"
#include "core/base/scram.h"
#include "services/pgwire/conversation.h"
#include "services/pgwire/session_thread.h"

namespace tenon::pgwire {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kWatchInterval(100);
// In one interval. Requests that come this fast are short.
constexpr uint64_t kHotRequests = 50;

// Beyond max_connections: for clients that are logging in, cancelling or being refused.
constexpr int64_t kSpareSockets = 128;

// Leaves descriptors for data files, whatever clients do.
size_t SocketLimit(const SettingValues& settings) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const int64_t allowed = static_cast<int64_t>(std::min<rlim_t>(files.rlim_cur, INT32_MAX));
  const int64_t available = std::max(allowed - settings.max_files_per_process - 128, allowed / 4);
  return std::min(settings.max_connections + kSpareSockets, available);
}

Channel::Patience Until(Clock::time_point deadline, const std::atomic<bool>& stopping) {
  return [deadline, &stopping]() -> Status {
    if (stopping)
      return SqlError(sqlstate::kCannotConnectNow, "the database system is shutting down");
    if (Clock::now() < deadline) return OkStatus();
    return SqlError(sqlstate::kQueryCanceled, "canceling authentication due to timeout");
  };
}

void RefuseConnection(int fd) {
  Channel channel(fd);
  WriteReport(channel.output(), "FATAL",
              {sqlstate::kTooManyConnections, "sorry, too many clients already"});
  channel.Flush([] { return absl::CancelledError(); }).IgnoreError();
  close(fd);
}

Login WithOrigin(Login login, int fd) {
  login.protocol = "postgresql";
  sockaddr_storage peer{};
  socklen_t size = sizeof peer;
  auto* name = reinterpret_cast<sockaddr*>(&peer);
  char host[NI_MAXHOST];
  char port[NI_MAXSERV];
  if (getpeername(fd, name, &size) == 0 &&
      getnameinfo(name, size, host, sizeof host, port, sizeof port,
                  NI_NUMERICHOST | NI_NUMERICSERV) == 0) {
    login.client_address = host;
    login.client_port = static_cast<int>(std::strtol(port, nullptr, 10));
  }
  return login;
}

}  // namespace

Server::Server(Database& database, const Authenticator& authenticator)
    : database_(database),
      authenticator_(authenticator),
      max_sockets_(SocketLimit(database.settings())),
      dispatcher_(UsableCores()) {
  poll_budget_.limit = std::chrono::microseconds(database.settings().client_poll_us);
  poll_budget_.free_cores = static_cast<int>(UsableCores() / 2);
}

StatusOr<std::unique_ptr<Server>> Server::Start(Database& database,
                                                const Authenticator& authenticator,
                                                const ServiceOptions& options) {
  std::unique_ptr<Server> server(new Server(database, authenticator));
  if (options.uses_tls()) {
    ASSIGN_OR_RETURN(server->tls_,
                     LoadTlsContext(options.tls_certificate_file, options.tls_key_file));
  }
  server->address_ = options.address;
  ASSIGN_OR_RETURN(server->listener_, server->address_.Listen());
  server->listening_thread_ = std::thread(&Server::Listen, server.get());
  return server;
}

Server::~Server() {
  if (listener_ < 0) return;
  stopping_ = true;
  shutdown(listener_, SHUT_RDWR);
  listening_thread_.join();
  close(listener_);
  std::unique_lock lock(mutex_);
  socket_closed_.wait(lock, [this] { return open_sockets_ == 0; });
}

void Server::Listen() {
  Clock::time_point next_watch = Clock::now();
  while (!stopping_) {
    pollfd request{listener_, POLLIN, 0};
    if (poll(&request, 1, kWatchInterval.count()) > 0) Accept();
    if (Clock::now() >= next_watch) {
      dispatcher_.NoteBusyConnections(WatchPeers());
      PlacePeers();
      next_watch = Clock::now() + kWatchInterval;
    }
  }
}

void Server::Accept() {
  const int fd = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
  if (fd < 0) {
    if (errno == EMFILE || errno == ENFILE || errno == ENOMEM) {
      LogWarning("cannot accept a connection: out of file descriptors or memory");
      std::this_thread::sleep_for(kWatchInterval);
    }
    return;
  }
  const int on = 1;
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
  const std::lock_guard lock(mutex_);
  std::optional<pthread_t> thread;
  if (open_sockets_ < max_sockets_) thread = StartSessionThread([this, fd] { Serve(fd); });
  if (thread) {
    pthread_detach(*thread);
    ++open_sockets_;
  } else {
    RefuseConnection(fd);
  }
}

// A thread that is running a statement does not read its socket, so this one looks for lost
// clients. Returns how many connections have had a request since the last call.
size_t Server::WatchPeers() {
  const std::lock_guard lock(mutex_);
  size_t busy = 0;
  for (auto& [id, peer] : peers_) {
    const uint64_t activity = peer.conversation->activity();
    peer.is_hot = activity - peer.seen_activity >= 2 * kHotRequests;
    const bool has_moved = std::exchange(peer.seen_activity, activity) != activity;
    if (has_moved) ++busy;
    if (has_moved || activity % 2 == 0) continue;
    pollfd request{peer.fd, POLLRDHUP, 0};
    if (poll(&request, 1, 0) > 0)
      peer.session->Terminate(SqlError(sqlstate::kConnectionFailure, "connection to client lost"));
  }
  return busy;
}

// Only in a crowd: otherwise a thread is better off on an idle core.
void Server::PlacePeers() {
  const std::lock_guard lock(mutex_);
  const size_t hot = std::ranges::count_if(peers_, [](const auto& it) { return it.second.is_hot; });
  const size_t cores = UsableCores();
  std::map<int, size_t> placed;
  for (auto& [id, peer] : peers_) {
    std::optional<int> core;
    if (peer.is_hot && Dispatcher::IsCrowd(hot, cores)) core = IncomingCore(peer.fd);
    if (core && ++placed[*core] > SeatsPerCore(hot, cores)) core.reset();
    peer.placement.HoldTo(core);
  }
}

void Server::Serve(int fd) {
  {
    Channel channel(fd);
    const Status outcome = Converse(fd, channel);
    if (!outcome.ok() && !HasSqlState(outcome, sqlstate::kConnectionFailure)) {
      const Report report = ReportOf(outcome);
      if (report.sqlstate != sqlstate::kAdminShutdown)
        LogInfo("connection ended: ", report.message);
      WriteReport(channel.output(), "FATAL", report);
    }
    channel.Flush(Until(Clock::now() + std::chrono::seconds(1), stopping_)).IgnoreError();
  }
  close(fd);
  const std::lock_guard lock(mutex_);
  --open_sockets_;
  socket_closed_.notify_all();
}

Status Server::Converse(int fd, Channel& channel) {
  const auto deadline =
      Clock::now() + std::chrono::seconds(database_.settings().authentication_timeout_s);
  const auto verifier_for = [this](std::string_view role) -> std::optional<ScramVerifier> {
    if (authenticator_.trusts_everyone()) return std::nullopt;
    return authenticator_.VerifierFor(role);
  };
  ASSIGN_OR_RETURN(const auto greeting,
                   Greet(channel, tls_, verifier_for, Until(deadline, stopping_)));
  if (const auto* key = std::get_if<CancelKey>(&greeting)) {
    Cancel(*key);
    return OkStatus();
  }
  channel.AllowLargeMessages();
  if (poll_budget_.limit.count() != 0) channel.AllowPolling(poll_budget_);
  Conversation conversation(fd, channel);
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session,
                   database_.Connect(WithOrigin(std::get<Login>(greeting), fd), conversation));
  const CancelKey key{session->id(), RandomBytes(4)};
  {
    const std::lock_guard lock(mutex_);
    peers_.emplace(key.session_id,
                   Peer{fd, session.get(), &conversation, key.secret, Placement(pthread_self())});
  }
  Status outcome = conversation.Run(*session, key, dispatcher_);
  const std::lock_guard lock(mutex_);
  peers_.erase(key.session_id);
  return outcome;
}

void Server::Cancel(const CancelKey& key) {
  const std::lock_guard lock(mutex_);
  const auto found = peers_.find(key.session_id);
  if (found != peers_.end() && SameSecret(found->second.cancel_secret, key.secret))
    found->second.session->Cancel();
}

}  // namespace tenon::pgwire
