#include "core/exec/modify/table_writer.h"

#include <algorithm>
#include <numeric>

#include "core/catalog/catalog_view.h"

namespace tenon {
namespace {

// New versions wait for their index entries until there are this many.
constexpr uint32_t kUnindexedRows = 64;

bool ChangesAny(Columns changes, const std::vector<int>& columns) {
  return std::any_of(columns.begin(), columns.end(),
                     [&](int column) { return changes[column] != nullptr; });
}

// True if `table` is `ancestor`, or a partition of it at any level.
bool IsWithin(const CatalogView& catalog, Oid table, Oid ancestor) {
  Ref<Table> above = catalog.Find<Table>(table);
  while (above->oid != ancestor && above->is_partition())
    above = catalog.Find<Table>(above->parents.front());
  return above->oid == ancestor;
}

}  // namespace

TableWriter::TableWriter(SessionContext& session, const OpenTable& table)
    : session_(session),
      open_(table),
      table_(*table.table),
      heap_(session.transaction(), *table.heap, table.layout) {
  heap_.set_fill_factor(table_.fill_factor());
}

StatusOr<std::unique_ptr<TableWriter>> TableWriter::Open(SessionContext& session,
                                                         const OpenTable& table) {
  std::unique_ptr<TableWriter> writer(new TableWriter(session, table));
  ASSIGN_OR_RETURN(writer->checker_, RowChecker::Open(session, table.table));
  ASSIGN_OR_RETURN(writer->indexes_, TableIndexes::Open(session, table.table));
  writer->FindColumnUses();
  writer->FindReferences();
  return writer;
}

void TableWriter::FindColumnUses() {
  uses_.resize(table_.columns.size(), ColumnUse::kUnindexed);
  const auto use = [&](int column, ColumnUse how) { uses_[column] = std::max(uses_[column], how); };
  for (const int column : indexes_->columns_read()) use(column, ColumnUse::kIndexed);
  // An index that is still being built counts too, so that no chain comes to hold two of its keys.
  for (const Ref<Index>& index : session_.catalog().IndexesOf(table_.oid)) {
    const bool can_be_referenced =
        index->unique && index->predicate.empty() &&
        std::all_of(index->keys.begin(), index->keys.end(),
                    [](const IndexKey& key) { return key.column != kNoColumn; });
    for (const IndexKey& key : index->keys) {
      if (key.column != kNoColumn) {
        use(key.column, can_be_referenced ? ColumnUse::kKey : ColumnUse::kIndexed);
      }
      for (const int column : key.expression.columns) use(column, ColumnUse::kIndexed);
    }
    for (const int column : index->included) use(column, ColumnUse::kIndexed);
    for (const int column : index->predicate.columns) use(column, ColumnUse::kIndexed);
  }
}

void TableWriter::FindReferences() {
  const CatalogView& catalog = session_.catalog();
  for (const Constraint& key : table_.constraints) {
    if (key.kind == ConstraintKind::kForeignKey && key.enforced) {
      parents_.push_back({table_.oid, key.oid, key.columns, key.references.table});
    }
  }
  for (const ReferencingKey& key : catalog.KeysReferencing(table_)) {
    if (!key.constraint->enforced) continue;
    const ForeignKey& target = key.constraint->references;
    const Ref<Table> referenced = catalog.Find<Table>(target.table);
    Reference reference{key.table->oid, key.constraint->oid, {}, target.table};
    for (const int column : target.columns) {
      reference.columns.push_back(table_.FindColumn(referenced->columns[column].name));
    }
    children_.push_back(std::move(reference));
  }
  std::sort(children_.begin(), children_.end(),
            [](const Reference& a, const Reference& b) { return a.constraint < b.constraint; });
}

Status TableWriter::Validate(Columns columns, Rows rows, bool routed) {
  RETURN_IF_ERROR(checker_->Complete(columns, rows));
  RETURN_IF_ERROR(checker_->CheckConstraints(rows));
  if (routed || !table_.is_partition()) return OkStatus();
  ASSIGN_OR_RETURN(const int stray, checker_->FindRowOutOfBounds(rows));
  return stray < 0 ? OkStatus() : checker_->OutOfBoundsError(stray);
}

Status TableWriter::QueueSuspects() {
  for (const TableIndexes::Suspect& suspect : indexes_->suspects()) {
    RETURN_IF_ERROR(PendingChecks::Add(
        session_, {CheckList::Kind::kUniqueKey, table_.oid, suspect.index, 0, table_.oid}, kNoRow,
        suspect.row));
  }
  indexes_->suspects().clear();
  return OkStatus();
}

Status TableWriter::NoteInserted(Rows rows, const RowId* ids) {
  open_.counters->Touch().rows_inserted += rows.count;
  RETURN_IF_ERROR(QueueSuspects());
  for (const Reference& key : parents_) {
    for (const uint16_t row : rows) {
      RETURN_IF_ERROR(PendingChecks::Add(
          session_, {CheckList::Kind::kReferenceSet, key.holder, key.constraint, 0, table_.oid},
          kNoRow, ids[row]));
    }
  }
  return OkStatus();
}

Status TableWriter::Store(Rows rows, RowId* ids) {
  RETURN_IF_ERROR(heap_.Insert(checker_->columns(), rows, ids));
  if (!indexes_->empty()) {
    indexes_->suspects().clear();
    RETURN_IF_ERROR(indexes_->Insert({checker_->columns(), rows}, ids));
  }
  return NoteInserted(rows, ids);
}

Status TableWriter::Insert(Columns columns, Rows rows, bool routed, RowId* ids) {
  Status valid = Validate(columns, rows, routed);
  if (valid.ok()) return Store(rows, ids);
  // Row by row, so that the error is that of the first row at fault.
  for (uint32_t i = 0; rows.count > 1 && i < rows.count; ++i) {
    RETURN_IF_ERROR(Validate(columns, rows.Slice(i, 1), routed));
    RETURN_IF_ERROR(Store(rows.Slice(i, 1), ids));
  }
  return valid;
}

StatusOr<TableWriter::Attempt> TableWriter::TryInsert(Columns columns, uint32_t row, bool routed,
                                                      std::span<const Oid> arbiters) {
  const Rows rows = Rows::Only(row);
  RETURN_IF_ERROR(Validate(columns, rows, routed));
  RowId ids[kBatchRows];
  while (true) {
    ASSIGN_OR_RETURN(const std::optional<RowId> conflict,
                     indexes_->FindConflict(checker_->columns(), row, arbiters));
    if (conflict.has_value()) return Attempt{false, *conflict};
    RETURN_IF_ERROR(heap_.Insert(checker_->columns(), rows, ids));
    indexes_->suspects().clear();
    ASSIGN_OR_RETURN(const bool inserted,
                     indexes_->TryInsert(checker_->columns(), row, ids[row], arbiters));
    if (inserted) break;
    RETURN_IF_ERROR(heap_.Retract(ids[row]));
    RETURN_IF_ERROR(session_.CheckInterrupt());
  }
  RETURN_IF_ERROR(NoteInserted(rows, ids));
  return Attempt{true, ids[row]};
}

StatusOr<bool> TableWriter::NeedsWholeRow(Columns changes, uint32_t row) {
  if (!updates_need_whole_row_.has_value()) {
    bool needed = false;
    for (size_t column = 0; column < changes.size() && !needed; ++column) {
      if (changes[column] == nullptr) continue;
      ASSIGN_OR_RETURN(needed, checker_->NeedsWholeRow(static_cast<int>(column)));
    }
    const auto is_generated = [](const Column& column) {
      return column.generated != Generated::kNone;
    };
    updates_need_whole_row_ =
        needed || std::any_of(table_.columns.begin(), table_.columns.end(), is_generated);
  }
  for (size_t column = 0; column < changes.size(); ++column) {
    const Vector* change = changes[column];
    if (change != nullptr && IsNull(*change, row) && table_.columns[column].not_null) return true;
  }
  return *updates_need_whole_row_;
}

// Leaves the new row in the checker, and in `row_` the changes with the generated columns.
Status TableWriter::CompleteUpdate(RowId version, Columns changes, uint32_t row) {
  if (old_row_ == nullptr) {
    std::vector<int> all(table_.columns.size());
    std::iota(all.begin(), all.end(), 0);
    old_row_ = std::make_unique<VersionReader>(open_, std::move(all));
  }
  RETURN_IF_ERROR(old_row_->Read(version));
  row_.assign(changes.begin(), changes.end());
  for (size_t i = 0; i < row_.size(); ++i) {
    if (row_[i] == nullptr) row_[i] = old_row_->values()[i];
  }
  RETURN_IF_ERROR(checker_->Complete(row_, Rows::Only(row)));
  for (size_t i = 0; i < row_.size(); ++i) {
    row_[i] =
        table_.columns[i].generated == Generated::kStored ? checker_->columns()[i] : changes[i];
  }
  return OkStatus();
}

StatusOr<std::optional<RowOutcome>> TableWriter::Update(RowId version, Columns changes,
                                                        uint32_t row) {
  ASSIGN_OR_RETURN(const bool whole_row, NeedsWholeRow(changes, row));
  if (whole_row) {
    RETURN_IF_ERROR(CompleteUpdate(version, changes, row));
    ASSIGN_OR_RETURN(const int stray, checker_->FindRowOutOfBounds(Rows::Only(row)));
    if (stray >= 0) return std::nullopt;
    RETURN_IF_ERROR(checker_->CheckConstraints(Rows::Only(row)));
    changes = row_;
  }
  ASSIGN_OR_RETURN(const RowOutcome outcome, heap_.Update(version, changes, row, uses_));
  if (outcome.kind == RowOutcome::kDone) RETURN_IF_ERROR(NoteUpdated(version, changes, outcome));
  return outcome;
}

Status TableWriter::NoteUpdated(RowId old_version, Columns changes, const RowOutcome& outcome) {
  RelationCounters& counters = open_.counters->Touch();
  ++counters.rows_updated;
  if (outcome.same_chain) {
    ++counters.rows_updated_in_page;
  } else if (!indexes_->empty()) {
    unindexed_.push_back(outcome.row);
    // A unique key is checked before the next row gives its own up.
    if (outcome.key_changed || unindexed_.size() == kUnindexedRows) RETURN_IF_ERROR(Flush());
  }
  for (const Reference& key : children_) {
    if (!outcome.key_changed || !ChangesAny(changes, key.columns)) continue;
    RETURN_IF_ERROR(PendingChecks::Add(
        session_,
        {CheckList::Kind::kKeyUpdated, key.holder, key.constraint, table_.oid, table_.oid},
        old_version, outcome.row));
  }
  if (parents_.empty()) return OkStatus();
  // The check of a version that this transaction wrote may still be pending, and now lapses.
  ASSIGN_OR_RETURN(const HeapWriter::Origin origin, heap_.OriginOf(old_version));
  const bool own = origin >= HeapWriter::Origin::kEarlierCommand;
  for (const Reference& key : parents_) {
    if (!own && !ChangesAny(changes, key.columns)) continue;
    RETURN_IF_ERROR(PendingChecks::Add(session_,
                                       {CheckList::Kind::kReferenceSet, key.holder, key.constraint,
                                        own ? 0 : table_.oid, table_.oid},
                                       old_version, outcome.row));
  }
  return OkStatus();
}

Status TableWriter::Flush() {
  if (unindexed_.empty()) return OkStatus();
  if (!indexed_reader_.has_value()) {
    indexed_columns_.assign(indexes_->columns_read().begin(), indexes_->columns_read().end());
    indexed_reader_.emplace(MakeHeapReader(open_, indexed_columns_, kUnindexedRows));
  }
  const Rows rows = Rows::First(unindexed_.size());
  Status fetched = indexed_reader_->FetchVersions(unindexed_);
  unindexed_.clear();
  RETURN_IF_ERROR(fetched);
  index_row_.resize(table_.columns.size());
  for (size_t i = 0; i < index_row_.size(); ++i) index_row_[i] = NullVector(open_.layout[i].width);
  for (size_t i = 0; i < indexed_columns_.size(); ++i) {
    index_row_[indexed_columns_[i]] = &indexed_reader_->column(i);
  }
  indexes_->suspects().clear();
  RETURN_IF_ERROR(indexes_->Insert({index_row_, rows}, Values<RowId>(indexed_reader_->row_ids())));
  return QueueSuspects();
}

StatusOr<RowOutcome> TableWriter::Delete(RowId version) {
  ASSIGN_OR_RETURN(const RowOutcome outcome, heap_.Delete(version));
  if (outcome.kind != RowOutcome::kDone) return outcome;
  ++open_.counters->Touch().rows_deleted;
  for (const Reference& key : children_) {
    RETURN_IF_ERROR(PendingChecks::Add(
        session_, {CheckList::Kind::kKeyDeleted, key.holder, key.constraint, table_.oid, 0},
        version, kNoRow));
  }
  return outcome;
}

StatusOr<RowOutcome> TableWriter::DeleteToMove(RowId version) {
  return heap_.Delete(version, /*moving_to_other_partition=*/true);
}

Status TableWriter::NoteMoved(Oid root, RowId old_version, Oid new_table, RowId new_version) {
  ++open_.counters->Touch().rows_deleted;
  for (const Reference& key : children_) {
    const bool stays = IsWithin(session_.catalog(), root, key.referenced_table);
    if (!stays && key.referenced_table != table_.oid) {
      return SqlError(sqlstate::kFeatureNotSupported,
                      "cannot move tuple across partitions when a non-root ancestor of the source "
                      "partition is directly referenced in a foreign key");
    }
    RETURN_IF_ERROR(
        PendingChecks::Add(session_,
                           {stays ? CheckList::Kind::kKeyUpdated : CheckList::Kind::kKeyDeleted,
                            key.holder, key.constraint, table_.oid, stays ? new_table : 0},
                           old_version, new_version));
  }
  return OkStatus();
}

RowLockMode TableWriter::LockModeFor(Columns changes) const {
  for (size_t column = 0; column < changes.size(); ++column) {
    if (changes[column] != nullptr && uses_[column] == ColumnUse::kKey) return RowLockMode::kUpdate;
  }
  return RowLockMode::kNoKeyUpdate;
}

}  // namespace tenon
