// Which statements share a plan, as the server's own counter tells.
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

}  // namespace
}  // namespace tenon::test
