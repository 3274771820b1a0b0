// The operators that find a table's rows by their ids.
#ifndef TENON_CORE_EXEC_INDEX_INDEX_OPERATORS_H_
#define TENON_CORE_EXEC_INDEX_INDEX_OPERATORS_H_

#include "core/exec/operator.h"
#include "core/plan/physical.h"

namespace tenon {

StatusOr<OperatorPtr> BuildIndexScan(OperatorBuilder& builder, const IndexScanNode& node);
StatusOr<OperatorPtr> BuildBitmapScan(OperatorBuilder& builder, const BitmapScanNode& node);
StatusOr<OperatorPtr> BuildTidScan(OperatorBuilder& builder, const TidScanNode& node);
StatusOr<OperatorPtr> BuildIndexJoin(OperatorBuilder& builder, const IndexJoinNode& node);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_INDEX_INDEX_OPERATORS_H_
