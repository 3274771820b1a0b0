#include "plugins/pgstats/relation_reports.h"

#include <algorithm>

#include "plugins/pgstats/host_lists.h"

namespace tenon::pgstats {

tenon_status ReportRelations(tenon_session* session, bool everywhere,
                             std::vector<RelationReport>& reports) {
  const SharedTable<RelationTotals>& totals = Totals::Shared().relations;
  const auto add = [&](const tenon_relation_info& info) {
    // A partitioned index is only the name of its parts.
    if (info.oid != info.table && (info.flags & TENON_RELATION_PARTITIONED) != 0) return;
    reports.push_back({info.oid, info.table, info.database, info.schema, info.name, info.table_name,
                       totals.Find({info.oid})});
  };
  TENON_TRY(ForEach(host->monitor->list_relations, session, add));
  if (everywhere) {
    const Oid own_database = IdentityOf(session).database;
    for (const OidKey key : totals.Keys()) {
      if (totals.Find(key).database != own_database)
        TENON_TRY(IfRelationExists(session, key.oid, add));
    }
  }
  std::sort(reports.begin(), reports.end(),
            [](const RelationReport& a, const RelationReport& b) { return a.oid < b.oid; });
  for (const RelationReport& index : reports) {
    if (!index.is_index()) continue;
    const auto table =
        std::lower_bound(reports.begin(), reports.end(), index.table,
                         [](const RelationReport& report, Oid oid) { return report.oid < oid; });
    if (table == reports.end() || table->oid != index.table) continue;
    if (!table->of_indexes) table->of_indexes = RelationTotals{};
    table->of_indexes->AddReads(index.own);
  }
  return TENON_OK;
}

}  // namespace tenon::pgstats
