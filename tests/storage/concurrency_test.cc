// What a statement does after it has waited for another transaction's row.
#include <poll.h>

#include <memory>

#include "core/base/test_util.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

class ConcurrencyTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(server_.Start());
    first_ = std::make_unique<PgConnection>(server_.dsn());
    second_ = std::make_unique<PgConnection>(server_.dsn());
    ASSERT_EQ(first_->Ask("CREATE TABLE t (id int PRIMARY KEY, v int) PARTITION BY LIST (id);"
                          "CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);"
                          "CREATE TABLE t2 PARTITION OF t DEFAULT;"
                          "CREATE TABLE child (id int REFERENCES t)"),
              "CREATE TABLE");
  }

  // Runs `waiter` while `holder` is uncommitted on the one row (1, 10). Gives its row or SQLSTATE.
  // Its `?` becomes a true condition that shows that it has taken its snapshot.
  std::string Race(const std::string& holder, std::string waiter) {
    first_->Ask("TRUNCATE t, child; INSERT INTO t VALUES (1, 10)");
    EXPECT_EQ(first_->Run("BEGIN; " + holder, "").sqlstate, "");
    waiter.replace(waiter.find('?'), 1, "(SELECT pg_advisory_xact_lock(1)) IS NOT NULL");
    PQsendQuery(second_->raw(), waiter.c_str());
    pollfd answered{PQsocket(second_->raw()), POLLIN, 0};
    while (first_->Ask("SELECT pg_try_advisory_lock(1) AND pg_advisory_unlock(1)") == "t") {
      if (poll(&answered, 1, 5) > 0) break;
    }
    EXPECT_EQ(poll(&answered, 1, 20), 0) << "did not wait: " << waiter;
    first_->Ask("COMMIT");
    const Answer answer = second_->Receive();
    return answer.rows.empty() ? answer.sqlstate : answer.rows[0];
  }

  TestServer server_;
  std::unique_ptr<PgConnection> first_;
  std::unique_ptr<PgConnection> second_;
};

TEST_F(ConcurrencyTest, ReadCommittedChecksTheNewestVersion) {
  const std::string bump = "UPDATE t SET v = v + 1; UPDATE t SET v = v + 1";
  EXPECT_EQ(Race(bump, "UPDATE t SET v = v * 2 WHERE ? RETURNING old.v, v"), "12|24");
  EXPECT_EQ(Race(bump, "DELETE FROM t WHERE ? AND v = 10 RETURNING v"), "");
  EXPECT_EQ(Race(bump, "DELETE FROM t USING (VALUES (11)) s(x) WHERE ? AND v <> x RETURNING v"),
            "12");
  EXPECT_EQ(Race(bump, "SELECT v FROM t WHERE ? FOR SHARE"), "12");
  EXPECT_EQ(Race("DELETE FROM t", "UPDATE t SET v = 0 WHERE ? RETURNING v"), "");
  EXPECT_EQ(Race("UPDATE t SET id = 2", "UPDATE t SET v = 0 WHERE ?"), "40001");
  EXPECT_EQ(Race("INSERT INTO t VALUES (2, 1)",
                 "INSERT INTO t SELECT 2, 2 WHERE ? ON CONFLICT (id) DO UPDATE SET v = t.v + 2 "
                 "RETURNING v"),
            "3");
  EXPECT_EQ(Race("INSERT INTO child VALUES (1)", "DELETE FROM t WHERE ?"), "23503");
  EXPECT_EQ(Race("DELETE FROM t", "INSERT INTO child SELECT 1 WHERE ?"), "23503");
}

TEST_F(ConcurrencyTest, RepeatableReadFailsOnAChangeButNotOnALock) {
  second_->Ask("SET default_transaction_isolation = 'repeatable read'");
  EXPECT_EQ(Race("UPDATE t SET v = 11", "UPDATE t SET v = 0 WHERE ?"), "40001");
  EXPECT_EQ(Race("SELECT FROM t FOR UPDATE", "UPDATE t SET v = 0 WHERE ? RETURNING v"), "0");
}

}  // namespace
}  // namespace tenon::test
