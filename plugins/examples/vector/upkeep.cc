#include "upkeep.h"

#include <unordered_map>
#include <vector>

namespace tenon::vectors {
namespace {

using Headers = std::unordered_map<NodeId, NodeHeader>;

// `deleted` also gets the nodes that an interrupted vacuum has left.
tenon_status MarkDeadRows(Nodes& nodes, tenon_vacuum* vacuum, std::vector<NodeId>& deleted) {
  return nodes.ForEach([&](NodeId node, const NodeHeader& header, const uint8_t*) -> tenon_status {
    uint8_t is_dead = 0;
    if (header.state == NodeState::kLive) {
      host->index->find_dead_rows(vacuum, &header.row, 1, &is_dead);
    }
    if (is_dead != 0 || header.state == NodeState::kDeleted) deleted.push_back(node);
    return is_dead != 0 ? nodes.MarkDeleted(node) : TENON_OK;
  });
}

tenon_status LinkAroundDeleted(Nodes& nodes, Linker& linker) {
  NodeId highest = kNoNode;
  uint32_t highest_levels = 0;
  TENON_TRY(nodes.ForEach([&](NodeId node, const NodeHeader& header, const uint8_t* elements) {
    if (header.state != NodeState::kLive) return TENON_OK;
    for (uint32_t level = 0; level < header.levels; ++level) {
      TENON_TRY(linker.Repair(node, {elements, header.squared_norm}, level));
    }
    if (header.levels > highest_levels) {
      highest = node;
      highest_levels = header.levels;
    }
    return TENON_OK;
  }));
  return highest == kNoNode ? TENON_OK : nodes.OfferEntry(highest, highest_levels);
}

uint32_t LevelsOf(const Headers& headers, NodeId node) {
  const auto found = headers.find(node);
  return found == headers.end() ? 0 : found->second.levels;
}

tenon_status CheckLinks(const Nodes& nodes, const Headers& headers, NodeId node) {
  TENON_TRY(nodes.CheckInterrupt());
  for (uint32_t level = 0; level < LevelsOf(headers, node); ++level) {
    Links links;
    TENON_TRY(nodes.ReadLinks(node, level, links));
    for (const NodeId neighbour : links) {
      if (neighbour == node || LevelsOf(headers, neighbour) <= level) {
        return nodes.Damaged(node, "a link leads to no other node of its level");
      }
    }
  }
  return TENON_OK;
}

tenon_status CheckFreeLists(const Nodes& nodes, const Headers& headers) {
  size_t unlisted = 0;
  for (const auto& [node, header] : headers) unlisted += header.state == NodeState::kFree ? 1 : 0;
  for (NodeId node : nodes.meta().first_free) {
    for (; node != kNoNode; --unlisted) {
      const auto found = headers.find(node);
      if (unlisted == 0 || found == headers.end() || found->second.state != NodeState::kFree) {
        return nodes.Damaged(node, "a free list loops, or leads to a node that is not free");
      }
      node = static_cast<NodeId>(found->second.row);
    }
  }
  return unlisted == 0 ? TENON_OK : nodes.Damaged(kNoNode, "a free node is on no list");
}

}  // namespace

tenon_status RemoveDeadRows(Nodes& nodes, Linker& linker, tenon_vacuum* vacuum) {
  std::vector<NodeId> deleted;
  TENON_TRY(MarkDeadRows(nodes, vacuum, deleted));
  if (deleted.empty()) return TENON_OK;
  TENON_TRY(LinkAroundDeleted(nodes, linker));
  for (const NodeId node : deleted) {
    TENON_TRY(nodes.CheckInterrupt());
    TENON_TRY(nodes.Free(node));
  }
  return TENON_OK;
}

tenon_status CheckGraph(Nodes& nodes, tenon_audit* audit) {
  Headers headers;
  TENON_TRY(nodes.ForEach([&](NodeId node, const NodeHeader& header, const uint8_t*) {
    headers.emplace(node, header);
    const tenon_index_entries entry{.size = sizeof entry, .count = 1, .rows = &header.row};
    return header.state == NodeState::kLive ? host->index->audit_entries(audit, &entry) : TENON_OK;
  }));
  const Meta& meta = nodes.meta();
  if (meta.node_count != headers.size() || meta.entry_levels != LevelsOf(headers, meta.entry)) {
    return nodes.Damaged(kNoNode, "the meta page disagrees with the nodes");
  }
  for (const auto& [node, header] : headers) TENON_TRY(CheckLinks(nodes, headers, node));
  return CheckFreeLists(nodes, headers);
}

}  // namespace tenon::vectors
