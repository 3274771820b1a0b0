// What only a table of many pages shows: builds on several threads, and bitmaps past work_mem.
#include "core/base/test_util.h"
#include "gtest/gtest.h"
#include "tests/index/forced_plans.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

class LargeTableTest : public testing::Test {
 protected:
  // The table has about 1,200 pages, and chains of same-page updates all over.
  void SetUp() override {
    ASSERT_OK(server_.Start());
    session_ = std::make_unique<PgConnection>(server_.dsn());
    ASSERT_EQ(Ask("SET min_parallel_table_scan_size = 0;"
                  "CREATE TABLE t (id int, k int, s text) WITH (fillfactor = 90);"
                  "INSERT INTO t SELECT i, i * 7919 % 101, lpad((i * 31 % 20011)::text, 400, 'x')"
                  " FROM generate_series(1, 20000) i; UPDATE t SET k = NULL WHERE id % 50 = 0"),
              "UPDATE 400");
  }

  std::string Ask(const std::string& sql) { return session_->Ask(sql); }

  TestServer server_;
  std::unique_ptr<PgConnection> session_;
};

TEST_F(LargeTableTest, ABuildHoldsEveryRowInOrderInMemoryAndPastIt) {
  const std::string query =
      "SELECT md5(string_agg(id::text, ',')) FROM (SELECT id FROM t ORDER BY k, s DESC) sorted";
  const std::string expected = AskWith(*session_, kSequential, query);
  ASSERT_EQ(expected.size(), 32);
  for (const char* memory : {"64MB", "8MB"}) {
    ASSERT_EQ(Ask(Cat("SET maintenance_work_mem = '", memory,
                      "'; DROP INDEX IF EXISTS wide; CREATE UNIQUE INDEX wide ON t (k, s DESC)"
                      " INCLUDE (id)")),
              "CREATE INDEX");
    EXPECT_EQ(Ask("SELECT tenon_check_index('wide')"), "20000") << memory;
    EXPECT_EQ(AskWith(*session_, kIndexOnly, query), expected) << memory;
  }
  ASSERT_EQ(Ask("CREATE INDEX few ON t (upper(s)) WHERE id % 4 = 0"), "CREATE INDEX");
  EXPECT_EQ(Ask("SELECT tenon_check_index('few')"), "5000");
}

TEST_F(LargeTableTest, ABuildFailsOnAnyThreadsRowAndLeavesNothing) {
  for (const int id : {1, 2500, 5000, 19999}) {
    EXPECT_EQ(Ask(Cat("CREATE INDEX bad ON t ((1 / (id - ", id, ")))")), "ERROR 22012");
  }
  EXPECT_EQ(Ask("CREATE UNIQUE INDEX bad ON t ((id % 19999))"), "ERROR 23505");
  EXPECT_EQ(Ask("SELECT count(*) FROM pg_class WHERE relname = 'bad'"), "0");
}

TEST_F(LargeTableTest, ABitmapPastItsMemoryGivesTheSameRows) {
  ASSERT_EQ(Ask("CREATE INDEX ON t (k); CREATE INDEX ON t ((id % 7));"
                "CREATE INDEX ON t ((1000 / (id % 5))) WHERE id % 5 <> 0; SET work_mem = '64kB'"),
            "SET");
  for (const char* condition : {"k < 30", "k < 20 OR id % 7 = 3", "k < 40 AND id % 7 = 3",
                                "id % 5 <> 0 AND 1000 / (id % 5) = 500"}) {
    const std::string query = Cat("SELECT count(*), sum(id) FROM t WHERE ", condition);
    const std::string expected = AskWith(*session_, kSequential, query);
    EXPECT_FALSE(expected.starts_with("ERROR") || expected.starts_with("0|")) << expected;
    EXPECT_NE(AskWith(*session_, kBitmap, "EXPLAIN " + query).find("Bitmap"), std::string::npos);
    EXPECT_EQ(Ask(query), expected) << condition;
  }
}

}  // namespace
}  // namespace tenon::test
