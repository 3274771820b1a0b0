// Plans a simplified tree from the top down: conditions, needed columns and the wanted order travel
// towards the scans, and physical nodes come back.
#include <algorithm>
#include <utility>

#include "core/plan/access_path.h"
#include "core/plan/cost.h"
#include "core/plan/fold.h"
#include "core/plan/joins.h"
#include "core/plan/nodes.h"
#include "core/plan/path.h"
#include "core/plan/predicates.h"
#include "core/plan/selectivity.h"
#include "core/plan/table_info.h"
#include "core/sql/tree/modification.h"

namespace tenon {
namespace {

constexpr double kDefaultFunctionRows = 100;
constexpr double kAssumedRecursionRounds = 10;
// The share of its input that a LIMIT or an OFFSET of unknown value is taken to be.
constexpr double kUnknownLimitShare = 0.1;
// A larger expression is not copied into a condition.
constexpr size_t kMaxPushedSize = 200;

bool IsPrefixOf(const std::vector<SortKey>& prefix, const std::vector<SortKey>& order) {
  return !prefix.empty() && prefix.size() <= order.size() &&
         std::equal(prefix.begin(), prefix.end(), order.begin(),
                    [](const SortKey& a, const SortKey& b) {
                      return a.descending == b.descending && a.nulls_first == b.nulls_first &&
                             SameExpr(*a.expr, *b.expr);
                    });
}

ColumnSet PlainColumnsOf(const ExprList& exprs) {
  ColumnSet columns;
  for (const ExprPtr& expr : exprs) {
    if (expr->kind == ExprKind::kColumn) columns.Add(expr->index);
  }
  return columns;
}

bool CanPush(const Expr& definition) {
  return !definition.Has(Expr::kIsVolatile | Expr::kHasSubqueries) &&
         SizeOf(definition, kMaxPushedSize) < kMaxPushedSize;
}

// As CanPush, but for a call's argument that is the same in every row, such as the subquery in
// `ORDER BY embedding <-> (SELECT ...)`: an index scan evaluates that once.
bool CanPushOrder(const Expr& key, const ColumnSet& columns) {
  if (key.kind != ExprKind::kCall || key.Has(Expr::kIsVolatile)) return CanPush(key);
  return SizeOf(key, kMaxPushedSize) < kMaxPushedSize &&
         std::all_of(key.args.begin(), key.args.end(),
                     [&](const ExprPtr& arg) { return CanPush(*arg) || !Reads(*arg, columns); });
}

// The columns of a node on which a condition may be tested beneath it instead.
ColumnSet TransparentColumns(const Node& node) {
  ColumnSet columns;
  switch (node.kind) {
    case NodeKind::kProject:
      for (size_t i = 0; i < node.output.size(); ++i) {
        if (CanPush(*node.As<ProjectNode>().exprs[i])) columns.Add(node.output[i].id);
      }
      return columns;
    case NodeKind::kAggregate:
      for (const AggregateNode::Key& key : node.As<AggregateNode>().keys) {
        if (CanPush(*key.expr)) columns.Add(key.result.id);
      }
      return columns;
    case NodeKind::kWindow:
      return PlainColumnsOf(node.As<WindowNode>().partition);
    case NodeKind::kDistinct:
      return PlainColumnsOf(node.As<DistinctNode>().keys);
    case NodeKind::kExpand:
      return ColumnSet(node.input().output);
    case NodeKind::kTableScan:
    case NodeKind::kFilter:
    case NodeKind::kJoin:
    case NodeKind::kSort:
    case NodeKind::kSetOperation:
    case NodeKind::kWith:
    case NodeKind::kLockRows:
      return ColumnSet(node.output);
    default:
      return columns;
  }
}

// Plans one node, all of whose goal's conditions are on its transparent columns.
class NodePlanner {
 public:
  NodePlanner(PlanContext& context, const NodePtr& node, const Goal& goal)
      : context_(context), settings_(context.settings()), node_(node), goal_(goal) {}

