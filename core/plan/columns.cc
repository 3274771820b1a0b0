#include "core/plan/columns.h"

#include <algorithm>

#include "core/sql/tree/modification.h"
#include "core/sql/tree/relation.h"

namespace tenon {
namespace {

void CollectTree(const Node& node, ColumnSet& read, ColumnSet* made) {
  read.AddReadBy(node);
  if (made != nullptr) made->Add(AvailableColumns(node));
  for (const NodePtr& input : node.inputs) CollectTree(*input, read, made);
}

void AppendImage(const RowImage& image, std::vector<ColumnRef>& columns) {
  for (const TableScanNode::Source& source : image) columns.push_back(source.ref);
}

}  // namespace

void ColumnSet::Add(ColumnId id) {
  if (id / 64 >= words_.size()) words_.resize(id / 64 + 1);
  words_[id / 64] |= uint64_t{1} << id % 64;
}

void ColumnSet::Add(std::span<const ColumnRef> columns) {
  for (const ColumnRef& column : columns) Add(column.id);
}

void ColumnSet::Add(const ColumnSet& other) {
  if (other.words_.size() > words_.size()) words_.resize(other.words_.size());
  for (size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
}

void ColumnSet::AddReadBy(const Expr& expr) {
  ForEachColumn(expr, [&](const Expr& column) { Add(column.index); });
}

void ColumnSet::AddReadBy(const ExprList& exprs) {
  for (const ExprPtr& expr : exprs) AddReadBy(*expr);
}

void ColumnSet::AddReadBy(const Node& node) {
  node.ForEachExpr([&](const ExprPtr& expr) { AddReadBy(*expr); });
}

bool ColumnSet::Intersects(const ColumnSet& other) const {
  for (size_t i = 0; i < std::min(words_.size(), other.words_.size()); ++i) {
    if ((words_[i] & other.words_[i]) != 0) return true;
  }
  return false;
}

bool ColumnSet::IsSubsetOf(const ColumnSet& other) const {
  for (size_t i = 0; i < words_.size(); ++i) {
    if ((words_[i] & ~(i < other.words_.size() ? other.words_[i] : 0)) != 0) return false;
  }
  return true;
}

std::vector<ColumnRef> ColumnSet::Choose(std::span<const ColumnRef> columns) const {
  std::vector<ColumnRef> chosen;
  ColumnSet seen;
  for (const ColumnRef& column : columns) {
    if (!Contains(column.id) || seen.Contains(column.id)) continue;
    seen.Add(column.id);
    chosen.push_back(column);
  }
  return chosen;
}

bool Reads(const Expr& expr, const ColumnSet& columns) {
  bool found = false;
  ForEachColumn(expr, [&](const Expr& column) { found |= columns.Contains(column.index); });
  return found;
}

bool ReadsOnly(const Expr& expr, const ColumnSet& columns) {
  bool only = true;
  ForEachColumn(expr, [&](const Expr& column) { only &= columns.Contains(column.index); });
  return only;
}

ColumnSet ColumnsReadByTree(const Node& root) {
  ColumnSet read;
  CollectTree(root, read, nullptr);
  return read;
}

bool ReadsOuterColumns(const Node& root) {
  ColumnSet read;
  ColumnSet made;
  CollectTree(root, read, &made);
  return !read.IsSubsetOf(made);
}

bool HasPairedOutput(const Node& node) {
  switch (node.kind) {
    case NodeKind::kValues:
    case NodeKind::kProject:
    case NodeKind::kSetOperation:
    case NodeKind::kCteScan:
    case NodeKind::kRecursiveUnion:
      return true;
    default:
      return false;
  }
}

std::vector<ColumnRef> AvailableColumns(const Node& node) {
  if (HasPairedOutput(node)) return node.output;
  std::vector<ColumnRef> columns;
  if (node.kind != NodeKind::kAggregate && !node.inputs.empty()) {
    columns = (node.kind == NodeKind::kWith ? node.inputs.back() : node.inputs.front())->output;
  }
  const auto append = [&](const std::vector<ColumnRef>& more) {
    columns.insert(columns.end(), more.begin(), more.end());
  };
  const auto append_results = [&](const std::vector<AggregateCall>& calls) {
    for (const AggregateCall& call : calls) columns.push_back(call.result);
  };
  switch (node.kind) {
    case NodeKind::kTableScan:
      AppendImage(node.As<TableScanNode>().columns, columns);
      break;
    case NodeKind::kExpand: {
      const auto& expand = node.As<ExpandNode>();
      for (const ExpandNode::Source& source : expand.sources) append(source.results);
      if (expand.ordinality) columns.push_back(*expand.ordinality);
      break;
    }
    case NodeKind::kJoin: {
      const JoinType type = node.As<JoinNode>().type;
      if (type == JoinType::kRightSemi || type == JoinType::kRightAnti) return node.input(1).output;
      if (type != JoinType::kSemi && type != JoinType::kAnti) append(node.input(1).output);
      break;
    }
    case NodeKind::kAggregate:
      for (const auto& key : node.As<AggregateNode>().keys) columns.push_back(key.result);
      append_results(node.As<AggregateNode>().aggregates);
      break;
    case NodeKind::kWindow:
      append_results(node.As<WindowNode>().functions);
      break;
    case NodeKind::kModify:
      AppendImage(node.As<ModifyNode>().old_row, columns);
      AppendImage(node.As<ModifyNode>().new_row, columns);
      break;
    default:
      break;
  }
  return columns;
}

ColumnId ColumnIdLimit(const Expr& expr) {
  ColumnId limit = expr.kind == ExprKind::kColumn ? expr.index + 1 : 0;
  if (!expr.Has(Expr::kHasColumns | Expr::kHasSubqueries)) return limit;
  for (const ExprPtr& arg : expr.args) limit = std::max(limit, ColumnIdLimit(*arg));
  if (expr.kind != ExprKind::kSubquery) return limit;
  for (const ColumnRef& column : expr.subquery->parameters) limit = std::max(limit, column.id + 1);
  return std::max(limit, ColumnIdLimit(*expr.subquery->plan));
}

ColumnId ColumnIdLimit(const Node& root) {
  ColumnId limit = 0;
  for (const ColumnRef& column : AvailableColumns(root)) limit = std::max(limit, column.id + 1);
  root.ForEachExpr([&](const ExprPtr& expr) { limit = std::max(limit, ColumnIdLimit(*expr)); });
  for (const NodePtr& input : root.inputs) limit = std::max(limit, ColumnIdLimit(*input));
  return limit;
}

ColumnMap PairColumns(std::span<const ColumnRef> columns, const ExprList& partners) {
  ColumnMap map;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (partners[i]->kind == ExprKind::kColumn && partners[i]->index == columns[i].id) continue;
    map.emplace(columns[i].id, partners[i]);
  }
  return map;
}

ExprList ReferencesTo(std::span<const ColumnRef> columns) {
  ExprList exprs;
  exprs.reserve(columns.size());
  for (const ColumnRef& column : columns) exprs.push_back(MakeColumn(column));
  return exprs;
}

ExprPtr ReplaceColumns(const ExprPtr& expr, const ColumnMap& map) {
  if (map.empty()) return expr;
  return Rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    if (!part->Has(Expr::kHasColumns)) return part;
    if (part->kind != ExprKind::kColumn) return nullptr;
    const auto found = map.find(part->index);
    return found == map.end() ? part : found->second;
  });
}

ExprList ReplaceColumns(const ExprList& exprs, const ColumnMap& map) {
  ExprList replaced;
  replaced.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) replaced.push_back(ReplaceColumns(expr, map));
  return replaced;
}

NodePtr ReplaceColumns(const NodePtr& root, const ColumnMap& map) {
  if (map.empty()) return root;
  const std::shared_ptr<Node> copy = root->Clone();
  copy->VisitExprs([&](ExprPtr& expr) { expr = ReplaceColumns(expr, map); });
  for (NodePtr& input : copy->inputs) input = ReplaceColumns(input, map);
  return copy;
}

}  // namespace tenon
