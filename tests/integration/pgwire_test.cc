// The PostgreSQL protocol, through libpq and through bare messages.
#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/test_util.h"
#include "gtest/gtest.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

using std::string_literals::operator""s;

std::string Int32(uint32_t number) {
  number = htonl(number);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}
std::string Message(char type, const std::string& body = "") {
  return type + Int32(body.size() + 4) + body;
}
std::string Parse(const std::string& sql) { return Message('P', '\0' + sql + "\0\0\0"s); }
std::string Bind() { return Message('B', std::string(8, '\0')); }
std::string Execute(uint32_t max_rows = 0) { return Message('E', '\0' + Int32(max_rows)); }

class Pgwire : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(server_.Start({"--set=fsync=off"}));
    client_.emplace(server_.dsn());
    ASSERT_EQ(client_->Ask("CREATE TABLE t (n int PRIMARY KEY)"), "CREATE TABLE");
  }

  // Logs in, sends `messages` and Terminate, and returns the type of each reply. An error shows
  // its SQLSTATE too.
  std::string Exchange(const std::string& messages) {
    PgConnection connection(server_.dsn());
    pollfd socket{PQsocket(connection.raw()), POLLIN, 0};
    const std::string request = messages + Message('X');
    EXPECT_EQ(send(socket.fd, request.data(), request.size(), MSG_NOSIGNAL), std::ssize(request));
    std::string bytes;
    char buffer[4096];
    for (ssize_t size = 0;
         poll(&socket, 1, -1) > 0 && (size = recv(socket.fd, buffer, sizeof buffer, 0)) > 0;)
      bytes.append(buffer, size);
    std::string types;
    for (size_t at = 0; at < bytes.size();) {
      types += bytes[at];
      if (bytes[at] == 'E')
        Append(types, '(', bytes.substr(bytes.find("\0C"s, at + 5) + 2, 5), ')');
      uint32_t length = 0;
      bytes.copy(reinterpret_cast<char*>(&length), 4, at + 1);
      at += ntohl(length) + 1;
    }
    return types;
  }

  TestServer server_;
  std::optional<PgConnection> client_;
};

TEST_F(Pgwire, ReportsAPositionInCharactersAndGoesOn) {
  const Answer answer = client_->Run("SELECT 'é', nonesuch", "");
  EXPECT_EQ(answer.sqlstate, "42703");
  EXPECT_EQ(answer.position, 13);
  EXPECT_EQ(client_->Ask("SELECT 1"), "1");
}

TEST_F(Pgwire, InfersParameterTypesAndSpeaksBinary) {
  PQsendPrepare(client_->raw(), "add", "SELECT $1 + 1 WHERE $2", 0, nullptr);
  ASSERT_EQ(client_->Receive().sqlstate, "");
  const std::string number = Int32(0x41424343);
  const char* values[] = {number.data(), "true"};
  const int lengths[] = {4, 0};
  const int formats[] = {1, 0};
  PQsendQueryPrepared(client_->raw(), "add", 2, values, lengths, formats, /*resultFormat=*/1);
  EXPECT_EQ(client_->Receive().rows, std::vector<std::string>{"ABCD"});
}

TEST_F(Pgwire, PipelineIsOneTransactionThatSkipsToSyncAfterAnError) {
  const std::string insert = Parse("INSERT INTO t VALUES (1)") + Bind() + Execute();
  EXPECT_EQ(Exchange(insert + insert + insert + Message('S') + insert + Message('S')),
            "12C12E(23505)Z12CZ");
  EXPECT_EQ(client_->Ask("SELECT n FROM t"), "1");
}

TEST_F(Pgwire, ErrorInAPipelineArrivesWithoutASync) {
  EXPECT_EQ(Exchange(Parse("SELEC") + Bind()), "E(42601)");

  pollfd socket{PQsocket(client_->raw()), POLLIN, 0};
  const std::string request = Parse("SELEC") + Bind();
  ASSERT_EQ(send(socket.fd, request.data(), request.size(), MSG_NOSIGNAL), std::ssize(request));
  ASSERT_EQ(poll(&socket, 1, -1), 1);
  char type = 0;
  ASSERT_EQ(recv(socket.fd, &type, 1, 0), 1);
  EXPECT_EQ(type, 'E');
}

