#ifndef TENON_SERVICES_COMMON_BUSY_POLL_H_
#define TENON_SERVICES_COMMON_BUSY_POLL_H_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace tenon {

// What a server's connections may spend on polling.
struct PollBudget {
  std::chrono::microseconds limit{0};  // For one request.
  std::atomic<int> free_cores = 0;     // How many more connections may poll at this moment.
};

// Waking a thread on an idle core takes longer than a short query. So a connection whose client
// answers at once looks for the next request for a moment before it sleeps. Misses make it sit out
// ever more requests, so a slow client or a busy machine costs next to nothing.
class BusyPoll {
 public:
  static constexpr uint32_t kMaxRest = 4095;

  explicit BusyPoll(PollBudget& budget) : budget_(budget) {}

  // Calls `arrived` until it returns true. False if time ran out, or it was not worth a try.
  template <typename Probe>
  bool Await(Probe arrived) {
    if (rest_ != 0) {
      --rest_;
      return false;
    }
    const bool has_core = budget_.free_cores.fetch_sub(1, std::memory_order_relaxed) > 0;
    const bool hit = has_core && Spin(arrived);
    budget_.free_cores.fetch_add(1, std::memory_order_relaxed);
    // About twenty hits make up for one miss.
    penalty_ = hit ? penalty_ * 15 / 16 : std::min(penalty_ * 4 + 3, kMaxRest);
    if (!hit) rest_ = penalty_;
    return hit;
  }

 private:
  template <typename Probe>
  bool Spin(Probe arrived) const {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point deadline = Clock::now() + budget_.limit;
    do {
      if (arrived()) return true;
    } while (Clock::now() < deadline);
    return false;
  }

  PollBudget& budget_;
  uint32_t penalty_ = 0;
  uint32_t rest_ = 0;  // Requests to sit out.
};

}  // namespace tenon

#endif  // TENON_SERVICES_COMMON_BUSY_POLL_H_
