// Adds rows to the segments of their keys.
#include <algorithm>

#include "plugins/gin/key_sink.h"
#include "plugins/gin/operations.h"
#include "plugins/gin/tree.h"

namespace tenon::gin {
namespace {

constexpr size_t kBudgetBytes = size_t{4} << 20;
// Few enough that the segments of one change always fit into half a leaf.
constexpr size_t kRowsPerChange = 64;
// For a segment that overflows in its middle, where more rows are likely to follow.
constexpr size_t kLooseSegmentBytes = kMaxRecordBytes * 2 / 3;

// Adds the first of `rows` that belong in one segment, and drops them from `rows`.
tenon_status AddToLeaf(pages::File file, const pages::Latch& leaf, std::string_view position,
                       std::string_view fence, RowSpan& rows, bool& fits) {
  const Node node(leaf.bytes());
  const std::string_view key = KeyOf(position);
  const auto has_key = [&](uint32_t i) { return i < node.count() && node.record(i).key() == key; };
  uint32_t index = node.UpperBound(position);
  if (index > 0 && has_key(index - 1)) --index;
  const uint32_t replaced = has_key(index) ? 1 : 0;

  const uint32_t next = index + replaced;
  const std::string_view limit = next < node.count() ? node.record(next).position() : fence;
  RowSpan taken = rows.first(std::min(rows.size(), kRowsPerChange));
  if (!limit.empty() && KeyOf(limit) == key) {
    taken = {taken.begin(), std::lower_bound(taken.begin(), taken.end(), RowOf(limit))};
  }
  std::vector<RowId> merged;
  if ((replaced != 0 && !UnpackSegment(node.record(index), merged)) || node.damaged() ||
      taken.empty()) {
    return Malformed(file, leaf.page());
  }
  const bool appends = merged.empty() || merged.back() < taken.front();
  merged.insert(merged.end(), taken.begin(), taken.end());
  if (!appends) MergeRows(merged, merged.size() - taken.size());
  std::vector<std::string> segments = PackSegments(key, merged);
  if (segments.size() > 1 && !appends) segments = PackSegments(key, merged, kLooseSegmentBytes);

  pages::Change change(file);
  TENON_TRY(Splice(file, leaf, index, replaced, segments, change, fits));
  if (fits) rows = rows.subspan(taken.size());
  return TENON_OK;
}

tenon_status AddRows(pages::File file, std::string_view key, RowSpan rows) {
  Place place;
  while (!rows.empty()) {
    const std::string position = MakePosition(key, rows.front());
    pages::Latch leaf;
    bool fits = false;
    TENON_TRY(LatchNode(file, position, 0, place, leaf));
    TENON_TRY(AddToLeaf(file, leaf, position, place.fence, rows, fits));
    leaf.Release();
    if (!fits) TENON_TRY(MakeRoom(file, position, 0));
  }
  return TENON_OK;
}

}  // namespace

tenon_status Insert(const tenon_index& index, const tenon_index_entries& entries) {
  Inverter inverter(index, kBudgetBytes, [&](std::string_view key, RowSpan rows) {
    return AddRows(pages::File(index.file), key, rows);
  });
  TENON_TRY(inverter.Add(entries));
  return inverter.Flush();
}

}  // namespace tenon::gin
