#include "services/grpc/errors.h"

#include <google/protobuf/stubs/common.h>

namespace tenon::rpc {
namespace {

constexpr size_t kMaxFieldBytes = 600;

struct CodeRule {
  std::string_view sqlstate_prefix;
  grpc::StatusCode code;
  bool retryable = false;
};

// The first that matches applies.
constexpr CodeRule kCodeRules[] = {
    {"0A", grpc::UNIMPLEMENTED},
    {"08P01", grpc::INVALID_ARGUMENT},
    {"08", grpc::UNAVAILABLE},
    {"21", grpc::INVALID_ARGUMENT},
    {"22", grpc::INVALID_ARGUMENT},
    {"23505", grpc::ALREADY_EXISTS},
    {"25P03", grpc::DEADLINE_EXCEEDED},
    {"25P04", grpc::DEADLINE_EXCEEDED},
    {"26", grpc::NOT_FOUND},
    {"28", grpc::UNAUTHENTICATED},
    {"34", grpc::NOT_FOUND},
    {"3D", grpc::NOT_FOUND},
    {"3F", grpc::NOT_FOUND},
    {"40001", grpc::ABORTED, true},
    {"40P01", grpc::ABORTED, true},
    {"40", grpc::UNKNOWN},
    {"42501", grpc::PERMISSION_DENIED},
    {"42704", grpc::NOT_FOUND},
    {"42P01", grpc::NOT_FOUND},
    {"42710", grpc::ALREADY_EXISTS},
    {"42P04", grpc::ALREADY_EXISTS},
    {"42P06", grpc::ALREADY_EXISTS},
    {"42P07", grpc::ALREADY_EXISTS},
    {"42", grpc::INVALID_ARGUMENT},
    {"53300", grpc::RESOURCE_EXHAUSTED, true},
    {"53", grpc::RESOURCE_EXHAUSTED},
    {"54", grpc::RESOURCE_EXHAUSTED},
    {"55P03", grpc::ABORTED, true},
    {"57014", grpc::CANCELLED},
    {"57", grpc::UNAVAILABLE, true},
    {"58P01", grpc::NOT_FOUND},
    {"58", grpc::INTERNAL},
    {"XX000", grpc::INTERNAL},
    {"XX", grpc::DATA_LOSS},
};

CodeRule RuleFor(std::string_view sqlstate) {
  for (const CodeRule& rule : kCodeRules) {
    if (sqlstate.starts_with(rule.sqlstate_prefix)) return rule;
  }
  return {sqlstate, grpc::FAILED_PRECONDITION};
}

}  // namespace

std::string Abridged(std::string_view text, size_t max_bytes) {
  const std::string_view start = text.substr(0, max_bytes);
  const size_t valid =
      google::protobuf::internal::UTF8SpnStructurallyValid({start.data(), start.size()});
  return Cat(text.substr(0, valid), valid < text.size() ? "..." : "");
}

v1::Error ErrorOf(const Status& error, std::string_view request_id) {
  const Report report = ReportOf(error);
  v1::Error message;
  message.set_sqlstate(report.sqlstate);
  message.set_message(Abridged(report.message, kMaxFieldBytes));
  message.set_detail(Abridged(report.detail, kMaxFieldBytes));
  message.set_hint(Abridged(report.hint, kMaxFieldBytes));
  message.set_context(Abridged(report.context, kMaxFieldBytes));
  message.set_retryable(RuleFor(report.sqlstate).retryable);
  message.set_schema(report.schema);
  message.set_table(report.table);
  message.set_column(report.column);
  message.set_constraint(report.constraint);
  message.set_request_id(Abridged(request_id, kMaxFieldBytes));
  return message;
}

Status CheckKnownFields(const google::protobuf::Message& message) {
  const auto& unknown = message.GetReflection()->GetUnknownFields(message);
  if (unknown.empty()) return OkStatus();
  return NotSupported(Cat("field ", unknown.field(0).number(), " of ", message.GetTypeName()));
}

grpc::Status CallStatus(const Status& status, std::string_view request_id) {
  return status.ok() ? grpc::Status::OK : CallStatus(ErrorOf(status, request_id));
}

grpc::Status CallStatus(const v1::Error& error) {
  const grpc::StatusCode code = RuleFor(error.sqlstate()).code;
  v1::ErrorStatus details;
  details.set_code(code);
  details.set_message(Cat(error.message(), " (SQLSTATE ", error.sqlstate(), ')'));
  details.add_details()->PackFrom(error);
  return {code, details.message(), details.SerializeAsString()};
}

}  // namespace tenon::rpc
