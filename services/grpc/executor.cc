// Requests as calls on a session. The results are built in executor_results.cc.
#include "services/grpc/executor.h"

#include <utility>

#include "services/grpc/errors.h"

namespace tenon::rpc {
namespace {

constexpr size_t kMaxRequestIdBytes = 256;

Status CheckRequestId(const std::string& id) {
  if (id.size() <= kMaxRequestIdBytes) return OkStatus();
  return SqlError(sqlstate::kInvalidParameterValue, "request_id is longer than ",
                  kMaxRequestIdBytes, " bytes");
}

}  // namespace

Status Outlet::RequestCopyData() {
  return SqlError(sqlstate::kInvalidParameterValue, "COPY FROM STDIN has no data")
      .Hint("Set copy_data in the request, or stream it in a Session.");
}

StatusOr<std::unique_ptr<Executor>> Executor::Connect(Database& database, Login login,
                                                      std::function<void()> on_end) {
  std::unique_ptr<Executor> executor(new Executor(std::move(login), std::move(on_end)));
  ASSIGN_OR_RETURN(executor->session_, database.Connect(executor->login_, *executor));
  return executor;
}

Status Executor::Execute(const v1::ExecuteRequest& request, Outlet& outlet) {
  request_ = &request;
  outlet_ = &outlet;
  result_ = nullptr;
  unsent_bytes_ = 0;
  copy_data_used_ = false;
  Status status = RunRequest(request);
  if (!status.ok()) session_->Fail();
  outlet_ = nullptr;
  return status;
}

Status Executor::RunRequest(const v1::ExecuteRequest& request) {
  RETURN_IF_ERROR(CheckRequestId(request.request_id()));
  RETURN_IF_ERROR(CheckKnownFields(request));
  RETURN_IF_ERROR(ApplyOptions(request));
  statement_index_ = 0;
  RETURN_IF_ERROR(RunStatement(request.sql(), request.parameters(), request.parameter_sets(),
                               request.statements().empty()));
  for (const v1::Statement& statement : request.statements()) {
    ++*statement_index_;
    RETURN_IF_ERROR(CheckKnownFields(statement));
    RETURN_IF_ERROR(
        RunStatement(statement.sql(), statement.parameters(), statement.parameter_sets(), false));
  }
  if (!request.statements().empty()) statement_index_.reset();
  RETURN_IF_ERROR(session_->Sync());
  statement_index_.reset();
  return OkStatus();
}

v1::Error Executor::TakeError(const Status& error, std::string_view request_id) {
  v1::Error message = ErrorOf(error, request_id);
  message.set_position(session_->error_position());
  if (const auto index = std::exchange(statement_index_, {})) message.set_statement_index(*index);
  if (const auto index = std::exchange(set_index_, {})) message.set_parameter_set_index(*index);
  return message;
}

Status Executor::ApplyOptions(const v1::ExecuteRequest& request) {
  if (!v1::Isolation_IsValid(request.isolation()) || !v1::Encoding_IsValid(request.encoding())) {
    return NotSupported("this isolation or encoding");
  }
  if (request.isolation() != v1::ISOLATION_DEFAULT) {
    const bool repeatable = request.isolation() == v1::ISOLATION_REPEATABLE_READ;
    RETURN_IF_ERROR(session_->Set("transaction_isolation",
                                  repeatable ? "repeatable read" : "read committed", true));
  }
  if (request.read_only()) RETURN_IF_ERROR(session_->Set("transaction_read_only", "on", true));
  return ApplySettings(request.settings());
}

Status Executor::ApplySettings(const google::protobuf::Map<std::string, std::string>& settings) {
  for (const auto& [name, value] : settings) RETURN_IF_ERROR(session_->Set(name, value, true));
  return OkStatus();
}

Status Executor::RunStatement(const std::string& sql, const ValueList& parameters,
                              const google::protobuf::RepeatedPtrField<v1::Row>& sets,
                              bool is_whole_request) {
  if (sets.empty())
    return parameters.empty() ? session_->Execute(sql, is_whole_request) : RunWith(sql, parameters);
  if (!parameters.empty()) {
    return SqlError(sqlstate::kInvalidParameterValue,
                    "a statement has both parameters and parameter_sets");
  }
  set_index_ = 0;
  for (const v1::Row& set : sets) {
    RETURN_IF_ERROR(RunWith(sql, set.values()));
    ++*set_index_;
  }
  set_index_.reset();
  return OkStatus();
}

Status Executor::RunWith(const std::string& sql, const ValueList& parameters) {
  RETURN_IF_ERROR(parameters_.Assign(parameters, *session_));
  if (!repeats_statement() || parameters_.types() != prepared_types_) {
    RETURN_IF_ERROR(session_->Prepare("", sql, parameters_.types()));
    prepared_types_ = parameters_.types();
  }
  RETURN_IF_ERROR(session_->Bind("", "", parameters_.arguments(), {}));
  RETURN_IF_ERROR(session_->Run("", 0).status());
  return Account(0);
}

Status Executor::Describe(const v1::DescribeRequest& request, v1::DescribeResponse& response) {
  RETURN_IF_ERROR(CheckRequestId(request.request_id()));
  RETURN_IF_ERROR(CheckKnownFields(request));
  RETURN_IF_ERROR(ApplySettings(request.settings()));
  response.set_request_id(request.request_id());
  RETURN_IF_ERROR(session_->Prepare("", request.sql(), {}));
  ASSIGN_OR_RETURN(const Description description, session_->DescribeStatement(""));
  for (const Oid type : description.parameter_types) {
    const std::string name = Cat('$', response.parameters_size() + 1);
    DescribeColumn(name, {type}, *response.add_parameters());
  }
  for (const ResultField& field : description.fields)
    DescribeColumn(field.name, field.type, *response.add_columns());
  return session_->Sync();
}

void Executor::DescribeColumn(std::string name, TypeRef type, v1::Column& column) {
  column.set_name(std::move(name));
  column.set_type(session_->TypeName(type));
  column.set_type_oid(type.oid);
}

Status Executor::StartCopyIn(bool /*binary*/, size_t /*column_count*/) {
  if (!request_->has_copy_data()) {
    result_ = nullptr;
    unsent_bytes_ = 0;
    return outlet_->RequestCopyData();
  }
  if (!copy_data_used_) return OkStatus();
  return SqlError(sqlstate::kInvalidParameterValue, "copy_data serves only one COPY");
}

StatusOr<std::optional<std::string_view>> Executor::ReadCopyData() {
  if (!request_->has_copy_data()) return outlet_->ReadCopyData();
  if (std::exchange(copy_data_used_, true)) return std::nullopt;
  return request_->copy_data();
}

void Executor::SessionEnded() {
  if (on_end_) on_end_();
}

}  // namespace tenon::rpc
