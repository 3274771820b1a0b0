#include "scan.h"

#include <algorithm>
#include <limits>
#include <span>
#include <string>

namespace tenon::vectors {
namespace {

constexpr size_t kWidthGrowth = 4;

// Roughly the nodes that a search reads for each that it keeps. Past that, reading all is cheaper.
constexpr size_t kReadsPerResult = 16;

}  // namespace

size_t FirstSearchWidth(tenon_session* session) {
  return std::stoul(host->session->setting(session, kSearchWidthSetting));
}

std::optional<double> NodesRead(double first_width, double wanted, double node_count, double m) {
  double reads = 0;
  for (double width = first_width; width * kReadsPerResult < node_count; width *= kWidthGrowth) {
    reads += width * m;
    if (width / 2 >= wanted) return reads;
  }
  return std::nullopt;
}

size_t Scan::FirstWidth() {
  const uint64_t version = host->session->settings_version(session());
  if (version != settings_version_) {
    first_width_ = FirstSearchWidth(session());
    settings_version_ = version;
  }
  return first_width_;
}

tenon_status Scan::Start(const tenon_scan_request& request) {
  TENON_TRY(nodes_.ReadMeta());
  has_query_ = request.distance != nullptr;
  if (has_query_) TENON_TRY(searcher_.MakePoint(View(request.distance->argument), query_));
  width_ = FirstWidth();
  last_distance_ = -std::numeric_limits<float>::infinity();
  batch_.clear();
  returned_.clear();
  return TENON_OK;
}

tenon_status Scan::Next(tenon_matches& matches) {
  returned_.insert(returned_.end(), batch_.begin(), batch_.end());
  std::sort(returned_.begin(), returned_.end());
  batch_.clear();
  bool is_exhausted = !has_query_ || nodes_.meta().entry == kNoNode ||
                      width_ * kReadsPerResult >= nodes_.meta().node_count;
  if (!is_exhausted) TENON_TRY(SearchGraph(is_exhausted));
  if (is_exhausted) TENON_TRY(ReadAllPages());
  matches.count = static_cast<uint32_t>(batch_.size());
  matches.is_last = is_exhausted;
  matches.rows = batch_.data();
  return TENON_OK;
}

bool Scan::WasReturned(tenon_row_id row) const {
  return std::binary_search(returned_.begin(), returned_.end(), row);
}

tenon_status Scan::SearchGraph(bool& is_exhausted) {
  NodeId start = kNoNode;
  TENON_TRY(searcher_.Descend(query_, 0, start));
  TENON_TRY(searcher_.SearchLevel(query_, start, 0, width_, found_));
  is_exhausted = found_.size() < width_;
  if (is_exhausted) return TENON_OK;
  // The far half is where a search misses most, so it is left to the next, wider one.
  for (const Candidate& candidate : std::span(found_).first((width_ + 1) / 2)) {
    if (candidate.distance < last_distance_ || WasReturned(candidate.row)) continue;
    batch_.push_back(candidate.row);
    last_distance_ = candidate.distance;
  }
  width_ *= kWidthGrowth;
  return TENON_OK;
}

tenon_status Scan::ReadAllPages() {
  std::vector<Candidate> measured;
  std::vector<tenon_row_id> unmeasured;
  std::vector<tenon_row_id> nulls;
  TENON_TRY(nodes_.ForEach([&](NodeId node, const NodeHeader& header, const uint8_t* elements) {
    if (header.state != NodeState::kLive || WasReturned(header.row)) return TENON_OK;
    if (has_query_ && header.levels > 0) {
      const float distance = searcher_.Distance(query_, {elements, header.squared_norm});
      measured.push_back({distance, node, header.row});
    } else {
      (header.is_null != 0 ? nulls : unmeasured).push_back(header.row);
    }
    return TENON_OK;
  }));
  std::sort(measured.begin(), measured.end(), Nearer());
  // Rows that the searches passed over would break the order, so they wait until no other is left.
  const auto first_in_order =
      std::lower_bound(measured.begin(), measured.end(), Candidate{last_distance_}, Nearer());
  std::rotate(measured.begin(), first_in_order, measured.end());
  for (const Candidate& candidate : measured) batch_.push_back(candidate.row);
  batch_.insert(batch_.end(), unmeasured.begin(), unmeasured.end());
  batch_.insert(batch_.end(), nulls.begin(), nulls.end());
  return TENON_OK;
}

}  // namespace tenon::vectors
