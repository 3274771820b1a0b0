// The example vector plugin in a real daemon. An index's answers are compared with those of an
// exact scan, over seeded clusters of points.
#include <algorithm>
#include <atomic>
#include <csignal>
#include <random>
#include <set>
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

// The same text for the same seed.
std::string Point(int seed) {
  std::mt19937 cluster(seed % 7);
  std::mt19937 noise(seed + 7);
  std::string text;
  for (int i = 0; i < 12; ++i) {
    const int centre = static_cast<int>(cluster() % 4000) - 2000;
    Append(text, i == 0 ? "'[" : ",", centre + static_cast<int>(noise() % 1000));
  }
  return text + "]'";
}

std::string InsertPoints(int first, int count) {
  std::string sql = "INSERT INTO t VALUES ";
  for (int id = first; id < first + count; ++id) {
    Append(sql, id == first ? "(" : ", (", id, ", ", Point(id), ")");
  }
  return sql;
}

std::string CreateIndex(const std::string& operator_class) {
  return Cat("CREATE INDEX near ON t USING hnsw (v ", operator_class,
             ") WITH (m = 8, ef_construction = 24)");
}

class VectorExampleTest : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::copy(BuiltFile("plugins/examples/vector/vector.so"), server_.plugin_dir());
    Start();
    ASSERT_EQ(Ask("CREATE TABLE t (id int, v vector(12))"), "CREATE TABLE");
  }

  // The search is so narrow that a few hundred rows are not simply all read.
  void Start() {
    ASSERT_OK(server_.Start());
    session_ = std::make_unique<PgConnection>(server_.dsn());
    ASSERT_EQ(Ask("SET hnsw.ef_search = 20"), "SET");
  }

  std::string Ask(const std::string& sql) { return session_->Ask(sql); }

  std::vector<std::string> RowsWith(const ForcedPlan& plan, const std::string& sql) {
    const bool uses_index =
        AskWith(*session_, plan, "EXPLAIN " + sql).find("near") != std::string::npos;
    EXPECT_EQ(uses_index, plan.enabled == kIndex.enabled) << sql;
    const Answer answer = session_->Run(sql, "");
    EXPECT_EQ(answer.message, "");
    return answer.rows;
  }

  // The share of the ten nearest rows that the index finds. It must give ten, in order.
  double Recall(const std::string& distance, const std::string& filter = "true") {
    constexpr int kQueries = 14;
    double found = 0;
    for (int i = 0; i < kQueries; ++i) {
      const std::string sql = Cat("SELECT v ", distance, Point(100000 + i), ", id FROM t WHERE ",
                                  filter, " ORDER BY 1 LIMIT 10");
      const std::vector<std::string> exact = RowsWith(kSequential, sql);
      const std::vector<std::string> rows = RowsWith(kIndex, sql);
      EXPECT_EQ(std::set(rows.begin(), rows.end()).size(), 10) << sql;
      EXPECT_TRUE(std::is_sorted(rows.begin(), rows.end(), [](const auto& a, const auto& b) {
        return std::stod(a) < std::stod(b);
      })) << sql;
      for (const std::string& row : rows) found += std::count(exact.begin(), exact.end(), row);
    }
    return found / (kQueries * 10);
  }

  void ExpectExactlyTheVisibleRows(const std::string& distance = "<->") {
    const std::string sql = Cat("SELECT id FROM t ORDER BY v ", distance, Point(0));
    std::vector<std::string> exact = RowsWith(kSequential, sql);
    std::vector<std::string> rows = RowsWith(kIndex, sql);
    std::sort(exact.begin(), exact.end());
    std::sort(rows.begin(), rows.end());
    EXPECT_EQ(rows, exact);
  }

  TestServer server_;
  std::unique_ptr<PgConnection> session_;
};

