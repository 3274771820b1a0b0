#include "core/exec/index/index_commands.h"

#include <algorithm>
#include <deque>

#include "core/exec/index/index_projection.h"
#include "core/exec/index/row_bitmap.h"
#include "core/index/index_maintenance.h"
#include "core/runtime/worker_pool.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

// An index, and a scan of the rows that it should hold.
struct IndexedTable {
  // The scan sees the session's snapshot, or else all that has been committed or is its own.
  Status Open(SessionContext& session, const Table& table_definition, const Index& definition,
              bool at_session_snapshot) {
    ASSIGN_OR_RETURN(table, OpenTable::Open(session, std::make_shared<Table>(table_definition)));
    ASSIGN_OR_RETURN(index, OpenIndex::Open(session, std::make_shared<Index>(definition)));
    ASSIGN_OR_RETURN(projection, IndexProjection::Open(session, table_definition, definition));
    Transaction& transaction = session.transaction();
    snapshot =
        at_session_snapshot ? transaction.Hold(transaction.snapshot()) : transaction.HoldLatest();
    rows.emplace(*table, *projection, snapshot.get());
    rows->heap_reader().SetInterrupt(&session.interrupt(), /*owner=*/true);
    pages.Reset(table->heap->page_count());
    rows->heap_reader().StartIndexBuildScan(pages);
    return OkStatus();
  }

  std::unique_ptr<OpenTable> table;
  std::unique_ptr<OpenIndex> index;
  std::unique_ptr<IndexProjection> projection;
  HeldSnapshot snapshot;
  PageDispenser pages;
  std::optional<IndexedRowReader> rows;
};

// A worker's scan, which shares the pages of an IndexedTable's.
struct HelpingScan {
  Status Open(IndexedTable& shared) {
    SessionContext& leader = shared.index->context();
    session = leader.NewWorker();
    ASSIGN_OR_RETURN(projection, IndexProjection::Open(*session, *shared.table->table,
                                                       shared.index->definition()));
    rows.emplace(*shared.table, *projection, shared.snapshot.get());
    rows->heap_reader().SetInterrupt(&leader.interrupt(), /*owner=*/false);
    rows->heap_reader().StartIndexBuildScan(shared.pages);
    return OkStatus();
  }

  std::unique_ptr<SessionContext> session;
  std::unique_ptr<IndexProjection> projection;
  std::optional<IndexedRowReader> rows;
};

size_t CountHelpers(const IndexedTable& open) {
  // With less than this for each thread, more threads would only mean more runs on disk.
  constexpr int64_t kLeastMemoryKb = 4096;
  const SessionContext& session = open.index->context();
  const SettingValues& settings = session.settings();
  if (!open.index->method().Has(TENON_INDEX_SORTED_BUILD) || !open.projection->is_parallel_safe() ||
      open.table->heap->page_count() < settings.min_parallel_table_scan_pages) {
    return 0;
  }
  return std::min({static_cast<int64_t>(session.server().workers->size()),
                   settings.max_parallel_maintenance_workers, settings.max_parallel_workers,
                   std::max<int64_t>(0, settings.maintenance_work_mem_kb / kLeastMemoryKb - 1)});
}

}  // namespace

StatusOr<IndexBuildResult> BuildIndex(SessionContext& session, const Table& table,
                                      const Index& index, bool concurrently) {
  IndexedTable open;
  RETURN_IF_ERROR(open.Open(session, table, index, concurrently));
  std::deque<HelpingScan> scans(CountHelpers(open));
  std::vector<HelpingSource> helpers;
  for (HelpingScan& scan : scans) {
    RETURN_IF_ERROR(scan.Open(open));
    helpers.push_back({*scan.session, [&scan] { return scan.rows->Next(); }});
  }
  ASSIGN_OR_RETURN(const uint64_t entries,
                   FillIndex(
                       *open.index, table, [&] { return open.rows->Next(); }, helpers));
  bool skipped = open.rows->heap_reader().skipped_recent_versions();
  for (HelpingScan& scan : scans) skipped |= scan.rows->heap_reader().skipped_recent_versions();
  return IndexBuildResult{entries, skipped};
}

Status AddMissingIndexEntries(SessionContext& session, const Table& table, const Index& index) {
  IndexedTable open;
  RETURN_IF_ERROR(open.Open(session, table, index, /*at_session_snapshot=*/true));
  RowBitmap indexed;
  bool well_formed = true;
  RETURN_IF_ERROR(ListIndexedRows(*open.index, [&](RowId row) {
    well_formed &= indexed.Add({&row, 1});
  }));
  if (!well_formed) return open.index->MalformedEntry();

  ASSIGN_OR_RETURN(const auto writer, IndexWriter::Open(*open.index, table, *open.table->heap));
  std::vector<uint16_t> missing;
  for (;;) {
    RETURN_IF_ERROR(session.CheckInterrupt());
    ASSIGN_OR_RETURN(IndexRows rows, open.rows->Next());
    if (rows.batch.rows.empty()) return OkStatus();
    missing.clear();
    for (const uint16_t row : rows.batch.rows) {
      if (!indexed.Contains(rows.row_ids[row])) missing.push_back(row);
    }
    rows.batch.rows = Rows(missing.data(), missing.size());
    RETURN_IF_ERROR(writer->Insert(rows, OnDuplicate::kFailIfLive));
  }
}

Status VacuumIndex(SessionContext& session, const Index& index,
                   std::span<const uint64_t> dead_rows) {
  if (!index.ready) return OkStatus();  // Its build was abandoned, and nobody will ever read it.
  ASSIGN_OR_RETURN(const auto open, OpenIndex::Open(session, std::make_shared<Index>(index)));
  return RemoveIndexEntries(*open, dead_rows);
}

StatusOr<uint64_t> VerifyIndex(SessionContext& session, const Table& table, const Index& index) {
  IndexedTable open;
  RETURN_IF_ERROR(open.Open(session, table, index, /*at_session_snapshot=*/false));
  return AuditIndex(*open.index, *open.table->heap, [&] { return open.rows->Next(); });
}

}  // namespace tenon
