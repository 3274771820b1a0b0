#include "core/base/interrupt.h"

#include <algorithm>
#include <utility>

#include "core/base/futex.h"
#include "core/base/timeout.h"

namespace tenon {
namespace {

enum WakeState : uint32_t { kAwake, kSleeping, kWoken };

}  // namespace

Status Interrupt::Serve() {
  while (true) {
    Timer* timer = nullptr;
    {
      absl::MutexLock lock(&mutex_);
      if (fired_.empty()) {
        pending_ = !error_.ok();
        return error_;
      }
      timer = fired_.front();
      fired_.erase(fired_.begin());
    }
    timer->RunIfFired();
  }
}

Status Interrupt::Peek() const {
  if (!pending()) return OkStatus();
  absl::MutexLock lock(&mutex_);
  return error_;
}

void Interrupt::Signal() {
  pending_ = true;
  Wake();
  if (waker_) waker_();
}

void Interrupt::Raise(Status error) {
  absl::MutexLock lock(&mutex_);
  error_.Update(std::move(error));
  Signal();
}

void Interrupt::Terminate(Status error) {
  absl::MutexLock lock(&mutex_);
  if (!std::exchange(terminated_, true)) error_ = std::move(error);
  Signal();
}

bool Interrupt::terminated() const {
  if (!pending()) return false;
  absl::MutexLock lock(&mutex_);
  return terminated_;
}

void Interrupt::Clear() {
  if (!pending()) return;
  absl::MutexLock lock(&mutex_);
  if (terminated_) return;
  error_ = OkStatus();
  pending_ = !fired_.empty();
}

void Interrupt::Block(const std::chrono::nanoseconds* timeout) {
  uint32_t state = kAwake;
  if (!pending() && wake_state_.compare_exchange_strong(state, kSleeping)) {
    FutexWait(wake_state_, kSleeping, timeout);
  }
  wake_state_.exchange(kAwake);
}

void Interrupt::Wait() { Block(nullptr); }

void Interrupt::WaitFor(std::chrono::nanoseconds timeout) {
  if (timeout.count() > 0) Block(&timeout);
}

Status Interrupt::Sleep(std::chrono::nanoseconds duration) {
  const auto start = std::chrono::steady_clock::now();
  while (true) {
    RETURN_IF_ERROR(Check());
    const auto left = duration - (std::chrono::steady_clock::now() - start);
    if (left.count() <= 0) return OkStatus();
    WaitFor(left);
  }
}

void Interrupt::Wake() {
  if (wake_state_.exchange(kWoken) == kSleeping) FutexWake(wake_state_);
}

void Interrupt::SetWaker(std::function<void()> waker) {
  absl::MutexLock lock(&mutex_);
  waker_ = std::move(waker);
}

void Interrupt::TimerFired(Timer* timer) {
  absl::MutexLock lock(&mutex_);
  if (std::find(fired_.begin(), fired_.end(), timer) == fired_.end()) fired_.push_back(timer);
  Signal();
}

void Interrupt::ForgetTimer(Timer* timer) {
  absl::MutexLock lock(&mutex_);
  std::erase(fired_, timer);
}

}  // namespace tenon