TEST_F(VectorExampleTest, ReadsWritesAndMeasuresValues) {
  EXPECT_EQ(Ask("SELECT ' [ 1.5 , -0, +2e6,1e-46 ] '::vector"), "[1.5,-0,2e+06,0]");
  EXPECT_EQ(Ask("SELECT ARRAY[1, 2]::vector(2), ARRAY[0.5]::vector, '[3,4]'::vector::real[]"),
            "[1,2]|[0.5]|{3,4}");
  EXPECT_EQ(Ask("SELECT v <-> '[0,0]', v <#> '[1,2]', v <=> '[-6,-8]', v <=> '[0,0]',"
                " vector_norm(v), v = '[3,4]' FROM (SELECT '[3,4]'::vector v) s"),
            "5|-11|2|NaN|5|t");
  // 43 elements pass through each loop of the kernels.
  EXPECT_EQ(Ask("SELECT inner_product(a, b), round((a <-> b) ^ 2) FROM (SELECT array_agg(i)::vector"
                " a, array_agg(3 * i)::vector b FROM generate_series(1, 43) i) s"),
            "82302|109736");
  EXPECT_EQ(Ask("SELECT DISTINCT v::vector FROM (VALUES ('[0,1]'), ('[0]'), ('[-2]'), ('[-0]'),"
                " ('[-1,5]')) s(v) ORDER BY 1"),
            "[-2]\n[-1,5]\n[0]\n[0,1]");

  const auto echo_binary = [&](const std::string& wire) {
    const char* value = wire.data();
    const int size = static_cast<int>(wire.size());
    const int binary = 1;
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(
        PQexecParams(session_->raw(), "SELECT $1::vector, $1::vector::text", 1, nullptr, &value,
                     &size, &binary, binary),
        PQclear);
    const char* error = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
    if (error != nullptr) return std::string(error);
    return std::string(PQgetvalue(result.get(), 0, 0), PQgetlength(result.get(), 0, 0)) +
           PQgetvalue(result.get(), 0, 1);
  };
  const std::string one = {0, 1, 0, 0, 0x3F, '\x80', 0, 0};
  EXPECT_EQ(echo_binary(one), one + "[1]");
  EXPECT_EQ(echo_binary(one.substr(0, 7)), "22P03");
  EXPECT_EQ(echo_binary({0, 1, 0, 0, 0x7F, '\xC0', 0, 0}), "22000");
}

TEST_F(VectorExampleTest, RefusesBadInput) {
  ASSERT_EQ(Ask("CREATE TABLE u (free vector, wide vector(1957))"), "CREATE TABLE");
  const std::pair<const char*, const char*> cases[] = {
      {"SELECT '[1,NaN]'::vector", "22000"},
      {"SELECT '[Infinity]'::vector", "22000"},
      {"SELECT '[]'::vector", "22000"},
      {"SELECT '[1,]'::vector", "22P02"},
      {"SELECT '['::vector", "22P02"},
      {"SELECT '[1e39]'::vector", "22003"},
      {"SELECT '[1]'::vector(0)", "22023"},
      {"SELECT ARRAY[1, NULL]::vector", "22004"},
      {"SELECT array_agg(i)::vector FROM generate_series(1, 16001) i", "54000"},
      {"SELECT '[1]'::vector <-> '[1,2]'", "22000"},
      {"INSERT INTO t VALUES (1, '[1,2]')", "22000"},
      {"SET hnsw.ef_search = 0", "22023"},
      {"CREATE INDEX ON t USING hnsw (v)", "42704"},
      {"CREATE INDEX ON t USING hnsw (id vector_l2_ops)", "42804"},
      {"CREATE INDEX ON t USING hnsw (v vector_l2_ops) WITH (m = 1)", "22023"},
      {"CREATE INDEX ON t USING hnsw (v vector_l2_ops) WITH (m = 40)", "22023"},
      {"CREATE INDEX ON t USING hnsw (v vector_l2_ops) WITH (lists = 4)", "22023"},
      {"CREATE INDEX ON u USING hnsw (free vector_l2_ops)", "22023"},
      {"CREATE INDEX ON u USING hnsw (wide vector_l2_ops)", "54000"},
  };
  for (const auto& [sql, sqlstate] : cases) EXPECT_EQ(Ask(sql), Cat("ERROR ", sqlstate)) << sql;
  ASSERT_EQ(Ask(CreateIndex("vector_l2_ops")), "CREATE INDEX");
  EXPECT_EQ(AskWith(*session_, kIndex, "SELECT id FROM t ORDER BY v <-> '[1]'"), "ERROR 22000");
}

