// Joins that take the left side a row at a time: nested loops and merge joins.
#include <algorithm>
#include <deque>
#include <utility>

#include "core/exec/query/join_columns.h"
#include "core/exec/query/operators.h"
#include "core/exec/query/sorted_rows.h"

namespace tenon {
namespace {

// The right rows that one left row may match.
class Candidates {
 public:
  virtual ~Candidates() = default;
  virtual Status Open() = 0;
  virtual Status BeginLeftBatch(const Batch&) { return OkStatus(); }
  virtual Status Start(const Batch& left, uint32_t row) = 0;
  virtual Status Next(uint32_t budget, Batch& out) = 0;
  virtual void Close() = 0;
};

// A new pass over the right side, which reads the leading columns of the left row.
class Rescanned final : public Candidates {
 public:
  Rescanned(Scope& inner, size_t outer_count, OperatorPtr right)
      : inner_(inner), outer_count_(outer_count), right_(std::move(right)) {}

  Status Open() override { return OkStatus(); }
  Status Start(const Batch& left, uint32_t row) override {
    for (size_t i = 0; i < outer_count_; ++i) inner_.outer_value(i).Set(*left.columns[i], row);
    return right_->Open();
  }
  Status Next(uint32_t budget, Batch& out) override { return right_->Next(budget, out); }
  void Close() override { right_->Close(); }

 private:
  Scope& inner_;
  const size_t outer_count_;
  const OperatorPtr right_;
};

// The same rows every time, read once and only as far as needed.
class Materialized final : public Candidates {
 public:
  Materialized(SessionContext& session, OperatorPtr right, std::vector<uint8_t> widths, bool lasts)
      : right_(std::move(right)),
        rows_(session, std::move(widths)),
        reader_(rows_),
        lasts_(lasts) {}

  Status Open() override {
    if (!lasts_) Forget();
    return OkStatus();
  }

  Status Start(const Batch&, uint32_t) override {
    reader_.Seek(0);
    if (!std::exchange(opened_, true)) error_ = right_->Open();
    return error_;
  }

  Status Next(uint32_t budget, Batch& out) override {
    if (!complete_ && reader_.position() == rows_.size()) {
      error_ = right_->Next(budget, out);
      if (error_.ok()) error_ = rows_.Append(out);
      RETURN_IF_ERROR(error_);
      complete_ = out.rows.empty();
    }
    return reader_.Next(kBatchRows, out);
  }

  void Close() override {
    right_->Close();
    Forget();
  }

 private:
  void Forget() {
    rows_.Clear();
    reader_.Rewind();
    opened_ = complete_ = false;
  }

  const OperatorPtr right_;
  RowBuffer rows_;
  RowBuffer::Reader reader_;
  const bool lasts_;
  bool opened_ = false;
  bool complete_ = false;
  Status error_;  // An input that has failed cannot go on, but a subquery may start again.
};

// The run of equal keys in a sorted right side. Both sides have their keys first.
class Merged final : public Candidates {
 public:
  Merged(SessionContext& session, OperatorPtr right, const JoinColumns& columns,
         KeyEncoder left_keys, KeyEncoder right_keys)
      : right_(std::move(right)),
        key_count_(columns.left_keys.size()),
        left_keys_(std::move(left_keys)),
        right_keys_(std::move(right_keys)),
        run_(session, WidthsOf(columns.right)),
        reader_(run_) {}

  Status Open() override {
    unread_.rows = {};
    ended_ = false;
    run_key_.clear();
    return right_->Open();
  }

  Status BeginLeftBatch(const Batch& left) override {
    return left_keys_.Encode(left.columns, left.rows);
  }

  Status Start(const Batch& left, uint32_t row) override {
    const Columns keys = left.columns.first(key_count_);
    if (std::any_of(keys.begin(), keys.end(),
                    [&](const Vector* key) { return IsNull(*key, row); })) {
      reader_.Seek(UINT64_MAX);
      return OkStatus();
    }
    reader_.Rewind();
    return left_keys_.key(row) == run_key_ ? OkStatus() : LoadRun(left_keys_.key(row));
  }

  Status Next(uint32_t, Batch& out) override { return reader_.Next(kBatchRows, out); }

  void Close() override {
    right_->Close();
    run_.Clear();
  }

