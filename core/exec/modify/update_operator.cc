#include <algorithm>
#include <memory>
#include <vector>

#include "core/exec/modify/modify_operator.h"

namespace tenon {
namespace {

// True if all that the statement lets out of a row is whether it changed it.
bool OnlyCountsUpdates(const ModifyNode& node) {
  const auto is_volatile = [](const ExprPtr& expr) { return expr->Has(Expr::kIsVolatile); };
  return node.operation == ModifyKind::kUpdate && !node.returns_rows &&
         std::none_of(node.recheck.begin(), node.recheck.end(), is_volatile) &&
         std::none_of(node.assignments.begin(), node.assignments.end(),
                      [&](const Assignment& each) { return is_volatile(each.value); });
}

class UpdateOperator : public ModifyOperator {
 public:
  UpdateOperator(OperatorBuilder& builder, const ModifyNode& node)
      : ModifyOperator(builder, node),
        deletes_(node.operation == ModifyKind::kDelete),
        may_overtake_(OnlyCountsUpdates(node)),
        row_id_column_(FindColumnRef(node.input().output, node.target.row_id.id)),
        table_column_(FindColumnRef(node.input().output, node.target.table_oid.id)),
        changes_(node.target.table->columns.size()),
        rechecked_row_(node.input().output) {}

 private:
  Status Apply(Columns values, Rows rows) override {
    const Columns input = input_batch().columns;
    FamilyMember* table = nullptr;
    TableWriter* writer = nullptr;
    for (const uint16_t row : rows) {
      const auto oid = ValueAt<Oid>(*input[table_column_], row);
      if (table == nullptr || table->table().oid != oid) {
        if (writer != nullptr) RETURN_IF_ERROR(writer->Flush());
        ASSIGN_OR_RETURN(table, family_.Find(oid));
        ASSIGN_OR_RETURN(writer, table->writer());
      }
      RETURN_IF_ERROR(ChangeRow(*table, *writer, values, row));
    }
    return writer->Flush();
  }

  Status ChangeRow(FamilyMember& table, TableWriter& writer, Columns values, uint32_t input_row) {
    Transaction& transaction = session_.transaction();
    const bool repeatable = transaction.isolation() == Isolation::kRepeatableRead;
    const auto seen = ValueAt<RowId>(*input_batch().columns[row_id_column_], input_row);
    // A referential action looks past the transaction's snapshot, but may change only what it sees.
    if (repeatable && builder_.run().snapshot.csn != transaction.snapshot().csn) {
      ASSIGN_OR_RETURN(const HeapWriter::Origin origin, writer.heap().OriginOf(seen));
      if (origin == HeapWriter::Origin::kAfterSnapshot) {
        return ConcurrentChangeError(RowOutcome::kUpdated);
      }
    }
    // The row has passed its conditions and constraints as seen. If it does so as overtaken too,
    // and no index has a say, the answer is the same whether or not the overtaken commit survives.
    writer.heap().set_may_overtake(may_overtake_ && !repeatable);
    RowId version = seen;
    for (uint32_t row = input_row;; row = 0) {
      Version result;
      ASSIGN_OR_RETURN(
          const RowOutcome outcome,
          deletes_ ? writer.Delete(version) : Update(table, writer, version, values, row, result));
      if (outcome.kind == RowOutcome::kDone) {
        Record(input_row, {&table, version}, result, version != seen);
        return outcome.same_chain ? OkStatus() : transaction.AwaitOvertaken();
      }
      if (outcome.kind == RowOutcome::kSelfModified) return OkStatus();
      if (repeatable || outcome.kind == RowOutcome::kMoved)
        return ConcurrentChangeError(outcome.kind);
      if (outcome.kind == RowOutcome::kDeleted) return OkStatus();

      const RowLockMode mode =
          deletes_ ? RowLockMode::kUpdate : writer.LockModeFor(table.FromRoot(changes_));
      ASSIGN_OR_RETURN(const RowOutcome newest,
                       LockNewest(transaction, writer.heap(), outcome.row, mode, /*wait=*/true));
      if (newest.kind != RowOutcome::kDone) return transaction.AwaitOvertaken();
      version = newest.row;
      ASSIGN_OR_RETURN(const Batch again, Recheck(table, version, input_row));
      if (again.rows.empty()) return transaction.AwaitOvertaken();
      values = again.columns;
    }
  }

  // The assignments for a newer version, in row 0, if it still meets the conditions.
  StatusOr<Batch> Recheck(FamilyMember& table, const RowId& version, uint32_t input_row) {
    if (recheck_ == nullptr) {
      ASSIGN_OR_RETURN(recheck_, builder_.Compile(node_.input().output, node_.recheck,
                                                  ValuesOf(node_.assignments), 1));
    }
    rechecked_row_.Load(input_batch().columns, input_row);
    RETURN_IF_ERROR(rechecked_row_.Substitute(node_.target, table, version));
    Batch values;
    RETURN_IF_ERROR(recheck_->Run(rechecked_row_.batch(), values));
    return values;
  }

  StatusOr<RowOutcome> Update(FamilyMember& table, TableWriter& writer, RowId version,
                              Columns values, uint32_t row, Version& result) {
    for (size_t i = 0; i < values.size(); ++i) changes_[node_.assignments[i].column] = values[i];
    ASSIGN_OR_RETURN(const std::optional<RowOutcome> outcome,
                     writer.Update(version, table.FromRoot(changes_), row));
    if (!outcome.has_value()) return Move(table, writer, version, row, result);
    result = {&table, outcome->row};
    return *outcome;
  }

  // The writer holds the new row, which belongs to another partition.
  StatusOr<RowOutcome> Move(FamilyMember& table, TableWriter& writer, RowId version, uint32_t row,
                            Version& result) {
    if (!family_.is_partitioned()) return writer.OutOfBoundsError(row);
    ASSIGN_OR_RETURN(const RowOutcome deleted, writer.DeleteToMove(version));
    if (deleted.kind != RowOutcome::kDone) return deleted;
    moved_row_.clear();
    for (size_t column = 0; column < changes_.size(); ++column) {
      const int position = table.PositionOf(static_cast<int>(column));
      moved_row_.push_back(position == kNoColumn ? nullptr : writer.completed_row()[position]);
    }
    RowId ids[kBatchRows];
    FamilyMember* tables[kBatchRows];
    RETURN_IF_ERROR(family_.Insert(moved_row_, Rows::Only(row), ids, tables));
    result = {tables[row], ids[row]};
    RETURN_IF_ERROR(
        writer.NoteMoved(node_.target.table->oid, version, result.table->table().oid, result.id));
    return deleted;
  }

  const bool deletes_;
  const bool may_overtake_;
  const size_t row_id_column_;
  const size_t table_column_;
  std::vector<const Vector*> changes_;
  std::vector<const Vector*> moved_row_;
  InputRow rechecked_row_;
  std::unique_ptr<Program> recheck_;
};

}  // namespace

std::unique_ptr<ModifyOperator> MakeUpdateOperator(OperatorBuilder& builder,
                                                   const ModifyNode& node) {
  return std::make_unique<UpdateOperator>(builder, node);
}

}  // namespace tenon
