// Foreign keys and deferrable unique keys, which are enforced after a statement has made its
// changes.
#ifndef TENON_CORE_EXEC_CONSTRAINTS_CONSTRAINT_CHECKS_H_
#define TENON_CORE_EXEC_CONSTRAINTS_CONSTRAINT_CHECKS_H_

#include <span>

#include "core/base/status.h"
#include "core/catalog/object.h"
#include "core/sql/parse/ast_utility.h"

namespace tenon {

class SessionContext;

// At the end of each statement that may have changed rows, while it still has its snapshot: runs
// the referential actions and the checks that are due, and leaves the rest for the commit.
Status RunStatementChecks(SessionContext& session);

// SET CONSTRAINTS. It lasts until the transaction ends or rolls back past it.
Status SetConstraints(SessionContext& session, const ast::SetConstraints& statement);

// Whether a deferred check still has to read rows of `table`.
bool HasDeferredChecks(SessionContext& session, Oid table);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_CONSTRAINTS_CONSTRAINT_CHECKS_H_
