// Every way of reading through an index gives what a sequential scan gives, for seeded random
// conditions on a table that has dead rows, NULLs, and pages that are and are not all-visible.
#include <atomic>
#include <random>
#include <thread>

#include "core/base/test_util.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/index/forced_plans.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class AccessPathsTest : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    server_ = std::make_unique<TestServer>();
    ASSERT_OK(server_->Start());
    PgConnection setup(server_->dsn());
    for (const char* sql : {
             "CREATE TABLE t (id int PRIMARY KEY, a int, b numeric, c text, pad text)",
             "CREATE INDEX t_abc ON t (a, b DESC, c NULLS FIRST) INCLUDE (id)",
             "INSERT INTO t SELECT i, nullif(i % 13, 0), nullif(i * 7 % 11, 0) / 2.0,"
             " 'v' || nullif(i * 3 % 17, 0), repeat('x', 50) FROM generate_series(1, 3000) i",
             "CREATE INDEX t_c ON t (c)",
             "CREATE TABLE o AS SELECT i, nullif(i * 31 % 3500, i % 7 * 31) AS k,"
             " nullif(i % 15, 14) AS a FROM generate_series(1, 1500) i",
             "UPDATE o SET k = NULL WHERE i % 3 = 0",
             "VACUUM ANALYZE",
             "DELETE FROM t WHERE id % 5 = 0 AND id < 1000",
             "UPDATE t SET a = 4 WHERE id BETWEEN 1200 AND 1300",
             "UPDATE t SET pad = '' WHERE id % 40 = 1 AND id < 1500",
         }) {
      ASSERT_THAT(setup.Ask(sql), Not(StartsWith("ERROR"))) << sql;
    }
  }
  static void TearDownTestSuite() { server_.reset(); }

  std::string Literal(char column) {
    if (random_() % 20 == 0) return "NULL";
    if (column == 'a') return Cat(random_() % 14, random_() % 4 == 0 ? "::int8" : "");
    return column == 'b' ? Cat(random_() % 6, random_() % 2 == 0 ? ".5" : ".00")
                         : Cat("'v", random_() % 18, "'");
  }

  std::string Condition(char column) {
    static constexpr const char* kOperators[] = {" < ", " <= ", " >= ", " > ", " = ", " = "};
    switch (random_() % 8) {
      case 0:
        return Cat(column, random_() % 2 == 0 ? " IS NULL" : " IS NOT NULL");
      case 1:
        return Cat(column, " IN (", Literal(column), ", ", Literal(column), ", ", Literal(column),
                   ")");
      case 2:
        return column == 'c' ? "c LIKE 'v1%'" : Cat(column, " = ANY ('{2,NULL,5,2}')");
      case 3:
        return Cat("(a, b)", kOperators[random_() % 4], "(", Literal('a'), ", ", Literal('b'), ")");
      default:
        return Cat(column, kOperators[random_() % 6], Literal(column));
    }
  }

  std::string Conditions() {
    std::string sql = Condition("aabc"[random_() % 4]);
    for (uint32_t more = random_() % 3; more > 0; --more)
      Append(sql, " AND ", Condition("abc"[random_() % 3]));
    return sql;
  }

  // Returns whether the plan had `node`.
  bool Compare(const ForcedPlan& plan, const std::string& node, const std::string& sql) {
    const std::string expected = AskWith(session_, kSequential, sql);
    EXPECT_THAT(expected, Not(StartsWith("ERROR"))) << sql;
    EXPECT_EQ(AskWith(session_, plan, sql), expected) << sql;
    return AskWith(session_, plan, "EXPLAIN " + sql).find(node) != std::string::npos;
  }

  static inline std::unique_ptr<TestServer> server_;
  PgConnection session_{server_->dsn()};
  std::mt19937 random_{7};
};

TEST_F(AccessPathsTest, Scans) {
  constexpr int kTrials = 40;
  int plain = 0;
  int index_only = 0;
  int bitmap = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const std::string sql = "SELECT count(*), sum(id), sum(b), max(c) FROM t WHERE " + Conditions();
    plain += Compare(kIndex, "Index Scan", sql);
    index_only += Compare(kIndexOnly, "Index Only Scan", sql);
    bitmap += Compare(kBitmap, "Bitmap Heap Scan", sql);
  }
  EXPECT_GT(std::min({plain, index_only, bitmap}), kTrials / 2);
}

