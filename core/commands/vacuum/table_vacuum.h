// Vacuuming and analyzing one table, which the caller has locked in ShareUpdateExclusive mode.
#ifndef TENON_CORE_COMMANDS_VACUUM_TABLE_VACUUM_H_
#define TENON_CORE_COMMANDS_VACUUM_TABLE_VACUUM_H_

#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/catalog/relation.h"
#include "core/heap/vacuum.h"

namespace tenon {

class SessionContext;

struct TableVacuumOptions {
  bool truncate = true;
  bool scan_all_pages = false;
  // Gives up, with 57014, as soon as another session waits for a lock that this one holds.
  bool give_way = false;
};

// Lets go of the session's READ COMMITTED snapshot, so as not to hold up others' vacuums.
StatusOr<VacuumResult> VacuumTable(SessionContext& session, const Table& table,
                                   const TableVacuumOptions& options);

// AnalyzeTable, on a new snapshot, after which the table counts as unchanged.
Status AnalyzeAndNote(SessionContext& session, const Table& table,
                      std::span<const int> columns = {});

// The tables through which a query can read `table` without locking it, the topmost first.
std::vector<Oid> AncestorsOf(SessionContext& session, const Table& table);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_VACUUM_TABLE_VACUUM_H_
