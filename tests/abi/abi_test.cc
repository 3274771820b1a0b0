// Plugins that are loaded into a running daemon.
#include <csignal>
#include <filesystem>
#include <string>

#include "core/base/test_util.h"
#include "gmock/gmock.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;

class AbiTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(server_.Start());
    session_.emplace(server_.dsn());
  }

  Answer Load(const std::string& built, const std::string& name) {
    std::filesystem::copy_file(BuiltFile("tests/abi/" + built),
                               server_.plugin_dir() / (name + ".so"));
    return session_->Run("CREATE EXTENSION " + name, "");
  }
  std::string Ask(const std::string& sql) { return session_->Ask(sql); }

  // Whether `sql` gives true within ten seconds.
  bool BecomesTrue(const std::string& sql) {
    PgConnection watcher(server_.dsn());
    for (int attempt = 0; attempt < 200; ++attempt) {
      if (watcher.Ask(sql) == "t") return true;
      watcher.Ask("SELECT pg_sleep(0.05)");
    }
    return false;
  }

  TestServer server_;
  std::optional<PgConnection> session_;
};

TEST_F(AbiTest, FailedLoadNamesItsCauseAndLeavesNothing) {
  const std::pair<const char*, const char*> causes[] = {
      {"refuses", "not today"},    {"clash", "already exists"}, {"bad_signature", "no_such_type"},
      {"overlooks", "incomplete"}, {"newer", "ABI version 2"},  {"needy", "absent.so"},
  };
  for (const auto& [name, cause] : causes) {
    EXPECT_THAT(Load("faulty.so", name).message, HasSubstr(cause)) << name;
    EXPECT_EQ(Ask("SELECT left_behind()"), "ERROR 42883");
  }
  WriteFile(server_.plugin_dir() / "text.so",
            "This is no library, however long it goes on and on and on and on and on.");
  EXPECT_THAT(session_->Run("CREATE EXTENSION text", "").message, HasSubstr("invalid ELF header"));
  EXPECT_EQ(Ask("CREATE EXTENSION \"../plugins/expr\""), "ERROR 42602");
  EXPECT_EQ(Ask("SELECT md5('') <> ''"), "t");
}

TEST_F(AbiTest, CallsOtherPluginsAndStopsExceptions) {
  ASSERT_EQ(Load("probe.so", "probe").message, "");
  EXPECT_EQ(Ask("SELECT probe_shout(w) FROM (VALUES ('a'), (NULL), ('longer than twelve')) t(w)"),
            "A\nNULL\nLONGER THAN TWELVE");
  EXPECT_EQ(Ask("SELECT probe_throw()"), "ERROR XX000");
  EXPECT_EQ(Ask("SELECT 1"), "1");
}

TEST_F(AbiTest, ObservesStatementsAndTransactions) {
  ASSERT_EQ(Load("probe.so", "probe").message, "");
  session_.emplace(server_.dsn());
  Ask("SELECT 1");
  Ask("SELECT 1 / 0");
  Ask("BEGIN; SELECT 1; ROLLBACK");
  EXPECT_EQ(Ask("SELECT probe_observed()"), "1 2 22012");
}

TEST_F(AbiTest, SettingHasScopesAndACheck) {
  ASSERT_EQ(Load("probe.so", "probe").message, "");
  EXPECT_EQ(Ask("SET probe.mood = 'furious'"), "ERROR 22023");
  EXPECT_EQ(Ask("BEGIN; SET LOCAL probe.mood = 'glad'; SELECT probe_mood()"), "glad");
  EXPECT_EQ(Ask("COMMIT; SELECT probe_mood()"), "calm");
}

TEST_F(AbiTest, TimerEndsAStatementUnlessDisarmed) {
  ASSERT_EQ(Load("probe.so", "probe").message, "");
  EXPECT_EQ(Ask("SELECT probe_alarm(1000), pg_sleep(60)"), "ERROR P0001");
  EXPECT_EQ(Ask("SELECT probe_alarm(300000), probe_alarm(-1), pg_sleep(0.4)"), "t|t|");
}

TEST_F(AbiTest, ReleasesWhatATransactionStillHolds) {
  ASSERT_EQ(Load("probe.so", "probe").message, "");
  Ask("SELECT probe_hold(n, n % 2 = 1) FROM generate_series(0, 99) n");
  EXPECT_EQ(Ask("SELECT probe_released()"), "50");
  EXPECT_EQ(Ask("SELECT probe_hold(0, false), probe_throw()"), "ERROR XX000");
  EXPECT_EQ(Ask("SELECT probe_released()"), "51");
}

TEST_F(AbiTest, WorkerRunsUntilTheServerStops) {
  ASSERT_EQ(Load("probe.so", "probe").message, "");
  EXPECT_TRUE(BecomesTrue("SELECT probe_ticks() > 3"));
  EXPECT_EQ(server_.Stop(SIGTERM), 0);
}

TEST_F(AbiTest, IdleSessionPublishesItsCounters) {
  Ask("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)");
  Ask("SET enable_seqscan = off; DELETE FROM t WHERE id = 2");
  EXPECT_TRUE(
      BecomesTrue("SELECT (n_tup_ins, n_tup_del, idx_scan) = (3, 1, 1) FROM pg_stat_user_tables"));
}

}  // namespace
}  // namespace tenon::test
