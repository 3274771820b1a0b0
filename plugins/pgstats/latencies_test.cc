#include "plugins/pgstats/latencies.h"

#include <cmath>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace tenon::pgstats {
namespace {

TEST(Latencies, PercentilesAreWithinASixteenthOfTheExactOnes) {
  std::mt19937_64 random(7);
  std::uniform_real_distribution<double> exponent(7, 41.7);
  for (const size_t count : {1, 2, 10, 1000}) {
    std::vector<uint64_t> durations(count);
    Latencies halves[2] = {};
    for (uint64_t& duration : durations) {
      duration = static_cast<uint64_t>(std::exp2(exponent(random)));
      halves[random() % 2].Add(duration);
    }
    halves[0].Merge(halves[1]);
    std::sort(durations.begin(), durations.end());
    EXPECT_EQ(halves[0].least, durations.front());
    EXPECT_EQ(halves[0].greatest, durations.back());
    for (const double fraction : {0.01, 0.5, 0.95, 0.99, 1.0}) {
      const auto rank = static_cast<size_t>(std::ceil(fraction * static_cast<double>(count)));
      const auto exact = static_cast<double>(durations[rank - 1]);
      EXPECT_NEAR(halves[0].Percentile(fraction), exact, exact / 16) << count << ' ' << fraction;
    }
  }
}

TEST(Latencies, GivesMeanAndDeviation) {
  Latencies latencies{};
  EXPECT_EQ(latencies.Mean(), 0);
  EXPECT_EQ(latencies.Percentile(0.5), 0);
  for (const uint64_t duration : {2, 4, 4, 4, 5, 5, 7, 9}) latencies.Add(duration);
  EXPECT_DOUBLE_EQ(latencies.Mean(), 5);
  EXPECT_DOUBLE_EQ(latencies.StandardDeviation(), 2);
}

TEST(Latencies, ExtremesFallInTheEndBuckets) {
  EXPECT_EQ(Latencies::BucketOf(0), 0U);
  EXPECT_EQ(Latencies::BucketOf(UINT64_MAX), Latencies::kBuckets - 1);
}

}  // namespace
}  // namespace tenon::pgstats
