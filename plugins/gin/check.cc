// Verifies the tree, and shows the host every row that it has.
#include "plugins/gin/operations.h"
#include "plugins/gin/tree.h"

namespace tenon::gin {
namespace {

class Checker {
 public:
  Checker(pages::File file, tenon_audit* audit) : file_(file), audit_(audit) {}

  // The subtree holds positions from `low` up to `high`, which is empty for no limit.
  tenon_status CheckSubtree(PageId page, const Node* parent, std::string_view low,
                            std::string_view high) {
    TENON_TRY(file_.CheckInterrupt());
    pages::Latch latch;
    TENON_TRY(file_.LatchPage(page, TENON_LATCH_SHARED, latch));
    const std::vector<uint8_t> copy(latch.bytes(), latch.bytes() + pages::kPageBytes);
    latch.Release();
    const Node node(copy.data());
    if (node.damaged() || (parent != nullptr && node.level() + 1 != parent->level())) {
      return Malformed(file_, page);
    }
    for (uint32_t i = 0; i < node.count(); ++i) {
      const Record record = node.record(i);
      const std::string_view start = node.level() > 0 && i == 0 ? low : record.position();
      const std::string_view end = i + 1 < node.count() ? node.record(i + 1).position() : high;
      const PageId child = node.level() > 0 ? node.child(i) : TENON_NO_PAGE;
      if (node.damaged()) return Malformed(file_, page);
      if (start < low || (!end.empty() && start >= end)) return OutOfOrder(page);
      TENON_TRY(node.level() > 0 ? CheckSubtree(child, &node, start, end)
                                 : CheckSegment(page, record, end));
    }
    return TENON_OK;
  }

 private:
  tenon_status CheckSegment(PageId page, const Record& segment, std::string_view end) {
    rows_.clear();
    if (!UnpackSegment(segment, rows_)) return Malformed(file_, page);
    if (!end.empty() && MakePosition(segment.key(), rows_.back()) >= end) return OutOfOrder(page);
    const tenon_index_entries entries{
        .size = sizeof entries, .count = static_cast<uint32_t>(rows_.size()), .rows = rows_.data()};
    return host->index->audit_entries(audit_, &entries);
  }

  tenon_status OutOfOrder(PageId page) const {
    return file_.Damaged(page, "entries are out of order");
  }

  pages::File file_;
  tenon_audit* audit_;
  std::vector<RowId> rows_;
};

}  // namespace

tenon_status Check(const tenon_index& index, tenon_audit* audit) {
  return Checker(pages::File(index.file), audit).CheckSubtree(kRootPage, nullptr, {}, {});
}

}  // namespace tenon::gin
