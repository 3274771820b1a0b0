// Which statements share a plan, as the server's own counter tells.
#include <optional>

#include "core/base/test_util.h"
#include "gtest/gtest.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

int PlansMade(const TestServer& server) {
  const std::string csv =
      RunProgram({BuiltFile("services/shell/tenon"), "--address=" + server.grpc_address(),
                  "--format=csv", "stats", "tenon_plan_cache_additions"})
          .out;
  return std::stoi(csv.substr(csv.rfind(',') + 1));
}

TEST(PlanCache, SessionsShareOnePlanAcrossLiterals) {
  TestServer server;
  ASSERT_OK(server.Start({"--set=autovacuum=off"}));
  PgConnection first(server.dsn());
  PgConnection second(server.dsn());
  first.Ask(
      "CREATE TABLE t (n int PRIMARY KEY, s text); INSERT INTO t SELECT i, 'v' || i FROM "
      "generate_series(1, 50) i");
  const int before = PlansMade(server);
  for (int n = 1; n <= 20; ++n) {
    EXPECT_EQ(
        (n % 2 == 0 ? first : second).Ask(Cat("SELECT s FROM t WHERE s <> 'w", n, "' AND n = ", n)),
        Cat('v', n));
  }
  EXPECT_EQ(PlansMade(server), before + 1);
  second.Ask("SET enable_indexscan = off");
  EXPECT_EQ(second.Ask("SELECT s FROM t WHERE s <> '' AND n = 3"), "v3");
  EXPECT_EQ(PlansMade(server), before + 2);
}

class PlanDependencies : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(server_.Start({"--set=autovacuum=off,fsync=off"}));
    reader_.emplace(server_.dsn());
    Change(
        "CREATE TABLE t (n int, s text); INSERT INTO t VALUES (1, 'one');"
        "CREATE TABLE p (k int) PARTITION BY LIST (k);"
        "CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1); INSERT INTO p VALUES (1)");
  }

  void Change(const std::string& sql) {
    EXPECT_EQ(PgConnection(server_.dsn()).Run(sql, "").message, "") << sql;
  }
  std::string Ask(const std::string& sql) { return reader_->Ask(sql); }
  std::string StateOf(const std::string& sql) { return reader_->Run(sql, "").sqlstate; }

  TestServer server_;
  std::optional<PgConnection> reader_;
};

TEST_F(PlanDependencies, OnlyAChangeOfWhatItReadRetiresAPlan) {
  const auto plans_made_after = [&](const std::string& change) {
    Change(change);
    const int before = PlansMade(server_);
    EXPECT_EQ(Ask("SELECT s FROM t WHERE n = 1"), "one");
    EXPECT_EQ(Ask("SELECT count(*) FROM p WHERE k = 1"), "1");
    return PlansMade(server_) - before;
  };
  EXPECT_EQ(plans_made_after("CREATE TABLE other (x int)"), 2);
  EXPECT_EQ(plans_made_after("CREATE INDEX ON other (x); ANALYZE other"), 0);
  EXPECT_EQ(plans_made_after("CREATE TEMP TABLE scratch (x int); CREATE ROLE ann"), 0);
  EXPECT_EQ(plans_made_after("DROP TABLE other"), 0);
  EXPECT_EQ(plans_made_after("ANALYZE t"), 1);
  EXPECT_EQ(plans_made_after("CREATE INDEX ON t (n)"), 1);
  EXPECT_EQ(plans_made_after("CREATE TABLE p2 PARTITION OF p FOR VALUES IN (2)"), 1);
}

TEST_F(PlanDependencies, ANewNameOrChildIsSeen) {
  EXPECT_EQ(Ask("SELECT count(*) FROM t"), "1");
  Change("CREATE TABLE heir () INHERITS (t); INSERT INTO heir VALUES (2, 'two')");
  EXPECT_EQ(Ask("SELECT count(*) FROM t"), "2");
  Change("CREATE SCHEMA postgres");
  EXPECT_EQ(Ask("SELECT count(*) FROM t"), "2");
  Change("CREATE TABLE postgres.t ()");
  EXPECT_EQ(Ask("SELECT count(*) FROM t"), "0");
  Change("ALTER SCHEMA postgres RENAME TO elsewhere");
  EXPECT_EQ(Ask("SELECT count(*) FROM t"), "2");
}

TEST_F(PlanDependencies, APrivilegeThatCameThroughARoleIsCheckedAgain) {
  Change("CREATE ROLE team; CREATE ROLE ann IN ROLE team; GRANT SELECT ON t TO team");
  Ask("SET ROLE ann");
  EXPECT_EQ(Ask("SELECT s FROM t"), "one");
  Change("REVOKE team FROM ann");
  EXPECT_EQ(StateOf("SELECT s FROM t"), "42501");
}

TEST_F(PlanDependencies, WritesObeyWhatWasAddedToOtherTables) {
  Change("ALTER TABLE t ADD UNIQUE (n)");
  EXPECT_EQ(StateOf("DELETE FROM t WHERE n = 2"), "");
  EXPECT_EQ(StateOf("INSERT INTO p VALUES (2)"), "23514");
  Change("CREATE TABLE r (n int REFERENCES t (n)); INSERT INTO r VALUES (1)");
  EXPECT_EQ(StateOf("DELETE FROM t WHERE n = 1"), "23503");
  EXPECT_EQ(StateOf("INSERT INTO p VALUES (1)"), "");
  Change("CREATE TABLE p2 PARTITION OF p DEFAULT; ALTER TABLE p1 ADD CHECK (k < 0) NOT VALID");
  EXPECT_EQ(StateOf("INSERT INTO p VALUES (2)"), "");
  EXPECT_EQ(StateOf("INSERT INTO p VALUES (1)"), "23514");
}

// Planning looks at a few partitions. The others have plans of their own, made as they are needed.
TEST_F(PlanDependencies, EachPartitionsPlanFollowsItsOwnChanges) {
  constexpr int kLast = 20;
  for (int k = 2; k <= kLast; ++k)
    Change(Cat("CREATE TABLE p", k, " PARTITION OF p FOR VALUES IN (", k, ")"));
  Change(Cat("ALTER TABLE p ADD v int; INSERT INTO p SELECT k, v FROM generate_series(2, ", kLast,
             ") k, generate_series(1, 2000) v"));
  for (int k = 2; k <= kLast; ++k) {
    const std::string query = Cat("SELECT count(*) FROM p WHERE v = 7 AND k = ", k);
    Change(Cat("CREATE INDEX by_v ON p", k, " (v)"));
    EXPECT_EQ(Ask(query), "1");
    Change(Cat("DROP INDEX by_v; INSERT INTO p VALUES (", k, ", 7)"));
    EXPECT_EQ(Ask(query), "2");
    Change(Cat("TRUNCATE p", k));
    EXPECT_EQ(Ask(query), "0");
  }
}

TEST_F(PlanDependencies, UncommittedChangesStayInTheirSession) {
  PgConnection writer(server_.dsn());
  EXPECT_EQ(writer.Ask("SELECT count(*) FROM t"), "1");
  writer.Ask("BEGIN; CREATE SCHEMA postgres; CREATE TABLE postgres.t ()");
  EXPECT_EQ(writer.Ask("SELECT count(*) FROM t"), "0");
  EXPECT_EQ(Ask("SELECT count(*) FROM t"), "1");
  writer.Ask("ROLLBACK");
  EXPECT_EQ(writer.Ask("SELECT count(*) FROM t"), "1");
}

}  // namespace
}  // namespace tenon::test
