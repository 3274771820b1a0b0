// A page of the tree: reading one, making one, and changing one in place.
#ifndef TENON_PLUGINS_GIN_NODE_H_
#define TENON_PLUGINS_GIN_NODE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/gin/segment.h"
#include "tenon/pages.h"

namespace tenon::gin {

using pages::PageId;

struct NodeHeader {
  uint16_t level;  // 0 for a leaf.
  uint16_t count;
  uint16_t records_start;
};

struct Slot {
  uint16_t offset;
  uint8_t size;
  uint8_t capacity;  // The record may grow to this size where it is.
};

inline constexpr size_t kSlotsStart = pages::kHeaderBytes + sizeof(NodeHeader);
inline constexpr size_t kNodeBytes = pages::kPageBytes - kSlotsStart;
// A node is split, not compacted, past this: else each small change would log the whole page.
inline constexpr size_t kFullNodeBytes = kNodeBytes / 8 * 7;
inline constexpr uint32_t kMaxLevel = 16;

// Reads a page whose bytes may be torn or damaged. No read leaves the page: one that would gives
// a stand-in and sets damaged(), which must be asked before acting on what was read.
class Node {
 public:
  explicit Node(const uint8_t* bytes);

  bool damaged() const { return damaged_; }
  const NodeHeader& header() const { return header_; }
  uint32_t level() const { return header_.level; }
  uint32_t count() const { return header_.count; }

  Slot slot(uint32_t i) const;
  Record record(uint32_t i) const;
  PageId child(uint32_t i) const;
  // Of slots and records, once compacted.
  size_t UsedBytes() const;

  // The first record past `position`. The first of an inner node is never past anything.
  uint32_t UpperBound(std::string_view position) const;

 private:
  const uint8_t* bytes_;
  NodeHeader header_;
  mutable bool damaged_;
};

// The record of an inner node for a child that starts at `position`.
std::string MakeDownlink(std::string_view position, PageId child);

// A page that is made in memory, of records in order.
class NodeImage {
 public:
  explicit NodeImage(uint32_t level);

  // Sets damaged() if there is no room, which the records of one sound page always have.
  void Add(std::string_view record);
  void AddRange(const Node& node, uint32_t begin, uint32_t end);

  bool damaged() const { return damaged_; }
  size_t used_bytes() const;
  const uint8_t* bytes() const { return bytes_.data(); }

  // The image must stay put until the change is committed.
  void WriteTo(const pages::Latch& page, pages::Change& change) const;

 private:
  NodeHeader header_;
  bool damaged_ = false;
  std::array<uint8_t, pages::kPageBytes> bytes_{};
};

// Puts a few `records` in place of the `removed` ones, 0 or 1, at `index` of a latched node, and
// commits that together with what `change` has. If the node must be split first, it sets `fits` to
// false and commits nothing.
tenon_status Splice(pages::File file, const pages::Latch& page, uint32_t index, uint32_t removed,
                    std::span<const std::string> records, pages::Change& change, bool& fits);

tenon_status Malformed(pages::File file, PageId page);

}  // namespace tenon::gin

#endif  // TENON_PLUGINS_GIN_NODE_H_
