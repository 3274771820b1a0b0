#include "core/txn/transaction.h"

#include <algorithm>
#include <future>
#include <thread>

#include "core/base/memory_file_system.h"
#include "core/base/test_util.h"
#include "core/storage/data_file.h"
#include "core/txn/transaction_manager.h"

namespace tenon {
namespace {

using std::chrono::milliseconds;

const LockTag kTable = LockTag::Relation(1);
const LockTag kOtherTable = LockTag::Relation(2);

class TransactionTest : public testing::Test {
 protected:
  struct Session : Interrupt, Transaction {
    using Transaction::WaitFor;
    explicit Session(TransactionManager& manager) : Transaction(manager, *this) {
      options().deadlock_timeout = milliseconds(5);
      Begin();
    }
  };

  TransactionTest() { Start(); }

  void Start() {
    storage_.reset();
    disk_.LosePower(1);
    manager_ = std::make_unique<TransactionManager>();
    storage_ = *Storage::Open({.directory = "/db",
                               .file_system = &disk_,
                               .wal_segment_bytes = 1 << 20,
                               .background_threads = false},
                              *manager_);
    manager_->Attach(*storage_);
  }

  // Runs `wait` on a thread, and returns once the session is waiting.
  std::future<Status> Waiting(Transaction& session, std::function<Status()> wait) {
    auto result = std::async(std::launch::async, std::move(wait));
    const auto is_waiting = [&](const LockReport& lock) {
      return !lock.granted && lock.session == session.session_number();
    };
    while (result.wait_for(milliseconds(1)) != std::future_status::ready) {
      const std::vector<LockReport> locks = manager_->ListLocks();
      if (std::any_of(locks.begin(), locks.end(), is_waiting)) break;
    }
    return result;
  }