TEST_F(VectorExampleTest, FindsNeighboursByEachDistanceAndPastAFilter) {
  Ask(InsertPoints(0, 700));
  Ask("INSERT INTO t VALUES (-1, NULL), (-2, '[0,0,0,0,0,0,0,0,0,0,0,0]'); ANALYZE t");
  for (const auto& [operator_class, distance] : {std::pair{"vector_l2_ops", "<->"},
                                                 {"vector_ip_ops", "<#>"},
                                                 {"vector_cosine_ops", "<=>"}}) {
    SCOPED_TRACE(operator_class);
    ASSERT_EQ(Ask("DROP INDEX IF EXISTS near;" + CreateIndex(operator_class)), "CREATE INDEX");
    EXPECT_GE(Recall(distance), 0.9);
    EXPECT_GE(Recall(distance, "id % 50 = 0"), 0.9);
    ExpectExactlyTheVisibleRows(distance);
    EXPECT_EQ(
        RowsWith(kIndex, Cat("SELECT id FROM t ORDER BY v ", distance, Point(0), " OFFSET 701")),
        std::vector<std::string>{"-1"});
  }
}

TEST_F(VectorExampleTest, IsChosenForAFewNeighboursOnlyAndBuildsPastItsMemory) {
  Ask(InsertPoints(0, 1200) + "; ANALYZE t; SET maintenance_work_mem = '64kB'");
  std::string notices;
  PQsetNoticeProcessor(
      session_->raw(), [](void* to, const char* text) { *static_cast<std::string*>(to) += text; },
      &notices);
  ASSERT_EQ(Ask(CreateIndex("vector_l2_ops")), "CREATE INDEX");
  EXPECT_THAT(notices, HasSubstr("maintenance_work_mem"));
  const std::string explain = "EXPLAIN SELECT id FROM t ORDER BY v <-> " + Point(0);
  EXPECT_THAT(Ask(explain + " LIMIT 10"), HasSubstr("near"));
  EXPECT_THAT(Ask(explain), HasSubstr("Seq Scan"));
  EXPECT_THAT(Ask(explain + " LIMIT 600"), HasSubstr("Seq Scan"));
  EXPECT_THAT(Ask(Cat("EXPLAIN SELECT id FROM t ORDER BY ", Point(0), " <-> v LIMIT 10")),
              HasSubstr("near"));
  EXPECT_THAT(
      Ask(Cat("EXPLAIN SELECT id FROM t WHERE id < 20 ORDER BY v <-> ", Point(0), " LIMIT 10")),
      HasSubstr("Seq Scan"));
  const std::string like_row =
      "SELECT id FROM t ORDER BY v <-> (SELECT v FROM t WHERE id = 77) LIMIT 1";
  EXPECT_THAT(Ask("EXPLAIN " + like_row), HasSubstr("near"));
  EXPECT_EQ(Ask(like_row), "77");
  // So wide a search would read every node.
  EXPECT_THAT(Ask("BEGIN; SET LOCAL hnsw.ef_search = 1000;" + explain + " LIMIT 10"),
              HasSubstr("Seq Scan"));
  EXPECT_EQ(Ask("COMMIT; SHOW hnsw.ef_search"), "20");
  EXPECT_EQ(Ask("SELECT tenon_check_index('near')"), "1200");
  EXPECT_GE(Recall("<->"), 0.9);
}

