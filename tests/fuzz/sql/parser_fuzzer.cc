// Any valid text must parse, or fail with a client's error that points into the text.
#include <string_view>

#include "core/base/utf8.h"
#include "core/sql/parse/parser.h"

namespace tenon {
namespace {

void CheckOutcome(const Status& outcome, std::string_view sql) {
  if (outcome.ok()) return;
  const Report report = ReportOf(outcome);
  TENON_CHECK(report.sqlstate != sqlstate::kInternalError);
  TENON_CHECK(report.offset <= static_cast<int>(sql.size()));
  TENON_CHECK(IsValidText(report.message));
}

}  // namespace
}  // namespace tenon

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view sql(data, size);
  if (!tenon::IsValidText(sql)) return 0;
  tenon::CheckOutcome(tenon::ParseSql(sql).status(), sql);
  tenon::CheckOutcome(tenon::ParseExpression(sql).status(), sql);
  tenon::CheckOutcome(tenon::ParseTypeName(sql).status(), sql);
  return 0;
}
