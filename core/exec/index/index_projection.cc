#include "core/exec/index/index_projection.h"

#include <algorithm>
#include <set>

#include "core/sql/bind/standalone.h"

namespace tenon {
namespace {

// A column's id is its position.
ColumnRef RefTo(const Table& table, int column) {
  return {static_cast<ColumnId>(column), table.columns[column].type};
}

std::vector<uint8_t> WidthsOfColumns(const Table& table, std::span<const uint16_t> columns) {
  std::vector<uint8_t> widths;
  for (const uint16_t column : columns) widths.push_back(table.columns[column].type.width);
  return widths;
}

}  // namespace

StatusOr<std::unique_ptr<IndexProjection>> IndexProjection::Open(SessionContext& session,
                                                                 const Table& table,
                                                                 const Index& index) {
  ExprList outputs;
  for (const IndexKey& key : index.keys) {
    if (key.column != kNoColumn) {
      outputs.push_back(MakeColumn(RefTo(table, key.column)));
    } else {
      ASSIGN_OR_RETURN(outputs.emplace_back(),
                       BindStoredExpression(session, key.expression, {&table}, key.type));
    }
  }
  for (const int column : index.included) outputs.push_back(MakeColumn(RefTo(table, column)));
  ExprList conditions;
  if (!index.predicate.empty()) {
    ASSIGN_OR_RETURN(const ExprPtr predicate,
                     BindStoredExpression(session, index.predicate, {&table}, kBoolType));
    SplitConjuncts(predicate, conditions);
  }

  auto projection = std::make_unique<IndexProjection>();
  std::set<uint32_t> read;
  for (const ExprList* exprs : {&outputs, &conditions}) {
    for (const ExprPtr& expr : *exprs) {
      ForEachColumn(*expr, [&](const Expr& column) { read.insert(column.index); });
      if (expr->Has(Expr::kIsParallelUnsafe)) projection->is_parallel_safe_ = false;
    }
  }
  if (!read.empty() && *read.rbegin() >= table.columns.size()) {
    return NotSupported("an index on a system column");
  }
  projection->columns_read_.assign(read.begin(), read.end());
  projection->inputs_.resize(read.size());

  const auto is_column = [](const ExprPtr& expr) { return expr->kind == ExprKind::kColumn; };
  if (conditions.empty() && std::all_of(outputs.begin(), outputs.end(), is_column)) {
    for (const ExprPtr& output : outputs) {
      projection->plain_sources_.push_back(std::distance(read.begin(), read.find(output->index)));
    }
    projection->outputs_.resize(outputs.size());
    return projection;
  }
  std::vector<ColumnRef> input;
  for (const int column : projection->columns_read_) input.push_back(RefTo(table, column));
  ASSIGN_OR_RETURN(projection->program_, Program::Compile(session, {input, conditions, outputs}));
  return projection;
}

StatusOr<Batch> IndexProjection::FromTable(const Batch& table_rows) {
  for (size_t i = 0; i < inputs_.size(); ++i) inputs_[i] = table_rows.columns[columns_read_[i]];
  return FromColumnsRead({inputs_, table_rows.rows});
}

StatusOr<Batch> IndexProjection::FromColumnsRead(const Batch& read_rows) {
  Batch result{outputs_, read_rows.rows};
  if (program_ != nullptr) RETURN_IF_ERROR(program_->Run(read_rows, result));
  for (size_t i = 0; i < outputs_.size(); ++i) outputs_[i] = read_rows.columns[plain_sources_[i]];
  return result;
}

IndexedRowReader::IndexedRowReader(const OpenTable& table, IndexProjection& projection,
                                   const Snapshot& snapshot, uint32_t capacity)
    : projection_(projection),
      reader_(WidthsOfColumns(*table.table, projection.columns_read()), capacity) {
  reader_.Bind(*table.heap, table.layout, projection.columns_read(), snapshot);
}

StatusOr<IndexRows> IndexedRowReader::Next() {
  IndexRows rows{{}, static_cast<const RowId*>(reader_.row_ids().values)};
  while (rows.batch.rows.empty()) {
    ASSIGN_OR_RETURN(const uint32_t count, reader_.Next());
    if (count == 0) break;
    ASSIGN_OR_RETURN(rows.batch,
                     projection_.FromColumnsRead({reader_.columns(), Rows::First(count)}));
  }
  return rows;
}

StatusOr<Batch> IndexedRowReader::Read(RowId version) {
  RETURN_IF_ERROR(reader_.FetchVersions({&version, 1}));
  return projection_.FromColumnsRead({reader_.columns(), Rows::First(1)});
}

}  // namespace tenon
