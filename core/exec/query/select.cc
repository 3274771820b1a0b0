// Filtering and projection.
#include <algorithm>
#include <utility>

#include "core/exec/query/operators.h"
#include "core/runtime/function_call.h"
#include "core/runtime/row_buffer.h"

namespace tenon {
namespace {

bool AnyHas(const ExprList& exprs, unsigned traits) {
  return std::any_of(exprs.begin(), exprs.end(),
                     [&](const ExprPtr& expr) { return expr->Has(traits); });
}

// An operator over one input that it opens and closes.
class Stage : public Operator {
 public:
  explicit Stage(OperatorPtr input) : input_(std::move(input)) {}
  Status Open() override { return input_->Open(); }
  void Close() override { input_->Close(); }

 protected:
  OperatorPtr input_;
};

// Chooses columns.
class Rearrange final : public Stage {
 public:
  Rearrange(OperatorPtr input, std::vector<int> positions)
      : Stage(std::move(input)), positions_(std::move(positions)), columns_(positions_.size()) {}

  Status Next(uint32_t budget, Batch& out) override {
    RETURN_IF_ERROR(input_->Next(budget, out));
    if (out.rows.empty()) return OkStatus();
    for (size_t i = 0; i < positions_.size(); ++i) columns_[i] = out.columns[positions_[i]];
    out.columns = columns_;
    return OkStatus();
  }

  void LimitRows(uint64_t rows) override { input_->LimitRows(rows); }
  bool CanFork() const override { return input_->CanFork(); }
  StatusOr<OperatorPtr> Fork(OperatorBuilder& worker) override {
    ASSIGN_OR_RETURN(OperatorPtr twin, input_->Fork(worker));
    return OperatorPtr(std::make_unique<Rearrange>(std::move(twin), positions_));
  }

 private:
  const std::vector<int> positions_;
  std::vector<const Vector*> columns_;
};

class Select final : public Stage {
 public:
  Select(Scope& scope, OperatorPtr input, SelectSpec spec, std::unique_ptr<Program> program)
      : Stage(std::move(input)),
        session_(scope.session()),
        suits_workers_(scope.SuitsWorkers(spec.conditions) && scope.SuitsWorkers(spec.outputs)),
        spec_(std::move(spec)),
        program_(std::move(program)),
        is_volatile_(Has(Expr::kIsVolatile)) {
    if (is_volatile_)
      collected_ = std::make_unique<RowChunk>(WidthsOf(spec_.outputs), spec_.capacity);
  }

  Status Open() override {
    error_.Clear();
    unread_.rows = {};
    step_rows_ = kBatchRows;
    return input_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    RETURN_IF_ERROR(error_.Take());
    // Less than a full batch makes volatile calls further down take turns with those here.
    for (uint32_t request = is_volatile_ ? std::min(budget, kBatchRows - 1) : budget;;) {
      if (unread_.rows.empty()) {
        RETURN_IF_ERROR(input_->Next(request, unread_));
        if (unread_.rows.empty()) {
          out.rows = {};
          return OkStatus();
        }
      }
      Status status = is_volatile_ ? RunRowByRow(budget, out) : RunBatch(out);
      if (!out.rows.empty() || !status.ok())
        return error_.Defer(std::move(status), !out.rows.empty());
      RETURN_IF_ERROR(session_.CheckInterrupt());
      // Ask for more each time, but never for a full batch, which would promise to read them all.
      if (request < kBatchRows) request = std::min(2 * request, kBatchRows - 1);
    }
  }

  void LimitRows(uint64_t rows) override {
    if (spec_.conditions.empty()) input_->LimitRows(rows);
  }

  bool CanFork() const override { return suits_workers_ && input_->CanFork(); }

  StatusOr<OperatorPtr> Fork(OperatorBuilder& worker) override {
    ASSIGN_OR_RETURN(OperatorPtr twin, input_->Fork(worker));
    return MakeSelect(Scope::Of(worker), std::move(twin), spec_);
  }

 private:
  bool Has(unsigned traits) const {
    return AnyHas(spec_.conditions, traits) || AnyHas(spec_.outputs, traits);
  }

  Batch Take(uint32_t count) {
    const Batch taken{unread_.columns, unread_.rows.Slice(0, count)};
    unread_.rows = unread_.rows.Slice(count, unread_.rows.count - count);
    return taken;
  }

