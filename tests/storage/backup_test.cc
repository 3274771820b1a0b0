// Backups taken while sessions move money between accounts, build indexes, vacuum and checkpoint.
#include <atomic>
#include <csignal>
#include <thread>

#include "core/base/test_util.h"
#include "tests/storage/embedded_server.h"
#include "tests/support/pg_connection.h"

namespace tenon::test {
namespace {

TEST(BackupTest, CopyTakenDuringWritesPassesTheCheckAndHoldsAConsistentState) {
  const TestServer original;
  ASSERT_OK_AND_ASSIGN(const auto database,
                       Database::Open({original.data_dir(),
                                       original.plugin_dir(),
                                       {{"shared_buffers", "1MB"}, {"fsync", "off"}}}));
  EmbeddedSession session(*database);
  ASSERT_EQ(session.Ask("CREATE TABLE accounts (id int PRIMARY KEY, balance int, pad text);"
                        "CREATE TABLE moves (id int PRIMARY KEY); CREATE TABLE wide (tag text);"
                        "INSERT INTO accounts SELECT n, 0, repeat('x', 600)"
                        " FROM generate_series(0, 2999) n;"
                        "INSERT INTO wide SELECT repeat(md5(n::text), 20)"
                        " FROM generate_series(1, 1000) n; CREATE INDEX tags ON wide (tag)"),
            "");
  std::atomic<int> moves = 0;
  std::atomic<bool> done = false;
  std::thread mover([&] {
    for (EmbeddedSession own(*database); !done; ++moves) {
      EXPECT_EQ(own.Ask(Cat("UPDATE accounts SET balance = balance + 1 WHERE id = ",
                            moves * 61 % 3000, "; INSERT INTO moves VALUES (", moves.load(), ")")),
                "");
    }
  });
  std::thread keeper([&] {
    for (EmbeddedSession own(*database); !done;) {
      for (const char* sql : {"CHECKPOINT", "REINDEX INDEX tags", "VACUUM accounts"}) {
        EXPECT_EQ(own.Ask(sql), "");
      }
    }
  });
  TestServer copies[3];
  int moves_before[std::size(copies)];
  for (size_t i = 0; i < std::size(copies); ++i) {
    for (const int wanted = moves + 50; moves < wanted;) std::this_thread::yield();
    moves_before[i] = moves;
    EXPECT_OK(session.Backup(copies[i].data_dir()));
  }
  done = true;
  mover.join();
  keeper.join();

  for (size_t i = 0; i < std::size(copies); ++i) {
    const ProgramResult checked = CheckDirectoryOf(copies[i]);
    EXPECT_EQ(checked.exit_code, 0) << checked.out << checked.err;
    ASSERT_OK(copies[i].Start());
    EXPECT_EQ(PgConnection(copies[i].dsn())
                  .Ask(Cat("SELECT count(*) = (SELECT sum(balance) FROM accounts), "
                           "count(*) = max(id) + 1, count(*) >= ",
                           moves_before[i], " FROM moves")),
              "t|t|t");
    EXPECT_EQ(copies[i].Stop(SIGTERM), 0);
  }
}

}  // namespace
}  // namespace tenon::test
