#include "core/commands/copy/copy_from.h"

#include <algorithm>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/privileges.h"
#include "core/commands/copy/copy_batches.h"
#include "core/exec/constraints/constraint_checks.h"
#include "core/exec/modify/row_inserter.h"
#include "core/runtime/session_context.h"
#include "core/sql/bind/standalone.h"
#include "core/sql/tree/program.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

// Rows are never frozen, but the option is refused where PostgreSQL refuses it.
Status CheckFreeze(SessionContext& session, const Table& table) {
  if (table.is_partitioned())
    return SqlError(sqlstate::kFeatureNotSupported,
                    "cannot perform COPY FREEZE on a partitioned table");
  if (session.transaction().CreatedSinceSavepoint(table.file)) return OkStatus();
  return SqlError(sqlstate::kObjectNotInPrerequisiteState,
                  "cannot perform COPY FREEZE because the table was not created or truncated in "
                  "the current subtransaction");
}

// From a batch of CopyBatches to whole rows.
StatusOr<std::unique_ptr<Program>> CompileRowMaker(SessionContext& session, const Table& table,
                                                   const std::vector<int>& copied,
                                                   const CopyOptions& options) {
  std::vector<ColumnRef> input;
  for (const int position : copied)
    input.push_back({static_cast<ColumnId>(input.size()), table.columns[position].type});
  while (input.size() < 2 * copied.size())
    input.push_back({static_cast<ColumnId>(input.size()), kBoolType});
  ExprList outputs;
  for (int position = 0; position < std::ssize(table.columns); ++position) {
    const Column& column = table.columns[position];
    const size_t field = std::find(copied.begin(), copied.end(), position) - copied.begin();
    ExprPtr& output = outputs.emplace_back();
    if (column.dropped || column.generated != Generated::kNone) {
      output = MakeNull(column.type);
    } else if (field == copied.size()) {
      ASSIGN_OR_RETURN(output, BindColumnDefault(session, column));
    } else if (options.default_marker && !column.default_value.empty()) {
      ASSIGN_OR_RETURN(const ExprPtr fallback, BindColumnDefault(session, column));
      output =
          MakeExpr(ExprKind::kCase, column.type,
                   {MakeColumn(input[copied.size() + field]), fallback, MakeColumn(input[field])});
    } else {
      output = MakeColumn(input[field]);
    }
  }
  return Program::Compile(session, {.input = input, .outputs = outputs});
}

// Keeps the whole rows that meet the WHERE clause.
StatusOr<std::unique_ptr<Program>> CompileFilter(SessionContext& session, const Table& table,
                                                 const ast::Expr& where) {
  ASSIGN_OR_RETURN(const ExprPtr condition,
                   BindExpression(session, where, Clause::kCopyWhere, {&table}));
  Status usable;
  ForEachColumn(*condition, [&](const Expr& column) {
    if (column.index < table.columns.size() &&
        table.columns[column.index].generated == Generated::kNone)
      return;
    usable =
        SqlError(sqlstate::kInvalidColumnReference,
                 "generated and system columns are not supported in COPY FROM WHERE conditions");
  });
  RETURN_IF_ERROR(usable);
  std::vector<ColumnRef> input;
  ExprList outputs;
  for (const Column& column : table.columns) {
    input.push_back({static_cast<ColumnId>(input.size()), column.type});
    outputs.push_back(MakeColumn(input.back()));
  }
  return Program::Compile(session, {input, {&condition, 1}, outputs});
}

}  // namespace

StatusOr<Ref<Table>> LockCopyTable(SessionContext& session, const ast::Copy& copy) {
  const ast::QualifiedName& name = copy.table;
  const LockMode mode = copy.is_from ? LockMode::kRowExclusive : LockMode::kAccessShare;
  ASSIGN_OR_RETURN(const Ref<Relation> relation,
                   session.catalog().LockRelation(name.schema, name.name, mode));
  if (relation == nullptr) {
    return SqlError(sqlstate::kUndefinedTable, "relation ",
                    Quoted(Cat(name.schema, name.schema.empty() ? "" : ".", name.name)),
                    " does not exist");
  }
  if (Ref<Table> table = RefAs<Table>(relation)) return table;
  return SqlError(sqlstate::kWrongObjectType, "cannot copy ", copy.is_from ? "to " : "from ",
                  KindName(relation->kind), ' ', Quoted(relation->name));
}

