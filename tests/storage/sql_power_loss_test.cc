// Runs a script of DML, DDL, index splits, vacuums and checkpoints on a disk that fails from its
// Nth operation on, and then loses power. After recovery, which is cut short once too, the database
// must be as it was before the failed statement or after it, and its indexes sound. It tries every
// 11th N, and every N if TENON_EVERY_FAULT is set.
#include <cstdlib>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/base/memory_file_system.h"
#include "core/base/test_util.h"
#include "core/engine/open_database.h"
#include "core/engine/silent_client.h"
#include "tests/support/test_server.h"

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

class Server : public SilentClient {
 public:
  Server(MemoryFileSystem& disk, const std::string& plugin_dir) {
    auto database =
        OpenDatabase({"/db", plugin_dir, {{"autovacuum", "off"}}}, [&](StorageOptions& it) {
          it.file_system = &disk;
          it.buffer_pool_bytes = 0;
          it.wal_segment_bytes = 1 << 16;
          it.background_threads = false;
          it.on_fatal_error = [](const Status&) {};
        });
    if (!database.ok()) return;
    database_ = *std::move(database);
    session_ = *database_->Connect({"postgres", "postgres"}, *this);
  }

  bool started() const { return session_ != nullptr; }
  Status Run(const char* sql) {
    const std::lock_guard<Session> lock(*session_);
    return session_->Execute(sql, /*sync=*/true);
  }
  // A digest of the rows and the indexes' entry counts, or the error that reading them gives.
  std::string State() {
    const Status status = Run(
        "SELECT concat(md5(string_agg(t::text, ',' ORDER BY id)), ' ', "
        "tenon_check_index('t_pkey') >= count(*), tenon_check_index('other') >= count(*)) FROM t");
    return status.ok() ? last_value_ : SqlStateOf(status);
  }

 private:
  Status SendRows(const Batch& batch) override {
    last_value_ = RawAt(*batch.columns[0], batch.rows[0]);
    return OkStatus();
  }

  std::unique_ptr<Database> database_;
  std::unique_ptr<Session> session_;
  std::string last_value_;
};

TEST(SqlPowerLossTest, EveryStatementIsAllOrNothing) {
  const TestServer folder;
  const std::string plugins = folder.plugin_dir();
  std::vector<std::string> states;
  {
    MemoryFileSystem disk;
    Server server(disk, plugins);
    ASSERT_TRUE(server.started());
    states.push_back(server.State());
    for (const char* sql : kScript) {
      ASSERT_OK(server.Run(sql));
      states.push_back(server.State());
      ASSERT_TRUE(states.back().ends_with(" tt")) << states.back();
    }
  }
  size_t done = 0;
  int fault = 0;
  const int stride = std::getenv("TENON_EVERY_FAULT") != nullptr ? 1 : 11;
  while (done < std::size(kScript)) {
    MemoryFileSystem disk;
    disk.FailOperation(fault += stride, /*lasting=*/true);
    {
      Server server(disk, plugins);
      done = 0;
      while (server.started() && done < std::size(kScript) && server.Run(kScript[done]).ok())
        ++done;
    }
    ASSERT_TRUE(done == std::size(kScript) || disk.fault_was_hit()) << kScript[done];
    disk.LosePower(fault);
    disk.FailOperation(1 + fault % 23, /*lasting=*/true);
    { const Server interrupted(disk, plugins); }
    disk.LosePower(fault + 1);
    Server server(disk, plugins);
    ASSERT_TRUE(server.started()) << "after a fault at operation " << fault;
    const std::string state = server.State();
    ASSERT_TRUE(state == states[done] || state == states[std::min(done + 1, std::size(kScript))])
        << state << " after a fault at operation " << fault << ", in statement " << done;
  }
  EXPECT_GT(fault, 50);
}

}  // namespace
}  // namespace tenon::test
