#include <algorithm>
#include <utility>

#include "core/exec/query/operators.h"
#include "core/exec/query/sorted_rows.h"

namespace tenon {
namespace {

constexpr uint64_t kNoLimit = UINT64_MAX;

// Its input has the keys of WITH TIES, then the output's columns.
class Limit final : public Operator {
 public:
  Limit(OperatorPtr input, std::unique_ptr<Program> bounds, KeyEncoder ties, size_t tie_count)
      : input_(std::move(input)),
        bounds_(std::move(bounds)),
        ties_(std::move(ties)),
        tie_count_(tie_count) {}

  Status Open() override {
    Batch bounds;
    RETURN_IF_ERROR(bounds_->Run({{}, Rows::First(1)}, bounds));
    ASSIGN_OR_RETURN(to_skip_, ReadBound(*bounds.columns[0], 0, "OFFSET",
                                         sqlstate::kInvalidRowCountInResultOffsetClause));
    ASSIGN_OR_RETURN(to_give_, ReadBound(*bounds.columns[1], kNoLimit, "LIMIT",
                                         sqlstate::kInvalidRowCountInLimitClause));
    ended_ = to_give_ == 0;
    if (ended_) return OkStatus();
    input_->LimitRows(to_give_ == kNoLimit || tie_count_ > 0 ? kNoLimit : to_skip_ + to_give_);
    return input_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    for (out.rows = {}; out.rows.empty() && !ended_;) {
      const uint64_t wanted = std::min<uint64_t>(budget, to_give_) + to_skip_;
      const uint32_t most = to_give_ == kNoLimit ? budget : kBatchRows - 1;
      RETURN_IF_ERROR(
          input_->Next(static_cast<uint32_t>(std::clamp<uint64_t>(wanted, 1, most)), out));
      if (out.rows.empty()) break;
      const auto skipped = static_cast<uint32_t>(std::min<uint64_t>(to_skip_, out.rows.count));
      to_skip_ -= skipped;
      out.rows = out.rows.Slice(skipped, out.rows.count - skipped);
      auto given = static_cast<uint32_t>(std::min<uint64_t>(to_give_, out.rows.count));
      if (to_give_ != kNoLimit) to_give_ -= given;
      if (to_give_ == 0 && tie_count_ > 0) RETURN_IF_ERROR(AddTies(out, given));
      ended_ = to_give_ == 0 && (tie_count_ == 0 || given < out.rows.count);
      out = {out.columns.subspan(tie_count_), out.rows.Slice(0, given)};
    }
    return OkStatus();
  }

  void Close() override { input_->Close(); }

 private:
  static StatusOr<uint64_t> ReadBound(const Vector& bound, uint64_t if_null, const char* clause,
                                      const char* sqlstate) {
    if (IsNull(bound, 0)) return if_null;
    if (ValueAt<int64_t>(bound, 0) < 0) return SqlError(sqlstate, clause, " must not be negative");
    return ValueAt<uint64_t>(bound, 0);
  }

  Status AddTies(const Batch& batch, uint32_t& given) {
    RETURN_IF_ERROR(ties_.Encode(batch.columns, batch.rows));
    if (given > 0) last_key_ = ties_.key(batch.rows[given - 1]);
    while (given < batch.rows.count && ties_.key(batch.rows[given]) == last_key_) ++given;
    return OkStatus();
  }

  const OperatorPtr input_;
  const std::unique_ptr<Program> bounds_;
  KeyEncoder ties_;
  const size_t tie_count_;
  std::string last_key_;
  uint64_t to_skip_ = 0;
  uint64_t to_give_ = 0;
  bool ended_ = false;
};

}  // namespace

StatusOr<OperatorPtr> BuildLimit(Scope& scope, const LimitNode& node) {
  const ExprPtr bounds[] = {node.offset ? node.offset : MakeNull(kInt8Type),
                            node.limit ? node.limit : MakeNull(kInt8Type)};
  ASSIGN_OR_RETURN(std::unique_ptr<Program> program, scope.Compile({}, {}, bounds, 1));
  ASSIGN_OR_RETURN(KeyEncoder ties, OpenKeyEncoder(scope.session(), node.ties));
  ASSIGN_OR_RETURN(OperatorPtr input,
                   scope.BuildAs(node.input(), Concatenated(node.ties, ColumnExprs(node.output))));
  return OperatorPtr(std::make_unique<Limit>(std::move(input), std::move(program), std::move(ties),
                                             node.ties.size()));
}

}  // namespace tenon