TEST_F(Pgwire, SuspendsAPortal) {
  for (const std::string sql :
       {"SELECT generate_series(1, 3)", "INSERT INTO t VALUES (1), (2), (3) RETURNING n"}) {
    EXPECT_EQ(Exchange(Parse(sql) + Bind() + Execute(2) + Execute(2) + Message('S') + Execute() +
                       Message('S')),
              "12DDsDCZE(34000)Z");
  }
}

TEST_F(Pgwire, MalformedMessageEndsThatConnectionAlone) {
  for (const std::string& bad : {Message('Q', "no end"), Message('~'), Message('B', "\0\0\0\1"s),
                                 Message('D'), "Q" + Int32(3), "Q" + Int32(INT32_MAX)}) {
    EXPECT_EQ(Exchange(Message('Q', "BEGIN; INSERT INTO t VALUES (1)\0"s) + bad), "CCZE(08P01)");
  }
  EXPECT_EQ(client_->Ask("SELECT count(*) FROM t"), "0");
}

TEST_F(Pgwire, FailedCopyLeavesNothing) {
  EXPECT_EQ(Exchange(Message('Q', "COPY t FROM STDIN\0"s) + Message('d', "1\n") +
                     Message('f', "stop\0"s) + Message('d', "2\n")),
            "GE(57014)Z");
  EXPECT_EQ(client_->Ask("SELECT count(*) FROM t"), "0");
}

TEST_F(Pgwire, BinaryCopySendsItsHeaderWithTheFirstRow) {
  EXPECT_EQ(Exchange(Message('Q', "COPY (SELECT 1) TO STDOUT (FORMAT binary)\0"s)), "HddcCZ");
}

TEST_F(Pgwire, CancelRequestEndsALockWait) {
  client_->Ask("BEGIN; LOCK t");
  PgConnection waiter(server_.dsn());
  PQsendQuery(waiter.raw(), "SELECT * FROM t");
  const std::unique_ptr<PGcancel, decltype(&PQfreeCancel)> cancel(PQgetCancel(waiter.raw()),
                                                                  PQfreeCancel);
  char problem[256];
  pollfd socket{PQsocket(waiter.raw()), POLLIN, 0};
  // One that arrives before the query does nothing.
  while (poll(&socket, 1, 20) == 0) PQcancel(cancel.get(), problem, sizeof problem);
  EXPECT_EQ(waiter.Receive().sqlstate, "57014");
  EXPECT_EQ(waiter.Ask("SELECT 1"), "1");
}

TEST_F(Pgwire, TimeoutsAndLostClientsFreeTheirLocks) {
  EXPECT_EQ(
      client_->Ask(
          "SET statement_timeout = 20; SELECT count(*) FROM generate_series(1, 100000000000)"),
      "ERROR 57014");
  PgConnection idler(server_.dsn());
  idler.Ask("SET idle_in_transaction_session_timeout = 20; BEGIN; LOCK t");
  EXPECT_EQ(client_->Ask("SELECT count(*) FROM t"), "0");
  EXPECT_EQ(idler.Ask("SELECT 1"), "ERROR 25P03");
  {
    PgConnection lost(server_.dsn());
    lost.Ask("BEGIN; LOCK t");
    PQsendQuery(lost.raw(), "SELECT count(*) FROM generate_series(1, 100000000000)");
  }
  EXPECT_EQ(client_->Ask("SELECT count(*) FROM t"), "0");
}

TEST_F(Pgwire, SessionsCanBeEndedByTheirOwnRoleOrASuperuser) {
  client_->Ask("CREATE USER ann");
  PgConnection ann(server_.dsn() + " user=ann");
  EXPECT_EQ(ann.Ask(Cat("SELECT pg_terminate_backend(", PQbackendPID(client_->raw()), ")")),
            "ERROR 42501");
  EXPECT_EQ(ann.Ask("SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60)"), "ERROR 57014");
  EXPECT_EQ(client_->Ask(Cat("SELECT pg_terminate_backend(", PQbackendPID(ann.raw()),
                             "), pg_cancel_backend(0)")),
            "t|f");
  EXPECT_EQ(ann.Ask("SELECT 1"), "ERROR 57P01");
}

}  // namespace
}  // namespace tenon::test
