#include "core/engine/query_runner.h"

#include <utility>

#include "core/base/utf8.h"
#include "core/catalog/catalog_view.h"
#include "core/exec/constraints/constraint_checks.h"
#include "core/exec/modify/modify_operators.h"
#include "core/plan/planner.h"
#include "core/runtime/session_context.h"
#include "core/runtime/type_operations.h"
#include "core/txn/transaction.h"

namespace tenon {

Status ArgumentReader::Read(SessionContext& session, const Argument& argument, Constant& value) {
  if (argument.format == Format::kStored) {
    argument.is_null ? value.SetToNull() : value.SetToRaw(argument.data);
    return OkStatus();
  }
  const bool is_text = argument.format == Format::kText;
  std::optional<VectorCall>& call = calls_[is_text ? 0 : 1];
  if (!call) [[unlikely]] {
    ASSIGN_OR_RETURN(
        call, OpenTypeOperation(session, is_text ? TypeOperation::kInput : TypeOperation::kReceive,
                                type_, 1));
  }
  if (argument.data.size() > kMaxValueBytes)
    return SqlError(sqlstate::kProgramLimitExceeded, "parameter is too large");
  if (is_text) RETURN_IF_ERROR(CheckText(argument.data));
  Bytes bytes = MakeBytes(argument.data);
  uint8_t null = argument.is_null ? 1 : 0;
  const Vector input{&bytes, &null, 0, kVariableWidth, null, 0};
  RETURN_IF_ERROR(call->Run(input, Rows::First(1)));
  value.Set(call->result(), 0);
  return OkStatus();
}

StatusOr<std::shared_ptr<QueryRunner>> QueryRunner::Create(
    SessionContext& session, std::shared_ptr<const CompiledQuery> query) {
  const uint64_t catalog_version = session.catalog().version();
  ASSIGN_OR_RETURN(auto execution,
                   Execution::Create(session, query->plan->root, query->parameter_types));
  auto runner = std::make_shared<QueryRunner>(session, std::move(query), std::move(execution));
  runner->catalog_version_ = catalog_version;
  runner->is_blind_ = IsBlindInsert(*runner->query_->plan->root);
  return runner;
}

QueryRunner::QueryRunner(SessionContext& session, std::shared_ptr<const CompiledQuery> query,
                         std::unique_ptr<Execution> execution)
    : session_(session),
      query_(std::move(query)),
      execution_(std::move(execution)),
      encoder_(session, query_->shape) {
  readers_.reserve(query_->parameter_types.size());
  for (const TypeRef& type : query_->parameter_types) readers_.emplace_back(type);
}

std::vector<Value> QueryRunner::ParameterValues() {
  std::vector<Value> values;
  values.reserve(readers_.size());
  for (uint32_t i = 0; i < readers_.size(); ++i)
    values.push_back(Value::At(execution_->parameter(i), 0));
  return values;
}

Status QueryRunner::Start() {
  RETURN_IF_ERROR(CheckMayWrite(session_, query_->write_command));
  Transaction& transaction = session_.transaction();
  is_blind_ ? transaction.BeginBlindStatement() : transaction.BeginStatement();
  return execution_->Start(transaction.snapshot());
}

StatusOr<uint64_t> QueryRunner::Run(RowSink& sink) {
  StatusOr<uint64_t> count = RunToEnd(sink);
  if (!count.ok()) [[unlikely]]
    execution_->Abandon();
  return count;
}

StatusOr<uint64_t> QueryRunner::RunToEnd(RowSink& sink) {
  RETURN_IF_ERROR(Start());
  if (query_->returns_rows) RETURN_IF_ERROR(sink.Start(encoder_));
  uint64_t rows = 0;
  while (true) {
    Batch batch;
    RETURN_IF_ERROR(execution_->Next(kBatchRows, batch));
    if (batch.rows.empty()) break;
    rows += batch.rows.count;
    if (query_->returns_rows) RETURN_IF_ERROR(sink.Add(batch));
    RETURN_IF_ERROR(session_.CheckInterrupt());
  }
  RETURN_IF_ERROR(execution_->Finish());
  if (query_->has_side_effects) RETURN_IF_ERROR(RunStatementChecks(session_));
  return query_->counts_changes ? execution_->rows_changed() : rows;
}

Status CheckMayWrite(SessionContext& session, std::string_view command) {
  if (command.empty() || !session.transaction().read_only()) [[likely]]
    return OkStatus();
  return SqlError(sqlstate::kReadOnlySqlTransaction, "cannot execute ", command,
                  " in a read-only transaction");
}

}  // namespace tenon
