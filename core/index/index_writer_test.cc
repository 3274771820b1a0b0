// Unique checks, and the waits that go with them.
#include <atomic>
#include <thread>

#include "core/base/test_util.h"
#include "core/index/test_index.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

using Keys = std::vector<std::string>;

class UniqueIndexTest : public testing::Test {
 protected:
  Status Commit(const Keys& keys) {
    client_.Begin();
    const Status inserted = client_.Insert(keys).status();
    if (inserted.ok()) return client_.Commit();
    client_.Abort();
    return inserted;
  }

  // What inserting "a" gives when `other` ends its transaction while the insert waits.
  std::string InsertBeside(IndexClient& other, bool other_commits) {
    Status outcome;
    std::thread waiter([&] { outcome = Commit({"a"}); });
    const auto is_waiting = [](const LockReport& lock) { return !lock.granted; };
    for (std::vector<LockReport> locks; std::none_of(locks.begin(), locks.end(), is_waiting);) {
      std::this_thread::yield();
      locks = index_.store()->transactions().ListLocks();
    }
    if (other_commits) {
      EXPECT_OK(other.Commit());
    } else {
      other.Abort();
    }
    waiter.join();
    return SqlStateOf(outcome);
  }

  TestIndex index_{{.unique = true}};
  IndexClient client_{index_};
};

TEST_F(UniqueIndexTest, ADuplicateNamesItsKey) {
  ASSERT_OK(Commit({"a", "b"}));
  const Report error = ReportOf(Commit({"c", "b"}));
  EXPECT_EQ(error.sqlstate, "23505");
  EXPECT_EQ(error.detail, "Key (k)=(b) already exists.");
  EXPECT_EQ(error.constraint, "tested");
  EXPECT_EQ(SqlStateOf(Commit({"x", "y", "y"})), "23505");
  EXPECT_OK(Commit({"c", "y"}));
}

TEST_F(UniqueIndexTest, ABuildFindsDuplicates) {
  client_.Begin();
  ASSERT_OK(client_.Insert(Keys{"b", "a", "b"}, /*indexed=*/false));
  EXPECT_EQ(ReportOf(client_.Rebuild()).detail, "Key (k)=(b) is duplicated.");
}

TEST_F(UniqueIndexTest, WaitsForAnInserterAndForADeleter) {
  IndexClient other(index_);
  other.Begin();
  ASSERT_OK(other.Insert(Keys{"a"}));
  EXPECT_EQ(InsertBeside(other, /*other_commits=*/false), "ok");

  for (const bool commits : {false, true}) {
    other.Begin();
    ASSERT_OK(other.Delete(other.Find("a", "a").value().at(0).second));
    EXPECT_EQ(InsertBeside(other, commits), commits ? "ok" : "23505");
  }
}

TEST_F(UniqueIndexTest, FindsALiveRowAmongVersionsThatFillSeveralLeaves) {
  IndexClient old_snapshot(index_);
  old_snapshot.Begin(Isolation::kRepeatableRead);
  ASSERT_OK(old_snapshot.ReadTable());
  const Keys key = {std::string(2500, 'k')};
  client_.Begin();
  for (int version = 0; version < 1100; ++version) {
    ASSERT_OK_AND_ASSIGN(const std::vector<RowId> rows, client_.Insert(key));
    ASSERT_OK(client_.Delete(rows[0]));
  }
  ASSERT_OK(client_.Insert(key));
  ASSERT_OK(client_.Commit());
  ASSERT_GT(client_.index_pages(), 2U);
  EXPECT_EQ(SqlStateOf(Commit(key)), "23505");
}

TEST_F(UniqueIndexTest, OfRacingInsertersExactlyOneWins) {
  constexpr int kKeys = 600;
  std::atomic<int> wins = 0;
  const auto race = [&] {
    IndexClient client(index_);
    for (int key = 0; key < kKeys; ++key) {
      client.Begin();
      const auto inserted =
          client.Insert(Keys{Cat(NumberKey(key * 7919 % kKeys), std::string(90, 'x'))});
      if (inserted.ok() && client.Commit().ok()) {
        ++wins;
      } else {
        EXPECT_EQ(SqlStateOf(inserted), "23505");
        client.Abort();
      }
    }
  };
  std::thread threads[] = {std::thread(race), std::thread(race), std::thread(race)};
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(wins, kKeys);
}

}  // namespace
}  // namespace tenon
