// The tables of types and functions, as the caller plugin uses them.
#include "tests/abi/plugin_fixture.h"

namespace tenon::test {
namespace {

class Calls : public PluginFixture {
 protected:
  void SetUp() override {
    Start();
    Load(TestPlugin("caller"));
  }
};

TEST_F(Calls, ReachOtherPluginsFunctions) {
  EXPECT_EQ(Ask("SELECT shout(w) FROM (VALUES ('a'), (NULL), ('longer than twelve')) t(w)"),
            "A\nNULL\nLONGER THAN TWELVE");
}

TEST_F(Calls, CastInAContext) {
  EXPECT_EQ(Ask("SELECT cast_to(1.257, 'numeric(5,2)', 1)"), "1.26");
  EXPECT_EQ(Ask("SELECT cast_to(70000, 'int2', 1)"), "22003");
  EXPECT_EQ(Ask("SELECT cast_to(1, 'bool', 2)"), "t");
  EXPECT_EQ(Ask("SELECT cast_to(1, 'bool', 0)"), "ERROR 42846");
  EXPECT_EQ(Ask("SELECT cast_to(1, 'int8', 3)"), "ERROR 0A000");
  EXPECT_EQ(Ask("SELECT cast_to(1, 'int8', -1)"), "ERROR 0A000");
  EXPECT_EQ(Ask("SELECT cast_to(1, 'nonesuch', 2)"), "ERROR 42704");
  EXPECT_EQ(Ask("SELECT cast_to(1, 'int4 int4', 2)"), "ERROR 42601");
}

TEST_F(Calls, HashWithRowErrorsOfAnySize) {
  const std::string hash_of_1_with_seed_7 = "-6563890024097284161";  // PostgreSQL's.
  for (const char* size : {"NULL", "24", "32"}) {
    EXPECT_EQ(Ask(Cat("SELECT operate(1, 7, 6, ", size, ")")), hash_of_1_with_seed_7) << size;
  }
  EXPECT_EQ(Ask("SELECT operate(1, 7, 6, 0)"), "ERROR 42P17");
  EXPECT_EQ(Ask("SELECT operate('1'::json, 7, 6, NULL)"), "ERROR 42883");
  EXPECT_EQ(Ask("SELECT operate(1, 7, 99, NULL)"), "ERROR 0A000");
}

TEST_F(Calls, DescriptionsOutliveLaterOnesAndFollowChanges) {
  Run("CREATE SCHEMA s; CREATE TYPE s.mood AS ENUM ('calm'); CREATE TABLE t (a int, b s.mood)");
  Run("INSERT INTO t VALUES (1, 'calm')");
  EXPECT_EQ(Ask("SELECT outline(t) FROM t"), "t, a integer, b s.mood");
  Run("SET search_path = public, s; ALTER TABLE t ADD c text[]");
  EXPECT_EQ(Ask("SELECT outline(t) FROM t"), "t, a integer, b mood, c text[]");
}

TEST_F(Calls, ReadStoredArraysAndRecordsAsCDoes) {
  const auto parts = [&](const std::string& call) {
    return Ask(Cat("SELECT string_agg(coalesce(encode(", call, ", 'hex'), '-'), ' ') ",
                   "FROM generate_series(0, 4) i"));
  };
  EXPECT_EQ(parts("element_bytes('{{1,2},{NULL,4}}'::int2[], i)"), "0100 0200 - 0400 -");
  EXPECT_EQ(parts("element_bytes('{ab,NULL,\"\",c}'::text[], i)"), "6162 -  63 -");
  EXPECT_EQ(parts("element_bytes('{a,b}'::text[], i)"), "61 62 - - -");
  EXPECT_EQ(parts("element_bytes('{}'::int4[], i)"), "- - - - -");
  EXPECT_EQ(parts("field_bytes(ROW(1::int2, NULL::int4, 'ab'::text, true), i)"),
            "0100 - 6162 01 -");
}

TEST_F(Calls, ParallelUnsafeFunctionKeepsWorkersAway) {
  Run("CREATE TABLE t AS SELECT n FROM generate_series(1, 50000) n; "
      "SET min_parallel_table_scan_size = 0; SET max_parallel_workers_per_gather = 1");
  EXPECT_EQ(Ask("SELECT count(*) FROM t WHERE anywhere(n)"), "50000");
  EXPECT_EQ(Ask("SELECT take_site_count()"), "2");
  for (const char* query : {"count(*) FROM t WHERE at_home(n)", "count(at_home(n)) FROM t",
                            "count(*) FROM t GROUP BY at_home(n)"}) {
    EXPECT_EQ(Ask(Cat("SELECT ", query)), "50000");
    EXPECT_EQ(Ask("SELECT take_site_count()"), "1") << query;
  }
}

TEST_F(Calls, MovingFrameUsesTheInverseUnlessItGivesUp) {
  const auto over_frames = [&](const std::string& aggregate) {
    return Cat("SELECT ", aggregate, " OVER (ORDER BY i ROWS 20 PRECEDING) AS v FROM t");
  };
  Run("CREATE TABLE t AS SELECT i, CASE WHEN i % 50 = 0 THEN -i ELSE i END AS n "
      "FROM generate_series(1, 200) i");
  EXPECT_EQ(
      Ask(over_frames("moving_sum(n)")),
      Ask("SELECT (SELECT sum(n) FROM t WHERE i BETWEEN o.i - 20 AND o.i) FROM t o ORDER BY i"));
  // A new group starts each time that a negative number leaves the frame.
  EXPECT_EQ(Ask(Cat("SELECT max(v) FROM (", over_frames("removals(n)"), ") frames")), "49");
}

}  // namespace
}  // namespace tenon::test