TEST_F(VectorExampleTest, SearchesEachPartitionsIndex) {
  ASSERT_EQ(Ask("DROP TABLE t; CREATE TABLE t (id int, v vector(12)) PARTITION BY RANGE (id);"
                "CREATE TABLE near_low PARTITION OF t FOR VALUES FROM (0) TO (900);" +
                CreateIndex("vector_l2_ops") + "; CREATE TABLE near_rest PARTITION OF t DEFAULT;" +
                InsertPoints(0, 1800) + "; DELETE FROM t WHERE id % 9 = 0"),
            "DELETE 200");
  ASSERT_EQ(Ask("VACUUM ANALYZE t"), "VACUUM");
  int found = 0;
  for (int i = 0; i < 5; ++i) {
    const std::string sql = Cat("SELECT id FROM t ORDER BY v <-> ", Point(100000 + i), " LIMIT 10");
    const std::string plan = Ask("RESET ALL; SET hnsw.ef_search = 20; EXPLAIN " + sql);
    EXPECT_THAT(plan, HasSubstr("Index Scan"));
    EXPECT_THAT(plan, Not(HasSubstr("Seq Scan")));
    const std::vector<std::string> rows = session_->Run(sql, "").rows;
    const std::string exact = Cat("\n", AskWith(*session_, kSequential, sql), "\n");
    EXPECT_EQ(rows.size(), 10);
    for (const std::string& row : rows) found += exact.find(Cat("\n", row, "\n")) != exact.npos;
  }
  EXPECT_GE(found, 45);
  EXPECT_EQ(Ask("RESET ALL; SET hnsw.ef_search = 20;"
                "SELECT id FROM t ORDER BY v <-> (SELECT v FROM t WHERE id = 700) LIMIT 1"),
            "700");
}

TEST_F(VectorExampleTest, HidesInvisibleRowsAndReusesWhatVacuumFrees) {
  Ask(InsertPoints(0, 900));
  ASSERT_EQ(Ask(CreateIndex("vector_l2_ops")), "CREATE INDEX");
  PgConnection other(server_.dsn());
  ASSERT_EQ(other.Ask("BEGIN;" + InsertPoints(100000, 14)), "INSERT 0 14");
  ASSERT_EQ(Ask("DELETE FROM t WHERE id % 3 <> 0"), "DELETE 600");
  EXPECT_GE(Recall("<->"), 0.9);
  ExpectExactlyTheVisibleRows();

  other.Ask("ROLLBACK");
  ASSERT_EQ(Ask("VACUUM t"), "VACUUM");
  EXPECT_EQ(Ask("SELECT tenon_check_index('near')"), "300");
  EXPECT_GE(Recall("<->"), 0.9);

  const std::string size = Ask("SELECT pg_relation_size('near')");
  ASSERT_THAT(size, Not(HasSubstr("ERROR")));
  Ask("DELETE FROM t");
  ASSERT_EQ(Ask("VACUUM t"), "VACUUM");
  Ask(InsertPoints(1000, 500));
  EXPECT_EQ(Ask("SELECT tenon_check_index('near')"), "500");
  EXPECT_EQ(Ask("SELECT pg_relation_size('near')"), size);
  EXPECT_GE(Recall("<->"), 0.9);
}

TEST_F(VectorExampleTest, KeepsEveryCommitThroughAKillDuringInsertsAndVacuum) {
  constexpr int kRowsPerCommit = 20;
  constexpr int kCommits = 30;
  ASSERT_EQ(Ask(CreateIndex("vector_l2_ops")), "CREATE INDEX");
  std::atomic<int> next_id = 0;
  std::atomic<int> commits = 0;
  std::atomic<bool> failed = false;
  const auto insert = [&] {
    PgConnection session(server_.dsn());
    while (session.Ask(InsertPoints(next_id.fetch_add(kRowsPerCommit), kRowsPerCommit)) ==
           Cat("INSERT 0 ", kRowsPerCommit)) {
      ++commits;
    }
    failed = true;
  };
  std::thread writers[] = {std::thread(insert), std::thread(insert), std::thread([&] {
                             PgConnection session(server_.dsn());
                             do {
                               session.Ask("DELETE FROM t WHERE id % 10 = 9");
                             } while (session.Ask("VACUUM t") == "VACUUM");
                             failed = true;
                           })};
  while (!failed && commits < kCommits) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_FALSE(failed);
  server_.Stop(SIGKILL);
  for (std::thread& writer : writers) writer.join();

  Start();
  EXPECT_GE(std::stoi(Ask("SELECT count(*) FROM t WHERE id % 10 = 0")),
            commits * kRowsPerCommit / 10);
  ExpectExactlyTheVisibleRows();
  EXPECT_GE(Recall("<->"), 0.9);
  ASSERT_EQ(Ask("VACUUM t"), "VACUUM");
  EXPECT_EQ(Ask("SELECT tenon_check_index('near')"), Ask("SELECT count(*) FROM t"));
}

}  // namespace
}  // namespace tenon::test
