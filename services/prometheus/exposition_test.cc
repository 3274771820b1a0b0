#include "services/prometheus/exposition.h"

#include <cmath>

#include "gtest/gtest.h"

namespace tenon::prometheus {
namespace {

TEST(Exposition, GroupsByNameAndKeepsTextAsText) {
  MetricSelection selection({});
  const auto add_rows = [&](std::string_view table, double value) {
    const MetricSelection::Label labels[] = {{"schema", "s"}, {"table", table}};
    ASSERT_TRUE(selection.Add("rows_total", "Rows.", MetricKind::kCounter, labels, value).ok());
  };
  add_rows("b\"} 1\nforged{x=\"\\", 9007199254740992);
  ASSERT_TRUE(selection.Add("rows", "A \"b\"\\\nc", MetricKind::kGauge, {}, -INFINITY).ok());
  add_rows("a", 0.25);
  EXPECT_EQ(Exposition(selection.Take()), R"(# HELP rows A "b"\\\nc
# TYPE rows gauge
rows -Inf
# HELP rows_total Rows.
# TYPE rows_total counter
rows_total{schema="s",table="a"} 0.25
rows_total{schema="s",table="b\"} 1\nforged{x=\"\\"} 9007199254740992
)");
}

}  // namespace
}  // namespace tenon::prometheus
