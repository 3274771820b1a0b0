#include <algorithm>
#include <utility>

#include "core/exec/query/operators.h"
#include "core/runtime/row_buffer.h"

namespace tenon {
namespace {

// Past this many rows, a row's program is dropped once it has run.
constexpr size_t kMostKeptPrograms = 256;

class OneEmptyRow final : public Operator {
 public:
  Status Open() override {
    left_ = 1;
    return OkStatus();
  }
  Status Next(uint32_t, Batch& out) override {
    out = {{}, Rows::First(std::exchange(left_, 0))};
    return OkStatus();
  }
  void Close() override {}

 private:
  uint32_t left_ = 0;
};

class ValuesList final : public Operator {
 public:
  ValuesList(Scope& scope, const ValuesNode& node)
      : scope_(scope),
        rows_(node.values),
        is_volatile_((TraitsOf(node) & Expr::kIsVolatile) != 0),
        is_immutable_((TraitsOf(node) & (Expr::kHasColumns | Expr::kHasSubqueries |
                                         Expr::kIsStable | Expr::kIsVolatile)) == 0),
        chunk_(WidthsOf(node.output), std::clamp<size_t>(rows_.size(), 1, kBatchRows)),
        programs_(rows_.size()) {}

  Status Open() override {
    next_ = 0;
    error_.Clear();
    return OkStatus();
  }

  Status Next(uint32_t budget, Batch& out) override {
    RETURN_IF_ERROR(error_.Take());
    RETURN_IF_ERROR(scope_.session().CheckInterrupt());
    const uint32_t wanted = is_volatile_ && budget < kBatchRows ? 1 : scope_.session().batch_rows();
    chunk_.Clear();
    Status status;
    while (status.ok() && next_ < rows_.size() && chunk_.size() < wanted && chunk_.room() > 0) {
      status = AppendRow(next_++);
    }
    // PostgreSQL computes such a list while it plans, so its error comes before any row.
    if (is_immutable_) RETURN_IF_ERROR(status);
    out = chunk_.batch();
    return error_.Defer(std::move(status), !out.rows.empty());
  }

  void Close() override {}

 private:
  Status AppendRow(size_t number) {
    const ExprList& row = rows_[number];
    std::unique_ptr<Program>& program = programs_[number];
    const auto is_constant = [](const ExprPtr& expr) { return expr->kind == ExprKind::kConstant; };
    if (program == nullptr && std::all_of(row.begin(), row.end(), is_constant)) {
      for (size_t c = 0; c < row.size(); ++c)
        row[c]->value.WriteTo(chunk_.column(c), chunk_.size());
      chunk_.set_size(chunk_.size() + 1);
      return OkStatus();
    }
    if (program == nullptr) {
      ASSIGN_OR_RETURN(program, scope_.Compile({}, {}, row, 1));
    }
    Batch values;
    RETURN_IF_ERROR(program->Run({{}, Rows::First(1)}, values));
    chunk_.Append(values.columns, values.rows);
    const auto has_subquery = [](const ExprPtr& expr) { return expr->Has(Expr::kHasSubqueries); };
    if (number >= kMostKeptPrograms && std::none_of(row.begin(), row.end(), has_subquery))
      program.reset();
    return OkStatus();
  }

  Scope& scope_;
  const std::vector<ExprList>& rows_;
  const bool is_volatile_;
  const bool is_immutable_;
  RowChunk chunk_;
  std::vector<std::unique_ptr<Program>> programs_;
  size_t next_ = 0;
  DeferredError error_;
};

}  // namespace

StatusOr<OperatorPtr> BuildValues(Scope& scope, const ValuesNode& node) {
  if (node.values.size() != 1) return OperatorPtr(std::make_unique<ValuesList>(scope, node));
  return MakeSelect(scope, std::make_unique<OneEmptyRow>(),
                    {.outputs = node.values[0], .capacity = 1});
}

}  // namespace tenon
