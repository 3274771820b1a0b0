#ifndef TENON_PLUGINS_PGSTATS_LATENCIES_H_
#define TENON_PLUGINS_PGSTATS_LATENCIES_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace tenon::pgstats {

// The distribution of some durations, in nanoseconds. Plain data, and empty when it is all zeros.
// Each doubling of the duration has eight buckets, so a percentile is within 1/16 of the truth for
// durations from 128 ns to an hour.
struct Latencies {
  static constexpr int kIgnoredBits = 4;
  static constexpr int kStepBits = 3;
  static constexpr size_t kBuckets = 36 << kStepBits;

  static size_t BucketOf(uint64_t nanoseconds) {
    const uint64_t ticks = nanoseconds >> kIgnoredBits;
    const int shift = static_cast<int>(std::bit_width(ticks | 1 << kStepBits)) - kStepBits - 1;
    return std::min<size_t>((static_cast<size_t>(shift) << kStepBits) + (ticks >> shift),
                            kBuckets - 1);
  }

  void Add(uint64_t nanoseconds) {
    least = count++ == 0 ? nanoseconds : std::min(least, nanoseconds);
    greatest = std::max(greatest, nanoseconds);
    const auto duration = static_cast<double>(nanoseconds);
    sum += duration;
    sum_of_squares += duration * duration;
    ++buckets[BucketOf(nanoseconds)];
  }
  void Merge(const Latencies& other);

  // These give 0 if it is empty.
  double Mean() const;
  double StandardDeviation() const;
  // The least duration that `fraction` of all do not exceed.
  double Percentile(double fraction) const;

  uint64_t count;
  uint64_t least;
  uint64_t greatest;
  double sum;
  double sum_of_squares;
  std::array<uint64_t, kBuckets> buckets;
};

}  // namespace tenon::pgstats

#endif  // TENON_PLUGINS_PGSTATS_LATENCIES_H_
