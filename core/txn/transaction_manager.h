#ifndef TENON_CORE_TXN_TRANSACTION_MANAGER_H_
#define TENON_CORE_TXN_TRANSACTION_MANAGER_H_

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/storage/storage.h"
#include "core/txn/commit_log.h"
#include "core/txn/lock.h"
#include "core/txn/snapshot.h"

namespace tenon {

class LockManager;

// What other sessions need to know of one, on a cache line of its own.
struct alignas(64) SessionSlot {
  static constexpr Csn kNoSnapshot = UINT64_MAX;
  std::atomic<Csn> oldest_snapshot = kNoSnapshot;
  uint32_t number = 0;
};

// What all transactions share: ids, commit order, the oldest snapshot, and locks. Thread-safe.
class TransactionManager : public LogClient {
 public:
  TransactionManager();
  ~TransactionManager() override;
  // Once `storage` has been opened with this as its client.
  void Attach(Storage& storage);

  Storage& storage() const { return *storage_; }
  const CommitLog& commit_log() const { return commit_log_; }
  // As the commit log's, but a commit that is not yet visible reads as running in no session.
  TxnState StateOf(TxnId id) const;

  Csn last_csn() const { return last_csn_.load(); }
  // Every snapshot, now or later, sees the commits up to this. It may lag.
  Csn horizon() const { return horizon_.load(std::memory_order_acquire); }
  // Brings it up to date, at a cost in the number of sessions.
  Csn RefreshHorizon();
  // The same, if enough has been committed since the last time to pay for it.
  Csn RefreshHorizonIfStale();
  // A page that has been unlinked can be reused once `HasPassed(stamp)`: every snapshot that was
  // held when the stamp was taken has then been let go. Stamps stay meaningful across restarts.
  uint64_t ReuseStamp();
  bool HasPassed(uint64_t stamp);

  std::vector<LockReport> ListLocks() const;
  uint64_t deadlock_count() const;

  std::string SaveState() override;
  Status RestoreState(std::string_view state) override;
  Status Replay(Storage& storage, std::string_view record) override;

 private:
  friend class Transaction;

  struct CommitRequest {
    std::span<const TxnId> ids;
    std::span<const FileId> created_files;
    std::span<const FileId> dropped_files;
    bool synchronous;
  };

  SessionSlot& AddSession();
  void RemoveSession(SessionSlot& slot);
  // A session other than `asker` with a snapshot older than `csn`, or 0.
  uint32_t SessionWithSnapshotBefore(Csn csn, uint32_t asker);
  StatusOr<TxnId> AssignId(uint32_t session);
  Status Commit(const CommitRequest& request, std::string& scratch);
  StatusOr<Lsn> LogCommit(const CommitRequest& request, std::string& record);
  Csn Publish(std::span<const TxnId> ids);
  void Abort(std::span<const TxnId> ids);

  Storage* storage_ = nullptr;
  std::unique_ptr<LockManager> locks_;

  alignas(64) std::atomic<Csn> last_csn_ = kFirstCsn;
  alignas(64) std::atomic<Csn> horizon_ = kFirstCsn;
  std::atomic<Csn> horizon_stale_at_ = 0;

  alignas(64) Latch commit_latch_;  // Orders commits.
  Latch id_latch_;                  // Guards `commit_log_` and `reserved_ids_end_`.
  Latch checkpoint_gate_;           // Shared from logging a commit to publishing it.
  CommitLog commit_log_;
  TxnId reserved_ids_end_ = 0;  // The log says that ids below this may have been used.

  absl::Mutex sessions_mutex_;
  std::deque<SessionSlot> slots_ ABSL_GUARDED_BY(sessions_mutex_);
  std::vector<SessionSlot*> free_slots_ ABSL_GUARDED_BY(sessions_mutex_);
};

}  // namespace tenon

#endif  // TENON_CORE_TXN_TRANSACTION_MANAGER_H_
