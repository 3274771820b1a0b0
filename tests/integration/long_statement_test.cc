// Statements that are too long for the SQL text files.
#include <string>

#include "core/base/test_util.h"
#include "gtest/gtest.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

// `before` and a number, for each of 1 to `count`.
std::string Numbered(std::string_view before, int count) {
  std::string text;
  for (int i = 1; i <= count; ++i) Append(text, before, i);
  return text;
}

TEST(LongStatements, ListsAndChainsHaveNoLimitButNestingHas) {
  TestServer server;
  ASSERT_OK(server.Start({"--set=fsync=off"}));
  PgConnection session(server.dsn());
  const std::string rows = "SELECT count(*) FROM generate_series(99991, 100010) n WHERE n ";
  EXPECT_EQ(session.Ask(Cat(rows, "IN (0", Numbered(",", 100000), ")")), "10");
  EXPECT_EQ(session.Ask(Cat(rows, "NOT IN (NULL", Numbered(",", 100000), ")")), "0");
  const std::string pairs = Cat("((0, 0", Numbered("), (1, ", 100000), "))");
  const std::string paired = "SELECT count(*) FROM generate_series(99991, 100010) n WHERE ";
  EXPECT_EQ(session.Ask(Cat(paired, "(n % 2, n) IN ", pairs)), "5");
  EXPECT_EQ(session.Ask(Cat(paired, "(nullif(n % 2, 0), n) NOT IN ", pairs)), "10");
  for (const char* link : {" UNION ALL SELECT ", " UNION SELECT "}) {
    EXPECT_EQ(session.Ask(Cat("SELECT sum(n) FROM (SELECT 0", Numbered(link, 3000), ") t(n)")),
              "4501500");
  }
  EXPECT_EQ(session.Ask("SELECT 0" + Numbered(" UNION SELECT 0 UNION ALL SELECT ", 3000)),
            "ERROR 54001");
}

}  // namespace
}  // namespace tenon::test
