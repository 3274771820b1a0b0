#include "plugins/pgstats/reports.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plugins/pgstats/collector.h"

namespace tenon::pgstats {
namespace {

struct RelationReport {
  bool is_index() const { return oid != table; }

  Oid oid;
  Oid table;
  std::string database;
  std::string schema;
  std::string name;
  std::string table_name;
  Counters own;
  std::optional<Counters> of_indexes;  // A table's, if it has any.
};

using Reports = std::map<Oid, RelationReport>;

void AddReport(void* reports, const tenon_relation_info* info) {
  static_cast<Reports*>(reports)->try_emplace(
      info->oid, RelationReport{info->oid, info->table, info->database, info->schema, info->name,
                                info->table_name, Shared().Find(info->oid)});
}

// The relations of the session's database; with `everywhere`, those of others that have counts too.
Reports ReportsOf(tenon_session* session, bool everywhere) {
  Flush(session);
  Reports reports;
  host->runtime->list_relations(session, AddReport, &reports);
  for (const Oid oid : everywhere ? Shared().Relations() : std::vector<Oid>()) {
    if (!reports.contains(oid)) host->runtime->find_relation(session, oid, AddReport, &reports);
  }
  for (const auto& [oid, report] : reports) {
    const auto table = reports.find(report.table);
    if (!report.is_index() || table == reports.end()) continue;
    if (!table->second.of_indexes) table->second.of_indexes.emplace();
    Accumulate(*table->second.of_indexes, report.own);
  }
  return reports;
}

std::optional<uint64_t> OfIndexes(const RelationReport& table, uint64_t Counters::*field) {
  return table.of_indexes ? std::optional((*table.of_indexes).*field) : std::nullopt;
}

void WriteTable(const RelationReport& table, OutputRow& row) {
  const Counters& own = table.own;
  row.SetAll(table.oid, table.schema, table.name, own.scans, own.rows_read,
             OfIndexes(table, &Counters::scans), OfIndexes(table, &Counters::rows_fetched),
             own.rows_inserted, own.rows_updated, own.rows_deleted, own.rows_updated_in_page);
}

void WriteIndex(const RelationReport& index, OutputRow& row) {
  row.SetAll(index.table, index.oid, index.schema, index.table_name, index.name, index.own.scans,
             index.own.rows_read, index.own.rows_fetched);
}

template <bool kOfIndexes, void (*kWrite)(const RelationReport&, OutputRow&)>
class RelationView {
 public:
  void Start(Call& call) {
    reports_ = ReportsOf(call.session(), false);
    next_ = reports_.begin();
  }

  bool Next(OutputRow& row) {
    while (next_ != reports_.end() && next_->second.is_index() != kOfIndexes) ++next_;
    if (next_ == reports_.end()) return false;
    kWrite(next_++->second, row);
    return true;
  }

 private:
  Reports reports_;
  Reports::const_iterator next_;
};

constexpr TableRow kViews[] = {
    {"pg_stat_user_tables",
     "() -> table(relid oid, schemaname name, relname name, seq_scan int8, seq_tup_read int8, "
     "idx_scan int8, "
     "idx_tup_fetch int8, n_tup_ins int8, n_tup_upd int8, n_tup_del int8, n_tup_hot_upd int8)",
     kVirtualTable | kVolatile, TableFunction<RelationView<false, WriteTable>>},
    {"pg_stat_user_indexes",
     "() -> table(relid oid, indexrelid oid, schemaname name, relname name, indexrelname name, "
     "idx_scan int8, "
     "idx_tup_read int8, idx_tup_fetch int8)",
     kVirtualTable | kVolatile, TableFunction<RelationView<true, WriteIndex>>},
};

uint8_t FlushNow(Call& call) {
  Flush(call.session());
  return 0;
}

constexpr ScalarRow kFunctions[] = {
    {"pg_stat_force_next_flush", "() -> void", kVolatile, Kernel<FlushNow>},
};

struct MetricRow {
  const char* name;
  bool of_indexes;
  uint64_t Counters::*field;
};

constexpr MetricRow kMetrics[] = {
    {"tenon_table_scans_total", false, &Counters::scans},
    {"tenon_table_rows_read_total", false, &Counters::rows_read},
    {"tenon_table_rows_inserted_total", false, &Counters::rows_inserted},
    {"tenon_table_rows_updated_total", false, &Counters::rows_updated},
    {"tenon_table_rows_updated_in_page_total", false, &Counters::rows_updated_in_page},
    {"tenon_table_rows_deleted_total", false, &Counters::rows_deleted},
    {"tenon_index_scans_total", true, &Counters::scans},
    {"tenon_index_entries_read_total", true, &Counters::rows_read},
    {"tenon_index_rows_fetched_total", true, &Counters::rows_fetched},
};

tenon_status CollectMetrics(tenon_session* session, tenon_metric_sink* sink) noexcept try {
  for (const auto& [oid, report] : ReportsOf(session, true)) {
    const tenon_label labels[] = {{"database", report.database.c_str()},
                                  {"schema", report.schema.c_str()},
                                  {"table", report.table_name.c_str()},
                                  {"index", report.name.c_str()}};
    for (const MetricRow& metric : kMetrics) {
      if (metric.of_indexes != report.is_index()) continue;
      host->runtime->report_metric(sink, metric.name, labels, report.is_index() ? 4 : 3,
                                   static_cast<double>(report.own.*metric.field));
    }
  }
  return TENON_OK;
} catch (...) {
  return RaiseCurrentException(session);
}

}  // namespace

void RegisterReports(Registrar& registrar) {
  registrar.Add(kViews);
  registrar.Add(kFunctions);
  registrar.Check(host->runtime->add_metrics(registrar.handle(), CollectMetrics));
}

}  // namespace tenon::pgstats
