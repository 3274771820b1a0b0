#include "plugins/gin/tree.h"

namespace tenon::gin {
namespace {

// Leaves `arrived` false if a writer got in the way.
tenon_status TryDescent(pages::File file, std::string_view position, uint32_t level, Place& place,
                        bool& arrived) {
  const pages::OptimisticReads reads;
  place.page = kRootPage;
  place.fence.clear();
  TENON_TRY(file.View(kRootPage, place.view));
  for (uint32_t expected_level = 0;;) {
    const Node node(place.view.bytes);
    PageId child = TENON_NO_PAGE;
    if (node.level() > level) {
      const uint32_t next = node.UpperBound(position);
      child = node.child(next - 1);
      if (next < node.count()) place.fence = node.record(next).position();
    }
    if (!pages::IsValid(place.view)) return TENON_OK;
    if (node.damaged() || child == kRootPage ||
        (place.page != kRootPage && node.level() != expected_level)) {
      return Malformed(file, place.page);
    }
    arrived = node.level() <= level;
    if (arrived) return TENON_OK;
    expected_level = node.level() - 1;
    const tenon_page_view parent = place.view;
    TENON_TRY(file.View(child, place.view));
    // The child may have been split or freed before its view was taken.
    if (!pages::IsValid(parent)) return TENON_OK;
    place.page = child;
  }
}

bool IsCrowded(const Node& node) { return node.UsedBytes() > kNodeBytes / 2; }

struct Halves {
  // Ascending inserts never come back to the left half, so it is then left full.
  Halves(const Node& node, std::string_view position) : left(node.level()), right(node.level()) {
    const bool appends = node.UpperBound(position) == node.count();
    const size_t left_bytes = node.UsedBytes() / 8 * (appends ? 7 : 4);
    uint32_t middle = 0;
    for (; middle + 1 < node.count() && left.used_bytes() < left_bytes; ++middle) {
      left.Add(node.record(middle).bytes);
    }
    separator = node.record(middle).position();
    right.AddRange(node, middle, node.count());
  }

  bool damaged() const { return left.damaged() || right.damaged(); }

  NodeImage left;
  NodeImage right;
  std::string separator;
};

// The root stays where it is, and its records move down into two new nodes.
tenon_status SplitRoot(pages::File file, const pages::Latch& root, std::string_view position) {
  const Node node(root.bytes());
  if (!IsCrowded(node)) return TENON_OK;
  const Halves halves(node, position);
  if (halves.damaged()) return Malformed(file, kRootPage);
  pages::Latch left;
  pages::Latch right;
  TENON_TRY(file.Allocate(left));
  TENON_TRY(file.Allocate(right));
  NodeImage top(node.level() + 1);
  top.Add(MakeDownlink(node.record(0).position(), left.page()));
  top.Add(MakeDownlink(halves.separator, right.page()));
  pages::Change change(file);
  halves.left.WriteTo(left, change);
  halves.right.WriteTo(right, change);
  top.WriteTo(root, change);
  return change.Commit();
}

tenon_status LatchChild(pages::File file, const pages::Latch& parent, std::string_view position,
                        uint32_t& index, pages::Latch& child) {
  const Node node(parent.bytes());
  index = node.UpperBound(position) - 1;
  const PageId page = node.child(index);
  if (node.damaged() || page == parent.page() || page == kRootPage) {
    return Malformed(file, parent.page());
  }
  TENON_TRY(file.LatchPage(page, TENON_LATCH_EXCLUSIVE, child));
  const Node below(child.bytes());
  return below.damaged() || below.level() + 1 != node.level() ? Malformed(file, page) : TENON_OK;
}

tenon_status SplitChild(pages::File file, const pages::Latch& parent, std::string_view position,
                        bool& parent_has_room) {
  uint32_t index = 0;
  pages::Latch left;
  TENON_TRY(LatchChild(file, parent, position, index, left));
  const Node node(left.bytes());
  if (!IsCrowded(node)) return TENON_OK;
  const Halves halves(node, position);
  if (halves.damaged()) return Malformed(file, left.page());
  pages::Latch right;
  TENON_TRY(file.Allocate(right));
  pages::Change change(file);
  halves.left.WriteTo(left, change);
  halves.right.WriteTo(right, change);
  const std::string downlink = MakeDownlink(halves.separator, right.page());
  return Splice(file, parent, index + 1, 0, {&downlink, 1}, change, parent_has_room);
}

}  // namespace

tenon_status Descend(pages::File file, std::string_view position, uint32_t level, Place& place) {
  for (bool arrived = false; !arrived;) {
    TENON_TRY(file.CheckInterrupt());
    TENON_TRY(TryDescent(file, position, level, place, arrived));
  }
  return TENON_OK;
}

tenon_status LatchNode(pages::File file, std::string_view position, uint32_t level, Place& place,
                       pages::Latch& latch) {
  do {
    TENON_TRY(Descend(file, position, level, place));
    latch = file.TryUpgrade(place.view);
  } while (!latch);
  return TENON_OK;
}

tenon_status MakeRoom(pages::File file, std::string_view position, uint32_t level) {
  for (;; ++level) {
    Place place;
    pages::Latch parent;
    TENON_TRY(LatchNode(file, position, level + 1, place, parent));
    if (Node(parent.bytes()).level() <= level) return SplitRoot(file, parent, position);
    bool parent_has_room = true;
    TENON_TRY(SplitChild(file, parent, position, parent_has_room));
    if (parent_has_room) return TENON_OK;
  }
}

tenon_status DropLeafIfEmpty(pages::File file, std::string_view position) {
  Place place;
  pages::Latch parent;
  TENON_TRY(LatchNode(file, position, 1, place, parent));
  const Node node(parent.bytes());
  if (node.level() == 0 || node.count() == 1) return TENON_OK;
  uint32_t index = 0;
  pages::Latch leaf;
  TENON_TRY(LatchChild(file, parent, position, index, leaf));
  if (Node(leaf.bytes()).count() != 0) return TENON_OK;
  pages::Change change(file);
  change.Free(leaf.handle());
  bool fits = true;
  return Splice(file, parent, index, 1, {}, change, fits);
}

}  // namespace tenon::gin