  Path Plan() {
    switch (node_->kind) {
      case NodeKind::kTableScan:
        return PlanTableAccess(context_, node_, goal_);
      case NodeKind::kJoin:
        return PlanJoins(context_, node_, goal_);
      case NodeKind::kValues:
        return Values(node_->As<ValuesNode>());
      case NodeKind::kExpand:
        return Expand(node_->As<ExpandNode>());
      case NodeKind::kProject:
        return Project(node_->As<ProjectNode>());
      case NodeKind::kAggregate:
        return Aggregate(node_->As<AggregateNode>());
      case NodeKind::kWindow:
        return Window(node_->As<WindowNode>());
      case NodeKind::kSort:
        return Sort(node_->inputs[0], node_->As<SortNode>().keys, goal_);
      case NodeKind::kLimit:
        return Limit(node_->As<LimitNode>());
      case NodeKind::kDistinct:
        return Distinct(node_->As<DistinctNode>());
      case NodeKind::kSetOperation:
        return SetOperation(node_->As<SetOperationNode>());
      case NodeKind::kWith:
        return With(node_->As<WithNode>());
      case NodeKind::kCteScan:
        return CteScan(node_->As<CteScanNode>());
      case NodeKind::kRecursiveUnion:
        return RecursiveUnion(node_->As<RecursiveUnionNode>());
      case NodeKind::kLockRows:
        return LockRows(node_->As<LockRowsNode>());
      case NodeKind::kModify:
        return Modify(node_->As<ModifyNode>());
      default:
        Panic("the planner was given a physical node");
    }
  }

 private:
  // The goal for the input of `node`: the conditions, and the columns that it passes on or reads.
  Goal InputGoal(const Node& node) const {
    Goal goal{.conditions = goal_.conditions, .needed = goal_.needed};
    goal.needed.AddReadBy(node);
    return goal;
  }

  Path Complete(std::shared_ptr<Node> node, double rows, Cost cost, bool ordered = false) const {
    if (!HasPairedOutput(*node)) node->output = goal_.needed.Choose(AvailableColumns(*node));
    SetEstimate(*node, rows, cost);
    return {std::move(node), ordered};
  }

  // All of `logical`'s rows, in just these of its columns.
  NodePtr BuildExactly(const NodePtr& logical, const std::vector<ColumnRef>& columns,
                       Goal goal = {}) {
    goal.needed = ColumnSet(columns);
    return WithExactOutput(BuildPath(context_, logical, goal).node, columns);
  }

  // The first plan of a subtree is that for all its rows, so the facts from it are kept.
  void InheritFacts(const ColumnRef& column, const ExprPtr& source) {
    if (const ColumnFacts* facts = FactsOf(context_, source))
      context_.facts.emplace(column.id, *facts);
  }

  void NoteMadeColumns(const std::vector<ColumnRef>& columns, double rows) {
    for (const ColumnRef& column : columns)
      context_.facts.emplace(column.id, ColumnFacts{.rows = rows});
  }

  Path Values(const ValuesNode& values) {
    const auto rows = static_cast<double>(values.values.size());
    NoteMadeColumns(values.output, rows);
    return Complete(CopyOf(values), rows, {0, rows * settings_.cpu_tuple_cost});
  }

  double FunctionRows(const Expr& call) {
    if (call.kind != ExprKind::kCall || call.function->kind != FunctionKind::kTable) return 1;
    // The length of a series follows from its arguments.
    if (call.args.size() == 2 && call.function->name == "generate_series") {
      const auto integer = [&](const ExprPtr& arg) -> std::optional<double> {
        const std::optional<Value> value = context_.Peek(arg);
        if (!value || value->is_null()) return std::nullopt;
        if (arg->type.oid == kInt4Type.oid) return value->As<int32_t>();
        if (arg->type.oid == kInt8Type.oid) return static_cast<double>(value->As<int64_t>());
        return std::nullopt;
      };
      const std::optional<double> first = integer(call.args[0]);
      const std::optional<double> last = integer(call.args[1]);
      if (first && last) return ClampRows(*last - *first + 1);
    }
    const double declared = call.function->table.estimated_rows;
    return declared > 0 ? declared : kDefaultFunctionRows;
  }

  Path Expand(const ExpandNode& logical) {
    const auto expand = CopyOf(logical);
    const NodePtr input = BuildPath(context_, logical.inputs[0], InputGoal(logical)).node;
    expand->inputs = {input};
    double each = 1;
    for (const ExpandNode::Source& source : logical.sources)
      each = std::max(each, FunctionRows(*source.call));
    const double rows = input->rows * each;
    for (const ExpandNode::Source& source : logical.sources) NoteMadeColumns(source.results, rows);
    return Complete(expand, rows, Cost::Of(*input).AddRun(rows * settings_.cpu_tuple_cost));
  }

