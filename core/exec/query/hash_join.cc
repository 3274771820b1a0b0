#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <utility>

#include "core/exec/query/join_columns.h"
#include "core/exec/query/join_input.h"
#include "core/exec/query/join_table.h"
#include "core/exec/query/operators.h"
#include "core/exec/query/spill.h"

namespace tenon {
namespace {

constexpr uint32_t kNone = JoinTable::kNone;

// Drops the rows whose key the join's table does not have.
class KeySieve final : public Sieve {
 public:
  explicit KeySieve(const KeyBits& bits) : bits_(bits) {}
  StatusOr<Rows> Sift(const Vector& column, Rows rows, uint16_t* storage) override {
    return bits_.is_filled() ? bits_.Sift(column, rows, storage) : rows;
  }

 private:
  const KeyBits& bits_;
};

// Builds a table of the right side, and probes it with the left. If the right side is too large,
// both go to disk in parts by their hash, and the parts are joined a pair at a time.
//
// A twin has no right input. It probes the table of its leader, or joins some of the parts.
class HashJoin final : public Operator {
 public:
  static StatusOr<std::unique_ptr<HashJoin>> Create(Scope& scope, const JoinNode& node,
                                                    HashJoin* leader) {
    JoinColumns columns(node);
    ASSIGN_OR_RETURN(JoinInput left, JoinInput::Open(scope.session(), columns.left_keys,
                                                     columns.right_keys, columns.left));
    ASSIGN_OR_RETURN(JoinInput right, JoinInput::Open(scope.session(), columns.right_keys,
                                                      columns.left_keys, columns.right));
    auto join = std::make_unique<HashJoin>(scope, node, std::move(columns), std::move(left),
                                           std::move(right), leader);
    if (!node.conditions.empty()) {
      ASSIGN_OR_RETURN(join->conditions_, scope.Compile(join->columns_.both, node.conditions, {}));
    }
    return join;
  }

  HashJoin(Scope& scope, const JoinNode& node, JoinColumns columns, JoinInput left, JoinInput right,
           HashJoin* leader)
      : session_(scope.session()),
        node_(node),
        leader_(leader != nullptr ? *leader : *this),
        columns_(std::move(columns)),
        key_count_(node.keys.size()),
        can_reuse_table_(scope.IsSameInEveryPass(node.input(1)) &&
                         (TraitsOf(node) & Expr::kIsVolatile) == 0 &&
                         ReadsOnlyRight(columns_.right_keys, node)),
        suits_workers_(scope.SuitsWorkers(node.conditions)),
        left_(std::move(left)),
        right_(std::move(right)),
        own_table_(right_.widths(), key_count_, node.input(0).rows),
        joined_(columns_) {
    for (const ColumnRef& column : columns_.both) gathered_.emplace_back(column.type.width);
  }

  Status BuildInputs(Scope& scope) {
    Scope* sifted = &scope;
    const SieveReach reach = can_reuse_table_ ? SieveReach::kAnywhere : SieveReach::kPipeline;
    for (size_t key = 0; key < key_count_ && !KeepsUnmatchedLeft(node_.type); ++key) {
      const ScanColumn column = FindScanColumn(node_.input(0), *columns_.left_keys[key], reach);
      if (column.scan == nullptr || !IsWordWidth(right_.widths()[key])) continue;
      const KeyBits* bits = &own_table_.BitsOf(key);
      sifted = &sifted->WithSieve(
          {column, [bits](SessionContext&) { return std::make_unique<KeySieve>(*bits); }});
    }
    ASSIGN_OR_RETURN(OperatorPtr left, sifted->BuildAs(node_.input(0), left_.exprs()));
    ASSIGN_OR_RETURN(OperatorPtr right, scope.BuildAs(node_.input(1), right_.exprs()));
    left_.SetPipeline(scope, std::move(left));
    right_.SetPipeline(scope, std::move(right));
    return OkStatus();
  }

  Status Open() override {
    ForgetParts();
    if (&leader_ == this) RETURN_IF_ERROR(OpenAsLeader());
    ++leader_.sharers_;
    table_ = leader_.has_whole_table_ ? &leader_.own_table_ : &own_table_;
    const bool reads_left =
        leader_.has_whole_table_ && (table_->rows().size() > 0 || KeepsUnmatchedLeft(node_.type));
    phase_ = reads_left ? Phase::kReadLeft : Phase::kNextPart;
    return reads_left ? left_.team().Open() : OkStatus();
  }

