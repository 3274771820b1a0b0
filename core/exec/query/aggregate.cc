// Hash aggregation. Each thread fills a table of its own. Once that is full, it sets the rows that
// would add a group aside on disk, in parts by their hash. A few groups are then merged into one
// table; many are merged a part at a time, each with its rows from disk, and threads share that.
#include <algorithm>
#include <atomic>
#include <utility>

#include "core/exec/query/group_table.h"
#include "core/exec/query/operators.h"
#include "core/exec/query/parallel.h"
#include "core/runtime/worker_pool.h"

namespace tenon {
namespace {

// More groups than this are merged by parts.
constexpr size_t kMostGroupsMergedWhole = 50'000;
// Of the memory, what the threads' first tables take together. The rest is for the parts.
constexpr double kFirstTablesShare = 0.75;

// What one thread has made of its share of the input.
struct Share {
  void Clear() {
    table->Clear();
    overflow.reset();
    groups_by_part.clear();
  }

  std::unique_ptr<GroupTable> table;
  std::unique_ptr<SpilledRows> overflow;
  GroupTable::GroupsByPart groups_by_part;
};

// The threads' shares, while their parts are handed out.
struct Shares {
  std::vector<Share> all;
  size_t count = 0;  // Of those in use.
  size_t part_table_bytes = 0;
  std::atomic<size_t> next_part = SpilledRows::kParts;
};

// Gives the groups of a table; then those of the rows that it had no room for; then, in the same
// way, those of each part that it can take.
class GroupReader final : public Operator {
 public:
  GroupReader(SessionContext& session, const AggregateNode& node, Shares& shares)
      : session_(session),
        node_(node),
        shares_(shares),
        passes_(session, WidthsOf(GroupTable::InputsOf(node))) {}

  Status Open() override {
    table_ = nullptr;
    next_group_ = 0;
    passes_.Reset();
    return OkStatus();
  }

  // After Open: starts with `table`, which it fills further from `rest`.
  Status StartWith(GroupTable& table, absl::FunctionRef<Status(Batch&)> rest) {
    table_ = &table;
    passes_.Reset(HashMemoryBytes(session_));
    RETURN_IF_ERROR(AddAll(rest));
    return table.Complete();
  }

  Status Next(uint32_t, Batch& out) override {
    out.rows = {};
    while (table_ == nullptr || next_group_ == table_->size()) {
      if (passes_.NextPass()) {
        table_->Clear();
        RETURN_IF_ERROR(AddAll(*passes_.input()));
      } else if (const size_t part = shares_.next_part++; part < SpilledRows::kParts) {
        RETURN_IF_ERROR(MergePart(part));
      } else {
        return OkStatus();
      }
      next_group_ = 0;
      RETURN_IF_ERROR(table_->Complete());
    }
    RETURN_IF_ERROR(session_.CheckInterrupt());
    const uint32_t count = std::min(session_.batch_rows(), table_->size() - next_group_);
    next_group_ += count;
    return table_->Read(next_group_ - count, count, out);
  }

  void Close() override {
    passes_.Reset();
    if (part_table_ != nullptr) part_table_->Clear();
  }

 private:
  Status AddAll(absl::FunctionRef<Status(Batch&)> next) {
    for (Batch batch;;) {
      RETURN_IF_ERROR(next(batch));
      if (batch.rows.empty()) return OkStatus();
      RETURN_IF_ERROR(table_->Add(batch, passes_.overflow()));
      RETURN_IF_ERROR(node_.keys.empty() ? CheckQueryMemory(session_, table_->memory_bytes())
                                         : passes_.NoteTableSize(table_->memory_bytes()));
      RETURN_IF_ERROR(session_.CheckInterrupt());
    }
  }

  Status AddAll(RowBuffer::Reader& rows) {
    return AddAll([&](Batch& batch) { return rows.Next(kBatchRows, batch); });
  }

  Status MergePart(size_t part) {
    if (part_table_ == nullptr) {
      ASSIGN_OR_RETURN(part_table_, GroupTable::Open(session_, node_));
    }
    table_ = part_table_.get();
    table_->Clear();
    passes_.Reset(shares_.part_table_bytes, 1);
    const std::span<Share> shares(shares_.all.data(), shares_.count);
    // All groups first, as none can be added once rows are being set aside.
    for (const Share& share : shares)
      RETURN_IF_ERROR(table_->MergeFrom(*share.table, share.groups_by_part[part]));
    for (const Share& share : shares) {
      if (share.overflow == nullptr) continue;
      const std::unique_ptr<RowBuffer> rows = share.overflow->TakePart(part);
      RowBuffer::Reader reader(*rows);
      RETURN_IF_ERROR(AddAll(reader));
    }
    return OkStatus();
  }

