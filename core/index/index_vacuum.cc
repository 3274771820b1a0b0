#include <algorithm>

#include "core/index/callbacks.h"
#include "core/index/index_maintenance.h"

namespace tenon {
namespace {

// Ascending row ids, with a directory by page so that a test reads few of them.
class SortedRows {
 public:
  explicit SortedRows(std::span<const RowId> rows) : rows_(rows) {
    if (rows.empty()) return;
    while ((rows.back() - rows.front()) >> shift_ > rows.size()) ++shift_;
    starts_.resize(Bucket(rows.back()) + 2);
    for (const RowId row : rows) ++starts_[Bucket(row) + 1];
    for (size_t i = 1; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
  }

  bool Contains(RowId row) const {
    if (rows_.empty() || row < rows_.front() || row > rows_.back()) return false;
    const size_t bucket = Bucket(row);
    return std::binary_search(rows_.begin() + starts_[bucket], rows_.begin() + starts_[bucket + 1],
                              row);
  }

 private:
  size_t Bucket(RowId row) const { return (row - rows_.front()) >> shift_; }

  std::span<const RowId> rows_;
  int shift_ = 16;
  std::vector<uint32_t> starts_;
};

Status RunVacuum(OpenIndex& index, absl::FunctionRef<bool(RowId)> is_dead) {
  tenon_vacuum vacuum{is_dead};
  return index.Returned(index.method().vacuum(&index, &vacuum));
}

}  // namespace

Status RemoveIndexEntries(OpenIndex& index, std::span<const RowId> dead_rows) {
  RETURN_IF_ERROR(index.pages().FindUnusedPages());
  const SortedRows dead(dead_rows);
  return RunVacuum(index, [&](RowId row) { return dead.Contains(row); });
}

Status ListIndexedRows(OpenIndex& index, absl::FunctionRef<void(RowId)> visit) {
  return RunVacuum(index, [&](RowId row) {
    visit(row);
    return false;
  });
}

}  // namespace tenon