  Status Next(uint32_t budget, Batch& out) override {
    for (out.rows = {}; out.rows.empty();) {
      RETURN_IF_ERROR(session_.CheckInterrupt());
      switch (phase_) {
        case Phase::kReadLeft:
          RETURN_IF_ERROR(ReadLeft(budget));
          if (budget < kBatchRows) budget = std::min(2 * budget, kBatchRows - 1);
          break;
        case Phase::kPairs:
          RETURN_IF_ERROR(NextPairs(out.rows));
          break;
        case Phase::kLeftAlone:
          out.rows = LeftAlone();
          break;
        case Phase::kRightAlone:
          out.rows = RightAlone();
          break;
        case Phase::kNextPart: {
          Part part = leader_.TakePart();
          if (part.left == nullptr) return OkStatus();
          RETURN_IF_ERROR(StartPart(std::move(part)));
          break;
        }
      }
    }
    out.columns = joined_.columns();
    return OkStatus();
  }

  void Close() override {
    left_.Close();
    right_.Close();
    own_table_.Clear();
    has_whole_table_ = false;
    ForgetParts();
  }

  bool CanFork() const override {
    if (!suits_workers_) return false;
    if (!has_whole_table_) return left_.team().size() > 1;
    return phase_ == Phase::kReadLeft && left_.team().pipeline().CanFork();
  }

  StatusOr<OperatorPtr> Fork(OperatorBuilder& worker) override {
    ASSIGN_OR_RETURN(OperatorPtr left, left_.team().pipeline().Fork(worker));
    ASSIGN_OR_RETURN(std::unique_ptr<HashJoin> twin, Create(Scope::Of(worker), node_, this));
    twin->left_.SetPipeline(Scope::Of(worker), std::move(left));
    return OperatorPtr(std::move(twin));
  }

 private:
  enum class Phase : uint8_t { kReadLeft, kPairs, kLeftAlone, kRightAlone, kNextPart };

  struct Part {
    std::unique_ptr<RowBuffer> left;
    std::unique_ptr<RowBuffer> right;
    int level = 0;
  };
  struct LeftPart {
    explicit LeftPart(std::unique_ptr<RowBuffer> buffer) : rows(std::move(buffer)), reader(*rows) {}
    std::unique_ptr<RowBuffer> rows;
    RowBuffer::Reader reader;
  };

  static bool ReadsOnlyRight(const ExprList& keys, const JoinNode& node) {
    bool only = true;
    for (const ExprPtr& key : keys) {
      ForEachColumn(*key, [&](const Expr& column) {
        only = only && PositionOf(column.index, node.input(1).output) >= 0;
      });
    }
    return only;
  }

  void ForgetParts() {
    parts_.clear();
    left_part_.reset();
  }

  Status OpenAsLeader() {
    sharers_ = 0;
    if (!has_whole_table_ || !can_reuse_table_) {
      has_whole_table_ = false;
      ASSIGN_OR_RETURN(const std::unique_ptr<SpilledRows> spilled, Load(nullptr, 0));
      if (spilled != nullptr) return SplitLeft(nullptr, *spilled, 0);
      has_whole_table_ = true;
    }
    if (GivesRightAlone(node_.type)) own_table_.ResetMatches();
    return OkStatus();
  }

  size_t TableBytes() const { return HashMemoryBytes(session_) / std::max(1, +leader_.sharers_); }

  // Fills the table from a part, or else from the input. If it grows too large, returns all the
  // rows in parts instead.
  StatusOr<std::unique_ptr<SpilledRows>> Load(const RowBuffer* part, int level) {
    own_table_.Clear();
    std::unique_ptr<SpilledRows> spilled;
    RETURN_IF_ERROR(right_.ReadAll(part, [&](KeyHasher& hasher, Batch batch) -> Status {
      if (!KeepsUnmatchedRight(node_.type)) batch.rows = hasher.WithoutNulls(batch.rows);
      if (spilled != nullptr) return Spill(hasher, batch, *spilled);
      own_table_.Add(batch);
      const size_t bytes = own_table_.memory_bytes();
      if (bytes <= TableBytes()) return OkStatus();
      if (level == SpilledRows::kLevels) return CheckQueryMemory(session_, bytes);
      spilled = std::make_unique<SpilledRows>(session_, right_.widths(), level, TableBytes());
      return SpillTable(hasher, *spilled);
    }));
    if (spilled == nullptr) RETURN_IF_ERROR(own_table_.Finish(session_, right_.hasher()));
    return spilled;
  }

  static Status Spill(KeyHasher& hasher, const Batch& batch, SpilledRows& spilled) {
    hasher.SetNormalKeys(batch.columns);
    hasher.Hash(batch.rows);
    return spilled.Add(hasher, batch);
  }

