#include "core/exec/modify/partition_finder.h"

#include <algorithm>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/exec/modify/table_rows.h"
#include "core/sql/bind/standalone.h"

namespace tenon {
namespace {

constexpr size_t kDescribedBytes = 64;

}  // namespace

PartitionFinder::PartitionFinder(SessionContext& session, Ref<Table> table)
    : session_(session),
      table_(std::move(table)),
      partitions_(session.catalog().PartitionsOf(table_->oid)) {}

StatusOr<std::unique_ptr<PartitionFinder>> PartitionFinder::Open(SessionContext& session,
                                                                 Ref<Table> partitioned,
                                                                 const Table& source) {
  std::unique_ptr<PartitionFinder> finder(new PartitionFinder(session, std::move(partitioned)));
  const Table& table = *finder->table_;
  const std::vector<ColumnRef> columns = StoredExprInput(table);
  ExprList parts;
  std::vector<bool> read(columns.size());
  for (const KeyPart& part : table.partition_key->parts) {
    ASSIGN_OR_RETURN(ExprPtr expr, part.column != kNoColumn
                                       ? MakeColumn(columns[part.column])
                                       : BindStoredExpression(session, part.expression, {&table}));
    ForEachColumn(*expr, [&](const Expr& column) { read[column.index] = true; });
    parts.push_back(std::move(expr));
  }
  std::vector<ColumnRef> input;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    if (!read[column]) continue;
    input.push_back(columns[column]);
    finder->source_columns_.push_back(source.FindColumn(table.columns[column].name));
  }
  ASSIGN_OR_RETURN(finder->parts_, Program::Compile(session, {.input = input, .outputs = parts}));
  ASSIGN_OR_RETURN(finder->router_, PartitionRouter::Open(session, *table.partition_key));
  return finder;
}

bool PartitionFinder::Reads(int column) const {
  return std::find(source_columns_.begin(), source_columns_.end(), column) != source_columns_.end();
}

Status PartitionFinder::ComputeKeys(Columns columns, Rows rows) {
  input_.clear();
  for (const int column : source_columns_) input_.push_back(columns[column]);
  RETURN_IF_ERROR(parts_->Run({input_, rows}, part_values_));
  return router_.Compute(part_values_.columns, rows);
}

Oid PartitionFinder::PartitionOf(uint32_t row) const { return router_.Route(*partitions_, row); }

Status PartitionFinder::NoPartitionError(uint32_t row) const {
  std::string names;
  std::vector<TypeRef> types;
  for (const KeyPart& part : table_->partition_key->parts) {
    Append(names, types.empty() ? "" : ", ",
           part.column != kNoColumn ? table_->columns[part.column].name : part.expression.sql);
    types.push_back(part.type);
  }
  ASSIGN_OR_RETURN(const std::string values,
                   DescribeValues(session_, types, part_values_.columns, row, kDescribedBytes));
  return SqlError(sqlstate::kCheckViolation, "no partition of relation ", Quoted(table_->name),
                  " found for row")
      .Detail("Partition key of the failing row contains (", names, ") = (", values, ").")
      .Table(session_.catalog().SchemaName(table_->schema), table_->name);
}

}  // namespace tenon
