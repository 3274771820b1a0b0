// Taking a node apart, and putting one together.
#ifndef TENON_PLUGINS_NBTREE_NODE_BUILDER_H_
#define TENON_PLUGINS_NBTREE_NODE_BUILDER_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/nbtree/node.h"

namespace tenon::nbtree {

// The bytes for prefix, slots and tuples. The rest of the page absorbs the padding of a prefix.
inline constexpr size_t kNodeCapacity = kPageBytes - kPrefixOffset - 8;

// An entry of a leaf, or a separator with the child to its right.
struct Item {
  std::string_view key;
  RowId row = 0;
  std::string_view payload;
  PageId child = 0;

  Position position() const { return {key, row}; }
};

// A Position that owns its key.
struct Separator {
  std::string key;
  RowId row = 0;

  Position position() const { return {key, row}; }
  Item Leading(PageId child) const { return {key, row, {}, child}; }
};

// The shortest position that is above `left` and not above `right`.
Position ShortestBetween(Position left, Position right);

// The items of one node, in order and without the dead. Payloads point into the page.
class Contents {
 public:
  Contents() = default;
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;

  // False if the node, which must not be changing, is damaged.
  [[nodiscard]] bool Read(Node node);

  // Adds `item` at its place, unless it is there already. Returns that place.
  size_t Insert(const Item& item);

  std::vector<Item> items;
  uint32_t level = 0;
  PageId first_child = 0;
  uint32_t dead_count = 0;

 private:
  std::string keys_;
};

// A whole page, of which only the front and the tuples are filled in.
struct PageImage {
  alignas(8) uint8_t bytes[kPageBytes];

  // Adds steps that make `page` like this image, which must outlive the change.
  void Replace(tenon_latch* page, pages::Change& change) const;
};

// Lays out items that are given in order. Rows that share a key and have no payload share a tuple.
class NodeBuilder {
 public:
  explicit NodeBuilder(bool share_keys) : share_keys_(share_keys) {}

  void Start(uint32_t level, PageId first_child = 0);

  // Copies the item, unless the node would pass `limit` bytes.
  [[nodiscard]] bool Add(const Item& item, size_t limit = kNodeCapacity);
  // Starts afresh with all of `items`. False if they pass `limit`.
  [[nodiscard]] bool Fill(uint32_t level, PageId first_child, std::span<const Item> items,
                          size_t limit = kPageBytes - kPrefixOffset - 3);

  bool empty() const { return tuples_.empty(); }
  Position last() const { return {KeyOf(tuples_.back()), last_row_}; }

  // Writes every byte of `image`.
  void Write(PageImage& image, uint32_t next_slot = 0) const;

 private:
  struct Pending {
    uint32_t start;  // Of key and payload, in bytes_.
    uint16_t key_size;
    uint16_t payload_size;
    uint32_t first_row;  // In rows_, once there are several.
    uint32_t row_count;
    RowId only_row;
  };

  std::string_view KeyOf(const Pending& tuple) const {
    return {bytes_.data() + tuple.start, tuple.key_size};
  }
  size_t SizeWithPrefix(size_t prefix_size) const;
  bool AddToSharedTuple(RowId row, size_t limit);

  bool share_keys_;
  NodeHeader header_;
  std::string bytes_;
  std::vector<Pending> tuples_;
  std::vector<RowId> rows_;
  size_t shared_tuple_ = SIZE_MAX;  // The last key's tuple without payload.
  size_t common_size_ = 0;
  size_t longest_key_ = 0;
  size_t size_ = 0;
  RowId last_row_ = 0;
};

// Adds items next to each other to a latched node, moving its slots and nothing else.
class Splice {
 public:
  static constexpr uint32_t kMaxItems = 256;

  Splice(const Node& node, uint32_t slot);

  // False if the item lacks the node's prefix or there is no room for it.
  [[nodiscard]] bool Add(const Item& item);
  uint32_t count() const { return count_; }

  // Adds the steps. This object must outlive the change.
  void Plan(tenon_latch* page, pages::Change& change);

 private:
  struct Front {
    NodeHeader header;
    uint32_t hints[kHintCount];
  };

  Node node_;
  uint32_t slot_;
  uint32_t count_ = 0;
  uint32_t old_tuples_start_;
  Front front_;
  uint32_t heads_[kMaxItems];
  uint16_t pointers_[kMaxItems];
  uint8_t tuples_[kPageBytes];  // At their offsets in the page.
};

}  // namespace tenon::nbtree

#endif  // TENON_PLUGINS_NBTREE_NODE_BUILDER_H_
