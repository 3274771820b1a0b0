#ifndef TENON_CORE_BASE_INTERRUPT_H_
#define TENON_CORE_BASE_INTERRUPT_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/base/status.h"

namespace tenon {

class Timer;

// A session's one flag, set by cancel requests, lost clients and timers. The thread that owns the
// session polls it once a batch and in every wait. Methods are the owner's unless they say not.
class Interrupt {
 public:
  // Runs the callbacks of timers that have fired, then returns the raised error, if any. The error
  // stays until Clear, so that nothing can swallow it.
  Status Check() { return pending() ? Serve() : OkStatus(); }

  // Any thread. True if Check has something to do.
  bool pending() const { return pending_.load(std::memory_order_acquire); }
  // Any thread. The raised error, without running timers: for a session's parallel workers.
  Status Peek() const;

  // Any thread. Ends the current statement with `error`, unless one is raised already.
  void Raise(Status error);
  // Any thread. As Raise, but it overrides an ordinary error and is never cleared.
  void Terminate(Status error);
  bool terminated() const;
  // Forgets a raised error: between statements.
  void Clear();

  // Sleeps until Wake, an interrupt, or the timeout. A Wake that came first is not lost. It may
  // return early, so callers loop over their condition and Check.
  void Wait();
  void WaitFor(std::chrono::nanoseconds timeout);
  // Sleeps for all of `duration` unless an error is raised.
  Status Sleep(std::chrono::nanoseconds duration);
  // Any thread. Ends a Wait.
  void Wake();

  // `waker` is called, on any thread, whenever the flag is set: it gets an owner that waits on a
  // socket, or an idle session that has no thread, to call Check. It must be quick and must not
  // use this object. Once SetWaker returns, the previous one is not running.
  void SetWaker(std::function<void()> waker);

 private:
  friend class Timer;
  friend class TimeoutManager;

  Status Serve();
  void Signal() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void TimerFired(Timer* timer);
  void ForgetTimer(Timer* timer);
  void Block(const std::chrono::nanoseconds* timeout);

  std::atomic<bool> pending_ = false;
  std::atomic<uint32_t> wake_state_ = 0;
  mutable absl::Mutex mutex_;
  Status error_ ABSL_GUARDED_BY(mutex_);
  bool terminated_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<Timer*> fired_ ABSL_GUARDED_BY(mutex_);
  std::function<void()> waker_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_INTERRUPT_H_
