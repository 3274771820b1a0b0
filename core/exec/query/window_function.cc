#include "core/exec/query/window_function.h"

#include <algorithm>

#include "core/runtime/row_buffer.h"

namespace tenon {
namespace {

// A frame of up to this many rows is aggregated row by row, which also rounds floats as PostgreSQL
// does. For larger ones a tree is built, once a few of a partition have had to be done anew.
constexpr uint32_t kMostRowsWithoutTree = 128;
constexpr uint32_t kFramesBeforeTree = 2;

}  // namespace

StatusOr<std::unique_ptr<WindowEvaluator>> WindowEvaluator::Open(SessionContext& session,
                                                                 const AggregateCall& call,
                                                                 const ColumnStore& rows,
                                                                 size_t first_input) {
  auto evaluator = std::make_unique<WindowEvaluator>(call, rows, first_input);
  if (call.call->function->kind == FunctionKind::kAggregate) {
    ASSIGN_OR_RETURN(evaluator->accumulator_,
                     Accumulator::Open(session, *call.call, evaluator->group_memory_));
    if (evaluator->accumulator_->can_merge()) {
      ASSIGN_OR_RETURN(evaluator->tree_, GroupTree::Open(session, *call.call));
    }
  }
  return evaluator;
}

WindowEvaluator::WindowEvaluator(const AggregateCall& call, const ColumnStore& rows,
                                 size_t first_input)
    : call_(call),
      rows_(rows),
      first_input_(first_input),
      result_(call.result.type.width),
      value_(call.result.type.width, 1),
      inputs_(call.call->args.size() + (call.filter != nullptr ? 1 : 0)) {
  for (const Vector& input : inputs_) input_pointers_.push_back(&input);
}

void WindowEvaluator::BeginBatch() {
  result_.ClearNulls();
  long_results_.Reset();
}

Status WindowEvaluator::Evaluate(const WindowPosition& position, const Frame& frame, uint32_t row) {
  return accumulator_ ? EvaluateAggregate(position, frame, row)
                      : EvaluateFunction(position, frame, row);
}

Status WindowEvaluator::EvaluateFunction(const WindowPosition& position, const Frame& frame,
                                         uint32_t row) {
  const uint32_t first = position.partition.begin;
  const double size = position.partition.size();
  switch (call_.call->function->window) {
    case WindowFunction::kRowNumber:
      Values<int64_t>(result_)[row] = position.row - first + 1;
      break;
    case WindowFunction::kRank:
      Values<int64_t>(result_)[row] = position.peers.begin - first + 1;
      break;
    case WindowFunction::kDenseRank:
      Values<int64_t>(result_)[row] = position.group - position.groups.begin + 1;
      break;
    case WindowFunction::kPercentRank:
      Values<double>(result_)[row] = size > 1 ? (position.peers.begin - first) / (size - 1) : 0;
      break;
    case WindowFunction::kCumeDist:
      Values<double>(result_)[row] = (position.peers.end - first) / size;
      break;
    case WindowFunction::kNtile:
      return Ntile(position, row);
    case WindowFunction::kLag:
      Shifted(position, -1, row);
      break;
    case WindowFunction::kLead:
      Shifted(position, 1, row);
      break;
    case WindowFunction::kFirstValue:
      NthInFrame(frame, 1, row);
      break;
    case WindowFunction::kLastValue:
      NthInFrame(frame, int64_t{frame[0].size()} + frame[1].size() + frame[2].size(), row);
      break;
    case WindowFunction::kNthValue: {
      const bool is_null = IsNull(arg(1), position.row);
      const int32_t nth = is_null ? 0 : ValueAt<int32_t>(arg(1), position.row);
      if (!is_null && nth <= 0) {
        return SqlError(sqlstate::kInvalidArgumentForNthValueFunction,
                        "argument of nth_value must be greater than zero");
      }
      NthInFrame(frame, nth, row);
      break;
    }
  }
  return OkStatus();
}

Status WindowEvaluator::Ntile(const WindowPosition& position, uint32_t row) {
  const uint32_t first = position.partition.begin;
  if (IsNull(arg(0), first)) {
    SetNull(result_, row);
    return OkStatus();
  }
  const int64_t tiles = ValueAt<int32_t>(arg(0), first);
  if (tiles <= 0)
    return SqlError(sqlstate::kInvalidArgumentForNtileFunction,
                    "argument of ntile must be greater than zero");
  // The first tiles have one row more than the others.
  const int64_t small = position.partition.size() / tiles;
  const int64_t larger = position.partition.size() % tiles;
  const int64_t place = position.row - first;
  const int64_t tile =
      place < larger * (small + 1) ? place / (small + 1) : (place - larger) / small;
  Values<int32_t>(result_)[row] = static_cast<int32_t>(tile + 1);
  return OkStatus();
}

void WindowEvaluator::Shifted(const WindowPosition& position, int64_t direction, uint32_t row) {
  const size_t arg_count = call_.call->args.size();
  if (arg_count > 1 && IsNull(arg(1), position.row)) return SetNull(result_, row);
  const int64_t target =
      position.row + direction * (arg_count > 1 ? ValueAt<int32_t>(arg(1), position.row) : 1);
  if (target >= position.partition.begin && target < position.partition.end) {
    return CopyElement(arg(0), static_cast<uint32_t>(target), result_, row);
  }
  arg_count > 2 ? CopyElement(arg(2), position.row, result_, row) : SetNull(result_, row);
}

void WindowEvaluator::NthInFrame(const Frame& frame, int64_t nth, uint32_t row) {
  for (const RowRange& range : frame) {
    if (nth >= 1 && nth <= range.size()) {
      return CopyElement(arg(0), range.begin + static_cast<uint32_t>(nth) - 1, result_, row);
    }
    nth -= range.size();
  }
  SetNull(result_, row);
}

Status WindowEvaluator::EvaluateAggregate(const WindowPosition& position, const Frame& frame,
                                          uint32_t row) {
  const bool is_first = position.row == position.partition.begin;
  if (is_first && tree_ != nullptr) {
    tree_->Clear();
    frames_redone_ = 0;
  }
  if (is_first || frame != accumulated_) {
    ASSIGN_OR_RETURN(const bool slid, is_first ? false : Slide(frame));
    if (!slid) RETURN_IF_ERROR(AggregateAnew(position.partition, frame));
    accumulated_ = frame;
    RETURN_IF_ERROR(accumulator_->Finish(&group_, 1, value_));
  }
  CopyRows(value_, Rows::First(1), result_, row, long_results_);
  return OkStatus();
}

// Moves the group on to `frame` by the rows that leave and enter. False if that cannot be done.
StatusOr<bool> WindowEvaluator::Slide(const Frame& frame) {
  const RowRange from = accumulated_[0];
  const RowRange to = frame[0];
  if (frame[1].size() + frame[2].size() + accumulated_[1].size() + accumulated_[2].size() != 0 ||
      to.begin < from.begin || to.end < from.end) {
    return false;
  }
  if (to.begin > from.begin && (to.begin >= from.end || !accumulator_->can_remove())) return false;
  for (uint32_t first = from.begin; first < to.begin; first += kBatchRows) {
    const Batch args = Arguments(first, to.begin);
    ASSIGN_OR_RETURN(const bool removed,
                     accumulator_->Remove(args.columns.data(), args.rows, group_));
    if (!removed) return false;
  }
  RETURN_IF_ERROR(AddRows(*accumulator_, {std::max(to.begin, from.end), to.end}, group_));
  return true;
}

Status WindowEvaluator::AggregateAnew(RowRange partition, const Frame& frame) {
  group_memory_.Reset();
  group_ = AllocateGroups(group_memory_, accumulator_->group_bytes());
  const auto add_rows = [&](Accumulator& accumulator, RowRange range, void* group) {
    return AddRows(accumulator, range, group);
  };
  const bool by_tree = tree_ != nullptr &&
                       frame[0].size() + frame[2].size() > kMostRowsWithoutTree &&
                       ++frames_redone_ > kFramesBeforeTree;
  if (by_tree && !tree_->is_built()) RETURN_IF_ERROR(tree_->Build(partition, add_rows));
  for (const RowRange& range : frame) {
    RETURN_IF_ERROR(by_tree ? tree_->AddRange(*accumulator_, range, group_, add_rows)
                            : AddRows(*accumulator_, range, group_));
  }
  return OkStatus();
}

Status WindowEvaluator::AddRows(Accumulator& accumulator, RowRange range, void* group) {
  for (uint32_t first = range.begin; first < range.end; first += kBatchRows) {
    const Batch args = Arguments(first, range.end);
    RETURN_IF_ERROR(accumulator.Update(args.columns.data(), args.rows, group));
  }
  return OkStatus();
}

// At most a batch.
Batch WindowEvaluator::Arguments(uint32_t first, uint32_t end) {
  for (size_t i = 0; i < inputs_.size(); ++i) inputs_[i] = VectorFrom(arg(i), first);
  const Rows rows = Rows::First(std::min(kBatchRows, end - first));
  return {input_pointers_,
          call_.filter == nullptr ? rows : RowsWhere(inputs_.back(), rows, chosen_)};
}

}  // namespace tenon
