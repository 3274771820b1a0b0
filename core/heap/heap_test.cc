#include "core/heap/heap.h"

#include <atomic>
#include <future>
#include <thread>

#include "core/base/test_util.h"
#include "core/heap/heap_check.h"
#include "core/heap/test_table.h"
#include "core/heap/vacuum.h"
#include "gmock/gmock.h"

namespace tenon {
namespace {

using Contents = TestTable::Contents;
using testing::ElementsAre;
using testing::IsEmpty;

class HeapTest : public testing::Test {
 protected:
  RowId Put(int32_t key, const TestTable::Text& text) {
    const RowId id = *table_.Insert(a_.Begin(), key, text);
    EXPECT_OK(a_.transaction.Commit());
    return id;
  }
  Contents Committed() {
    TestSession session(*store_);
    return *table_.Scan(session.Begin());
  }
  VacuumResult Vacuum(VacuumOptions options = {}) {
    TestSession session(*store_);
    options.try_lock_exclusively = [] { return true; };
    return *VacuumHeap(session.Begin(), *table_.heap, options);
  }
  RowOutcome::Kind TryLock(Transaction& transaction, RowId row, RowLockMode mode) {
    return table_.Writer(transaction).Lock(row, mode, /*wait=*/false)->kind;
  }
  std::vector<std::string> Faults() {
    std::vector<std::string> faults;
    CheckHeap(*table_.heap, table_.layout, faults);
    return faults;
  }

