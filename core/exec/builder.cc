#include "core/exec/builder.h"

#include "core/exec/children/children_scan.h"
#include "core/exec/index/index_operators.h"
#include "core/exec/modify/modify_operators.h"
#include "core/exec/query/operators.h"
#include "core/plan/physical.h"
#include "core/sql/tree/modification.h"

namespace tenon {

StatusOr<OperatorPtr> BuildOperator(Scope& scope, const Node& node) {
  switch (node.kind) {
    case NodeKind::kTableScan:
      return BuildTableScan(scope, node.As<TableScanNode>());
    case NodeKind::kValues:
      return BuildValues(scope, node.As<ValuesNode>());
    case NodeKind::kExpand:
      return BuildExpand(scope, node.As<ExpandNode>());
    case NodeKind::kFilter:
      return BuildFilter(scope, node.As<FilterNode>());
    case NodeKind::kProject:
      return BuildProject(scope, node.As<ProjectNode>());
    case NodeKind::kJoin: {
      const auto& join = node.As<JoinNode>();
      return join.method == JoinMethod::kHash ? BuildHashJoin(scope, join)
                                              : BuildLoopJoin(scope, join);
    }
    case NodeKind::kAggregate:
      return BuildAggregate(scope, node.As<AggregateNode>());
    case NodeKind::kWindow:
      return BuildWindow(scope, node.As<WindowNode>());
    case NodeKind::kSort:
      return BuildSort(scope, node.As<SortNode>());
    case NodeKind::kLimit:
      return BuildLimit(scope, node.As<LimitNode>());
    case NodeKind::kDistinct:
      return BuildDistinct(scope, node.As<DistinctNode>());
    case NodeKind::kSetOperation:
      return BuildSetOperation(scope, node.As<SetOperationNode>());
    case NodeKind::kWith:
      return BuildWith(scope, node.As<WithNode>());
    case NodeKind::kCteScan:
      return BuildCteScan(scope, node.As<CteScanNode>());
    case NodeKind::kRecursiveUnion:
      return BuildRecursiveUnion(scope, node.As<RecursiveUnionNode>());
    case NodeKind::kLockRows:
      return BuildLockRows(scope, node.As<LockRowsNode>());
    case NodeKind::kModify:
      return BuildModify(scope, node.As<ModifyNode>());
    case NodeKind::kIndexScan:
      return BuildIndexScan(scope, node.As<IndexScanNode>());
    case NodeKind::kBitmapScan:
      return BuildBitmapScan(scope, node.As<BitmapScanNode>());
    case NodeKind::kTidScan:
      return BuildTidScan(scope, node.As<TidScanNode>());
    case NodeKind::kIndexJoin:
      return BuildIndexJoin(scope, node.As<IndexJoinNode>());
    case NodeKind::kChildrenScan:
      return BuildChildrenScan(scope, node.As<ChildrenScanNode>());
  }
  return NotSupported("this plan node");
}

}  // namespace tenon
