// Decides the links of the graph, for inserts and for vacuum.
#ifndef TENON_EXAMPLES_VECTOR_LINKER_H_
#define TENON_EXAMPLES_VECTOR_LINKER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "nodes.h"
#include "searcher.h"

namespace tenon::vectors {

// For one thread; any number may work on one index. `nodes` must have its meta.
class Linker {
 public:
  Linker(const tenon_index& index, Nodes& nodes, uint32_t ef_construction)
      : nodes_(nodes), searcher_(index, nodes), width_(ef_construction) {}

  // `stored` is absent for a NULL.
  tenon_status Insert(tenon_row_id row, std::optional<std::string_view> stored);

  // Replaces the links of `node` that lead to nodes that are not live.
  tenon_status Repair(NodeId node, Point point, uint32_t level);

 private:
  uint8_t DrawLevels(tenon_row_id row) const;
  tenon_status Connect(NodeId node, Point point, uint32_t levels, bool& has_links);
  tenon_status Relink(NodeId node, uint32_t level, std::span<const Candidate> candidates,
                      Links& added);
  tenon_status AddLink(NodeId from, NodeId to, uint32_t level);
  tenon_status KeepLive(const Links& links, Links& live) const;
  tenon_status Choose(NodeId node, uint32_t level, std::span<const Candidate> candidates,
                      Links& chosen) const;

  Nodes& nodes_;
  Searcher searcher_;
  const uint32_t width_;
  std::vector<Candidate> found_;
  std::vector<Candidate> rivals_;
};

}  // namespace tenon::vectors

#endif  // TENON_EXAMPLES_VECTOR_LINKER_H_
