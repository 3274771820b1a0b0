#ifndef TENON_CORE_TXN_TRANSACTION_H_
#define TENON_CORE_TXN_TRANSACTION_H_

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/interrupt.h"
#include "core/base/resource_owner.h"
#include "core/base/status.h"
#include "core/storage/page.h"
#include "core/txn/lock.h"
#include "core/txn/snapshot.h"

namespace tenon {

class Locker;
class Storage;
class Transaction;
class TransactionManager;
struct SessionSlot;

enum class Isolation : uint8_t { kReadCommitted, kRepeatableRead };

// Keeps what a snapshot sees from being vacuumed, until destruction. It may outlive the
// transaction's end, though not the Transaction object.
class [[nodiscard]] HeldSnapshot {
 public:
  HeldSnapshot() = default;
  HeldSnapshot(HeldSnapshot&& other) noexcept { *this = std::move(other); }
  HeldSnapshot& operator=(HeldSnapshot&& other) noexcept;
  ~HeldSnapshot() { Release(); }

  void Release();
  const Snapshot& get() const { return snapshot_; }

 private:
  friend class Transaction;
  Transaction* transaction_ = nullptr;
  Snapshot snapshot_;
};

// One session's transactions, one after another. Used by the session's owner alone. A transaction
// that only reads takes no shared lock, allocates nothing and reads no clock.
class Transaction {
 public:
  // The session's settings. They may be changed at any time.
  struct Options {
    bool synchronous_commit = true;
    std::chrono::milliseconds lock_timeout{0};  // 0 is none.
    std::chrono::milliseconds deadlock_timeout{1000};
    // Told of what `resources()` has to release.
    ResourceOwner::LeakReporter report_leak;
  };

  Transaction(TransactionManager& manager, Interrupt& interrupt);
  // Aborts, and releases the session's locks.
  ~Transaction();

  void Begin(Isolation isolation = Isolation::kReadCommitted, bool read_only = false);
  // Returns once the commit is durable and visible. On failure the transaction has been aborted.
  Status Commit();
  // Does nothing if no transaction is active.
  void Abort();

  bool active() const { return active_; }
  Isolation isolation() const { return isolation_; }
  // Only while `!has_taken_snapshot()`.
  void set_isolation(Isolation isolation) { isolation_ = isolation; }
  bool has_taken_snapshot() const { return has_taken_snapshot_; }
  // Only recorded here: statements check it.
  bool read_only() const { return read_only_; }
  void set_read_only(bool read_only) { read_only_ = read_only; }

  // Savepoints form a stack, and are named by their depth, from 1.
  size_t savepoint_depth() const { return savepoints_.size(); }
  size_t DefineSavepoint();
  // Undoes all since the savepoint, frees the locks taken since, and leaves it on top.
  void RollbackTo(size_t savepoint);
  // Forgets the savepoint and those after it, and keeps their work.
  void ReleaseSavepoint(size_t savepoint);

  // Starts a command and sets `snapshot()`: a new one under READ COMMITTED, the first one's commits
  // under REPEATABLE READ. Call it again after waiting for table locks.
  void BeginStatement();
  // The same for a statement whose outcome depends on no snapshot: it skips AwaitOvertaken.
  void BeginBlindStatement();
  // Lets vacuum go past a READ COMMITTED snapshot. Ending the transaction does so too.
  void EndStatement();
  const Snapshot& snapshot() const { return snapshot_; }
  // For a cursor: `Hold(snapshot())`. The snapshot must be held at the time.
  HeldSnapshot Hold(const Snapshot& snapshot);
  // Starts a command, and sees every commit and own write so far, whatever the isolation level.
  HeldSnapshot HoldLatest();
  // Starts a command: own writes so far are visible to snapshots with the returned id.
  CommandId NextCommand();

  // The id that writes go under now, assigned on first use. Marks the command as having written.
  StatusOr<TxnId> IdForWrite();
  CommandId command() const { return command_; }
  // The top-level id, assigned if need be.
  StatusOr<TxnId> TopId();
  bool has_id() const { return !ids_.empty(); }
  // Makes Commit wait for the log up to `lsn` even if no id was assigned: for sequences.
  void FlushAtCommit(Lsn lsn) { flush_at_commit_ = std::max(flush_at_commit_, lsn); }

  // Waits in line. Fails with 40P01, with 55P03 after `lock_timeout`, or with the interrupt's
  // error.
  Status Lock(const LockTag& tag, LockMode mode, LockScope scope = LockScope::kTransaction);
  bool TryLock(const LockTag& tag, LockMode mode, LockScope scope = LockScope::kTransaction);
  // Gives back one hold of a session's lock. False if there is none.
  bool UnlockSession(const LockTag& tag, LockMode mode);
  void UnlockSessionAdvisory();
  // Gives back a transaction's lock that turned out to guard nothing.
  void UnlockEarly(const LockTag& tag, LockMode mode);
  bool Holds(const LockTag& tag, LockMode mode) const;
  // Rises whenever this session had to wait for a lock: what was looked up before may be stale.
  uint64_t lock_waits() const;