  Status SpillTable(KeyHasher& hasher, SpilledRows& spilled) {
    const ColumnStore& rows = own_table_.rows();
    for (uint32_t first = 0; first < rows.size(); first += kBatchRows) {
      RETURN_IF_ERROR(Spill(
          hasher, window_.Over(rows, first, std::min(kBatchRows, rows.size() - first)), spilled));
    }
    own_table_.Clear();
    return OkStatus();
  }

  Status SplitLeft(const RowBuffer* part, SpilledRows& right, int level) {
    SpilledRows spilled(session_, left_.widths(), level, TableBytes());
    RETURN_IF_ERROR(left_.ReadAll(part, [&](KeyHasher& hasher, const Batch& batch) {
      return Spill(hasher, batch, spilled);
    }));
    const std::lock_guard lock(leader_.parts_mutex_);
    std::vector<Part>& parts = leader_.parts_;
    uint64_t total = 0;
    const size_t first = parts.size();
    for (size_t i = 0; i < SpilledRows::kParts; ++i) {
      parts.push_back({spilled.TakePart(i), right.TakePart(i), level + 1});
      total += parts.back().right->size();
    }
    // A part that took nearly all is one key, which no further split would divide.
    for (size_t i = first; i < parts.size(); ++i) {
      if (parts[i].right->size() > total / 10 * 9) parts[i].level = SpilledRows::kLevels;
    }
    return OkStatus();
  }

  // Empty if none is left.
  Part TakePart() {
    const std::lock_guard lock(parts_mutex_);
    if (parts_.empty()) return {};
    Part part = std::move(parts_.back());
    parts_.pop_back();
    return part;
  }

  Status StartPart(Part part) {
    left_part_ = std::make_unique<LeftPart>(std::move(part.left));
    ASSIGN_OR_RETURN(const std::unique_ptr<SpilledRows> spilled,
                     Load(part.right.get(), part.level));
    if (spilled != nullptr) return SplitLeft(left_part_->rows.get(), *spilled, part.level);
    if (GivesRightAlone(node_.type)) own_table_.ResetMatches();
    phase_ = Phase::kReadLeft;
    return OkStatus();
  }

  // The rows of a shared table that stand alone are given by whoever is the last to probe it.
  void EndLeft() {
    const bool is_last = left_part_ != nullptr || --leader_.sharers_ == 0;
    phase_ = is_last && GivesRightAlone(node_.type) ? Phase::kRightAlone : Phase::kNextPart;
    next_right_ = 0;
  }

  Status ReadLeft(uint32_t budget) {
    RETURN_IF_ERROR(left_part_ != nullptr ? left_part_->reader.Next(kBatchRows, batch_)
                                          : left_.team().pipeline().Next(budget, batch_));
    if (batch_.rows.empty()) {
      EndLeft();
      return OkStatus();
    }
    KeyHasher& hasher = left_.hasher();
    if (left_part_ != nullptr) {
      hasher.SetNormalKeys(batch_.columns);
    } else {
      RETURN_IF_ERROR(hasher.Normalize(batch_.columns, batch_.rows));
    }
    unpaired_ = table_->Find(hasher, batch_.rows, chain_, candidates_);
    std::fill_n(left_matched_, batch_.rows[batch_.rows.count - 1] + 1, false);
    phase_ = Phase::kPairs;
    return OkStatus();
  }

  Status NextPairs(Rows& out) {
    // With one candidate a row, the left columns can stay where they are.
    const bool in_place =
        !table_->has_duplicates() || (StopsAtFirstMatch() && conditions_ == nullptr);
    Rows pairs = in_place ? std::exchange(unpaired_, {}) : FollowChains();
    const uint16_t* left_rows = in_place ? kRowNumbers.data() : pair_left_;
    const uint32_t* right_rows = in_place ? chain_ : pair_right_;
    if (unpaired_.empty())
      phase_ = GivesLeftAlone(node_.type) ? Phase::kLeftAlone : Phase::kReadLeft;
    if (pairs.empty()) return OkStatus();

    const size_t left_count = columns_.left.size();
    joined_.SetLeft(batch_.columns.subspan(key_count_));
    for (size_t c = 0; c < left_count && !in_place; ++c) {
      GatherRows(*batch_.columns[key_count_ + c], left_rows, pairs, gathered_[c]);
      joined_.SetLeft(c, &gathered_[c]);
    }
    for (size_t c = 0; c < columns_.right.size(); ++c) {
      GatherRows(table_->rows().column(key_count_ + c), right_rows, pairs,
                 gathered_[left_count + c]);
      joined_.SetRight(c, &gathered_[left_count + c]);
    }
    if (conditions_ != nullptr) {
      Batch passed;
      RETURN_IF_ERROR(conditions_->Run({joined_.columns(), pairs}, passed));
      pairs = passed.rows;
    }
    if (GivesLeftAlone(node_.type)) {
      for (const uint32_t pair : pairs) left_matched_[left_rows[pair]] = true;
    }
    if (GivesRightAlone(node_.type)) {
      for (const uint32_t pair : pairs) table_->SetMatched(right_rows[pair]);
    }
    if (GivesPairs(node_.type)) out = pairs;
    return OkStatus();
  }

