#ifndef TENON_CORE_TXN_LOCKER_H_
#define TENON_CORE_TXN_LOCKER_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/base/interrupt.h"
#include "core/storage/latch.h"
#include "core/txn/lock.h"
#include "core/txn/transaction.h"

namespace tenon {

class LockManager;

// A set of lock modes.
using ModeSet = uint8_t;
constexpr ModeSet ModeBit(LockMode mode) { return 1 << static_cast<int>(mode); }
ModeSet ConflictsOf(LockMode mode);

// One session's locks. A weak lock is recorded here alone, until somebody wants a strong one on
// the same tag and moves it to the manager's table. Used by the session's owner.
class Locker {
 public:
  Locker(LockManager& manager, uint32_t session, Interrupt& interrupt,
         const Transaction::Options& options);
  ~Locker();

  // False if it would have to wait and `wait` is not set.
  StatusOr<bool> Lock(const LockTag& tag, LockMode mode, LockScope scope, bool wait);
  bool Holds(const LockTag& tag, LockMode mode) const;
  bool UnlockSession(const LockTag& tag, LockMode mode);
  void UnlockAllOfSession(bool only_advisory);
  void UnlockEarly(const LockTag& tag, LockMode mode);

  size_t mark() const { return grants_.size(); }
  // Releases the transaction's locks that were taken since `mark`.
  void ReleaseTo(size_t mark);
  uint64_t wait_count() const { return wait_count_; }

 private:
  friend class LockManager;
  // Up to this many tags are searched one by one.
  static constexpr size_t kLinearLimit = 8;
  static constexpr size_t kAbsent = SIZE_MAX;

  struct Held {
    LockTag tag;
    ModeSet modes;
    ModeSet local_modes;  // Those that the manager's table does not know.
  };
  struct Grant {
    uint32_t held;
    ModeSet mode;  // Empty once it has been unlocked early.
  };

  size_t Find(const LockTag& tag) const;
  void Record(size_t position, const LockTag& tag, LockMode mode, bool local);

  LockManager& manager_;
  const uint32_t session_;
  Interrupt& interrupt_;
  const Transaction::Options& options_;
  uint64_t wait_count_ = 0;
  std::vector<Grant> grants_;
  std::vector<std::pair<LockTag, LockMode>> releasing_;
  absl::flat_hash_map<LockTag, std::array<uint32_t, kLockModeCount>> session_counts_;

  // Others read these, and clear `local_modes`, under the latch. The owner changes them under it.
  Latch latch_;
  std::vector<Held> held_;
  absl::flat_hash_map<LockTag, uint32_t> positions_;
  std::atomic<uint64_t> generation_ = 0;  // Rises whenever all of a transaction's locks go.

  // Under the manager's mutex: what the session waits for, a lock or else another session.
  bool awaits_lock_ = false;
  LockTag awaited_tag_{};
  LockMode awaited_mode_{};
  Locker* awaited_session_ = nullptr;
  TxnId awaited_transaction_ = 0;
  std::vector<Locker*> watchers_;  // Those who wait for this session.
  std::atomic<bool> watched_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_TXN_LOCKER_H_
