// gin in a real daemon: seeded random documents and queries, each answer compared with a full scan.
#include <atomic>
#include <cmath>
#include <csignal>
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

// Draws from few names and scalars, so that queries often match. Each call makes its draws in
// separate statements, to keep their order the same with every compiler.
class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  int Below(int limit) { return static_cast<int>(random_() % limit); }

  // Fills in %d document, %s scalar, %n name, %a array, %c accessors and %p predicate.
  std::string Fill(std::string_view pattern, int depth = 2) {
    std::string text;
    for (size_t i = 0; i < pattern.size(); ++i) {
      text += pattern[i] == '%' ? Fill(Expansion(pattern[++i], depth), depth - 1)
                                : std::string(1, pattern[i]);
    }
    return text;
  }

  std::string Rows(int count) {
    std::string rows;
    for (int i = 0; i < count; ++i) {
      Append(rows, i == 0 ? "(" : ", (", Below(1000));
      rows += Fill(Below(20) == 0 ? ", NULL, NULL)" : ", '%d', '%a')", 3);
    }
    return Cat("INSERT INTO t (n, doc, tags) VALUES ", rows, "; SELECT 'done'");
  }

  std::string Condition() {
    return Fill(Pick({"doc @> '%d'",
                      "doc ? '%n'",
                      "doc ?| '{%n,%n}'",
                      "doc ?& '{%n,%n,NULL}'",
                      "doc @? '$%c'",
                      "doc @? 'strict $%c'",
                      "doc @? '$%c ? (%p)'",
                      "doc @@ '$%c == %s'",
                      "doc @@ '$%c'",
                      "doc @@ 'exists($%c) || %s == $%c'",
                      "copy @> '%d'",
                      "copy @? '$%c ? (%p)'",
                      "copy @@ '$%c == %s'",
                      "tags @> '%a'",
                      "tags <@ '%a'",
                      "tags && '%a'",
                      "tags && '%a' AND doc ? '%n'",
                      "'%d' <@ doc",
                      "'%a' <@ tags",
                      "'%a' @> tags",
                      "'%a' && tags"}));
  }

 private:
  std::string Pick(std::initializer_list<std::string> choices) {
    return choices.begin()[Below(static_cast<int>(choices.size()))];
  }

  std::string Expansion(char letter, int depth) {
    const std::string long_name(100, 'x');
    switch (letter) {
      case 'n':
        return Pick({"a", "a", "b", "b", "c", long_name + "1", long_name + "2"});
      case 's':
        return Pick({"1", "1.0", "2", "-1", "true", "false", "null", "\"%n\"", "\"%n\""});
      case 'e':
        return Below(20) == 0 ? "NULL" : Cat(Below(Below(2) == 0 ? 4 : 3000));
      case 'a':
        return Pick({"{}", "{%e}", "{%e,%e}", "{%e,%e,%e,%e}", "{{%e,%e},{%e,%e}}"});
      case 'c':
        if (depth <= 0) return Pick({"", ".%n"});
        return Pick({".%n", ".%n%c", ".%n%c", "[*]%c", "[0]%c", ".*%c", ".**%c", ".%n.size()",
                     ".keyvalue().value"});
      case 'p':
        if (depth <= 0) return "@ == %s";
        return Pick({"@%c == %s", "@%c == %s", "@%c != %s", "@%c > 1", "%p && %p", "%p || %p",
                     "!(%p)", "exists(@%c)", "$%c == @%c", "@%c starts with \"x\""});
      default:
        if (depth <= 0) return "%s";
        return Pick({"%s", "[]", "{}", "[%d]", "[%d, %d]", "{\"%n\": %d}", "{\"%n\": %d}",
                     "{\"%n\": %d, \"%n\": %d}"});
    }
  }

  std::mt19937 random_;
};

class GinTest : public testing::Test {
 protected:
  static constexpr char kIndexes[] =
      "CREATE INDEX gin_both ON t USING gin (doc, tags);"
      "CREATE INDEX gin_paths ON t USING gin (copy jsonb_path_ops)";

  void SetUp() override {
    ASSERT_OK(server_.Start());
    ASSERT_EQ(Ask("CREATE TABLE t (id serial, n int, doc jsonb, tags int[],"
                  " copy jsonb GENERATED ALWAYS AS (doc) STORED)"),
              "CREATE TABLE");
  }

  std::string Ask(const std::string& sql) { return PgConnection(server_.dsn()).Ask(sql); }

  // Returns whether any row matched.
  static bool ExpectSameAsFullScan(PgConnection& session, const std::string& condition) {
    const std::string query = "SELECT count(*), sum(id) FROM t WHERE " + condition;
    const std::string expected = AskWith(session, kSequential, query);
    EXPECT_THAT(expected, Not(StartsWith("ERROR"))) << condition;
    EXPECT_THAT(AskWith(session, kBitmap, "EXPLAIN " + query), HasSubstr("gin_")) << condition;
    EXPECT_EQ(session.Ask(query), expected) << condition;
    return !expected.starts_with("0|");
  }

