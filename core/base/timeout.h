// Timers for all sessions, served by one thread that only flags and wakes their owners.
#ifndef TENON_CORE_BASE_TIMEOUT_H_
#define TENON_CORE_BASE_TIMEOUT_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/base/interrupt.h"

namespace tenon {

// Monotonic time. Thread-safe.
class Clock {
 public:
  static Clock& Steady();
  virtual ~Clock() = default;
  virtual std::chrono::nanoseconds Now() = 0;
};

// Moves only when told to, and counts how often it is read.
class FakeClock : public Clock {
 public:
  std::chrono::nanoseconds Now() override {
    ++reads_;
    return std::chrono::nanoseconds(now_.load());
  }
  void Advance(std::chrono::nanoseconds step) { now_ += step.count(); }
  int64_t reads() const { return reads_; }

 private:
  std::atomic<int64_t> now_ = 1;
  std::atomic<int64_t> reads_ = 0;
};

// Thread-safe. Outlives its timers.
class TimeoutManager {
 public:
  struct ArmedTimer {
    std::string name;
    std::chrono::nanoseconds remaining;
    const Interrupt* owner;  // Only to be compared: its session may have ended.
  };

  // With the steady clock and a thread of its own.
  TimeoutManager();
  // With no thread: whoever moves `clock` calls FireDue.
  explicit TimeoutManager(Clock& clock) : clock_(clock) {}
  ~TimeoutManager();

  void FireDue();
  std::vector<ArmedTimer> ListArmed();
  Clock& clock() const { return clock_; }

 private:
  friend class Timer;

  void Enqueue(Timer* timer);
  void Remove(Timer* timer);
  void FireDueAt(int64_t now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Run();

  Clock& clock_;
  absl::Mutex mutex_;
  absl::CondVar changed_;
  std::set<std::pair<int64_t, Timer*>> queue_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

// A one-shot timer of one session, used only by that session's owner. Its callback runs inside
// Interrupt::Check, with the timer disarmed; it may arm it again, or Raise an error.
class Timer {
 public:
  Timer(TimeoutManager& manager, Interrupt& interrupt, std::string name,
        std::function<void()> callback);
  ~Timer();

  // Sets or moves the deadline. One clock read; no lock if an earlier deadline is still queued.
  void Arm(std::chrono::nanoseconds delay);
  // An armed timer stays as it is, at the cost of one load.
  void ArmIfUnarmed(std::chrono::nanoseconds delay) {
    if (!armed()) Arm(delay);
  }
  // One store. The callback will not run, even if the deadline has passed.
  void Disarm() { deadline_.store(kNever, std::memory_order_relaxed); }
  // True from Arm until Disarm or the callback.
  bool armed() const { return deadline_.load(std::memory_order_relaxed) != kNever; }

 private:
  friend class Interrupt;
  friend class TimeoutManager;
  static constexpr int64_t kNever = INT64_MAX;
  static constexpr int64_t kFired = -1;

  void RunIfFired();

  TimeoutManager& manager_;
  Interrupt& interrupt_;
  const std::string name_;
  const std::function<void()> callback_;
  std::atomic<int64_t> deadline_ = kNever;
  std::atomic<int64_t> queued_for_ = kNever;  // Written under the manager's mutex.
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_TIMEOUT_H_
