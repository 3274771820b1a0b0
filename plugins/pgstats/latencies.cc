#include "plugins/pgstats/latencies.h"

#include <cmath>

namespace tenon::pgstats {
namespace {

double MiddleOf(size_t bucket) {
  constexpr size_t kSteps = 1 << Latencies::kStepBits;
  const size_t shift = std::max<size_t>(bucket / kSteps, 1) - 1;
  const auto first_step = static_cast<double>(bucket - shift * kSteps);
  return std::ldexp(first_step + 0.5, static_cast<int>(shift) + Latencies::kIgnoredBits);
}

}  // namespace

void Latencies::Merge(const Latencies& other) {
  if (other.count == 0) return;
  least = count == 0 ? other.least : std::min(least, other.least);
  greatest = std::max(greatest, other.greatest);
  count += other.count;
  sum += other.sum;
  sum_of_squares += other.sum_of_squares;
  for (size_t i = BucketOf(other.least); i <= BucketOf(other.greatest); ++i)
    buckets[i] += other.buckets[i];
}

double Latencies::Mean() const { return count == 0 ? 0 : sum / static_cast<double>(count); }

double Latencies::StandardDeviation() const {
  if (least == greatest) return 0;
  return std::sqrt(std::max(0.0, sum_of_squares / static_cast<double>(count) - Mean() * Mean()));
}

double Latencies::Percentile(double fraction) const {
  const auto rank = static_cast<uint64_t>(std::ceil(fraction * static_cast<double>(count)));
  if (rank >= count) return static_cast<double>(greatest);
  size_t bucket = BucketOf(least);
  for (uint64_t seen = buckets[bucket]; seen < rank && bucket + 1 < kBuckets;)
    seen += buckets[++bucket];
  return std::clamp(MiddleOf(bucket), static_cast<double>(least), static_cast<double>(greatest));
}

}  // namespace tenon::pgstats
