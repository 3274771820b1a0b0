// The Prometheus endpoint and tenon stats.
#include "tests/stats/stats_fixture.h"

namespace tenon::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

class Metrics : public StatsFixture {
 protected:
  // The body, then the HTTP status.
  std::string Fetch(const std::string& path, std::vector<std::string> options = {},
                    const std::string& scheme = "http") {
    constexpr std::string_view kAnnouncement = "serving metrics on ";
    const std::string log = server_.log();
    const size_t start = log.rfind(kAnnouncement) + kAnnouncement.size();
    const std::string address = log.substr(start, log.find('\n', start) - start);
    options.insert(options.begin(), {"curl", "--silent", "--noproxy", "*", "--write-out",
                                     "# %{http_code}\n", Cat(scheme, "://", address, path)});
    return RunProgram(options).out;
  }
};

constexpr char kOddTable[] =
    "SET pg_stat_statements.track = top; CREATE TABLE \"a\"\"} 1\nforged \\\x1b[2J\" AS SELECT 1;"
    "SELECT pg_stat_force_next_flush()";

// Debian has promtool only together with a Prometheus service, which tools/setup does not impose.
TEST_F(Metrics, PassPromtool) {
  if (RunProgram({"sh", "-c", "command -v promtool"}).exit_code != 0)
    GTEST_SKIP() << "promtool is not installed";
  Run(kOddTable);
  const std::string text = Fetch("/metrics");
  ASSERT_THAT(text, EndsWith("# 200\n"));
  const ProgramResult checked = RunProgram({"promtool", "check", "metrics"}, text);
  EXPECT_EQ(checked.exit_code, 0) << checked.err;
}

TEST_F(Metrics, OddNamesStayText) {
  Run(kOddTable);
  const std::string text = Fetch("/metrics");
  EXPECT_THAT(text, HasSubstr("tenon_table_rows_inserted_total{database=\"postgres\",schema="
                              "\"public\",table=\"a\\\"} 1\\nforged \\\\\x1b[2J\"} 1\n"));
  EXPECT_THAT(text, HasSubstr("\ntenon_statement_p99_seconds{"));

  const std::string tables = RunProgram({BuiltFile("services/shell/tenon"),
                                         "--address=" + server_.grpc_address(), "stats"})
                                 .out;
  EXPECT_THAT(tables, HasSubstr("forged \\\\x1b[2J"));
  EXPECT_THAT(tables, Not(HasSubstr("\x1b")));
}

TEST_F(Metrics, ARoleGetsOnlyWhatItMaySee) {
  Run("CREATE DATABASE other");
  PgConnection(server_.dsn("other"))
      .Ask(
          "SET pg_stat_statements.track = top; CREATE TABLE merger AS SELECT 1; "
          "SELECT pg_stat_force_next_flush()");
  EXPECT_THAT(Fetch("/metrics?prefix=tenon_table"), HasSubstr("merger"));
  EXPECT_THAT(Fetch("/metrics?prefix=tenon_statement"), HasSubstr("merger"));
  EXPECT_THAT(Fetch("/metrics", {"--user", "ann:"}), Not(HasSubstr("merger")));
  EXPECT_THAT(Fetch("/metrics?database=other", {"--user", "ann:"}), HasSubstr("table=\"merger\""));
}

TEST_F(Metrics, BadRequestsGetTheirStatus) {
  EXPECT_THAT(Fetch("/"), EndsWith("# 404\n"));
  EXPECT_THAT(Fetch("/metrics", {"--data", "x"}), EndsWith("# 405\n"));
  EXPECT_THAT(Fetch("/metrics?database=none"), EndsWith("does not exist\n# 404\n"));
  EXPECT_THAT(Fetch("/metrics?database=%ff"), EndsWith("# 400\n"));
  EXPECT_THAT(Fetch("/metrics", {"--header", "Authorization: Bearer x"}), EndsWith("# 401\n"));
  EXPECT_THAT(Fetch("/metrics", {"--header", "X: " + std::string(40'000, 'x')}),
              Not(HasSubstr("tenon_")));
  EXPECT_EQ(Fetch("/metrics?prefix=nothing"), "# 200\n");
}

TEST_F(Metrics, TakesPasswordsAndTls) {
  Run("ALTER ROLE ann PASSWORD 'open sesame'; ALTER ROLE postgres PASSWORD 'other'");
  const std::string certificate = server_.home() / "cert.pem";
  const std::string key = server_.home() / "key.pem";
  ASSERT_EQ(RunProgram({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=127.0.0.1", "-addext",
                        "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate})
                .exit_code,
            0);
  Restart({"--auth=password", "--tls_cert=" + certificate, "--tls_key=" + key});
  const auto as = [&](const std::string& user, const std::string& scheme) {
    return Fetch("/metrics", {"--cacert", certificate, "--user", user}, scheme);
  };
  EXPECT_THAT(as("ann:open sesame", "https"), HasSubstr("\ntenon_sessions "));
  EXPECT_THAT(as("ann:wrong", "https"), EndsWith("# 401\n"));
  EXPECT_THAT(Fetch("/metrics", {"--cacert", certificate}, "https"), EndsWith("# 401\n"));
  EXPECT_EQ(as("ann:open sesame", "http"), "# 000\n");
}

}  // namespace
}  // namespace tenon::test
