// What has been done to each table and index.
#include "plugins/pgstats/host_lists.h"
#include "plugins/pgstats/relation_reports.h"
#include "plugins/pgstats/views.h"

namespace tenon::pgstats {
namespace {

template <bool kOfIndexes, void (*kAdd)(tenon_session*, const RelationReport&, ViewRows&)>
tenon_status Fill(tenon_session* session, ViewRows& rows) {
  std::vector<RelationReport> reports;
  TENON_TRY(ReportRelations(session, /*everywhere=*/false, reports));
  for (const RelationReport& report : reports) {
    if (report.is_index() == kOfIndexes) kAdd(session, report, rows);
  }
  return TENON_OK;
}

void AddTable(tenon_session* session, const RelationReport& table, ViewRows& rows) {
  const RelationTotals& own = table.own;
  const bool indexed = table.of_indexes.has_value();
  const RelationTotals indexes = table.of_indexes.value_or(RelationTotals{});
  const tenon_table_estimates estimates = EstimatesOf(session, table.oid);
  rows.Add(table.oid, table.schema, table.name, own.scans, UnlessZero(own.last_scan_time),
           own.rows_read, If(indexed, indexes.scans), UnlessZero(indexes.last_scan_time),
           If(indexed, indexes.rows_fetched), own.rows_inserted, own.rows_updated, own.rows_deleted,
           own.rows_updated_in_page, estimates.live_rows, estimates.dead_rows,
           estimates.changes_since_analyze, estimates.inserts_since_vacuum,
           UnlessZero(own.vacuums[0].last_time), UnlessZero(own.vacuums[1].last_time),
           UnlessZero(own.analyses[0].last_time), UnlessZero(own.analyses[1].last_time),
           own.vacuums[0].count, own.vacuums[1].count, own.analyses[0].count,
           own.analyses[1].count);
}

void AddIndex(tenon_session*, const RelationReport& index, ViewRows& rows) {
  rows.Add(index.table, index.oid, index.schema, index.table_name, index.name, index.own.scans,
           UnlessZero(index.own.last_scan_time), index.own.rows_read, index.own.rows_fetched);
}

void AddTablePages(tenon_session*, const RelationReport& table, ViewRows& rows) {
  const bool indexed = table.of_indexes.has_value();
  const RelationTotals indexes = table.of_indexes.value_or(RelationTotals{});
  rows.Add(table.oid, table.schema, table.name, table.own.pages_read,
           Hits(table.own.pages_visited + indexes.rows_fetched, table.own.pages_read),
           If(indexed, indexes.pages_read),
           If(indexed, Hits(indexes.pages_visited, indexes.pages_read)));
}

void AddIndexPages(tenon_session*, const RelationReport& index, ViewRows& rows) {
  rows.Add(index.table, index.oid, index.schema, index.table_name, index.name, index.own.pages_read,
           Hits(index.own.pages_visited, index.own.pages_read));
}

constexpr TableRow kViews[] = {
    DefineView<Fill<false, AddTable>>(
        "pg_stat_user_tables",
        "() -> table(relid oid, schemaname name, relname name, seq_scan int8, "
        "last_seq_scan timestamptz, seq_tup_read int8, idx_scan int8, last_idx_scan timestamptz, "
        "idx_tup_fetch int8, n_tup_ins int8, n_tup_upd int8, n_tup_del int8, n_tup_hot_upd int8, "
        "n_live_tup int8, n_dead_tup int8, n_mod_since_analyze int8, n_ins_since_vacuum int8, "
        "last_vacuum timestamptz, last_autovacuum timestamptz, last_analyze timestamptz, "
        "last_autoanalyze timestamptz, vacuum_count int8, autovacuum_count int8, "
        "analyze_count int8, autoanalyze_count int8)"),
    DefineView<Fill<true, AddIndex>>(
        "pg_stat_user_indexes",
        "() -> table(relid oid, indexrelid oid, schemaname name, relname name, indexrelname name, "
        "idx_scan int8, last_idx_scan timestamptz, idx_tup_read int8, idx_tup_fetch int8)"),
    DefineView<Fill<false, AddTablePages>>(
        "pg_statio_user_tables",
        "() -> table(relid oid, schemaname name, relname name, heap_blks_read int8, "
        "heap_blks_hit int8, idx_blks_read int8, idx_blks_hit int8)"),
    DefineView<Fill<true, AddIndexPages>>(
        "pg_statio_user_indexes",
        "() -> table(relid oid, indexrelid oid, schemaname name, relname name, indexrelname name, "
        "idx_blks_read int8, idx_blks_hit int8)"),
};

}  // namespace

void RegisterRelationViews(Registrar& registrar) { registrar.Add(kViews); }

}  // namespace tenon::pgstats
