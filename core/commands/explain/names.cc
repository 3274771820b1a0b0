#include "core/commands/explain/names.h"

#include "core/plan/columns.h"
#include "core/plan/physical.h"
#include "core/sql/bind/deparse.h"
#include "core/sql/tree/modification.h"

namespace tenon {
namespace {

// Columns that are made of others could otherwise double in length at each level.
constexpr size_t kMaxColumnText = 2000;
constexpr int kMaxDefinitionDepth = 16;

}  // namespace

PlanNames::PlanNames(SessionContext& session, const Node& root, std::span<const Value> parameters,
                     bool qualify)
    : session_(session), parameters_(parameters), qualify_(qualify) {
  Collect(root);
  qualify_ |= relations_ > 1;
}

void PlanNames::Name(const std::string& alias, const Table& table,
                     const std::vector<TableScanNode::Source>& columns) {
  for (const TableScanNode::Source& source : columns) {
    const std::string name = source.column >= 0              ? table.columns[source.column].name
                             : source.column == kRowIdColumn ? "ctid"
                                                             : "tableoid";
    origins_.emplace(source.ref.id, Origin{alias.empty() ? table.name : alias, name});
  }
}

void PlanNames::Define(const ColumnRef& column, const ExprPtr& definition) {
  if (definition->kind == ExprKind::kColumn && definition->index == column.id) return;
  origins_.emplace(column.id, Origin{.definition = definition});
}

void PlanNames::Collect(const Expr& expr) {
  if (!expr.Has(Expr::kHasSubqueries)) return;
  for (const ExprPtr& arg : expr.args) Collect(*arg);
  if (expr.kind != ExprKind::kSubquery || subquery_numbers_.contains(expr.subquery.get())) return;
  subquery_numbers_.emplace(expr.subquery.get(), subquery_numbers_.size() + 1);
  for (size_t i = 0; i < expr.args.size(); ++i) Define(expr.subquery->parameters[i], expr.args[i]);
  Collect(*expr.subquery->plan);
}

void PlanNames::Collect(const Node& node) {
  for (const NodePtr& input : node.inputs) Collect(*input);
  node.ForEachExpr([&](const ExprPtr& expr) { Collect(*expr); });
  const auto number_columns = [&](const std::string& relation,
                                  const std::vector<ColumnRef>& columns) {
    relations_ += columns.empty() ? 0 : 1;
    for (size_t i = 0; i < columns.size(); ++i)
      origins_.emplace(columns[i].id, Origin{relation, Cat("column", i + 1)});
  };
  if (const TableAccess* access = TableAccessOf(node)) {
    ++relations_;
    return Name(access->alias, *access->table, access->named_columns);
  }
  switch (node.kind) {
    case NodeKind::kTableScan: {
      const auto& scan = node.As<TableScanNode>();
      ++relations_;
      return Name(scan.alias, *scan.table, scan.columns);
    }
    case NodeKind::kValues:
      return number_columns("\"*VALUES*\"", node.output);
    case NodeKind::kCteScan:
      return number_columns(node.As<CteScanNode>().alias, node.output);
    case NodeKind::kExpand: {
      const auto& expand = node.As<ExpandNode>();
      for (const ExpandNode::Source& source : expand.sources) {
        if (source.results.size() != 1)
          number_columns(expand.alias, source.results);
        else
          Define(source.results[0], source.call);
      }
      if (expand.ordinality)
        origins_.emplace(expand.ordinality->id, Origin{expand.alias, "ordinality"});
      return;
    }
    case NodeKind::kProject:
      for (size_t i = 0; i < node.output.size(); ++i)
        Define(node.output[i], node.As<ProjectNode>().exprs[i]);
      return;
    case NodeKind::kAggregate:
      for (const AggregateNode::Key& key : node.As<AggregateNode>().keys)
        Define(key.result, key.expr);
      for (const AggregateCall& call : node.As<AggregateNode>().aggregates)
        Define(call.result, call.call);
      return;
    case NodeKind::kWindow:
      for (const AggregateCall& call : node.As<WindowNode>().functions)
        Define(call.result, call.call);
      return;
    case NodeKind::kSetOperation:
    case NodeKind::kRecursiveUnion:
      for (size_t i = 0; i < node.output.size(); ++i)
        Define(node.output[i], MakeColumn(node.input().output[i]));
      return;
    case NodeKind::kWith:
      for (const WithNode::Cte& cte : node.As<WithNode>().ctes) cte_names_[cte.id] = cte.name;
      return;
    case NodeKind::kModify: {
      const auto& modify = node.As<ModifyNode>();
      Name("old", *modify.target.table, modify.old_row);
      Name(modify.alias, *modify.target.table, modify.new_row);
      if (!modify.on_conflict) return;
      Name(modify.alias, *modify.target.table, modify.on_conflict->existing);
      return Name("excluded", *modify.target.table, modify.on_conflict->excluded);
    }
    default:
      return;
  }
}

std::string PlanNames::Title(const Subquery& subquery) {
  const bool runs_once = subquery.kind != SubqueryKind::kAny && subquery.parameters.empty();
  const auto found = subquery_numbers_.find(&subquery);
  std::string title = runs_once ? "InitPlan" : "SubPlan";
  return found == subquery_numbers_.end() ? title : Cat(title, " ", found->second);
}

std::string PlanNames::Leaf(const Expr& leaf) {
  if (leaf.kind == ExprKind::kSubquery) {
    const Subquery& subquery = *leaf.subquery;
    switch (subquery.kind) {
      case SubqueryKind::kAny:
        return Cat("(ANY ", Title(subquery), ")");
      case SubqueryKind::kExists:
        return Cat("EXISTS(", Title(subquery), ")");
      case SubqueryKind::kArray:
        return Cat("ARRAY(", Title(subquery), ")");
      case SubqueryKind::kScalar:
        return Cat("(", Title(subquery), ")");
    }
  }
  if (leaf.kind == ExprKind::kParameter && leaf.index < parameters_.size()) {
    return Text(MakeConstant(leaf.type, parameters_[leaf.index]));
  }
  const auto found = origins_.find(leaf.index);
  if (leaf.kind != ExprKind::kColumn || found == origins_.end() || depth_ == kMaxDefinitionDepth)
    return "";
  const Origin& origin = found->second;
  if (origin.definition == nullptr) {
    return qualify_ && !origin.relation.empty() ? Cat(origin.relation, ".", origin.name)
                                                : origin.name;
  }
  const auto [text, is_new] = texts_.try_emplace(leaf.index);
  if (is_new) {
    ++depth_;
    std::string definition = Text(origin.definition);
    --depth_;
    if (definition.size() <= kMaxColumnText) text->second = std::move(definition);
  }
  return text->second;
}

std::string PlanNames::Text(const ExprPtr& expr) {
  const StatusOr<std::string> text =
      Deparse(session_, expr, {.name_leaf = [this](const Expr& leaf) { return Leaf(leaf); }});
  return text.ok() ? *text : "?";
}

std::string PlanNames::List(const ExprList& exprs) {
  std::string text;
  for (const ExprPtr& expr : exprs) Append(text, text.empty() ? "" : ", ", Text(expr));
  return text;
}

std::string PlanNames::Conjunction(const ExprList& conditions) {
  return conditions.empty() ? "" : Text(MakeAnd(conditions));
}

std::string PlanNames::Order(const std::vector<SortKey>& keys) {
  std::string text;
  for (const SortKey& key : keys) {
    Append(text, text.empty() ? "" : ", ", Text(key.expr), key.descending ? " DESC" : "");
    if (key.nulls_first != key.descending) text += key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
  }
  return text;
}

}  // namespace tenon
