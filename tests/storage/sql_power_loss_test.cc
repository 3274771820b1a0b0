// Runs a script of DML, DDL, index splits, vacuums and checkpoints on a disk that fails from its
// Nth operation on, and then loses power. After recovery, which is cut short once too, the database
// must be as it was before the failed statement or after it, and its indexes sound. It tries every
// 11th N, and every N if TENON_EVERY_FAULT is set.
#include <cstdlib>
#include <string>
#include <vector>

#include "core/base/test_util.h"
#include "tests/storage/embedded_server.h"

namespace tenon::test {
namespace {

constexpr const char* kScript[] = {
    "CREATE TABLE t (id int PRIMARY KEY, tag text); CREATE INDEX other ON t (tag)",
    "INSERT INTO t SELECT n, repeat(md5(n::text), 20) FROM generate_series(1, 40) n",
    "CHECKPOINT",
    "UPDATE t SET tag = tag || id WHERE id % 2 = 0; DELETE FROM t WHERE id > 25",
    "VACUUM t",
    "DROP INDEX other; ALTER TABLE t ADD extra int DEFAULT 7; CREATE INDEX other ON t (extra)",
    "INSERT INTO t SELECT 99, string_agg(md5(n::text), '') FROM generate_series(1, 400) n",
    "VACUUM FULL t",
    "CHECKPOINT",
    "TRUNCATE t; INSERT INTO t VALUES (1, 'last')",
};
constexpr size_t kSteps = std::size(kScript);
constexpr size_t kSmallestPool = 0;

// A digest of the rows and the indexes' entry counts, or the error that reading them gives.
std::string StateOf(EmbeddedSession& session) {
  return session.Ask(
      "SELECT concat(md5(string_agg(t::text, ',' ORDER BY id)), ' ', "
      "tenon_check_index('t_pkey') >= count(*), tenon_check_index('other') >= count(*)) FROM t");
}

class SqlPowerLossTest : public testing::Test {
 protected:
  void SetUp() override {
    MemoryFileSystem disk;
    const auto database = OpenInMemory(disk, kSmallestPool);
    ASSERT_NE(database, nullptr);
    EmbeddedSession session(*database);
    states_.push_back(StateOf(session));
    for (const char* sql : kScript) {
      ASSERT_EQ(session.Ask(sql), "");
      states_.push_back(StateOf(session));
      ASSERT_TRUE(states_.back().ends_with(" tt")) << states_.back();
    }
  }

  // Returns the statements that succeeded.
  static size_t RunScript(MemoryFileSystem& disk) {
    const auto database = OpenInMemory(disk, kSmallestPool);
    if (database == nullptr) return 0;
    EmbeddedSession session(*database);
    size_t done = 0;
    while (done < kSteps && session.Ask(kScript[done]).empty()) ++done;
    return done;
  }

  // Describes the first wrong outcome, if there is one.
  std::string FailOperations(int stride, const std::string& ignored_syncs) {
    for (size_t done = 0; done < kSteps;) {
      MemoryFileSystem disk;
      disk.IgnoreSyncsOf(ignored_syncs);
      disk.FailOperation(fault_ += stride, /*lasting=*/true);
      done = RunScript(disk);
      if (done < kSteps && !disk.fault_was_hit()) return Cat("failed by itself: ", kScript[done]);
      disk.LosePower(fault_);
      disk.FailOperation(1 + fault_ % 37, /*lasting=*/true);
      OpenInMemory(disk, kSmallestPool);
      disk.LosePower(fault_ + 1);
      const auto database = OpenInMemory(disk, kSmallestPool);
      if (database == nullptr) return "it does not start";
      EmbeddedSession session(*database);
      const std::string state = StateOf(session);
      if (state != states_[done] && state != states_[std::min(done + 1, kSteps)]) {
        return Cat(state, " in statement ", done);
      }
    }
    return "";
  }

  std::vector<std::string> states_;
  int fault_ = 0;
};

TEST_F(SqlPowerLossTest, EveryStatementIsAllOrNothing) {
  const int stride = std::getenv("TENON_EVERY_FAULT") != nullptr ? 1 : 11;
  EXPECT_EQ(FailOperations(stride, ""), "") << "after a fault at operation " << fault_;
  EXPECT_GT(fault_, 50);
  RecordProperty("operations", fault_);
}

TEST_F(SqlPowerLossTest, NoticesAMissingSync) {
  for (const char* path : {"/db/wal/*", "/db/data/*"}) {
    fault_ = 0;
    EXPECT_NE(FailOperations(23, path), "") << path;
  }
}

}  // namespace
}  // namespace tenon::test
