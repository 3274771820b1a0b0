// ANALYZE: statistics for the planner, from a sample of a table's rows.
#ifndef TENON_CORE_COMMANDS_ANALYZE_ANALYZE_H_
#define TENON_CORE_COMMANDS_ANALYZE_ANALYZE_H_

#include <span>

#include "core/base/status.h"
#include "core/catalog/relation.h"

namespace tenon {

class SessionContext;

// Replaces the statistics of `columns`, or of all if it is empty, in the session's transaction. The
// caller has checked ownership, holds a ShareUpdateExclusive lock on the table, and has begun a
// statement with a snapshot. Partitions are analyzed too, and a parent's statistics cover its
// descendants.
Status AnalyzeTable(SessionContext& session, const Table& table, std::span<const int> columns = {});

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_ANALYZE_ANALYZE_H_
