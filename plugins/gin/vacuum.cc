// Removes dead rows, leaf by leaf in the order of their positions.
#include "plugins/gin/operations.h"
#include "plugins/gin/tree.h"

namespace tenon::gin {
namespace {

// Returns whether it removed any.
bool RemoveDead(tenon_vacuum* vacuum, std::vector<RowId>& rows) {
  uint8_t dead[kMaxRecordBytes];  // A row takes a byte of its segment at least.
  const auto count = static_cast<uint32_t>(rows.size());
  if (host->index->find_dead_rows(vacuum, rows.data(), count, dead) == 0) return false;
  size_t kept = 0;
  for (uint32_t i = 0; i < count; ++i) {
    if (dead[i] == 0) rows[kept++] = rows[i];
  }
  rows.resize(kept);
  return true;
}

// Joins `rows` to the last segment if all fit there. Neither way takes more room than they had.
void AppendRows(std::string_view key, RowSpan rows, std::vector<std::string>& segments) {
  if (!segments.empty() && segments.back().starts_with(key)) {
    std::vector<RowId> joined;
    if (UnpackSegment({segments.back(), key.size() + kRowBytes}, joined)) {
      joined.insert(joined.end(), rows.begin(), rows.end());
      if (const auto packed = PackSegments(key, joined); packed.size() == 1) {
        segments.back() = packed[0];
        return;
      }
    }
  }
  for (std::string& segment : PackSegments(key, rows)) segments.push_back(std::move(segment));
}

tenon_status VacuumLeaf(pages::File file, const pages::Latch& leaf, tenon_vacuum* vacuum) {
  const Node node(leaf.bytes());
  std::vector<std::string> segments;
  std::vector<RowId> rows;
  bool changed = false;
  for (uint32_t i = 0; i < node.count(); ++i) {
    const Record segment = node.record(i);
    rows.clear();
    if (node.damaged() || !UnpackSegment(segment, rows)) return Malformed(file, leaf.page());
    if (RemoveDead(vacuum, rows)) {
      changed = true;
      AppendRows(segment.key(), rows, segments);
    } else {
      segments.emplace_back(segment.bytes);
    }
  }
  if (!changed) return TENON_OK;
  NodeImage image(0);
  for (const std::string& segment : segments) image.Add(segment);
  if (image.damaged()) return Malformed(file, leaf.page());
  pages::Change change(file);
  image.WriteTo(leaf, change);
  return change.Commit();
}

}  // namespace

tenon_status Vacuum(const tenon_index& index, tenon_vacuum* vacuum) {
  const pages::File file(index.file);
  Place place;
  do {
    const std::string position = place.fence;
    pages::Latch leaf;
    TENON_TRY(LatchNode(file, position, 0, place, leaf));
    TENON_TRY(VacuumLeaf(file, leaf, vacuum));
    const bool is_empty = Node(leaf.bytes()).count() == 0;
    leaf.Release();
    if (is_empty) TENON_TRY(DropLeafIfEmpty(file, position));
  } while (!place.fence.empty());
  return TENON_OK;
}

}  // namespace tenon::gin
