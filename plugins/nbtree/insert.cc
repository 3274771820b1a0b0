#include <utility>

#include "plugins/nbtree/operations.h"
#include "plugins/nbtree/scan.h"
#include "plugins/nbtree/split.h"

namespace tenon::nbtree {
namespace {

using pages::Latch;

class Inserter {
 public:
  Inserter(const Tree& tree, const tenon_index_entries& entries, tenon_unique_check* unique,
           uint32_t& inserted)
      : tree_(tree), file_(tree.file()), entries_(entries), unique_(unique), next_(inserted) {}

  tenon_status Run() {
    for (next_ = 0; next_ < entries_.count && !conflict_;) {
      const Item item = ItemOf(entries_, next_);
      const uint32_t before = next_;
      TENON_TRY(tree_.CheckSize(item));
      TENON_TRY(unique_ == nullptr ? TryInsert(item, TENON_NO_PAGE) : TryInsertUnique(item));
      if (next_ == before) TENON_TRY(file_.CheckInterrupt());
    }
    return TENON_OK;
  }

 private:
  // Latches the leaf of `position`, or leaves `leaf` empty if another writer was quicker.
  tenon_status LatchLeaf(Position position, PageId held, Latch& leaf) {
    TENON_TRY(tree_.Descend({.position = position, .held = held}, path_));
    leaf = file_.TryUpgrade(path_.last().view);
    return TENON_OK;
  }

  tenon_status TryInsert(const Item& item, PageId held) {
    Latch leaf;
    TENON_TRY(LatchLeaf(item.position(), held, leaf));
    if (!leaf) return TENON_OK;
    Node& node = path_.last().node;
    return AddAt(node.SkipEqual(node.LowerBound(item.key), item.key), std::move(leaf), item);
  }

  // The latch of the first leaf that can hold the key keeps other inserters of that key out.
  tenon_status TryInsertUnique(const Item& item) {
    Latch first;
    TENON_TRY(LatchLeaf({item.key, 0}, TENON_NO_PAGE, first));
    if (!first) return TENON_OK;
    uint32_t end = 0;
    Outcome outcome = Outcome::kRetry;
    TENON_TRY(CheckLeaf(first, item.key, end, outcome));
    if (outcome == Outcome::kKeyEndsHere) return AddAt(end, std::move(first), item);
    if (outcome == Outcome::kRetry) return TENON_OK;

    const bool belongs_in_first = item.row < bound_.row;
    Path first_path = path_;
    while (outcome == Outcome::kKeyGoesOn) {
      const RowId from = bound_.row;
      Latch leaf;
      TENON_TRY(LatchLeaf({item.key, from}, first.page(), leaf));
      if (!leaf) return TENON_OK;
      uint32_t ignored = 0;
      TENON_TRY(CheckLeaf(leaf, item.key, ignored, outcome));
      if (outcome == Outcome::kKeyGoesOn && bound_.row <= from) {
        return file_.Damaged(leaf.page(), "its separators are out of order");
      }
    }
    if (outcome == Outcome::kRetry) return TENON_OK;
    if (!belongs_in_first) return TryInsert(item, first.page());
    path_ = first_path;
    return AddAt(end, std::move(first), item);
  }

  enum class Outcome : uint8_t { kRetry, kKeyEndsHere, kKeyGoesOn };

  // Has the host judge the rows under `key` in the path's leaf; `end` is the slot after them. If
  // the next leaf may have more, bound_ says where it starts. A conflict counts as kRetry.
  tenon_status CheckLeaf(const Latch& leaf, std::string_view key, uint32_t& end, Outcome& outcome) {
    outcome = Outcome::kRetry;
    Node& node = path_.last().node;
    const uint32_t begin = node.LowerBound(key);
    end = node.SkipEqual(begin, key);
    if (begin < end) TENON_TRY(CheckRows(leaf, node, begin, end));
    if (conflict_) return TENON_OK;
    Visit* ancestor = end == node.count() ? BoundingVisit(path_, Side::kUpper) : nullptr;
    if (ancestor != nullptr && !ReadBound(*ancestor, Side::kUpper, bound_)) {
      return tree_.Suspect(*ancestor);
    }
    outcome =
        ancestor != nullptr && bound_.key == key ? Outcome::kKeyGoesOn : Outcome::kKeyEndsHere;
    return TENON_OK;
  }

  tenon_status CheckRows(const Latch& leaf, Node& node, uint32_t begin, uint32_t end) {
    uint16_t dead[pages::Change::kMaxSteps];
    uint32_t dead_count = 0;
    for (uint32_t slot = begin; slot < end && !conflict_; ++slot) {
      const Tuple tuple = node.TupleAt(slot);
      if (!node.sound()) return file_.Damaged(leaf.page(), "the node is malformed");
      for (uint32_t number = 0; number < tuple.row_count && !conflict_; ++number) {
        const RowId row = tuple.StoredRow(number);
        if ((row & kDeadBit) != 0) continue;
        uint32_t verdict = TENON_ROW_IS_GONE;
        TENON_TRY(host->index->check_unique(unique_, next_, row, &verdict));
        conflict_ = verdict == TENON_ROW_CONFLICTS;
        if (verdict == TENON_ROW_IS_DEAD && dead_count < std::size(dead)) {
          dead[dead_count++] = tuple.rows() + size_t{number} * kRowBytes - node.page();
        }
      }
    }
    return MarkDead(tree_, leaf.handle(), dead, dead_count);
  }

  tenon_status AddAt(uint32_t slot, Latch leaf, const Item& item) {
    const Node& node = path_.last().node;
    if (!node.sound()) return file_.Damaged(leaf.page(), "the node is malformed");
    Splice splice(node, slot);
    if (!splice.Add(item)) {
      bool added = false;
      TENON_TRY(MakeRoom(tree_, path_, std::move(leaf), item, added));
      next_ += added;
      return TENON_OK;
    }
    if (slot == node.count() && BoundingVisit(path_, Side::kUpper) == nullptr) {
      AddAscendingRun(item.position(), splice);
    }
    pages::Change change(file_);
    splice.Plan(leaf.handle(), change);
    TENON_TRY(change.Commit());
    next_ += splice.count();
    return TENON_OK;
  }

  // Keys that go on rising past the end of the tree need no search and no check, and share a
  // change. Under an equal key the row must rise, as a lower one may belong to an earlier leaf.
  void AddAscendingRun(Position last, Splice& splice) const {
    for (uint32_t number = next_ + 1; number < entries_.count; ++number) {
      const Item item = ItemOf(entries_, number);
      const bool rises = unique_ == nullptr ? item.position() > last : item.key > last.key;
      if (!rises || item.key.size() + item.payload.size() > kMaxEntryBytes || !splice.Add(item)) {
        return;
      }
      last = item.position();
    }
  }

  const Tree& tree_;
  pages::File file_;
  const tenon_index_entries& entries_;
  tenon_unique_check* unique_;
  uint32_t& next_;
  bool conflict_ = false;
  Path path_;
  Separator bound_;
};

}  // namespace

tenon_status Insert(const Tree& tree, const tenon_index_entries& entries,
                    tenon_unique_check* unique, uint32_t& inserted) {
  const pages::OptimisticReads reads;
  return Inserter(tree, entries, unique, inserted).Run();
}

}  // namespace tenon::nbtree