 private:
  Status LoadRun(std::string_view key) {
    run_key_ = key;
    run_.Clear();
    while (!ended_) {
      const Rows rows = unread_.rows;
      uint32_t first = 0;
      while (first < rows.count && right_keys_.key(rows[first]) < key) ++first;
      uint32_t end = first;
      while (end < rows.count && right_keys_.key(rows[end]) == key) ++end;
      if (end > first)
        RETURN_IF_ERROR(
            run_.Append({unread_.columns.subspan(key_count_), rows.Slice(first, end - first)}));
      unread_.rows = rows.Slice(end, rows.count - end);
      if (!unread_.rows.empty()) break;
      RETURN_IF_ERROR(right_->Next(kBatchRows - 1, unread_));
      ended_ = unread_.rows.empty();
      RETURN_IF_ERROR(right_keys_.Encode(unread_.columns, unread_.rows));
    }
    return OkStatus();
  }

  const OperatorPtr right_;
  const size_t key_count_;
  KeyEncoder left_keys_;
  KeyEncoder right_keys_;
  Batch unread_;
  bool ended_ = false;
  std::string run_key_;
  RowBuffer run_;
  RowBuffer::Reader reader_;
};

// Its left input has what the candidates need, then the left columns of the join.
class LoopJoin final : public Operator {
 public:
  LoopJoin(SessionContext& session, JoinType type, const JoinColumns& columns, OperatorPtr left,
           std::unique_ptr<Candidates> candidates, std::unique_ptr<Program> conditions)
      : session_(session),
        type_(type),
        left_(std::move(left)),
        candidates_(std::move(candidates)),
        conditions_(std::move(conditions)),
        left_values_(columns.left.size()),
        joined_(columns),
        collected_(WidthsOf(columns.both)) {}

  Status Open() override {
    batch_.rows = held_ = {};
    phase_ = Phase::kNextLeft;
    right_matched_.clear();
    error_.Clear();
    RETURN_IF_ERROR(candidates_->Open());
    return left_->Open();
  }

  // Small results are collected, so that the operators above get full batches.
  Status Next(uint32_t budget, Batch& out) override {
    RETURN_IF_ERROR(error_.Take());
    collected_.Clear();
    Status status;
    while (status.ok() && (phase_ != Phase::kEnded || !held_.empty())) {
      if (held_.empty()) {
        status = Step(budget);
        continue;
      }
      if (collected_.size() == 0 &&
          (budget < kBatchRows || held_.count >= session_.batch_rows() / 4)) {
        out = {joined_.columns(), std::exchange(held_, {})};
        return OkStatus();
      }
      if (held_.count > collected_.room() || collected_.size() >= session_.batch_rows()) break;
      collected_.Append(joined_.columns(), std::exchange(held_, {}));
    }
    out = collected_.batch();
    return error_.Defer(std::move(status), !out.rows.empty());
  }

  void Close() override {
    left_->Close();
    candidates_->Close();
  }

 private:
  enum class Phase : uint8_t { kNextLeft, kMatching, kRightAlone, kEnded };

  // Does a little work, which may leave rows in `held_`.
  Status Step(uint32_t budget) {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    if (phase_ == Phase::kNextLeft) return StartLeftRow(budget);
    Batch right;
    RETURN_IF_ERROR(candidates_->Next(GivesPairs(type_) ? budget : 1, right));
    if (right.rows.empty()) {
      if (phase_ == Phase::kMatching && KeepsUnmatchedLeft(type_) && !left_matched_)
        GiveLeftAlone();
      phase_ = phase_ == Phase::kMatching ? Phase::kNextLeft : Phase::kEnded;
      return OkStatus();
    }
    joined_.SetRight(right.columns);
    // The candidates of a right join are materialised, so their ids are consecutive.
    const size_t base = right_position_ - right.rows[0];
    right_position_ += right.rows.count;
    if (KeepsUnmatchedRight(type_))
      right_matched_.resize(std::max(right_matched_.size(), right_position_));
    if (phase_ == Phase::kMatching) return Match(right.rows, base);
    unmatched_.clear();
    for (const uint16_t row : right.rows) {
      if (!right_matched_[base + row]) unmatched_.push_back(row);
    }
    held_ = {unmatched_.data(), static_cast<uint32_t>(unmatched_.size())};
    return OkStatus();
  }

  Status StartLeftRow(uint32_t budget) {
    right_position_ = 0;
    if (batch_.rows.empty()) {
      RETURN_IF_ERROR(left_->Next(budget, batch_));
      if (batch_.rows.empty()) {
        phase_ = KeepsUnmatchedRight(type_) ? Phase::kRightAlone : Phase::kEnded;
        joined_.SetLeftToNull();
        return phase_ == Phase::kEnded ? OkStatus() : candidates_->Start(batch_, 0);
      }
      RETURN_IF_ERROR(candidates_->BeginLeftBatch(batch_));
    }
    const uint32_t row = batch_.rows[0];
    batch_.rows = batch_.rows.Slice(1, batch_.rows.count - 1);
    const Columns values = batch_.columns.last(left_values_.size());
    for (size_t c = 0; c < values.size(); ++c) {
      left_values_[c] = ConstantOf(*values[c], row);
      joined_.SetLeft(c, &left_values_[c]);
    }
    left_matched_ = false;
    phase_ = Phase::kMatching;
    return candidates_->Start(batch_, row);
  }

