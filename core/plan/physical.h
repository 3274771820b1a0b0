// The nodes that only the planner makes: the ways to read a table other than from end to end.
#ifndef TENON_CORE_PLAN_PHYSICAL_H_
#define TENON_CORE_PLAN_PHYSICAL_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/sql/tree/relation.h"

namespace tenon {

class ChildPlans;
struct IndexMethod;

// A condition on one key of an index. Its arguments read no column of the table and are not
// volatile: they are evaluated at the start of a pass. For a method with TENON_INDEX_KEY_BYTES each
// is of the key's family. A NULL argument matches nothing. Several conditions may name one key.
struct IndexCondition {
  enum Kind : uint8_t {
    kCompare,     // key `strategy` arguments[0]. The only kind for a method without key bytes.
    kAnyOfList,   // key = one of `arguments`.
    kAnyOfArray,  // key = an element of the array arguments[0].
    kIsNull,
    kIsNotNull,
    // (key, key + 1, ...) `strategy` (arguments), as SQL compares rows. Never an equality, and
    // those keys all have one direction.
    kCompareRow,
  };

  Kind kind = kCompare;
  int key = 0;            // A position in Index::keys.
  uint32_t strategy = 0;  // TENON_STRATEGY_*, or the operator class's own.
  ExprList arguments;
};

// The entries of one index that meet all of `conditions`.
struct IndexSearch {
  void VisitExprs(ExprVisitor visit) {
    for (IndexCondition& condition : conditions) VisitEach(condition.arguments, visit);
  }

  Ref<Index> index;
  const IndexMethod* method = nullptr;
  std::vector<IndexCondition> conditions;  // By key. Unless the method is ordered, never empty.
  ExprList source;  // The same conditions as the query has them, for EXPLAIN alone.
};

// What the scans below share with a TableScanNode. `output` is a choice of `columns`.
struct TableAccess {
  Ref<Table> table;
  std::string alias;
  std::vector<TableScanNode::Source> columns;
  std::vector<TableScanNode::Source>
      named_columns;    // Those too that only a search reads, for EXPLAIN.
  ExprList conditions;  // Over `columns`, in order, for the rows that are found.
};

struct IndexScanNode : NodeOfKind<IndexScanNode, NodeKind::kIndexScan>, TableAccess {
  void VisitExprs(ExprVisitor visit) override {
    search.VisitExprs(visit);
    if (distance) VisitEach(distance->arguments, visit);
    VisitEach(recheck, visit);
    VisitEach(conditions, visit);
  }

  IndexSearch search;
  bool ordered = false;  // The plan relies on the index's order; otherwise any will do.
  bool backward = false;
  // Every one of `columns` is a plain key, an included column or kTableOidColumn.
  bool index_only = false;
  // A kCompare with a distance operator's strategy: rows come nearest first.
  std::optional<IndexCondition> distance;
  // Over `columns`: what matches with the recheck flag must meet first. Empty with key bytes.
  ExprList recheck;
};

// A set of row ids: those of one search, or the intersection or union of `parts`.
struct BitmapSource {
  enum Kind : uint8_t { kSearch, kAnd, kOr };

  void VisitExprs(ExprVisitor visit) {
    search.VisitExprs(visit);
    for (BitmapSource& part : parts) part.VisitExprs(visit);
  }

  Kind kind = kSearch;
  IndexSearch search;
  std::vector<BitmapSource> parts;
  double rows = 0;
  double cost = 0;
};

// The rows of a bitmap, in the table's order. It has no inputs.
struct BitmapScanNode : NodeOfKind<BitmapScanNode, NodeKind::kBitmapScan>, TableAccess {
  void VisitExprs(ExprVisitor visit) override {
    bitmap.VisitExprs(visit);
    VisitEach(recheck, visit);
    VisitEach(conditions, visit);
  }

  BitmapSource bitmap;
  // Over `columns`: all that the bitmap stands for, to test first where it is not exact.
  ExprList recheck;
};

// The visible row versions at the given places, each once. A place that is NULL or does not exist
// gives nothing.
struct TidScanNode : NodeOfKind<TidScanNode, NodeKind::kTidScan>, TableAccess {
  void VisitExprs(ExprVisitor visit) override {
    VisitEach(places, visit);
    VisitEach(conditions, visit);
  }

  ExprList places;  // Each is a tid, and reads no column of the table.
};

// A nested loop that searches an index for a whole batch of inputs[0] at once, and keeps its order.
//
// inputs[1] is an IndexScanNode with key bytes, not `ordered`, whose search is one equality for
// each of the leading keys and nothing else. The arguments read the columns of inputs[0]. The
// scan's own `conditions` do not, so the same tree also runs as a plain nested loop.
struct IndexJoinNode : NodeOfKind<IndexJoinNode, NodeKind::kIndexJoin> {
  void VisitExprs(ExprVisitor visit) override { VisitEach(conditions, visit); }

  JoinType type = JoinType::kInner;  // Inner, left, semi or anti.
  ExprList conditions;               // What else a pair of rows must satisfy to match.
};

// The rows of a table and of all its descendants that `conditions` do not rule out, in no order.
// The statement locks `table` alone. See child_plans.h.
struct ChildrenScanNode : NodeOfKind<ChildrenScanNode, NodeKind::kChildrenScan>, TableAccess {
  void VisitExprs(ExprVisitor visit) override {
    VisitEach(conditions, visit);
    for (SortKey& key : order) visit(key.expr);
    VisitIfSet(limit, visit);
  }

  std::shared_ptr<ChildPlans> children;
  // With a `limit`, a child need give no more than its first so many rows in this order.
  std::vector<SortKey> order;
  ExprPtr limit;
};

// The part that a node of one of these kinds has, or null.
const TableAccess* TableAccessOf(const Node& node);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_PHYSICAL_H_
