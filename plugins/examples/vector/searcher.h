// Finds the nodes near a point by following links. It takes no latch.
#ifndef TENON_EXAMPLES_VECTOR_SEARCHER_H_
#define TENON_EXAMPLES_VECTOR_SEARCHER_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "distance.h"
#include "nodes.h"
#include "visited_set.h"

namespace tenon::vectors {

// A vector with the index's dimensions.
struct Point {
  const void* elements;
  float squared_norm;
};

// A node as it was at one moment, and how far it is from some point.
struct Candidate {
  static constexpr tenon_row_id kNotLive = UINT64_MAX;

  float distance;
  NodeId node;
  tenon_row_id row;

  bool is_live() const { return row != kNotLive; }
};

struct Nearer {
  bool operator()(const Candidate& a, const Candidate& b) const { return a.distance < b.distance; }
};

class Searcher {
 public:
  Searcher(const tenon_index& index, const Nodes& nodes);

  // Fails if `stored` has other dimensions than the index.
  tenon_status MakePoint(std::string_view stored, Point& point) const;
  bool HasDistances(Point point) const {
    return metric_ != Metric::kCosine || point.squared_norm != 0;
  }

  // Rises with the operator's distance, and is never NaN.
  float Distance(Point a, Point b) const;
  tenon_status DistanceBetween(NodeId a, NodeId b, float& distance) const;
  tenon_status Measure(Point point, NodeId node, Candidate& candidate) const;

  // Walks greedily from the entry, which must exist, through the levels above `level`.
  tenon_status Descend(Point point, uint32_t level, NodeId& nearest) const;

  // Finds up to `width` live nodes on one level, nearest first.
  tenon_status SearchLevel(Point point, NodeId start, uint32_t level, size_t width,
                           std::vector<Candidate>& found);

 private:
  tenon_status MeasureViewed(Point point, NodeId node, NodeView& view, Candidate& candidate) const;
  tenon_status MeasureAll(Point point, const Links& links, Candidate* candidates) const;

  const tenon_index& index_;
  const Nodes& nodes_;
  const Metric metric_;
  const DistanceKernels kernels_ = Kernels();
  VisitedSet visited_;
  std::vector<Candidate> frontier_;
};

}  // namespace tenon::vectors

#endif  // TENON_EXAMPLES_VECTOR_SEARCHER_H_
