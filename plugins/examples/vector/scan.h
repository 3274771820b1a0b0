// Returns every row of an index once, the nearest first as far as the graph finds them.
#ifndef TENON_EXAMPLES_VECTOR_SCAN_H_
#define TENON_EXAMPLES_VECTOR_SCAN_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "nodes.h"
#include "searcher.h"

namespace tenon::vectors {

inline constexpr char kSearchWidthSetting[] = "hnsw.ef_search";

// The candidates that a scan's first search keeps.
size_t FirstSearchWidth(tenon_session* session);

// About how many nodes a scan reads before it has given `wanted` rows, or nothing if it has to
// read every page for that.
std::optional<double> NodesRead(double first_width, double wanted, double node_count, double m);

// Each call of Next searches more widely than the one before, and the last reads all pages.
class Scan {
 public:
  explicit Scan(const tenon_index& index)
      : index_(index), nodes_(index), searcher_(index, nodes_) {}

  tenon_session* session() const { return index_.session; }

  tenon_status Start(const tenon_scan_request& request);
  tenon_status Next(tenon_matches& matches);

 private:
  size_t FirstWidth();
  bool WasReturned(tenon_row_id row) const;
  tenon_status SearchGraph(bool& is_exhausted);
  tenon_status ReadAllPages();

  const tenon_index& index_;
  Nodes nodes_;
  Searcher searcher_;
  uint64_t settings_version_ = 0;
  size_t first_width_ = 0;

  bool has_query_ = false;
  Point query_{};
  size_t width_ = 0;
  float last_distance_ = 0;  // Of the rows returned.
  std::vector<Candidate> found_;
  std::vector<tenon_row_id> batch_;
  std::vector<tenon_row_id> returned_;  // Before `batch_`, sorted.
};

}  // namespace tenon::vectors

#endif  // TENON_EXAMPLES_VECTOR_SCAN_H_
