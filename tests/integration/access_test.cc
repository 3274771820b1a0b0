// Passwords and TLS, on both protocols.
#include <filesystem>

#include "core/base/test_util.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

// Through the shell, and so over gRPC.
ProgramResult AskRole(const TestServer& server, const std::string& role,
                      const std::string& password, const std::vector<std::string>& flags = {}) {
  WriteFile(server.home() / "typed", password);
  std::vector<std::string> command = {BuiltFile("services/shell/tenon"),
                                      "--address=" + server.grpc_address(),
                                      "--user=" + role,
                                      "--password_file=" + (server.home() / "typed").string(),
                                      "--format=csv",
                                      "-c",
                                      "SELECT current_user AS who"};
  command.insert(command.end(), flags.begin(), flags.end());
  return RunProgram(command);
}

TEST(Access, NeedsThePassword) {
  TestServer server;
  ASSERT_OK(server.Start({"--auth=password"}));
  const fs::path file = server.data_dir() / "password";
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  std::string password = ReadFile(file);
  password.pop_back();

  PgConnection admin(server.dsn() + " password=" + password);
  EXPECT_EQ(admin.Ask("CREATE USER ann PASSWORD 'first-secret'"), "CREATE ROLE");
  EXPECT_EQ(AskRole(server, "postgres", password).out, "who\npostgres\n");
  EXPECT_EQ(AskRole(server, "ann", "first-secret").out, "who\nann\n");
  EXPECT_EQ(
      PgConnection(server.dsn() + " user=ann password=first-secret").Ask("SELECT current_user"),
      "ann");

  EXPECT_EQ(admin.Ask("SELECT count(rolpassword) FROM pg_authid"), "0");

  admin.Ask("ALTER ROLE ann PASSWORD 'second-secret'");
  for (const std::string role : {"postgres", "ann", "nobody"}) {
    const std::string refusal = "password authentication failed for user " + Quoted(role);
    EXPECT_THAT(PgConnection(server.dsn() + " password=first-secret user=" + role).error(),
                HasSubstr(refusal));
    EXPECT_EQ(AskRole(server, role, "first-secret").err, "ERROR 28P01: " + refusal + "\n");
  }
  EXPECT_THAT(server.log(), testing::AllOf(Not(HasSubstr("secret")), Not(HasSubstr(password))));
}

TEST(Access, KeepsServerFilesForSuperusers) {
  TestServer server;
  ASSERT_OK(server.Start());
  const std::string file = server.home() / "rows.csv";
  PgConnection admin(server.dsn());
  admin.Ask("CREATE USER ann; CREATE TABLE t AS SELECT 1 AS n; GRANT ALL ON t TO ann");
  EXPECT_EQ(admin.Ask("COPY t TO '" + file + "'"), "COPY 1");
  EXPECT_EQ(admin.Ask("COPY t FROM '" + file + "'"), "COPY 1");
  PgConnection ann(server.dsn() + " user=ann");
  EXPECT_EQ(ann.Ask("COPY t FROM '" + file + "'"), "ERROR 42501");
  EXPECT_EQ(ann.Ask("COPY t TO '" + file + "'"), "ERROR 42501");
  EXPECT_EQ(ann.Ask("CHECKPOINT"), "ERROR 42501");
  EXPECT_EQ(ann.Ask("SELECT count(*) FROM t"), "2");
  admin.Ask("REVOKE SELECT ON t FROM ann");
  EXPECT_EQ(ann.Ask("SELECT count(*) FROM t"), "ERROR 42501");
}

TEST(Access, EachPrivilegeOnADatabaseIsNeeded) {
  TestServer server;
  ASSERT_OK(server.Start({"--set=fsync=off"}));
  PgConnection admin(server.dsn());
  admin.Ask("CREATE USER ann; REVOKE ALL ON DATABASE postgres FROM PUBLIC");
  EXPECT_THAT(PgConnection(server.dsn() + " user=ann").error(), HasSubstr("permission denied"));
  EXPECT_THAT(AskRole(server, "ann", "").err, HasSubstr("42501"));
  admin.Ask("GRANT CONNECT ON DATABASE postgres TO ann");
  PgConnection ann(server.dsn() + " user=ann");
  EXPECT_EQ(ann.Ask("CREATE SCHEMA s"), "ERROR 42501");
  admin.Ask("GRANT CREATE ON DATABASE postgres TO ann");
  EXPECT_EQ(ann.Ask("CREATE SCHEMA s"), "CREATE SCHEMA");
  EXPECT_EQ(ann.Ask("CREATE TEMP TABLE t ()"), "ERROR 42501");
  admin.Ask("GRANT TEMPORARY ON DATABASE postgres TO ann");
  EXPECT_EQ(ann.Ask("CREATE TEMP TABLE t ()"), "CREATE TABLE");
}

TEST(Access, OnlyASuperuserChangesTheSessionsRole) {
  TestServer server;
  ASSERT_OK(server.Start({"--set=fsync=off"}));
  PgConnection admin(server.dsn());
  admin.Ask("CREATE USER ann; CREATE ROLE bob; CREATE TABLE t (); SET ROLE bob");
  EXPECT_EQ(admin.Ask("SET SESSION AUTHORIZATION ann; SELECT session_user || current_user"),
            "annann");
  EXPECT_EQ(admin.Ask("TABLE t"), "ERROR 42501");
  EXPECT_EQ(admin.Ask("SET ROLE bob"), "ERROR 42501");
  admin.Ask("DISCARD ALL");
  admin.Ask("BEGIN; SET SESSION AUTHORIZATION bob; ROLLBACK");
  EXPECT_EQ(admin.Ask("SELECT session_user"), "postgres");
  EXPECT_EQ(PgConnection(server.dsn() + " user=ann").Ask("SET SESSION AUTHORIZATION postgres"),
            "ERROR 42501");
  PgConnection at_login(server.dsn() + " user=ann options='-c session_authorization=postgres'");
  EXPECT_THAT(at_login.error(), HasSubstr("permission denied"));
}

TEST(Access, WithACertificateRequiresTls) {
  TestServer server;
  const std::string certificate = server.home() / "cert.pem";
  const std::string key = server.home() / "key.pem";
  ASSERT_EQ(RunProgram({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=127.0.0.1", "-addext",
                        "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate})
                .exit_code,
            0);
  ASSERT_OK(server.Start({"--tls_cert=" + certificate, "--tls_key=" + key}));
  PgConnection client(server.dsn() + " sslmode=verify-full sslrootcert=" + certificate);
  EXPECT_EQ(client.Ask("SELECT repeat('x', 3000000)").size(), 3000000U) << client.error();
  EXPECT_THAT(PgConnection(server.dsn() + " sslmode=disable").error(), HasSubstr("requires TLS"));
  EXPECT_EQ(AskRole(server, "postgres", "", {"--tls_ca=" + certificate}).out, "who\npostgres\n");
  EXPECT_EQ(AskRole(server, "postgres", "").exit_code, 3);
}

// With --check, which reads the flags and never listens.
TEST(Access, RefusesAnUnprotectedNetworkAddress) {
  const TestServer server;
  const ProgramResult result =
      RunProgram({BuiltFile("services/daemon/tenond"), "--check",
                  "--data_dir=" + server.data_dir().string(), "--pg_listen=0.0.0.0:0"});
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_THAT(result.err, HasSubstr("--allow_insecure_network"));
}

}  // namespace
}  // namespace tenon::test
