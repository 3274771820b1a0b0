#include "core/commands/table_rows.h"

#include "absl/cleanup/cleanup.h"
#include "core/commands/stored_expressions.h"
#include "core/exec/execution.h"
#include "core/heap/heap_reader.h"
#include "core/heap/store.h"
#include "core/plan/planner.h"
#include "core/sql/parse/parser.h"
#include "core/sql/tree/program.h"

namespace tenon {
namespace {

std::vector<int> StoredColumnsOf(const Table& table) {
  std::vector<int> columns = table.LiveColumns();
  std::erase_if(columns,
                [&](int it) { return table.columns[it].generated == Generated::kVirtual; });
  return columns;
}

// Replaces what the heap does not hold: virtual columns and tableoid.
StatusOr<ExprPtr> ReadOnlyStored(Ddl& ddl, const Table& table, const ExprPtr& expr) {
  Status status;
  ExprPtr result = Rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (node->kind != ExprKind::kColumn) return nullptr;
    if (node->index >= table.columns.size()) return MakeConstant(kOidType, Value::Of(table.oid));
    const Column& column = table.columns[node->index];
    if (column.generated != Generated::kVirtual) return node;
    StatusOr<ExprPtr> value =
        BindStoredExpression(ddl.session, column.default_value, {.table = &table}, column.type);
    if (value.ok()) value = ReadOnlyStored(ddl, table, *value);
    status.Update(value.status());
    return value.value_or(node);
  });
  RETURN_IF_ERROR(status);
  return result;
}

}  // namespace

StatusOr<bool> HasPages(Ddl& ddl, const Table& table) {
  if (table.file == 0) return false;
  ASSIGN_OR_RETURN(const auto heap, ddl.session.store().OpenHeap(static_cast<FileId>(table.file)));
  return heap->page_count() > 0;
}

Status ScanRows(Ddl& ddl, const Table& table, const ExprPtr& condition, const ExprList& outputs,
                const std::function<StatusOr<bool>(const Batch&)>& consume) {
  ASSIGN_OR_RETURN(const bool has_pages, HasPages(ddl, table));
  if (!has_pages) return OkStatus();
  ExprList expressions = outputs;
  if (condition) expressions.push_back(condition);
  std::vector<uint16_t> positions;
  std::vector<uint8_t> widths;
  std::vector<ColumnRef> input;
  for (ExprPtr& expr : expressions) {
    ASSIGN_OR_RETURN(expr, ReadOnlyStored(ddl, table, expr));
    ForEachColumn(*expr, [&](const Expr& column) {
      if (Contains(positions, column.index)) return;
      positions.push_back(static_cast<uint16_t>(column.index));
      widths.push_back(column.type.width);
      input.push_back({column.index, column.type});
    });
  }
  const std::span<const ExprPtr> all(expressions);
  ASSIGN_OR_RETURN(const std::unique_ptr<Program> program,
                   Program::Compile(ddl.session, {.input = input,
                                                  .conditions = all.subspan(outputs.size()),
                                                  .outputs = all.first(outputs.size())}));
  ASSIGN_OR_RETURN(const auto opened,
                   OpenTable::Open(ddl.session, std::make_shared<const Table>(table)));
  const HeldSnapshot snapshot = ddl.transaction().HoldLatest();
  HeapReader reader(widths);
  reader.Bind(*opened->heap, opened->layout, positions, snapshot.get());
  reader.SetInterrupt(&ddl.session.interrupt(), true);
  reader.StartScan();
  for (bool wants_more = true; wants_more;) {
    RETURN_IF_ERROR(ddl.session.CheckInterrupt());
    ASSIGN_OR_RETURN(const uint32_t count, reader.Next());
    if (count == 0) break;
    Batch result;
    RETURN_IF_ERROR(program->Run({reader.columns(), Rows::First(count)}, result));
    if (!result.rows.empty()) {
      ASSIGN_OR_RETURN(wants_more, consume(result));
    }
  }
  return OkStatus();
}

StatusOr<bool> AnyRow(Ddl& ddl, const Table& table, const ExprPtr& condition) {
  bool found = false;
  RETURN_IF_ERROR(ScanRows(ddl, table, condition, {}, [&](const Batch&) {
    found = true;
    return false;
  }));
  return found;
}

StatusOr<std::vector<Value>> FirstRowOf(Ddl& ddl, const std::string& sql) {
  ASSIGN_OR_RETURN(const ParsedSql parsed, ParseSql(sql));
  ASSIGN_OR_RETURN(const BoundStatement bound,
                   BindStatement(ddl.session, *parsed.statements.front()));
  ASSIGN_OR_RETURN(const auto plan, PlanStatement(ddl.session, bound.root));
  ASSIGN_OR_RETURN(const auto execution, Execution::Create(ddl.session, plan->root, {}));
  const HeldSnapshot snapshot = ddl.transaction().HoldLatest();
  const absl::Cleanup stop = [&] { execution->Abandon(); };
  RETURN_IF_ERROR(execution->Start(snapshot.get()));
  Batch batch;
  RETURN_IF_ERROR(execution->Next(1, batch));
  std::vector<Value> row;
  for (size_t i = 0; !batch.rows.empty() && i < bound.columns.size(); ++i) {
    row.push_back(Value::At(*batch.columns[i], batch.rows[0]));
  }
  return row;
}

Status GiveEmptyHeap(Ddl& ddl, Table& table) {
  ASSIGN_OR_RETURN(const std::shared_ptr<Heap> heap,
                   ddl.session.store().CreateHeap(ddl.transaction()));
  table.file = heap->id();
  for (Column& column : table.columns) column.missing_value = {};
  return OkStatus();
}

StatusOr<std::unique_ptr<TableFiller>> TableFiller::Open(Ddl& ddl, const Table& table) {
  auto filler = std::make_unique<TableFiller>();
  ASSIGN_OR_RETURN(filler->table_,
                   OpenTable::Open(ddl.session, std::make_shared<const Table>(table)));
  filler->writer_.Bind(ddl.transaction(), *filler->table_->heap, filler->table_->layout);
  filler->writer_.set_fill_factor(table.fill_factor());
  filler->stored_columns_ = StoredColumnsOf(table);
  filler->vectors_.resize(table.columns.size());
  return filler;
}

Status TableFiller::Add(const Batch& batch) {
  for (size_t i = 0; i < stored_columns_.size(); ++i)
    vectors_[stored_columns_[i]] = batch.columns[i];
  row_count_ += batch.rows.count;
  return writer_.Insert(vectors_, batch.rows, row_ids_.data());
}

Status RewriteRows(Ddl& ddl, const Table& before, const std::map<int, ExprPtr>& values,
                   Table& after) {
  if (before.is_partitioned()) return OkStatus();
  ExprList outputs;
  for (const int column : StoredColumnsOf(after)) {
    outputs.push_back(values.contains(column) ? values.at(column) : ColumnOf(before, column));
  }
  RETURN_IF_ERROR(GiveEmptyHeap(ddl, after));
  ASSIGN_OR_RETURN(const std::unique_ptr<TableFiller> filler, TableFiller::Open(ddl, after));
  return ScanRows(ddl, before, nullptr, outputs, [&](const Batch& batch) -> StatusOr<bool> {
    RETURN_IF_ERROR(filler->Add(batch));
    return true;
  });
}

}  // namespace tenon
