#ifndef TENON_CORE_TXN_LOCK_MANAGER_H_
#define TENON_CORE_TXN_LOCK_MANAGER_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/txn/locker.h"

namespace tenon {

// The locks that sessions may contend for, and all waits between sessions. Thread-safe.
class LockManager {
 public:
  void Add(Locker& locker);
  void Remove(Locker& locker);

  bool MayHaveStrongLock(const LockTag& tag) const { return strong_counts_[Partition(tag)] != 0; }
  StatusOr<bool> Acquire(Locker& locker, const LockTag& tag, LockMode mode, bool wait);
  void Release(Locker& locker, std::span<const std::pair<LockTag, LockMode>> locks);

  // Waits until `done`, which depends on `session` getting on. For a `transaction`, that session
  // calls WakeWatchers; with none, `done` is polled. `done` must not take this object's mutex.
  Status AwaitSession(Locker& locker, uint32_t session, TxnId transaction,
                      const std::function<bool()>& done);
  void WakeWatchers(Locker& locker);
  Status AwaitHolders(Locker& locker, const LockTag& tag, LockMode mode);

  bool IsBlockingOthers(const Locker& locker) const;
  std::vector<LockReport> List() const;
  uint64_t deadlock_count() const { return deadlocks_; }

 private:
  static constexpr size_t kPartitions = 4096;
  struct Holder {
    Locker* locker;
    std::array<uint8_t, kLockModeCount> counts;  // A mode may be held in both scopes.
    ModeSet modes() const;
  };
  struct Entry {
    std::vector<Holder> holders;
    std::vector<Locker*> queue;
  };

  static size_t Partition(const LockTag& tag) { return tag.id % kPartitions; }
  static bool IsStrong(const LockTag& tag, LockMode mode) {
    return mode >= LockMode::kShare && !tag.is_advisory();
  }
  static void Grant(Entry& entry, Locker& locker, LockMode mode);
  static bool ConflictsWithHolders(const Entry& entry, const Locker& locker, LockMode mode);

  // All of these need `mutex_`.
  void AdoptLocalLocks(const LockTag& tag, Entry& entry);
  void ServeQueue(const LockTag& tag);
  std::vector<Locker*> BlockersOf(const Locker& locker, bool with_queue) const;
  std::vector<Locker*> FindCycle(Locker& start, bool with_queue) const;
  Status CheckForDeadlock(Locker& locker, bool first_time);
  Status Await(Locker& locker, bool poll, const std::function<bool()>& done);

  std::array<std::atomic<uint32_t>, kPartitions> strong_counts_ = {};
  std::atomic<uint64_t> deadlocks_ = 0;
  mutable Latch mutex_;
  absl::flat_hash_map<LockTag, Entry> entries_;
  std::vector<Locker*> lockers_;  // By session number; null where there is none.
};

}  // namespace tenon

#endif  // TENON_CORE_TXN_LOCK_MANAGER_H_
