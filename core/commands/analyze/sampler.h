#ifndef TENON_CORE_COMMANDS_ANALYZE_SAMPLER_H_
#define TENON_CORE_COMMANDS_ANALYZE_SAMPLER_H_

#include <cstddef>
#include <span>
#include <vector>

#include "core/commands/analyze/column_statistics.h"
#include "core/heap/row_id.h"
#include "core/runtime/open_table.h"

namespace tenon {

class SessionContext;

struct RowSample {
  std::vector<RowId> rows;  // Ascending.
  double table_rows = 0;
};

// Up to `wanted` visible rows, chosen evenly from those of as many random pages. The same table
// gives the same sample.
StatusOr<RowSample> SampleRows(SessionContext& session, OpenTable& table, size_t wanted);

// Adds one column of those rows to `sample`.
Status ReadColumn(SessionContext& session, OpenTable& table, int column,
                  std::span<const RowId> rows, ColumnSample& sample);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_ANALYZE_SAMPLER_H_
