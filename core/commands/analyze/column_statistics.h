#ifndef TENON_CORE_COMMANDS_ANALYZE_COLUMN_STATISTICS_H_
#define TENON_CORE_COMMANDS_ANALYZE_COLUMN_STATISTICS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "core/catalog/statistics.h"

namespace tenon {

// One column of the sampled rows.
struct ColumnSample {
  // Longer keys are cut to this: enough to place them, and they then count as all different.
  static constexpr size_t kMaxKeyBytes = 256;

  std::vector<std::string> keys;  // Of the values that are not NULL, in the table's order.
  size_t values = 0;              // As many, unless the type has no keys.
  size_t nulls = 0;
  double value_bytes = 0;
};

// With at most `target` common values and histogram buckets. The column and its type are left
// unset.
ColumnStatistics Summarize(const ColumnSample& sample, double table_rows, size_t target);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_ANALYZE_COLUMN_STATISTICS_H_
