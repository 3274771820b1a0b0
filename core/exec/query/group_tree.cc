#include "core/exec/query/group_tree.h"

#include <algorithm>
#include <bit>

namespace tenon {

StatusOr<std::unique_ptr<GroupTree>> GroupTree::Open(SessionContext& session, const Expr& call) {
  std::unique_ptr<GroupTree> tree(new GroupTree(session));
  ASSIGN_OR_RETURN(tree->accumulator_, Accumulator::Open(session, call, tree->memory_));
  return tree;
}

void GroupTree::Clear() {
  memory_.Reset();
  levels_.clear();
}

Status GroupTree::Build(RowRange partition, RowAdder add_rows) {
  Clear();
  first_row_ = partition.begin;
  for (uint32_t count = partition.size() / kLeafRows; count > 0; count /= 2) {
    const size_t level = levels_.size();
    levels_.push_back(AllocateGroups(memory_, count * accumulator_->group_bytes()));
    for (uint32_t i = 0; i < count; ++i) {
      char* const node = Node(level, i);
      if (level == 0) {
        const uint32_t first = first_row_ + i * kLeafRows;
        RETURN_IF_ERROR(add_rows(*accumulator_, {first, first + kLeafRows}, node));
      } else {
        RETURN_IF_ERROR(accumulator_->Merge(node, Node(level - 1, size_t{2} * i)));
        RETURN_IF_ERROR(accumulator_->Merge(node, Node(level - 1, size_t{2} * i + 1)));
      }
      RETURN_IF_ERROR(session_.CheckInterrupt());
      RETURN_IF_ERROR(CheckQueryMemory(session_, memory_.used_bytes()));
    }
  }
  return OkStatus();
}

Status GroupTree::AddRange(Accumulator& accumulator, RowRange range, void* group,
                           RowAdder add_rows) const {
  if (range.size() < 2 * kLeafRows) return add_rows(accumulator, range, group);
  uint32_t leaf = (range.begin - first_row_ + kLeafRows - 1) / kLeafRows;
  const uint32_t end = (range.end - first_row_) / kLeafRows;
  RETURN_IF_ERROR(add_rows(accumulator, {range.begin, first_row_ + leaf * kLeafRows}, group));
  while (leaf < end) {
    // The largest node that starts at this leaf and does not pass the end.
    const int level = std::countr_zero(leaf | std::bit_floor(end - leaf));
    RETURN_IF_ERROR(accumulator.Merge(group, Node(level, leaf >> level)));
    leaf += 1U << level;
  }
  return add_rows(accumulator, {first_row_ + end * kLeafRows, range.end}, group);
}

}  // namespace tenon
