// Helpers for rows that have a vector for each column of a table.
#ifndef TENON_CORE_EXEC_MODIFY_TABLE_ROWS_H_
#define TENON_CORE_EXEC_MODIFY_TABLE_ROWS_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/base/value.h"
#include "core/catalog/relation.h"
#include "core/heap/heap_reader.h"
#include "core/runtime/open_table.h"
#include "core/sql/tree/expr.h"

namespace tenon {

// A constant NULL, which lasts for ever.
const Vector* NullVector(uint8_t width);

// The input of a program over a stored expression: the table's columns, then tableoid.
std::vector<ColumnRef> StoredExprInput(const Table& table);

// For messages: "1, null, abc". Values longer than `max_bytes` are cut short.
StatusOr<std::string> DescribeValues(SessionContext& session, std::span<const TypeRef> types,
                                     Columns values, uint32_t row, size_t max_bytes);

// Reads some columns, system ones too, of one row version at a time.
class VersionReader {
 public:
  VersionReader(const OpenTable& table, std::vector<int> columns);
  VersionReader(const VersionReader&) = delete;
  VersionReader& operator=(const VersionReader&) = delete;

  Status Read(RowId version);
  // Constants, which stay where they are.
  Columns values() const { return pointers_; }

 private:
  const std::vector<int> columns_;
  std::vector<uint16_t> stored_columns_;
  HeapReader reader_;
  Constant table_oid_;
  std::vector<Vector> values_;
  std::vector<const Vector*> pointers_;
};

// A reader of `columns`, which outlive it, for FetchVersions.
HeapReader MakeHeapReader(const OpenTable& table, std::span<const uint16_t> columns,
                          uint32_t capacity);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_MODIFY_TABLE_ROWS_H_
