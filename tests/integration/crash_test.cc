// Kills the daemon while clients write, again and again. Each client commits numbered pairs of
// rows, so after recovery its rows must be exactly those up to its last acknowledged number, or up
// to the one that was in flight.
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "core/base/test_util.h"
#include "gtest/gtest.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

constexpr int kWriters = 3;
constexpr int kCommitsPerRound = 90;

void Write(const std::string& dsn, int writer, int& acknowledged, std::atomic<int>& commits) {
  PgConnection client(dsn);
  const auto insert = [&](int number, int half) {
    return Cat("INSERT INTO t VALUES (", writer, ", ", number, ", ", half, ", repeat('x', 300));");
  };
  while (true) {
    const int number = acknowledged + 1;
    client.Ask(Cat("BEGIN; ", insert(number, 3), " ROLLBACK"));
    const std::string outcome =
        client.Ask(Cat("BEGIN; ", insert(number, 1), insert(number, 2), " COMMIT"));
    if (outcome != "COMMIT") {
      EXPECT_EQ(outcome, "ERROR 08006");
      commits += kCommitsPerRound;  // Ends the round, if it failed before the kill.
      return;
    }
    acknowledged = number;
    ++commits;
  }
}

// Returns the last number that has survived.
int ExpectAcknowledgedRows(PgConnection& client, int writer, int acknowledged) {
  const std::string query =
      Cat("SELECT count(*), sum(half), coalesce(max(number), 0) FROM t WHERE writer = ", writer);
  client.Ask(
      "SET enable_seqscan = on; SET enable_indexscan = off; SET enable_indexonlyscan = off; SET "
      "enable_bitmapscan = off");
  EXPECT_NE(client.Ask("EXPLAIN " + query).find("Seq Scan"), std::string::npos);
  const std::string in_heap = client.Ask(query);
  client.Ask("RESET ALL; SET enable_seqscan = off");
  EXPECT_NE(client.Ask("EXPLAIN " + query).find("t_pkey"), std::string::npos);
  EXPECT_EQ(client.Ask(query), in_heap);

  const int last = std::stoi(in_heap.substr(in_heap.rfind('|') + 1));
  EXPECT_TRUE(last == acknowledged || last == acknowledged + 1)
      << last << " after " << acknowledged;
  EXPECT_EQ(in_heap, last == 0 ? "0|NULL|0" : Cat(2 * last, '|', 3 * last, '|', last));
  return last;
}

TEST(Crash, KeepsEveryAcknowledgedCommitAndNothingElse) {
  TestServer server;
  ASSERT_OK(server.Start());
  ASSERT_EQ(PgConnection(server.dsn())
                .Ask("CREATE TABLE t (writer int, number int, half int, filler text, PRIMARY KEY "
                     "(writer, number, half))"),
            "CREATE TABLE");
  int acknowledged[kWriters] = {};
  for (int round = 0; round < 4; ++round) {
    PgConnection unfinished(server.dsn());
    ASSERT_EQ(unfinished.Ask("BEGIN; INSERT INTO t VALUES (0, -1, 1, '')"), "INSERT 0 1");
    std::atomic<int> commits = 0;
    std::vector<std::thread> writers;
    writers.reserve(kWriters);
    for (int writer = 0; writer < kWriters; ++writer) {
      writers.emplace_back(Write, server.dsn(), writer, std::ref(acknowledged[writer]),
                           std::ref(commits));
    }
    if (round % 2 == 1) PgConnection(server.dsn()).Ask("CHECKPOINT");
    while (commits < kCommitsPerRound) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    server.Stop(SIGKILL);
    for (std::thread& writer : writers) writer.join();

    ASSERT_OK(server.Start());
    PgConnection client(server.dsn());
    for (int writer = 0; writer < kWriters; ++writer)
      acknowledged[writer] = ExpectAcknowledgedRows(client, writer, acknowledged[writer]);
  }
  EXPECT_GE(acknowledged[0] + acknowledged[1] + acknowledged[2], 4 * kCommitsPerRound);
}

}  // namespace
}  // namespace tenon::test
