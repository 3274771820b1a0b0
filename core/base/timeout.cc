#include "core/base/timeout.h"

#include <algorithm>

namespace tenon {
namespace {

class SteadyClock : public Clock {
 public:
  std::chrono::nanoseconds Now() override {
    return std::chrono::steady_clock::now().time_since_epoch();
  }
};

}  // namespace

Clock& Clock::Steady() {
  static auto* const clock = new SteadyClock;
  return *clock;
}

TimeoutManager::TimeoutManager() : clock_(Clock::Steady()), thread_([this] { Run(); }) {}

TimeoutManager::~TimeoutManager() {
  {
    absl::MutexLock lock(&mutex_);
    stopping_ = true;
    changed_.Signal();
  }
  if (thread_.joinable()) thread_.join();
}

void TimeoutManager::Run() {
  absl::MutexLock lock(&mutex_);
  while (!stopping_) {
    const int64_t now = clock_.Now().count();
    FireDueAt(now);
    changed_.WaitWithTimeout(&mutex_, queue_.empty()
                                          ? absl::InfiniteDuration()
                                          : absl::Nanoseconds(queue_.begin()->first - now));
  }
}

void TimeoutManager::FireDue() {
  absl::MutexLock lock(&mutex_);
  FireDueAt(clock_.Now().count());
}

// A queue entry is only a time to look again: owners move and clear deadlines without the lock.
void TimeoutManager::FireDueAt(int64_t now) {
  while (!queue_.empty() && queue_.begin()->first <= now) {
    Timer* timer = queue_.extract(queue_.begin()).value().second;
    // Before the deadline is read, so that an Arm that we miss sees that it has to enqueue.
    timer->queued_for_ = Timer::kNever;
    int64_t deadline = timer->deadline_;
    if (deadline == Timer::kNever || deadline == Timer::kFired) continue;
    if (deadline > now) {
      timer->queued_for_ = deadline;
      queue_.emplace(deadline, timer);
    } else if (timer->deadline_.compare_exchange_strong(deadline, Timer::kFired)) {
      timer->interrupt_.TimerFired(timer);
    }
  }
}

void TimeoutManager::Enqueue(Timer* timer) {
  absl::MutexLock lock(&mutex_);
  const int64_t deadline = timer->deadline_;
  if (deadline == Timer::kFired) return;
  queue_.erase({timer->queued_for_.exchange(deadline), timer});
  const auto position = queue_.emplace(deadline, timer).first;
  if (position == queue_.begin()) changed_.Signal();
}

void TimeoutManager::Remove(Timer* timer) {
  absl::MutexLock lock(&mutex_);
  queue_.erase({timer->queued_for_.load(), timer});
}

std::vector<TimeoutManager::ArmedTimer> TimeoutManager::ListArmed() {
  absl::MutexLock lock(&mutex_);
  const int64_t now = clock_.Now().count();
  std::vector<ArmedTimer> armed;
  for (const auto& [time, timer] : queue_) {
    const int64_t deadline = timer->deadline_;
    if (deadline == Timer::kNever) continue;
    armed.push_back({timer->name_, std::chrono::nanoseconds(std::max<int64_t>(deadline - now, 0)),
                     &timer->interrupt_});
  }
  return armed;
}

Timer::Timer(TimeoutManager& manager, Interrupt& interrupt, std::string name,
             std::function<void()> callback)
    : manager_(manager),
      interrupt_(interrupt),
      name_(std::move(name)),
      callback_(std::move(callback)) {}

Timer::~Timer() {
  manager_.Remove(this);
  interrupt_.ForgetTimer(this);
}

void Timer::Arm(std::chrono::nanoseconds delay) {
  const int64_t deadline =
      manager_.clock_.Now().count() + std::clamp<int64_t>(delay.count(), 0, kNever / 2);
  deadline_ = deadline;
  if (queued_for_ > deadline) manager_.Enqueue(this);
}

void Timer::RunIfFired() {
  if (deadline_ != kFired) return;
  Disarm();
  callback_();
}

}  // namespace tenon
