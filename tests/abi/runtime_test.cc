// The runtime table, as the probe plugin uses it.
#include "tests/abi/plugin_fixture.h"

namespace tenon::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Runtime : public PluginFixture {
 protected:
  void SetUp() override {
    Start();
    Load(TestPlugin("probe"));
  }
};

TEST_F(Runtime, ObservesStatementsAndTransactions) {
  session_.emplace(server_.dsn());
  Ask("SELECT 1");
  Ask("SELECT 1 / 0");
  Ask("BEGIN; SELECT 1; ROLLBACK");
  EXPECT_EQ(Ask("SELECT probe_observed()"), "1 2 22012");
}

TEST_F(Runtime, SettingHasScopesAndACheck) {
  EXPECT_EQ(Ask("SET probe.mood = 'furious'"), "ERROR 22023");
  EXPECT_EQ(Ask("BEGIN; SET LOCAL probe.mood = 'glad'; SELECT probe_mood()"), "glad");
  EXPECT_EQ(Ask("COMMIT; SELECT probe_mood()"), "calm");
}

TEST_F(Runtime, TimerEndsAStatementUnlessDisarmed) {
  EXPECT_EQ(Ask("SELECT probe_alarm(1000), pg_sleep(60)"), "ERROR P0001");
  EXPECT_EQ(Ask("SELECT probe_alarm(300000), probe_alarm(-1), pg_sleep(0.4)"), "t|t|");
}

TEST_F(Runtime, ReleasesWhatATransactionStillHolds) {
  Ask("SELECT probe_hold(n, n % 2 = 1) FROM generate_series(0, 99) n");
  EXPECT_EQ(Ask("SELECT probe_released()"), "50");
  EXPECT_EQ(Ask("SELECT probe_hold(0, false), probe_throw()"), "ERROR XX000");
  EXPECT_EQ(Ask("SELECT probe_released()"), "51");
}

TEST_F(Runtime, ReportsWhatACommitFindsLeaked) {
  const ProgramResult result = Shell({"-c", "SELECT probe_hold(7, false)"});
  EXPECT_THAT(result.err, AllOf(HasSubstr("WARNING"), HasSubstr("token")));
  EXPECT_EQ(Shell({"-c", "SELECT probe_hold(7, true)"}).err, "");
}

TEST_F(Runtime, ReportsWhatAFailedCallLeaked) {
  for (const std::string before : {"", "BEGIN; SAVEPOINT s; "}) {
    const ProgramResult result =
        Shell({"-c", before + "SELECT probe_hold(7, false), probe_throw()"});
    EXPECT_THAT(result.err, AllOf(HasSubstr("not released: token 7"), HasSubstr("thrown")));
  }
}

TEST_F(Runtime, ExceptionStopsAtTheWrapper) {
  EXPECT_THAT(ErrorOf("SELECT probe_throw()"),
              AllOf(HasSubstr("XX000"), HasSubstr("threw an exception"), HasSubstr("thrown")));
  EXPECT_EQ(Ask("SELECT 1"), "1");
}

TEST_F(Runtime, FunctionRunsInATransactionAndAWorkerInNone) {
  EXPECT_TRUE(BecomesTrue("SELECT probe_ticks() > 0 AND probe_in_transaction()"));
}

TEST_F(Runtime, LatchedViewHoldsUntilAChangeAndDamageNamesItsPage) {
  EXPECT_THAT(ErrorOf("CREATE TABLE t (n int); CREATE INDEX i ON t USING cracked (n)"),
              AllOf(HasSubstr("XX002"), HasSubstr("page 0"), HasSubstr("valid 1, then 0")));
}

TEST_F(Runtime, WorkerRunsUntilTheServerStops) {
  EXPECT_TRUE(BecomesTrue("SELECT probe_ticks() > 3"));
  EXPECT_EQ(server_.Stop(SIGTERM), 0);
}

TEST_F(Runtime, IdleSessionPublishesItsCounters) {
  Ask("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)");
  Ask("SET enable_seqscan = off; DELETE FROM t WHERE id = 2");
  EXPECT_TRUE(
      BecomesTrue("SELECT (n_tup_ins, n_tup_del, idx_scan) = (3, 1, 1) FROM pg_stat_user_tables"));
}

}  // namespace
}  // namespace tenon::test
