// An UPDATE may go past a commit that only waits for the disk. These tests hold the disk's syncs
// back, and check that nothing of that commit gets out meanwhile, and that none is lost.
#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "core/base/test_util.h"
#include "tests/storage/embedded_server.h"

namespace tenon::test {
namespace {

constexpr char kBump[] = "UPDATE t SET v = v + 1 WHERE id = 1";

std::future<std::string> Send(EmbeddedSession& session, const std::string& sql) {
  return std::async(std::launch::async, [&session, sql] { return session.Ask(sql); });
}

class OvertakingTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(first_.Ask("CREATE TABLE t (id int PRIMARY KEY, v int CHECK (v < 100), u int UNIQUE);"
                         "CREATE TABLE notes (n int)"),
              "");
  }
  void TearDown() override { disk_.HoldSyncs(false); }

  // Leaves a commit in the log, but not durable, that takes row 1 from 10 to 20.
  void BeginCommit() {
    ASSERT_EQ(first_.Ask("TRUNCATE t; INSERT INTO t VALUES (1, 10), (2, 10)"), "");
    ASSERT_EQ(first_.Ask("BEGIN; UPDATE t SET v = 20"), "");
    disk_.HoldSyncs(true);
    commit_ = Send(first_, "COMMIT");
    ASSERT_EQ(probe_.Ask("BEGIN; UPDATE t SET v = 0 WHERE id = 2"), "");
  }
  void EndCommit() {
    disk_.HoldSyncs(false);
    EXPECT_EQ(commit_.get(), "");
    probe_.Ask("ROLLBACK");
  }

  // The answer to `sql`, which must not come before the commit is durable.
  std::string AnswerAfterSync(const std::string& sql) {
    BeginCommit();
    std::future<std::string> answer = Send(second_, "BEGIN; " + sql);
    EXPECT_EQ(answer.wait_for(std::chrono::milliseconds(30)), std::future_status::timeout) << sql;
    EndCommit();
    std::string text = answer.get();
    second_.Ask("ROLLBACK");
    return text;
  }

  MemoryFileSystem disk_;
  const std::unique_ptr<Database> database_ = OpenInMemory(disk_);
  EmbeddedSession first_{*database_};
  EmbeddedSession second_{*database_};
  EmbeddedSession probe_{*database_};
  std::future<std::string> commit_;
};

TEST_F(OvertakingTest, UpdateAndBlindInsertGoOnWhileReadersSeeTheOldRow) {
  constexpr char kNote[] = "INSERT INTO notes VALUES (1)";
  ASSERT_EQ(second_.Ask(kNote), "");
  ASSERT_EQ(second_.Ask(kNote), "");  // Now its plan is cached.
  ASSERT_EQ(first_.Ask("INSERT INTO t VALUES (1, 10), (2, 10)"), "");
  ASSERT_EQ(first_.Ask("BEGIN; UPDATE t SET v = 20"), "");
  disk_.HoldSyncs(true);
  commit_ = Send(first_, "COMMIT");
  EXPECT_EQ(second_.Ask(Cat("BEGIN; ", kBump)), "");
  EXPECT_EQ(second_.Ask(kNote), "");
  EXPECT_EQ(probe_.Ask("SELECT sum(v)::text FROM t"), "20");
  std::future<std::string> second_commit = Send(second_, "COMMIT");
  EndCommit();
  EXPECT_EQ(second_commit.get(), "");
  EXPECT_EQ(probe_.Ask("SELECT sum(v)::text FROM t"), "41");
}

TEST_F(OvertakingTest, WhateverCouldTellOfTheCommitWaitsForIt) {
  EXPECT_EQ(AnswerAfterSync(Cat(kBump, " RETURNING v::text")), "21");
  EXPECT_EQ(AnswerAfterSync(Cat(kBump, "; SELECT string_agg(v::text, ' ' ORDER BY id) FROM t")),
            "21 20");
  EXPECT_EQ(AnswerAfterSync(Cat(kBump, "; INSERT INTO notes SELECT v FROM t")), "");
  EXPECT_EQ(AnswerAfterSync(Cat(kBump, "; INSERT INTO notes VALUES ((SELECT max(v) FROM t))")), "");
  EXPECT_EQ(AnswerAfterSync(Cat(kBump, " AND v = 10")), "");
  EXPECT_EQ(AnswerAfterSync("UPDATE t SET v = v + 85 WHERE id = 1"), "ERROR 23514");
  EXPECT_EQ(AnswerAfterSync("UPDATE t SET u = v WHERE id = 1"), "");
  EXPECT_EQ(AnswerAfterSync("DELETE FROM t WHERE id = 1"), "");
  EXPECT_EQ(AnswerAfterSync("SELECT v::text FROM t WHERE id = 1 FOR SHARE"), "20");
  EXPECT_EQ(AnswerAfterSync(Cat("SET LOCAL synchronous_commit = off; ", kBump, "; COMMIT")), "");
}

TEST(OvertakingPowerLossTest, HotRowAgreesWithTheCommitsThatSurvive) {
  for (int seed = 1; seed <= 6; ++seed) {
    MemoryFileSystem disk;
    auto database = OpenInMemory(disk);
    ASSERT_EQ(EmbeddedSession(*database).Ask(
                  "CREATE TABLE t AS SELECT 1 id, 0 v; CREATE TABLE notes (n int)"),
              "");
    disk.FailOperation(int64_t{seed} * 41, /*lasting=*/true);
    std::atomic<int> acknowledged = 0;
    const auto write = [&] {
      EmbeddedSession session(*database);
      while (session.Ask(Cat(kBump, "; INSERT INTO notes VALUES (1)")).empty()) ++acknowledged;
    };
    std::thread writers[] = {std::thread(write), std::thread(write), std::thread(write)};
    for (std::thread& writer : writers) writer.join();
    database.reset();
    disk.LosePower(seed);
    database = OpenInMemory(disk);
    EmbeddedSession session(*database);
    const std::string count = session.Ask("SELECT count(*)::text FROM notes");
    EXPECT_EQ(session.Ask("SELECT string_agg(v::text, ' ') FROM t"), count);
    EXPECT_GE(std::stoi(count), acknowledged);
    EXPECT_LE(std::stoi(count), acknowledged + std::size(writers));
  }
}

}  // namespace
}  // namespace tenon::test