  Path Project(const ProjectNode& logical) {
    const auto project = NewProject(nullptr, {}, {});
    ColumnSet kept;
    for (size_t i = 0; i < logical.exprs.size(); ++i) {
      const ColumnId id = logical.output[i].id;
      if (kept.Contains(id)) continue;
      if (!goal_.needed.Contains(id) && !logical.exprs[i]->Has(Expr::kIsVolatile)) continue;
      kept.Add(id);
      project->exprs.push_back(logical.exprs[i]);
      project->output.push_back(logical.output[i]);
    }
    const ColumnMap definitions = PairColumns(logical.output, logical.exprs);
    Goal goal = goal_;
    goal.conditions = NormalizeConditions(context_, ReplaceColumns(goal_.conditions, definitions));
    goal.needed = {};
    goal.needed.AddReadBy(project->exprs);
    for (SortKey& key : goal.order) key.expr = ReplaceColumns(key.expr, definitions);
    const ColumnSet below(logical.inputs[0]->output);
    if (std::any_of(goal.order.begin(), goal.order.end(),
                    [&](const SortKey& key) { return !CanPushOrder(*key.expr, below); })) {
      goal = {.conditions = goal.conditions, .needed = goal.needed};
    }
    const Path input = BuildPath(context_, logical.inputs[0], goal);
    const bool ordered = input.ordered && !goal.order.empty();
    for (size_t i = 0; i < logical.exprs.size(); ++i)
      InheritFacts(logical.output[i], logical.exprs[i]);
    if (PairColumns(project->output, project->exprs).empty() &&
        kept.IsSubsetOf(ColumnSet(input.node->output))) {
      return {input.node, ordered};
    }
    project->inputs = {input.node};
    const double rows = input.node->rows;
    return Complete(project, rows,
                    Cost::Of(*input.node).AddRun(rows * EvaluationCost(context_, project->exprs)),
                    ordered);
  }

  void DropUnneeded(std::vector<AggregateCall>& calls) const {
    std::erase_if(calls, [&](const AggregateCall& call) {
      return !goal_.needed.Contains(call.result.id) && !call.call->Has(Expr::kIsVolatile);
    });
  }

  // For min and max alone: a few rows of the input that hold every extreme, found through indexes.
  NodePtr Extremes(const AggregateNode& aggregate, const Goal& input_goal) {
    if (!aggregate.keys.empty() || aggregate.aggregates.empty() || IsVolatile(aggregate))
      return nullptr;
    const std::vector<ColumnRef> columns = input_goal.needed.Choose(aggregate.input().output);
    const ExprPtr one = MakeConstant(kInt8Type, Value::Of(int64_t{1}));
    auto all = std::make_shared<SetOperationNode>();
    Cost cost;
    for (const AggregateCall& call : aggregate.aggregates) {
      const std::string& name = call.call->function->name;
      if ((name != "min" && name != "max") || call.call->args.size() != 1 || call.filter != nullptr)
        return nullptr;
      const ExprPtr& value = call.call->args[0];
      if (context_.KeyFamily(value->type.oid).empty() || !context_.MayTryAlternative())
        return nullptr;
      const bool descending = name == "max";
      const Goal goal{.conditions = {MakeNot(MakeIsNull(value))},
                      .needed = input_goal.needed,
                      .order = {{value, descending, descending}},
                      .rows = 1,
                      .limit = one};
      const Path sorted = BuildPath(context_, aggregate.inputs[0], goal);
      const bool by_child = sorted.node->kind == NodeKind::kChildrenScan;
      if (!sorted.ordered && !by_child) return nullptr;
      const NodePtr first = by_child ? sorted.node : PlannedLimit(context_, sorted.node, one, 1);
      all->inputs.push_back(WithExactOutput(first, columns));
      cost.AddRun(first->total_cost);
    }
    if (all->inputs.size() == 1) return all->inputs[0];
    all->output = columns;
    SetEstimate(*all, static_cast<double>(all->inputs.size()), cost);
    return all;
  }

