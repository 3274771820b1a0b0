// The index test kit passes sound methods, and catches planted faults.
#include "tests/sdk/installed_test.h"

namespace tenon::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;

class IndexKitTest : public InstalledTest {
 protected:
  std::string Run(const std::string& library, const std::string& description) {
    WriteFile(folder() / "it.index", description);
    return Sh(Cat("tenon plugin test it.index --library=", BuiltFile(library).string()));
  }
  std::string RunFlawed(int flaw, const std::string& condition = "v = $1") {
    return Run("tests/sdk/flawed.so",
               Cat("type: int\nvalue: n\nindex: USING flawed (v) WITH (flaw = ", flaw,
                   ")\nrows: 500\nrounds: 1\nwhere: ", condition));
  }
};

TEST_F(IndexKitTest, PassesTheMethodWithoutAFlaw) {
  EXPECT_THAT(RunFlawed(0), AllOf(HasSubstr("2 power losses"), EndsWith("exit 0")));
}

TEST_F(IndexKitTest, CatchesALostEntry) {
  EXPECT_THAT(RunFlawed(1),
              AllOf(ContainsRegex("concurrent writes in round 1: .*(misses [1-9]|cannot be found)"),
                    EndsWith("exit 1")));
}

TEST_F(IndexKitTest, CatchesAnUnloggedChangeOnlyByPowerLoss) {
  EXPECT_THAT(RunFlawed(2),
              AllOf(ContainsRegex("after power loss in round 1: .*XX002"), EndsWith("exit 1")));
}

TEST_F(IndexKitTest, CatchesEntriesThatVacuumLeaves) {
  EXPECT_THAT(RunFlawed(3), AllOf(ContainsRegex("adds [1-9]|exactly once"), EndsWith("exit 1")));
}

TEST_F(IndexKitTest, ReportsACrash) {
  EXPECT_THAT(RunFlawed(4), HasSubstr("index_kit was ended by a signal: Aborted"));
}

TEST_F(IndexKitTest, RefusesASearchThatWouldProveNothing) {
  EXPECT_THAT(RunFlawed(0, "v > $1"), HasSubstr("the planner cannot use the index"));
  EXPECT_THAT(RunFlawed(0, "v = -$1"), HasSubstr("no search has matched any row"));
}

TEST_F(IndexKitTest, CatchesPoorRecall) {
  EXPECT_THAT(
      Run("plugins/examples/vector/vector.so",
          "setup: CREATE EXTENSION vector; ALTER ROLE postgres SET hnsw.ef_search = 1\n"
          "type: vector(32)\n"
          "value: ARRAY(SELECT sin(n::float8 * i * i) FROM generate_series(1, 32) i)\n"
          "index: USING hnsw (v vector_l2_ops) WITH (m = 2, ef_construction = 4)\n"
          "order: v <-> $1\nrecall: 0.95\nrows: 1000"),
      AllOf(ContainsRegex("after the build: recall is 0.[0-9]+, below 0.95"), EndsWith("exit 1")));
}

}  // namespace
}  // namespace tenon::test
