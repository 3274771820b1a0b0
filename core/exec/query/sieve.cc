#include "core/exec/query/sieve.h"

#include "core/exec/query/join_columns.h"

namespace tenon {
namespace {

ScanColumn Follow(const Node& node, const Expr& expr, SieveReach reach) {
  const int position = expr.kind == ExprKind::kColumn ? PositionOf(expr.index, node.output) : -1;
  if (position < 0) return {};
  switch (node.kind) {
    case NodeKind::kTableScan:
      return {&node, expr.index};
    case NodeKind::kFilter:
    case NodeKind::kIndexJoin:
      return Follow(node.input(), expr, reach);
    case NodeKind::kProject:
      return Follow(node.input(), *node.As<ProjectNode>().exprs[position], reach);
    case NodeKind::kAggregate:
      for (const AggregateNode::Key& key : node.As<AggregateNode>().keys) {
        if (key.result.id == expr.index && reach == SieveReach::kAnywhere)
          return Follow(node.input(), *key.expr, reach);
      }
      return {};
    case NodeKind::kJoin: {
      // Dropping rows of one side must not leave rows of the other, which are kept, unmatched.
      const auto& join = node.As<JoinNode>();
      if (PositionOf(expr.index, join.input(0).output) >= 0)
        return GivesRightAlone(join.type) ? ScanColumn() : Follow(join.input(0), expr, reach);
      const bool may_enter = reach == SieveReach::kAnywhere && join.method == JoinMethod::kHash &&
                             !KeepsUnmatchedLeft(join.type);
      return may_enter ? Follow(join.input(1), expr, reach) : ScanColumn();
    }
    default:
      return {};
  }
}

}  // namespace

ScanColumn FindScanColumn(const Node& node, const Expr& expr, SieveReach reach) {
  const ScanColumn found = Follow(node, expr, reach);
  return found.scan != nullptr && (TraitsOf(node) & Expr::kIsVolatile) == 0 ? found : ScanColumn();
}

}  // namespace tenon