  SessionContext& session_;
  const AggregateNode& node_;
  Shares& shares_;
  OverflowPasses passes_;
  std::unique_ptr<GroupTable> part_table_;
  GroupTable* table_ = nullptr;
  uint32_t next_group_ = 0;
};

class HashAggregate final : public Operator {
 public:
  HashAggregate(Scope& scope, const AggregateNode& node, OperatorPtr input)
      : session_(scope.session()),
        node_(node),
        reads_when_opened_(node.rows >= kRowsWorthThreads &&
                           (TraitsOf(node) & Expr::kIsVolatile) == 0),
        team_(scope, std::move(input)),
        reader_(session_, node, shares_) {}

  Status Open() override {
    has_read_input_ = false;
    shares_.next_part = SpilledRows::kParts;
    RETURN_IF_ERROR(reader_.Open());
    RETURN_IF_ERROR(team_.Open());
    return reads_when_opened_ ? ReadInput() : OkStatus();
  }

  Status Next(uint32_t budget, Batch& out) override {
    if (!has_read_input_) RETURN_IF_ERROR(ReadInput());
    return reader_.Next(budget, out);
  }

  void Close() override {
    team_.Close();
    reader_.Close();
    for (Share& share : shares_.all) share.Clear();
  }

  bool CanFork() const override { return shares_.next_part == 0; }
  StatusOr<OperatorPtr> Fork(OperatorBuilder& worker) override {
    return OperatorPtr(std::make_unique<GroupReader>(worker.session(), node_, shares_));
  }

 private:
  Status ClearShare(size_t member) {
    if (member == shares_.all.size()) {
      ASSIGN_OR_RETURN(std::unique_ptr<GroupTable> table,
                       GroupTable::Open(team_.scope(member).session(), node_));
      shares_.all.push_back({std::move(table)});
    }
    shares_.all[member].Clear();
    return OkStatus();
  }

  Status ReadInput() {
    has_read_input_ = true;
    RETURN_IF_ERROR(ClearShare(0));
    GroupTable& first = *shares_.all[0].table;
    if (first.can_merge()) RETURN_IF_ERROR(team_.Recruit());
    shares_.count = team_.size();
    if (team_.size() > 1) {
      RETURN_IF_ERROR(FillShares());
      if (!AreFewGroups()) return DivideShares();
      for (size_t member = 1; member < team_.size(); ++member)
        RETURN_IF_ERROR(first.MergeFrom(*shares_.all[member].table));
    }
    return reader_.StartWith(first, [&](Batch& batch) { return team_.Next(0, kBatchRows, batch); });
  }

  Status FillShares() {
    for (size_t member = 1; member < team_.size(); ++member) RETURN_IF_ERROR(ClearShare(member));
    const size_t each = HashMemoryBytes(session_) / team_.size();
    const auto first_bytes = static_cast<size_t>(static_cast<double>(each) * kFirstTablesShare);
    shares_.part_table_bytes = each - first_bytes;
    return team_.Drain([&](size_t member, const Batch& batch) -> Status {
      Share& share = shares_.all[member];
      SessionContext& session = team_.scope(member).session();
      RETURN_IF_ERROR(share.table->Add(batch, share.overflow.get()));
      const size_t bytes = share.table->memory_bytes();
      if (bytes > first_bytes && share.overflow == nullptr && !node_.keys.empty()) {
        share.overflow =
            std::make_unique<SpilledRows>(session, WidthsOf(GroupTable::InputsOf(node_)), 0, each);
      }
      RETURN_IF_ERROR(CheckQueryMemory(session, bytes));
      return session.CheckInterrupt();
    });
  }

  bool AreFewGroups() const {
    size_t groups = 0;
    size_t bytes = 0;
    for (const Share& share : std::span(shares_.all).first(shares_.count)) {
      if (share.overflow != nullptr) return false;
      groups += share.table->size();
      bytes += share.table->memory_bytes();
    }
    return node_.keys.empty() ||
           (groups <= kMostGroupsMergedWhole && bytes <= HashMemoryBytes(session_) / 2);
  }

  Status DivideShares() {
    std::atomic<size_t> next = 0;
    session_.server().workers->Run(shares_.count - 1, [&](size_t) {
      for (size_t member = next++; member < shares_.count; member = next++)
        shares_.all[member].groups_by_part = shares_.all[member].table->Divide();
    });
    shares_.next_part = 0;
    return OkStatus();
  }

  SessionContext& session_;
  const AggregateNode& node_;
  const bool reads_when_opened_;  // So that it can then tell whether it forks.
  Team team_;
  Shares shares_;
  GroupReader reader_;
  bool has_read_input_ = false;
};

}  // namespace

StatusOr<OperatorPtr> BuildAggregate(Scope& scope, const AggregateNode& node) {
  const ExprList inputs = GroupTable::InputsOf(node);
  ASSIGN_OR_RETURN(OperatorPtr input, scope.BuildAs(node.input(), inputs));
  std::vector<ColumnRef> columns;
  for (const AggregateNode::Key& key : node.keys) columns.push_back(key.result);
  for (const AggregateCall& aggregate : node.aggregates) columns.push_back(aggregate.result);
  return scope.Arrange(std::make_unique<HashAggregate>(scope, node, std::move(input)), columns,
                       node.output);
}

}  // namespace tenon
