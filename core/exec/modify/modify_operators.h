#ifndef TENON_CORE_EXEC_MODIFY_MODIFY_OPERATORS_H_
#define TENON_CORE_EXEC_MODIFY_MODIFY_OPERATORS_H_

#include "core/exec/operator.h"
#include "core/sql/tree/modification.h"

namespace tenon {

// Whoever runs the statement calls RunStatementChecks at its end.
StatusOr<OperatorPtr> BuildModify(OperatorBuilder& builder, const ModifyNode& node);
StatusOr<OperatorPtr> BuildLockRows(OperatorBuilder& builder, const LockRowsNode& node);

// True for a plan that adds rows and neither reads a table nor returns anything.
bool IsBlindInsert(const Node& root);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_MODIFY_MODIFY_OPERATORS_H_