StatusOr<std::vector<int>> ResolveCopyColumns(const Table& table,
                                              std::span<const std::string> names) {
  const auto is_generated = [&](int position) {
    return table.columns[position].generated != Generated::kNone;
  };
  std::vector<int> positions;
  if (names.empty()) {
    positions = table.LiveColumns();
    std::erase_if(positions, is_generated);
  }
  for (const std::string& name : names) {
    const int position = table.FindColumn(name);
    if (position == kNoColumn) {
      return SqlError(sqlstate::kUndefinedColumn, "column ", Quoted(name), " of relation ",
                      Quoted(table.name), " does not exist");
    }
    if (is_generated(position)) {
      return SqlError(sqlstate::kInvalidColumnReference, "column ", Quoted(name),
                      " is a generated column")
          .Detail("Generated columns cannot be used in COPY.");
    }
    if (std::count(positions.begin(), positions.end(), position) != 0) {
      return SqlError(sqlstate::kDuplicateColumn, "column ", Quoted(name),
                      " specified more than once");
    }
    positions.push_back(position);
  }
  return positions;
}

StatusOr<std::vector<bool>> ChooseCopyColumns(const CopyColumnChoice& choice,
                                              std::string_view option,
                                              std::span<const std::string> copied) {
  std::vector<bool> chosen(copied.size(), choice.all);
  for (const std::string& name : choice.names) {
    const auto found = std::find(copied.begin(), copied.end(), name);
    if (found == copied.end()) {
      return SqlError(sqlstate::kInvalidColumnReference, option, " column ", Quoted(name),
                      " not referenced by COPY");
    }
    chosen[found - copied.begin()] = true;
  }
  return chosen;
}

StatusOr<uint64_t> CopyFrom(SessionContext& session, const ast::Copy& copy,
                            const CopyOptions& options, const std::function<Status(size_t)>& start,
                            CopySource source) {
  ASSIGN_OR_RETURN(const Ref<Table> table, LockCopyTable(session, copy));
  std::unique_ptr<Program> filter;
  if (copy.where != nullptr) {
    ASSIGN_OR_RETURN(filter, CompileFilter(session, *table, *copy.where));
  }
  ASSIGN_OR_RETURN(const std::vector<int> columns, ResolveCopyColumns(*table, copy.columns));
  RETURN_IF_ERROR(
      CheckPrivileges(session.catalog(), session.catalog().role(), *table, kInsertPrivilege));
  if (session.transaction().read_only() && !table->temporary) {
    return SqlError(sqlstate::kReadOnlySqlTransaction,
                    "cannot execute COPY FROM in a read-only transaction");
  }
  if (options.freeze) RETURN_IF_ERROR(CheckFreeze(session, *table));
  ASSIGN_OR_RETURN(const auto batches,
                   CopyBatches::Open(session, *table, columns, options, std::move(source)));
  ASSIGN_OR_RETURN(const auto row_maker, CompileRowMaker(session, *table, columns, options));
  session.transaction().BeginStatement();
  RowInserter inserter(session, table);
  RETURN_IF_ERROR(start(columns.size()));

  uint64_t inserted = 0;
  while (true) {
    RETURN_IF_ERROR(session.CheckInterrupt());
    Batch fields;
    ASSIGN_OR_RETURN(const bool more, batches->Next(fields));
    if (!more) break;
    if (fields.rows.empty()) continue;
    Batch rows;
    Status status = row_maker->Run(fields, rows);
    if (status.ok() && filter != nullptr) status = filter->Run(Batch(rows), rows);
    if (status.ok() && !rows.rows.empty()) status = inserter.Insert(rows);
    if (!status.ok()) return WithContext(std::move(status), Cat("COPY ", table->name));
    inserted += rows.rows.count;
  }
  RETURN_IF_ERROR(RunStatementChecks(session));
  if (const uint64_t skipped = batches->skipped_rows();
      skipped != 0 && options.verbosity != CopyOptions::Verbosity::kSilent) {
    session.Notify(MessageLevel::kNotice, SqlError(sqlstate::kSuccessfulCompletion, skipped,
                                                   skipped == 1 ? " row was" : " rows were",
                                                   " skipped due to data type incompatibility"));
  }
  return inserted;
}

}  // namespace tenon
