#include "core/base/metrics.h"

#include "gtest/gtest.h"

namespace tenon {
namespace {

Status Add(MetricSelection& selection, std::string_view name, std::string_view table) {
  const MetricSelection::Label labels[] = {{"table", table}};
  return selection.Add(name, "Help.", MetricKind::kGauge, labels, 1);
}

MetricSamples Select(const MetricFilter& filter) {
  MetricSelection selection(filter);
  for (const char* name : {"b_rows", "a_rows", "a", "c_rows"}) {
    for (const char* table : {"t3", "t1", "t2"}) EXPECT_TRUE(Add(selection, name, table).ok());
  }
  return selection.Take();
}

TEST(MetricSelection, PagesCoverEverySampleOnce) {
  const MetricSamples all = Select({});
  ASSERT_EQ(all.size(), 12U);
  auto expected = all.begin();
  MetricFilter filter{.limit = 5};
  for (MetricSamples page = Select(filter); !page.empty(); page = Select(filter)) {
    EXPECT_LE(page.size(), 5U);
    for (const auto& [key, sample] : page) EXPECT_EQ(key, expected++->first);
    filter.after_key = page.rbegin()->first;
  }
  EXPECT_EQ(expected, all.end());
}

TEST(MetricSelection, FiltersByPrefixAndLabel) {
  const MetricSamples samples = Select({.name_prefix = "a_", .labels = {{"table", "t2"}}});
  ASSERT_EQ(samples.size(), 1U);
  EXPECT_EQ(samples.begin()->second.family->name, "a_rows");
  EXPECT_EQ(samples.begin()->second.labels, (MetricLabels{{"table", "t2"}}));
}

TEST(MetricSelection, AFullPageWantsNoLaterName) {
  MetricSelection selection({.limit = 1});
  EXPECT_TRUE(selection.Wants("c"));
  ASSERT_TRUE(Add(selection, "b", "t").ok());
  EXPECT_TRUE(selection.Wants("a"));
  EXPECT_TRUE(selection.Wants("b"));
  EXPECT_FALSE(selection.Wants("c"));
}

TEST(MetricSelection, RefusesBadNames) {
  MetricSelection selection({});
  for (const char* name : {"", "1st", "a b", "a\n", "__own"})
    EXPECT_EQ(ReportOf(Add(selection, name, "t")).sqlstate, "22023") << name;
  const MetricSelection::Label twice[] = {{"x", "1"}, {"x", "2"}};
  EXPECT_FALSE(selection.Add("a", "", MetricKind::kGauge, twice, 1).ok());
}

TEST(MetricSelection, LabelValuesBecomeShortValidText) {
  MetricSelection selection({});
  ASSERT_TRUE(Add(selection, "a", std::string("x\xff\0y", 4)).ok());
  ASSERT_TRUE(Add(selection, "b", std::string(1023, 'x') + "é").ok());
  const MetricSamples samples = selection.Take();
  EXPECT_EQ(samples.begin()->second.labels[0].second, "x??y");
  EXPECT_EQ(samples.rbegin()->second.labels[0].second, std::string(1023, 'x'));
}

}  // namespace
}  // namespace tenon
