// Removes dead entries, leaf by leaf in key order, and merges the nodes that this leaves sparse.
// Going by key, it cannot miss entries that a split moves.
#include <algorithm>
#include <cstring>
#include <vector>

#include "plugins/nbtree/operations.h"

namespace tenon::nbtree {
namespace {

using pages::Change;
using pages::Latch;

// Two nodes become one if that is no fuller than this, which keeps it from splitting again soon.
constexpr size_t kMergedBytes = kNodeCapacity * 6 / 10;

size_t UsedBytes(const Node& node) {
  return node.slots_end() - kPrefixOffset + kPageBytes - node.header().tuples_start;
}

class Sweeper {
 public:
  Sweeper(const Tree& tree, tenon_vacuum* vacuum)
      : tree_(tree), file_(tree.file()), vacuum_(vacuum), builder_(tree.shares_keys()) {}

  tenon_status Run() {
    Separator position;
    Separator next;
    for (bool more = true; more; std::swap(position, next)) {
      uint32_t finished_levels = 0;
      for (bool swept = false; !swept;) {
        TENON_TRY(file_.CheckInterrupt());
        TENON_TRY(tree_.Descend({position.position()}, path_));
        Visit* ancestor = BoundingVisit(path_, Side::kUpper);
        more = ancestor != nullptr;
        if (more && !ReadBound(*ancestor, Side::kUpper, next)) {
          TENON_TRY(tree_.Suspect(*ancestor));
          continue;
        }
        if (more && next.position() <= position.position()) {
          return file_.Damaged(ancestor->page, "its separators are out of order");
        }
        finished_levels = more ? ancestor->node.level() : path_.depth;
        TENON_TRY(SweepLeaf(path_.last(), swept));
      }
      TENON_TRY(MergeUpwards(position.position(), finished_levels));
    }
    return LowerRoot();
  }

 private:
  // Works on a copy, so that a leaf with nothing to remove is never latched.
  tenon_status SweepLeaf(const Visit& leaf, bool& swept) {
    std::memcpy(copy_.bytes, leaf.view.bytes, kPageBytes);
    if (!pages::IsValid(leaf.view)) return TENON_OK;
    if (!left_.Read(Node(copy_.bytes))) return file_.Damaged(leaf.page, "the node is malformed");
    std::vector<Item>& items = left_.items;
    rows_.clear();
    for (const Item& item : items) rows_.push_back(item.row);
    dead_.resize(rows_.size());
    if (host->index->find_dead_rows(vacuum_, rows_.data(), rows_.size(), dead_.data()) == 0 &&
        left_.dead_count == 0) {
      swept = true;
      return TENON_OK;
    }
    const Latch latch = file_.TryUpgrade(leaf.view);
    if (!latch) return TENON_OK;
    size_t kept = 0;
    for (size_t i = 0; i < items.size(); ++i) {
      if (dead_[i] == 0) items[kept++] = items[i];
    }
    items.resize(kept);
    Change change(file_);
    TENON_TRY(Rewrite(latch, left_, image_, change));
    swept = true;
    return change.Commit();
  }

  tenon_status Rewrite(const Latch& latch, const Contents& contents, PageImage& image,
                       Change& change) {
    if (!builder_.Fill(contents.level, contents.first_child, contents.items)) {
      return file_.Damaged(latch.page(), "the node's tuples overlap");
    }
    builder_.Write(image);
    image.Replace(latch.handle(), change);
    return TENON_OK;
  }

  // Offers the leaf at `position`, and the ancestors whose last leaf it is, to their left siblings.
  tenon_status MergeUpwards(Position position, uint32_t levels) {
    for (uint32_t level = 0; level < levels; ++level) {
      TENON_TRY(tree_.Descend({.position = position, .level = level}, path_));
      if (path_.depth > 0) TENON_TRY(MergeWithLeft(path_.visits[path_.depth - 1], path_.last()));
    }
    return TENON_OK;
  }

  // Gives up if any of the three nodes is in use: the next vacuum will try again.
  tenon_status MergeWithLeft(Visit& parent, const Visit& right) {
    if (parent.child == 0) return TENON_OK;
    const PageId left_page = parent.node.Child(parent.child - 1);
    if (!IsTrustworthy(parent)) return TENON_OK;
    tenon_page_view left_view;
    TENON_TRY(file_.View(left_page, left_view));
    const Node left_node(left_view.bytes);
    const bool one_is_empty = left_node.count() == 0 || right.node.count() == 0;
    if (!one_is_empty && UsedBytes(left_node) + UsedBytes(right.node) > kMergedBytes) {
      return TENON_OK;
    }
    const Latch latches[] = {file_.TryUpgrade(parent.view), file_.TryUpgrade(left_view),
                             file_.TryUpgrade(right.view)};
    if (!latches[0] || !latches[1] || !latches[2]) return TENON_OK;
    if (!parent_.Read(parent.node) || !left_.Read(left_node) || !right_.Read(right.node) ||
        left_.level != right_.level) {
      return file_.Damaged(parent.page, "it or a child is malformed");
    }

    const auto separator = parent_.items.begin() + parent.child - 1;
    if (left_.level > 0) {
      left_.items.push_back({separator->key, separator->row, {}, right_.first_child});
    }
    left_.items.insert(left_.items.end(), right_.items.begin(), right_.items.end());
    if (!builder_.Fill(left_.level, left_.first_child, left_.items, kNodeCapacity)) return TENON_OK;
    builder_.Write(image_);
    parent_.items.erase(separator);
    Change change(file_);
    image_.Replace(latches[1].handle(), change);
    TENON_TRY(Rewrite(latches[0], parent_, copy_, change));
    change.Free(latches[2].handle());
    return change.Commit();
  }

  // While the root has one child, that child takes its place.
  tenon_status LowerRoot() {
    for (;;) {
      TENON_TRY(tree_.Descend({.level = kMaxHeight}, path_));
      Visit& root = path_.last();
      const PageId child_page = root.node.Child(0);
      if (root.node.level() == 0 || root.node.count() > 0 || !IsTrustworthy(root)) return TENON_OK;
      tenon_page_view child_view;
      TENON_TRY(file_.View(child_page, child_view));
      const Latch root_latch = file_.TryUpgrade(root.view);
      const Latch child = file_.TryUpgrade(child_view);
      if (!root_latch || !child) return TENON_OK;
      if (!left_.Read(Node(child.bytes())) || left_.level + 1 != root.node.level()) {
        return file_.Damaged(child_page, "the node is malformed");
      }
      Change change(file_);
      TENON_TRY(Rewrite(root_latch, left_, image_, change));
      change.Free(child.handle());
      TENON_TRY(change.Commit());
    }
  }

  const Tree& tree_;
  pages::File file_;
  tenon_vacuum* vacuum_;
  NodeBuilder builder_;
  Path path_;
  Contents parent_;
  Contents left_;
  Contents right_;
  std::vector<RowId> rows_;
  std::vector<uint8_t> dead_;
  PageImage copy_;
  PageImage image_;
};

}  // namespace

tenon_status Vacuum(const Tree& tree, tenon_vacuum* vacuum) {
  const pages::OptimisticReads reads;
  return Sweeper(tree, vacuum).Run();
}

}  // namespace tenon::nbtree
