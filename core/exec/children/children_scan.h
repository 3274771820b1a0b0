#ifndef TENON_CORE_EXEC_CHILDREN_CHILDREN_SCAN_H_
#define TENON_CORE_EXEC_CHILDREN_CHILDREN_SCAN_H_

#include "core/exec/operator.h"
#include "core/plan/physical.h"

namespace tenon {

// Each pass prunes anew, and locks a child only when it comes to it.
StatusOr<OperatorPtr> BuildChildrenScan(OperatorBuilder& builder, const ChildrenScanNode& node);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_CHILDREN_CHILDREN_SCAN_H_
