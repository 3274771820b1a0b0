// The real engine and pgstats.so, under a clock that moves only when told to and counts its reads.
#include <chrono>
#include <mutex>
#include <thread>

#include "core/base/test_util.h"
#include "core/engine/open_database.h"
#include "core/engine/silent_client.h"
#include "gtest/gtest.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

using namespace std::chrono_literals;

class IdleTimer : public testing::Test {
 protected:
  void SetUp() override {
    const SettingList settings = {{"fsync", "off"}, {"autovacuum", "off"}};
    ASSERT_OK_AND_ASSIGN(
        ClockedDatabase opened,
        OpenDatabase({folders_.data_dir(), folders_.plugin_dir(), settings}, clock_));
    database_ = std::move(opened.database);
    timeouts_ = &opened.timeouts;
    Run(*Connect(), "CREATE TABLE t (n int); INSERT INTO t VALUES (1)");
    session_ = Connect();
  }
  void TearDown() override {
    session_.reset();
    if (database_ != nullptr) EXPECT_OK(database_->Close());
  }

  std::unique_ptr<Session> Connect() {
    return database_->Connect({"postgres", "postgres"}, client_).value();
  }
  static void Run(Session& session, std::string_view sql, int times = 1) {
    for (int i = 0; i < times; ++i) {
      const std::lock_guard lock(session);
      ASSERT_OK(session.Execute(sql, /*sync=*/true));
    }
  }
  void Scan(int times) { Run(*session_, "SELECT n FROM t", times); }

  void Pass(std::chrono::nanoseconds time) {
    clock_.Advance(time);
    timeouts_->FireDue();
  }
  // Taking the session runs the timers that have fired, if the engine's thread has not yet.
  void LetTimersRun() { const std::lock_guard lock(*session_); }

  // As another session sees it.
  double Published(const std::string& metric = "tenon_table_scans_total") {
    const std::unique_ptr<Session> watcher = Connect();
    const std::lock_guard lock(*watcher);
    const MetricSamples samples = database_->Metrics(*watcher, {metric}).value();
    return samples.empty() ? -1 : samples.begin()->second.value;
  }

  TestServer folders_;  // Never started.
  FakeClock clock_;
  SilentClient client_;
  std::unique_ptr<Database> database_;
  TimeoutManager* timeouts_ = nullptr;
  std::unique_ptr<Session> session_;
};

TEST_F(IdleTimer, TenThousandStatementsArmItOnceAndReadNoClock) {
  const int64_t before = clock_.reads();
  Scan(1);
  EXPECT_EQ(clock_.reads(), before + 1) << "arming reads the clock once";
  clock_.Advance(600ms);
  Scan(9'999);
  EXPECT_EQ(clock_.reads(), before + 1);

  const std::vector<TimeoutManager::ArmedTimer> armed = timeouts_->ListArmed();
  ASSERT_EQ(armed.size(), 1U);
  EXPECT_EQ(armed[0].name, "statistics");
  EXPECT_EQ(armed[0].remaining, 400ms) << "its deadline has not moved";
  EXPECT_EQ(Published(), 0);
}

TEST_F(IdleTimer, DisarmingAnUnarmedTimerReadsNoClock) {
  Interrupt interrupt;
  Timer timer(*timeouts_, interrupt, "spare", [] {});
  const int64_t before = clock_.reads();
  timer.Disarm();
  LetTimersRun();  // It disarms both of the session's idle timeouts.
  EXPECT_EQ(clock_.reads(), before);
}

TEST_F(IdleTimer, AnIdleSessionsCountsAppearWithoutItsHelp) {
  Scan(3);
  Pass(999ms);
  LetTimersRun();
  EXPECT_EQ(Published(), 0);
  Pass(1ms);
  for (int attempt = 0; attempt < 6000 && Published() == 0; ++attempt)
    std::this_thread::sleep_for(10ms);
  EXPECT_EQ(Published(), 3);
  EXPECT_TRUE(timeouts_->ListArmed().empty()) << "an idle session is not woken again";
}

TEST_F(IdleTimer, CountsAppearWhenItFirstFiredInsideATransaction) {
  Scan(2);
  Run(*session_, "BEGIN");
  Scan(1);
  Pass(5s);
  LetTimersRun();
  EXPECT_EQ(Published(), 0);
  Run(*session_, "COMMIT");
  EXPECT_EQ(Published(), 3);
}

TEST_F(IdleTimer, ABusySessionPublishesOnceASecond) {
  int publications = 0;
  double seen = 0;
  for (int step = 0; step < 50; ++step) {
    Scan(10);
    Pass(100ms);
    LetTimersRun();
    if (const double now = Published(); now != std::exchange(seen, now)) ++publications;
  }
  EXPECT_EQ(publications, 5);
  EXPECT_EQ(seen, 500);
}

TEST_F(IdleTimer, TheStatementThatEndsAnOverdueTransactionAppearsToo) {
  Run(*session_, "SET pg_stat_statements.track = top");
  Run(*session_, "BEGIN");
  Pass(1s);
  LetTimersRun();
  Run(*session_, "ROLLBACK");
  Pass(1s);
  LetTimersRun();
  const std::unique_ptr<Session> watcher = Connect();
  const std::lock_guard lock(*watcher);
  const MetricFilter rollback{"tenon_statement_calls", {{"query", "ROLLBACK"}}};
  EXPECT_EQ(database_->Metrics(*watcher, rollback).value().size(), 1U);
}

TEST_F(IdleTimer, TheEndOfASessionPublishesTheRest) {
  Scan(4);
  session_.reset();
  EXPECT_EQ(Published(), 4);
}

}  // namespace
}  // namespace tenon::test
