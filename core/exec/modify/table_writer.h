#ifndef TENON_CORE_EXEC_MODIFY_TABLE_WRITER_H_
#define TENON_CORE_EXEC_MODIFY_TABLE_WRITER_H_

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/exec/index/table_indexes.h"
#include "core/exec/modify/pending_checks.h"
#include "core/exec/modify/row_checker.h"
#include "core/exec/modify/table_rows.h"
#include "core/heap/heap_writer.h"

namespace tenon {

// Changes the rows of one table that has a heap, with all that goes with it: generated columns,
// constraints, indexes and counters. Foreign keys and deferrable unique keys are left in
// PendingChecks. Valid while the catalog stays the same. The caller has locked the table.
//
// Rows have a vector for each column, by position.
class TableWriter {
 public:
  static StatusOr<std::unique_ptr<TableWriter>> Open(SessionContext& session,
                                                     const OpenTable& table);

  // A null vector is NULL. Sets `ids[r]` for each r of `rows`. `routed` says that the rows are
  // known to lie within the table's bounds as a partition.
  Status Insert(Columns columns, Rows rows, bool routed, RowId* ids);

  // For ON CONFLICT. Either way `completed_row()` then has the row with its generated columns.
  struct Attempt {
    bool inserted;
    RowId row;  // The new row, or the one in its way.
  };
  StatusOr<Attempt> TryInsert(Columns columns, uint32_t row, bool routed,
                              std::span<const Oid> arbiters);
  Columns completed_row() const { return checker_->columns(); }

  // A null vector keeps the old value; the same ones must be null in every call. Gives nothing, and
  // changes nothing, if the new row lies outside the table's bounds: see `completed_row()` and
  // OutOfBoundsError. Index entries may be left for Flush.
  StatusOr<std::optional<RowOutcome>> Update(RowId version, Columns changes, uint32_t row);
  Status OutOfBoundsError(uint32_t row) { return checker_->OutOfBoundsError(row); }
  Status Flush();
  // After an error: forgets what Flush would have done.
  void Abandon() { unindexed_.clear(); }

  StatusOr<RowOutcome> Delete(RowId version);
  // An update to another partition is this, then an Insert there, then NoteMoved.
  StatusOr<RowOutcome> DeleteToMove(RowId version);
  // `root` is the table that the statement names.
  Status NoteMoved(Oid root, RowId old_version, Oid new_table, RowId new_version);

  // The lock that an update of these columns needs.
  RowLockMode LockModeFor(Columns changes) const;
  HeapWriter& heap() { return heap_; }

 private:
  // A foreign key that this table has, or is referenced by.
  struct Reference {
    Oid holder;
    Oid constraint;
    std::vector<int> columns;  // Of this table.
    Oid referenced_table;
  };

  TableWriter(SessionContext& session, const OpenTable& table);
  void FindColumnUses();
  void FindReferences();
  Status Validate(Columns columns, Rows rows, bool routed);
  Status Store(Rows rows, RowId* ids);
  Status NoteInserted(Rows rows, const RowId* ids);
  Status QueueSuspects();
  StatusOr<bool> NeedsWholeRow(Columns changes, uint32_t row);
  Status CompleteUpdate(RowId version, Columns changes, uint32_t row);
  Status NoteUpdated(RowId old_version, Columns changes, const RowOutcome& outcome);

  SessionContext& session_;
  const OpenTable& open_;
  const Table& table_;
  HeapWriter heap_;
  std::unique_ptr<RowChecker> checker_;
  std::unique_ptr<TableIndexes> indexes_;
  std::vector<ColumnUse> uses_;
  std::vector<Reference> parents_;
  std::vector<Reference> children_;

  std::optional<bool> updates_need_whole_row_;
  std::unique_ptr<VersionReader> old_row_;
  std::vector<const Vector*> row_;
  std::vector<RowId> unindexed_;
  std::vector<const Vector*> index_row_;
  std::vector<uint16_t> indexed_columns_;
  std::optional<HeapReader> indexed_reader_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_MODIFY_TABLE_WRITER_H_