  Status RunBatch(Batch& out) {
    while (true) {
      const uint32_t count = std::min(step_rows_, unread_.rows.count);
      Status status = program_->Run({unread_.columns, unread_.rows.Slice(0, count)}, out);
      if (status.ok() || count == 1 || !IsOversizeBatch(status)) [[likely]] {
        Take(count);
        return status;
      }
      step_rows_ = std::max(count / 4, 1U);
    }
  }

  Status RunRowByRow(uint32_t budget, Batch& out) {
    if (budget < kBatchRows) return program_->Run(Take(1), out);
    collected_->Clear();
    Status status;
    while (status.ok() && !unread_.rows.empty() && collected_->room() > 0) {
      status = program_->Run(Take(1), out);
      collected_->Append(out.columns, out.rows);
    }
    out = collected_->batch();
    return status;
  }

  SessionContext& session_;
  const bool suits_workers_;
  const SelectSpec spec_;
  const std::unique_ptr<Program> program_;
  const bool is_volatile_;
  std::unique_ptr<RowChunk> collected_;
  Batch unread_;
  uint32_t step_rows_ = kBatchRows;
  DeferredError error_;
};

// Tests conditions that read no column once, and opens its input only if they hold.
class Gate final : public Stage {
 public:
  Gate(OperatorPtr input, std::unique_ptr<Program> test)
      : Stage(std::move(input)), test_(std::move(test)) {}

  Status Open() override {
    Batch result;
    RETURN_IF_ERROR(test_->Run({{}, Rows::First(1)}, result));
    is_open_ = !result.rows.empty();
    return is_open_ ? input_->Open() : OkStatus();
  }

  Status Next(uint32_t budget, Batch& out) override {
    out.rows = {};
    return is_open_ ? input_->Next(budget, out) : OkStatus();
  }

  void LimitRows(uint64_t rows) override { input_->LimitRows(rows); }
  bool CanFork() const override { return is_open_ && input_->CanFork(); }
  StatusOr<OperatorPtr> Fork(OperatorBuilder& worker) override { return input_->Fork(worker); }

 private:
  const std::unique_ptr<Program> test_;
  bool is_open_ = false;
};

// True if every batch is row 0 alone, so that a program over it needs room for no more.
bool IsSingleRow(const Node& node) {
  return node.kind == NodeKind::kValues && node.As<ValuesNode>().values.size() == 1;
}

}  // namespace

StatusOr<OperatorPtr> MakeSelect(Scope& scope, OperatorPtr input, SelectSpec spec) {
  std::vector<int> positions;
  bool is_identity = spec.outputs.size() == spec.columns.size();
  for (const ExprPtr& output : spec.outputs) {
    const int position =
        output->kind == ExprKind::kColumn ? PositionOf(output->index, spec.columns) : -1;
    if (position < 0) break;
    is_identity = is_identity && static_cast<size_t>(position) == positions.size();
    positions.push_back(position);
  }
  if (spec.conditions.empty() && positions.size() == spec.outputs.size()) {
    if (is_identity) return input;
    return OperatorPtr(std::make_unique<Rearrange>(std::move(input), std::move(positions)));
  }
  ASSIGN_OR_RETURN(std::unique_ptr<Program> program,
                   scope.Compile(spec.columns, spec.conditions, spec.outputs, spec.capacity));
  return OperatorPtr(
      std::make_unique<Select>(scope, std::move(input), std::move(spec), std::move(program)));
}

StatusOr<OperatorPtr> BuildFilter(Scope& scope, const FilterNode& node) {
  // Only those at the front: an earlier condition may be there to shield a later one.
  const auto per_row =
      std::find_if(node.conditions.begin(), node.conditions.end(), [&](const ExprPtr& condition) {
        return condition->Has(Expr::kIsVolatile) ||
               !ColumnsReadBy({&condition, 1}, node.input().output).empty();
      });
  ASSIGN_OR_RETURN(OperatorPtr input, scope.Build(node.input()));
  if (per_row != node.conditions.begin()) {
    ASSIGN_OR_RETURN(std::unique_ptr<Program> test,
                     scope.Compile({}, {node.conditions.begin(), per_row}, {}, 1));
    input = std::make_unique<Gate>(std::move(input), std::move(test));
  }
  return scope.Select(std::move(input), node.input().output, {per_row, node.conditions.end()},
                      ColumnExprs(node.output));
}

StatusOr<OperatorPtr> BuildProject(Scope& scope, const ProjectNode& node) {
  ASSIGN_OR_RETURN(OperatorPtr input, scope.Build(node.input()));
  return MakeSelect(
      scope, std::move(input),
      {node.input().output, {}, node.exprs, IsSingleRow(node.input()) ? 1 : kBatchRows});
}

}  // namespace tenon