  Path Aggregate(const AggregateNode& logical) {
    const auto aggregate = CopyOf(logical);
    DropUnneeded(aggregate->aggregates);
    if (aggregate->keys.empty() && aggregate->aggregates.empty()) {
      ValuesNode one_row;
      one_row.values.emplace_back();
      return Values(one_row);
    }
    ExprList keys;
    ColumnMap definitions;
    for (const AggregateNode::Key& key : logical.keys) {
      keys.push_back(key.expr);
      definitions.emplace(key.result.id, key.expr);
    }
    Goal goal{.conditions =
                  NormalizeConditions(context_, ReplaceColumns(goal_.conditions, definitions))};
    goal.needed.AddReadBy(*aggregate);
    NodePtr input = BuildPath(context_, logical.inputs[0], goal).node;
    const NodePtr extremes = Extremes(*aggregate, goal);
    if (extremes != nullptr && extremes->total_cost < input->total_cost) input = extremes;
    aggregate->inputs = {input};

    ExprList varying = keys;
    const ColumnSet columns(logical.input().output);
    std::erase_if(varying, [&](const ExprPtr& key) {
      return IsPinned(context_, columns, goal.conditions, key);
    });
    const double groups = CountGroups(context_, varying, input->rows);
    double per_row = keys.empty() ? 0 : HashCost(context_, groups, false);
    aggregate->ForEachExpr(
        [&](const ExprPtr& expr) { per_row += EvaluationCost(context_, *expr); });
    for (const AggregateNode::Key& key : logical.keys) {
      ColumnFacts facts{.rows = groups, .unique = true};
      if (keys.size() > 1 && FactsOf(context_, key.expr) != nullptr) {
        facts = *FactsOf(context_, key.expr);
        facts.rows = std::min(facts.rows, groups);
      }
      context_.facts.emplace(key.result.id, facts);
    }
    return Complete(aggregate, groups,
                    Cost()
                        .AddStartup(input->total_cost + input->rows * per_row)
                        .AddRun(groups * settings_.cpu_tuple_cost));
  }

  // `input` in the order of `keys`, by a sort if it must be.
  Path Sort(const NodePtr& input, const std::vector<SortKey>& keys, const Goal& outer) {
    Goal goal = outer;
    const ColumnSet columns(input->output);
    goal.order.clear();
    for (const SortKey& key : keys) {
      if (Reads(*key.expr, columns) || key.expr->Has(Expr::kIsVolatile | Expr::kCanFail))
        goal.order.push_back(key);
      goal.needed.AddReadBy(*key.expr);
    }
    const bool as_asked = IsPrefixOf(outer.order, keys);
    if (!outer.order.empty() && !as_asked) {
      goal.rows = kAllRows;
      goal.limit = nullptr;
    }
    const Path path = BuildPath(context_, input, goal);
    if (path.ordered || goal.order.empty()) return {path.node, as_asked};
    return {PlannedSort(context_, path.node, goal.order, outer.needed, goal.rows), as_asked};
  }

  Path Window(const WindowNode& logical) {
    const auto window = CopyOf(logical);
    DropUnneeded(window->functions);
    if (window->functions.empty()) return BuildPath(context_, logical.inputs[0], goal_);
    std::vector<SortKey> keys;
    for (const ExprPtr& expr : logical.partition) keys.push_back({expr});
    AppendAll(keys, logical.order);
    const NodePtr input = Sort(logical.inputs[0], keys, InputGoal(*window)).node;
    window->inputs = {input};
    const double per_row =
        static_cast<double>(window->functions.size() + 1) * settings_.cpu_tuple_cost;
    return Complete(window, input->rows, Cost::Of(*input).AddRun(input->rows * per_row),
                    IsPrefixOf(goal_.order, keys));
  }

  // `absent` for none or NULL, nullopt if it cannot be told.
  std::optional<double> PeekCount(const ExprPtr& expr, double absent) {
    if (expr == nullptr) return absent;
    const std::optional<Value> value = context_.Peek(expr);
    if (!value) return std::nullopt;
    return value->is_null() ? absent : std::max(0.0, static_cast<double>(value->As<int64_t>()));
  }

