#include "plugins/nbtree/tree.h"

namespace tenon::nbtree {
namespace {

uint32_t ChooseChild(Node& node, const Target& target) {
  const Position& position = target.position;
  if (target.just_below && position.key.empty()) return node.count();
  return node.FinishChildSearch(node.Locate(position.key), position.row, target.just_below);
}

// A leaf's header, heads and tuples are three cache misses in a row. If keys are evenly spread, the
// parent's separators tell where in the leaf this one lies, and all three can load at once.
void PrefetchLikelyPlace(const Visit& parent, std::string_view key, const NodeHeader& likely,
                         const uint8_t* leaf) {
  const Node& node = parent.node;
  if (parent.child == 0 || parent.child >= node.count() || key.size() < node.prefix().size())
    return;
  const uint32_t low = node.Head(parent.child - 1);
  const uint32_t span = node.Head(parent.child) - low;
  const uint32_t into = HeadOf(key.substr(node.prefix().size())) - low;
  if (into >= span) return;
  const float share = static_cast<float>(into) / static_cast<float>(span);
  const auto part = [&](uint32_t whole) {
    return static_cast<uint32_t>(share * static_cast<float>(whole));
  };
  const auto around = [&](uint32_t offset, uint32_t lines) {
    for (uint32_t i = 0; i < lines; ++i)
      __builtin_prefetch(leaf + (offset - 32 * (lines - 1) + 64 * i) % kPageBytes);
  };
  const uint32_t heads = HeadsOffset(likely.prefix_size);
  around(heads + part(likely.count * kHeadBytes), 5);
  around(heads + likely.count * kHeadBytes + part(likely.count * 2), 2);
  around(kPageBytes - part(kPageBytes - likely.tuples_start), 5);
}

}  // namespace

[[gnu::flatten]] tenon_status Tree::Descend(const Target& target, Path& path) const {
  for (;;) {
    Visit* visit = path.visits;
    visit->page = kRootPage;
    TENON_TRY(file_.View(kRootPage, visit->view));
    visit->node = Node(visit->view.bytes);
    bool plausible = visit->node.sound() && visit->node.level() < kMaxHeight;
    while (plausible && visit->node.level() > target.level) {
      visit->child = ChooseChild(visit->node, target);
      const PageId page = visit->node.Child(visit->child);
      // A torn id can name any page, so validate before following it. Validate again afterwards,
      // as until it was viewed the child could have been split or freed.
      if (!IsTrustworthy(*visit) || page == target.held) break;
      Visit* child = visit + 1;
      child->page = page;
      TENON_TRY(file_.View(page, child->view));
      if (target.likely_leaf != nullptr && visit->node.level() == 1) {
        PrefetchLikelyPlace(*visit, target.position.key, *target.likely_leaf, child->view.bytes);
      }
      if (!pages::IsValid(visit->view)) break;
      child->node = Node(child->view.bytes);
      plausible = child->node.sound() && child->node.level() + 1 == visit->node.level();
      visit = child;
    }
    if (plausible && visit->node.level() <= target.level) [[likely]] {
      path.depth = visit - path.visits;
      return TENON_OK;
    }
    TENON_TRY(Suspect(*visit));
  }
}

tenon_status Tree::Suspect(const Visit& visit) const {
  if (pages::IsValid(visit.view)) return file_.Damaged(visit.page, "the node is malformed");
  return file_.CheckInterrupt();
}

tenon_status Tree::TooLarge(const Item& item) const {
  return Raise(index_.session, sqlstate::kProgramLimitExceeded,
               Cat("index row size ", item.key.size() + item.payload.size(),
                   " exceeds btree maximum ", kMaxEntryBytes, " for index \"", index_.name, '"'),
               {},
               "Values larger than 1/3 of a buffer page cannot be indexed. Consider an index on an "
               "MD5 hash of the value.");
}

void ReadKey(Node& node, uint32_t slot, std::string& key) {
  const Tuple tuple = node.TupleAt(slot);
  key.resize(node.KeySize(tuple) + kHeadBytes);
  node.CopyKey(slot, tuple, key.data());
  key.resize(node.KeySize(tuple));
}

bool ReadBound(Visit& ancestor, Side side, Separator& bound) {
  const uint32_t slot = ancestor.child - (side == Side::kLower ? 1 : 0);
  ReadKey(ancestor.node, slot, bound.key);
  bound.row = ancestor.node.TupleAt(slot).SeparatorRow();
  return IsTrustworthy(ancestor);
}

}  // namespace tenon::nbtree
