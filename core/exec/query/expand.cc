// Table functions.
#include <algorithm>
#include <deque>
#include <utility>

#include "core/exec/query/column_store.h"
#include "core/exec/query/operators.h"
#include "core/runtime/row_buffer.h"
#include "core/sql/tree/callee.h"

namespace tenon {
namespace {

bool IsTableCall(const Expr& expr) {
  return expr.kind == ExprKind::kCall && expr.function->kind == FunctionKind::kTable;
}

// The rows of one source for one input row after another.
class SourceReader {
 public:
  SourceReader(const ExpandNode::Source& source, size_t first_arg)
      : expr_(*source.call), first_arg_(first_arg) {
    for (const ColumnRef& result : source.results)
      columns_.push_back(&buffers_.emplace_back(result.type.width));
  }

  Status Prepare(SessionContext& session) {
    if (!IsTableCall(expr_)) return OkStatus();
    call_ = std::make_unique<FunctionCall>(session, SiteOf(session, expr_));
    return call_->Prepare(expr_.function->table.state);
  }

  void BeginBatch() {
    for (VectorBuffer& buffer : buffers_) buffer.ClearNulls();
    if (call_ != nullptr) call_->ResetResults();
  }

  Status Start(const Batch& input, uint32_t row) {
    const Vector* const* args = input.columns.data() + first_arg_;
    done_ = false;
    if (call_ == nullptr) {
      value_ = ConstantOf(*args[0], row);
      return OkStatus();
    }
    done_ = call_->RowsToRun(args, Rows::Only(row)).empty();
    if (done_) return OkStatus();
    return call_->session().ToStatus(
        expr_.function->table.start(call_.get(), call_->state(), args, row));
  }

  // Writes from row `count` on and advances it, until it is done or reaches `capacity`.
  Status Fill(uint32_t& count, uint32_t capacity) {
    if (call_ == nullptr && !std::exchange(done_, true))
      CopyElement(value_, 0, *columns_[0], count++);
    while (!done_ && count < capacity) {
      tenon_table_output output{sizeof output, count, capacity, 0, columns_.data()};
      const tenon_status status = expr_.function->table.next(call_.get(), call_->state(), &output);
      count = output.count;
      done_ = output.done != 0;
      if (status != TENON_OK) return call_->session().TakeError();
    }
    return OkStatus();
  }

  void PadWithNulls(uint32_t first, uint32_t end) {
    for (Vector* column : columns_) {
      for (uint32_t row = first; row < end; ++row) SetNull(*column, row);
    }
  }

  bool done() const { return done_; }
  size_t result_bytes() const { return call_ == nullptr ? 0 : call_->result_bytes(); }
  const std::vector<Vector*>& columns() const { return columns_; }

 private:
  const Expr& expr_;
  const size_t first_arg_;
  std::unique_ptr<FunctionCall> call_;  // Null for a plain expression.
  Vector value_{};
  std::deque<VectorBuffer> buffers_;
  std::vector<Vector*> columns_;
  bool done_ = true;
};

// Its input has the columns to pass on, then each source's arguments. It gives those columns, each
// source's results, and the ordinality.
class Expand final : public Operator {
 public:
  static StatusOr<OperatorPtr> Create(Scope& scope, const ExpandNode& node, OperatorPtr input,
                                      const std::vector<uint8_t>& passed) {
    auto expand = std::make_unique<Expand>(scope.session(), node, std::move(input), passed);
    size_t first_arg = passed.size();
    for (const ExpandNode::Source& source : node.sources) {
      SourceReader& reader = expand->sources_.emplace_back(source, first_arg);
      RETURN_IF_ERROR(reader.Prepare(scope.session()));
      first_arg += IsTableCall(*source.call) ? source.call->args.size() : 1;
      expand->columns_.insert(expand->columns_.end(), reader.columns().begin(),
                              reader.columns().end());
    }
    if (node.ordinality) expand->columns_.push_back(&expand->ordinality_);
    return OperatorPtr(std::move(expand));
  }

  Expand(SessionContext& session, const ExpandNode& node, OperatorPtr input,
         std::vector<uint8_t> passed)
      : session_(session),
        node_(node),
        input_(std::move(input)),
        passed_widths_(std::move(passed)) {
    for (const uint8_t width : passed_widths_) columns_.push_back(&passed_.emplace_back(width));
  }

