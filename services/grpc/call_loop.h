// Calls on gRPC's asynchronous API. The thread that reads a request from the socket also answers
// it, where the library's other two APIs would hand it to a second thread; and a call that waits
// holds none.
#ifndef TENON_SERVICES_GRPC_CALL_LOOP_H_
#define TENON_SERVICES_GRPC_CALL_LOOP_H_

#include <grpcpp/completion_queue.h>
#include <grpcpp/server_context.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "services/common/busy_poll.h"

namespace tenon::rpc {

// The threads that take events from one completion queue. One of them, the leader, does so at a
// time. A handler that may block first makes way for another. Thread-safe.
class CallLoop {
 public:
  // After a quick call, the leader may look for the next for `poll_time` before it sleeps.
  CallLoop(grpc::ServerCompletionQueue& queue, size_t max_threads,
           std::chrono::microseconds poll_time)
      : queue_(&queue),
        max_threads_(max_threads),
        poll_budget_{poll_time, poll_time.count() > 0 ? 1 : 0} {}
  // After the server's Shutdown. Waits for the calls to end.
  ~CallLoop();

  grpc::ServerCompletionQueue* queue() const { return queue_; }

  void Start();

  // For handlers. Another thread becomes the leader.
  void HandOver();
  // The same, but only if the handler is still running a millisecond or two from now. That saves a
  // quick one from waking a thread, and keeps the next on warm caches.
  void HandOverIfSlow();

 private:
  friend class AsyncCall;

  void Run();
  // These two need the mutex.
  void RouseFollower();
  // False if the thread should end instead.
  bool AwaitLead(std::unique_lock<std::mutex>& lock);
  // False once the queue is shut down. `is_prompt` says that an event is likely to come soon.
  bool NextEvent(bool is_prompt, void*& tag, bool& ok);

  grpc::ServerCompletionQueue* const queue_;
  const size_t max_threads_;
  PollBudget poll_budget_;
  BusyPoll busy_poll_{poll_budget_};  // The leader's.

  std::mutex mutex_;
  std::condition_variable roused_;
  std::condition_variable emptied_;
  std::thread::id leader_;       // None while the place is open.
  bool leader_is_busy_ = false;  // In a handler that has called HandOverIfSlow.
  uint64_t busy_count_ = 0;      // How often that was called.
  bool is_watched_ = false;      // A follower is timing the leader.
  bool is_drained_ = false;
  size_t threads_ = 0;
  size_t followers_ = 0;
  size_t calls_ = 0;
};

// One call, from before it arrives. It deletes itself once it has ended, and no event or hold is
// left. Its handlers may run on several threads at once.
class AsyncCall {
 public:
  AsyncCall(const AsyncCall&) = delete;
  AsyncCall& operator=(const AsyncCall&) = delete;

 protected:
  enum Event : uint8_t { kArrival, kRead, kWrite, kAlarm, kFinish, kEnd };

  explicit AsyncCall(CallLoop& loop);
  virtual ~AsyncCall();

  // The tag for an operation that ends in `event`.
  void* Expect(Event event) {
    Hold();
    return &tags_[event];
  }
  void Hold() { ++holds_; }
  void Release();

  // Not called if the server shuts down first.
  virtual void OnArrival() = 0;
  virtual void OnRead(bool ok) {}
  virtual void OnWrite(bool ok) {}
  virtual void OnAlarm(bool ok) {}
  // It may come before OnArrival, and after the call has been finished.
  virtual void OnCancel() {}

  CallLoop& loop_;
  grpc::ServerContext context_;

 private:
  friend class CallLoop;

  struct Tag {
    AsyncCall* call;
    Event event;
  };

  void Handle(Event event, bool ok);

  Tag tags_[kEnd + 1];
  std::atomic<int> holds_ = 0;
};

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_CALL_LOOP_H_
