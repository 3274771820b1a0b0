// What updating and locking share for rows that another transaction has changed.
#ifndef TENON_CORE_EXEC_MODIFY_RECHECK_H_
#define TENON_CORE_EXEC_MODIFY_RECHECK_H_

#include <cstddef>
#include <span>
#include <vector>

#include "core/exec/modify/table_family.h"

namespace tenon {

// The position of column `id` among `columns`, or their number.
size_t FindColumnRef(std::span<const ColumnRef> columns, ColumnId id);

// 40001, for a version that was updated, deleted or moved.
Status ConcurrentChangeError(RowOutcome::Kind kind);

// Locks `version`, or under READ COMMITTED the newest version of its row, which is then the
// outcome's `row`. Otherwise the outcome is kSelfModified, kDeleted or kWouldWait.
StatusOr<RowOutcome> LockNewest(Transaction& transaction, HeapWriter& heap, RowId version,
                                RowLockMode mode, bool wait);

// One row of an operator's input, as constants, some of which a newer version replaces.
class InputRow {
 public:
  explicit InputRow(std::span<const ColumnRef> input);
  InputRow(const InputRow&) = delete;
  InputRow& operator=(const InputRow&) = delete;

  void Load(Columns columns, uint32_t row);
  // `version` must outlast the use of the values.
  Status Substitute(const RowSource& source, FamilyMember& table, const RowId& version);
  // Its one row is number 0.
  Batch batch() const { return {pointers_, Rows::First(1)}; }

 private:
  const std::span<const ColumnRef> input_;
  std::vector<Vector> values_;
  std::vector<const Vector*> pointers_;
  uint8_t not_null_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_MODIFY_RECHECK_H_
