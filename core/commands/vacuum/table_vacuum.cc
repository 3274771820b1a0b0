#include "core/commands/vacuum/table_vacuum.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/catalog/catalog_view.h"
#include "core/commands/analyze/analyze.h"
#include "core/exec/index/index_commands.h"
#include "core/heap/store.h"
#include "core/runtime/session_context.h"

namespace tenon {
namespace {

constexpr uint64_t kPagesBetweenLooks = 64;

// Keeps the planner's row count in step, unless it is near enough: new statistics retire the
// table's plans.
Status UpdateRowCount(SessionContext& session, const Table& table, const Heap& heap, int64_t rows) {
  constexpr double kTolerance = 0.1;
  const Ref<Statistics> old = session.catalog().StatisticsOf(table.oid);
  if (old == nullptr || session.catalog().HasChildren(table.oid) ||
      std::abs(old->rows - static_cast<double>(rows)) <= kTolerance * old->rows) {
    return OkStatus();
  }
  Statistics statistics = *old;
  statistics.rows = static_cast<double>(rows);
  statistics.pages = heap.page_count();
  statistics.all_visible_pages = heap.all_visible_page_count();
  return session.catalog().Put(std::move(statistics));
}

void Announce(SessionContext& session, const Table& table, MaintenanceListener::Kind kind) {
  if (const MaintenanceListener* listener = session.server().maintenance)
    listener->MaintenanceEnded(session, table.oid, kind);
}

}  // namespace

std::vector<Oid> AncestorsOf(SessionContext& session, const Table& table) {
  std::vector<Oid> ancestors = table.parents;
  for (size_t i = 0; i < ancestors.size(); ++i) {
    const Ref<Table> ancestor = session.catalog().Find<Table>(ancestors[i]);
    if (ancestor == nullptr) continue;
    for (const Oid parent : ancestor->parents) {
      if (std::find(ancestors.begin(), ancestors.end(), parent) == ancestors.end()) {
        ancestors.push_back(parent);
      }
    }
  }
  std::reverse(ancestors.begin(), ancestors.end());
  return ancestors;
}

StatusOr<VacuumResult> VacuumTable(SessionContext& session, const Table& table,
                                   const TableVacuumOptions& options) {
  Transaction& transaction = session.transaction();
  ASSIGN_OR_RETURN(const std::shared_ptr<Heap> heap, session.store().OpenHeap(table.file));
  std::vector<Ref<Index>> indexes = session.catalog().IndexesOf(table.oid);
  std::erase_if(indexes, [](const Ref<Index>& index) { return !index->ready; });

  VacuumOptions vacuum;
  vacuum.memory_bytes = static_cast<size_t>(session.settings().maintenance_work_mem_kb) * 1024;
  if (!indexes.empty()) {
    vacuum.remove_index_entries = [&](std::span<const RowId> dead) {
      const HeldSnapshot snapshot = transaction.HoldLatest();  // Keeps index pages from reuse.
      for (const Ref<Index>& index : indexes) RETURN_IF_ERROR(VacuumIndex(session, *index, dead));
      return OkStatus();
    };
  }
  std::vector<Oid> readers_lock = AncestorsOf(session, table);
  readers_lock.push_back(table.oid);
  std::vector<Oid> locked;
  if (options.truncate) {
    vacuum.try_lock_exclusively = [&] {
      return std::all_of(readers_lock.begin(), readers_lock.end(), [&](Oid oid) {
        locked.push_back(oid);
        return transaction.TryLock(LockTag::Relation(oid), LockMode::kAccessExclusive);
      });
    };
  }
  uint64_t pages = 0;
  if (options.give_way) {
    vacuum.poll = [&]() -> Status {
      if (++pages % kPagesBetweenLooks != 0 || !transaction.IsBlockingOthers()) return OkStatus();
      return SqlError(sqlstate::kQueryCanceled, "canceling autovacuum task");
    };
  }
  if (options.scan_all_pages) heap->activity().maps_complete = false;

  transaction.EndStatement();
  ASSIGN_OR_RETURN(const VacuumResult result, VacuumHeap(transaction, *heap, vacuum));
  for (const Oid oid : locked)
    transaction.UnlockEarly(LockTag::Relation(oid), LockMode::kAccessExclusive);
  transaction.BeginStatement();
  RETURN_IF_ERROR(UpdateRowCount(session, table, *heap, result.live_rows));
  Announce(session, table, MaintenanceListener::Kind::kVacuum);
  return result;
}

Status AnalyzeAndNote(SessionContext& session, const Table& table, std::span<const int> columns) {
  session.transaction().BeginStatement();
  RETURN_IF_ERROR(AnalyzeTable(session, table, columns));
  Announce(session, table, MaintenanceListener::Kind::kAnalyze);
  if (table.file == 0 || !columns.empty()) return OkStatus();
  ASSIGN_OR_RETURN(const std::shared_ptr<Heap> heap, session.store().OpenHeap(table.file));
  heap->activity().changes_since_analyze = 0;
  return OkStatus();
}

}  // namespace tenon
