#include <algorithm>
#include <deque>
#include <utility>

#include "core/exec/query/join_table.h"
#include "core/exec/query/operators.h"
#include "core/exec/query/spill.h"

namespace tenon {
namespace {

constexpr uint32_t kNone = JoinTable::kNone;

// Builds a table of the right side, and probes it with the left. If the right side is larger than
// work_mem, both go to disk in parts by their hash, and the parts are joined a pair at a time.
class HashJoin final : public Operator {
 public:
  // A twin has no right input: it probes the table of its leader.
  static StatusOr<OperatorPtr> Create(Scope& scope, const JoinNode& node, OperatorPtr left,
                                      OperatorPtr right, HashJoin* leader) {
    JoinColumns columns(node);
    const std::vector<TypeRef> left_types = TypesOf(columns.left_keys);
    const std::vector<TypeRef> right_types = TypesOf(columns.right_keys);
    ASSIGN_OR_RETURN(KeyHasher left_hasher,
                     KeyHasher::Open(scope.session(), left_types, right_types));
    ASSIGN_OR_RETURN(KeyHasher right_hasher,
                     KeyHasher::Open(scope.session(), right_types, left_types));
    auto join = std::make_unique<HashJoin>(scope, node, std::move(columns), std::move(left_hasher),
                                           std::move(right_hasher), leader);
    join->left_ = std::move(left);
    join->right_ = std::move(right);
    if (!node.conditions.empty()) {
      ASSIGN_OR_RETURN(join->conditions_, scope.Compile(join->columns_.both, node.conditions, {}));
    }
    return OperatorPtr(std::move(join));
  }

  HashJoin(Scope& scope, const JoinNode& node, JoinColumns columns, KeyHasher left_hasher,
           KeyHasher right_hasher, HashJoin* leader)
      : session_(scope.session()),
        node_(node),
        columns_(std::move(columns)),
        key_count_(node.keys.size()),
        can_reuse_table_(scope.IsSameInEveryPass(node.input(1)) &&
                         (TraitsOf(node) & Expr::kIsVolatile) == 0 &&
                         ReadsOnlyRight(columns_.right_keys, node)),
        left_hasher_(std::move(left_hasher)),
        right_hasher_(std::move(right_hasher)),
        own_table_(right_hasher_.widths(),
                   WidthsOf(Concatenated(columns_.right_keys, ColumnExprs(columns_.right)))),
        table_(leader == nullptr ? own_table_ : leader->own_table_),
        joined_(columns_) {
    for (const ColumnRef& column : columns_.both) gathered_.emplace_back(column.type.width);
  }

  Status Open() override {
    parts_.clear();
    left_part_.reset();
    phase_ = Phase::kReadLeft;
    if (right_ != nullptr && !(has_whole_table_ && can_reuse_table_)) {
      has_whole_table_ = false;
      RETURN_IF_ERROR(right_->Open());
      ASSIGN_OR_RETURN(std::unique_ptr<SpilledRows> spilled,
                       Load([&](Batch& out) { return right_->Next(kBatchRows, out); }, 0));
      if (spilled != nullptr) {
        RETURN_IF_ERROR(left_->Open());
        phase_ = Phase::kNextPart;
        return SplitLeft([&](Batch& out) { return left_->Next(kBatchRows, out); }, *spilled, 0);
      }
      has_whole_table_ = true;
    }
    ResetRightMatches();
    if (table_.rows().size() == 0 && !KeepsUnmatchedLeft(node_.type)) phase_ = Phase::kNextPart;
    return phase_ == Phase::kReadLeft ? left_->Open() : OkStatus();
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
        case Phase::kNextPart:
          if (parts_.empty()) return OkStatus();
          RETURN_IF_ERROR(StartPart());
          break;
      }
    }
    out.columns = joined_.columns();
    return OkStatus();
  }

