#include <algorithm>
#include <utility>

#include "core/exec/query/group_table.h"
#include "core/exec/query/operators.h"
#include "core/exec/query/parallel.h"

namespace tenon {
namespace {

// Each thread fills a table of its own while there is memory. Those are then merged, and one
// thread goes on with whatever input is left.
class HashAggregate final : public Operator {
 public:
  HashAggregate(Scope& scope, const AggregateNode& node, OperatorPtr input,
                std::vector<uint8_t> widths)
      : session_(scope.session()),
        node_(node),
        team_(scope, std::move(input)),
        passes_(session_, std::move(widths)) {}

  Status Open() override {
    passes_.Clear();
    filled_ = false;
    return team_.Open();
  }

  Status Next(uint32_t, Batch& out) override {
    if (!std::exchange(filled_, true)) RETURN_IF_ERROR(ReadInput());
    GroupTable& table = *tables_[0];
    while (next_group_ == table.size()) {
      out.rows = {};
      if (!passes_.NextPass()) return OkStatus();
      table.Clear();
      RETURN_IF_ERROR(
          AddAll([&](Batch& batch) { return passes_.input()->Next(kBatchRows, batch); }));
      RETURN_IF_ERROR(Complete());
    }
    RETURN_IF_ERROR(session_.CheckInterrupt());
    const uint32_t count = std::min(session_.batch_rows(), table.size() - next_group_);
    next_group_ += count;
    return table.Read(next_group_ - count, count, out);
  }

  void Close() override {
    team_.Close();
    passes_.Clear();
    for (const auto& table : tables_) table->Clear();
  }

 private:
  Status ClearTable(size_t member) {
    if (member == tables_.size()) {
      ASSIGN_OR_RETURN(std::unique_ptr<GroupTable> table,
                       GroupTable::Open(team_.scope(member).session(), node_));
      tables_.push_back(std::move(table));
    }
    tables_[member]->Clear();
    return OkStatus();
  }

  Status ReadInput() {
    RETURN_IF_ERROR(ClearTable(0));
    if (tables_[0]->can_merge()) RETURN_IF_ERROR(team_.Recruit());
    if (team_.size() > 1) RETURN_IF_ERROR(ReadInParallel());
    for (size_t member = 0; member < team_.size(); ++member) {
      RETURN_IF_ERROR(AddAll([&](Batch& batch) { return team_.Next(member, kBatchRows, batch); }));
    }
    return Complete();
  }

  Status ReadInParallel() {
    for (size_t member = 1; member < team_.size(); ++member) RETURN_IF_ERROR(ClearTable(member));
    const size_t share = session_.work_mem_bytes() / (team_.size() + 1);
    RETURN_IF_ERROR(team_.Run([&](size_t member, const Batch& batch) -> StatusOr<bool> {
      RETURN_IF_ERROR(tables_[member]->Add(batch, nullptr));
      return tables_[member]->memory_bytes() < share;
    }));
    for (size_t member = 1; member < team_.size(); ++member)
      RETURN_IF_ERROR(tables_[0]->MergeFrom(*tables_[member]));
    return OkStatus();
  }

  Status AddAll(absl::FunctionRef<Status(Batch&)> next) {
    GroupTable& table = *tables_[0];
    for (Batch batch;;) {
      RETURN_IF_ERROR(next(batch));
      if (batch.rows.empty()) return OkStatus();
      RETURN_IF_ERROR(table.Add(batch, passes_.overflow()));
      RETURN_IF_ERROR(node_.keys.empty() ? CheckQueryMemory(session_, table.memory_bytes())
                                         : passes_.NoteTableSize(table.memory_bytes()));
      RETURN_IF_ERROR(session_.CheckInterrupt());
    }
  }

  Status Complete() {
    next_group_ = 0;
    return tables_[0]->Complete();
  }

  SessionContext& session_;
  const AggregateNode& node_;
  Team team_;
  std::vector<std::unique_ptr<GroupTable>> tables_;
  OverflowPasses passes_;
  bool filled_ = false;
  uint32_t next_group_ = 0;
};

}  // namespace

StatusOr<OperatorPtr> BuildAggregate(Scope& scope, const AggregateNode& node) {
  const ExprList inputs = GroupTable::InputsOf(node);
  ASSIGN_OR_RETURN(OperatorPtr input, scope.BuildAs(node.input(), inputs));
  std::vector<ColumnRef> columns;
  for (const AggregateNode::Key& key : node.keys) columns.push_back(key.result);
  for (const AggregateCall& aggregate : node.aggregates) columns.push_back(aggregate.result);
  return scope.Arrange(
      std::make_unique<HashAggregate>(scope, node, std::move(input), WidthsOf(inputs)), columns,
      node.output);
}

}  // namespace tenon
