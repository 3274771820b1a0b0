// More partitions than the server may have open files, and more metrics than fit a gRPC message.
// tests/bench/partitions goes on to 10,000.
#include <grpcpp/grpcpp.h>
#include <sys/resource.h>

#include <csignal>
#include <set>

#include "core/base/test_util.h"
#include "gtest/gtest.h"
#include "services/common/grpc_channel.h"
#include "tenon/v1/control.grpc.pb.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

constexpr int kPartitions = 1500;
constexpr size_t kMetricsPerTable = 9;

class ManyPartitions : public testing::Test {
 protected:
  void SetUp() override {
    const rlimit files{1024, 1024};
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &files), 0);
    ASSERT_OK(server_.Start({"--set=fsync=off"}));
    // Long names make the metrics large.
    const std::string schema(63, 's');
    std::string sql = Cat("BEGIN; CREATE SCHEMA ", schema, ";",
                          "CREATE TABLE p (k int PRIMARY KEY, v int) PARTITION BY RANGE (k);");
    for (int i = 0; i < kPartitions; ++i) {
      Append(sql, "CREATE TABLE ", schema, '.', std::string(58, 'p'), i,
             " PARTITION OF p FOR VALUES FROM (", i, ") TO (", i + 1, ");");
    }
    Append(sql, "INSERT INTO p SELECT i, 1 FROM generate_series(0, ", kPartitions - 1, ") i;",
           "COMMIT; SELECT pg_stat_force_next_flush()");
    ASSERT_EQ(PgConnection(server_.dsn()).Run(sql, "").message, "");
    stub_ = v1::Control::NewStub(OpenGrpcChannel(server_.grpc_address()));
  }

  TestServer server_;
  std::unique_ptr<v1::Control::Stub> stub_;
};

TEST_F(ManyPartitions, WorkInOneTransactionAndAfterACrash) {
  {
    PgConnection session(server_.dsn());
    EXPECT_EQ(session.Ask("BEGIN; SELECT v FROM p WHERE k = 777"), "1");
    EXPECT_EQ(session.Ask("SELECT count(*) < 5 FROM pg_locks WHERE locktype = 'relation' AND "
                          "pid = pg_backend_pid()"),
              "t");
    EXPECT_EQ(session.Ask("UPDATE p SET v = 2"), Cat("UPDATE ", kPartitions));
    EXPECT_EQ(session.Run("COMMIT; CHECKPOINT; UPDATE p SET v = 3", "").message, "");
  }
  server_.Stop(SIGKILL);
  ASSERT_OK(server_.Start({"--set=fsync=off"}));
  PgConnection session(server_.dsn());
  EXPECT_EQ(session.Ask("SELECT sum(v) FROM p"), Cat(3 * kPartitions));
  EXPECT_EQ(session.Run(Cat("INSERT INTO p VALUES (", kPartitions, ")"), "").sqlstate, "23514");
  EXPECT_EQ(session.Run("CREATE TABLE q PARTITION OF p FOR VALUES FROM (9) TO (10)", "").sqlstate,
            "42P17");
  EXPECT_EQ(session.Ask("DROP TABLE p"), "DROP TABLE");
}

TEST_F(ManyPartitions, MetricsComeInPagesAndASlowWatcherDelaysNobody) {
  v1::WatchStatsRequest often;
  often.set_interval_ms(100);
  grpc::ClientContext watching;
  const auto watch = stub_->WatchStats(&watching, often);
  v1::GetStatsResponse page;
  ASSERT_TRUE(watch->Read(&page));  // And never again.

  v1::GetStatsRequest request;
  request.set_name_prefix("tenon_table_");
  request.set_page_size(UINT32_MAX);
  std::set<std::string> seen;
  int pages = 0;
  do {
    grpc::ClientContext context;
    ASSERT_TRUE(stub_->GetStats(&context, request, &page).ok());
    for (const v1::Metric& metric : page.metrics())
      EXPECT_TRUE(seen.insert(metric.name() + metric.labels().at("table")).second);
    request.set_page_token(page.next_page_token());
    ++pages;
  } while (!request.page_token().empty());
  EXPECT_GT(pages, 1);
  EXPECT_EQ(seen.size(), kMetricsPerTable * (kPartitions + 1));

  (*request.mutable_labels())["table"] = "p";
  grpc::ClientContext context;
  ASSERT_TRUE(stub_->GetStats(&context, request, &page).ok());
  EXPECT_EQ(page.metrics_size(), static_cast<int>(kMetricsPerTable));

  PgConnection session(server_.dsn());
  EXPECT_EQ(session.Ask("SELECT pg_stat_reset(); DROP TABLE p"), "DROP TABLE");
  EXPECT_EQ(server_.Stop(SIGTERM), 0);
}

}  // namespace
}  // namespace tenon::test
