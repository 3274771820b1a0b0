#include "plugins/nbtree/tree.h"

namespace tenon::nbtree {
namespace {

uint32_t ChooseChild(Node& node, const Target& target) {
  const Position& position = target.position;
  if (target.just_below && position.key.empty()) return node.count();
  return node.FinishChildSearch(node.Locate(position.key), position.row, target.just_below);
}

}  // namespace

tenon_status Tree::Descend(const Target& target, Path& path) const {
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
