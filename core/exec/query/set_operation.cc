#include <algorithm>
#include <utility>

#include "core/exec/query/operators.h"
#include "core/exec/query/sorted_rows.h"

namespace tenon {
namespace {

class UnionAll final : public Operator {
 public:
  explicit UnionAll(std::vector<OperatorPtr> inputs) : inputs_(std::move(inputs)) {}

  void LimitRows(uint64_t rows) override {
    for (const OperatorPtr& input : inputs_) input->LimitRows(rows);
  }

  Status Open() override {
    current_ = 0;
    is_open_ = false;
    return OkStatus();
  }

  Status Next(uint32_t budget, Batch& out) override {
    for (out.rows = {}; current_ < inputs_.size(); ++current_, is_open_ = false) {
      if (!std::exchange(is_open_, true)) RETURN_IF_ERROR(inputs_[current_]->Open());
      RETURN_IF_ERROR(inputs_[current_]->Next(budget, out));
      if (!out.rows.empty()) break;
    }
    return OkStatus();
  }

  void Close() override {
    for (const OperatorPtr& input : inputs_) input->Close();
  }

 private:
  const std::vector<OperatorPtr> inputs_;
  size_t current_ = 0;
  bool is_open_ = false;
};

// INTERSECT and EXCEPT. Both inputs go into one stable sort, the right one first, so that a left
// row meets the count of its equals on the right.
class SortedSetOperation final : public Operator {
 public:
  SortedSetOperation(SessionContext& session, const SetOperationNode& node,
                     std::vector<OperatorPtr> inputs, KeyEncoder encoder)
      : session_(session),
        op_(node.op),
        inputs_(std::move(inputs)),
        encoder_(std::move(encoder)),
        sorter_(session, 0),
        chunk_(WidthsOf(node.output)) {}

  Status Open() override {
    sorter_.Reset(session_.work_mem_bytes());
    RETURN_IF_ERROR(AddInput(*inputs_[1], false));
    RETURN_IF_ERROR(AddInput(*inputs_[0], true));
    key_.clear();
    right_count_ = left_count_ = 0;
    return sorter_.Finish();
  }

  Status Next(uint32_t, Batch& out) override {
    for (chunk_.Clear(); chunk_.size() < session_.batch_rows() && chunk_.room() > 0;) {
      RETURN_IF_ERROR(session_.CheckInterrupt());
      ASSIGN_OR_RETURN(const bool found, sorter_.Next());
      if (!found) break;
      if (sorter_.key() != key_) {
        key_ = sorter_.key();
        right_count_ = left_count_ = 0;
      }
      if (sorter_.payload().empty()) {
        ++right_count_;
      } else if (Keeps(++left_count_)) {
        AppendSorted(sorter_, chunk_);
      }
    }
    out = chunk_.batch();
    return OkStatus();
  }

  void Close() override {
    for (const OperatorPtr& input : inputs_) input->Close();
    sorter_.Reset(0);
  }

 private:
  Status AddInput(Operator& input, bool is_left) {
    RETURN_IF_ERROR(input.Open());
    return Drain(input, [&](const Batch& batch) {
      RETURN_IF_ERROR(encoder_.Encode(batch.columns, batch.rows));
      for (const uint32_t row : batch.rows) {
        payload_.clear();
        if (is_left) SerializeRow(batch.columns, row, payload_);
        if (is_left) payload_.push_back('L');  // Even a row of no columns differs from a right one.
        RETURN_IF_ERROR(sorter_.Add(encoder_.key(row), payload_));
      }
      return OkStatus();
    });
  }

  bool Keeps(uint64_t nth) const {
    switch (op_) {
      case SetOperator::kIntersect:
        return nth == 1 && right_count_ > 0;
      case SetOperator::kIntersectAll:
        return nth <= right_count_;
      case SetOperator::kExcept:
        return nth == 1 && right_count_ == 0;
      default:
        return nth > right_count_;
    }
  }

  SessionContext& session_;
  const SetOperator op_;
  const std::vector<OperatorPtr> inputs_;
  KeyEncoder encoder_;
  Sorter sorter_;
  RowChunk chunk_;
  std::string key_;
  std::string payload_;
  uint64_t right_count_ = 0;
  uint64_t left_count_ = 0;
};

}  // namespace

StatusOr<OperatorPtr> BuildSetOperation(Scope& scope, const SetOperationNode& node) {
  std::vector<OperatorPtr> inputs;
  for (const NodePtr& input : node.inputs) {
    ASSIGN_OR_RETURN(inputs.emplace_back(), scope.Build(*input));
  }
  if (node.op == SetOperator::kUnionAll)
    return OperatorPtr(std::make_unique<UnionAll>(std::move(inputs)));
  ASSIGN_OR_RETURN(KeyEncoder encoder, OpenKeyEncoder(scope.session(), ColumnExprs(node.output)));
  return OperatorPtr(std::make_unique<SortedSetOperation>(scope.session(), node, std::move(inputs),
                                                          std::move(encoder)));
}

}  // namespace tenon