  void Close() override {
    left_->Close();
    if (right_ != nullptr) right_->Close();
    own_table_.Clear();
    has_whole_table_ = false;
    parts_.clear();
    left_part_.reset();
  }

  bool CanFork() const override {
    const auto is_confined = [](const ExprPtr& expr) {
      return expr->Has(Expr::kIsVolatile | Expr::kHasSubqueries);
    };
    return phase_ == Phase::kReadLeft && has_whole_table_ && !KeepsUnmatchedRight(node_.type) &&
           std::none_of(node_.conditions.begin(), node_.conditions.end(), is_confined) &&
           left_->CanFork();
  }

  StatusOr<OperatorPtr> Fork(OperatorBuilder& worker) override {
    ASSIGN_OR_RETURN(OperatorPtr left, left_->Fork(worker));
    return Create(Scope::Of(worker), node_, std::move(left), nullptr, this);
  }

 private:
  enum class Phase : uint8_t { kReadLeft, kPairs, kLeftAlone, kRightAlone, kNextPart };
  using Source = absl::FunctionRef<Status(Batch&)>;

  struct Part {
    std::unique_ptr<RowBuffer> left;
    std::unique_ptr<RowBuffer> right;
    int level;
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

  // Fills the table; or, if it grows too large, returns all the rows in parts.
  StatusOr<std::unique_ptr<SpilledRows>> Load(Source right, int level) {
    own_table_.Clear();
    std::unique_ptr<SpilledRows> spilled;
    for (Batch batch;;) {
      RETURN_IF_ERROR(session_.CheckInterrupt());
      RETURN_IF_ERROR(right(batch));
      if (batch.rows.empty()) return spilled;
      RETURN_IF_ERROR(right_hasher_.Prepare(batch.columns, batch.rows));
      if (!KeepsUnmatchedRight(node_.type)) batch.rows = right_hasher_.WithoutNulls(batch.rows);
      if (spilled != nullptr) {
        RETURN_IF_ERROR(spilled->Add(right_hasher_, batch));
        continue;
      }
      own_table_.Add(right_hasher_, batch);
      if (own_table_.memory_bytes() <= session_.work_mem_bytes()) continue;
      if (level < SpilledRows::kLevels) {
        ASSIGN_OR_RETURN(spilled, SpillTable(level));
      } else {
        RETURN_IF_ERROR(CheckQueryMemory(session_, own_table_.memory_bytes()));
      }
    }
  }

  StatusOr<std::unique_ptr<SpilledRows>> SpillTable(int level) {
    auto spilled = std::make_unique<SpilledRows>(
        session_, WidthsOf(Concatenated(columns_.right_keys, ColumnExprs(columns_.right))), level);
    const ColumnStore& rows = own_table_.rows();
    for (uint32_t first = 0; first < rows.size(); first += kBatchRows) {
      const Batch batch = window_.Over(rows, first, std::min(kBatchRows, rows.size() - first));
      RETURN_IF_ERROR(right_hasher_.Prepare(batch.columns, batch.rows));
      RETURN_IF_ERROR(spilled->Add(right_hasher_, batch));
    }
    own_table_.Clear();
    return spilled;
  }

  Status SplitLeft(Source left, SpilledRows& right, int level) {
    SpilledRows spilled(
        session_, WidthsOf(Concatenated(columns_.left_keys, ColumnExprs(columns_.left))), level);
    for (Batch batch;;) {
      RETURN_IF_ERROR(session_.CheckInterrupt());
      RETURN_IF_ERROR(left(batch));
      if (batch.rows.empty()) break;
      RETURN_IF_ERROR(left_hasher_.Prepare(batch.columns, batch.rows));
      RETURN_IF_ERROR(spilled.Add(left_hasher_, batch));
    }
    uint64_t total = 0;
    const size_t first = parts_.size();
    for (size_t i = 0; i < SpilledRows::kParts; ++i) {
      parts_.push_back({spilled.TakePart(i), right.TakePart(i), level + 1});
      total += parts_.back().right->size();
    }
    // A part that took nearly all is one key, which no further split would divide.
    for (size_t i = first; i < parts_.size(); ++i) {
      if (parts_[i].right->size() > total / 10 * 9) parts_[i].level = SpilledRows::kLevels;
    }
    return OkStatus();
  }

