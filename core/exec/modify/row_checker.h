#ifndef TENON_CORE_EXEC_MODIFY_ROW_CHECKER_H_
#define TENON_CORE_EXEC_MODIFY_ROW_CHECKER_H_

#include <memory>
#include <vector>

#include "core/base/status.h"
#include "core/catalog/relation.h"
#include "core/exec/modify/partition_finder.h"
#include "core/sql/tree/program.h"

namespace tenon {

// What a table asks of each row by itself: generated columns, NOT NULL, CHECK, and its bounds as a
// partition. Valid while the catalog stays the same.
class RowChecker {
 public:
  static StatusOr<std::unique_ptr<RowChecker>> Open(SessionContext& session, Ref<Table> table);

  // Takes a vector for each column, null for NULL, and computes the generated columns.
  Status Complete(Columns columns, Rows rows);
  // The result, as it is stored. It lasts until the next Complete, and no longer than the input.
  Columns columns() const { return Columns(columns_).first(table_->columns.size()); }

  // These take rows of the last Complete. 23502 or 23514.
  Status CheckConstraints(Rows rows);
  // A row that lies outside the table's bounds as a partition, or -1.
  StatusOr<int> FindRowOutOfBounds(Rows rows);
  Status OutOfBoundsError(uint32_t row);

  // Whether an update of `column` can only be judged on the whole row.
  StatusOr<bool> NeedsWholeRow(int column);

 private:
  struct Bound {
    std::unique_ptr<PartitionFinder> finder;  // Of an ancestor.
    Oid partition;                            // The one that leads to this table.
  };

  RowChecker(SessionContext& session, Ref<Table> table);
  Status OpenBounds();
  Status Violation(SqlError error, uint32_t row);

  SessionContext& session_;
  const Ref<Table> table_;
  Constant table_oid_;
  std::vector<const Vector*> columns_;  // And tableoid.
  std::vector<int> generated_columns_;  // The stored ones, and virtual ones that must not be NULL.
  std::unique_ptr<Program> generator_;
  Batch generated_;
  std::vector<int> not_null_columns_;
  std::vector<const Constraint*> checks_;
  std::vector<std::unique_ptr<Program>> check_programs_;
  bool bounds_open_ = false;
  std::vector<Bound> bounds_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_MODIFY_ROW_CHECKER_H_
