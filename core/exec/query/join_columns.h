#ifndef TENON_CORE_EXEC_QUERY_JOIN_COLUMNS_H_
#define TENON_CORE_EXEC_QUERY_JOIN_COLUMNS_H_

#include <algorithm>
#include <deque>
#include <vector>

#include "core/exec/query/scope.h"
#include "core/sql/tree/relation.h"

namespace tenon {

// A join operator reads its keys and then these columns from each side, and gives `left` and then
// `right`: what its output and its conditions need.
struct JoinColumns {
  explicit JoinColumns(const JoinNode& node) {
    const ExprList needs = Concatenated(ColumnExprs(node.output), node.conditions);
    left = ColumnsReadBy(needs, node.input(0).output);
    right = ColumnsReadBy(needs, node.input(1).output);
    both = Concatenated(left, right);
    for (const JoinKey& key : node.keys) {
      left_keys.push_back(key.left);
      right_keys.push_back(key.right);
    }
  }

  std::vector<ColumnRef> left;
  std::vector<ColumnRef> right;
  std::vector<ColumnRef> both;
  ExprList left_keys;
  ExprList right_keys;
};

inline bool IsRightTest(JoinType type) {
  return type == JoinType::kRightSemi || type == JoinType::kRightAnti;
}
inline bool GivesPairs(JoinType type) {
  return type != JoinType::kSemi && type != JoinType::kAnti && !IsRightTest(type);
}
inline bool KeepsUnmatchedLeft(JoinType type) {
  return type == JoinType::kLeft || type == JoinType::kFull || type == JoinType::kAnti;
}
inline bool KeepsUnmatchedRight(JoinType type) {
  return type == JoinType::kRight || type == JoinType::kFull || type == JoinType::kRightAnti;
}
inline bool GivesLeftAlone(JoinType type) {
  return KeepsUnmatchedLeft(type) || type == JoinType::kSemi;
}
inline bool GivesRightAlone(JoinType type) {
  return KeepsUnmatchedRight(type) || type == JoinType::kRightSemi;
}

// The columns of a batch of joined rows.
class JoinedColumns {
 public:
  explicit JoinedColumns(const JoinColumns& columns) : left_count_(columns.left.size()) {
    for (const ColumnRef& column : columns.both)
      pointers_.push_back(&nulls_.emplace_back(column.type.width));
  }

  void SetLeft(size_t position, const Vector* vector) { pointers_[position] = vector; }
  void SetRight(size_t position, const Vector* vector) {
    pointers_[left_count_ + position] = vector;
  }
  void SetLeft(Columns columns) { std::copy_n(columns.begin(), left_count_, pointers_.begin()); }
  void SetRight(Columns columns) {
    for (size_t i = 0; left_count_ + i < pointers_.size(); ++i) SetRight(i, columns[i]);
  }
  void SetLeftToNull() { SetToNull(0, left_count_); }
  void SetRightToNull() { SetToNull(left_count_, pointers_.size()); }

  Columns columns() const { return pointers_; }

 private:
  void SetToNull(size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) pointers_[i] = &nulls_[i];
  }

  size_t left_count_;
  std::deque<Constant> nulls_;
  std::vector<const Vector*> pointers_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_JOIN_COLUMNS_H_
