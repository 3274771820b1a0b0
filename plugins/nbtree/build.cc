// Builds a tree from sorted entries, bottom up, with one unfinished node on each level.
#include <deque>

#include "plugins/nbtree/operations.h"

namespace tenon::nbtree {
namespace {

class BulkLoader {
 public:
  explicit BulkLoader(const Tree& tree)
      : tree_(tree), fill_bytes_(static_cast<size_t>(kNodeCapacity * tree.fill_share())) {
    AddLevel(0);
  }

  tenon_status Add(const Item& item) {
    TENON_TRY(tree_.CheckSize(item));
    NodeBuilder& leaf = levels_.front().node;
    if (leaf.Add(item, leaf.empty() ? kNodeCapacity : fill_bytes_)) return TENON_OK;
    const Position between = ShortestBetween(leaf.last(), item.position());
    TENON_TRY(FinishNode(0));
    levels_.front().lower_bound = {std::string(between.key), between.row};
    leaf.Start(0);
    return Add(item);
  }

  tenon_status Finish() {
    for (uint32_t level = 0; level + 1 < levels_.size(); ++level) TENON_TRY(FinishNode(level));
    return WriteNode(levels_.back().node, kRootPage);
  }

 private:
  struct Level {
    NodeBuilder node;
    Separator lower_bound;
  };

  void AddLevel(PageId first_child) {
    levels_.push_back({NodeBuilder(tree_.shares_keys()), {}});
    levels_.back().node.Start(levels_.size() - 1, first_child);
  }

  tenon_status WriteNode(const NodeBuilder& node, PageId page) {
    node.Write(image_);
    return tree_.file().WriteNewPage(page, image_.bytes);
  }

  // Writes a level's node and gives it to its parent.
  tenon_status FinishNode(uint32_t level) {
    const PageId page = next_page_++;
    TENON_TRY(WriteNode(levels_[level].node, page));
    if (level + 1 == levels_.size()) {
      AddLevel(page);
      return TENON_OK;
    }
    const Separator& separator = levels_[level].lower_bound;
    Level& parent = levels_[level + 1];
    const size_t limit = parent.node.empty() ? kNodeCapacity : kInnerFillBytes;
    if (parent.node.Add(separator.Leading(page), limit)) return TENON_OK;
    TENON_TRY(FinishNode(level + 1));
    parent.lower_bound = separator;
    parent.node.Start(level + 1, page);
    return TENON_OK;
  }

  static constexpr size_t kInnerFillBytes = kNodeCapacity * 9 / 10;

  const Tree& tree_;
  size_t fill_bytes_;
  std::deque<Level> levels_;  // References to its elements survive its growth.
  PageId next_page_ = kRootPage + 1;
  PageImage image_;
};

}  // namespace

tenon_status Build(const Tree& tree, tenon_build* build) {
  BulkLoader loader(tree);
  for (;;) {
    const tenon_index_entries* entries = nullptr;
    TENON_TRY(host->index->next_entries(build, &entries));
    if (entries->count == 0) return loader.Finish();
    for (uint32_t i = 0; i < entries->count; ++i) TENON_TRY(loader.Add(ItemOf(*entries, i)));
  }
}

}  // namespace tenon::nbtree
