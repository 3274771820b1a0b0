// How often each statement has run, and how long it took.
#include "plugins/pgstats/host_lists.h"
#include "plugins/pgstats/totals.h"
#include "plugins/pgstats/views.h"

namespace tenon::pgstats {
namespace {

double Milliseconds(double nanoseconds) { return nanoseconds / 1e6; }

tenon_status FillStatements(tenon_session* session, ViewRows& rows) {
  const tenon_identity viewer = IdentityOf(session);
  const SharedTable<StatementTotals>& statements = Totals::Shared().statements;
  for (const StatementKey& key : statements.Keys()) {
    const StatementTotals entry = statements.Find(key);
    const Latencies& times = entry.latencies;
    if (times.count == 0) continue;
    const bool shown = MaySee(viewer, key.role);
    rows.Add(key.role, key.database, true, If(shown, key.fingerprint),
             shown ? entry.text() : kHiddenText, times.count, Milliseconds(times.sum),
             Milliseconds(static_cast<double>(times.least)),
             Milliseconds(static_cast<double>(times.greatest)), Milliseconds(times.Mean()),
             Milliseconds(times.StandardDeviation()), Milliseconds(times.Percentile(0.5)),
             Milliseconds(times.Percentile(0.95)), Milliseconds(times.Percentile(0.99)), entry.rows,
             entry.first_time);
  }
  return TENON_OK;
}

tenon_status FillInfo(tenon_session* session, ViewRows& rows) {
  const ServerTotals totals = Totals::Shared().Server(session);
  rows.Add(totals.statement_evictions, UnlessZero(totals.statements_reset_time));
  return TENON_OK;
}

constexpr TableRow kViews[] = {
    DefineView<FillStatements>(
        "pg_stat_statements",
        "() -> table(userid oid, dbid oid, toplevel bool, queryid int8, query text, calls int8, "
        "total_exec_time float8, min_exec_time float8, max_exec_time float8, "
        "mean_exec_time float8, stddev_exec_time float8, p50_exec_time float8, "
        "p95_exec_time float8, p99_exec_time float8, rows int8, stats_since timestamptz)"),
    DefineView<FillInfo>("pg_stat_statements_info",
                         "() -> table(dealloc int8, stats_reset timestamptz)"),
};

}  // namespace

void RegisterStatementViews(Registrar& registrar) { registrar.Add(kViews); }

}  // namespace tenon::pgstats
