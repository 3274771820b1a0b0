#include "core/commands/analyze/column_statistics.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace tenon {
namespace {

// Past this share of the rows, the number of distinct values is taken to grow with the table.
constexpr double kGrowingDistinctShare = 0.1;

// Equal keys, as a stretch of the sorted sample.
struct Run {
  size_t first = 0;
  size_t count = 0;
  bool is_common = false;
};

// Between each key's place in the table and its rank.
double Correlation(const std::vector<uint32_t>& sorted) {
  const auto count = static_cast<double>(sorted.size());
  if (count < 2) return 1;
  double squares = 0;
  for (size_t rank = 0; rank < sorted.size(); ++rank) {
    squares += std::pow(static_cast<double>(rank) - sorted[rank], 2);
  }
  return 1 - 6 * squares / (count * (count * count - 1));
}

// Haas and Stokes's estimator Duj1, from how many values were seen just once.
double EstimateDistinct(const std::vector<Run>& runs, double sampled, double total) {
  const auto seen = static_cast<double>(runs.size());
  const auto once = static_cast<double>(
      std::count_if(runs.begin(), runs.end(), [](const Run& run) { return run.count == 1; }));
  return std::clamp(sampled * seen / (sampled - once + once * sampled / total), seen, total);
}

// All values if they are few and none can have been missed; else those that stand out from chance.
void MarkCommon(std::vector<Run>& runs, double sampled, double distinct, size_t target) {
  const bool complete = runs.size() <= target && distinct <= static_cast<double>(runs.size());
  const double usual = sampled / distinct;
  const double least = complete ? 2 : usual + 4 * std::sqrt(usual) + 2;
  std::vector<Run*> candidates;
  for (Run& run : runs) {
    if (static_cast<double>(run.count) >= least) candidates.push_back(&run);
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Run* a, const Run* b) { return a->count > b->count; });
  for (size_t i = 0; i < std::min(target, candidates.size()); ++i) candidates[i]->is_common = true;
}

}  // namespace

ColumnStatistics Summarize(const ColumnSample& sample, double table_rows, size_t target) {
  ColumnStatistics statistics;
  const auto rows = static_cast<double>(sample.values + sample.nulls);
  if (rows == 0) return statistics;
  statistics.null_fraction = static_cast<double>(sample.nulls) / rows;
  statistics.average_width = sample.value_bytes / std::max(1.0, static_cast<double>(sample.values));
  const std::vector<std::string>& keys = sample.keys;
  if (keys.empty()) return statistics;

  std::vector<uint32_t> sorted(keys.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::stable_sort(sorted.begin(), sorted.end(),
                   [&](uint32_t a, uint32_t b) { return keys[a] < keys[b]; });
  statistics.correlation = Correlation(sorted);
  std::vector<Run> runs;
  for (size_t i = 0; i < sorted.size(); ++i) {
    const std::string& key = keys[sorted[i]];
    if (i == 0 || key != keys[sorted[i - 1]] || key.size() >= ColumnSample::kMaxKeyBytes)
      runs.push_back({i});
    ++runs.back().count;
  }

  const auto sampled = static_cast<double>(keys.size());
  table_rows = std::max(table_rows, rows);
  const double distinct =
      EstimateDistinct(runs, sampled, std::max(sampled, table_rows * sampled / rows));
  statistics.distinct =
      distinct > kGrowingDistinctShare * table_rows ? -distinct / table_rows : std::round(distinct);

  MarkCommon(runs, sampled, std::round(distinct), target);
  std::vector<uint32_t> others;
  for (const Run& run : runs) {
    if (run.is_common) {
      statistics.common_keys.push_back(keys[sorted[run.first]]);
      statistics.common_frequencies.push_back(static_cast<double>(run.count) / rows);
    } else {
      others.insert(others.end(), run.count, sorted[run.first]);
    }
  }
  if (others.size() < 2) return statistics;
  const size_t buckets = std::min(target, others.size() - 1);
  for (size_t i = 0; i <= buckets; ++i) {
    statistics.histogram.push_back(keys[others[i * (others.size() - 1) / buckets]]);
  }
  return statistics;
}

}  // namespace tenon
