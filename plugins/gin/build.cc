// Builds an index: inverts the table in runs, sorts their segments, and writes the tree bottom up.
#include <algorithm>
#include <deque>

#include "plugins/gin/key_sink.h"
#include "plugins/gin/operations.h"
#include "plugins/gin/tree.h"

namespace tenon::gin {
namespace {

constexpr size_t kFillBytes = kNodeBytes / 16 * 15;
constexpr size_t kRowsPerPacking = 4096;

// Takes segments in order.
class TreeWriter {
 public:
  explicit TreeWriter(pages::File file) : file_(file) { levels_.emplace_back(0); }

  tenon_status Add(std::string_view record, uint32_t level = 0) {
    if (level == levels_.size()) levels_.emplace_back(level);
    if (levels_[level].used_bytes() + sizeof(Slot) + record.size() > kFillBytes) {
      TENON_TRY(CloseNode(level));
    }
    levels_[level].Add(record);
    return TENON_OK;
  }

  tenon_status Finish() {
    for (uint32_t level = 0; level + 1 < levels_.size(); ++level) TENON_TRY(CloseNode(level));
    return file_.WriteNewPage(kRootPage, levels_.back().bytes());
  }

 private:
  tenon_status CloseNode(uint32_t level) {
    NodeImage& image = levels_[level];
    const PageId page = next_page_++;
    TENON_TRY(file_.WriteNewPage(page, image.bytes()));
    const std::string downlink = MakeDownlink(Node(image.bytes()).record(0).position(), page);
    image = NodeImage(level);
    return Add(downlink, level + 1);
  }

  pages::File file_;
  std::deque<NodeImage> levels_;
  PageId next_page_ = kRootPage + 1;
};

// Takes segments in the order of their first rows. Those of different runs may overlap, and many
// are short, so it packs their rows anew.
class RunMerger {
 public:
  explicit RunMerger(pages::File file) : file_(file), writer_(file) {}

  tenon_status Add(const Record& segment) {
    const bool same_key = segment.key() == key_;
    const size_t settled = std::lower_bound(rows_.begin(), rows_.end(),
                                            same_key ? RowOf(segment.position()) : kEndOfRows) -
                           rows_.begin();
    const bool overlaps = settled < rows_.size();
    if (!same_key || settled >= kRowsPerPacking) TENON_TRY(WriteFirst(settled));
    key_ = segment.key();
    const size_t middle = rows_.size();
    if (!UnpackSegment(segment, rows_)) return Malformed(file_, TENON_NO_PAGE);
    if (overlaps) MergeRows(rows_, middle);
    return TENON_OK;
  }

  tenon_status Finish() {
    TENON_TRY(WriteFirst(rows_.size()));
    return writer_.Finish();
  }

 private:
  tenon_status WriteFirst(size_t count) {
    for (const std::string& segment : PackSegments(key_, RowSpan(rows_).first(count))) {
      TENON_TRY(writer_.Add(segment));
    }
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<ptrdiff_t>(count));
    return file_.CheckInterrupt();
  }

  pages::File file_;
  TreeWriter writer_;
  std::string key_;
  std::vector<RowId> rows_;
};

tenon_status InvertTable(const tenon_index& index, tenon_build* build, size_t budget_bytes,
                         tenon_sorter* sorter) {
  Inverter inverter(index, budget_bytes, [&](std::string_view key, RowSpan rows) -> tenon_status {
    for (const std::string& bytes : PackSegments(key, rows)) {
      const Record segment{bytes, PositionSize(bytes)};
      TENON_TRY(
          host->index->add_to_sorter(sorter, Slice(segment.position()), Slice(segment.tail())));
    }
    return TENON_OK;
  });
  for (;;) {
    const tenon_index_entries* entries = nullptr;
    TENON_TRY(host->index->next_entries(build, &entries));
    if (entries->count == 0) return inverter.Flush();
    TENON_TRY(inverter.Add(*entries));
  }
}

}  // namespace

tenon_status Build(const tenon_index& index, tenon_build* build) {
  for (uint32_t column = 0; column < index.column_count; ++column) {
    const tenon_gin_support* support = nullptr;
    TENON_TRY(FindSupport(index, column, support));
  }
  const uint64_t half_memory = host->index->build_memory(build) / 2;
  tenon_sorter* sorter = nullptr;  // The host closes it.
  TENON_TRY(host->index->open_sorter(&index, half_memory, &sorter));
  TENON_TRY(InvertTable(index, build, half_memory, sorter));

  RunMerger merger{pages::File(index.file)};
  for (std::string bytes;;) {
    tenon_slice position{};
    tenon_slice tail{};
    uint32_t found = 0;
    TENON_TRY(host->index->next_sorted(sorter, &position, &tail, &found));
    if (found == 0) return merger.Finish();
    bytes.assign(View(position)).append(View(tail));
    TENON_TRY(merger.Add({bytes, position.size}));
  }
}

}  // namespace tenon::gin
