// What is done to a whole index, whatever its method. The caller holds the table's lock.
#ifndef TENON_CORE_INDEX_INDEX_MAINTENANCE_H_
#define TENON_CORE_INDEX_INDEX_MAINTENANCE_H_

#include <cstdint>
#include <functional>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/index/index_writer.h"
#include "core/index/open_index.h"

namespace tenon {

// Gives the table's rows that belong in the index, a batch at a time, and then one with no rows.
using IndexRowSource = absl::FunctionRef<StatusOr<IndexRows>()>;

// A source that takes rows away from the main one, for a worker thread if one comes free.
struct HelpingSource {
  SessionContext& session;
  std::function<StatusOr<IndexRows>()> next;
};

// Fills the index's empty file within maintenance_work_mem, and returns the number of rows. The
// rows must all be live: two with one key in a unique index are 23505. Only a method with
// TENON_INDEX_SORTED_BUILD uses `helpers`.
StatusOr<uint64_t> FillIndex(OpenIndex& index, const Table& table, IndexRowSource source,
                             std::span<const HelpingSource> helpers = {});

// Removes the entries of `dead_rows`, which ascend.
Status RemoveIndexEntries(OpenIndex& index, std::span<const RowId> dead_rows);

// Passes `visit` the row of every entry that is not marked dead. Writers may be at work.
Status ListIndexedRows(OpenIndex& index, absl::FunctionRef<void(RowId)> visit);

// Has the method verify its structure, and compares its entries with the live rows that `source`
// gives. XX002 for the first fault. Returns the number of entries.
StatusOr<uint64_t> AuditIndex(OpenIndex& index, Heap& heap, IndexRowSource source);

}  // namespace tenon

#endif  // TENON_CORE_INDEX_INDEX_MAINTENANCE_H_
