#include "core/plan/inline_ctes.h"

#include <algorithm>
#include <utility>

#include "core/plan/columns.h"
#include "core/plan/nodes.h"

namespace tenon {
namespace {

// Inlining stacks trees that the parser bounded one by one, so it has a bound of its own.
constexpr size_t kMaxInlinedHeight = 200;

struct Scans {
  int count = 0;
  size_t input = 0;       // Of the WithNode, that holds the last one.
  bool repeated = false;  // One is in a subquery or a recursion, and may run many times.
};

void CountScans(const Node& node, uint32_t cte, bool repeated, Scans& scans);

void CountScans(const Expr& expr, uint32_t cte, Scans& scans) {
  if (!expr.Has(Expr::kHasSubqueries)) return;
  if (expr.kind == ExprKind::kSubquery) CountScans(*expr.subquery->plan, cte, true, scans);
  for (const ExprPtr& arg : expr.args) CountScans(*arg, cte, scans);
}

void CountScans(const Node& node, uint32_t cte, bool repeated, Scans& scans) {
  if (node.kind == NodeKind::kCteScan && node.As<CteScanNode>().cte == cte) {
    ++scans.count;
    scans.repeated |= repeated;
  }
  node.ForEachExpr([&](const ExprPtr& expr) { CountScans(*expr, cte, scans); });
  repeated |= node.kind == NodeKind::kRecursiveUnion;
  for (const NodePtr& input : node.inputs) CountScans(*input, cte, repeated, scans);
}

size_t HeightOf(const Node& node) {
  size_t below = 0;
  for (const NodePtr& input : node.inputs) below = std::max(below, HeightOf(*input));
  return below + 1;
}

NodePtr ReplaceScan(const NodePtr& node, uint32_t cte, const NodePtr& plan) {
  if (node->kind == NodeKind::kCteScan && node->As<CteScanNode>().cte == cte) {
    return NewProject(plan, ReferencesTo(plan->output), node->output);
  }
  const std::shared_ptr<Node> copy = node->Clone();
  for (NodePtr& input : copy->inputs) input = ReplaceScan(input, cte, plan);
  return copy;
}

}  // namespace

std::shared_ptr<const WithNode> InlineCtes(PlanContext& context, const WithNode& with) {
  std::shared_ptr<WithNode> result = CopyOf(with);
  std::vector<NodePtr>& inputs = result->inputs;
  for (size_t i = with.ctes.size(); i-- > 0 && context.Poll();) {
    const WithNode::Cte& cte = with.ctes[i];
    if (cte.changes_data) continue;
    Scans scans;
    for (size_t later = i + 1; later < inputs.size(); ++later) {
      const int before = scans.count;
      CountScans(*inputs[later], cte.id, false, scans);
      if (scans.count != before) scans.input = later;
    }
    if (scans.count > 0) {
      if (scans.count > 1 || scans.repeated || cte.materialized == true || IsVolatile(*inputs[i]) ||
          HeightOf(*inputs[i]) + HeightOf(*inputs[scans.input]) > kMaxInlinedHeight) {
        continue;
      }
      inputs[scans.input] = ReplaceScan(inputs[scans.input], cte.id, inputs[i]);
    }
    inputs.erase(inputs.begin() + static_cast<ptrdiff_t>(i));
    result->ctes.erase(result->ctes.begin() + static_cast<ptrdiff_t>(i));
  }
  return result;
}

}  // namespace tenon
