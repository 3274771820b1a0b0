// Many lookups at once. A group of them goes down the tree in step, and each stage asks for the
// memory that the next one reads, so that the group waits for its cache misses together.
#include <algorithm>
#include <span>

#include "plugins/nbtree/scan.h"

namespace tenon::nbtree {
namespace {

// Enough to hide a miss behind the others' work, and few enough for the first-level cache.
constexpr uint32_t kGroupSize = 32;

struct Lookup {
  std::string_view prefix;
  tenon_probe_result* result;  // Null once the lookup has been given up.
  Visit visit;
  Search search;
  // The separator after the subtree at hand, in a node that is not null if there is one.
  tenon_page_view bound_view;
  uint32_t bound_slot;
};

// Whether the key in `slot`, which is not below `prefix`, starts with it.
bool StartsWith(Node& node, uint32_t slot, std::string_view prefix) {
  const size_t skipped = node.prefix().size();
  if (CompareBytes(prefix.data(), node.prefix().data(), std::min(skipped, prefix.size())) != 0) {
    return false;
  }
  if (prefix.size() <= skipped) return true;
  prefix.remove_prefix(skipped);
  const uint32_t ignored_bits = 8 * (kHeadBytes - std::min<size_t>(kHeadBytes, prefix.size()));
  if ((node.Head(slot) ^ HeadOf(prefix)) >> ignored_bits != 0) return false;
  const Tuple tuple = node.TupleAt(slot);
  if (tuple.suffix_size < prefix.size()) return false;
  return prefix.size() <= kHeadBytes ||
         CompareBytes(reinterpret_cast<const char*>(tuple.tail), prefix.data() + kHeadBytes,
                      prefix.size() - kHeadBytes) == 0;
}

class Prober {
 public:
  Prober(const Tree& tree, RowId* rows, uint32_t capacity)
      : file_(tree.file()), rows_(rows), capacity_(capacity) {}

  // Whatever goes wrong with a lookup, a race or damage, it is left to a scan.
  tenon_status Run(std::span<Lookup> group) {
    Visit root{.page = kRootPage};
    TENON_TRY(file_.View(kRootPage, root.view));
    root.node = Node(root.view.bytes);
    if (!root.node.sound() || root.node.level() >= kMaxHeight) return TENON_OK;
    for (Lookup& lookup : group) {
      lookup.visit = root;
      Narrow(lookup);
    }
    for (uint32_t level = root.node.level(); level > 0; --level) {
      for (Lookup& lookup : group) ScanHeads(lookup, 1);
      for (Lookup& lookup : group) ChooseChild(lookup);
      for (Lookup& lookup : group) TENON_TRY(EnterChild(lookup));
    }
    for (Lookup& lookup : group) ScanHeads(lookup, 0);
    for (Lookup& lookup : group) Collect(lookup);
    return TENON_OK;
  }

 private:
  static void Narrow(Lookup& lookup) {
    lookup.search = lookup.visit.node.Prepare(lookup.prefix);
    lookup.visit.node.Narrow(lookup.search);
  }

  static void ScanHeads(Lookup& lookup, uint32_t slots_back) {
    if (lookup.result == nullptr) return;
    lookup.visit.node.ScanHeads(lookup.search);
    lookup.visit.node.PrefetchTuple(lookup.search.slot - slots_back);
  }

  void ChooseChild(Lookup& lookup) const {
    if (lookup.result == nullptr) return;
    Visit& visit = lookup.visit;
    const uint32_t child = visit.node.FinishChildSearch(lookup.search, 0, false);
    if (child < visit.node.count()) {
      lookup.bound_view = visit.view;
      lookup.bound_slot = child;
    }
    visit.page = visit.node.Child(child);
    if (IsTrustworthy(visit)) {
      file_.Prefetch(visit.page, kFrontBytes);
    } else {
      lookup.result = nullptr;
    }
  }

  tenon_status EnterChild(Lookup& lookup) const {
    if (lookup.result == nullptr) return TENON_OK;
    Visit& visit = lookup.visit;
    const tenon_page_view parent = visit.view;
    const uint32_t level = visit.node.level() - 1;
    TENON_TRY(file_.View(visit.page, visit.view));
    visit.node = Node(visit.view.bytes);
    if (pages::IsValid(parent) && visit.node.sound() && visit.node.level() == level) {
      Narrow(lookup);
    } else {
      lookup.result = nullptr;
    }
    return TENON_OK;
  }

  static bool MayGoOnInNextLeaf(const Lookup& lookup) {
    if (lookup.bound_view.bytes == nullptr) return false;
    Node ancestor(lookup.bound_view.bytes);
    return lookup.bound_slot >= ancestor.count() ||
           StartsWith(ancestor, lookup.bound_slot, lookup.prefix) || !ancestor.sound() ||
           !pages::IsValid(lookup.bound_view);
  }

  void Collect(Lookup& lookup) {
    if (lookup.result == nullptr) return;
    Node& leaf = lookup.visit.node;
    uint32_t used = used_;
    uint32_t slot = leaf.FinishLowerBound(lookup.search);
    for (; slot < leaf.count() && StartsWith(leaf, slot, lookup.prefix); ++slot) {
      const Tuple tuple = leaf.TupleAt(slot);
      if (tuple.row_count > capacity_ - used) return;
      for (uint32_t number = 0; number < tuple.row_count; ++number) {
        rows_[used] = tuple.StoredRow(number);
        used += (rows_[used] & kDeadBit) == 0;
      }
    }
    if (!IsTrustworthy(lookup.visit) || (slot == leaf.count() && MayGoOnInNextLeaf(lookup))) return;
    *lookup.result = {used_, used - used_, lookup.visit.view};
    used_ = used;
  }

  pages::File file_;
  RowId* rows_;
  uint32_t capacity_;
  uint32_t used_ = 0;
};

}  // namespace

tenon_status Probe(const Tree& tree, const tenon_slice* prefixes, uint32_t count,
                   tenon_probe_result* results, RowId* rows, uint32_t capacity) {
  const pages::OptimisticReads reads;
  Prober prober(tree, rows, capacity);
  Lookup group[kGroupSize];
  for (uint32_t first = 0; first < count; first += kGroupSize) {
    const uint32_t size = std::min(kGroupSize, count - first);
    for (uint32_t i = 0; i < size; ++i) {
      group[i].prefix = View(prefixes[first + i]);
      group[i].result = &results[first + i];
      group[i].result->count = TENON_PROBE_NEEDS_SCAN;
      group[i].bound_view.bytes = nullptr;
    }
    TENON_TRY(prober.Run({group, size}));
  }
  return TENON_OK;
}

}  // namespace tenon::nbtree