  bool StopsAtFirstMatch() const {
    return node_.type == JoinType::kSemi || node_.type == JoinType::kAnti;
  }

  Rows FollowChains() {
    // Without conditions, whoever matched a right row goes on to the rest of its chain.
    const bool marks_chains = IsRightTest(node_.type) && conditions_ == nullptr;
    const uint32_t capacity = session_.batch_rows();
    uint32_t count = 0;
    while (!unpaired_.empty() && count < capacity) {
      const uint32_t row = unpaired_[0];
      uint32_t right = chain_[row];
      if (marks_chains ? table_->IsMatched(right) : left_matched_[row] && StopsAtFirstMatch())
        right = kNone;
      for (; right != kNone && count < capacity; right = table_->NextWithSameKey(right)) {
        pair_left_[count] = static_cast<uint16_t>(row);
        pair_right_[count++] = right;
      }
      chain_[row] = right;
      if (right == kNone) unpaired_ = unpaired_.Slice(1, unpaired_.count - 1);
    }
    return Rows::First(count);
  }

  Rows LeftAlone() {
    phase_ = Phase::kReadLeft;
    joined_.SetLeft(batch_.columns.subspan(key_count_));
    joined_.SetRightToNull();
    const bool wanted = node_.type == JoinType::kSemi;
    return ChooseRows(batch_.rows, candidates_,
                      [&](uint32_t row) { return left_matched_[row] == wanted; });
  }

  Rows RightAlone() {
    const uint32_t first = next_right_;
    const uint32_t span = std::min(session_.batch_rows(), table_->rows().size() - first);
    joined_.SetLeftToNull();
    joined_.SetRight(window_.Over(table_->rows(), first, span).columns.subspan(key_count_));
    next_right_ += span;
    if (span == 0) phase_ = Phase::kNextPart;
    const bool wanted = node_.type == JoinType::kRightSemi;
    return ChooseRows(Rows::First(span), candidates_,
                      [&](uint32_t row) { return table_->IsMatched(first + row) == wanted; });
  }

  SessionContext& session_;
  const JoinNode& node_;
  HashJoin& leader_;
  const JoinColumns columns_;
  const size_t key_count_;
  const bool can_reuse_table_;
  const bool suits_workers_;
  JoinInput left_;
  JoinInput right_;
  std::unique_ptr<Program> conditions_;

  JoinTable own_table_;
  const JoinTable* table_ = nullptr;
  std::unique_ptr<LeftPart> left_part_;

  // The leader's alone.
  bool has_whole_table_ = false;
  std::atomic<int> sharers_ = 0;  // Itself and its twins, less those done with the whole table.
  std::mutex parts_mutex_;
  std::vector<Part> parts_;

  Phase phase_ = Phase::kNextPart;
  Batch batch_;
  Rows unpaired_;               // Left rows with candidates that have not been looked at.
  uint32_t chain_[kBatchRows];  // The next of those, by left row.
  bool left_matched_[kBatchRows];
  uint16_t candidates_[kBatchRows];
  uint16_t pair_left_[kBatchRows];
  uint32_t pair_right_[kBatchRows];
  uint32_t next_right_ = 0;

  std::deque<VectorBuffer> gathered_;
  ColumnStore::Window window_;
  JoinedColumns joined_;
};

}  // namespace

StatusOr<OperatorPtr> BuildHashJoin(Scope& scope, const JoinNode& node) {
  ASSIGN_OR_RETURN(std::unique_ptr<HashJoin> leader, HashJoin::Create(scope, node, nullptr));
  RETURN_IF_ERROR(leader->BuildInputs(scope));
  ASSIGN_OR_RETURN(OperatorPtr join,
                   scope.Arrange(std::move(leader), JoinColumns(node).both, node.output));
  // Threads pay off where a join drops rows; elsewhere, collecting their results costs as much.
  if (node.rows > node.input(0).rows / 2) return join;
  return MakeGather(scope, std::move(join), WidthsOf(node.output));
}

}  // namespace tenon
