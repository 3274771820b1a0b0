#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>

#include "core/base/test_util.h"
#include "gmock/gmock.h"
#include "tests/storage/embedded_server.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;

TEST(AutovacuumTest, EmptiesATableUnlessItIsExempt) {
  TestServer server;
  ASSERT_OK(server.Start({"--set=autovacuum_naptime=1s"}));
  PgConnection connection(server.dsn());
  for (const char* table :
       {"exempt (n int) WITH (autovacuum_enabled = off)", "t (n int PRIMARY KEY)"}) {
    ASSERT_EQ(connection.Ask(Cat("CREATE TABLE ", table)), "CREATE TABLE");
  }
  ASSERT_EQ(connection.Ask("INSERT INTO exempt SELECT generate_series(1, 1000);"
                           "INSERT INTO t TABLE exempt; DELETE FROM exempt; DELETE FROM t"),
            "DELETE 1000");
  for (int tries = 0; tries < 600 && connection.Ask("SELECT pg_relation_size('t')") != "0";
       ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  EXPECT_EQ(connection.Ask("SELECT pg_relation_size('t'), pg_relation_size('exempt') > 0"), "0|t");
}

TEST(CheckTest, PassesASoundDirectoryAndNamesADamagedPage) {
  TestServer server;
  const auto check = [&] { return CheckDirectoryOf(server); };
  ASSERT_OK(server.Start());
  ASSERT_EQ(
      PgConnection(server.dsn())
          .Ask("CREATE TABLE t AS SELECT repeat(md5(n::text), n) FROM generate_series(1, 200) n"),
      "SELECT 200");
  EXPECT_NE(check().exit_code, 0);
  ASSERT_EQ(server.Stop(SIGTERM), 0);
  EXPECT_EQ(check().exit_code, 0);

  const std::filesystem::path file = server.data_dir() / "data/2";
  std::string bytes = ReadFile(file);
  bytes[100] ^= 1;
  WriteFile(file, bytes);
  const ProgramResult damaged = check();
  EXPECT_NE(damaged.exit_code, 0);
  EXPECT_THAT(damaged.out + damaged.err, HasSubstr("page 0 in file \"data/2\""));
}

// An index file from an earlier time has sound checksums.
TEST(CheckTest, NamesAnIndexThatLacksARow) {
  TestServer server;
  ASSERT_OK(server.Start());
  const std::string file = PgConnection(server.dsn())
                               .Ask(
                                   "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1);"
                                   "SELECT relfilenode FROM pg_class WHERE relname = 't_pkey'");
  ASSERT_EQ(PgConnection(server.dsn()).Ask("CHECKPOINT"), "CHECKPOINT");
  const std::string earlier = ReadFile(server.data_dir() / "data" / file);
  ASSERT_EQ(PgConnection(server.dsn()).Ask("INSERT INTO t VALUES (2)"), "INSERT 0 1");
  ASSERT_EQ(server.Stop(SIGTERM), 0);
  ASSERT_EQ(CheckDirectoryOf(server).exit_code, 0);
  WriteFile(server.data_dir() / "data" / file, earlier);
  const ProgramResult checked = CheckDirectoryOf(server);
  EXPECT_NE(checked.exit_code, 0);
  EXPECT_THAT(checked.out, HasSubstr("index \"t_pkey\" in database \"postgres\""));
}

}  // namespace
}  // namespace tenon::test
