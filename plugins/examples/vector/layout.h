// The pages of an hnsw index. Page 0 holds the Meta, and the others hold nodes back to back:
//
//   NodeHeader, the vector, 2m links for level 0, m links for each higher level
//
// A list of links ends at its first kNoNode. A node never moves and never changes its level.
#ifndef TENON_EXAMPLES_VECTOR_LAYOUT_H_
#define TENON_EXAMPLES_VECTOR_LAYOUT_H_

#include <tenon/pages.h>

#include <algorithm>
#include <cstdint>

namespace tenon::vectors {

using pages::PageId;

// A node's address: 24 bits of page, then its offset in units of kNodeAlignment.
using NodeId = uint32_t;

inline constexpr NodeId kNoNode = 0;
inline constexpr uint32_t kNodeAlignment = 32;
inline constexpr PageId kMetaPage = 0;
inline constexpr PageId kMaxPages = 1U << 24;
inline constexpr uint32_t kMinM = 2;
inline constexpr uint32_t kMaxM = 100;

constexpr PageId PageOf(NodeId node) { return node >> 8; }
constexpr uint32_t OffsetOf(NodeId node) { return (node & 0xFF) * kNodeAlignment; }
constexpr NodeId NodeAt(PageId page, uint32_t offset) {
  return page << 8 | offset / kNodeAlignment;
}

enum class NodeState : uint8_t {
  kAbsent = 0,  // The page has no more nodes.
  kLive = 1,
  kDeleted = 2,  // Its row is gone, but searches still pass through it.
  kFree = 3,     // The same, and an insert may take it.
};

struct NodeHeader {
  tenon_row_id row;  // Of a free node: the next free one.
  float squared_norm;
  NodeState state;
  // The number of its lists of links. 0 for a row that has no distance to anything, a NULL or a
  // zero vector under the cosine: such a node is only a header, and nothing links to it.
  uint8_t levels;
  uint8_t is_null;
  uint8_t reserved;
};
static_assert(sizeof(NodeHeader) == 16);

// The sizes that are fixed when an index is built.
struct Shape {
  static constexpr uint32_t kRoom = pages::kPageBytes - pages::kHeaderBytes;
  static constexpr uint32_t kMinLevels = 4;  // A page must have room for a node of this many.
  static constexpr uint32_t kMaxLevels = 32;

  uint32_t dimensions;
  uint32_t m;

  uint32_t VectorBytes() const { return dimensions * sizeof(float); }
  uint32_t LinkCapacity(uint32_t level) const { return level == 0 ? 2 * m : m; }
  uint32_t LinksOffset(uint32_t level) const {
    return sizeof(NodeHeader) + VectorBytes() + (level == 0 ? 0 : level + 1) * m * sizeof(NodeId);
  }
  uint32_t NodeBytes(uint32_t levels) const {
    if (levels == 0) return kNodeAlignment;
    return (LinksOffset(levels) + kNodeAlignment - 1) / kNodeAlignment * kNodeAlignment;
  }
  uint32_t MaxDimensions() const {
    return (kRoom - Shape{0, m}.LinksOffset(kMinLevels)) / sizeof(float);
  }
  uint32_t MaxLevels() const {
    return std::min<uint32_t>(kMaxLevels, (kRoom - LinksOffset(0)) / (m * sizeof(NodeId)) - 1);
  }
  bool IsValid() const {
    return m >= kMinM && m <= kMaxM && dimensions > 0 && dimensions <= MaxDimensions();
  }
};

struct Meta {
  Shape shape;
  NodeId entry;  // Where searches start.
  uint32_t entry_levels;
  PageId last_page;      // Where new nodes go,
  uint32_t last_offset;  // from here on.
  NodeId first_free[2];  // Of the nodes without levels, and of those with.
  uint64_t node_count;   // In any state.

  NodeId& FreeList(uint32_t levels) { return first_free[levels == 0 ? 0 : 1]; }
};
static_assert(sizeof(Meta) == 40);

}  // namespace tenon::vectors

#endif  // TENON_EXAMPLES_VECTOR_LAYOUT_H_
