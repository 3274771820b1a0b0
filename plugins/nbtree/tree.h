// Finding a leaf without a lock.
#ifndef TENON_PLUGINS_NBTREE_TREE_H_
#define TENON_PLUGINS_NBTREE_TREE_H_

#include <cstdint>
#include <string>

#include "plugins/nbtree/node.h"
#include "plugins/nbtree/node_builder.h"

namespace tenon::nbtree {

inline constexpr uint32_t kMaxHeight = 40;

// The positions of the method's WITH options.
enum Option { kFillFactor, kDeduplicateItems };

// A node on the way down.
struct Visit {
  tenon_page_view view;
  Node node;
  PageId page;
  uint32_t child;  // The number of the child that was taken.
};

// The nodes from the root down. Each was unchanged at a moment after its child was viewed.
struct Path {
  Visit visits[kMaxHeight];
  uint32_t depth;  // Of the last.

  Visit& last() { return visits[depth]; }
};

enum class Side : uint8_t { kLower, kUpper };

// What a descent looks for.
struct Target {
  Position position;
  bool just_below = false;  // Not `position` but what precedes it; the end, if its key is empty.
  uint32_t level = 0;
  PageId held = TENON_NO_PAGE;              // Latched by the caller: only damage can lead to it.
  const NodeHeader* likely_leaf = nullptr;  // Of some other leaf, as a guess at this one's.
};

class Tree {
 public:
  explicit Tree(const tenon_index& index) : index_(index), file_(index.file) {}

  const tenon_index& index() const { return index_; }
  pages::File file() const { return file_; }
  bool shares_keys() const { return index_.options[kDeduplicateItems] != 0; }
  double fill_share() const { return index_.options[kFillFactor] / 100; }

  // Stops at the target's level, or at the root if that is lower. The last node is not validated.
  tenon_status Descend(const Target& target, Path& path) const;

  // For a node that looked wrong: an error if it has not changed, as it is then damaged. Otherwise
  // the caller starts again.
  tenon_status Suspect(const Visit& visit) const;

  // 54000 if the item cannot be stored.
  tenon_status CheckSize(const Item& item) const {
    return item.key.size() + item.payload.size() <= kMaxEntryBytes ? TENON_OK : TooLarge(item);
  }

 private:
  tenon_status TooLarge(const Item& item) const;

  const tenon_index& index_;
  pages::File file_;
};

// The ancestor whose separator bounds the path's last node on that side, or null at the tree's
// edge.
inline Visit* BoundingVisit(Path& path, Side side) {
  for (uint32_t depth = path.depth; depth-- > 0;) {
    Visit& visit = path.visits[depth];
    if (visit.child != (side == Side::kLower ? 0 : visit.node.count())) return &visit;
  }
  return nullptr;
}

// Copies that separator. False if the ancestor has changed or is damaged.
bool ReadBound(Visit& ancestor, Side side, Separator& bound);

void ReadKey(Node& node, uint32_t slot, std::string& key);

inline bool IsTrustworthy(const Visit& visit) {
  return visit.node.sound() && pages::IsValid(visit.view);
}

}  // namespace tenon::nbtree

#endif  // TENON_PLUGINS_NBTREE_TREE_H_
