// Calls of plugins' aggregate functions.
#ifndef TENON_CORE_EXEC_QUERY_ACCUMULATOR_H_
#define TENON_CORE_EXEC_QUERY_ACCUMULATOR_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "core/runtime/function_call.h"
#include "core/sql/tree/relation.h"

namespace tenon {

// What an aggregate reads of each row: its arguments, its sort keys, and its filter if it has one.
// The first two are NULL, and not evaluated, where the filter does not hold.
ExprList InputsOf(const AggregateCall& aggregate);

// The rows of `rows` where `condition` is true, written to `storage`.
Rows RowsWhere(const Vector& condition, Rows rows, uint16_t* storage);

// One aggregate function at one call site.
class Accumulator {
 public:
  static constexpr size_t kAlignment = 16;

  // Groups get further memory from `group_memory`.
  static StatusOr<Accumulator> Open(SessionContext& session, const Expr& call, Arena& group_memory);

  size_t group_bytes() const {
    return (code_->group_bytes + kAlignment - 1) / kAlignment * kAlignment;
  }
  bool can_merge() const { return code_->merge != nullptr; }
  bool can_remove() const { return code_->remove != nullptr; }

  // `groups` holds a pointer for each row.
  Status Update(const Vector* const* args, Rows rows, const Vector& groups);
  Status Update(const Vector* const* args, Rows rows, void* group);
  Status Merge(void* const* into, void* const* from, uint32_t count);
  Status Merge(void* into, void* from) { return Merge(&into, &from, 1); }
  // Takes the oldest rows out of a group. If it returns false, the group is of no more use.
  StatusOr<bool> Remove(const Vector* const* args, Rows rows, void* group);
  // Long results last until the next call, and no longer than the groups.
  Status Finish(void* const* groups, uint32_t count, VectorBuffer& result);

 private:
  Accumulator(const tenon_aggregate& code, std::unique_ptr<FunctionCall> call)
      : code_(&code), call_(std::move(call)) {}

  const tenon_aggregate* code_;
  std::unique_ptr<FunctionCall> call_;
};

// `bytes` of zeros, aligned for groups.
char* AllocateGroups(Arena& memory, size_t bytes);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_ACCUMULATOR_H_
