#include "core/commands/vacuum/autovacuum.h"

#include <chrono>
#include <cstdlib>
#include <vector>

#include "core/base/log.h"
#include "core/commands/table_options.h"
#include "core/commands/vacuum/table_vacuum.h"
#include "core/heap/store.h"

namespace tenon {
namespace {

struct Work {
  Oid table;
  bool vacuum;
  bool analyze;
};

// A setting, unless the table has an option of its name.
double Parameter(const Table& table, std::string_view name, double setting) {
  const std::string* option = table.FindOption(name);
  return option == nullptr ? setting : std::strtod(option->c_str(), nullptr);
}

bool IsExempt(const Table& table) {
  const std::string* enabled = table.FindOption("autovacuum_enabled");
  if (table.temporary || table.is_partitioned()) return true;
  return enabled != nullptr &&
         !ReadBoolean({.value = *enabled, .form = ast::Option::Form::kWord}).value_or(true);
}

Work WorkFor(const CatalogView& catalog, const SettingValues& settings, const Table& table,
             Heap& heap) {
  const HeapActivity& activity = heap.activity();
  const Ref<Statistics> statistics = catalog.StatisticsOf(table.oid);
  const double rows =
      statistics != nullptr ? statistics->rows : static_cast<double>(activity.rows_at_vacuum);
  const auto exceeds = [&](int64_t count, std::string_view kind, int64_t threshold, double scale) {
    const double base =
        Parameter(table, Cat("autovacuum_", kind, "_threshold"), static_cast<double>(threshold));
    return count > 0 && base >= 0 &&
           static_cast<double>(count) >
               base + rows * Parameter(table, Cat("autovacuum_", kind, "_scale_factor"), scale);
  };
  const bool vacuum = !activity.maps_complete ||
                      exceeds(activity.dead_rows, "vacuum", settings.autovacuum_vacuum_threshold,
                              settings.autovacuum_vacuum_scale_factor) ||
                      exceeds(activity.inserts_since_vacuum, "vacuum_insert",
                              settings.autovacuum_vacuum_insert_threshold,
                              settings.autovacuum_vacuum_insert_scale_factor);
  const bool analyze =
      (!activity.maps_complete && statistics == nullptr) ||
      exceeds(activity.changes_since_analyze, "analyze", settings.autovacuum_analyze_threshold,
              settings.autovacuum_analyze_scale_factor);
  return {table.oid, vacuum, analyze};
}

Status Perform(SessionContext& session, const Work& work) {
  Transaction& transaction = session.transaction();
  if (!transaction.TryLock(LockTag::Relation(work.table), LockMode::kShareUpdateExclusive)) {
    return OkStatus();
  }
  session.catalog().Refresh();
  const Ref<Table> table = session.catalog().Find<Table>(work.table);
  if (table == nullptr) return OkStatus();
  session.BeginStatementClock();
  session.BeginTransactionClock();
  if (work.vacuum) RETURN_IF_ERROR(VacuumTable(session, *table, {.give_way = true}).status());
  return work.analyze && !transaction.IsBlockingOthers() ? AnalyzeAndNote(session, *table)
                                                         : OkStatus();
}

// Runs `work` in a transaction. A failure is logged, and the work is tried again after the next
// nap.
void InTransaction(Transaction& transaction, absl::FunctionRef<Status()> work) {
  transaction.Begin();
  Status status = work();
  if (status.ok()) status = transaction.Commit();
  transaction.Abort();
  if (status.ok() || transaction.interrupt().terminated() ||
      HasSqlState(status, sqlstate::kQueryCanceled) ||
      HasSqlState(status, sqlstate::kLockNotAvailable)) {
    return;
  }
  LogWarning("background vacuum failed: ", ReportOf(status).message);
}

}  // namespace

Autovacuum::Autovacuum(const ServerContext& server, Catalog& catalog, SettingRegistry& settings)
    : server_(server), catalog_(catalog), settings_(settings) {
  if (settings.defaults().autovacuum) thread_ = std::thread([this] { Run(); });
}

Autovacuum::~Autovacuum() {
  interrupt_.Terminate(SqlError(sqlstate::kAdminShutdown, "the server is stopping"));
  if (thread_.joinable()) thread_.join();
}

void Autovacuum::Run() {
  Transaction transaction(server_.store->transactions(), interrupt_);
  transaction.options().lock_timeout = std::chrono::milliseconds(100);
  while (interrupt_.Sleep(std::chrono::seconds(settings_.defaults().autovacuum_naptime_s)).ok()) {
    for (const Ref<SqlDatabase>& database :
         CatalogView(catalog_, transaction).List<SqlDatabase>()) {
      // It fails if the database has just been dropped, or takes no connections.
      VisitDatabase(transaction, *database).IgnoreError();
    }
    InTransaction(transaction, [&] {
      transaction.BeginStatement();
      return catalog_.Vacuum(transaction);
    });
  }
}

Status Autovacuum::VisitDatabase(Transaction& transaction, const SqlDatabase& database) {
  std::vector<Work> due;
  {
    // Looking takes no lock, so that it keeps nobody from dropping the database.
    const CatalogView view(catalog_, transaction, database.oid);
    for (const Ref<Table>& table : view.List<Table>()) {
      if (IsExempt(*table)) continue;
      const StatusOr<std::shared_ptr<Heap>> heap = server_.store->OpenHeap(table->file);
      if (!heap.ok()) continue;
      const Work work = WorkFor(view, settings_.defaults(), *table, **heap);
      if (work.vacuum || work.analyze) due.push_back(work);
    }
  }
  for (const Work& work : due) {
    RETURN_IF_ERROR(interrupt_.Check());
    ASSIGN_OR_RETURN(const std::unique_ptr<CatalogView> view,
                     catalog_.Connect(transaction, database.name));
    Settings settings(settings_);
    settings.max_parallel_workers_per_gather = 0;
    SessionContext session(server_, settings, interrupt_, transaction, *view);
    InTransaction(transaction, [&] { return Perform(session, work); });
  }
  return OkStatus();
}

}  // namespace tenon
