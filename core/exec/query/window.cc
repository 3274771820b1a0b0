#include <algorithm>
#include <utility>

#include "core/exec/query/operators.h"
#include "core/exec/query/sorted_rows.h"
#include "core/exec/query/window_function.h"

namespace tenon {
namespace {

// Holds whole partitions in memory, about a batch of rows or else one partition at a time. Its
// input has the partition keys, the order keys, the columns to pass on, and the functions' inputs.
class Window final : public Operator {
 public:
  Window(SessionContext& session, const WindowNode& node, OperatorPtr input, const ExprList& inputs,
         size_t passed)
      : session_(session),
        node_(node),
        input_(std::move(input)),
        passed_(passed),
        rows_(WidthsOf(std::span(inputs).subspan(node.partition.size()))) {}

  Status Build(Scope& scope) {
    ASSIGN_OR_RETURN(partition_keys_, OpenKeyEncoder(session_, node_.partition));
    ASSIGN_OR_RETURN(order_keys_, OpenKeyEncoder(session_, node_.order));
    ASSIGN_OR_RETURN(frames_, FrameFinder::Open(scope, node_));
    size_t first_input = node_.order.size() + passed_;
    for (const AggregateCall& function : node_.functions) {
      ASSIGN_OR_RETURN(functions_.emplace_back(),
                       WindowEvaluator::Open(session_, function, rows_, first_input));
      first_input += InputsOf(function).size();
    }
    return OkStatus();
  }

  Status Open() override {
    rows_.Clear();
    position_ = {};
    unread_.rows = {};
    input_ended_ = false;
    RETURN_IF_ERROR(frames_->Start());
    return input_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    if (position_.row == rows_.size()) RETURN_IF_ERROR(Load());
    const uint32_t first = position_.row;
    const uint32_t wanted = std::min({budget, session_.batch_rows(), rows_.size() - first});
    for (const auto& function : functions_) function->BeginBatch();
    for (size_t bytes = 0; position_.row - first < wanted && bytes < RowChunk::kFullBytes;
         ++position_.row) {
      RETURN_IF_ERROR(session_.CheckInterrupt());
      Advance();
      ASSIGN_OR_RETURN(
          const Frame frame,
          frames_->Find(position_, peer_starts_, node_.order.empty() ? nullptr : &rows_.column(0)));
      for (const auto& function : functions_) {
        RETURN_IF_ERROR(function->Evaluate(position_, frame, position_.row - first));
        bytes = std::max(bytes, function->result_bytes());
      }
    }
    out = window_.Over(rows_, first, position_.row - first);
    const Columns passed = out.columns.subspan(node_.order.size(), passed_);
    columns_.assign(passed.begin(), passed.end());
    for (const auto& function : functions_) columns_.push_back(&function->result());
    out.columns = columns_;
    return OkStatus();
  }

  void Close() override {
    input_->Close();
    rows_.Clear();
    peer_starts_ = {};
  }

 private:
  // Brings the rest of the position up to its row.
  void Advance() {
    if (position_.row < position_.peers.end) return;
    if (position_.row > 0) ++position_.group;
    position_.peers = {peer_starts_[position_.group], peer_starts_[position_.group + 1]};
    if (position_.row < position_.partition.end) return;
    position_.groups = {partition_starts_[next_partition_], partition_starts_[next_partition_ + 1]};
    ++next_partition_;
    position_.partition = {position_.row, peer_starts_[position_.groups.end]};
  }

  Status Load() {
    rows_.Clear();
    peer_starts_.clear();
    partition_starts_.clear();
    position_ = {};
    next_partition_ = 0;
    while (true) {
      if (unread_.rows.empty() && !input_ended_) RETURN_IF_ERROR(ReadInput());
      if (input_ended_) break;
      const Rows taken = unread_.rows.Slice(0, MarkBoundaries());
      rows_.Append(unread_.columns.subspan(node_.partition.size()), taken);
      RETURN_IF_ERROR(CheckQueryMemory(session_, rows_.memory_bytes()));
      unread_.rows = unread_.rows.Slice(taken.count, unread_.rows.count - taken.count);
      if (!unread_.rows.empty()) break;
    }
    partition_starts_.push_back(static_cast<uint32_t>(peer_starts_.size()));
    peer_starts_.push_back(rows_.size());
    return OkStatus();
  }

  Status ReadInput() {
    RETURN_IF_ERROR(input_->Next(kBatchRows, unread_));
    input_ended_ = unread_.rows.empty();
    if (input_ended_) return OkStatus();
    RETURN_IF_ERROR(partition_keys_.Encode(unread_.columns, unread_.rows));
    return order_keys_.Encode(unread_.columns.subspan(node_.partition.size()), unread_.rows);
  }

  // Returns how many unread rows to take: all, unless a partition starts once there are enough.
  uint32_t MarkBoundaries() {
    for (uint32_t i = 0; i < unread_.rows.count; ++i) {
      const uint32_t row = unread_.rows[i];
      const uint32_t place = rows_.size() + i;
      const bool starts_partition = place == 0 || partition_keys_.key(row) != partition_key_;
      if (starts_partition && place >= session_.batch_rows()) return i;
      if (starts_partition) {
        partition_key_ = partition_keys_.key(row);
        partition_starts_.push_back(static_cast<uint32_t>(peer_starts_.size()));
      }
      if (starts_partition || order_keys_.key(row) != order_key_) {
        order_key_ = order_keys_.key(row);
        peer_starts_.push_back(place);
      }
    }
    return unread_.rows.count;
  }

  SessionContext& session_;
  const WindowNode& node_;
  const OperatorPtr input_;
  const size_t passed_;
  KeyEncoder partition_keys_;
  KeyEncoder order_keys_;
  Batch unread_;
  bool input_ended_ = false;
  std::string partition_key_;
  std::string order_key_;

  ColumnStore rows_;
  std::vector<uint32_t> peer_starts_;       // Rows.
  std::vector<uint32_t> partition_starts_;  // Places in `peer_starts_`.
  size_t next_partition_ = 0;
  WindowPosition position_;

  std::unique_ptr<FrameFinder> frames_;
  std::vector<std::unique_ptr<WindowEvaluator>> functions_;
  ColumnStore::Window window_;
  std::vector<const Vector*> columns_;
};

}  // namespace

StatusOr<OperatorPtr> BuildWindow(Scope& scope, const WindowNode& node) {
  std::vector<ColumnRef> columns = ColumnsReadBy(ColumnExprs(node.output), node.input().output);
  const size_t passed = columns.size();
  ExprList inputs =
      Concatenated(Concatenated(node.partition, ExprsOf(node.order)), ColumnExprs(columns));
  for (const AggregateCall& function : node.functions) {
    inputs = Concatenated(std::move(inputs), InputsOf(function));
    columns.push_back(function.result);
  }
  ASSIGN_OR_RETURN(OperatorPtr input, scope.BuildAs(node.input(), inputs));
  auto window = std::make_unique<Window>(scope.session(), node, std::move(input), inputs, passed);
  RETURN_IF_ERROR(window->Build(scope));
  return scope.Arrange(std::move(window), columns, node.output);
}

}  // namespace tenon
