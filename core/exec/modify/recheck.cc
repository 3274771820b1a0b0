#include "core/exec/modify/recheck.h"

#include <algorithm>

namespace tenon {

size_t FindColumnRef(std::span<const ColumnRef> columns, ColumnId id) {
  return std::find_if(columns.begin(), columns.end(),
                      [id](const ColumnRef& column) { return column.id == id; }) -
         columns.begin();
}

Status ConcurrentChangeError(RowOutcome::Kind kind) {
  if (kind == RowOutcome::kMoved) {
    return SqlError(sqlstate::kSerializationFailure,
                    "tuple to be locked was already moved to another partition due to concurrent "
                    "update");
  }
  return SqlError(sqlstate::kSerializationFailure, "could not serialize access due to concurrent ",
                  kind == RowOutcome::kDeleted ? "delete" : "update");
}

StatusOr<RowOutcome> LockNewest(Transaction& transaction, HeapWriter& heap, RowId version,
                                RowLockMode mode, bool wait) {
  while (true) {
    ASSIGN_OR_RETURN(const RowOutcome outcome, heap.Lock(version, mode, wait));
    if (outcome.kind == RowOutcome::kDone) return RowOutcome{.row = version};
    if (outcome.kind == RowOutcome::kSelfModified || outcome.kind == RowOutcome::kWouldWait) {
      return outcome;
    }
    if (transaction.isolation() == Isolation::kRepeatableRead ||
        outcome.kind == RowOutcome::kMoved) {
      return ConcurrentChangeError(outcome.kind);
    }
    if (outcome.kind == RowOutcome::kDeleted) return outcome;
    RETURN_IF_ERROR(transaction.interrupt().Check());
    version = outcome.row;
  }
}

InputRow::InputRow(std::span<const ColumnRef> input) : input_(input), values_(input.size()) {
  for (const Vector& value : values_) pointers_.push_back(&value);
}

void InputRow::Load(Columns columns, uint32_t row) {
  for (size_t i = 0; i < values_.size(); ++i) values_[i] = ConstantOf(*columns[i], row);
}

Status InputRow::Substitute(const RowSource& source, FamilyMember& table, const RowId& version) {
  ASSIGN_OR_RETURN(const Columns newest,
                   table.Read(FamilyMember::Image::kInput, source.columns, version));
  for (size_t i = 0; i < newest.size(); ++i) {
    const size_t position = FindColumnRef(input_, source.columns[i].ref.id);
    if (position < values_.size()) values_[position] = *newest[i];
  }
  values_[FindColumnRef(input_, source.row_id.id)] = {
      const_cast<RowId*>(&version), &not_null_, 0, sizeof(RowId), 0, 0};
  return OkStatus();
}

}  // namespace tenon
