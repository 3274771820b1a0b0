#include "services/grpc/session_stream.h"

#include <utility>

#include "services/grpc/errors.h"

namespace tenon::rpc {
namespace {

// Reading pauses while this much waits its turn.
constexpr size_t kReadAheadBytes = 4 << 20;
constexpr size_t kBytesPerRequest = 256;
constexpr std::chrono::milliseconds kInterruptInterval(100);

Status StreamLost() { return SqlError(sqlstate::kConnectionFailure, "connection to client lost"); }

v1::TransactionState StateOf(TransactionState state) {
  if (state == TransactionState::kIdle) return v1::TRANSACTION_STATE_IDLE;
  return state == TransactionState::kActive ? v1::TRANSACTION_STATE_ACTIVE
                                            : v1::TRANSACTION_STATE_FAILED;
}

// Requests are queued as they are read. One worker at a time answers them, and in the end finishes.
class SessionStream final : public AsyncCall, public Outlet {
 public:
  explicit SessionStream(const CallSetting& setting)
      : AsyncCall(setting.loop), setting_(setting), backend_(setting.backend) {
    setting.service.RequestSession(&context_, &stream_, loop_.queue(), loop_.queue(),
                                   Expect(kArrival));
  }

  // Nothing is read before the caller is known.
  void OnArrival() override {
    ServeSession(setting_);
    std::unique_lock lock(mutex_);
    WakeHere(lock);
  }

  void OnRead(bool ok) override {
    std::unique_lock lock(mutex_);
    reading_ = false;
    if (ok) {
      const size_t bytes = incoming_.ByteSizeLong() + kBytesPerRequest;
      queued_bytes_ += bytes;
      queue_.emplace_back(std::move(incoming_), bytes);
      ReadIfThereIsRoom();
    } else {
      input_closed_ = true;
    }
    WakeHere(lock);
  }

  void OnWrite(bool ok) override {
    const std::lock_guard lock(mutex_);
    writing_ = false;
    lost_ |= !ok;
    changed_.notify_one();
    if (lost_) Wake();
  }

  void OnCancel() override {
    const std::lock_guard lock(mutex_);
    lost_ = true;
    if (executor_ != nullptr) executor_->session().Cancel();
    Wake();
  }

  ResultList& results() override { return *response_.mutable_results(); }
  bool streams() const override { return true; }
  Status SendPart() override { return Send(/*interruptible=*/true); }

  Status RequestCopyData() override {
    response_.set_wants_copy_data(true);
    return SendPart();
  }

  StatusOr<std::optional<std::string_view>> ReadCopyData() override {
    std::unique_lock lock(mutex_);
    RETURN_IF_ERROR(Await(lock, true, [this] { return !queue_.empty() || input_closed_; }));
    if (queue_.empty() ||
        !(queue_.front().first.has_copy_data() || queue_.front().first.has_copy_end())) {
      return SqlError(sqlstate::kProtocolViolation, "the COPY's data did not end with copy_end");
    }
    copy_request_ = Dequeue();
    if (copy_request_.has_copy_data()) return copy_request_.copy_data();
    const std::string& error = copy_request_.copy_end().error();
    if (error.empty()) return std::nullopt;
    return SqlError(sqlstate::kQueryCanceled, "COPY from stdin failed: ", error);
  }

 private:
  // The next five need the mutex.
  void Wake() {
    changed_.notify_one();
    if (std::exchange(has_worker_, true)) return;
    Hold();
    backend_.Schedule([this] {
      Work();
      Release();
    });
  }

  // For a handler, whose own thread becomes the worker.
  void WakeHere(std::unique_lock<std::mutex>& lock) {
    changed_.notify_one();
    if (std::exchange(has_worker_, true)) return;
    lock.unlock();
    loop_.HandOver();
    Work();
  }

  void ReadIfThereIsRoom() {
    if (reading_ || input_closed_ || queued_bytes_ >= kReadAheadBytes) return;
    reading_ = true;
    stream_.Read(&incoming_, Expect(kRead));
  }

  v1::SessionRequest Dequeue() {
    v1::SessionRequest request = std::move(queue_.front().first);
    queued_bytes_ -= queue_.front().second;
    queue_.pop_front();
    ReadIfThereIsRoom();
    return request;
  }

  Status Await(std::unique_lock<std::mutex>& lock, bool interruptible,
               const std::function<bool()>& ready) {
    while (!changed_.wait_for(lock, kInterruptInterval, [&] { return lost_ || ready(); })) {
      if (!interruptible) continue;
      lock.unlock();
      Status interrupt = executor_->session().CheckInterrupt();
      lock.lock();
      if (!interrupt.ok()) return interrupt;
    }
    return lost_ ? StreamLost() : OkStatus();
  }

