// Reading and rewriting a table's rows for DDL. Reads see every committed row and the
// transaction's own, whatever its isolation level, and check no privilege.
#ifndef TENON_CORE_COMMANDS_TABLE_ROWS_H_
#define TENON_CORE_COMMANDS_TABLE_ROWS_H_

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "core/commands/ddl_context.h"
#include "core/heap/heap_writer.h"
#include "core/runtime/open_table.h"
#include "core/sql/tree/expr.h"

namespace tenon {

// False if the table surely has no rows of its own.
StatusOr<bool> HasPages(Ddl& ddl, const Table& table);

// Gives `consume` the `outputs` of the table's own rows that meet `condition`, which may be null,
// for as long as it returns true. Column ids are positions.
Status ScanRows(Ddl& ddl, const Table& table, const ExprPtr& condition, const ExprList& outputs,
                const std::function<StatusOr<bool>(const Batch&)>& consume);
StatusOr<bool> AnyRow(Ddl& ddl, const Table& table, const ExprPtr& condition);

// The first row of a query, or nothing.
StatusOr<std::vector<Value>> FirstRowOf(Ddl& ddl, const std::string& sql);

// Sets `table.file` to a new heap.
Status GiveEmptyHeap(Ddl& ddl, Table& table);

// Adds rows to a heap that nobody else can see yet. It keeps no index and checks no constraint.
class TableFiller {
 public:
  static StatusOr<std::unique_ptr<TableFiller>> Open(Ddl& ddl, const Table& table);

  // The batch has a vector for each column that is stored: neither dropped nor virtual.
  Status Add(const Batch& batch);
  uint64_t row_count() const { return row_count_; }

 private:
  std::unique_ptr<OpenTable> table_;
  HeapWriter writer_;
  std::vector<int> stored_columns_;
  std::vector<const Vector*> vectors_;
  std::vector<RowId> row_ids_ = std::vector<RowId>(kBatchRows);
  uint64_t row_count_ = 0;
};

// Copies the rows of `before` into a new heap for `after`, which has the same positions. The
// columns of `values` are computed from the old row. Indexes are the caller's to rebuild.
Status RewriteRows(Ddl& ddl, const Table& before, const std::map<int, ExprPtr>& values,
                   Table& after);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_TABLE_ROWS_H_
