#include <memory>
#include <utility>
#include <vector>

#include "core/exec/modify/modify_operators.h"
#include "core/exec/modify/recheck.h"

namespace tenon {
namespace {

static_assert(static_cast<int>(LockStrength::kKeyShare) ==
                  static_cast<int>(RowLockMode::kKeyShare) &&
              static_cast<int>(LockStrength::kUpdate) == static_cast<int>(RowLockMode::kUpdate));

// Gives one row a call, so that no row is locked which its consumer does not ask for.
class LockRowsOperator : public Operator {
 public:
  LockRowsOperator(OperatorBuilder& builder, const LockRowsNode& node, OperatorPtr input)
      : builder_(builder),
        session_(builder.session()),
        node_(node),
        input_(std::move(input)),
        row_(node.input().output) {
    const std::span<const ColumnRef> columns = node.input().output;
    for (const LockRowsNode::Target& target : node.targets) {
      targets_.push_back(
          {target, FindColumnRef(columns, target.row_id.id),
           FindColumnRef(columns, target.table_oid.id),
           std::make_unique<TableFamily>(session_, target.table, LockMode::kRowShare)});
    }
    for (const ColumnRef& column : node.output) {
      output_.push_back(row_.batch().columns[FindColumnRef(columns, column.id)]);
    }
  }

  Status Open() override {
    for (Target& target : targets_) target.family->BeginStatement();
    batch_ = {};
    position_ = 0;
    return input_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    out = {output_, {}};
    while (true) {
      if (position_ == batch_.rows.count) {
        position_ = 0;
        batch_ = {};
        RETURN_IF_ERROR(input_->Next(budget, batch_));
        if (batch_.rows.empty()) return OkStatus();
      }
      RETURN_IF_ERROR(session_.CheckInterrupt());
      ASSIGN_OR_RETURN(const bool kept, LockRow(batch_.rows[position_++]));
      if (kept) break;
    }
    out.rows = Rows::First(1);
    return OkStatus();
  }

  void Close() override { input_->Close(); }

 private:
  struct Target {
    const LockRowsNode::Target& node;
    size_t row_id_column;
    size_t table_column;
    std::unique_ptr<TableFamily> family;
    RowId locked = kNoRow;
  };

  StatusOr<bool> LockRow(uint32_t row) {
    row_.Load(batch_.columns, row);
    bool changed = false;
    for (Target& target : targets_) {
      if (IsNull(*batch_.columns[target.row_id_column], row)) continue;
      const auto version = ValueAt<RowId>(*batch_.columns[target.row_id_column], row);
      target.family->BeginBatch();
      ASSIGN_OR_RETURN(FamilyMember* const table, target.family->Find(ValueAt<Oid>(
                                                      *batch_.columns[target.table_column], row)));
      ASSIGN_OR_RETURN(HeapWriter* const heap, table->locker());
      ASSIGN_OR_RETURN(const RowOutcome outcome,
                       LockNewest(session_.transaction(), *heap, version,
                                  static_cast<RowLockMode>(target.node.strength),
                                  target.node.waiting == LockWaiting::kWait));
      if (outcome.kind == RowOutcome::kWouldWait && target.node.waiting == LockWaiting::kNoWait) {
        return SqlError(sqlstate::kLockNotAvailable, "could not obtain lock on row in relation ",
                        Quoted(table->table().name));
      }
      if (outcome.kind != RowOutcome::kDone) return false;
      if (outcome.row == version) continue;
      changed = true;
      target.locked = outcome.row;
      RETURN_IF_ERROR(row_.Substitute(target.node, *table, target.locked));
    }
    if (!changed) return true;
    if (recheck_ == nullptr) {
      ASSIGN_OR_RETURN(recheck_, builder_.Compile(node_.input().output, node_.recheck, {}, 1));
    }
    Batch passed;
    RETURN_IF_ERROR(recheck_->Run(row_.batch(), passed));
    return !passed.rows.empty();
  }

  OperatorBuilder& builder_;
  SessionContext& session_;
  const LockRowsNode& node_;
  const OperatorPtr input_;
  std::vector<Target> targets_;
  std::unique_ptr<Program> recheck_;
  InputRow row_;
  std::vector<const Vector*> output_;
  Batch batch_;
  uint32_t position_ = 0;
};

}  // namespace

StatusOr<OperatorPtr> BuildLockRows(OperatorBuilder& builder, const LockRowsNode& node) {
  ASSIGN_OR_RETURN(OperatorPtr input, builder.Build(node.input()));
  return std::make_unique<LockRowsOperator>(builder, node, std::move(input));
}

}  // namespace tenon
