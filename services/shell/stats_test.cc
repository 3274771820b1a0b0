#include "services/shell/stats.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenon::shell {
namespace {

TEST(TopView, ShowsRatesWithTheBusiestFirst) {
  TopView view;
  for (const double scans : {0, 1000, 5000}) {
    view.Add({{"tenon_idle_total", {}, 9},
              {"tenon_pages", {}, 3},
              {"tenon_scans_total", {{"table", "a\x1b"}}, scans}},
             2);
  }
  EXPECT_THAT(view.Lines(3, 54),
              testing::ElementsAre("METRIC                VALUE   PER S   RECENT",
                                   "scans_total a\\x1b         5k      2k  ▃█",
                                   "pages                     3           ███"));
}

}  // namespace
}  // namespace tenon::shell