  void ExpectSoundIndexes(int queries) {
    PgConnection session(server_.dsn());
    int with_matches = 0;
    for (int i = 0; i < queries; ++i) {
      with_matches += ExpectSameAsFullScan(session, generator_.Condition()) ? 1 : 0;
    }
    EXPECT_GT(with_matches, queries / 3);
    EXPECT_EQ(session.Ask("SELECT tenon_check_index('gin_both') > 0,"
                          " tenon_check_index('gin_paths') > 0"),
              "t|t");
  }

  TestServer server_;
  Generator generator_{9};
};

TEST_F(GinTest, AgreesWithFullScansThroughBuildWritesAndVacuum) {
  ASSERT_EQ(Ask(generator_.Rows(500)), "done");
  ASSERT_EQ(Ask(kIndexes), "CREATE INDEX");
  ExpectSoundIndexes(60);
  for (int round = 0; round < 3; ++round) {
    ASSERT_EQ(Ask(generator_.Rows(400)), "done");
    ASSERT_THAT(
        Ask(generator_.Fill("UPDATE t SET doc = '[%d, %d]', tags = tags[1:1] WHERE n < 99")),
        StartsWith("UPDATE"));
    ASSERT_THAT(Ask(Cat("DELETE FROM t WHERE n % 3 = ", round)), StartsWith("DELETE"));
    ASSERT_EQ(Ask("VACUUM t"), "VACUUM");
    ExpectSoundIndexes(40);
  }
}

TEST_F(GinTest, KeepsEveryCommitThroughAKillAmidWritersAndVacuum) {
  ASSERT_EQ(Ask(kIndexes), "CREATE INDEX");
  constexpr int kRowsPerCommit = 50;
  std::atomic<int> commits = 0;
  std::atomic<int> stopped = 0;
  std::vector<std::thread> threads;
  for (uint32_t seed = 1; seed <= 3; ++seed) {
    threads.emplace_back([&, seed] {
      Generator generator(seed);
      PgConnection session(server_.dsn());
      while (session.Ask(generator.Rows(kRowsPerCommit)) == "done") ++commits;
      ++stopped;
    });
  }
  threads.emplace_back([&] {
    PgConnection session(server_.dsn());
    while (session.Ask("UPDATE t SET tags = ARRAY[n] WHERE n < 50").starts_with("UPDATE") &&
           session.Ask("VACUUM t") == "VACUUM") {
    }
    ++stopped;
  });
  PgConnection reader(server_.dsn());
  while (commits < 30 && stopped == 0) {
    reader.Ask("BEGIN ISOLATION LEVEL REPEATABLE READ");
    ExpectSameAsFullScan(reader, generator_.Condition());
    reader.Ask("COMMIT");
  }
  EXPECT_EQ(stopped, 0);
  server_.Stop(SIGKILL);
  for (std::thread& thread : threads) thread.join();

  ASSERT_OK(server_.Start());
  EXPECT_EQ(Ask(Cat("SELECT count(*) >= ", commits * kRowsPerCommit, " FROM t")), "t");
  ExpectSoundIndexes(30);
}

// Keys of 60 bytes make three levels of a few thousand rows.
TEST_F(GinTest, SplitsInnerNodesAndReusesEmptiedLeaves) {
  PgConnection session(server_.dsn());
  const auto fill = [&](char padding) {
    return session.Ask(
        Cat("INSERT INTO wide SELECT i, ARRAY['every', lpad((i * 7919 % 12007)::text"
            ", 60, '",
            std::string(1, padding), "')] FROM generate_series(1, 12000) i"));
  };
  const auto expect_every_row = [&](char padding) {
    EXPECT_EQ(session.Ask("SELECT tenon_check_index('gin_wide')"), "24000");
    EXPECT_EQ(AskWith(session, kBitmap, "SELECT count(*) FROM wide WHERE keys @> '{every}'"),
              "12000");
    EXPECT_EQ(session.Ask(Cat("SELECT n FROM wide WHERE keys @> ARRAY['every', lpad('7919', 60, '",
                              std::string(1, padding), "')]")),
              "1");
  };
  session.Ask(
      "CREATE TABLE wide (n int, keys text[]); CREATE INDEX gin_wide ON wide USING gin (keys)");
  ASSERT_EQ(fill('a'), "INSERT 0 12000");
  expect_every_row('a');
  const std::string bytes = session.Ask("SELECT pg_relation_size('gin_wide')");

  ASSERT_EQ(session.Ask("DELETE FROM wide"), "DELETE 12000");
  ASSERT_EQ(session.Ask("VACUUM wide"), "VACUUM");
  EXPECT_EQ(session.Ask("SELECT tenon_check_index('gin_wide')"), "0");
  ASSERT_EQ(fill('z'), "INSERT 0 12000");
  expect_every_row('z');
  EXPECT_EQ(session.Ask(Cat("SELECT pg_relation_size('gin_wide') < 1.2 * ", bytes)), "t");

  // This little memory makes the build merge several runs.
  ASSERT_EQ(session.Ask("SET maintenance_work_mem = '1MB'; REINDEX INDEX gin_wide"), "REINDEX");
  expect_every_row('z');
}

