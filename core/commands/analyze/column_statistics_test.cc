#include "core/commands/analyze/column_statistics.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>

namespace tenon {
namespace {

void Add(ColumnSample& sample, uint64_t value) {
  sample.keys.push_back(std::to_string(10'000'000 + value));
  ++sample.values;
}

TEST(Summarize, UniqueAscendingValues) {
  ColumnSample sample;
  for (int i = 0; i < 1000; ++i) Add(sample, i);
  const ColumnStatistics statistics = Summarize(sample, 50'000, 10);
  EXPECT_DOUBLE_EQ(statistics.distinct, -1);
  EXPECT_DOUBLE_EQ(statistics.correlation, 1);
  EXPECT_TRUE(statistics.common_keys.empty());
  ASSERT_EQ(statistics.histogram.size(), 11U);
  EXPECT_EQ(statistics.histogram.front(), sample.keys.front());
  EXPECT_EQ(statistics.histogram.back(), sample.keys.back());
}

TEST(Summarize, FewValuesAreAllCommon) {
  ColumnSample sample{.nulls = 100};
  for (int i = 0; i < 900; ++i) Add(sample, i % 3);
  const ColumnStatistics statistics = Summarize(sample, 1e6, 100);
  EXPECT_DOUBLE_EQ(statistics.null_fraction, 0.1);
  EXPECT_DOUBLE_EQ(statistics.distinct, 3);
  EXPECT_EQ(statistics.common_frequencies, std::vector<double>(3, 0.3));
  EXPECT_TRUE(statistics.histogram.empty());
}

TEST(Summarize, FindsOneFrequentValueAmongRandomOnes) {
  std::mt19937 random(1);
  ColumnSample sample;
  for (int i = 0; i < 5000; ++i) Add(sample, i % 10 == 0 ? 0 : 1 + random() % 20'000);
  const ColumnStatistics statistics = Summarize(sample, 1e6, 100);
  EXPECT_EQ(statistics.common_keys, std::vector<std::string>{"10000000"});
  EXPECT_GT(statistics.distinct, 10'000);
  EXPECT_LT(statistics.distinct, 30'000);
  EXPECT_NEAR(statistics.correlation, 0, 0.1);
}

}  // namespace
}  // namespace tenon
