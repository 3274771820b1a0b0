#include "core/storage/latch.h"

#include "core/base/futex.h"

namespace tenon {
namespace {

// About a microsecond: longer than most holds, shorter than a trip through the scheduler.
constexpr int kSpins = 40;

void Pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

}  // namespace

void Latch::LockSlowly(bool shared) {
  for (int attempt = 0;; ++attempt) {
    uint32_t state = state_.load(std::memory_order_relaxed);
    if (shared ? state < kSleepers : state == 0) {
      if (state_.compare_exchange_weak(state, shared ? state + 1 : kWriter,
                                       std::memory_order_acquire)) {
        return;
      }
    } else if (attempt < kSpins) {
      Pause();
    } else if ((state & kSleepers) != 0 ||
               state_.compare_exchange_weak(state, state | kSleepers, std::memory_order_relaxed)) {
      FutexWait(state_, state | kSleepers);
    }
  }
}

void Latch::WakeAll() { FutexWake(state_); }

void Latch::WakeAfterReaders() {
  // With only the sleepers' bit set, nobody else changes the word.
  state_.exchange(0, std::memory_order_acq_rel);
  WakeAll();
}

}  // namespace tenon