  Status Open() override {
    batch_.rows = {};
    position_ = 0;
    in_row_ = false;
    step_rows_ = kFirstStepRows;
    error_.Clear();
    return input_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    RETURN_IF_ERROR(error_.Take());
    const uint32_t capacity = std::min(budget, session_.batch_rows());
    Status status;
    for (count_ = 0; count_ == 0 && status.ok();) {
      RETURN_IF_ERROR(session_.CheckInterrupt());
      if (position_ == batch_.rows.count) {
        position_ = 0;
        RETURN_IF_ERROR(input_->Next(budget, batch_));
        if (batch_.rows.empty()) break;
      }
      for (SourceReader& source : sources_) source.BeginBatch();
      ordinality_.ClearNulls();
      status = Fill(capacity);
    }
    out = {columns_, Rows::First(count_)};
    for (size_t c = 0; c < passed_.size() && count_ > 0; ++c) {
      GatherRows(*batch_.columns[c], input_rows_, out.rows, passed_[c]);
    }
    return error_.Defer(std::move(status), count_ > 0);
  }

  void Close() override { input_->Close(); }

  bool CanFork() const override {
    const auto is_volatile = [](const ExpandNode::Source& source) {
      return source.call->Has(Expr::kIsVolatile);
    };
    return std::none_of(node_.sources.begin(), node_.sources.end(), is_volatile) &&
           input_->CanFork();
  }

  StatusOr<OperatorPtr> Fork(OperatorBuilder& worker) override {
    ASSIGN_OR_RETURN(OperatorPtr twin, input_->Fork(worker));
    return Create(Scope::Of(worker), node_, std::move(twin), passed_widths_);
  }

 private:
  // Functions are asked for few rows until these have proved small.
  static constexpr uint32_t kFirstStepRows = 16;

  Status Fill(uint32_t capacity) {
    while (count_ < capacity && position_ < batch_.rows.count) {
      const uint32_t row = batch_.rows[position_];
      if (!std::exchange(in_row_, true)) {
        produced_ = 0;
        for (SourceReader& source : sources_) RETURN_IF_ERROR(source.Start(batch_, row));
      }
      RETURN_IF_ERROR(FillFromRow(row, std::min(capacity, count_ + step_rows_)));
      if (!in_row_) ++position_;
      if (sources_[0].result_bytes() >= RowChunk::kFullBytes) break;
      step_rows_ = std::min(2 * step_rows_, kBatchRows);
    }
    return OkStatus();
  }

  Status FillFromRow(uint32_t row, uint32_t capacity) {
    const uint32_t first = count_;
    Status status;
    in_row_ = false;
    for (size_t i = 0; i < sources_.size(); ++i) {
      uint32_t end = first;
      status = sources_[i].Fill(end, capacity);
      if (!status.ok() && sources_.size() > 1) {
        count_ = first;
        return status;
      }
      in_row_ = in_row_ || !sources_[i].done();
      sources_[i].PadWithNulls(end, count_);
      for (size_t earlier = 0; earlier < i; ++earlier) sources_[earlier].PadWithNulls(count_, end);
      count_ = std::max(count_, end);
    }
    for (uint32_t i = first; i < count_; ++i) {
      input_rows_[i] = static_cast<uint16_t>(row);
      Values<int64_t>(ordinality_)[i] = ++produced_;
    }
    if (produced_ == 0 && node_.keep_unmatched && status.ok()) {
      for (SourceReader& source : sources_) source.PadWithNulls(count_, count_ + 1);
      SetNull(ordinality_, count_);
      input_rows_[count_++] = static_cast<uint16_t>(row);
    }
    return status;
  }

  SessionContext& session_;
  const ExpandNode& node_;
  const OperatorPtr input_;
  const std::vector<uint8_t> passed_widths_;
  std::deque<SourceReader> sources_;
  std::deque<VectorBuffer> passed_;
  VectorBuffer ordinality_{sizeof(int64_t)};
  std::vector<const Vector*> columns_;

  Batch batch_;
  uint32_t position_ = 0;
  bool in_row_ = false;
  int64_t produced_ = 0;
  uint32_t step_rows_ = kFirstStepRows;
  uint32_t count_ = 0;
  uint16_t input_rows_[kBatchRows];
  DeferredError error_;
};

}  // namespace

StatusOr<OperatorPtr> BuildExpand(Scope& scope, const ExpandNode& node) {
  std::vector<ColumnRef> columns = ColumnsReadBy(ColumnExprs(node.output), node.input().output);
  const std::vector<uint8_t> passed = WidthsOf(columns);
  ExprList inputs = ColumnExprs(columns);
  for (const ExpandNode::Source& source : node.sources) {
    if (IsTableCall(*source.call)) {
      inputs.insert(inputs.end(), source.call->args.begin(), source.call->args.end());
    } else {
      inputs.push_back(source.call);
    }
    columns.insert(columns.end(), source.results.begin(), source.results.end());
  }
  if (node.ordinality) columns.push_back(*node.ordinality);
  ASSIGN_OR_RETURN(OperatorPtr input, scope.BuildAs(node.input(), std::move(inputs)));
  ASSIGN_OR_RETURN(OperatorPtr expand, Expand::Create(scope, node, std::move(input), passed));
  return scope.Arrange(std::move(expand), columns, node.output);
}

}  // namespace tenon
