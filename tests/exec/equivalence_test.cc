// Generated queries must give the same rows however they are run. With TENON_TEST_ORACLE set to a
// connection string of an empty database, the rows to expect are that server's.
#include <algorithm>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

#include "core/base/test_util.h"
#include "tests/exec/query_generator.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

constexpr const char* kWaysToRun[] = {
    "SET tenon.batch_size = 1",
    "SET tenon.batch_size = 3; SET enable_seqscan = off",
    "SET enable_indexscan = off; SET enable_bitmapscan = off; SET work_mem = '64kB'",
    "SET enable_hashjoin = off; SET enable_nestloop = off; SET min_parallel_table_scan_size = 0",
    "SET enable_hashjoin = off; SET enable_mergejoin = off",
    "SET min_parallel_table_scan_size = 0; SET work_mem = '128kB'",
};

std::vector<std::string> SortedRows(PgConnection& session, const std::string& query) {
  Answer answer = session.Run(query, "");
  EXPECT_EQ(answer.message, "") << query;
  std::sort(answer.rows.begin(), answer.rows.end());
  return answer.rows;
}

void CheckQueries(std::string (QueryGenerator::*make_query)(), std::span<const char* const> ways) {
  TestServer server;
  ASSERT_OK(server.Start());
  const char* oracle = std::getenv("TENON_TEST_ORACLE");
  PgConnection session(server.dsn());
  PgConnection reference(oracle != nullptr ? oracle : server.dsn());
  ASSERT_EQ(session.Run(QueryGenerator::Schema(), "").message, "");
  if (oracle != nullptr) ASSERT_EQ(reference.Run(QueryGenerator::Schema(), "").message, "");

  size_t rows = 0;
  for (uint32_t seed = 0; seed < (oracle != nullptr ? 1000 : 60); ++seed) {
    const std::string query = (QueryGenerator(seed).*make_query)();
    const std::vector<std::string> expected = SortedRows(reference, query);
    rows += expected.size();
    for (const char* settings : ways) {
      ASSERT_EQ(session.Ask(Cat("RESET ALL; ", settings)), "SET");
      EXPECT_TRUE(SortedRows(session, query) == expected) << settings << "; " << query;
    }
  }
  EXPECT_GT(rows, 10'000U);
}

TEST(Equivalence, BatchSizesIndexesJoinMethodsMemoryAndThreads) {
  CheckQueries(&QueryGenerator::Query, kWaysToRun);
}

TEST(Equivalence, HashTablesWithThreadsAndFiles) {
  constexpr const char* kWays[] = {
      "SET enable_hashjoin = off",
      "SET enable_nestloop = off; SET min_parallel_table_scan_size = 0",
      "SET enable_nestloop = off; SET min_parallel_table_scan_size = 0; SET work_mem = '64kB'",
      "SET enable_nestloop = off; SET min_parallel_table_scan_size = 0; SET tenon.batch_size = 7",
  };
  CheckQueries(&QueryGenerator::LargeQuery, kWays);
}

}  // namespace
}  // namespace tenon::test
