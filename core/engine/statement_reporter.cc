#include "core/engine/statement_reporter.h"

#include <algorithm>
#include <string>

#include "core/catalog/catalog_view.h"
#include "core/engine/session.h"

namespace tenon {

void StatementReporter::ReportSuccess(std::string_view sql, StatementDigest* kept, uint64_t rows) {
  tenon_statement statement{.text = Slice(sql),
                            .rows = rows,
                            .start_time = session_.statement_time(),
                            .duration_nanoseconds = (clock_.Now() - started_).count()};
  if (kept == nullptr) return Report(TENON_STATEMENTS_THAT_SUCCEED, DigestOf(sql), statement);
  if (kept->fingerprint == 0) [[unlikely]]
    *kept = DigestOf(sql);
  Report(TENON_STATEMENTS_THAT_SUCCEED, *kept, statement);
}

void StatementReporter::Failed(std::string_view sql, const Status& error, bool begun) {
  if (!begun) observers_.CatchUp();
  if (!observers_.wants(TENON_STATEMENTS_THAT_FAIL)) return;
  const std::string sqlstate = ReportOf(error).sqlstate;
  const int64_t now = CurrentTimestamp();
  const int64_t start = begun ? std::min(session_.statement_time(), now) : now;
  sql = sql.substr(0, kMaxSqlBytes);
  tenon_statement statement{.text = Slice(sql),
                            .sqlstate = sqlstate.c_str(),
                            .start_time = start,
                            .duration_nanoseconds = (now - start) * 1000};
  Report(TENON_STATEMENTS_THAT_FAIL, DigestOf(sql), statement);
}

void StatementReporter::Report(uint32_t outcome, const StatementDigest& digest,
                               tenon_statement& statement) {
  statement.size = sizeof statement;
  statement.role = session_.catalog().role();
  statement.normalized_text = Slice(digest.normalized_text);
  statement.fingerprint = digest.fingerprint;
  if (!digest.needs_masking) [[likely]]
    return observers_.StatementEnded(outcome, statement);
  const std::string masked = MaskPasswords(View(statement.text));
  statement.text = Slice(masked);
  observers_.StatementEnded(outcome, statement);
}

}  // namespace tenon