  Status StartPart() {
    Part part = std::move(parts_.back());
    parts_.pop_back();
    left_part_ = std::make_unique<LeftPart>(std::move(part.left));
    RowBuffer::Reader right(*part.right);
    ASSIGN_OR_RETURN(std::unique_ptr<SpilledRows> spilled,
                     Load([&](Batch& out) { return right.Next(kBatchRows, out); }, part.level));
    if (spilled != nullptr) {
      return SplitLeft([&](Batch& out) { return left_part_->reader.Next(kBatchRows, out); },
                       *spilled, part.level);
    }
    ResetRightMatches();
    phase_ = Phase::kReadLeft;
    return OkStatus();
  }

  void ResetRightMatches() {
    if (KeepsUnmatchedRight(node_.type)) right_matched_.assign(table_.rows().size(), false);
    next_right_ = 0;
  }

  Status ReadLeft(uint32_t budget) {
    RETURN_IF_ERROR(left_part_ != nullptr ? left_part_->reader.Next(kBatchRows, batch_)
                                          : left_->Next(budget, batch_));
    if (batch_.rows.empty()) {
      phase_ = KeepsUnmatchedRight(node_.type) ? Phase::kRightAlone : Phase::kNextPart;
      return OkStatus();
    }
    RETURN_IF_ERROR(left_hasher_.Prepare(batch_.columns, batch_.rows));
    const Rows keyed = left_hasher_.WithoutNulls(batch_.rows);
    table_.Find(left_hasher_, keyed, chain_);
    std::fill_n(left_matched_, batch_.rows[batch_.rows.count - 1] + 1, false);
    uint32_t count = 0;
    for (const uint16_t row : keyed) {
      candidates_[count] = row;
      count += chain_[row] != kNone ? 1 : 0;
    }
    unpaired_ = {candidates_, count};
    phase_ = Phase::kPairs;
    return OkStatus();
  }

  Status NextPairs(Rows& out) {
    // With one candidate a row, the left columns can stay where they are.
    const bool in_place =
        !table_.has_duplicates() || (!GivesPairs(node_.type) && conditions_ == nullptr);
    Rows pairs = in_place ? std::exchange(unpaired_, {}) : FollowChains();
    const uint16_t* left_rows = in_place ? kRowNumbers.data() : pair_left_;
    const uint32_t* right_rows = in_place ? chain_ : pair_right_;
    if (unpaired_.empty())
      phase_ = node_.type == JoinType::kInner ? Phase::kReadLeft : Phase::kLeftAlone;
    if (pairs.empty()) return OkStatus();

    const size_t left_count = columns_.left.size();
    joined_.SetLeft(batch_.columns.subspan(key_count_));
    for (size_t c = 0; c < left_count && !in_place; ++c) {
      GatherRows(*batch_.columns[key_count_ + c], left_rows, pairs, gathered_[c]);
      joined_.SetLeft(c, &gathered_[c]);
    }
    for (size_t c = 0; c < columns_.right.size(); ++c) {
      GatherRows(table_.rows().column(key_count_ + c), right_rows, pairs,
                 gathered_[left_count + c]);
      joined_.SetRight(c, &gathered_[left_count + c]);
    }
    if (conditions_ != nullptr) {
      Batch passed;
      RETURN_IF_ERROR(conditions_->Run({joined_.columns(), pairs}, passed));
      pairs = passed.rows;
    }
    if (node_.type != JoinType::kInner) {
      for (const uint32_t pair : pairs) left_matched_[left_rows[pair]] = true;
    }
    if (KeepsUnmatchedRight(node_.type)) {
      for (const uint32_t pair : pairs) right_matched_[right_rows[pair]] = true;
    }
    if (GivesPairs(node_.type)) out = pairs;
    return OkStatus();
  }

