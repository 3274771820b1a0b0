// What the catalog and the files say about a table that is scanned.
#ifndef TENON_CORE_PLAN_TABLE_INFO_H_
#define TENON_CORE_PLAN_TABLE_INFO_H_

#include <vector>

#include "core/index/index_registry.h"
#include "core/plan/columns.h"
#include "core/plan/context.h"
#include "core/sql/tree/relation.h"

namespace tenon {

struct IndexInfo {
  Ref<Index> index;
  const IndexMethod* method = nullptr;
  ExprList keys;                              // Folded, over TableInfo::by_position.
  std::vector<const OperatorClass*> classes;  // For each key; null with key bytes.
  ExprList predicate;                         // Normalised.
  double pages = 1;
};

struct TableSize {
  double rows = 1;
  double pages = 1;
  double visible_share = 0;  // Of its pages, those that are all-visible.
};

struct TableInfo : TableSize {
  bool has_children =
      false;  // Which the scan covers. Then the size is of all, and it has no indexes.
  std::vector<ColumnRef> by_position;  // The scan's, and new ones for the columns that it lacks.
  ColumnSet columns;                   // Those and the scan's system columns.
  std::vector<IndexInfo> indexes;      // Those that this statement may use.
};

// For a TableScanNode. It also puts the facts about its columns in the context.
const TableInfo& DescribeTable(PlanContext& context, const NodePtr& scan);

// A column for each position of `table`: those of `known`, and new ones.
std::vector<ColumnRef> ColumnsByPosition(PlanContext& context, const Table& table,
                                         const std::vector<TableScanNode::Source>& known);
// One of a table's expressions, folded. Null after PlanContext::Fail.
ExprPtr BindStored(PlanContext& context, const Table& table, const StoredExpr& stored, TypeRef type,
                   const std::vector<ColumnRef>& by_position);
ExprPtr BindKeyPart(PlanContext& context, const Table& table, const KeyPart& part,
                    const std::vector<ColumnRef>& by_position);

// A few of the descendants that hold rows, and about how many there are in all.
struct ChildSample {
  std::vector<Ref<Table>> tables;
  double count = 0;
};
ChildSample SampleChildren(PlanContext& context, const Table& parent);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_TABLE_INFO_H_
