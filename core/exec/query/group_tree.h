#ifndef TENON_CORE_EXEC_QUERY_GROUP_TREE_H_
#define TENON_CORE_EXEC_QUERY_GROUP_TREE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/exec/query/accumulator.h"
#include "core/exec/query/window_frame.h"

namespace tenon {

// A segment tree of an aggregate's groups over the rows of one partition. Any range of those rows
// is a few of its nodes and the rows at both edges.
class GroupTree {
 public:
  // Adds rows to a group.
  using RowAdder = absl::FunctionRef<Status(Accumulator&, RowRange, void* group)>;

  // `call` must be of an aggregate that can merge.
  static StatusOr<std::unique_ptr<GroupTree>> Open(SessionContext& session, const Expr& call);

  void Clear();
  bool is_built() const { return !levels_.empty(); }
  Status Build(RowRange partition, RowAdder add_rows);

  // Adds `range` to `group` in the order of its rows, through the accumulator of that group.
  Status AddRange(Accumulator& accumulator, RowRange range, void* group, RowAdder add_rows) const;

 private:
  static constexpr uint32_t kLeafRows = 16;

  explicit GroupTree(SessionContext& session) : session_(session) {}
  char* Node(size_t level, size_t position) const {
    return levels_[level] + position * accumulator_->group_bytes();
  }

  SessionContext& session_;
  Arena memory_;
  std::optional<Accumulator> accumulator_;
  uint32_t first_row_ = 0;
  std::vector<char*> levels_;  // From the leaves up. Each has only the nodes that are whole.
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_GROUP_TREE_H_
