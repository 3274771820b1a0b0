#include "linker.h"

#include <algorithm>

namespace tenon::vectors {
namespace {

// The output function of SplitMix64.
uint64_t Scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

}  // namespace

// One node in m reaches the next level. The same rows in the same order give the same graph.
uint8_t Linker::DrawLevels(tenon_row_id row) const {
  const Shape& shape = nodes_.shape();
  uint8_t levels = 1;
  for (uint64_t dice = Scramble(Scramble(row + 1) + nodes_.meta().node_count);
       dice % shape.m == 0 && levels < shape.MaxLevels(); dice /= shape.m) {
    ++levels;
  }
  return levels;
}

tenon_status Linker::Insert(tenon_row_id row, std::optional<std::string_view> stored) {
  NodeHeader header{.row = row, .state = NodeState::kLive, .is_null = !stored};
  NodeId node = kNoNode;
  Point point{};
  if (stored) TENON_TRY(searcher_.MakePoint(*stored, point));
  if (!stored || !searcher_.HasDistances(point)) return nodes_.Add(header, {}, node);

  header.squared_norm = point.squared_norm;
  header.levels = DrawLevels(row);
  TENON_TRY(nodes_.Add(header, *stored, node));
  for (;;) {
    const NodeId entry = nodes_.meta().entry;
    bool has_links = false;
    if (entry != kNoNode) TENON_TRY(Connect(node, point, header.levels, has_links));
    if (has_links && header.levels <= nodes_.meta().entry_levels) return TENON_OK;
    TENON_TRY(nodes_.OfferEntry(node, header.levels));
    // Of several inserts that found the graph empty, those that lost link to the winner.
    const NodeId winner = nodes_.meta().entry;
    if (has_links || winner == node || winner == entry) return TENON_OK;
  }
}

tenon_status Linker::Connect(NodeId node, Point point, uint32_t levels, bool& has_links) {
  levels = std::min(levels, nodes_.meta().entry_levels);
  NodeId start = kNoNode;
  TENON_TRY(searcher_.Descend(point, levels - 1, start));
  std::vector<Links> added(levels);
  for (uint32_t level = levels; level-- > 0;) {
    TENON_TRY(searcher_.SearchLevel(point, start, level, width_, found_));
    TENON_TRY(Relink(node, level, found_, added[level]));
    if (added[level].count > 0) start = added[level].ids[0];
  }
  // Only now can searches get here, so none is stranded on a level that has no links yet.
  for (uint32_t level = 0; level < levels; ++level) {
    for (const NodeId neighbour : added[level]) TENON_TRY(AddLink(neighbour, node, level));
  }
  has_links = added[0].count > 0;
  return TENON_OK;
}

tenon_status Linker::Repair(NodeId node, Point point, uint32_t level) {
  Links links;
  Links live;
  TENON_TRY(nodes_.ReadLinks(node, level, links));
  TENON_TRY(KeepLive(links, live));
  if (live.count == links.count) return TENON_OK;
  Links added;
  TENON_TRY(searcher_.SearchLevel(point, node, level, width_, found_));
  TENON_TRY(Relink(node, level, found_, added));
  for (const NodeId neighbour : added) TENON_TRY(AddLink(neighbour, node, level));
  return TENON_OK;
}

// Keeps the links to live nodes, and adds the best of `candidates`.
tenon_status Linker::Relink(NodeId node, uint32_t level, std::span<const Candidate> candidates,
                            Links& added) {
  for (bool replaced = false; !replaced;) {
    Links old;
    Links links;
    TENON_TRY(nodes_.CheckInterrupt());
    TENON_TRY(nodes_.ReadLinks(node, level, old));
    TENON_TRY(KeepLive(old, links));
    const uint32_t kept = links.count;
    TENON_TRY(Choose(node, level, candidates, links));
    TENON_TRY(nodes_.ReplaceLinks(node, level, old, links, replaced));
    added.count = 0;
    for (uint32_t i = kept; i < links.count; ++i) added.Add(links.ids[i]);
  }
  return TENON_OK;
}

// In a full list the new link competes with the old ones.
tenon_status Linker::AddLink(NodeId from, NodeId to, uint32_t level) {
  for (bool replaced = false; !replaced;) {
    Links old;
    Links links;
    TENON_TRY(nodes_.CheckInterrupt());
    TENON_TRY(nodes_.ReadLinks(from, level, old));
    if (old.Has(to)) break;
    if (old.count < nodes_.shape().LinkCapacity(level)) {
      for (const NodeId node : old) links.Add(node);
      links.Add(to);
    } else {
      rivals_.assign(1, {.node = to});
      for (const NodeId node : old) rivals_.push_back({.node = node});
      for (Candidate& rival : rivals_) {
        TENON_TRY(searcher_.DistanceBetween(from, rival.node, rival.distance));
      }
      std::sort(rivals_.begin(), rivals_.end(), Nearer());
      TENON_TRY(Choose(from, level, rivals_, links));
    }
    TENON_TRY(nodes_.ReplaceLinks(from, level, old, links, replaced));
  }
  return TENON_OK;
}

tenon_status Linker::KeepLive(const Links& links, Links& live) const {
  for (const NodeId node : links) {
    NodeHeader header;
    TENON_TRY(nodes_.ReadHeader(node, header));
    if (header.state == NodeState::kLive) live.Add(node);
  }
  return TENON_OK;
}

// Takes candidates nearest first, but not one that is nearer to a chosen node than to `node`: links
// then lead in all directions, out of a cluster too. Equal vectors would pass that test and fill
// the list, so a run of equal distances gets at most half of it.
tenon_status Linker::Choose(NodeId node, uint32_t level, std::span<const Candidate> candidates,
                            Links& chosen) const {
  const uint32_t capacity = nodes_.shape().LinkCapacity(level);
  float last_distance = 0;
  uint32_t run = 0;
  for (const Candidate& candidate : candidates) {
    if (chosen.count == capacity) break;
    if (candidate.distance != last_distance) run = 0;
    bool is_wanted = run < capacity / 2 && candidate.node != node;
    for (uint32_t i = 0; is_wanted && i < chosen.count; ++i) {
      float between = 0;
      TENON_TRY(searcher_.DistanceBetween(candidate.node, chosen.ids[i], between));
      is_wanted = chosen.ids[i] != candidate.node && between >= candidate.distance;
    }
    if (!is_wanted) continue;
    chosen.Add(candidate.node);
    last_distance = candidate.distance;
    ++run;
  }
  return TENON_OK;
}

}  // namespace tenon::vectors