  Status Match(Rows rows, size_t base) {
    if (conditions_ != nullptr) {
      Batch passed;
      RETURN_IF_ERROR(conditions_->Run({joined_.columns(), rows}, passed));
      rows = passed.rows;
    }
    if (rows.empty()) return OkStatus();
    left_matched_ = true;
    if (KeepsUnmatchedRight(type_)) {
      for (const uint32_t row : rows) right_matched_[base + row] = true;
    }
    if (GivesPairs(type_)) {
      held_ = rows;
      return OkStatus();
    }
    if (type_ == JoinType::kSemi) GiveLeftAlone();
    phase_ = Phase::kNextLeft;
    return OkStatus();
  }

  void GiveLeftAlone() {
    joined_.SetRightToNull();
    held_ = Rows::First(1);
  }

  SessionContext& session_;
  const JoinType type_;
  const OperatorPtr left_;
  const std::unique_ptr<Candidates> candidates_;
  const std::unique_ptr<Program> conditions_;

  Phase phase_ = Phase::kEnded;
  Batch batch_;  // The left rows still to come.
  std::vector<Vector> left_values_;
  bool left_matched_ = false;
  size_t right_position_ = 0;
  std::vector<bool> right_matched_;
  std::vector<uint16_t> unmatched_;

  JoinedColumns joined_;
  Rows held_;  // Rows of `joined_` that are yet to be given.
  RowChunk collected_;
  DeferredError error_;
};

// Sets `left_needs` to what the candidates read of a left row.
StatusOr<std::unique_ptr<Candidates>> BuildCandidates(Scope& scope, const JoinNode& node,
                                                      const JoinColumns& columns,
                                                      ExprList& left_needs) {
  SessionContext& session = scope.session();
  const std::vector<ColumnRef> outer = ColumnsReadBy(node.input(1), node.input(0).output);
  if (KeepsUnmatchedRight(node.type) && (!node.keys.empty() || !outer.empty())) {
    return NotSupported("a right or full join that is merged or lateral");
  }
  if (node.method == JoinMethod::kMerge) {
    left_needs = columns.left_keys;
    ASSIGN_OR_RETURN(KeyEncoder left_keys, OpenKeyEncoder(session, columns.left_keys));
    ASSIGN_OR_RETURN(KeyEncoder right_keys, OpenKeyEncoder(session, columns.right_keys));
    ASSIGN_OR_RETURN(
        OperatorPtr right,
        scope.BuildAs(node.input(1), Concatenated(columns.right_keys, ColumnExprs(columns.right))));
    return {std::make_unique<Merged>(session, std::move(right), columns, std::move(left_keys),
                                     std::move(right_keys))};
  }
  left_needs = ColumnExprs(outer);
  Scope& inner = outer.empty() ? scope : scope.WithOuterColumns(outer);
  ASSIGN_OR_RETURN(OperatorPtr right, inner.BuildAs(node.input(1), ColumnExprs(columns.right)));
  if (!outer.empty()) return {std::make_unique<Rescanned>(inner, outer.size(), std::move(right))};
  return {std::make_unique<Materialized>(session, std::move(right), WidthsOf(columns.right),
                                         scope.IsSameInEveryPass(node.input(1)))};
}

}  // namespace

StatusOr<OperatorPtr> BuildLoopJoin(Scope& scope, const JoinNode& node) {
  const JoinColumns columns(node);
  ExprList left_needs;
  ASSIGN_OR_RETURN(std::unique_ptr<Candidates> candidates,
                   BuildCandidates(scope, node, columns, left_needs));
  ASSIGN_OR_RETURN(
      OperatorPtr left,
      scope.BuildAs(node.input(0), Concatenated(left_needs, ColumnExprs(columns.left))));
  std::unique_ptr<Program> conditions;
  if (!node.conditions.empty()) {
    ASSIGN_OR_RETURN(conditions, scope.Compile(columns.both, node.conditions, {}));
  }
  return scope.Arrange(
      std::make_unique<LoopJoin>(scope.session(), node.type, columns, std::move(left),
                                 std::move(candidates), std::move(conditions)),
      columns.both, node.output);
}

}  // namespace tenon
