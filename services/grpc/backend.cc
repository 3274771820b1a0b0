#include "services/grpc/backend.h"

#include <utility>

#include "core/base/scram.h"
#include "services/grpc/errors.h"

namespace tenon::rpc {
namespace {

constexpr std::chrono::milliseconds kWatchTick(25);
constexpr std::chrono::seconds kWorkerLinger(5);

// Short, because DROP DATABASE waits for spare sessions too.
constexpr int kSpareTicks = 40;

}  // namespace

Backend::Running::Running(Backend& backend, Executor& executor, std::string_view id,
                          const grpc::ServerContextBase* context)
    : backend_(backend) {
  const std::lock_guard lock(backend_.mutex_);
  entry_ = backend_.running_.insert(backend_.running_.end(), {id, &executor, context});
  if (context != nullptr && backend_.watcher_sleeps_) backend_.watcher_wakeup_.notify_one();
}

Backend::Running::~Running() {
  const std::lock_guard lock(backend_.mutex_);
  backend_.running_.erase(entry_);
}

Backend::Backend(Database& database, Authenticator& authenticator, Listener& listener)
    : database_(database),
      authenticator_(authenticator),
      listener_(listener),
      watcher_(&Backend::Watch, this) {}

Backend::~Backend() {
  {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    watcher_wakeup_.notify_all();
    work_arrived_.notify_all();
    worker_left_.wait(lock, [this] { return workers_ == 0; });
  }
  watcher_.join();
}

StatusOr<Login> Backend::Authenticate(const grpc::ServerContextBase& context) {
  std::string role(kDefaultRole);
  std::string password;
  const auto& metadata = context.client_metadata();
  if (const auto found = metadata.find("authorization"); found != metadata.end()) {
    const std::string_view header(found->second.data(), found->second.size());
    const std::string credentials =
        header.starts_with("Basic ") ? DecodeBase64(header.substr(6)).value_or("") : "";
    const size_t colon = credentials.find(':');
    if (colon == std::string::npos) {
      return SqlError(sqlstate::kInvalidAuthorizationSpecification,
                      "malformed authorization metadata")
          .Hint("Send \"Basic \" and the base64 of role:password.");
    }
    role = credentials.substr(0, colon);
    password = credentials.substr(colon + 1);
  }
  RETURN_IF_ERROR(authenticator_.CheckPassword(role, password));
  Peer peer = Peer::Parse(context.peer());
  listener_.NoteLogin(peer);
  return Login{.role = std::move(role),
               .protocol = "grpc",
               .client_address = std::move(peer.address),
               .client_port = peer.port};
}

StatusOr<std::unique_ptr<Executor>> Backend::Connect(const Login& login,
                                                     const std::function<void()>& on_end) {
  StatusOr<std::unique_ptr<Executor>> executor = Executor::Connect(database_, login, on_end);
  if (!HasSqlState(executor.status(), sqlstate::kTooManyConnections)) return executor;
  {
    std::vector<Spare> spares;
    const std::lock_guard lock(mutex_);
    spares.swap(spares_);
  }
  return Executor::Connect(database_, login, on_end);
}

StatusOr<std::unique_ptr<Executor>> Backend::TakeSession(const Login& login) {
  while (true) {
    std::unique_ptr<Executor> spare;
    {
      const std::lock_guard lock(mutex_);
      const auto found =
          std::find_if(spares_.rbegin(), spares_.rend(), [&](const Spare& candidate) {
            const Login& theirs = candidate.executor->login();
            return theirs.role == login.role && theirs.database == login.database &&
                   theirs.client_address == login.client_address;
          });
      if (found == spares_.rend()) break;
      spare = std::move(found->executor);
      spares_.erase(std::next(found).base());
    }
    const std::lock_guard lock(spare->session());
    if (spare->session().CheckInterrupt().ok()) return spare;
  }
  return Connect(login, nullptr);
}

grpc::Status Backend::WithSession(const grpc::ServerContextBase& context,
                                  const std::string& database, const std::string& request_id,
                                  absl::FunctionRef<Status(Executor&)> work) {
  StatusOr<Login> login = Authenticate(context);
  if (!login.ok()) return CallStatus(login.status(), request_id);
  login->database = DatabaseOrDefault(database);
  login->client_port = 0;  // The session will serve other connections too.
  StatusOr<std::unique_ptr<Executor>> taken = TakeSession(*login);
  if (!taken.ok()) return CallStatus(taken.status(), request_id);
  Executor& executor = **taken;
  Session& session = executor.session();
  grpc::Status outcome;
  {
    const std::lock_guard lock(session);
    Status status;
    {
      const Running running(*this, executor, request_id, &context);
      status = work(executor);
    }
    if (status.ok() && session.transaction_state() != TransactionState::kIdle) {
      status = SqlError(sqlstate::kInvalidTransactionState,
                        "the request left a transaction open, which was rolled back")
                   .Hint("End it with COMMIT, or use a Session.");
    }
    if (!status.ok()) outcome = CallStatus(executor.TakeError(status, request_id));
    if (!session.Reset().ok()) return outcome;
  }
  const std::lock_guard lock(mutex_);
  spares_.push_back({*std::move(taken)});
  if (watcher_sleeps_) watcher_wakeup_.notify_one();
  return outcome;
}

int Backend::Cancel(std::string_view role, std::string_view request_id) {
  int cancelled = 0;
  const std::lock_guard lock(mutex_);
  for (const Request& request : running_) {
    if (request.id != request_id || request.executor->login().role != role) continue;
    request.executor->session().Cancel();
    ++cancelled;
  }
  return cancelled;
}

// Ends the work of calls that were cancelled or are past their deadline, and closes old spares.
void Backend::Watch() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    if (running_.empty() && spares_.empty()) {
      watcher_sleeps_ = true;
      watcher_wakeup_.wait(lock);
      watcher_sleeps_ = false;
      continue;
    }
    watcher_wakeup_.wait_for(lock, kWatchTick);
    for (const Request& request : running_) {
      if (request.context != nullptr && request.context->IsCancelled())
        request.executor->session().Cancel();
    }
    std::vector<std::unique_ptr<Executor>> expired;
    for (Spare& spare : spares_) {
      if (++spare.idle_ticks > kSpareTicks) expired.push_back(std::move(spare.executor));
    }
    std::erase_if(spares_, [](const Spare& spare) { return spare.executor == nullptr; });
    lock.unlock();
    expired.clear();
    lock.lock();
  }
}

void Backend::Schedule(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  scheduled_.push_back(std::move(work));
  if (scheduled_.size() <= idle_workers_) return work_arrived_.notify_one();
  ++workers_;
  std::thread(&Backend::Work, this).detach();
}

void Backend::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_workers_;
    work_arrived_.wait_for(lock, kWorkerLinger,
                           [this] { return stopping_ || !scheduled_.empty(); });
    --idle_workers_;
    if (scheduled_.empty()) break;
    std::function<void()> work = std::move(scheduled_.front());
    scheduled_.pop_front();
    lock.unlock();
    work();
    work = nullptr;
    lock.lock();
  }
  --workers_;
  worker_left_.notify_all();
}

}  // namespace tenon::rpc
