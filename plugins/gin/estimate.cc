// Tells the planner what a scan would find and read, from the keys' extents in the tree itself.
#include <algorithm>

#include "plugins/gin/formula.h"
#include "plugins/gin/operations.h"

namespace tenon::gin {
namespace {

// Decoding a row of a segment is this much cheaper than comparing a key.
constexpr double kRowsPerComparison = 4;
// An argument that the planner cannot tell is taken for one key.
constexpr double kUnknownKeyPages = 1;

}  // namespace

tenon_status Estimate(const tenon_index& index, tenon_index_estimate& estimate) {
  const std::span<const tenon_scan_key> conditions(estimate.keys, estimate.key_count);
  estimate.startup_share = 1;
  if (std::any_of(conditions.begin(), conditions.end(),
                  [](const tenon_scan_key& condition) { return condition.is_unknown != 0; })) {
    estimate.entries_visited = estimate.selectivity * estimate.table_rows / kRowsPerComparison;
    estimate.pages_read = kUnknownKeyPages * estimate.key_count;
    return TENON_OK;
  }
  Formula formula;
  TENON_TRY(MakeFormula(index, conditions, formula));
  if (formula.term == nullptr) {
    estimate.selectivity = 1;
    estimate.pages_read = estimate.index_pages;
    estimate.entries_visited = estimate.index_pages * pages::kPageBytes / kRowsPerComparison;
    return TENON_OK;
  }
  Survey survey{.table_rows = std::max(1.0, estimate.table_rows)};
  Extent extent;
  TENON_TRY(formula.term->Measure(survey, extent));
  estimate.selectivity = extent.rows / survey.table_rows;
  estimate.pages_read = extent.segments;
  estimate.entries_visited = extent.decoded_rows / kRowsPerComparison;
  return TENON_OK;
}

}  // namespace tenon::gin
