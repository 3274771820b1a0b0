// Starting and stopping tenond, and what it needs of its plugins.
#include <csignal>
#include <filesystem>
#include <regex>

#include "core/base/test_util.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string Refusal(TestServer& server, const std::vector<std::string>& flags = {}) {
  const Status status = server.Start(flags);
  return status.ok() ? "it started" : ReportOf(status).message;
}

TEST(Daemon, StopsCleanlyWithAClientInATransaction) {
  TestServer server;
  ASSERT_OK(server.Start());
  PgConnection client(server.dsn());
  client.Ask("CREATE TABLE t AS SELECT 1 AS n");
  client.Ask("BEGIN; CREATE TEMP TABLE scratch (n int); INSERT INTO t VALUES (2)");
  EXPECT_EQ(server.Stop(SIGTERM), 0) << server.log();

  const ProgramResult check = RunProgram({BuiltFile("services/daemon/tenond"), "--check",
                                          "--data_dir=" + server.data_dir().string(),
                                          "--plugin_dir=" + server.plugin_dir().string()});
  EXPECT_EQ(check.exit_code, 0) << check.out << check.err;
  ASSERT_OK(server.Start());
  EXPECT_EQ(PgConnection(server.dsn()).Ask("SELECT n FROM t"), "1");
  EXPECT_EQ(server.Stop(SIGINT), 0);
}

TEST(Daemon, NamesWhatKeepsItFromStarting) {
  TestServer first;
  ASSERT_OK(first.Start());
  TestServer second;
  EXPECT_THAT(Refusal(second, {Cat("--pg_listen=127.0.0.1:", first.pg_port())}),
              AllOf(HasSubstr(Cat(first.pg_port())), HasSubstr("in use")));
  EXPECT_THAT(Refusal(second, {"--grpc_listen=" + first.grpc_address()}),
              AllOf(HasSubstr(first.grpc_address()), HasSubstr("in use")));
  EXPECT_THAT(Refusal(second, {"--data_dir=" + first.data_dir().string()}),
              AllOf(HasSubstr(first.data_dir().string()), HasSubstr("in use")));
  EXPECT_THAT(Refusal(second, {"--set=nonesuch=1"}), HasSubstr("nonesuch"));
  EXPECT_THAT(Refusal(second, {"--auth=open"}), HasSubstr("--auth"));
  EXPECT_THAT(Refusal(second, {"--plugin_dir=/nonesuch"}), HasSubstr("/nonesuch"));
}

TEST(Daemon, TakesSettingsFromTheCommandLineAndTheStartupPacket) {
  TestServer server;
  ASSERT_OK(server.Start({"--set=work_mem=3MB,search_path=a,b,lock_timeout=1s"}));
  PgConnection client(server.dsn() + " options='-c lock_timeout=2s'");
  EXPECT_EQ(client.Ask("SHOW work_mem"), "3MB");
  EXPECT_EQ(client.Ask("SHOW search_path"), "a,b");
  EXPECT_EQ(client.Ask("SET lock_timeout = 5; RESET ALL; SHOW lock_timeout"), "2s");
}

TEST(Daemon, RefusesConnectionsPastTheLimit) {
  TestServer server;
  ASSERT_OK(server.Start({"--set=max_connections=1"}));
  const PgConnection first(server.dsn());
  EXPECT_TRUE(first.ok());
  EXPECT_THAT(PgConnection(server.dsn()).error(), HasSubstr("too many clients"));
}

TEST(Plugins, ExportOneFunctionAndNeedNothingOfTheDaemon) {
  ASSERT_GE(BundledPlugins().size(), 4U);
  for (const std::filesystem::path& plugin : BundledPlugins()) {
    EXPECT_EQ(
        RunProgram({"nm", "--dynamic", "--defined-only", "--format=just-symbols", plugin}).out,
        "tenon_plugin_entry\n")
        << plugin;
    const ProgramResult linked = RunProgram({"ldd", "-r", plugin});
    // In a build with sanitizers, the daemon has their run-time libraries.
    const std::regex sanitizers("undefined symbol: (__(asan|ubsan|tsan|sanitizer)_|Annotate)");
    EXPECT_THAT(std::regex_replace(linked.out + linked.err, sanitizers, ""),
                AllOf(HasSubstr("libc.so"), Not(HasSubstr("undefined symbol"))))
        << plugin;
  }
}

TEST(Plugins, WithoutSqlJsonOnlyJsonFails) {
  TestServer server;
  ASSERT_OK(server.Start());
  PgConnection(server.dsn()).Ask("CREATE TABLE t AS SELECT 7 AS n, '{}'::jsonb AS body");
  server.Stop(SIGTERM);
  ASSERT_TRUE(std::filesystem::remove(server.plugin_dir() / "sqljson.so"));
  ASSERT_OK(server.Start());
  PgConnection client(server.dsn());
  EXPECT_EQ(client.Ask("SELECT '{}'::jsonb"), "ERROR 42704");
  EXPECT_THAT(client.Ask("SELECT JSON_VALUE('1', '$')"),
              testing::AnyOf("ERROR 42704", "ERROR 0A000"));
  EXPECT_EQ(client.Ask("SELECT body FROM t"), "ERROR 42704");
  EXPECT_EQ(client.Ask("SELECT n FROM t"), "7");
}

}  // namespace
}  // namespace tenon::test