  Path Limit(const LimitNode& logical) {
    const std::optional<double> count = PeekCount(logical.limit, kAllRows);
    const std::optional<double> offset = PeekCount(logical.offset, 0);
    Goal goal = InputGoal(logical);
    if (count && offset) goal.rows = std::max(1.0, *count + *offset);
    if (logical.limit != nullptr && logical.offset == nullptr && logical.ties.empty() &&
        !logical.limit->Has(Expr::kIsVolatile)) {
      goal.limit = logical.limit;
    }
    const NodePtr input = BuildPath(context_, logical.inputs[0], goal).node;
    const auto limit = CopyOf(logical);
    limit->inputs = {input};
    const double skipped = std::min(input->rows, offset.value_or(input->rows * kUnknownLimitShare));
    const double rows =
        std::min(input->rows - skipped, count.value_or(input->rows * kUnknownLimitShare));
    const Cost cost = Cost::Of(*input);
    return Complete(limit, rows,
                    {cost.At(skipped / input->rows), cost.At((skipped + rows) / input->rows)});
  }

  Path Distinct(const DistinctNode& logical) {
    Goal goal = InputGoal(logical);
    if (logical.sorted) goal.order = goal_.order;
    const Path input = BuildPath(context_, logical.inputs[0], goal);
    const auto distinct = CopyOf(logical);
    distinct->inputs = {input.node};
    const double groups = CountGroups(context_, logical.keys, input.node->rows);
    const double per_row =
        logical.sorted ? settings_.cpu_tuple_cost : HashCost(context_, groups, false);
    return Complete(distinct, groups, Cost::Of(*input.node).AddRun(input.node->rows * per_row),
                    logical.sorted && input.ordered);
  }

  Path SetOperation(const SetOperationNode& logical) {
    const bool appends = logical.op == SetOperator::kUnionAll;
    const auto chosen = [&](const std::vector<ColumnRef>& columns) {
      std::vector<ColumnRef> result;
      for (size_t i = 0; i < columns.size(); ++i) {
        if (!appends || goal_.needed.Contains(logical.output[i].id)) result.push_back(columns[i]);
      }
      return result;
    };
    const auto operation = CopyOf(logical);
    operation->output = chosen(logical.output);
    double rows = 0;
    Cost cost;
    for (NodePtr& input : operation->inputs) {
      const ColumnMap partners = PairColumns(logical.output, ReferencesTo(input->output));
      Goal goal{.conditions = ReplaceColumns(goal_.conditions, partners)};
      if (appends && goal_.order.empty()) goal.rows = goal_.rows;
      input = BuildExactly(input, chosen(input->output), std::move(goal));
      rows += input->rows;
      cost.AddRun(input->total_cost);
    }
    cost.startup = operation->input().startup_cost;
    if (!appends) {
      cost = Cost().AddStartup(cost.total + rows * HashCost(context_, rows, true));
      rows = operation->input().rows;
    }
    NoteMadeColumns(logical.output, rows);
    return Complete(operation, rows, cost);
  }

  Path With(const WithNode& logical) {
    const auto with = CopyOf(logical);
    double cte_cost = 0;
    for (size_t i = 0; i < logical.ctes.size(); ++i) {
      with->inputs[i] = BuildExactly(logical.inputs[i], logical.input(i).output);
      context_.cte_plans[logical.ctes[i].id] = with->inputs[i];
      cte_cost += with->input(i).total_cost;
    }
    const Path body = BuildPath(context_, logical.inputs.back(), goal_);
    with->inputs.back() = body.node;
    return Complete(with, body.node->rows, Cost::Of(*body.node).AddStartup(cte_cost), body.ordered);
  }

  Path CteScan(const CteScanNode& logical) {
    double rows = kDefaultFunctionRows;
    if (const auto plan = context_.cte_plans.find(logical.cte); plan != context_.cte_plans.end()) {
      rows = plan->second->rows;
      for (size_t i = 0; i < logical.output.size(); ++i) {
        InheritFacts(logical.output[i], MakeColumn(plan->second->output[i]));
      }
    }
    return Complete(CopyOf(logical), rows, {0, rows * 2 * settings_.cpu_tuple_cost});
  }

  Path RecursiveUnion(const RecursiveUnionNode& logical) {
    const NodePtr start = BuildExactly(logical.inputs[0], logical.input(0).output);
    context_.cte_plans[logical.cte] = start;
    const NodePtr step = BuildExactly(logical.inputs[1], logical.input(1).output);
    const auto recursion = CopyOf(logical);
    recursion->inputs = {start, step};
    const double rows = start->rows + kAssumedRecursionRounds * step->rows;
    NoteMadeColumns(logical.output, rows);
    return Complete(recursion, rows,
                    Cost::Of(*start).AddRun(kAssumedRecursionRounds * step->total_cost));
  }