TEST_F(GinTest, IsChosenOnlyWhereItPaysAndRefusesAPendingList) {
  ASSERT_EQ(Ask(kIndexes), "CREATE INDEX");
  const std::string explain = "ANALYZE t; EXPLAIN SELECT n FROM t WHERE doc @> '{\"k\": 7}'";
  const std::string insert = "INSERT INTO t (doc) SELECT jsonb_build_object('k', i) FROM ";
  Ask(insert + "generate_series(1, 5) i");
  EXPECT_THAT(Ask(explain), HasSubstr("Seq Scan"));
  Ask(insert + "generate_series(6, 5000) i");
  EXPECT_THAT(Ask(explain), HasSubstr("gin_both"));
  EXPECT_EQ(Ask("CREATE INDEX ON t USING gin (doc) WITH (fastupdate = on)"), "ERROR 22023");
  EXPECT_EQ(Ask("ALTER INDEX gin_both SET (fastupdate = on)"), "ERROR 22023");
}

// Every row has element 0, one in 10 has element -1 and so on; and each has its own number.
constexpr char kSkewedRows[] =
    " SELECT i, ARRAY[0, CASE WHEN i % 10 = 0 THEN -1 END, CASE WHEN i % 100 = 0 THEN -2 END, i]"
    " FROM generate_series(1, 30000) i";

TEST_F(GinTest, EstimatesEachKeyFromTheIndex) {
  PgConnection session(server_.dsn());
  ASSERT_EQ(
      session.Ask(Cat("CREATE TABLE skewed (n, keys) AS", kSkewedRows,
                      "; CREATE INDEX gin_skewed ON skewed USING gin (keys); ANALYZE skewed")),
      "ANALYZE");
  const std::pair<const char*, double> cases[] = {
      {"@> '{0}'", 30000},  {"@> '{-1}'", 3000},   {"@> '{-2}'", 300},     {"@> '{77}'", 1},
      {"@> '{0,-2}'", 300}, {"&& '{1,2,3,4}'", 4}, {"&& '{-1,-2}'", 3000}, {"@> '{}'", 30000}};
  for (const auto& [condition, rows] : cases) {
    const std::string query = Cat("SELECT n FROM skewed WHERE keys ", condition);
    EXPECT_NEAR(std::log2(EstimatedRows(session, query)), std::log2(rows), 0.6) << condition;
    EXPECT_THAT(session.Ask("EXPLAIN " + query), HasSubstr(rows > 3000 ? "Seq Scan" : "gin_skewed"))
        << condition;
  }
}

TEST_F(GinTest, ACachedPlanGivesWayToARareKeyOnPartitionsToo) {
  PgConnection session(server_.dsn());
  ASSERT_EQ(session.Ask(Cat("CREATE TABLE whole (n int, keys int[]) PARTITION BY RANGE (n);"
                            "CREATE TABLE part PARTITION OF whole DEFAULT; INSERT INTO whole",
                            kSkewedRows, "; CREATE INDEX ON whole USING gin (keys); ANALYZE")),
            "ANALYZE");
  const auto index_scans = [&] {
    session.Ask("SELECT pg_stat_force_next_flush()");
    return std::stoi(
        session.Ask("SELECT idx_scan FROM pg_stat_user_tables WHERE relname = 'part'"));
  };
  for (const std::string table : {"part", "whole"}) {
    ASSERT_EQ(session.Ask(Cat("PREPARE on_", table, " (int) AS SELECT count(*) FROM ", table,
                              " WHERE keys @> ARRAY[$1]")),
              "PREPARE");
    const int before = index_scans();
    EXPECT_EQ(session.Ask(Cat("EXECUTE on_", table, " (0)")), "30000");
    EXPECT_EQ(index_scans(), before) << table;
    EXPECT_EQ(session.Ask(Cat("EXECUTE on_", table, " (77)")), "1");
    EXPECT_EQ(index_scans(), before + 1) << table;
  }
}

TEST_F(GinTest, EstimatesFromTheArgumentWithoutAnIndex) {
  PgConnection session(server_.dsn());
  ASSERT_EQ(session.Ask("INSERT INTO t (doc, tags) SELECT '{}', '{}' FROM generate_series(1, 4000);"
                        "ANALYZE t"),
            "ANALYZE");
  const std::pair<const char*, double> cases[] = {
      {"tags @> '{}'", 4000},  {"tags @> '{1}'", 40}, {"'{1,2}' <@ tags", 10},
      {"tags && '{1,2}'", 80}, {"doc @> '{}'", 4000}, {"doc @> '{\"a\": [1, 2]}'", 10},
      {"doc ?| '{a,b}'", 80},  {"doc ?& '{a,b}'", 10}};
  for (const auto& [condition, rows] : cases) {
    EXPECT_EQ(EstimatedRows(session, Cat("SELECT n FROM t WHERE ", condition)), rows) << condition;
  }
}

}  // namespace
}  // namespace tenon::test
