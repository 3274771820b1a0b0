#include "core/exec/index/index_commands.h"

#include "core/exec/index/index_projection.h"
#include "core/exec/index/row_bitmap.h"
#include "core/index/index_maintenance.h"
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
    rows->heap_reader().StartIndexBuildScan();
    return OkStatus();
  }

  std::unique_ptr<OpenTable> table;
  std::unique_ptr<OpenIndex> index;
  std::unique_ptr<IndexProjection> projection;
  HeldSnapshot snapshot;
  std::optional<IndexedRowReader> rows;
};

}  // namespace

StatusOr<IndexBuildResult> BuildIndex(SessionContext& session, const Table& table,
                                      const Index& index, bool concurrently) {
  IndexedTable open;
  RETURN_IF_ERROR(open.Open(session, table, index, concurrently));
  ASSIGN_OR_RETURN(const uint64_t entries,
                   FillIndex(*open.index, table, [&] { return open.rows->Next(); }));
  return IndexBuildResult{entries, open.rows->heap_reader().skipped_recent_versions()};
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
