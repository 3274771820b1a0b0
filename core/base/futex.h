// Sleeping on a word of memory.
#ifndef TENON_CORE_BASE_FUTEX_H_
#define TENON_CORE_BASE_FUTEX_H_

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <climits>
#include <cstdint>
#include <ctime>

namespace tenon {

// Sleeps if `word` holds `expected`, until woken or `timeout` has passed. May return early.
inline void FutexWait(std::atomic<uint32_t>& word, uint32_t expected,
                      const std::chrono::nanoseconds* timeout = nullptr) {
  constexpr int64_t kNanosPerSecond = 1'000'000'000;
  timespec limit{};
  if (timeout != nullptr) {
    limit = {timeout->count() / kNanosPerSecond, timeout->count() % kNanosPerSecond};
  }
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, timeout != nullptr ? &limit : nullptr);
}

inline void FutexWake(std::atomic<uint32_t>& word, int sleepers = INT_MAX) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, sleepers);
}

}  // namespace tenon

#endif  // TENON_CORE_BASE_FUTEX_H_