  Status Send(bool interruptible) {
    std::unique_lock lock(mutex_);
    RETURN_IF_ERROR(Await(lock, interruptible, [this] { return !writing_; }));
    writing_ = true;
    lock.unlock();
    stream_.Write(response_, Expect(kWrite));  // It serialises the message at once.
    std::string id = std::move(*response_.mutable_request_id());
    response_.Clear();
    response_.set_request_id(std::move(id));
    return OkStatus();
  }

  void Work() {
    if (!login_) {
      StatusOr<Login> login = backend_.Authenticate(context_);
      if (!login.ok()) return End(login.status());
      login_ = *std::move(login);
    }
    std::unique_lock lock(mutex_);
    ReadIfThereIsRoom();
    while (!queue_.empty() && !lost_) {
      const v1::SessionRequest request = Dequeue();
      lock.unlock();
      if (const Status status = Answer(request); !status.ok()) return End(status);
      lock.lock();
    }
    if (!lost_ && !input_closed_ && !session_ended_) {
      has_worker_ = false;
      return;
    }
    lock.unlock();
    Status reason;
    if (executor_ != nullptr) {
      const std::lock_guard session_lock(executor_->session());
      reason = executor_->session().end_reason();
    }
    End(reason);
  }

  // Fails only if the stream must end.
  Status Answer(const v1::SessionRequest& request) {
    if (request.has_copy_data() || request.has_copy_end()) return OkStatus();
    const bool describes = request.has_describe();
    const std::string& database =
        describes ? request.describe().database() : request.execute().database();
    const std::string& id =
        describes ? request.describe().request_id() : request.execute().request_id();
    if (executor_ == nullptr) RETURN_IF_ERROR(Connect(database));
    response_.set_request_id(Abridged(id, kBytesPerRequest));
    {
      Session& session = executor_->session();
      const std::lock_guard lock(session);
      const Backend::Running running(backend_, *executor_, id, nullptr);
      const Status status = Dispatch(request, database);
      RETURN_IF_ERROR(session.end_reason());
      if (!status.ok()) {
        session.Fail();
        *response_.mutable_error() = executor_->TakeError(status, id);
      }
      response_.set_transaction_state(StateOf(session.transaction_state()));
    }
    response_.set_done(true);
    return Send(/*interruptible=*/false);
  }

  Status Dispatch(const v1::SessionRequest& request, const std::string& database) {
    {
      // Locking the session has cleared any earlier Cancel.
      const std::lock_guard lock(mutex_);
      if (lost_) return StreamLost();
    }
    if (!database.empty() && database != executor_->login().database) {
      return SqlError(sqlstate::kInvalidParameterValue, "a session cannot change its database");
    }
    if (request.has_describe())
      return executor_->Describe(request.describe(), *response_.mutable_description());
    if (request.has_execute()) return executor_->Execute(request.execute(), *this);
    return SqlError(sqlstate::kProtocolViolation, "the request is of no known kind");
  }

  Status Connect(const std::string& database) {
    const auto on_end = [this] {
      const std::lock_guard lock(mutex_);
      session_ended_ = true;
      Wake();
    };
    login_->database = DatabaseOrDefault(database);
    ASSIGN_OR_RETURN(auto executor, backend_.Connect(*login_, on_end));
    const std::lock_guard lock(mutex_);
    executor_ = std::move(executor);
    return OkStatus();
  }

  // `has_worker_` stays set, so that no other worker starts.
  void End(const Status& reason) {
    std::unique_lock lock(mutex_);
    std::unique_ptr<Executor> executor = std::move(executor_);
    input_closed_ = true;
    lock.unlock();
    executor.reset();
    lock.lock();
    changed_.wait(lock, [this] { return !writing_; });
    lock.unlock();
    stream_.Finish(CallStatus(reason), Expect(kFinish));
  }

  const CallSetting setting_;
  Backend& backend_;
  grpc::ServerAsyncReaderWriter<v1::SessionResponse, v1::SessionRequest> stream_{&context_};

  // The worker's.
  std::optional<Login> login_;
  v1::SessionResponse response_;
  v1::SessionRequest copy_request_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::unique_ptr<Executor> executor_;  // Only the worker changes it, so it reads it unlocked.
  v1::SessionRequest incoming_;
  std::deque<std::pair<v1::SessionRequest, size_t>> queue_;
  size_t queued_bytes_ = 0;
  bool reading_ = false;
  bool writing_ = false;
  bool has_worker_ = false;
  bool input_closed_ = false;
  bool session_ended_ = false;
  bool lost_ = false;
};

}  // namespace

void ServeSession(const CallSetting& setting) { new SessionStream(setting); }

}  // namespace tenon::rpc
