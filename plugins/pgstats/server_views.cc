// The databases, the log, the buffer pool, shared memory and the plugins.
#include <map>

#include "plugins/pgstats/host_lists.h"
#include "plugins/pgstats/totals.h"
#include "plugins/pgstats/views.h"

namespace tenon::pgstats {
namespace {

tenon_status FillDatabases(tenon_session* session, ViewRows& rows) {
  std::map<Oid, int32_t> connected;
  TENON_TRY(ForEach(host->monitor->list_sessions, session,
                    [&](const tenon_session_info& client) { ++connected[client.database]; }));
  return ForEach(host->monitor->list_databases, session, [&](const tenon_object_info& database) {
    const DatabaseTotals totals = Totals::Shared().databases.Find({database.oid});
    rows.Add(database.oid, database.name, connected[database.oid], totals.commits, totals.rollbacks,
             totals.pages_read, Hits(totals.pages_visited, totals.pages_read), totals.rows_read,
             totals.rows_fetched, totals.rows_inserted, totals.rows_updated, totals.rows_deleted,
             totals.deadlocks, totals.sessions, UnlessZero(totals.reset_time));
  });
}

tenon_status FillWal(tenon_session* session, ViewRows& rows) {
  const ServerTotals totals = Totals::Shared().Server(session);
  rows.Add(totals.wal_records, totals.wal_page_images, totals.wal_bytes, totals.wal_syncs,
           UnlessZero(totals.wal_reset_time));
  return TENON_OK;
}

tenon_status FillBufferPool(tenon_session* session, ViewRows& rows) {
  const tenon_server_figures figures = FiguresOf(session);
  const ServerTotals totals = Totals::Shared().Server(session);
  rows.Add(figures.pool_pages, figures.cached_pages, figures.dirty_pages, totals.page_reads,
           totals.page_writes, totals.evictions, totals.checkpoints,
           UnlessZero(totals.pool_reset_time));
  return TENON_OK;
}

tenon_status FillSegments(tenon_session* session, ViewRows& rows) {
  return ForEach(host->monitor->list_segments, session, [&](const tenon_segment_info& segment) {
    rows.Add(segment.name, segment.bytes, segment.resident_bytes);
  });
}

tenon_status FillPlugins(tenon_session* session, ViewRows& rows) {
  return ForEach(host->monitor->list_plugins, session, [&](const tenon_plugin_info& plugin) {
    rows.Add(plugin.name, plugin.version, static_cast<int32_t>(plugin.abi_version), plugin.file,
             plugin.description);
  });
}

constexpr TableRow kViews[] = {
    DefineView<FillDatabases>(
        "pg_stat_database",
        "() -> table(datid oid, datname name, numbackends int4, xact_commit int8, "
        "xact_rollback int8, blks_read int8, blks_hit int8, tup_returned int8, tup_fetched int8, "
        "tup_inserted int8, tup_updated int8, tup_deleted int8, deadlocks int8, sessions int8, "
        "stats_reset timestamptz)"),
    DefineView<FillWal>("pg_stat_wal",
                        "() -> table(wal_records int8, wal_fpi int8, wal_bytes int8, "
                        "wal_sync int8, stats_reset timestamptz)"),
    DefineView<FillBufferPool>(
        "tenon_stat_buffer_pool",
        "() -> table(pages int8, cached_pages int8, dirty_pages int8, reads int8, writes int8, "
        "evictions int8, checkpoints int8, stats_reset timestamptz)"),
    DefineView<FillSegments>("tenon_stat_segments",
                             "() -> table(name text, bytes int8, resident_bytes int8)"),
    DefineView<FillPlugins>(
        "tenon_stat_plugins",
        "() -> table(name text, version text, abi_version int4, file text, description text)"),
};

}  // namespace

void RegisterServerViews(Registrar& registrar) { registrar.Add(kViews); }

}  // namespace tenon::pgstats
