// What ANALYZE found in a table, for the planner.
#ifndef TENON_CORE_CATALOG_STATISTICS_H_
#define TENON_CORE_CATALOG_STATISTICS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/catalog/object.h"

namespace tenon {

// Values are kept as their key bytes.
struct ColumnStatistics {
  int column = kNoColumn;
  Oid type = kNoOid;  // The column's type at the time; if it differs now, these are void.
  double null_fraction = 0;
  double average_width = 0;
  double distinct = 0;  // A count; if negative, minus the fraction of the rows; 0 if unknown.
  double correlation = 0;
  std::vector<std::string> common_keys;
  std::vector<double> common_frequencies;
  std::vector<std::string> histogram;  // Bounds of equally full buckets of the other values.
};

// It has no name, and is dropped with its relation: a table, or an index on expressions.
struct Statistics : ObjectOfKind<ObjectKind::kStatistics> {
  const ColumnStatistics* FindColumn(int column) const {
    for (const ColumnStatistics& entry : columns) {
      if (entry.column == column) return &entry;
    }
    return nullptr;
  }

  Oid relation = kNoOid;
  double rows = 0;
  uint64_t pages = 0;
  uint64_t all_visible_pages = 0;
  std::vector<ColumnStatistics> columns;
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_STATISTICS_H_
