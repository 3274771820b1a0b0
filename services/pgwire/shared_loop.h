#ifndef TENON_SERVICES_PGWIRE_SHARED_LOOP_H_
#define TENON_SERVICES_PGWIRE_SHARED_LOOP_H_

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "absl/functional/function_ref.h"

namespace tenon::pgwire {

// A thread that answers the requests of many connections, its guests, while their own threads
// sleep. Thread-safe.
class SharedLoop {
 public:
  // Reads what has arrived, and answers it. False when the connection is over.
  using Step = absl::FunctionRef<bool()>;

  static constexpr std::chrono::milliseconds kTick{2};

  // How a guest's stay ended.
  enum class End : uint8_t {
    kOver,    // Its step returned false.
    kHeldUp,  // Its steps slept or took long, while other guests had to wait.
    kNoSeat,
    kSentBack,  // Through no fault of its own.
  };
  struct Stay {
    End end = End::kNoSeat;
    uint64_t steps = 0;
  };

  // Null if the system has no thread or descriptor to give.
  static std::unique_ptr<SharedLoop> Start();
  // No guest may be left.
  ~SharedLoop();

  // Sleeps while the loop calls `step` whenever `fd` is readable. Returns at once if there is no
  // seat, and never during a step.
  Stay Host(int fd, Step step);

  // Guests past the new number are sent back.
  void SetSeats(size_t seats);

  // Call it every kTick. If one step has been sleeping or working since the last call, it sends the
  // other guests back, and no more are taken until the step ends.
  void RelieveIfStalled();

 private:
  struct Guest {
    int fd;
    Step step;
    Stay stay;
    std::chrono::nanoseconds spare_time = std::chrono::milliseconds(1);
    bool has_left = false;
    std::condition_variable leaving;
  };
  using Guests = std::unordered_map<uint64_t, Guest*>;  // By ticket: descriptors are used again.

  struct Switches {
    long sleeps = 0;
    long preemptions = 0;
  };

  SharedLoop();

  void Run();
  // Those of the loop's thread since the last call.
  Switches CountSwitches();
  // These three need `mutex_`.
  void Serve(uint64_t ticket, std::unique_lock<std::mutex>& lock);
  Guests::iterator Dismiss(Guests::iterator place, End end);
  void SendBackAllBut(size_t kept);

  const int epoll_;
  const int stop_event_;
  std::optional<pthread_t> thread_;
  pid_t thread_id_ = 0;
  Switches switches_;

  std::mutex mutex_;
  Guests guests_;
  size_t seats_ = 0;
  uint64_t last_ticket_ = 0;
  const Guest* running_ = nullptr;
  int ticks_in_step_ = 0;
  std::chrono::nanoseconds cpu_time_at_first_tick_{0};
  bool is_stalled_ = false;
};

}  // namespace tenon::pgwire

#endif  // TENON_SERVICES_PGWIRE_SHARED_LOOP_H_
