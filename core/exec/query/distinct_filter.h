#ifndef TENON_CORE_EXEC_QUERY_DISTINCT_FILTER_H_
#define TENON_CORE_EXEC_QUERY_DISTINCT_FILTER_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "core/exec/query/key_table.h"

namespace tenon {

// The arguments that each group of a DISTINCT aggregate has had.
class DistinctFilter {
 public:
  static StatusOr<std::unique_ptr<DistinctFilter>> Open(SessionContext& session,
                                                        const ExprList& args, bool has_groups);
  DistinctFilter(KeyHasher hasher, size_t arg_count);

  void Clear();
  // From now on it remembers no more, so that it may give a row's arguments several times.
  void StopGrowing() { is_growing_ = false; }
  bool is_growing() const { return is_growing_; }

  // The rows whose arguments it did not have for group `groups[row]`. They last until the next
  // call.
  StatusOr<Rows> Unseen(Columns args, uint32_t* groups, Rows rows);

  size_t memory_bytes() const { return seen_.memory_bytes(); }

 private:
  KeyHasher hasher_;
  KeyTable seen_;
  bool is_growing_ = true;
  VectorBuffer groups_{sizeof(uint32_t)};
  std::vector<const Vector*> columns_;  // The arguments, then the group.
  uint16_t unseen_[kBatchRows];
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_DISTINCT_FILTER_H_
