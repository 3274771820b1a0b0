#ifndef TENON_CORE_COMMANDS_TEMPORARY_H_
#define TENON_CORE_COMMANDS_TEMPORARY_H_

#include "core/commands/ddl_context.h"

namespace tenon {

// For RunOnCommitActions, which forgets the table once it is gone.
void RememberOnCommitAction(Ddl& ddl, Oid table, ast::OnCommit action);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_TEMPORARY_H_
