#include "core/exec/modify/table_rows.h"

#include <array>
#include <utility>

#include "core/runtime/type_operations.h"
#include "core/sql/tree/relation.h"

namespace tenon {
namespace {

std::vector<uint16_t> StoredOnly(const std::vector<int>& columns) {
  std::vector<uint16_t> stored;
  for (const int column : columns) {
    if (column >= 0) stored.push_back(static_cast<uint16_t>(column));
  }
  return stored;
}

}  // namespace

const Vector* NullVector(uint8_t width) {
  static Bytes element{};
  static uint8_t null = 1;
  static const auto vectors = [] {
    std::array<Vector, sizeof(Bytes) + 1> each{};
    for (size_t size = 0; size < each.size(); ++size) {
      each[size] = {&element, &null, 0, static_cast<uint8_t>(size), 1, 0};
    }
    return each;
  }();
  return &vectors[width];
}

std::vector<ColumnRef> StoredExprInput(const Table& table) {
  std::vector<ColumnRef> input;
  input.reserve(table.columns.size() + 1);
  for (const Column& column : table.columns) {
    input.push_back({static_cast<ColumnId>(input.size()), column.type});
  }
  input.push_back({static_cast<ColumnId>(input.size()), kOidType});
  return input;
}

StatusOr<std::string> DescribeValues(SessionContext& session, std::span<const TypeRef> types,
                                     Columns values, uint32_t row, size_t max_bytes) {
  std::string text;
  for (size_t i = 0; i < types.size(); ++i) {
    if (i > 0) text += ", ";
    if (values[i] == nullptr || IsNull(*values[i], row)) {
      text += values[i] == nullptr ? "virtual" : "null";
      continue;
    }
    ASSIGN_OR_RETURN(const std::string value,
                     FormatValue(session, types[i], Value::At(*values[i], row)));
    Append(text, ClipName(value, max_bytes), value.size() > max_bytes ? "..." : "");
  }
  return text;
}

HeapReader MakeHeapReader(const OpenTable& table, std::span<const uint16_t> columns,
                          uint32_t capacity) {
  std::vector<uint8_t> widths;
  for (const uint16_t column : columns) widths.push_back(table.layout[column].width);
  HeapReader reader(widths, capacity);
  reader.Bind(*table.heap, table.layout, columns, {});
  return reader;
}

VersionReader::VersionReader(const OpenTable& table, std::vector<int> columns)
    : columns_(std::move(columns)),
      stored_columns_(StoredOnly(columns_)),
      reader_(MakeHeapReader(table, stored_columns_, 1)),
      table_oid_(sizeof(Oid), Value::Of(table.table->oid)),
      values_(columns_.size()) {
  for (const Vector& value : values_) pointers_.push_back(&value);
}

Status VersionReader::Read(RowId version) {
  if (columns_.empty()) return OkStatus();
  RETURN_IF_ERROR(reader_.FetchVersions({&version, 1}));
  size_t next_stored = 0;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Vector& source = columns_[i] == kRowIdColumn      ? reader_.row_ids()
                           : columns_[i] == kTableOidColumn ? table_oid_
                                                            : reader_.column(next_stored++);
    values_[i] = ConstantOf(source, 0);
  }
  return OkStatus();
}

}  // namespace tenon
