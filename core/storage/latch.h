#ifndef TENON_CORE_STORAGE_LATCH_H_
#define TENON_CORE_STORAGE_LATCH_H_

#include <atomic>
#include <cstdint>

namespace tenon {

// A reader-writer lock of one word, for short holds. It spins briefly, then sleeps. A sleeping
// writer keeps new readers out. All-zero bytes are an unlocked latch.
class Latch {
 public:
  bool TryLock() {
    uint32_t free = 0;
    return state_.compare_exchange_strong(free, kWriter, std::memory_order_acquire);
  }
  void Lock() {
    if (!TryLock()) LockSlowly(/*shared=*/false);
  }
  void Unlock() {
    if ((state_.exchange(0, std::memory_order_release) & kSleepers) != 0) WakeAll();
  }

  bool TryLockShared() {
    uint32_t state = state_.load(std::memory_order_relaxed);
    return state < kSleepers &&
           state_.compare_exchange_strong(state, state + 1, std::memory_order_acquire);
  }
  void LockShared() {
    if (!TryLockShared()) LockSlowly(/*shared=*/true);
  }
  void UnlockShared() {
    if (state_.fetch_sub(1, std::memory_order_release) == kSleepers + 1) WakeAfterReaders();
  }

 private:
  static constexpr uint32_t kWriter = 1U << 31;
  static constexpr uint32_t kSleepers = 1U << 30;  // The bits below count readers.

  void LockSlowly(bool shared);
  void WakeAll();
  void WakeAfterReaders();

  std::atomic<uint32_t> state_ = 0;
};

// Holds a latch exclusively for a scope.
class [[nodiscard]] LatchHolder {
 public:
  explicit LatchHolder(Latch& latch) : latch_(latch) { latch_.Lock(); }
  LatchHolder(const LatchHolder&) = delete;
  LatchHolder& operator=(const LatchHolder&) = delete;
  ~LatchHolder() { latch_.Unlock(); }

 private:
  Latch& latch_;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_LATCH_H_
