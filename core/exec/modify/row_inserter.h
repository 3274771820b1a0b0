#ifndef TENON_CORE_EXEC_MODIFY_ROW_INSERTER_H_
#define TENON_CORE_EXEC_MODIFY_ROW_INSERTER_H_

#include <vector>

#include "core/exec/modify/table_family.h"

namespace tenon {

// Inserts rows outside a plan, as INSERT does: for COPY and CREATE TABLE AS. It serves one
// statement, which has locked the table and afterwards calls RunStatementChecks.
class RowInserter {
 public:
  RowInserter(SessionContext& session, const Ref<Table>& table)
      : table_(table), family_(session, table, LockMode::kRowExclusive) {}

  // `batch` has a vector for each column, by position, of exactly its type. A null one is NULL;
  // defaults are the caller's, and generated columns are computed here.
  Status Insert(const Batch& batch) {
    columns_.assign(batch.columns.begin(), batch.columns.end());
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i] == nullptr) columns_[i] = NullVector(table_->columns[i].type.width);
    }
    family_.BeginBatch();
    RowId ids[kBatchRows];
    return family_.Insert(columns_, batch.rows, ids, nullptr);
  }

 private:
  const Ref<Table> table_;
  TableFamily family_;
  std::vector<const Vector*> columns_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_MODIFY_ROW_INSERTER_H_
