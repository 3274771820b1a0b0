#include "plugins/gin/key_extent.h"

#include <algorithm>
#include <string>
#include <vector>

#include "plugins/gin/tree.h"

namespace tenon::gin {
namespace {

// Where a position falls in its node of one level.
struct Rank {
  PageId page = kRootPage;
  uint32_t level = 0;
  uint32_t before = 0;  // The records up to the position.
  uint32_t count = 0;
  // Of a leaf: those of its records that have the position's key, and the rows of the first.
  uint32_t key_segments = 0;
  size_t segment_rows = 0;
};

tenon_status FindRank(pages::File file, std::string_view position, uint32_t level, Rank& rank) {
  std::vector<RowId> rows;
  for (Place place;;) {
    TENON_TRY(Descend(file, position, level, place));
    const pages::OptimisticReads reads;
    const Node node(place.view.bytes);
    rank = {place.page, node.level(), node.UpperBound(position), node.count()};
    bool is_sound = true;
    if (node.level() == 0) {
      const uint32_t first = node.UpperBound(MakePosition(KeyOf(position), 0));
      const uint32_t end = node.UpperBound(MakePosition(KeyOf(position), kEndOfRows));
      rows.clear();
      if (first < end) is_sound = UnpackSegment(node.record(first), rows);
      rank.key_segments = first < end ? end - first : 0;
      rank.segment_rows = rows.size();
    }
    if (!pages::IsValid(place.view)) continue;
    return is_sound && !node.damaged() ? TENON_OK : Malformed(file, place.page);
  }
}

}  // namespace

tenon_status MeasureKey(pages::File file, std::string_view key, Extent& extent) {
  const std::string first = MakePosition(key, 0);
  const std::string last = MakePosition(key, kEndOfRows);
  Rank low{.level = kMaxLevel + 1};
  Rank high;
  double between = 0;  // The nodes of a level, or in the end the segments, between the two ends.
  while (low.level > 0) {
    TENON_TRY(FindRank(file, first, low.level - 1, low));
    TENON_TRY(FindRank(file, last, low.level, high));
    // In an inner node the last record up to `last` leads to the node where that lies.
    const double own = low.level > 0 ? 1 : 0;
    if (low.page == high.page) {
      between = static_cast<double>(high.before) - low.before - own;
    } else {
      between = between * std::max(low.count, high.count) + (low.count - low.before) +
                (high.before - own);
    }
    between = std::max(0.0, between);
  }
  // A key may start right at a leaf's start, and then `low` is the leaf before.
  const size_t segment_rows = low.key_segments > 0 ? low.segment_rows : high.segment_rows;
  // The last of several segments is half full on average.
  extent.rows = (between > 1 ? between - 0.5 : between) * static_cast<double>(segment_rows);
  extent.segments = std::max(1.0, between);
  extent.decoded_rows = extent.rows;
  return TENON_OK;
}

}  // namespace tenon::gin
