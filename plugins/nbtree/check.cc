// Verifies the layout of every node, the order of all keys and the links between the levels.
#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <vector>

#include "plugins/nbtree/operations.h"

namespace tenon::nbtree {
namespace {

// What is wrong with the node's slots, hints or space, or null.
const char* FindLayoutFault(Node node) {
  const uint32_t tuples_start = node.header().tuples_start;
  if (tuples_start < node.slots_end() || tuples_start > kPageBytes) return "its areas overlap";
  std::string key;
  std::string previous;
  for (uint32_t slot = 0; slot < node.count(); ++slot) {
    const Tuple tuple = node.TupleAt(slot);
    if (tuple.tail <= node.page() + tuples_start) return "a tuple lies in its free space";
    ReadKey(node, slot, key);
    if (HeadOf(std::string_view(key).substr(node.prefix().size())) != node.Head(slot)) {
      return "a head is not padded with zeros";
    }
    if (key < previous) return "its keys are out of order";
    key.swap(previous);
  }
  for (uint32_t hint = 0; hint < kHintCount; ++hint) {
    const uint32_t slot = (hint + 1) * HintStride(node.count()) - 1;
    if (Load<uint32_t>(node.page() + kHintsOffset + size_t{hint} * kHeadBytes) !=
        (slot < node.count() ? node.Head(slot) : UINT32_MAX)) {
      return "a hint differs from its head";
    }
  }
  return nullptr;
}

class Checker {
 public:
  Checker(const Tree& tree, tenon_audit* audit)
      : file_(tree.file()), audit_(audit), reached_(file_.PageCount()) {}

  // Everything under `page` must be at least `low`, and below `high` if there is one.
  tenon_status CheckSubtree(PageId page, std::optional<uint32_t> level, Position low,
                            std::optional<Position> high) {
    TENON_TRY(file_.CheckInterrupt());
    if (page >= reached_.size()) return file_.Damaged(page, "a link leads past the end");
    if (reached_[page]) return file_.Damaged(page, "two links lead to it");
    reached_[page] = true;
    const auto copy = std::make_unique<PageImage>();
    TENON_TRY(Copy(page, *copy));
    const Node node(copy->bytes);
    Contents contents;
    if (!contents.Read(node)) return file_.Damaged(page, "the node is malformed");
    if (level ? node.level() != *level : node.level() >= kMaxHeight) {
      return file_.Damaged(page, "it is on the wrong level");
    }
    if (const char* fault = FindLayoutFault(node)) return file_.Damaged(page, fault);
    const std::vector<Item>& items = contents.items;
    if (!items.empty() &&
        (items.front().position() < low || (high && items.back().position() >= *high))) {
      return file_.Damaged(page, "a key is outside the range that its parent gives it");
    }
    if (node.level() == 0) return Audit(items);

    PageId child = contents.first_child;
    for (const Item& item : items) {
      TENON_TRY(CheckSubtree(child, node.level() - 1, low, item.position()));
      child = item.child;
      low = item.position();
    }
    return CheckSubtree(child, node.level() - 1, low, high);
  }

 private:
  tenon_status Copy(PageId page, PageImage& copy) const {
    pages::Latch latch;
    TENON_TRY(file_.LatchPage(page, TENON_LATCH_SHARED, latch));
    std::memcpy(copy.bytes, latch.bytes(), kPageBytes);
    return TENON_OK;
  }

  tenon_status Audit(const std::vector<Item>& items) const {
    for (const Item& item : items) {
      const tenon_slice key = Slice(item.key);
      const tenon_slice payload = Slice(item.payload);
      const tenon_index_entries entry{sizeof entry, 1, &item.row, &key, &payload};
      TENON_TRY(host->index->audit_entries(audit_, &entry));
    }
    return TENON_OK;
  }

  pages::File file_;
  tenon_audit* audit_;
  std::vector<bool> reached_;
};

}  // namespace

tenon_status Check(const Tree& tree, tenon_audit* audit) {
  return Checker(tree, audit).CheckSubtree(kRootPage, std::nullopt, {}, std::nullopt);
}

}  // namespace tenon::nbtree
