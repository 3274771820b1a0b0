// pg_stat_statements.
#include "tests/stats/stats_fixture.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Statements : public StatsFixture {
 protected:
  void SetUp() override {
    StatsFixture::SetUp();
    Restart({"--set=fsync=off,pg_stat_statements.track=top,pg_stat_statements.max=100"});
  }

  std::string Of(std::string_view query, std::string_view columns) {
    return Ask(Cat("SELECT (", columns, ") FROM pg_stat_statements WHERE query = $$", query, "$$"));
  }
};

TEST_F(Statements, AddsUpCallsThatDifferInLiterals) {
  Run("SELECT v FROM t WHERE id <= 3");
  Run("select v\nfrom t where id<=4 -- again");
  Run("SELECT 1; SELECT v FROM t WHERE id <= 5");
  EXPECT_EQ(session_->Run("SELECT v FROM t WHERE id <= 'x'", "").sqlstate, "22P02");
  EXPECT_EQ(Of("SELECT v FROM t WHERE id <= $1", "calls, rows"), "(3,12)");
  EXPECT_EQ(Of("SELECT $1", "calls, rows"), "(1,1)");
}

TEST_F(Statements, CountsEachRunOfAPreparedStatement) {
  constexpr char kSql[] = "UPDATE t SET v = 0 WHERE id = $1";
  PQclear(PQprepare(session_->raw(), "s", kSql, 0, nullptr));
  for (const char* id : {"1", "2", "999"})
    PQclear(PQexecPrepared(session_->raw(), "s", 1, &id, nullptr, nullptr, 0));
  EXPECT_EQ(Of("UPDATE t SET v = $2 WHERE id = $1", "calls, rows"), "(3,2)");
}

TEST_F(Statements, PercentilesTellTheSlowCallsFromTheRest) {
  for (int i = 0; i < 20; ++i) Run(Cat("SELECT pg_sleep(", i < 18 ? "0.001" : "0.1", ")"));
  EXPECT_EQ(Of("SELECT pg_sleep($1)",
               "min_exec_time >= 1, p50_exec_time BETWEEN min_exec_time AND p95_exec_time, "
               "p95_exec_time >= 93, p99_exec_time = max_exec_time, total_exec_time >= 218, "
               "stddev_exec_time > 0"),
            "(t,t,t,t,t,t)");
}

TEST_F(Statements, OnlyASuperuserTurnsItOff) {
  Run("SET pg_stat_statements.track = none");
  Run("TABLE t");
  EXPECT_EQ(Ask("SELECT count(*) FROM pg_stat_statements WHERE query = 'TABLE t'"), "0");
  EXPECT_EQ(session_->Run("SET pg_stat_statements.track = most", "").sqlstate, "22023");
  EXPECT_EQ(PgConnection(DsnOfAnn()).Run("SET pg_stat_statements.track = none", "").sqlstate,
            "42501");
}

TEST_F(Statements, AreBoundedAndTheFrequentOnesStay) {
  for (int i = 0; i < 600; ++i) {
    Run(Cat("SELECT 1 AS name", i));
    Run("TABLE t");
    if (i % 10 == 0) Run("SELECT pg_stat_force_next_flush()");
  }
  EXPECT_EQ(Ask("SELECT count(*) BETWEEN 90 AND 100 FROM pg_stat_statements"), "t");
  EXPECT_EQ(Of("TABLE t", "calls"), "600");
  EXPECT_EQ(Ask("SELECT dealloc >= 50 FROM pg_stat_statements_info"), "t");
}

TEST_F(Statements, ASessionWithVeryManyLosesNone) {
  Restart({"--set=fsync=off,pg_stat_statements.track=top"});
  Run("BEGIN");
  for (int i = 0; i < 600; ++i) Run(Cat("SELECT 1 AS name", i));
  EXPECT_EQ(Ask("SELECT sum(calls) FROM pg_stat_statements WHERE query ~ 'AS name'"), "600");
}

TEST_F(Statements, ARoleSeesOnlyItsOwnText) {
  Run("SELECT 1 AS plan_of_the_boss; SELECT pg_stat_force_next_flush()");
  PgConnection ann(DsnOfAnn());
  ann.Ask("TABLE t");
  EXPECT_EQ(ann.Ask("SELECT string_agg(DISTINCT (query, queryid IS NULL)::text, ' ') "
                    "FROM pg_stat_statements"),
            R"(("<insufficient privilege>",t) ("TABLE t",f))");
  EXPECT_EQ(Of("TABLE t", "userid::regrole"), "ann");
}

TEST_F(Statements, ResetTakesOneOrAll) {
  Run("TABLE t; SELECT 1");
  Run("SELECT pg_stat_statements_reset(0, 0, queryid) FROM pg_stat_statements "
      "WHERE query = 'TABLE t'");
  constexpr char kLeft[] =
      "SELECT count(*) FROM pg_stat_statements WHERE query IN ('TABLE t', 'SELECT $1')";
  EXPECT_EQ(Ask(kLeft), "1");
  Run("SELECT pg_stat_statements_reset()");
  EXPECT_EQ(Ask(kLeft), "0");
}

TEST_F(Statements, NoViewFileOrLogShowsAPassword) {
  PgConnection admin(server_.dsn());
  const std::string activity =
      Cat("SELECT query FROM pg_stat_activity WHERE pid = ", PQbackendPID(admin.raw()));
  for (const char* sql : {"ALTER ROLE ann PASSWORD 'hunter2'", "ALTER ROLE ann PASSWORD hunter2",
                          "ALTER ROLE nobody PASSWORD 'hunter2'"}) {
    admin.Ask(sql);
    EXPECT_THAT(Ask(activity), testing::EndsWith(" PASSWORD '********'"));
  }
  PQclear(PQprepare(admin.raw(), "s", "ALTER ROLE ann PASSWORD 'hunter2'", 0, nullptr));
  PQclear(PQexecPrepared(admin.raw(), "s", 0, nullptr, nullptr, nullptr, 0));
  EXPECT_EQ(Ask(activity), "ALTER ROLE ann PASSWORD '********'");
  EXPECT_EQ(admin.Ask("SELECT statement FROM pg_prepared_statements"),
            "ALTER ROLE ann PASSWORD '********'");
  EXPECT_EQ(admin.Ask("SELECT (query, calls) FROM pg_stat_statements WHERE query ~ '^ALTER'"),
            R"(("ALTER ROLE ann PASSWORD $1",2))");
  server_.Stop(SIGTERM);
  const std::string saved = ReadFile(server_.data_dir() / "plugins/pgstats");
  EXPECT_THAT(saved, HasSubstr("ALTER ROLE"));
  EXPECT_THAT(saved + server_.log(), Not(HasSubstr("hunter2")));
}

}  // namespace
}  // namespace tenon::test