  MemoryFileSystem disk_;
  std::unique_ptr<TransactionManager> manager_;
  std::unique_ptr<Storage> storage_;
};

TEST_F(TransactionTest, WeakLocksStayLocalUntilAStrongOneIsWanted) {
  Session a(*manager_), b(*manager_);
  for (uint32_t oid = 1; oid <= 100; ++oid) {
    ASSERT_OK(a.Lock(LockTag::Relation(oid), LockMode::kRowExclusive));
  }
  const auto local_locks = [&] {
    const std::vector<LockReport> locks = manager_->ListLocks();
    return std::count_if(locks.begin(), locks.end(), [](auto& lock) { return lock.fast_path; });
  };
  EXPECT_EQ(local_locks(), 100);
  EXPECT_FALSE(b.TryLock(LockTag::Relation(50), LockMode::kShare));
  EXPECT_EQ(local_locks(), 99);
  ASSERT_OK(a.Commit());
  EXPECT_TRUE(manager_->ListLocks().empty());
  EXPECT_TRUE(b.TryLock(LockTag::Relation(50), LockMode::kShare));
}

TEST_F(TransactionTest, LaterRequestsQueueBehindAWaiterButHoldersDoNot) {
  Session a(*manager_), b(*manager_), c(*manager_);
  ASSERT_OK(a.Lock(kTable, LockMode::kAccessShare));
  auto dropper = Waiting(b, [&] { return b.Lock(kTable, LockMode::kAccessExclusive); });
  EXPECT_TRUE(a.IsBlockingOthers());
  EXPECT_FALSE(c.TryLock(kTable, LockMode::kAccessShare));
  EXPECT_TRUE(a.TryLock(kTable, LockMode::kRowExclusive));
  a.Abort();
  EXPECT_OK(dropper.get());
}

TEST_F(TransactionTest, DeadlockAcrossALockAndATransactionHasOneVictim) {
  Session a(*manager_), b(*manager_);
  a.options().deadlock_timeout = std::chrono::hours(1);
  ASSERT_OK_AND_ASSIGN(const TxnId id, a.IdForWrite());
  ASSERT_OK(b.Lock(kTable, LockMode::kExclusive));
  auto first = Waiting(a, [&] { return a.Lock(kTable, LockMode::kRowExclusive); });
  EXPECT_EQ(SqlStateOf(b.WaitFor(id)), "40P01");
  b.Abort();
  EXPECT_OK(first.get());
}

TEST_F(TransactionTest, CycleThroughAQueueIsReorderedNotAborted) {
  Session a(*manager_), b(*manager_), c(*manager_);
  ASSERT_OK(a.Lock(kTable, LockMode::kAccessShare));
  ASSERT_OK(c.Lock(kOtherTable, LockMode::kAccessExclusive));
  auto second = Waiting(b, [&] { return b.Lock(kTable, LockMode::kAccessExclusive); });
  auto first = Waiting(a, [&] { return a.Lock(kOtherTable, LockMode::kAccessShare); });
  EXPECT_OK(c.Lock(kTable, LockMode::kAccessShare));
  c.Abort();
  EXPECT_OK(first.get());
  a.Abort();
  EXPECT_OK(second.get());
}

TEST_F(TransactionTest, WaitsEndOnTimeoutAndOnInterrupt) {
  Session a(*manager_), b(*manager_);
  ASSERT_OK(a.Lock(kTable, LockMode::kShare));
  auto cancelled = Waiting(b, [&] { return b.Lock(kTable, LockMode::kExclusive); });
  b.Raise(SqlError(sqlstate::kQueryCanceled, "cancel"));
  EXPECT_EQ(SqlStateOf(cancelled.get()), "57014");
  b.Clear();
  b.options().lock_timeout = milliseconds(1);
  EXPECT_EQ(SqlStateOf(b.Lock(kTable, LockMode::kExclusive)), "55P03");
  EXPECT_EQ(manager_->ListLocks().size(), 1);
}

TEST_F(TransactionTest, SessionLocksAreCountedAndOutliveTransactions) {
  Session a(*manager_), b(*manager_);
  const LockTag key = LockTag::Advisory(5, int64_t{42});
  for (int i = 0; i < 2; ++i) ASSERT_OK(a.Lock(key, LockMode::kExclusive, LockScope::kSession));
  a.Abort();
  for (int i = 0; i < 2; ++i) {
    EXPECT_FALSE(b.TryLock(key, LockMode::kShare));
    EXPECT_TRUE(a.UnlockSession(key, LockMode::kExclusive));
  }
  EXPECT_FALSE(a.UnlockSession(key, LockMode::kExclusive));
  EXPECT_TRUE(b.TryLock(key, LockMode::kShare));
}

TEST_F(TransactionTest, RollbackToSavepointUndoesOnlyWhatCameAfter) {
  Session a(*manager_), b(*manager_);
  std::string events;
  a.OnCommit([&] { events += "kept "; });
  ASSERT_OK_AND_ASSIGN(const TxnId outer, a.IdForWrite());
  const size_t savepoint = a.DefineSavepoint();
  a.OnCommit([&] { events += "lost "; });
  a.OnAbort([&] { events += "undone "; });
  ASSERT_OK_AND_ASSIGN(const TxnId inner, a.IdForWrite());
  ASSERT_OK(a.Lock(kTable, LockMode::kAccessExclusive));
  const FileId file = (*a.CreateFile())->id();
  auto waiter = Waiting(b, [&] { return b.WaitFor(inner); });
  a.RollbackTo(savepoint);
  EXPECT_OK(waiter.get());
  EXPECT_TRUE(b.TryLock(kTable, LockMode::kAccessShare));
  EXPECT_FALSE(storage_->OpenFile(file).ok());
  ASSERT_OK(a.Commit());
  EXPECT_EQ(events, "undone kept ");
  EXPECT_TRUE(manager_->StateOf(outer).committed());
  EXPECT_TRUE(manager_->StateOf(inner).aborted());
}

TEST_F(TransactionTest, RollbackReleasesTheResourcesAcquiredSinceItsSavepoint) {
  std::string released;
  const ResourceKind kind{
      "letter",
      [](void* text, uint64_t letter) { *static_cast<std::string*>(text) += char(letter); },
      &released};
  Session session(*manager_);
  const auto acquire = [&](char letter) {
    session.resources().Reserve();
    session.resources().Remember(kind, letter);
  };
  acquire('a');
  acquire('b');
  const size_t outer = session.DefineSavepoint();
  const size_t inner = session.DefineSavepoint();
  acquire('c');
  session.ReleaseSavepoint(inner);
  session.DefineSavepoint();
  acquire('d');
  EXPECT_TRUE(session.resources().Forget(kind, 'a'));
  session.RollbackTo(inner);
  EXPECT_EQ(released, "d");
  session.RollbackTo(outer);
  EXPECT_EQ(released, "dc");

  session.BeginStatement();
  HeldSnapshot cursor = session.Hold(session.snapshot());
  acquire('e');
  session.RollbackTo(outer);
  EXPECT_EQ(released, "dc");
  cursor.Release();
  int leaks = 0;
  session.options().report_leak = [&](const ResourceKind&, uint64_t) { ++leaks; };
  ASSERT_OK(session.Commit());
  EXPECT_EQ(leaks, 2);
  EXPECT_EQ(released, "dceb");
}

TEST_F(TransactionTest, HorizonStopsAtTheOldestHeldSnapshot) {
  Session a(*manager_);
  a.BeginStatement();
  HeldSnapshot cursor = a.Hold(a.snapshot());
  a.EndStatement();
  const uint64_t stamp = manager_->ReuseStamp();
  EXPECT_EQ(manager_->RefreshHorizon(), cursor.get().csn);
  EXPECT_FALSE(manager_->HasPassed(stamp));
  cursor.Release();
  EXPECT_TRUE(manager_->HasPassed(stamp));
}

TEST_F(TransactionTest, FatesSurviveCompactionCheckpointsAndPowerLoss) {
  constexpr int kCount = 75'000;
  const auto commits = [](TxnId id) { return id % 1000 > 2; };
  TxnId unfinished = 0;
  {
    Session a(*manager_), b(*manager_);
    for (int i = 1; i <= kCount; ++i) {
      a.options().synchronous_commit = i == kCount - 1;
      const TxnId id = *a.IdForWrite();
      commits(id) ? a.Commit().IgnoreError() : a.Abort();
      if (i == kCount - 500) ASSERT_OK(storage_->Checkpoint());
      a.Begin();
    }
    unfinished = *b.IdForWrite();
  }
  Start();
  for (TxnId id = 1; id <= kCount; ++id)
    ASSERT_EQ(manager_->StateOf(id).committed(), commits(id)) << id;
  Session a(*manager_);
  EXPECT_GT(*a.IdForWrite(), unfinished);
  EXPECT_TRUE(manager_->StateOf(unfinished).aborted());
}

}  // namespace
}  // namespace tenon
