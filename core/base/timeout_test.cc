#include "core/base/timeout.h"

#include <thread>

#include "core/base/test_util.h"

namespace tenon {
namespace {

using std::chrono::hours;
using std::chrono::milliseconds;
using std::chrono::seconds;

class TimeoutTest : public testing::Test {
 protected:
  void Advance(std::chrono::nanoseconds step) {
    clock_.Advance(step);
    manager_.FireDue();
  }

  FakeClock clock_;
  TimeoutManager manager_{clock_};
  Interrupt interrupt_;
  int fired_ = 0;
  Timer timer_{manager_, interrupt_, "test", [this] { ++fired_; }};
};

TEST_F(TimeoutTest, CallbackRunsOnlyInCheck) {
  timer_.Arm(seconds(1));
  Advance(milliseconds(999));
  EXPECT_FALSE(interrupt_.pending());
  Advance(milliseconds(1));
  EXPECT_EQ(fired_, 0);
  EXPECT_OK(interrupt_.Check());
  EXPECT_EQ(fired_, 1);
  EXPECT_FALSE(timer_.armed());
  EXPECT_FALSE(interrupt_.pending());
}

TEST_F(TimeoutTest, ArmedTimerAndDisarmingReadNoClock) {
  timer_.Disarm();
  EXPECT_EQ(clock_.reads(), 0);
  for (int i = 0; i < 10'000; ++i) timer_.ArmIfUnarmed(seconds(10));
  timer_.Disarm();
  EXPECT_EQ(clock_.reads(), 1);
}

TEST_F(TimeoutTest, DeadlineMovesBothWays) {
  timer_.Arm(seconds(1));
  timer_.Arm(seconds(5));
  Advance(seconds(2));
  EXPECT_FALSE(interrupt_.pending());
  timer_.Arm(seconds(1));
  Advance(seconds(1));
  EXPECT_OK(interrupt_.Check());
  EXPECT_EQ(fired_, 1);
}

TEST_F(TimeoutTest, DisarmingCancelsATimerThatHasFired) {
  timer_.Arm(seconds(1));
  Advance(seconds(1));
  timer_.Disarm();
  EXPECT_OK(interrupt_.Check());
  EXPECT_EQ(fired_, 0);
}

TEST(InterruptTest, TimerThreadEndsASleep) {
  TimeoutManager manager;
  Interrupt interrupt;
  Timer timer(manager, interrupt, "test",
              [&] { interrupt.Raise(SqlError(sqlstate::kQueryCanceled, "timeout")); });
  timer.Arm(milliseconds(1));
  EXPECT_EQ(SqlStateOf(interrupt.Sleep(hours(1))), "57014");
  EXPECT_EQ(SqlStateOf(interrupt.Check()), "57014");
  interrupt.Clear();
  EXPECT_OK(interrupt.Check());
}

TEST(InterruptTest, TerminationOverridesAndStays) {
  Interrupt interrupt;
  interrupt.Raise(SqlError(sqlstate::kQueryCanceled, "cancel"));
  std::thread([&] { interrupt.Terminate(SqlError(sqlstate::kAdminShutdown, "stop")); }).join();
  interrupt.Clear();
  EXPECT_EQ(SqlStateOf(interrupt.Check()), "57P01");
}

}  // namespace
}  // namespace tenon
