#include "services/pgwire/dispatcher.h"

#include <algorithm>

#include "services/pgwire/placement.h"
#include "services/pgwire/session_thread.h"

namespace tenon::pgwire {
namespace {

// Requests that a connection answers itself before it tries a loop again.
constexpr uint64_t kShortestRest = 16;
constexpr uint64_t kLongestRest = 16384;
// A stay of this many requests has saved about what one wait for the disk costs the others.
constexpr uint64_t kWorthwhileStay = 256;

}  // namespace

Dispatcher::~Dispatcher() {
  if (!watchdog_) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  pthread_join(*watchdog_, nullptr);
}

void Dispatcher::Serve(int fd, SharedLoop::Step step) {
  for (uint64_t rest = kShortestRest;;) {
    for (uint64_t done = 0; done < rest || !is_crowded(); ++done) {
      if (!step()) return;
    }
    const SharedLoop::Stay stay = Visit(fd, step);
    if (stay.end == SharedLoop::End::kOver) return;
    if (stay.steps >= kWorthwhileStay) {
      rest = kShortestRest;
    } else if (stay.end == SharedLoop::End::kHeldUp) {
      rest = std::min(rest * 4, kLongestRest);
    }
  }
}

// Connections whose packets arrive on one core share a loop, which the scheduler then keeps there.
SharedLoop::Stay Dispatcher::Visit(int fd, SharedLoop::Step step) {
  if (const std::optional<int> core = IncomingCore(fd)) {
    const SharedLoop::Stay stay = loops_[*core % cores_]->Host(fd, step);
    if (stay.end != SharedLoop::End::kNoSeat) return stay;
  }
  return loops_[next_loop_++ % cores_]->Host(fd, step);
}

void Dispatcher::NoteBusyConnections(size_t count) {
  const bool is_crowd = IsCrowd(count, cores_);
  if (!is_crowd && !is_crowded()) return;
  while (loops_.size() < cores_) {
    std::unique_ptr<SharedLoop> loop = SharedLoop::Start();
    if (loop == nullptr) return;
    loops_.push_back(std::move(loop));
  }
  if (!watchdog_) watchdog_ = StartSessionThread([this] { WatchLoops(); });
  if (!watchdog_) return;

  for (const auto& loop : loops_) loop->SetSeats(is_crowd ? SeatsPerCore(count, cores_) : 0);
  const std::lock_guard lock(mutex_);
  if (is_crowded_.exchange(is_crowd) != is_crowd) changed_.notify_one();
}

void Dispatcher::WatchLoops() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    for (const auto& loop : loops_) loop->RelieveIfStalled();
    is_crowded() ? void(changed_.wait_for(lock, SharedLoop::kTick)) : changed_.wait(lock);
  }
}

}  // namespace tenon::pgwire
