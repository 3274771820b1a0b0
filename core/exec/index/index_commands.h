// What DDL and vacuum do to a whole index. The caller holds the table's lock.
#ifndef TENON_CORE_EXEC_INDEX_INDEX_COMMANDS_H_
#define TENON_CORE_EXEC_INDEX_INDEX_COMMANDS_H_

#include <cstdint>
#include <span>

#include "core/base/status.h"
#include "core/catalog/relation.h"

namespace tenon {

class SessionContext;

// Checks a new index against its method: that the method exists and can do what is asked (0A000),
// the options (22023) and the operator classes (42704, 42804). Sets `method_version`, and each
// key's `operator_class` that is empty to the default. The keys' types must be set.
Status ResolveIndexDefinition(SessionContext& session, Index& index);

struct IndexBuildResult {
  uint64_t entries = 0;
  // Some row versions that older snapshots can see are missing: see Index::usable_from_csn.
  bool lacks_old_versions = false;
};

// Fills `index.file`, which exists and is empty, and makes it durable. Neither object need be in
// the catalog yet. Writers must be locked out, unless `concurrently`: then it indexes just what the
// session's snapshot sees. A duplicate is 23505. After a failure the file is to be dropped.
StatusOr<IndexBuildResult> BuildIndex(SessionContext& session, const Table& table,
                                      const Index& index, bool concurrently = false);

// The second pass of a concurrent build, once every writer maintains the index: adds the rows that
// the session's snapshot sees and the index lacks.
Status AddMissingIndexEntries(SessionContext& session, const Table& table, const Index& index);

// Removes the entries of `dead_rows`, which are row ids in ascending order.
Status VacuumIndex(SessionContext& session, const Index& index,
                   std::span<const uint64_t> dead_rows);

// Verifies the index's structure and that it agrees with the table: XX002 for the first fault.
// Writers must be locked out. Returns the number of entries.
StatusOr<uint64_t> VerifyIndex(SessionContext& session, const Table& table, const Index& index);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_INDEX_INDEX_COMMANDS_H_
