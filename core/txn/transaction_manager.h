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

  // A commit on its way through the log. Any thread that finds its record durable publishes it.
  struct PendingCommit {
    std::span<const TxnId> ids;
    std::span<const FileId> created_files;
    std::span<const FileId> dropped_files;
    bool synchronous;
    bool may_be_overtaken;
    Lsn end = 0;  // Of its record.
  };

  SessionSlot& AddSession();
  void RemoveSession(SessionSlot& slot);
  // A session other than `asker` with a snapshot older than `csn`, or 0.
  uint32_t SessionWithSnapshotBefore(Csn csn, uint32_t asker);
  StatusOr<TxnId> AssignId(uint32_t session);
  // Publishes a commit that is not synchronous. One that is must stay in place until Complete.
  Status Log(PendingCommit& commit, std::string& scratch);
  Status Complete(const PendingCommit& commit);
  // Flushes the log, and publishes the pending commits that are then durable.
  Status PublishUpTo(Lsn lsn);
  // Needs `commit_latch_`.
  Csn Publish(const PendingCommit& commit);
  // The end of `id`'s commit record, if that is pending and may be overtaken; otherwise 0.
  Lsn OvertakableCommit(TxnId id);
  void Abort(std::span<const TxnId> ids);

  Storage* storage_ = nullptr;
  std::unique_ptr<LockManager> locks_;

  alignas(64) std::atomic<Csn> last_csn_ = kFirstCsn;
  alignas(64) std::atomic<Csn> horizon_ = kFirstCsn;
  std::atomic<Csn> horizon_stale_at_ = 0;

  alignas(64) Latch commit_latch_;  // Orders commits, and guards `pending_`.
  Latch id_latch_;                  // Guards `commit_log_` and `reserved_ids_end_`.
  Latch checkpoint_gate_;  // Shared from logging a commit until it is pending or published.
  std::vector<const PendingCommit*> pending_;  // Each after those that it has overtaken.
  CommitLog commit_log_;
  TxnId reserved_ids_end_ = 0;  // The log says that ids below this may have been used.

  absl::Mutex sessions_mutex_;
  std::deque<SessionSlot> slots_ ABSL_GUARDED_BY(sessions_mutex_);
  std::vector<SessionSlot*> free_slots_ ABSL_GUARDED_BY(sessions_mutex_);
};

}  // namespace tenon

#endif  // TENON_CORE_TXN_TRANSACTION_MANAGER_H_