  static void Need(const RowSource& source, ColumnSet& needed) {
    needed.Add(source.row_id.id);
    needed.Add(source.table_oid.id);
    needed.Add(RefsOf(source.columns));
  }

  Path LockRows(const LockRowsNode& logical) {
    const auto lock = CopyOf(logical);
    AppendAll(lock->recheck, goal_.conditions);
    Goal goal = InputGoal(*lock);
    if (goal_.order.empty()) goal.rows = goal_.rows;
    for (const LockRowsNode::Target& target : logical.targets) Need(target, goal.needed);
    const NodePtr input = BuildPath(context_, logical.inputs[0], goal).node;
    lock->inputs = {input};
    return Complete(lock, input->rows,
                    Cost::Of(*input).AddRun(input->rows * settings_.cpu_tuple_cost));
  }

  Path Modify(const ModifyNode& logical) {
    Goal goal = InputGoal(logical);
    if (logical.operation != ModifyKind::kInsert) Need(logical.target, goal.needed);
    const NodePtr input = BuildPath(context_, logical.inputs[0], goal).node;
    const auto modify = CopyOf(logical);
    modify->inputs = {input};
    return Complete(modify, input->rows, Cost::Of(*input));
  }

  PlanContext& context_;
  const SettingValues& settings_;
  const NodePtr& node_;
  const Goal& goal_;
};

Path NoRows(const Node& node, const Goal& goal) {
  auto values = std::make_shared<ValuesNode>();
  values->output = goal.needed.Choose(node.output);
  values->rows = 1;
  return {std::move(values), true};
}

bool HoldsNoRows(PlanContext& context, const NodePtr& node) {
  return node->kind == NodeKind::kTableScan && node->As<TableScanNode>().table->is_partitioned() &&
         !DescribeTable(context, node).has_children;
}

// A goal's conditions, by where they are tested.
struct Placement {
  Placement(const Node& node, const ExprList& conditions) {
    if (conditions.empty()) return;
    const ColumnSet columns(node.output);
    const ColumnSet transparent = TransparentColumns(node);
    ColumnSet opaque;
    for (const ColumnRef& column : node.output) {
      if (!transparent.Contains(column.id)) opaque.Add(column.id);
    }
    const bool takes_volatile = node.kind == NodeKind::kTableScan || node.kind == NodeKind::kJoin;
    for (const ExprPtr& condition : conditions) {
      if (node.kind == NodeKind::kWith) {
        below.push_back(condition);
      } else if (IsFixedFor(*condition, columns)) {
        once.push_back(condition);
      } else if (Reads(*condition, opaque) ||
                 (condition->Has(Expr::kIsVolatile) && !takes_volatile) ||
                 (!above.empty() &&
                  (FailsByRow(*condition) || above.back()->Has(Expr::kIsVolatile)))) {
        above.push_back(condition);
      } else {
        below.push_back(condition);
      }
    }
  }

  ExprList once;  // Before any row is read.
  ExprList below;
  ExprList above;
};

}  // namespace

Path BuildPath(PlanContext& context, const NodePtr& node, const Goal& goal) {
  if (node->kind == NodeKind::kFilter) {
    Goal merged = goal;
    merged.conditions = node->As<FilterNode>().conditions;
    AppendAll(merged.conditions, goal.conditions);
    return BuildPath(context, node->inputs[0], merged);
  }
  const auto never_true = [](const ExprPtr& condition) { return IsNeverTrue(*condition); };
  if (node->kind != NodeKind::kWith &&
      std::any_of(goal.conditions.begin(), goal.conditions.end(), never_true)) {
    return NoRows(*node, goal);
  }
  if (!context.Poll() || HoldsNoRows(context, node)) return NoRows(*node, goal);
  Placement placement(*node, goal.conditions);
  Goal below = goal;
  below.conditions = std::move(placement.below);
  if (!placement.above.empty()) {
    below.needed.AddReadBy(placement.above);
    below.rows /= std::max(1e-9, Selectivity(context, placement.above, ColumnSet(node->output)));
    below.limit = nullptr;
  }
  Path path = NodePlanner(context, node, below).Plan();
  path.node = PlannedFilter(context, std::move(path.node), placement.above, goal.needed);
  path.node = PlannedFilter(context, std::move(path.node), placement.once, goal.needed);
  return path;
}

}  // namespace tenon