  Rows FollowChains() {
    const uint32_t capacity = session_.batch_rows();
    uint32_t count = 0;
    while (!unpaired_.empty() && count < capacity) {
      const uint32_t row = unpaired_[0];
      uint32_t right = left_matched_[row] && !GivesPairs(node_.type) ? kNone : chain_[row];
      for (; right != kNone && count < capacity; right = table_.NextWithSameKey(right)) {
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
    if (node_.type == JoinType::kRight) return {};
    const bool wanted = node_.type == JoinType::kSemi;
    uint32_t count = 0;
    for (const uint16_t row : batch_.rows) {
      candidates_[count] = row;
      count += left_matched_[row] == wanted ? 1 : 0;
    }
    joined_.SetLeft(batch_.columns.subspan(key_count_));
    joined_.SetRightToNull();
    return {candidates_, count};
  }

  Rows RightAlone() {
    const uint32_t span = std::min(session_.batch_rows(), table_.rows().size() - next_right_);
    uint32_t count = 0;
    for (uint32_t row = 0; row < span; ++row) {
      if (!right_matched_[next_right_ + row]) candidates_[count++] = static_cast<uint16_t>(row);
    }
    joined_.SetLeftToNull();
    joined_.SetRight(window_.Over(table_.rows(), next_right_, span).columns.subspan(key_count_));
    next_right_ += span;
    if (span == 0) phase_ = Phase::kNextPart;
    return {candidates_, count};
  }

  SessionContext& session_;
  const JoinNode& node_;
  const JoinColumns columns_;
  const size_t key_count_;
  const bool can_reuse_table_;
  OperatorPtr left_;
  OperatorPtr right_;
  KeyHasher left_hasher_;
  KeyHasher right_hasher_;
  std::unique_ptr<Program> conditions_;

  JoinTable own_table_;
  const JoinTable& table_;
  bool has_whole_table_ = false;
  std::vector<Part> parts_;
  std::unique_ptr<LeftPart> left_part_;

  Phase phase_ = Phase::kNextPart;
  Batch batch_;
  Rows unpaired_;               // Left rows with candidates that have not been looked at.
  uint32_t chain_[kBatchRows];  // The next of those, by left row.
  bool left_matched_[kBatchRows];
  uint16_t candidates_[kBatchRows];
  uint16_t pair_left_[kBatchRows];
  uint32_t pair_right_[kBatchRows];
  std::vector<bool> right_matched_;
  uint32_t next_right_ = 0;

  std::deque<VectorBuffer> gathered_;
  ColumnStore::Window window_;
  JoinedColumns joined_;
};

}  // namespace

StatusOr<OperatorPtr> BuildHashJoin(Scope& scope, const JoinNode& node) {
  const JoinColumns columns(node);
  ASSIGN_OR_RETURN(
      OperatorPtr left,
      scope.BuildAs(node.input(0), Concatenated(columns.left_keys, ColumnExprs(columns.left))));
  ASSIGN_OR_RETURN(
      OperatorPtr right,
      scope.BuildAs(node.input(1), Concatenated(columns.right_keys, ColumnExprs(columns.right))));
  ASSIGN_OR_RETURN(OperatorPtr join,
                   HashJoin::Create(scope, node, std::move(left), std::move(right), nullptr));
  ASSIGN_OR_RETURN(join, scope.Arrange(std::move(join), columns.both, node.output));
  // Threads pay off where a join drops rows; elsewhere, collecting their results costs as much.
  if (node.rows > node.input(0).rows / 2) return join;
  return MakeGather(scope, std::move(join), WidthsOf(node.output));
}

}  // namespace tenon
