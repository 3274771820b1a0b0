// The example hash index in a real daemon.
#include <atomic>
#include <csignal>
#include <thread>

#include "core/base/test_util.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/index/forced_plans.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;

class HashExampleTest : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::copy(BuiltFile("plugins/examples/hash/hash.so"), server_.plugin_dir());
    ASSERT_OK(server_.Start());
    ASSERT_EQ(PgConnection(server_.dsn())
                  .Ask("CREATE TABLE t (k text, n int); CREATE INDEX by_hash ON t USING hash (k)"),
              "CREATE INDEX");
  }

  TestServer server_;
};

TEST_F(HashExampleTest, AnswersQueriesAndRefusesWhatItCannotDo) {
  PgConnection session(server_.dsn());
  session.Ask(
      "INSERT INTO t SELECT 'key' || i % 3000, i FROM generate_series(1, 6000) i;"
      "INSERT INTO t VALUES (repeat('long', 5000), 0), (NULL, 0)");
  session.Ask("ANALYZE t");
  const std::string query = "SELECT sum(n) FROM t WHERE k IN ('key7', 'key8', 'absent')";
  EXPECT_THAT(session.Ask("EXPLAIN " + query), HasSubstr("by_hash"));
  for (const ForcedPlan& plan : {kIndex, kBitmap}) {
    EXPECT_EQ(AskWith(session, plan, query), "6030");
    EXPECT_EQ(AskWith(session, plan, "SELECT n FROM t WHERE k = repeat('long', 5000)"), "0");
  }
  EXPECT_EQ(session.Ask("CREATE UNIQUE INDEX ON t USING hash (n)"), "ERROR 0A000");
  EXPECT_EQ(session.Ask("CREATE INDEX ON t USING hash (k, n)"), "ERROR 0A000");
  EXPECT_EQ(session.Ask("CREATE INDEX ON t USING hash (k DESC)"), "ERROR 0A000");
}

TEST_F(HashExampleTest, KeepsEveryCommitThroughAKillDuringSplits) {
  constexpr int kRowsPerCommit = 200;
  std::atomic<int> commits = 0;
  std::thread writer([&] {
    PgConnection session(server_.dsn());
    while (session.Ask(Cat("INSERT INTO t SELECT i::text, i FROM generate_series(",
                           commits * kRowsPerCommit + 1, ", ", (commits + 1) * kRowsPerCommit,
                           ") i")) == Cat("INSERT 0 ", kRowsPerCommit)) {
      ++commits;
    }
    if (commits < 30) commits = -1;
  });
  while (commits >= 0 && commits < 30) std::this_thread::yield();
  server_.Stop(SIGKILL);
  writer.join();
  ASSERT_GT(commits, 0);

  ASSERT_OK(server_.Start());
  PgConnection session(server_.dsn());
  const int rows = commits * kRowsPerCommit;
  const std::string lookups = Cat(
      "SELECT count((SELECT n FROM t WHERE k = i::text)) FROM generate_series(1, ", rows, ") i");
  EXPECT_THAT(AskWith(session, kIndex, "EXPLAIN " + lookups), HasSubstr("by_hash"));
  EXPECT_EQ(AskWith(session, kIndex, lookups), Cat(rows));
  EXPECT_GE(std::stoi(session.Ask("SELECT tenon_check_index('by_hash')")), rows);
}

TEST_F(HashExampleTest, WithoutThePluginTheServerStartsAndWritesNameIt) {
  server_.Stop(SIGTERM);
  std::filesystem::remove(server_.plugin_dir() / "hash.so");
  ASSERT_OK(server_.Start());
  EXPECT_THAT(PgConnection(server_.dsn()).Run("INSERT INTO t VALUES ('a', 1)", "").message,
              HasSubstr("\"hash\""));
}

}  // namespace
}  // namespace tenon::test
