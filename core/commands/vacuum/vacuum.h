#ifndef TENON_CORE_COMMANDS_VACUUM_VACUUM_H_
#define TENON_CORE_COMMANDS_VACUUM_VACUUM_H_

#include "core/base/status.h"
#include "core/commands/ddl.h"
#include "core/sql/parse/ast_utility.h"

namespace tenon {

// VACUUM or ANALYZE, in the session's transaction, which has a snapshot. VACUUM commits after each
// table, and leaves another transaction open.
Status RunVacuum(SessionContext& session, DdlHost& host, const ast::Vacuum& statement);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_VACUUM_VACUUM_H_
