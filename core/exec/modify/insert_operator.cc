#include <algorithm>
#include <memory>
#include <vector>

#include "core/exec/modify/modify_operator.h"

namespace tenon {
namespace {

class InsertOperator : public ModifyOperator {
 public:
  InsertOperator(OperatorBuilder& builder, const ModifyNode& node)
      : ModifyOperator(builder, node), table_oid_(sizeof(Oid)) {
    for (const Column& column : node.target.table->columns) {
      new_row_.push_back(NullVector(column.type.width));
    }
    changes_.resize(new_row_.size());
  }

  Status Build() override {
    RETURN_IF_ERROR(ModifyOperator::Build());
    if (!node_.on_conflict || !node_.on_conflict->updates) return OkStatus();
    const ConflictClause& clause = *node_.on_conflict;
    std::vector<ColumnRef> input;
    for (const RowImage* image : {&clause.existing, &clause.excluded}) {
      for (const TableScanNode::Source& source : *image) input.push_back(source.ref);
    }
    ExprList conditions;
    if (clause.condition != nullptr) conditions.push_back(clause.condition);
    ASSIGN_OR_RETURN(conflict_update_,
                     builder_.Compile(input, conditions, ValuesOf(clause.assignments), 1));
    excluded_.resize(clause.excluded.size());
    // Placeholders, so that LockModeFor can tell which columns change.
    for (const Assignment& assignment : clause.assignments) {
      changes_[assignment.column] = NullVector(assignment.value->type.width);
    }
    return OkStatus();
  }

 private:
  Status Apply(Columns values, Rows rows) override {
    for (size_t i = 0; i < values.size(); ++i) new_row_[node_.assignments[i].column] = values[i];
    if (node_.on_conflict) {
      for (const uint16_t row : rows) {
        RETURN_IF_ERROR(family_.Route(new_row_, Rows::Only(row), [&](FamilyMember& table, Rows) {
          return Upsert(table, row);
        }));
      }
      return OkStatus();
    }
    RowId ids[kBatchRows];
    FamilyMember* tables[kBatchRows];
    RETURN_IF_ERROR(family_.Insert(new_row_, rows, ids, tables));
    for (const uint16_t row : rows) Record(row, {}, {tables[row], ids[row]});
    return OkStatus();
  }

  Status Upsert(FamilyMember& table, uint32_t row) {
    const ConflictClause& clause = *node_.on_conflict;
    const bool repeatable = session_.transaction().isolation() == Isolation::kRepeatableRead;
    ASSIGN_OR_RETURN(TableWriter* const writer, table.writer());
    while (true) {
      RETURN_IF_ERROR(session_.CheckInterrupt());
      ASSIGN_OR_RETURN(const TableWriter::Attempt attempt,
                       writer->TryInsert(table.FromRoot(new_row_), row, family_.is_partitioned(),
                                         table.MapIndexes(clause.arbiters)));
      if (attempt.inserted) {
        Record(row, {}, {&table, attempt.row});
        return OkStatus();
      }
      if (!clause.updates && !repeatable) return OkStatus();
      if (clause.updates) {
        ASSIGN_OR_RETURN(
            const RowOutcome locked,
            writer->heap().Lock(attempt.row, writer->LockModeFor(table.FromRoot(changes_))));
        if (locked.kind != RowOutcome::kDone) {
          if (repeatable) return ConcurrentChangeError(locked.kind);
          continue;
        }
      }
      ASSIGN_OR_RETURN(const HeapWriter::Origin origin, writer->heap().OriginOf(attempt.row));
      if (repeatable && origin == HeapWriter::Origin::kAfterSnapshot) {
        return ConcurrentChangeError(RowOutcome::kUpdated);
      }
      if (!clause.updates) return OkStatus();
      if (origin == HeapWriter::Origin::kThisCommand) {
        return SqlError(sqlstate::kCardinalityViolation,
                        "ON CONFLICT DO UPDATE command cannot affect row a second time")
            .Hint(
                "Ensure that no rows proposed for insertion within the same command have "
                "duplicate constrained values.");
      }
      return UpdateExisting(table, *writer, attempt.row, row);
    }
  }

  Status UpdateExisting(FamilyMember& table, TableWriter& writer, RowId existing, uint32_t row) {
    const ConflictClause& clause = *node_.on_conflict;
    ASSIGN_OR_RETURN(const Columns old_values,
                     table.Read(FamilyMember::Image::kInput, clause.existing, existing));
    conflict_input_.assign(old_values.begin(), old_values.end());
    table_oid_.Set(Value::Of(table.table().oid));
    // Copied, since the update computes generated columns in the place where the writer has these.
    excluded_values_.Reset();
    for (size_t i = 0; i < excluded_.size(); ++i) {
      const int column = table.PositionOf(clause.excluded[i].column);
      const Vector& source = column >= 0                 ? *writer.completed_row()[column]
                             : column == kTableOidColumn ? table_oid_
                                                         : *NullVector(sizeof(RowId));
      excluded_[i] = ConstantOf(source, row);
      if (column >= 0 && table.table().columns[column].generated == Generated::kStored) {
        Detach(excluded_[i]);
      }
      conflict_input_.push_back(&excluded_[i]);
    }
    Batch values;
    RETURN_IF_ERROR(conflict_update_->Run({conflict_input_, Rows::First(1)}, values));
    if (values.rows.empty()) return OkStatus();
    for (size_t i = 0; i < values.columns.size(); ++i) {
      changes_[clause.assignments[i].column] = values.columns[i];
    }
    ASSIGN_OR_RETURN(const std::optional<RowOutcome> outcome,
                     writer.Update(existing, table.FromRoot(changes_), 0));
    if (!outcome.has_value()) {
      return SqlError(sqlstate::kFeatureNotSupported, "invalid ON UPDATE specification")
          .Detail(
              "The result tuple would appear in a different partition than the original tuple.");
    }
    // The row is locked, so only a CTE that the assignments read can have changed it.
    if (outcome->kind != RowOutcome::kDone) return OkStatus();
    Record(row, {&table, existing}, {&table, outcome->row});
    return writer.Flush();
  }

  // Makes a constant independent of the vector that it came from.
  void Detach(Vector& constant) {
    char* copy = excluded_values_.Allocate(sizeof(Bytes) + 1);
    std::memcpy(copy, constant.values, ElementSize(constant.width));
    if (constant.width == kVariableWidth && !IsNull(constant, 0)) {
      Store(copy, excluded_values_.Keep(ValueAt<Bytes>(constant, 0)));
    }
    copy[sizeof(Bytes)] = static_cast<char>(*constant.nulls);
    constant.values = copy;
    constant.nulls = reinterpret_cast<uint8_t*>(copy + sizeof(Bytes));
  }

  std::vector<const Vector*> new_row_;
  std::unique_ptr<Program> conflict_update_;
  std::vector<const Vector*> conflict_input_;
  std::vector<Vector> excluded_;
  Arena excluded_values_;
  Constant table_oid_;
  std::vector<const Vector*> changes_;
};

}  // namespace

std::unique_ptr<ModifyOperator> MakeInsertOperator(OperatorBuilder& builder,
                                                   const ModifyNode& node) {
  return std::make_unique<InsertOperator>(builder, node);
}

}  // namespace tenon
