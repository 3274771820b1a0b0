#include "plugins/pgstats/metrics.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/pgstats/collector.h"
#include "plugins/pgstats/host_lists.h"
#include "plugins/pgstats/relation_reports.h"
#include "plugins/pgstats/totals.h"

namespace tenon::pgstats {
namespace {

using Labels = std::vector<tenon_label>;

// One number about each of some subjects. Tables of these are in the order of their names, so that
// a page which is full spares the work of the rest.
template <typename Subject>
struct Metric {
  const char* name;
  const char* help;
  double (*value)(const Subject&);
};

// Reports `metrics` for each subject that `load` gives, unless none of them is wanted. A Subject
// has `Labels labels() const`.
template <typename Subject, size_t kCount, typename Load>
tenon_status Report(tenon_metric_sink* sink, const Metric<Subject> (&metrics)[kCount], Load load) {
  const auto is_wanted = [&](const Metric<Subject>& metric) {
    return host->monitor->wants_metric(sink, metric.name) != 0;
  };
  if (std::none_of(metrics, metrics + kCount, is_wanted)) return TENON_OK;
  std::vector<Subject> subjects;
  TENON_TRY(load(subjects));
  for (const Metric<Subject>& metric : metrics) {
    if (!is_wanted(metric)) continue;
    const bool is_counter = std::string_view(metric.name).ends_with("_total");
    const tenon_metric family{sizeof family, is_counter ? TENON_METRIC_COUNTER : TENON_METRIC_GAUGE,
                              metric.name, metric.help};
    for (const Subject& subject : subjects) {
      const Labels labels = subject.labels();
      TENON_TRY(host->monitor->report_metric(sink, &family, labels.data(),
                                             static_cast<uint32_t>(labels.size()),
                                             metric.value(subject)));
    }
  }
  return TENON_OK;
}

template <typename Subject, auto kField>
double Field(const Subject& subject) {
  return static_cast<double>(subject.*kField);
}

struct Database : DatabaseTotals {
  Labels labels() const { return {{"database", name.c_str()}}; }
  std::string name;
};

constexpr Metric<Database> kDatabaseMetrics[] = {
    {"tenon_database_commits_total", "Transactions that committed.",
     Field<Database, &Database::commits>},
    {"tenon_database_deadlocks_total", "Statements that a deadlock ended.",
     Field<Database, &Database::deadlocks>},
    {"tenon_database_page_hits_total", "Pages that scans found in the buffer pool.",
     [](const Database& d) { return static_cast<double>(Hits(d.pages_visited, d.pages_read)); }},
    {"tenon_database_page_reads_total", "Pages read from disk.",
     Field<Database, &Database::pages_read>},
    {"tenon_database_rollbacks_total", "Transactions that rolled back.",
     Field<Database, &Database::rollbacks>},
    {"tenon_database_rows_deleted_total", "Rows deleted.",
     Field<Database, &Database::rows_deleted>},
    {"tenon_database_rows_fetched_total", "Rows fetched through indexes.",
     Field<Database, &Database::rows_fetched>},
    {"tenon_database_rows_inserted_total", "Rows inserted.",
     Field<Database, &Database::rows_inserted>},
    {"tenon_database_rows_read_total", "Rows and index entries that scans returned.",
     Field<Database, &Database::rows_read>},
    {"tenon_database_rows_updated_total", "Rows updated.",
     Field<Database, &Database::rows_updated>},
    {"tenon_database_sessions_total", "Sessions that were opened.",
     Field<Database, &Database::sessions>},
};

tenon_status LoadDatabases(tenon_session* session, std::vector<Database>& databases) {
  return ForEach(host->monitor->list_databases, session, [&](const tenon_object_info& info) {
    databases.push_back({Totals::Shared().databases.Find({info.oid}), info.name});
  });
}

struct Relation : RelationReport {
  Labels labels() const {
    Labels all = {
        {"database", database.c_str()}, {"schema", schema.c_str()}, {"table", table_name.c_str()}};
    if (is_index()) all.push_back({"index", name.c_str()});
    return all;
  }
  tenon_session* session;
};

template <auto kField>
double Own(const Relation& relation) {
  return static_cast<double>(relation.own.*kField);
}

template <auto kField>
double Estimate(const Relation& table) {
  return static_cast<double>(EstimatesOf(table.session, table.oid).*kField);
}

constexpr Metric<Relation> kIndexMetrics[] = {
    {"tenon_index_entries_read_total", "Entries that scans of the index returned.",
     Own<&RelationTotals::rows_read>},
    {"tenon_index_page_reads_total", "Pages of the index read from disk.",
     Own<&RelationTotals::pages_read>},
    {"tenon_index_rows_fetched_total", "Rows fetched through the index.",
     Own<&RelationTotals::rows_fetched>},
    {"tenon_index_scans_total", "Scans and probes of the index.", Own<&RelationTotals::scans>},
};

constexpr Metric<Relation> kTableMetrics[] = {
    {"tenon_table_dead_rows", "Row versions that await vacuum, estimated.",
     Estimate<&tenon_table_estimates::dead_rows>},
    {"tenon_table_live_rows", "Rows of the table, estimated.",
     Estimate<&tenon_table_estimates::live_rows>},
    {"tenon_table_page_reads_total", "Pages of the table read from disk.",
     Own<&RelationTotals::pages_read>},
    {"tenon_table_rows_deleted_total", "Rows deleted.", Own<&RelationTotals::rows_deleted>},
    {"tenon_table_rows_inserted_total", "Rows inserted.", Own<&RelationTotals::rows_inserted>},
    {"tenon_table_rows_read_total", "Rows that sequential scans returned.",
     Own<&RelationTotals::rows_read>},
    {"tenon_table_rows_updated_in_page_total", "Updates that needed no new index entry.",
     Own<&RelationTotals::rows_updated_in_page>},
    {"tenon_table_rows_updated_total", "Rows updated.", Own<&RelationTotals::rows_updated>},
    {"tenon_table_scans_total", "Sequential scans of the table.", Own<&RelationTotals::scans>},
};

// Only a superuser learns the names of tables in other databases.
tenon_status LoadRelations(tenon_session* session, bool indexes, std::vector<Relation>& relations) {
  std::vector<RelationReport> reports;
  TENON_TRY(ReportRelations(session, IdentityOf(session).is_superuser != 0, reports));
  for (RelationReport& report : reports) {
    if (report.is_index() == indexes) relations.push_back({std::move(report), session});
  }
  return TENON_OK;
}

struct Statement {
  Labels labels() const {
    return {{"database", database.c_str()},
            {"role", role.c_str()},
            {"queryid", query_id.c_str()},
            {"query", text.c_str()}};
  }
  std::string database;
  std::string role;
  std::string query_id;
  std::string text;
  uint64_t calls;
  uint64_t rows;
  double seconds;
  double p50_seconds;
  double p95_seconds;
  double p99_seconds;
};

constexpr Metric<Statement> kStatementMetrics[] = {
    {"tenon_statement_calls_total", "Times that the statement succeeded.",
     Field<Statement, &Statement::calls>},
    {"tenon_statement_p50_seconds", "The median duration of the statement.",
     Field<Statement, &Statement::p50_seconds>},
    {"tenon_statement_p95_seconds", "The duration that 95% of its calls did not exceed.",
     Field<Statement, &Statement::p95_seconds>},
    {"tenon_statement_p99_seconds", "The duration that 99% of its calls did not exceed.",
     Field<Statement, &Statement::p99_seconds>},
    {"tenon_statement_rows_total", "Rows that the statement returned or changed.",
     Field<Statement, &Statement::rows>},
    {"tenon_statement_seconds_total", "Time spent in the statement.",
     Field<Statement, &Statement::seconds>},
};

tenon_status LoadStatements(tenon_session* session, std::vector<Statement>& statements) {
  constexpr double kSecond = 1e9;
  const tenon_identity viewer = IdentityOf(session);
  Names names;
  TENON_TRY(names.Load(session));
  const SharedTable<StatementTotals>& totals = Totals::Shared().statements;
  for (const StatementKey& key : totals.Keys()) {
    if (!MaySee(viewer, key.role) || !names.databases.contains(key.database) ||
        !names.roles.contains(key.role)) {
      continue;
    }
    const StatementTotals entry = totals.Find(key);
    const Latencies& times = entry.latencies;
    if (times.count == 0) continue;
    statements.push_back({names.databases[key.database], names.roles[key.role],
                          std::to_string(static_cast<int64_t>(key.fingerprint)),
                          std::string(entry.text()), times.count, entry.rows, times.sum / kSecond,
                          times.Percentile(0.5) / kSecond, times.Percentile(0.95) / kSecond,
                          times.Percentile(0.99) / kSecond});
  }
  return TENON_OK;
}

// How many there are of something, for each value of one label.
struct Tally {
  Labels labels() const { return {{label, value.c_str()}}; }
  const char* label;
  std::string value;
  uint64_t count;
};

// `value_of` gives an item's value of the label. Those of `always` are reported even as 0.
template <typename List, typename ValueOf>
tenon_status ReportTally(tenon_session* session, tenon_metric_sink* sink, const char* name,
                         const char* help, const char* label,
                         const std::vector<const char*>& always, List list, ValueOf value_of) {
  const Metric<Tally> metrics[] = {{name, help, Field<Tally, &Tally::count>}};
  return Report(sink, metrics, [&](std::vector<Tally>& tallies) -> tenon_status {
    std::map<std::string, uint64_t> counts;
    for (const char* value : always) counts[value] = 0;
    TENON_TRY(ForEach(list, session, [&](const auto& item) { ++counts[value_of(item)]; }));
    for (const auto& [value, count] : counts) tallies.push_back({label, value, count});
    return TENON_OK;
  });
}

struct Plugin {
  Labels labels() const { return {{"plugin", name.c_str()}, {"version", version.c_str()}}; }
  std::string name;
  std::string version;
};

constexpr Metric<Plugin> kPluginMetrics[] = {
    {"tenon_plugin_info", "1 for each plugin that is loaded.", [](const Plugin&) { return 1.0; }},
};

struct Segment {
  Labels labels() const { return {{"segment", name.c_str()}}; }
  std::string name;
  uint64_t bytes;
  uint64_t resident_bytes;
};

constexpr Metric<Segment> kSegmentMetrics[] = {
    {"tenon_segment_bytes", "The size of a segment of shared memory.",
     Field<Segment, &Segment::bytes>},
    {"tenon_segment_resident_bytes", "The part of the segment that takes memory.",
     Field<Segment, &Segment::resident_bytes>},
};

tenon_status Collect(tenon_session* session, void* /*context*/, tenon_metric_sink* sink) noexcept
    try {
  const tenon_monitor_api& monitor = *host->monitor;
  Flush(session);
  TENON_TRY(ReportTally(
      session, sink, "tenon_activity_sessions", "Sessions, by what they are doing.", "state",
      {ActivityName(TENON_ACTIVITY_IDLE), ActivityName(TENON_ACTIVITY_ACTIVE),
       ActivityName(TENON_ACTIVITY_IN_TRANSACTION),
       ActivityName(TENON_ACTIVITY_IN_FAILED_TRANSACTION)},
      monitor.list_sessions, [](const auto& client) { return ActivityName(client.activity); }));
  TENON_TRY(Report(sink, kDatabaseMetrics, [&](auto& all) { return LoadDatabases(session, all); }));
  TENON_TRY(
      Report(sink, kIndexMetrics, [&](auto& all) { return LoadRelations(session, true, all); }));
  TENON_TRY(ReportTally(session, sink, "tenon_locks", "Locks that are held or awaited.", "state",
                        {"held", "awaited"}, monitor.list_locks,
                        [](const auto& lock) { return lock.granted != 0 ? "held" : "awaited"; }));
  TENON_TRY(Report(sink, kPluginMetrics, [&](std::vector<Plugin>& all) {
    return ForEach(monitor.list_plugins, session, [&](const tenon_plugin_info& plugin) {
      all.push_back({plugin.name, plugin.version});
    });
  }));
  TENON_TRY(Report(sink, kSegmentMetrics, [&](std::vector<Segment>& all) {
    return ForEach(monitor.list_segments, session, [&](const tenon_segment_info& segment) {
      all.push_back({segment.name, segment.bytes, segment.resident_bytes});
    });
  }));
  TENON_TRY(
      Report(sink, kStatementMetrics, [&](auto& all) { return LoadStatements(session, all); }));
  TENON_TRY(
      Report(sink, kTableMetrics, [&](auto& all) { return LoadRelations(session, false, all); }));
  return ReportTally(session, sink, "tenon_timers_armed", "Timers that are armed.", "timer", {},
                     monitor.list_timers, [](const auto& timer) { return timer.name; });
} catch (...) {
  return RaiseCurrentException(session);
}

}  // namespace

void RegisterMetrics(Registrar& registrar) {
  registrar.Check(host->monitor->add_metrics(registrar.handle(), Collect, nullptr));
}

}  // namespace tenon::pgstats