  TestStore store_;
  TestTable table_{*store_->OpenHeap(DataStore::kRootHeap)};
  TestSession a_{*store_};
  TestSession b_{*store_};
};

TEST_F(HeapTest, ValuesOfEverySizeComeBack) {
  Contents expected = {{-1, std::nullopt}, {-2, std::string(1 << 20, 'a')}};
  for (int size = 0; size < 20; ++size) expected[size] = Noise(size);
  for (const int size : {1990, 2100, 8136, 8137, 100'000}) expected[size] = Noise(size);
  expected[-3] = Noise(30'000) + std::string(100'000, 'b');
  for (const auto& [key, text] : expected) Put(key, text);
  EXPECT_EQ(Committed(), expected);
  EXPECT_THAT(Faults(), IsEmpty());
}

TEST_F(HeapTest, BatchesAreBoundedInRowsAndBytes) {
  for (int key = 0; key < 6; ++key) Put(key, std::string(600'000, 'x'));
  HeapReader reader = table_.Reader(a_.Begin().snapshot());
  reader.StartScan();
  EXPECT_EQ(*reader.Next(1), 1);
  EXPECT_EQ(*reader.Next(), 2);
  EXPECT_EQ(*reader.Next(), 2);
  EXPECT_EQ(*reader.Next(), 1);
  EXPECT_EQ(ValueAt<int32_t>(reader.column(0), 0), 5);
  EXPECT_EQ(*reader.Next(), 0);
}

TEST_F(HeapTest, LateColumnsAreDecodedForChosenRows) {
  for (int key = 0; key < 300; ++key) Put(key, Noise(key));
  HeapReader reader = table_.Reader(a_.Begin().snapshot());
  reader.DeferColumnsFrom(1);
  reader.StartScan();
  ASSERT_EQ(*reader.Next(), 300);
  const uint16_t chosen[] = {3, 4, 299};
  ASSERT_OK(reader.DecodeLate({chosen, 3}));
  for (const uint16_t row : chosen) {
    EXPECT_EQ(TestTable::TextAt(reader, row), Noise(ValueAt<int32_t>(reader.column(0), row)));
  }
}

TEST_F(HeapTest, AddedColumnsReadAsTheirMissingValueInAVeryWideTable) {
  const RowId old_row = Put(1, "one");
  std::vector<HeapColumn> columns = {{4}, {kVariableWidth}};
  columns.resize(1599, {8});
  columns.push_back({8, Value::Of(int64_t{7})});
  const RowLayout wide(columns);
  const Constant nine(8, Value::Of(int64_t{9}));
  std::vector<const Vector*> changes(wide.size());
  changes[1500] = &nine;
  const RowId versions[] = {
      old_row, HeapWriter(a_.Begin(), *table_.heap, wide).Update(old_row, changes, 0)->row};
  const uint8_t widths[] = {kVariableWidth, 8, 8};
  const uint16_t wanted[] = {1, 1500, 1599};
  HeapReader reader(widths);
  reader.Bind(*table_.heap, wide, wanted, {});
  ASSERT_OK(reader.FetchVersions(versions));
  EXPECT_TRUE(IsNull(reader.column(1), 0));
  EXPECT_EQ(ValueAt<int64_t>(reader.column(1), 1), 9);
  for (const uint32_t row : {0, 1}) {
    EXPECT_EQ(RawAt(reader.column(0), row), "one");
    EXPECT_EQ(ValueAt<int64_t>(reader.column(2), row), 7);
  }
}

TEST_F(HeapTest, SnapshotsSeeTheirOwnTime) {
  const RowId row = Put(1, "old");
  Transaction& reader = b_.Begin(Isolation::kRepeatableRead);
  Transaction& writer = a_.Begin();
  const HeldSnapshot cursor = writer.Hold(writer.snapshot());
  ASSERT_OK(table_.SetText(writer, row, "new"));
  EXPECT_EQ(table_.SetText(writer, row, "again")->kind, RowOutcome::kSelfModified);
  const size_t savepoint = writer.DefineSavepoint();
  ASSERT_OK(table_.Insert(writer, 2, "undone"));
  writer.RollbackTo(savepoint);
  EXPECT_EQ(*table_.Scan(writer), (Contents{{1, "new"}}));
  EXPECT_EQ(*table_.heap->FindVisibleVersion(cursor.get(), row), row);
  EXPECT_EQ(Committed(), (Contents{{1, "old"}}));
  ASSERT_OK(writer.Commit());
  EXPECT_EQ(Vacuum().unremovable_rows, 1);
  EXPECT_EQ(*table_.Scan(reader), (Contents{{1, "old"}}));
  EXPECT_EQ(table_.SetText(reader, row, "late")->kind, RowOutcome::kUpdated);
}

TEST_F(HeapTest, HotRowStaysOnItsPageAndUnderItsFirstId) {
  const RowId root = Put(1, "0");
  RowId version = root;
  for (int i = 1; i <= 2000; ++i) {
    const RowOutcome outcome = *table_.SetText(a_.Begin(), version, Cat(i));
    ASSERT_TRUE(outcome.same_chain);
    i % 7 == 0 ? a_.transaction.Abort() : a_.transaction.Commit().IgnoreError();
    if (i % 7 != 0) version = outcome.row;
  }
  EXPECT_EQ(table_.heap->page_count(), 1);
  HeapReader reader = table_.Reader(a_.Begin().snapshot());
  ASSERT_EQ(reader.Fetch({&root, 1})->rows, 1);
  EXPECT_EQ(TestTable::TextAt(reader, 0), "2000");
  reader.StartIndexBuildScan();
  ASSERT_EQ(*reader.Next(), 1);
  EXPECT_EQ(ValueAt<RowId>(reader.row_ids(), 0), root);
  EXPECT_THAT(Faults(), IsEmpty());
}

TEST_F(HeapTest, ReadingWritesNothing) {
  for (int key = 0; key < 500; ++key) Put(key, "text");
  ASSERT_OK(store_->storage().Checkpoint());
  const uint64_t records = store_->storage().statistics().wal_records;
  EXPECT_EQ(Committed().size(), 500);
  EXPECT_EQ(store_->storage().statistics().dirty_pages, 0);
  EXPECT_EQ(store_->storage().statistics().wal_records, records);
}

TEST_F(HeapTest, RowLockStrengthsConflictAsInPostgres) {
  const RowId row = Put(1, "");
  std::string conflicts;
  for (int held = 0; held < 4; ++held) {
    for (int wanted = 0; wanted < 4; ++wanted) {
      ASSERT_EQ(TryLock(a_.Begin(), row, RowLockMode(held)), RowOutcome::kDone);
      conflicts += TryLock(b_.Begin(), row, RowLockMode(wanted)) == RowOutcome::kDone ? '.' : 'X';
      a_.transaction.Abort();
      b_.transaction.Abort();
    }
  }
  EXPECT_EQ(conflicts, "...X..XX.XXXXXXX");
}

TEST_F(HeapTest, KeyShareLockFollowsUpdatesMadeBeforeAndAfterIt) {
  const RowId first = Put(1, "");
  const RowId second = table_.SetText(a_.Begin(), first, "pending")->row;
  ASSERT_EQ(TryLock(b_.Begin(), first, RowLockMode::kKeyShare), RowOutcome::kDone);
  const RowId third = table_.SetText(a_.transaction, second, Noise(5000))->row;
  ASSERT_OK(a_.transaction.Commit());
  a_.transaction.options().lock_timeout = std::chrono::milliseconds(1);
  EXPECT_EQ(SqlStateOf(table_.SetKey(a_.Begin(), third, 2)), "55P03");
  b_.transaction.Abort();
  EXPECT_TRUE(table_.SetKey(a_.transaction, third, 2)->key_changed);
}

TEST_F(HeapTest, EntryStatusTracksItsWriters) {
  const auto status = [&](RowId row) { return table_.heap->CheckEntry(b_.transaction, row)->kind; };
  const RowId row = *table_.Insert(a_.Begin(), 1, "");
  EXPECT_EQ(status(row), EntryStatus::kInDoubt);
  ASSERT_OK(a_.transaction.Commit());
  EXPECT_EQ(status(row), EntryStatus::kLive);
  ASSERT_OK(table_.Writer(a_.Begin()).Delete(row));
  EXPECT_EQ(status(row), EntryStatus::kInDoubt);
  ASSERT_OK(a_.transaction.Commit());
  EXPECT_EQ(status(row), EntryStatus::kDeleted);
  store_->transactions().RefreshHorizon();
  EXPECT_EQ(status(row), EntryStatus::kDead);
}

TEST_F(HeapTest, RetractingARowEndsTheWaitForIt) {
  const RowId row = *table_.Insert(a_.Begin(), 1, "");
  const EntryStatus status = *table_.heap->CheckEntry(b_.Begin(), row);
  auto wait = std::async(std::launch::async,
                         [&] { return table_.heap->AwaitEntry(b_.transaction, status); });
  while (store_->transactions().ListLocks().empty()) std::this_thread::yield();
  EXPECT_OK(table_.Writer(a_.transaction).Retract(row));
  EXPECT_OK(wait.get());
  EXPECT_EQ(table_.heap->CheckEntry(b_.transaction, row)->kind, EntryStatus::kDead);
}

TEST_F(HeapTest, VacuumFreesSlotsAfterIndexEntriesAndCutsEmptyPages) {
  const RowId kept = Put(1, Noise(20'000));
  const RowId gone = Put(2, Noise(50'000));
  ASSERT_OK(table_.Writer(a_.Begin()).Delete(gone));
  const RowId moved = table_.SetKey(a_.transaction, kept, 3)->row;
  ASSERT_OK(a_.transaction.Commit());
  const PageNumber pages_before = table_.heap->large_value_page_count();
  std::vector<RowId> removed;
  const VacuumResult result = Vacuum({.remove_index_entries = [&](std::span<const RowId> dead) {
    removed.assign(dead.begin(), dead.end());
    return OkStatus();
  }});
  EXPECT_EQ(result.live_rows, 1);
  EXPECT_THAT(removed, ElementsAre(kept, gone));
  EXPECT_LT(table_.heap->large_value_page_count(), pages_before / 2);
  EXPECT_EQ(Committed(), (Contents{{3, Noise(20'000)}}));
  EXPECT_TRUE(table_.heap->IsAllVisible(PageOf(moved)));
  EXPECT_EQ(Put(4, ""), kept);
  EXPECT_FALSE(table_.heap->IsAllVisible(PageOf(moved)));
}

TEST_F(HeapTest, CopyKeepsWhatOlderSnapshotsSee) {
  const RowId row = Put(1, Noise(9000));
  Transaction& old = b_.Begin(Isolation::kRepeatableRead);
  ASSERT_OK(table_.SetText(a_.Begin(), row, "new"));
  ASSERT_OK(a_.transaction.Commit());
  const TestTable copy{*store_->CreateHeap(a_.Begin())};
  EXPECT_EQ(*CopyHeap(a_.transaction, *table_.heap, table_.layout, {false, false}, *copy.heap), 1);
  EXPECT_EQ(*copy.Scan(a_.transaction), (Contents{{1, "new"}}));
  EXPECT_EQ(*copy.Scan(old), (Contents{{1, Noise(9000)}}));
}

// Writers move units between rows whose text length is their balance, beside vacuum and readers.
TEST_F(HeapTest, ConcurrentTransfersKeepTheTotal) {
  constexpr int kRows = 20;
  constexpr size_t kBalance = 300;
  for (int key = 0; key < kRows; ++key) Put(key, std::string(kBalance, 'x'));
  const auto transfer = [&](Transaction& transaction, std::minstd_rand& random) -> Status {
    std::map<int32_t, RowId> ids;
    ASSIGN_OR_RETURN(const Contents rows, table_.Scan(transaction, &ids));
    size_t total = 0;
    for (const auto& [key, text] : rows) total += text->size();
    EXPECT_EQ(total, kRows * kBalance);
    const int32_t low = static_cast<int32_t>(random() % (kRows - 1));
    for (const int32_t key : {low, low + 1}) {
      const std::string text(rows.at(key)->size() + (key == low ? 1 : -1), 'x');
      ASSIGN_OR_RETURN(const RowOutcome outcome, table_.SetText(transaction, ids[key], text));
      if (outcome.kind != RowOutcome::kDone) return OkStatus();
    }
    return transaction.Commit();
  };
  std::vector<std::thread> threads;
  for (uint32_t seed = 1; seed <= 4; ++seed) {
    threads.emplace_back([&, seed] {
      TestSession session(*store_);
      std::minstd_rand random(seed);
      for (int step = 0; step < 400; ++step) {
        Transaction& transaction = session.Begin();
        EXPECT_OK(seed == 1 && step % 10 == 0 ? VacuumHeap(transaction, *table_.heap, {}).status()
                                              : transfer(transaction, random));
        transaction.Abort();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_NE(Committed().at(0)->size(), kBalance);
  EXPECT_THAT(Faults(), IsEmpty());
}

TEST(HeapMapsTest, MapsSurviveACleanStopAndHealAfterACrash) {
  TestStore store;
  const auto table = [&] { return TestTable{*store->OpenHeap(DataStore::kRootHeap)}; };
  RowId row = kNoRow;
  {
    TestSession session(*store);
    row = *table().Insert(session.Begin(), 1, "");
    ASSERT_OK(session.transaction.Commit());
    ASSERT_OK(VacuumHeap(session.Begin(), *table().heap, {}));
  }
  store.Restart();
  EXPECT_TRUE(table().heap->IsAllVisible(0));
  {
    TestSession session(*store);
    ASSERT_OK(session.Begin().IdForWrite());
    ASSERT_OK(session.transaction.Commit());
  }
  store.LosePowerAndRecover();
  EXPECT_FALSE(table().heap->IsAllVisible(0));
  EXPECT_FALSE(table().heap->activity().maps_complete);
  const TestTable recovered = table();
  TestSession session(*store);
  ASSERT_OK(recovered.Reader(session.Begin().snapshot()).Fetch({&row, 1}));
  EXPECT_TRUE(recovered.heap->IsAllVisible(0));
}

}  // namespace
}  // namespace tenon
