#ifndef TENON_SERVICES_GRPC_BACKEND_H_
#define TENON_SERVICES_GRPC_BACKEND_H_

#include <grpcpp/server_context.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "services/common/authenticator.h"
#include "services/grpc/executor.h"
#include "services/grpc/listener.h"

namespace tenon::rpc {

// What all calls share: credentials, spare sessions, running requests and threads. Thread-safe.
class Backend {
 private:
  struct Request {
    std::string_view id;
    Executor* executor;
    const grpc::ServerContextBase* context;
  };

 public:
  // While it lives, a request can be cancelled by its id, and is when its call is.
  class Running {
   public:
    // `context` is null for a call that learns of its own cancellation.
    Running(Backend& backend, Executor& executor, std::string_view id,
            const grpc::ServerContextBase* context);
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running();

   private:
    Backend& backend_;
    std::list<Request>::iterator entry_;
  };

  Backend(Database& database, Authenticator& authenticator, Listener& listener);
  ~Backend();  // Waits for scheduled work.

  Database& database() { return database_; }

  // The role that a call's metadata proves, and where the call comes from. It names no database.
  StatusOr<Login> Authenticate(const grpc::ServerContextBase& context);

  // Authenticates, and runs `work` on a locked session that is as good as new.
  grpc::Status WithSession(const grpc::ServerContextBase& context, const std::string& database,
                           const std::string& request_id,
                           absl::FunctionRef<Status(Executor&)> work);

  // A session of its own. Spare ones make way for it if need be.
  StatusOr<std::unique_ptr<Executor>> Connect(const Login& login,
                                              const std::function<void()>& on_end);

  // Returns how many requests of that role and id were running.
  int Cancel(std::string_view role, std::string_view request_id);

  // Runs `work`, which may block, on a thread of its own. Threads are reused.
  void Schedule(std::function<void()> work);

 private:
  struct Spare {
    std::unique_ptr<Executor> executor;
    int idle_ticks = 0;
  };

  StatusOr<std::unique_ptr<Executor>> TakeSession(const Login& login);
  void Watch();
  void Work();

  Database& database_;
  Authenticator& authenticator_;
  Listener& listener_;

  std::mutex mutex_;
  bool stopping_ = false;
  std::list<Request> running_;
  std::vector<Spare> spares_;
  std::condition_variable watcher_wakeup_;
  bool watcher_sleeps_ = false;

  std::deque<std::function<void()>> scheduled_;
  std::condition_variable work_arrived_;
  std::condition_variable worker_left_;
  size_t workers_ = 0;
  size_t idle_workers_ = 0;

  std::thread watcher_;
};

// `name`, or the default if it is empty.
inline std::string DatabaseOrDefault(const std::string& name) {
  return name.empty() ? std::string(kDefaultDatabase) : name;
}

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_BACKEND_H_
