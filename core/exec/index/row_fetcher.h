#ifndef TENON_CORE_EXEC_INDEX_ROW_FETCHER_H_
#define TENON_CORE_EXEC_INDEX_ROW_FETCHER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/heap/heap_reader.h"
#include "core/plan/physical.h"
#include "core/runtime/open_table.h"
#include "core/sql/tree/program.h"

namespace tenon {

std::vector<ColumnRef> ColumnsOf(const TableAccess& access);

// Reads a table's rows by id into some columns, system columns among them.
class RowFetcher {
 public:
  static StatusOr<std::unique_ptr<RowFetcher>> Open(SessionContext& session, Ref<Table> table,
                                                    std::span<const TableScanNode::Source> columns);

  void Bind(const Snapshot& snapshot) {
    reader_.Bind(*table_->heap, table_->layout, stored_columns_, snapshot);
  }

  HeapReader& reader() { return reader_; }
  const Heap& heap() const { return *table_->heap; }
  const Vector& table_oid() const { return table_oid_; }
  // The first `rows` rows that the reader has.
  Batch batch(uint32_t rows) const { return {columns_, Rows::First(rows)}; }

  // The same, without those that fail `recheck`, a program of conditions over these columns.
  Status Recheck(Program& recheck, uint32_t rows, Batch& out) const;

  // Sets `positions` to those of `entries`, at most kBatchRows, that lead to a visible row. It goes
  // to the heap only for those that are not `all_visible`, and lists the dead among them.
  Status FindVisible(std::span<const RowId> entries, const uint8_t* all_visible, Rows& positions);
  std::span<const uint32_t> dead_positions() const { return dead_positions_; }
  size_t heap_visits() const { return doubtful_.size(); }

 private:
  RowFetcher(std::unique_ptr<OpenTable> table, std::span<const uint8_t> widths);

  std::unique_ptr<OpenTable> table_;
  std::vector<uint16_t> stored_columns_;
  HeapReader reader_;
  Constant table_oid_;
  std::vector<const Vector*> columns_;

  std::vector<RowId> doubtful_;
  std::vector<uint16_t> doubtful_positions_;
  std::vector<uint8_t> visible_;
  std::vector<uint16_t> positions_;
  std::vector<uint32_t> dead_positions_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_INDEX_ROW_FETCHER_H_
