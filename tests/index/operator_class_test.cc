// A method that works by operator class and raw values: see list_method.cc.
#include "core/base/test_util.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/index/forced_plans.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;

TEST(OperatorClassTest, ScanKeysRechecksDistancesAndOptions) {
  TestServer server;
  std::filesystem::copy(BuiltFile("tests/index/list_method.so"), server.plugin_dir());
  ASSERT_OK(server.Start());
  PgConnection session(server.dsn());
  ASSERT_EQ(
      session.Ask(
          "CREATE TABLE t (n int, s text); INSERT INTO t SELECT i FROM generate_series(1, 100) i;"
          "CREATE INDEX near ON t USING list (n) WITH (capacity = 101); INSERT INTO t VALUES "
          "(NULL), (500)"),
      "INSERT 0 2");
  const auto ask = [&](const ForcedPlan& plan, const std::string& sql) {
    EXPECT_THAT(AskWith(session, plan, "EXPLAIN " + sql), HasSubstr("near")) << sql;
    return AskWith(session, plan, sql);
  };
  for (const ForcedPlan& plan : {kIndex, kBitmap}) {
    EXPECT_EQ(ask(plan, "SELECT count(*), sum(n) FROM t WHERE n ~~~ 50"), "5|250");
    EXPECT_EQ(ask(plan, "SELECT count(*), sum(n) FROM t WHERE 50 ~~~ n"), "5|250");
    EXPECT_EQ(ask(plan, "SELECT count(*) FROM t WHERE n ~~~ 50 AND n ~~~ 53"), "2");
    EXPECT_EQ(ask(plan, "SELECT count(*) FROM t WHERE n ~~~ (SELECT NULL::int)"), "0");
  }
  EXPECT_EQ(ask(kIndex, "SELECT n FROM t WHERE n % 10 = 0 ORDER BY n <-> 400 LIMIT 3"),
            "500\n100\n90");

  EXPECT_EQ(session.Ask("INSERT INTO t VALUES (7)"), "ERROR 54000");
  session.Ask("DELETE FROM t WHERE n < 10");
  session.Ask("VACUUM t");
  EXPECT_EQ(session.Ask("INSERT INTO t VALUES (7)"), "INSERT 0 1");
  EXPECT_EQ(ask(kIndex, "SELECT n FROM t WHERE n ~~~ 5"), "7");

  EXPECT_EQ(session.Ask("CREATE INDEX ON t USING list (s)"), "ERROR 42704");
  EXPECT_EQ(session.Ask("CREATE INDEX ON t USING list (s near_ops)"), "ERROR 42804");
  EXPECT_EQ(session.Ask("CREATE INDEX ON t USING list (n) WITH (capacity = 501)"), "ERROR 22023");
  EXPECT_EQ(session.Ask("SELECT tenon_check_index('near')"), "ERROR 0A000");
}

TEST(OperatorClassTest, AnEstimatorNeedsNoIndexAndCannotBreakAQuery) {
  TestServer server;
  std::filesystem::copy(BuiltFile("tests/index/list_method.so"), server.plugin_dir());
  ASSERT_OK(server.Start());
  PgConnection session(server.dsn());
  ASSERT_EQ(session.Ask("CREATE TABLE t AS SELECT i % 50 AS n FROM generate_series(1, 1000) i;"
                        "ANALYZE t"),
            "ANALYZE");
  EXPECT_EQ(EstimatedRows(session, "SELECT * FROM t WHERE n ~~~ 7"), 100);
  EXPECT_EQ(EstimatedRows(session, "SELECT * FROM t WHERE 7 ~~~ n"), 100);
  EXPECT_EQ(EstimatedRows(session, "SELECT * FROM t WHERE n ~~~ 0"), 1000);
  EXPECT_EQ(EstimatedRows(session, "SELECT * FROM t WHERE n ~~~ (-1)"), 10);
  EXPECT_EQ(session.Ask("SELECT count(*) FROM t WHERE n ~~~ (-1)"), "40");
}

}  // namespace
}  // namespace tenon::test
