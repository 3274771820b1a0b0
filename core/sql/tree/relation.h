// The nodes of queries.
#ifndef TENON_CORE_SQL_TREE_RELATION_H_
#define TENON_CORE_SQL_TREE_RELATION_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/catalog/relation.h"
#include "core/sql/tree/node.h"

namespace tenon {

// System columns, beside the positions of a table's own.
inline constexpr int kRowIdColumn = -2;     // ctid.
inline constexpr int kTableOidColumn = -3;  // tableoid.

// The visible rows of a table. In a finished plan it is a sequential scan of that table alone.
struct TableScanNode : NodeOfKind<TableScanNode, NodeKind::kTableScan> {
  void VisitExprs(ExprVisitor visit) override { VisitEach(conditions, visit); }

  struct Source {
    int column = 0;  // A stored column of `table`, or a system column.
    ColumnRef ref;
  };

  Ref<Table> table;
  std::string alias;
  bool with_children = true;  // False for ONLY.
  std::vector<Source> columns;
  ExprList conditions;  // Over `columns`. The planner moves them here.
};

// Rows of expressions, paired with `output`. One empty row is the FROM of `SELECT 1`.
struct ValuesNode : NodeOfKind<ValuesNode, NodeKind::kValues> {
  void VisitExprs(ExprVisitor visit) override {
    for (ExprList& row : values) VisitEach(row, visit);
  }

  std::vector<ExprList> values;
};

// Each input row, joined with what the table functions give for it. Several run side by side, the
// shorter padded with NULLs. For a function in FROM the input is one empty row, and the planner
// puts the left side of a lateral join in its place.
struct ExpandNode : NodeOfKind<ExpandNode, NodeKind::kExpand> {
  void VisitExprs(ExprVisitor visit) override {
    for (Source& source : sources) visit(source.call);
  }

  struct Source {
    // A kCall of a table function, with one result for `setof` and one for each column of
    // `table(...)`. Any other expression gives one row of one result.
    ExprPtr call;
    std::vector<ColumnRef> results;
  };

  std::vector<Source> sources;
  std::optional<ColumnRef> ordinality;  // int8, from 1 for each input row.
  bool keep_unmatched = false;          // As in a left join.
  std::string alias;
};

// The rows for which every condition is true. Each is evaluated for those the earlier ones kept.
struct FilterNode : NodeOfKind<FilterNode, NodeKind::kFilter> {
  void VisitExprs(ExprVisitor visit) override { VisitEach(conditions, visit); }

  ExprList conditions;
};

// `exprs` is paired with `output`. A column that only passes through may keep its id.
struct ProjectNode : NodeOfKind<ProjectNode, NodeKind::kProject> {
  void VisitExprs(ExprVisitor visit) override { VisitEach(exprs, visit); }

  ExprList exprs;
};

// Semi and anti joins give left rows alone. The last two give right rows alone: only the planner
// makes them, for hash joins.
enum class JoinType : uint8_t {
  kInner,
  kLeft,
  kRight,
  kFull,
  kSemi,
  kAnti,
  kRightSemi,
  kRightAnti
};

enum class JoinMethod : uint8_t {
  kNestedLoop,  // Keeps the left order. The only one whose right side may read the left's columns.
  kHash,        // Builds on the right side.
  kMerge,       // Both sides arrive in ascending order of the keys, NULLs last.
};

// A key-order equality between an expression over each side.
struct JoinKey {
  ExprPtr left;
  ExprPtr right;
};

// The binder sets `type` and `conditions`; a lateral right side simply reads the left's columns.
struct JoinNode : NodeOfKind<JoinNode, NodeKind::kJoin> {
  void VisitExprs(ExprVisitor visit) override {
    for (JoinKey& key : keys) {
      visit(key.left);
      visit(key.right);
    }
    VisitEach(conditions, visit);
  }

  JoinType type = JoinType::kInner;
  JoinMethod method = JoinMethod::kNestedLoop;
  std::vector<JoinKey> keys;  // For a hash or a merge join.
  ExprList conditions;        // What else a pair of rows must satisfy to match.
};

struct SortKey {
  ExprPtr expr;
  bool descending = false;
  bool nulls_first = false;
};

struct AggregateCall {
  void VisitExprs(ExprVisitor visit) {
    visit(call);
    VisitIfSet(filter, visit);
    for (SortKey& key : order) visit(key.expr);
  }

  // A kCall of an aggregate or a window function. An ordered-set aggregate has its sorted argument
  // last, and in `order` too.
  ExprPtr call;
  bool distinct = false;
  std::vector<SortKey> order;
  ExprPtr filter;  // May be null. The arguments are evaluated only for the rows that pass.
  ColumnRef result;
};

// One row for each group, in no order; without keys, exactly one row. It passes on no column.
struct AggregateNode : NodeOfKind<AggregateNode, NodeKind::kAggregate> {
  void VisitExprs(ExprVisitor visit) override {
    for (Key& key : keys) visit(key.expr);
    for (AggregateCall& aggregate : aggregates) aggregate.VisitExprs(visit);
  }

