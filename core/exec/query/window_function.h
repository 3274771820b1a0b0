#ifndef TENON_CORE_EXEC_QUERY_WINDOW_FUNCTION_H_
#define TENON_CORE_EXEC_QUERY_WINDOW_FUNCTION_H_

#include <memory>
#include <optional>
#include <vector>

#include "core/exec/query/accumulator.h"
#include "core/exec/query/group_tree.h"
#include "core/exec/query/window_frame.h"

namespace tenon {

// One window function or aggregate, over stored rows that have its InputsOf from `first_input` on.
class WindowEvaluator {
 public:
  static StatusOr<std::unique_ptr<WindowEvaluator>> Open(SessionContext& session,
                                                         const AggregateCall& call,
                                                         const ColumnStore& rows,
                                                         size_t first_input);
  WindowEvaluator(const AggregateCall& call, const ColumnStore& rows, size_t first_input);

  void BeginBatch();
  // Sets a row of the result. Positions must come in order.
  Status Evaluate(const WindowPosition& position, const Frame& frame, uint32_t row);
  const Vector& result() const { return result_; }
  size_t result_bytes() const { return long_results_.used_bytes(); }

 private:
  const Vector& arg(size_t position) const { return rows_.column(first_input_ + position); }
  Status EvaluateFunction(const WindowPosition& position, const Frame& frame, uint32_t row);
  Status Ntile(const WindowPosition& position, uint32_t row);
  void Shifted(const WindowPosition& position, int64_t direction, uint32_t row);
  void NthInFrame(const Frame& frame, int64_t nth, uint32_t row);
  Status EvaluateAggregate(const WindowPosition& position, const Frame& frame, uint32_t row);
  StatusOr<bool> Slide(const Frame& frame);
  Status AggregateAnew(RowRange partition, const Frame& frame);
  Status AddRows(Accumulator& accumulator, RowRange range, void* group);
  // Some of the stored rows as arguments, less those that the filter drops.
  Batch Arguments(uint32_t first, uint32_t end);

  const AggregateCall& call_;
  const ColumnStore& rows_;
  const size_t first_input_;
  VectorBuffer result_;
  Arena long_results_;

  std::optional<Accumulator> accumulator_;
  Arena group_memory_;
  void* group_ = nullptr;
  Frame accumulated_;
  std::unique_ptr<GroupTree> tree_;  // If the aggregate can merge.
  uint32_t frames_redone_ = 0;       // Large ones, in this partition.
  VectorBuffer value_;               // Of the group as it stands.
  std::vector<Vector> inputs_;
  std::vector<const Vector*> input_pointers_;
  uint16_t chosen_[kBatchRows];
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_WINDOW_FUNCTION_H_
