#include "services/common/busy_poll.h"

#include "gtest/gtest.h"

namespace tenon {
namespace {

// How many of `requests` were polled for. With no time to spin, each poll is one probe.
int CountPolls(BusyPoll& poll, int requests, bool client_is_prompt) {
  int probes = 0;
  for (int i = 0; i < requests; ++i) poll.Await([&] { return ++probes, client_is_prompt; });
  return probes;
}

TEST(BusyPollTest, FollowsTheClientsPace) {
  PollBudget budget{.free_cores = 1};
  BusyPoll poll(budget);
  EXPECT_EQ(CountPolls(poll, 1000, true), 1000);
  EXPECT_LT(CountPolls(poll, 100'000, false), 40);
  CountPolls(poll, BusyPoll::kMaxRest, true);
  EXPECT_EQ(CountPolls(poll, 1000, true), 1000);
  EXPECT_EQ(budget.free_cores, 1);
}

TEST(BusyPollTest, NeedsAFreeCore) {
  PollBudget budget{.free_cores = 1};
  BusyPoll first(budget);
  BusyPoll second(budget);
  EXPECT_TRUE(first.Await([&] { return CountPolls(second, 100, true) == 0; }));
}

}  // namespace
}  // namespace tenon