  struct Key {
    ExprPtr expr;
    ColumnRef result;
  };

  std::vector<Key> keys;
  std::vector<AggregateCall> aggregates;
};

enum class FrameUnit : uint8_t { kRows, kRange, kGroups };
enum class FrameExclusion : uint8_t { kNoOthers, kCurrentRow, kGroup, kTies };

struct FrameBound {
  enum Kind : uint8_t {
    kUnboundedPreceding,
    kPreceding,
    kCurrentRow,
    kFollowing,
    kUnboundedFollowing
  };

  Kind kind = kCurrentRow;
  ExprPtr offset;  // Of kPreceding and kFollowing; reads no input column. int8 unless in RANGE.
  // In RANGE: a call of in_range(value, base, offset, subtract bool, less bool) over kVariable 0
  // to 4, which tells whether value <= (or, unless `less`, >=) base + (or -) offset.
  ExprPtr in_range;
};

// The functions of one window. It passes on its input's columns. The input must arrive sorted by
// `partition` and then `order`: the planner sees to that.
struct WindowNode : NodeOfKind<WindowNode, NodeKind::kWindow> {
  void VisitExprs(ExprVisitor visit) override {
    VisitEach(partition, visit);
    for (SortKey& key : order) visit(key.expr);
    VisitIfSet(start.offset, visit);
    VisitIfSet(end.offset, visit);
    for (AggregateCall& function : functions) function.VisitExprs(visit);
  }

  ExprList partition;
  std::vector<SortKey> order;
  FrameUnit unit = FrameUnit::kRange;
  FrameBound start{FrameBound::kUnboundedPreceding};
  FrameBound end;
  FrameExclusion exclusion = FrameExclusion::kNoOthers;
  std::vector<AggregateCall> functions;
};

// Stable. Beneath a LimitNode, with at most projections between, it keeps only the rows needed.
struct SortNode : NodeOfKind<SortNode, NodeKind::kSort> {
  void VisitExprs(ExprVisitor visit) override {
    for (SortKey& key : keys) visit(key.expr);
  }

  std::vector<SortKey> keys;
};

struct LimitNode : NodeOfKind<LimitNode, NodeKind::kLimit> {
  void VisitExprs(ExprVisitor visit) override {
    VisitIfSet(limit, visit);
    VisitIfSet(offset, visit);
    VisitEach(ties, visit);
  }

  ExprPtr limit;  // Both are int8, read no input column, and may be null.
  ExprPtr offset;
  ExprList ties;  // For WITH TIES, the sort keys.
};

// The first row for each value of `keys`.
struct DistinctNode : NodeOfKind<DistinctNode, NodeKind::kDistinct> {
  void VisitExprs(ExprVisitor visit) override { VisitEach(keys, visit); }

  ExprList keys;
  // Equal keys arrive together, and the order is kept: DISTINCT ON above its sort. Otherwise rows
  // come out in any order.
  bool sorted = false;
};

enum class SetOperator : uint8_t { kUnionAll, kIntersect, kIntersectAll, kExcept, kExceptAll };

// The output of every input is paired with `output`, and of the same types. UNION ALL takes any
// number of inputs and reads them in order; UNION is a DistinctNode above it.
struct SetOperationNode : NodeOfKind<SetOperationNode, NodeKind::kSetOperation> {
  SetOperator op = SetOperator::kUnionAll;
};

// The rows of the last input. The others are the plans of `ctes`, each run at most once and as far
// as it is read; one that changes data always runs to its end. Later ones may scan earlier ones.
struct WithNode : NodeOfKind<WithNode, NodeKind::kWith> {
  struct Cte {
    uint32_t id = 0;  // Unique in the statement.
    std::string name;
    std::optional<bool> materialized;  // As written.
    bool changes_data = false;
  };

  std::vector<Cte> ctes;
};

// The rows of an enclosing WithNode's CTE, or those of the last round of an enclosing
// RecursiveUnionNode. `output` is paired with theirs.
struct CteScanNode : NodeOfKind<CteScanNode, NodeKind::kCteScan> {
  uint32_t cte = 0;
  std::string alias;
};

// inputs[0], then inputs[1] over and over until it adds no row. Paired as in SetOperationNode.
struct RecursiveUnionNode : NodeOfKind<RecursiveUnionNode, NodeKind::kRecursiveUnion> {
  uint32_t cte = 0;  // What inputs[1] scans; not the id of the CTE as a whole.
  bool distinct = false;
};

}  // namespace tenon

#endif  // TENON_CORE_SQL_TREE_RELATION_H_
