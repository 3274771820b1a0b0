#include "core/base/status.h"

#include <cstdio>
#include <cstdlib>

#include "absl/strings/cord.h"

namespace tenon {
namespace {

struct PayloadField {
  const char* url;
  std::string Report::*member;
};

constexpr char kSqlStateUrl[] = "tenon/sqlstate";
constexpr char kOffsetUrl[] = "tenon/offset";
constexpr PayloadField kFields[] = {
    {kSqlStateUrl, &Report::sqlstate}, {"tenon/detail", &Report::detail},
    {"tenon/hint", &Report::hint},     {"tenon/context", &Report::context},
    {"tenon/schema", &Report::schema}, {"tenon/table", &Report::table},
    {"tenon/column", &Report::column}, {"tenon/constraint", &Report::constraint},
};

}  // namespace

SqlError&& SqlError::At(int offset) && {
  report_.offset = offset;
  return std::move(*this);
}

SqlError&& SqlError::Table(std::string_view schema, std::string_view table) && {
  report_.schema = schema;
  report_.table = table;
  return std::move(*this);
}

SqlError&& SqlError::Column(std::string_view name) && {
  report_.column = name;
  return std::move(*this);
}

SqlError&& SqlError::Constraint(std::string_view name) && {
  report_.constraint = name;
  return std::move(*this);
}

SqlError::operator Status() const {
  Status status(absl::StatusCode::kUnknown, report_.message);
  for (const PayloadField& field : kFields) {
    const std::string& value = report_.*field.member;
    if (!value.empty()) status.SetPayload(field.url, absl::Cord(value));
  }
  if (report_.offset >= 0) status.SetPayload(kOffsetUrl, absl::Cord(Cat(report_.offset)));
  return status;
}

Report ReportOf(const Status& error) {
  Report report;
  report.sqlstate = sqlstate::kInternalError;
  report.message = std::string(error.message());
  for (const PayloadField& field : kFields) {
    if (auto value = error.GetPayload(field.url)) report.*field.member = std::string(*value);
  }
  if (auto offset = error.GetPayload(kOffsetUrl)) report.offset = std::stoi(std::string(*offset));
  return report;
}

bool HasSqlState(const Status& status, std::string_view sqlstate) {
  const auto found = status.GetPayload(kSqlStateUrl);
  return found && std::string(*found) == sqlstate;
}

Status WithOffset(Status status, int offset) {
  if (!status.ok() && offset >= 0 && !status.GetPayload(kOffsetUrl)) {
    status.SetPayload(kOffsetUrl, absl::Cord(Cat(offset)));
  }
  return status;
}

Status WithContext(Status status, std::string_view context) {
  if (status.ok()) return status;
  Report report = ReportOf(status);
  Append(report.context, report.context.empty() ? "" : "\n", context);
  return SqlError(std::move(report));
}

SqlError NotSupported(std::string_view feature) {
  return SqlError(sqlstate::kFeatureNotSupported, feature, " is not supported");
}

void Panic(std::string_view reason) {
  std::fprintf(stderr, "tenon: fatal: %.*s\n", static_cast<int>(reason.size()), reason.data());
  std::abort();
}

}  // namespace tenon
