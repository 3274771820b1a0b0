// The cheapest way to read one table.
#ifndef TENON_CORE_PLAN_ACCESS_PATH_H_
#define TENON_CORE_PLAN_ACCESS_PATH_H_

#include <vector>

#include "core/plan/path.h"

namespace tenon {

// For a TableScanNode, of a table that holds rows or has children.
Path PlanTableAccess(PlanContext& context, const NodePtr& scan, const Goal& goal);

// Those of `sources` that are in `wanted`.
std::vector<TableScanNode::Source> ChooseSources(const std::vector<TableScanNode::Source>& sources,
                                                 const ColumnSet& wanted);
std::vector<ColumnRef> RefsOf(const std::vector<TableScanNode::Source>& sources);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_ACCESS_PATH_H_
