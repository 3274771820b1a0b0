#include "searcher.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tenon::vectors {
namespace {

constexpr uint32_t kCacheLineBytes = 64;
constexpr uint32_t kMaxPrefetchBytes = 1024;  // The processor follows a longer vector by itself.

struct Farther {
  bool operator()(const Candidate& a, const Candidate& b) const { return a.distance > b.distance; }
};

Point PointOf(const NodeView& view) { return {view.elements(), view.header().squared_norm}; }

}  // namespace

Searcher::Searcher(const tenon_index& index, const Nodes& nodes)
    : index_(index),
      nodes_(nodes),
      metric_(*static_cast<const Metric*>(index.columns[0].operator_class->support)) {}

tenon_status Searcher::MakePoint(std::string_view stored, Point& point) const {
  const Shape& shape = nodes_.shape();
  if (stored.size() != shape.VectorBytes()) {
    return Raise(index_.session, sqlstate::kDataException,
                 Cat("different vector dimensions ", shape.dimensions, " and ",
                     stored.size() / sizeof(float)));
  }
  point = {stored.data(), kernels_.dot_product(stored.data(), stored.data(), shape.dimensions)};
  return TENON_OK;
}

float Searcher::Distance(Point a, Point b) const {
  const size_t dimensions = nodes_.shape().dimensions;
  if (metric_ == Metric::kEuclidean) {
    return kernels_.squared_distance(a.elements, b.elements, dimensions);
  }
  const float dot = kernels_.dot_product(a.elements, b.elements, dimensions);
  const float distance =
      metric_ == Metric::kInnerProduct
          ? -dot
          : static_cast<float>(CosineDistance(dot, a.squared_norm, b.squared_norm));
  return std::isnan(distance) ? std::numeric_limits<float>::infinity() : distance;
}

tenon_status Searcher::DistanceBetween(NodeId a, NodeId b, float& distance) const {
  const pages::OptimisticReads reads;
  NodeView first;
  NodeView second;
  do {
    TENON_TRY(nodes_.View(a, first));
    TENON_TRY(nodes_.View(b, second));
    distance = Distance(PointOf(first), PointOf(second));
  } while (!pages::IsValid(first.page) || !pages::IsValid(second.page));
  return TENON_OK;
}

tenon_status Searcher::MeasureViewed(Point point, NodeId node, NodeView& view,
                                     Candidate& candidate) const {
  const pages::OptimisticReads reads;
  for (;;) {
    const NodeHeader header = view.header();
    candidate = {Distance(point, {view.elements(), header.squared_norm}), node,
                 header.state == NodeState::kLive ? header.row : Candidate::kNotLive};
    if (pages::IsValid(view.page)) return TENON_OK;
    TENON_TRY(nodes_.View(node, view));
  }
}

tenon_status Searcher::Measure(Point point, NodeId node, Candidate& candidate) const {
  NodeView view;
  TENON_TRY(nodes_.View(node, view));
  return MeasureViewed(point, node, view, candidate);
}

// Asks for every vector before it reads any, so that their cache misses overlap.
tenon_status Searcher::MeasureAll(Point point, const Links& links, Candidate* candidates) const {
  const uint32_t prefetched = std::min(nodes_.shape().LinksOffset(0), kMaxPrefetchBytes);
  NodeView views[2 * kMaxM];
  for (uint32_t i = 0; i < links.count; ++i) {
    TENON_TRY(nodes_.View(links.ids[i], views[i]));
    for (uint32_t at = 0; at < prefetched; at += kCacheLineBytes) {
      __builtin_prefetch(views[i].bytes + at);
    }
  }
  for (uint32_t i = 0; i < links.count; ++i) {
    TENON_TRY(MeasureViewed(point, links.ids[i], views[i], candidates[i]));
  }
  return TENON_OK;
}

tenon_status Searcher::Descend(Point point, uint32_t level, NodeId& nearest) const {
  Candidate best;
  TENON_TRY(Measure(point, nodes_.meta().entry, best));
  Links links;
  Candidate neighbours[2 * kMaxM];
  for (uint32_t current = nodes_.meta().entry_levels - 1; current > level;) {
    TENON_TRY(nodes_.CheckInterrupt());
    TENON_TRY(nodes_.ReadLinks(best.node, current, links));
    TENON_TRY(MeasureAll(point, links, neighbours));
    const Candidate* next = std::min_element(neighbours, neighbours + links.count, Nearer());
    if (links.count > 0 && next->distance < best.distance) {
      best = *next;
    } else {
      --current;
    }
  }
  nearest = best.node;
  return TENON_OK;
}

tenon_status Searcher::SearchLevel(Point point, NodeId start, uint32_t level, size_t width,
                                   std::vector<Candidate>& found) {
  // Both are heaps: `frontier_` has its nearest on top, and `found` its farthest.
  frontier_.clear();
  found.clear();
  float limit = 0;  // Of `found`, once it is full.
  bool is_full = false;
  const auto consider = [&](const Candidate& candidate) {
    if (is_full && candidate.distance >= limit) return;
    frontier_.push_back(candidate);
    std::push_heap(frontier_.begin(), frontier_.end(), Farther());
    if (!candidate.is_live()) return;
    if (is_full) {
      std::pop_heap(found.begin(), found.end(), Nearer());
      found.pop_back();
    }
    found.push_back(candidate);
    std::push_heap(found.begin(), found.end(), Nearer());
    is_full = found.size() == width;
    limit = found.front().distance;
  };

  Candidate neighbours[2 * kMaxM];
  visited_.Clear();
  visited_.Add(start);
  TENON_TRY(Measure(point, start, neighbours[0]));
  consider(neighbours[0]);
  Links links;
  Links unseen;
  while (!frontier_.empty() && !(is_full && frontier_.front().distance > limit)) {
    TENON_TRY(nodes_.CheckInterrupt());
    TENON_TRY(nodes_.ReadLinks(frontier_.front().node, level, links));
    std::pop_heap(frontier_.begin(), frontier_.end(), Farther());
    frontier_.pop_back();
    unseen.count = 0;
    for (const NodeId node : links) {
      if (visited_.Add(node)) unseen.Add(node);
    }
    TENON_TRY(MeasureAll(point, unseen, neighbours));
    for (uint32_t i = 0; i < unseen.count; ++i) consider(neighbours[i]);
  }
  std::sort(found.begin(), found.end(), Nearer());
  return TENON_OK;
}

}  // namespace tenon::vectors
