#include "plugins/nbtree/split.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

namespace tenon::nbtree {
namespace {

using pages::Change;
using pages::Latch;

// A leaf is laid out afresh only if that leaves a sixteenth free, or it would be at every insert.
constexpr size_t kWorthRebuilding = kNodeCapacity - kNodeCapacity / 16;

// The number of items that stay on the left: about `share` of the bytes, moved a little if that
// makes the separator shorter. There must be two items at least.
size_t ChooseCut(std::span<const Item> items, double share) {
  const size_t prefix_size = CommonPrefix(items.front().key, items.back().key);
  const auto weight = [&](size_t i) {
    const Item& item = items[i];
    const bool shares_key = i > 0 && item.payload.empty() && items[i - 1].key == item.key;
    return kRowBytes + item.payload.size() +
           (shares_key ? 0 : kSlotBytes + 1 + TailSize(item.key.size() - prefix_size));
  };
  size_t total = 0;
  for (size_t i = 0; i < items.size(); ++i) total += weight(i);
  const auto wanted = static_cast<size_t>(static_cast<double>(total) * share);
  size_t ideal = 1;
  for (size_t left = weight(0); ideal + 1 < items.size() && left < wanted; ++ideal) {
    left += weight(ideal);
  }

  const auto cost = [&](size_t cut) {
    const Position separator = ShortestBetween(items[cut - 1].position(), items[cut].position());
    return std::pair(
        separator.row == 0 ? std::max(separator.key.size(), prefix_size + kHeadBytes) : kPageBytes,
        cut > ideal ? cut - ideal : ideal - cut);
  };
  const size_t reach = items.size() / 16;
  size_t best = ideal;
  for (size_t cut = ideal - std::min(reach, ideal - 1); cut <= ideal + reach && cut < items.size();
       ++cut) {
    if (cost(cut) < cost(best)) best = cut;
  }
  return best;
}

class Splitter {
 public:
  Splitter(const Tree& tree, Path& path)
      : tree_(tree), file_(tree.file()), path_(path), builder_(tree.shares_keys()) {}

  tenon_status MakeRoom(Latch leaf, const Item& item, bool& added) {
    TENON_TRY(Read(leaf, contents_));
    const size_t old_count = contents_.items.size();
    const size_t place = contents_.Insert(item);
    if (builder_.Fill(0, 0, contents_.items, old_count < 2 ? kNodeCapacity : kWorthRebuilding)) {
      builder_.Write(left_);
      Change change(file_);
      left_.Replace(leaf.handle(), change);
      added = true;
      return change.Commit();
    }
    if (contents_.items.size() > old_count) {
      contents_.items.erase(contents_.items.begin() + static_cast<ptrdiff_t>(place));
    }
    const NodeHeader header = Node(leaf.bytes()).header();
    const bool ascending = place == old_count && (header.next_slot == header.count ||
                                                  BoundingVisit(path_, Side::kUpper) == nullptr);
    return Split(path_.depth, std::move(leaf), ascending);
  }

 private:
  tenon_status Read(const Latch& latch, Contents& contents) const {
    if (contents.Read(Node(latch.bytes()))) return TENON_OK;
    return file_.Damaged(latch.page(), "the node is malformed");
  }

  // Splits the latched node, whose items are in contents_, or else the lowest ancestor whose
  // parent has room for a separator.
  tenon_status Split(uint32_t depth, Latch node, bool ascending) {
    for (;; --depth) {
      TENON_TRY(Divide(node, ascending ? std::max(tree_.fill_share(), 0.5) : 0.5));
      if (depth == 0) return SplitRoot(node);
      const Visit& visit = path_.visits[depth - 1];
      Latch parent = file_.TryUpgrade(visit.view);
      if (!parent) return TENON_OK;
      bool done = false;
      TENON_TRY(SplitUnder(parent, visit.child, node, done));
      if (done) return TENON_OK;
      ascending = ascending && visit.child == visit.node.count();
      node = std::move(parent);
      TENON_TRY(Read(node, contents_));
    }
  }

  // Makes left_, right_ and separator_ of contents_.
  tenon_status Divide(const Latch& node, double share) {
    const std::span<const Item> items = contents_.items;
    if (items.size() < 2) return file_.Damaged(node.page(), "the node is full but nearly empty");
    const uint32_t level = contents_.level;
    const size_t cut = ChooseCut(items, share);
    const Position separator =
        level > 0 ? items[cut].position()
                  : ShortestBetween(items[cut - 1].position(), items[cut].position());
    separator_ = {std::string(separator.key), separator.row};
    if (builder_.Fill(level, contents_.first_child, items.first(cut))) {
      builder_.Write(left_);
      if (builder_.Fill(level, items[cut].child, items.subspan(level > 0 ? cut + 1 : cut))) {
        builder_.Write(right_);
        return TENON_OK;
      }
    }
    return file_.Damaged(node.page(), "the node's tuples overlap");
  }

  // The root stays where it is, so that nobody has to look it up.
  tenon_status SplitRoot(const Latch& root) {
    if (contents_.level + 1 == kMaxHeight) {
      return Raise(tree_.index().session, sqlstate::kProgramLimitExceeded,
                   Cat("index \"", tree_.index().name, "\" has too many levels"));
    }
    Latch left;
    Latch right;
    TENON_TRY(file_.Allocate(left));
    TENON_TRY(file_.Allocate(right));
    const Item item = separator_.Leading(right.page());
    if (!builder_.Fill(contents_.level + 1, left.page(), {&item, 1})) {
      return file_.Damaged(kRootPage, "a key is too long");
    }
    builder_.Write(parent_);
    Change change(file_);
    parent_.Replace(root.handle(), change);
    return Commit(change, left, right);
  }

  // Sets `done` unless the parent has no room for the separator.
  tenon_status SplitUnder(const Latch& parent, uint32_t child, const Latch& left, bool& done) {
    Latch right;
    TENON_TRY(file_.Allocate(right));
    const Item item = separator_.Leading(right.page());
    Change change(file_);
    Splice splice(Node(parent.bytes()), child);
    if (splice.Add(item)) {
      splice.Plan(parent.handle(), change);
    } else {
      Contents siblings;
      TENON_TRY(Read(parent, siblings));
      siblings.Insert(item);
      if (!builder_.Fill(siblings.level, siblings.first_child, siblings.items, kNodeCapacity)) {
        return TENON_OK;
      }
      builder_.Write(parent_);
      parent_.Replace(parent.handle(), change);
    }
    done = true;
    return Commit(change, left, right);
  }

  tenon_status Commit(Change& change, const Latch& left, const Latch& right) const {
    left_.Replace(left.handle(), change);
    right_.Replace(right.handle(), change);
    return change.Commit();
  }

  const Tree& tree_;
  pages::File file_;
  Path& path_;
  NodeBuilder builder_;
  Contents contents_;
  Separator separator_;
  PageImage left_;
  PageImage right_;
  PageImage parent_;
};

}  // namespace

tenon_status MakeRoom(const Tree& tree, Path& path, Latch leaf, const Item& item, bool& added) {
  return Splitter(tree, path).MakeRoom(std::move(leaf), item, added);
}

}  // namespace tenon::nbtree
