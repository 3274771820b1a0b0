#ifndef TENON_CORE_EXEC_BUILDER_H_
#define TENON_CORE_EXEC_BUILDER_H_

#include "core/exec/query/scope.h"

namespace tenon {

// The operator for a node of any kind.
StatusOr<OperatorPtr> BuildOperator(Scope& scope, const Node& node);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_BUILDER_H_