TEST_F(AccessPathsTest, OrderedScansInBothDirections) {
  int backward = 0;
  for (int trial = 0; trial < 15; ++trial) {
    const std::string query = "SELECT a, b, c FROM t WHERE " + Conditions();
    const std::string limit = Cat(" LIMIT ", 1 + random_() % 300);
    Compare(kIndexOnly, "Index", Cat(query, " ORDER BY a, b DESC, c NULLS FIRST", limit));
    backward +=
        Compare(kIndex, "Backward", Cat(query, " ORDER BY a DESC, b, c DESC NULLS LAST", limit));
  }
  EXPECT_GT(backward, 5);
}

TEST_F(AccessPathsTest, BitmapsCombine) {
  EXPECT_TRUE(Compare(kBitmap, "BitmapOr",
                      "SELECT count(*), sum(id) FROM t WHERE a = 3 OR c = 'v2' OR id < 9"));
  Compare(kBitmap, "BitmapAnd", "SELECT count(*), sum(id) FROM t WHERE a = 3 AND c = 'v2'");
}

TEST_F(AccessPathsTest, Joins) {
  for (const char* sql : {
           "SELECT count(*), sum(o.i * t.a) FROM o JOIN t ON t.id = o.k",
           "SELECT count(*) FROM o JOIN t ON t.id = o.k",
           "SELECT count(*), sum(t.id) FROM o JOIN t ON t.a = o.a AND t.id < o.k WHERE o.i < 40",
           "SELECT o.i, t.c FROM o LEFT JOIN t ON t.id = o.k AND t.b > 1 ORDER BY 1",
           "SELECT count(*), count(t.id), sum(o.i) FROM o LEFT JOIN t ON t.a = o.a AND t.b = 2.5 "
           "AND t.id > o.k WHERE o.i < 200",
           "SELECT count(*), sum(i) FROM o WHERE EXISTS (SELECT FROM t WHERE t.id = o.k)",
           "SELECT count(*), sum(i) FROM o WHERE i < 99 AND EXISTS (SELECT FROM t WHERE t.a = o.a "
           "AND t.id > o.k)",
           "SELECT count(*), sum(i) FROM o WHERE NOT EXISTS (SELECT FROM t WHERE t.id = o.k AND "
           "t.a > 3)",
       }) {
    EXPECT_TRUE(Compare(kNestedLoop, "Index Cond", sql)) << sql;
  }
}

TEST_F(AccessPathsTest, TheCheckerIsCallable) {
  EXPECT_GE(std::stoi(session_.Ask("SELECT tenon_check_index('t_abc')")), 2801);
  EXPECT_EQ(session_.Ask("SELECT tenon_check_index('t')"), "ERROR 42809");
  session_.Ask("CREATE ROLE visitor LOGIN");
  EXPECT_EQ(PgConnection(server_->dsn() + " user=visitor").Ask("SELECT tenon_check_index('t_c')"),
            "ERROR 42501");
}

TEST_F(AccessPathsTest, AConcurrentBuildMissesNoRow) {
  session_.Ask(
      "CREATE TABLE busy (k int, v int); INSERT INTO busy SELECT i, 0 FROM generate_series(1, "
      "3000) i");
  std::atomic<bool> building = true;
  std::thread writer([&] {
    PgConnection other(server_->dsn());
    for (int i = 1; building; ++i) {
      EXPECT_EQ(other.Ask(Cat("INSERT INTO busy VALUES (", -i,
                              ", 0); UPDATE busy SET k = k + 3000 WHERE k = ", i,
                              "; UPDATE busy SET v = 1 WHERE k = ", -i)),
                "UPDATE 1");
    }
  });
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(session_.Ask(Cat("CREATE UNIQUE INDEX CONCURRENTLY busy_", round, " ON busy (k)")),
              "CREATE INDEX");
  }
  building = false;
  writer.join();
  for (int round = 0; round < 3; ++round) {
    EXPECT_THAT(session_.Ask(Cat("SELECT tenon_check_index('busy_", round, "')")),
                Not(HasSubstr("ERROR")));
  }
}

}  // namespace
}  // namespace tenon::test
