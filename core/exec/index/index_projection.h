// From a table's rows to the values that one of its indexes holds.
#ifndef TENON_CORE_EXEC_INDEX_INDEX_PROJECTION_H_
#define TENON_CORE_EXEC_INDEX_INDEX_PROJECTION_H_

#include <memory>
#include <span>
#include <vector>

#include "core/catalog/relation.h"
#include "core/heap/heap_reader.h"
#include "core/index/index_writer.h"
#include "core/runtime/open_table.h"
#include "core/sql/tree/program.h"

namespace tenon {

class IndexProjection {
 public:
  static StatusOr<std::unique_ptr<IndexProjection>> Open(SessionContext& session,
                                                         const Table& table, const Index& index);

  // The table's columns that keys, included columns and the predicate read, ascending.
  std::span<const uint16_t> columns_read() const { return columns_read_; }

  bool is_parallel_safe() const { return is_parallel_safe_; }

  // The rows that meet the predicate, as the index's columns. They last until the next call.
  // `table_rows` has a vector for each column of the table; `read_rows` for each of columns_read().
  StatusOr<Batch> FromTable(const Batch& table_rows);
  StatusOr<Batch> FromColumnsRead(const Batch& read_rows);

 private:
  std::vector<uint16_t> columns_read_;
  bool is_parallel_safe_ = true;
  std::vector<const Vector*> inputs_;
  std::unique_ptr<Program> program_;   // Null if every column is a plain one of every row.
  std::vector<size_t> plain_sources_;  // Then, for each, its position in columns_read_.
  std::vector<const Vector*> outputs_;
};

// Reads from the heap what an index holds.
class IndexedRowReader {
 public:
  // `table` and `projection` outlive it.
  IndexedRowReader(const OpenTable& table, IndexProjection& projection, const Snapshot& snapshot,
                   uint32_t capacity = kBatchRows);

  HeapReader& heap_reader() { return reader_; }

  // The next rows of the reader's scan that belong in the index; none at its end.
  StatusOr<IndexRows> Next();
  // One version; no row if it does not belong.
  StatusOr<Batch> Read(RowId version);

 private:
  IndexProjection& projection_;
  HeapReader reader_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_INDEX_INDEX_PROJECTION_H_
