// Makes the operators of the nodes in core/sql/tree/relation.h.
#ifndef TENON_CORE_EXEC_QUERY_OPERATORS_H_
#define TENON_CORE_EXEC_QUERY_OPERATORS_H_

#include <memory>
#include <vector>

#include "core/exec/query/scope.h"
#include "core/sql/tree/relation.h"

namespace tenon {

// For fewer estimated rows, operators that serve only parallelism are left out.
inline constexpr double kRowsWorthThreads = 2000;

struct SelectSpec {
  std::vector<ColumnRef> columns;
  ExprList conditions;
  ExprList outputs;
  uint32_t capacity = kBatchRows;
};

// See OperatorBuilder::Select. Rows keep their ids unless an expression is volatile.
StatusOr<OperatorPtr> MakeSelect(Scope& scope, OperatorPtr input, SelectSpec spec);

// Runs a pipeline that can fork on several threads, unless a consumer takes charge of that.
OperatorPtr MakeGather(Scope& scope, OperatorPtr pipeline, std::vector<uint8_t> widths);

StatusOr<std::unique_ptr<FunctionCall>> OpenSubqueryCall(Scope& scope, const Expr& expr);

StatusOr<OperatorPtr> BuildTableScan(Scope& scope, const TableScanNode& node);
StatusOr<OperatorPtr> BuildValues(Scope& scope, const ValuesNode& node);
StatusOr<OperatorPtr> BuildExpand(Scope& scope, const ExpandNode& node);
StatusOr<OperatorPtr> BuildFilter(Scope& scope, const FilterNode& node);
StatusOr<OperatorPtr> BuildProject(Scope& scope, const ProjectNode& node);
StatusOr<OperatorPtr> BuildHashJoin(Scope& scope, const JoinNode& node);
StatusOr<OperatorPtr> BuildLoopJoin(Scope& scope, const JoinNode& node);  // Nested loop or merge.
StatusOr<OperatorPtr> BuildAggregate(Scope& scope, const AggregateNode& node);
StatusOr<OperatorPtr> BuildWindow(Scope& scope, const WindowNode& node);
StatusOr<OperatorPtr> BuildSort(Scope& scope, const SortNode& node);
StatusOr<OperatorPtr> BuildLimit(Scope& scope, const LimitNode& node);
StatusOr<OperatorPtr> BuildDistinct(Scope& scope, const DistinctNode& node);
StatusOr<OperatorPtr> BuildSetOperation(Scope& scope, const SetOperationNode& node);
StatusOr<OperatorPtr> BuildWith(Scope& scope, const WithNode& node);
StatusOr<OperatorPtr> BuildCteScan(Scope& scope, const CteScanNode& node);
StatusOr<OperatorPtr> BuildRecursiveUnion(Scope& scope, const RecursiveUnionNode& node);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_OPERATORS_H_