  // True if another session waits for a lock that this one holds: for background work to give way.
  bool IsBlockingOthers() const;

  // These wait, and fail, as Lock does. Until `id` has committed or aborted:
  Status WaitFor(TxnId id);
  // Or until `done`, which must be quick. Whoever makes it true calls WakeWaiters.
  Status WaitFor(TxnId id, const std::function<bool()>& done);
  // Until `id` has ended or can be overtaken:
  Status WaitToOvertake(TxnId id);
  // Until the transactions that now hold `tag` in conflict with `mode` have ended:
  Status WaitForLockHolders(const LockTag& tag, LockMode mode);
  // Until no other session holds a snapshot older than `csn`:
  Status WaitForSnapshotsBefore(Csn csn);

  // Has those who wait for this transaction look again.
  void WakeWaiters();

  // True if `id`'s commit is in the log and only waits for the disk. This transaction may then
  // change its rows, as its own commit will come later in the log, but must let nothing of them out
  // before AwaitOvertaken.
  bool Overtake(TxnId id);
  // Returns once the overtaken commits are durable and visible. Taking a snapshot and ending or
  // rolling back do this. It fails only if the log has.
  Status AwaitOvertaken() { return overtaken_ == 0 ? OkStatus() : FlushOvertaken(); }

  // A new, empty file, which goes again if the transaction aborts or the server crashes first.
  StatusOr<std::shared_ptr<DataFile>> CreateFile();
  // Removes the file, and its companion, once the commit is durable.
  void DropFileAtCommit(FileId id);
  // Whether it created the file since its newest savepoint, or at all if it has none.
  bool CreatedSinceSavepoint(FileId id) const {
    const auto first = savepoints_.empty() ? 0 : savepoints_.back().created_files;
    return std::count(created_files_.data() + first, created_files_.data() + created_files_.size(),
                      id) != 0;
  }

  // Hooks for this transaction. Rolling back to a savepoint runs the abort hooks added since, and
  // forgets the others added since.
  // In order, before anything is logged. It may write, and add hooks; an error aborts.
  void BeforeCommit(std::function<Status()> hook);
  // In order, when the commit is durable and visible, and locks are still held.
  void OnCommit(std::function<void()> hook);
  // In reverse order, while locks are still held.
  void OnAbort(std::function<void()> hook);

  // Released when the transaction ends, or rolls back past the savepoint that is now the newest.
  ResourceOwner& resources();
  Options& options() { return options_; }
  Interrupt& interrupt() const { return interrupt_; }
  TransactionManager& manager() const { return manager_; }
  Storage& storage() const;
  // Unique among the sessions that exist now; from 1.
  uint32_t session_number() const { return snapshot_.session; }

 private:
  friend class HeldSnapshot;

  // How far each list had got at a savepoint.
  struct Mark {
    size_t ids = 0, locks = 0, created_files = 0, dropped_files = 0;
    size_t before_commit = 0, on_commit = 0, on_abort = 0;
  };

  // What has been acquired since a savepoint.
  struct NestedResources {
    size_t savepoint;
    std::unique_ptr<ResourceOwner> owner;
  };

  Status AssignId();
  Status FlushOvertaken();
  void EndResourcesSince(size_t savepoint, bool release);
  Csn AcquireCsn();
  void PublishOldestSnapshot();
  Status LogAndPublish();
  void UndoTo(const Mark& mark);
  void Finish();

  TransactionManager& manager_;
  Interrupt& interrupt_;
  SessionSlot& slot_;
  Options options_;
  std::unique_ptr<Locker> locker_;

  bool active_ = false;
  Isolation isolation_ = Isolation::kReadCommitted;
  bool read_only_ = false;
  bool has_taken_snapshot_ = false;
  bool holds_snapshot_ = false;
  bool command_wrote_ = false;
  CommandId command_ = 0;
  Snapshot snapshot_;
  std::vector<Csn> held_csns_;

  TxnId current_id_ = 0;
  std::vector<TxnId> ids_;  // Those not rolled back, ascending. The first is the top-level id.
  Lsn flush_at_commit_ = 0;
  Lsn overtaken_ = 0;  // The end of the last overtaken commit's record.
  std::vector<Mark> savepoints_;
  std::vector<FileId> created_files_;
  std::vector<FileId> dropped_files_;
  std::vector<std::function<Status()>> before_commit_;
  std::vector<std::function<void()>> on_commit_;
  std::vector<std::function<void()>> on_abort_;
  std::string commit_record_;
  ResourceOwner resources_;
  std::vector<NestedResources> nested_resources_;  // Outermost first.
};

}  // namespace tenon

#endif  // TENON_CORE_TXN_TRANSACTION_H_
