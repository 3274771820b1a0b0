#ifndef TENON_TESTS_STATS_STATS_FIXTURE_H_
#define TENON_TESTS_STATS_STATS_FIXTURE_H_

#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "core/base/test_util.h"
#include "gmock/gmock.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {

// A running daemon with a table `t` of 100 rows and a role `ann`, and a superuser's session.
class StatsFixture : public testing::Test {
 protected:
  void SetUp() override {
    Start();
    Run("CREATE TABLE t (id int PRIMARY KEY, v int); CREATE USER ann; GRANT ALL ON t TO ann;"
        "INSERT INTO t SELECT i, i FROM generate_series(1, 100) i");
  }

  void Start(std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"--set=fsync=off,autovacuum=off", "--metrics_listen=127.0.0.1:0"});
    ASSERT_OK(server_.Start(flags));
    session_.emplace(server_.dsn());
  }
  void Restart(const std::vector<std::string>& flags = {}, int signal = SIGTERM) {
    server_.Stop(signal);
    Start(flags);
  }

  std::string Ask(const std::string& sql) { return session_->Ask(sql); }
  void Run(const std::string& sql) { EXPECT_EQ(session_->Run(sql, "").message, "") << sql; }
  std::string DsnOfAnn() const { return server_.dsn() + " user=ann"; }

  // What `sql` gives once that is `wanted`, or after a minute.
  std::string Await(const std::string& sql, const std::string& wanted) {
    std::string answer = Ask(sql);
    for (int attempt = 0; attempt < 3000 && answer != wanted; ++attempt) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      answer = Ask(sql);
    }
    return answer;
  }

  TestServer server_;
  std::optional<PgConnection> session_;
};

}  // namespace tenon::test

#endif  // TENON_TESTS_STATS_STATS_FIXTURE_H_
