#include "core/commands/explain/explain.h"

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include "absl/strings/str_format.h"
#include "core/catalog/catalog_view.h"
#include "core/commands/explain/names.h"
#include "core/exec/execution.h"
#include "core/plan/child_plans.h"
#include "core/plan/physical.h"
#include "core/runtime/function_call.h"
#include "core/runtime/session_context.h"
#include "core/sql/tree/modification.h"
#include "core/sql/tree/program.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

constexpr int kAssumedVariableWidth = 32;
// Of a scan's children, no more than these are shown.
constexpr size_t kMaxChildrenShown = 100;

using Milliseconds = std::chrono::duration<double, std::milli>;

std::string_view JoinWord(JoinType type) {
  switch (type) {
    case JoinType::kInner:
      return "";
    case JoinType::kLeft:
      return " Left";
    case JoinType::kRight:
      return " Right";
    case JoinType::kFull:
      return " Full";
    case JoinType::kSemi:
      return " Semi";
    case JoinType::kAnti:
      return " Anti";
    case JoinType::kRightSemi:
      return " Right Semi";
    case JoinType::kRightAnti:
      return " Right Anti";
  }
  return "";
}

std::string JoinTitle(JoinMethod method, JoinType type) {
  if (method != JoinMethod::kNestedLoop)
    return Cat(method == JoinMethod::kHash ? "Hash" : "Merge", JoinWord(type), " Join");
  return type == JoinType::kInner ? "Nested Loop" : Cat("Nested Loop", JoinWord(type), " Join");
}

std::string SetOperationTitle(SetOperator op) {
  switch (op) {
    case SetOperator::kUnionAll:
      return "Append";
    case SetOperator::kIntersect:
      return "HashSetOp Intersect";
    case SetOperator::kIntersectAll:
      return "HashSetOp Intersect All";
    case SetOperator::kExcept:
      return "HashSetOp Except";
    case SetOperator::kExceptAll:
      return "HashSetOp Except All";
  }
  return "";
}

// Gives every parameter and outer column as a NULL: enough to compile a program and list it.
class ListingScope final : public ProgramScope {
 public:
  ListingScope(SessionContext& session, const ExprList& exprs) : session_(session) {
    for (const ExprPtr& expr : exprs) Note(*expr);
  }
  StatusOr<const Vector*> Parameter(uint32_t index) override { return &parameters_.at(index); }
  StatusOr<const Vector*> OuterColumn(ColumnId id) override { return &columns_.at(id); }
  StatusOr<std::unique_ptr<FunctionCall>> OpenSubquery(const Expr& subquery) override {
    CallSite site{.result = subquery.type};
    for (const ExprPtr& arg : subquery.args) site.args.push_back(arg->type);
    return std::make_unique<FunctionCall>(session_, std::move(site));
  }

 private:
  void Note(const Expr& expr) {
    if (expr.kind == ExprKind::kParameter) parameters_.try_emplace(expr.index, expr.type.width);
    if (expr.kind == ExprKind::kColumn) columns_.try_emplace(expr.index, expr.type.width);
    for (const ExprPtr& arg : expr.args) Note(*arg);
  }

  SessionContext& session_;
  std::map<uint32_t, Constant> parameters_;
  std::map<ColumnId, Constant> columns_;
};

// What a node computes for every row of its input.
ExprList ComputedBy(const Node& node) {
  if (node.kind == NodeKind::kProject) return node.As<ProjectNode>().exprs;
  ExprList exprs;
  if (node.kind != NodeKind::kAggregate) return exprs;
  for (const AggregateNode::Key& key : node.As<AggregateNode>().keys) exprs.push_back(key.expr);
  for (const AggregateCall& aggregate : node.As<AggregateNode>().aggregates) {
    const ExprList args = aggregate.filter ? ExprList{aggregate.filter} : aggregate.call->args;
    exprs.insert(exprs.end(), args.begin(), args.end());
  }
  return exprs;
}

class PlanPrinter {
 public:
  PlanPrinter(SessionContext& session, const Node& root, std::span<const Value> parameters,
              const ExplainOptions& options, const Execution* execution)
      : session_(session),
        parameters_(parameters),
        options_(options),
        execution_(execution),
        names_(session, root, parameters, options.verbose) {}

  // `indent` is that of the node's arrow; the root has none.
  Status Print(const Node& top, size_t indent = 0) {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    // As in PostgreSQL, projections, filters and CTEs are a part of the node beneath them.
    std::vector<const Node*> parts = {&top};
    while (IsAttachment(*parts.back())) parts.push_back(parts.back()->inputs.back().get());
    const Node& node = *parts.back();
    const size_t inner = Headline(indent, Title(node) + Figures(top));
    if (options_.verbose) Detail(inner, "Output", names_.List(ReferencesTo(top.output)));
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
      Details(**part, inner);
      if (options_.steps.value_or(options_.verbose)) ListSteps(**part, inner);
    }
    for (const Node* part : parts) RETURN_IF_ERROR(PrintCtes(*part, inner));
    RETURN_IF_ERROR(PrintInputs(node, inner));
    for (const Node* part : parts) {
      Status status;
      part->ForEachExpr([&](const ExprPtr& expr) { status.Update(PrintSubqueries(*expr, inner)); });
      RETURN_IF_ERROR(status);
    }
    return OkStatus();
  }

  std::vector<std::string> lines;

 private:
  static bool IsAttachment(const Node& node) {
    return node.kind == NodeKind::kProject || node.kind == NodeKind::kFilter ||
           node.kind == NodeKind::kWith;
  }
  static bool IsEmptyRow(const Node& node) {
    return node.kind == NodeKind::kValues && node.output.empty();
  }

  // Gives the indent of what belongs to the node.
  size_t Headline(size_t indent, const std::string& text) {
    lines.push_back(indent == 0 ? text : Cat(std::string(indent, ' '), "->  ", text));
    return indent == 0 ? 2 : indent + 6;
  }

  void Detail(size_t indent, std::string_view label, const std::string& text) {
    if (!text.empty()) lines.push_back(Cat(std::string(indent, ' '), label, ": ", text));
  }

  std::string On(const Table& table, const std::string& alias) const {
    const std::string schema =
        options_.verbose ? session_.catalog().SchemaName(table.schema) + "." : "";
    return Cat(" on ", schema, table.name, alias.empty() || alias == table.name ? "" : " " + alias);
  }

  std::string ExpandTitle(const ExpandNode& expand) {
    if (!IsEmptyRow(expand.input())) return "ProjectSet";
    const Expr& call = *expand.sources[0].call;
    const std::string name = call.kind == ExprKind::kCall ? call.function->name : expand.alias;
    return Cat("Function Scan on ", name,
               expand.alias.empty() || expand.alias == name ? "" : " " + expand.alias);
  }

  std::string Title(const Node& node) {
    const TableAccess* access = TableAccessOf(node);
    const std::string on = access != nullptr ? On(*access->table, access->alias) : "";
    switch (node.kind) {
      case NodeKind::kTableScan:
        return "Seq Scan" + On(*node.As<TableScanNode>().table, node.As<TableScanNode>().alias);
      case NodeKind::kIndexScan: {
        const auto& scan = node.As<IndexScanNode>();
        return Cat(scan.index_only ? "Index Only Scan" : "Index Scan",
                   scan.backward ? " Backward" : "", " using ", scan.search.index->name, on);
      }
      case NodeKind::kBitmapScan:
        return "Bitmap Heap Scan" + on;
      case NodeKind::kTidScan:
        return "Tid Scan" + on;
      case NodeKind::kChildrenScan:
        return "Append" + on;
      case NodeKind::kValues:
        return node.As<ValuesNode>().values.size() > 1 ? "Values Scan on \"*VALUES*\"" : "Result";
      case NodeKind::kExpand:
        return ExpandTitle(node.As<ExpandNode>());
      case NodeKind::kJoin:
        return JoinTitle(node.As<JoinNode>().method, node.As<JoinNode>().type);
      case NodeKind::kIndexJoin:
        return JoinTitle(JoinMethod::kNestedLoop, node.As<IndexJoinNode>().type);
      case NodeKind::kAggregate:
        return node.As<AggregateNode>().keys.empty() ? "Aggregate" : "HashAggregate";
      case NodeKind::kWindow:
        return "WindowAgg";
      case NodeKind::kSort:
        return "Sort";
      case NodeKind::kLimit:
        return "Limit";
      case NodeKind::kDistinct:
        return node.As<DistinctNode>().sorted ? "Unique" : "HashAggregate";
      case NodeKind::kSetOperation:
        return SetOperationTitle(node.As<SetOperationNode>().op);
      case NodeKind::kRecursiveUnion:
        return "Recursive Union";
      case NodeKind::kCteScan: {
        const auto& scan = node.As<CteScanNode>();
        const std::string& name = names_.CteName(scan.cte);
        if (name.empty()) return "WorkTable Scan on " + scan.alias;
        return Cat("CTE Scan on ", name,
                   scan.alias.empty() || scan.alias == name ? "" : " " + scan.alias);
      }
      case NodeKind::kLockRows:
        return "LockRows";
      case NodeKind::kModify: {
        const auto& modify = node.As<ModifyNode>();
        return (modify.operation == ModifyKind::kInsert   ? "Insert"
                : modify.operation == ModifyKind::kUpdate ? "Update"
                                                          : "Delete") +
               On(*modify.target.table, modify.alias);
      }
      default:
        return "Result";
    }
  }

  std::string Estimates(double startup, double total, double rows, int width) const {
    if (!options_.costs) return "";
    return absl::StrFormat("  (cost=%.2f..%.2f rows=%.0f width=%d)", startup, total, rows, width);
  }

  std::string Figures(const Node& node) const {
    int width = 0;
    for (const ColumnRef& column : node.output) {
      width += column.type.width == kVariableWidth ? kAssumedVariableWidth : column.type.width;
    }
    std::string text = Estimates(node.startup_cost, node.total_cost, node.rows, width);
    const NodeMeasurement* measured =
        execution_ != nullptr ? execution_->measurement(node) : nullptr;
    if (measured == nullptr) return text;
    if (measured->passes == 0) return text + " (never executed)";
    const auto passes = static_cast<double>(measured->passes);
    text += " (actual ";
    if (options_.timing.value_or(true)) {
      text += absl::StrFormat("time=%.3f..%.3f ",
                              Milliseconds(measured->until_first_row).count() / passes,
                              Milliseconds(measured->total).count() / passes);
    }
    return text + absl::StrFormat("rows=%.2f loops=%d)",
                                  static_cast<double>(measured->rows) / passes, measured->passes);
  }

  void JoinDetails(const JoinNode& join, size_t indent) {
    std::string keys;
    for (const JoinKey& key : join.keys) {
      Append(keys, keys.empty() ? "(" : " AND (", names_.Text(key.left), " = ",
             names_.Text(key.right), ")");
    }
    Detail(indent, join.method == JoinMethod::kHash ? "Hash Cond" : "Merge Cond",
           join.keys.size() > 1 ? Cat("(", keys, ")") : keys);
    Detail(indent, "Join Filter", names_.Conjunction(join.conditions));
  }

  void Details(const Node& node, size_t indent) {
    const auto conditions = [&](std::string_view label, const ExprList& list) {
      Detail(indent, label, names_.Conjunction(list));
    };
    switch (node.kind) {
      case NodeKind::kTableScan:
        return conditions("Filter", node.As<TableScanNode>().conditions);
      case NodeKind::kFilter: {
        ColumnSet read;
        read.AddReadBy(node);
        const bool once = !read.Intersects(ColumnSet(node.input().output)) &&
                          !MakeAnd(node.As<FilterNode>().conditions)->Has(Expr::kIsVolatile);
        return conditions(once ? "One-Time Filter" : "Filter", node.As<FilterNode>().conditions);
      }
      case NodeKind::kValues:
        return Detail(indent, "One-Time Filter",
                      node.As<ValuesNode>().values.empty() ? "false" : "");
      case NodeKind::kIndexScan: {
        const auto& scan = node.As<IndexScanNode>();
        conditions("Index Cond", scan.search.source);
        if (scan.distance)
          Detail(indent, "Order By", Cat("distance to ", names_.List(scan.distance->arguments)));
        return conditions("Filter", scan.conditions);
      }
      case NodeKind::kBitmapScan:
        conditions("Recheck Cond", node.As<BitmapScanNode>().recheck);
        return conditions("Filter", node.As<BitmapScanNode>().conditions);
      case NodeKind::kTidScan:
        Detail(indent, "TID Cond",
               Cat("(ctid IN (", names_.List(node.As<TidScanNode>().places), "))"));
        return conditions("Filter", node.As<TidScanNode>().conditions);
      case NodeKind::kJoin:
        return JoinDetails(node.As<JoinNode>(), indent);
      case NodeKind::kIndexJoin:
        return conditions("Join Filter", node.As<IndexJoinNode>().conditions);
      case NodeKind::kAggregate: {
        ExprList keys;
        for (const AggregateNode::Key& key : node.As<AggregateNode>().keys)
          keys.push_back(key.expr);
        return Detail(indent, "Group Key", names_.List(keys));
      }
      case NodeKind::kDistinct:
        return Detail(indent, "Group Key", names_.List(node.As<DistinctNode>().keys));
      case NodeKind::kSort:
        return Detail(indent, "Sort Key", names_.Order(node.As<SortNode>().keys));
      case NodeKind::kWindow:
        Detail(indent, "Partition Key", names_.List(node.As<WindowNode>().partition));
        return Detail(indent, "Order Key", names_.Order(node.As<WindowNode>().order));
      case NodeKind::kModify:
        if (const auto& conflict = node.As<ModifyNode>().on_conflict) {
          Detail(indent, "Conflict Resolution", conflict->updates ? "UPDATE" : "NOTHING");
        }
        return;
      default:
        return;
    }
  }

  void ListSteps(const Node& node, size_t indent) {
    const TableAccess* access = TableAccessOf(node);
    ExprList conditions = access != nullptr ? access->conditions : ExprList();
    if (node.kind == NodeKind::kTableScan) conditions = node.As<TableScanNode>().conditions;
    if (node.kind == NodeKind::kFilter) conditions = node.As<FilterNode>().conditions;
    if (node.kind == NodeKind::kJoin) conditions = node.As<JoinNode>().conditions;
    if (node.kind == NodeKind::kIndexJoin) conditions = node.As<IndexJoinNode>().conditions;
    const ExprList outputs = ComputedBy(node);
    const ExprList& exprs = outputs.empty() ? conditions : outputs;
    const auto is_column = [](const ExprPtr& expr) { return expr->kind == ExprKind::kColumn; };
    if (std::all_of(exprs.begin(), exprs.end(), is_column)) return;
    std::vector<ColumnRef> input;
    for (const ExprPtr& expr : exprs) {
      ForEachColumn(*expr, [&](const Expr& column) {
        input.push_back({column.index, column.type});
      });
    }
    input = ColumnSet(input).Choose(input);
    ListingScope scope(session_, exprs);
    const auto program = Program::Compile(session_, {input, conditions, outputs, &scope, 1});
    const std::string_view label = outputs.empty()                   ? "Filter Steps"
                                   : node.kind == NodeKind::kProject ? "Output Steps"
                                                                     : "Argument Steps";
    if (!program.ok()) return Detail(indent, label, ReportOf(program.status()).message);
    lines.push_back(Cat(std::string(indent, ' '), label, ":"));
    for (std::string_view rest = (*program)->Listing(); !rest.empty();) {
      const size_t end = std::min(rest.find('\n'), rest.size());
      lines.push_back(Cat(std::string(indent + 2, ' '), rest.substr(0, end)));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }

  void PrintBitmap(const BitmapSource& bitmap, size_t indent) {
    const std::string title = bitmap.kind == BitmapSource::kSearch
                                  ? "Bitmap Index Scan on " + bitmap.search.index->name
                              : bitmap.kind == BitmapSource::kAnd ? "BitmapAnd"
                                                                  : "BitmapOr";
    const size_t inner = Headline(indent, title + Estimates(0, bitmap.cost, bitmap.rows, 0));
    Detail(inner, "Index Cond", names_.Conjunction(bitmap.search.source));
    for (const BitmapSource& part : bitmap.parts) PrintBitmap(part, inner);
  }

  // The tables that the values known now do not rule out, each locked.
  Status ChooseChildren(const ChildrenScanNode& scan, const Ref<Table>& table,
                        std::vector<Ref<Table>>& chosen) {
    PlanContext context(session_, {.parameters = parameters_}, 0);
    ASSIGN_OR_RETURN(const auto chooser, scan.children->ChooserFor(session_, scan, table));
    PruningKeys maker(session_);
    std::vector<Oid> oids;
    chooser->Choose(
        [&](const ExprPtr& expr, bool elements, std::vector<std::string>& keys) {
          const std::optional<Value> value = context.Peek(expr);
          return value &&
                 maker.Append(expr->type, Constant(expr->type.width, *value), elements, keys).ok();
        },
        maker, oids);
    for (const Oid oid : oids) {
      ASSIGN_OR_RETURN(const Ref<CatalogObject> locked,
                       session_.catalog().Lock(oid, LockMode::kAccessShare));
      Ref<Table> child = RefAs<Table>(locked);
      if (child == nullptr || !HasColumnsOf(scan, *child)) continue;
      if (child->is_partitioned()) {
        RETURN_IF_ERROR(ChooseChildren(scan, child, chosen));
      } else {
        chosen.push_back(std::move(child));
      }
    }
    return OkStatus();
  }

  Status PrintChildren(const ChildrenScanNode& scan, size_t indent) {
    std::vector<Ref<Table>> children;
    RETURN_IF_ERROR(ChooseChildren(scan, scan.table, children));
    if (children.size() > kMaxChildrenShown) {
      Detail(indent, "Children Not Shown", Cat(children.size() - kMaxChildrenShown));
      children.resize(kMaxChildrenShown);
    }
    for (const Ref<Table>& child : children) {
      ASSIGN_OR_RETURN(const NodePtr plan, scan.children->PlanFor(session_, scan, child));
      RETURN_IF_ERROR(Print(*plan, indent));
    }
    return OkStatus();
  }

  Status PrintInputs(const Node& node, size_t indent) {
    if (node.kind == NodeKind::kBitmapScan) PrintBitmap(node.As<BitmapScanNode>().bitmap, indent);
    if (node.kind == NodeKind::kChildrenScan)
      return PrintChildren(node.As<ChildrenScanNode>(), indent);
    if (node.kind == NodeKind::kExpand && IsEmptyRow(node.input())) return OkStatus();
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Node& input = node.input(i);
      const bool is_hashed =
          i == 1 && node.kind == NodeKind::kJoin && node.As<JoinNode>().method == JoinMethod::kHash;
      RETURN_IF_ERROR(Print(input, is_hashed ? Headline(indent, "Hash" + Figures(input)) : indent));
    }
    return OkStatus();
  }

  Status PrintCtes(const Node& node, size_t indent) {
    for (size_t i = 0; node.kind == NodeKind::kWith && i + 1 < node.inputs.size(); ++i) {
      lines.push_back(Cat(std::string(indent, ' '), "CTE ", node.As<WithNode>().ctes[i].name));
      RETURN_IF_ERROR(Print(node.input(i), indent + 2));
    }
    return OkStatus();
  }

  Status PrintSubqueries(const Expr& expr, size_t indent) {
    if (!expr.Has(Expr::kHasSubqueries)) return OkStatus();
    for (const ExprPtr& arg : expr.args) RETURN_IF_ERROR(PrintSubqueries(*arg, indent));
    if (expr.kind != ExprKind::kSubquery || !printed_.insert(expr.subquery.get()).second)
      return OkStatus();
    lines.push_back(std::string(indent, ' ') + names_.Title(*expr.subquery));
    return Print(*expr.subquery->plan, indent + 2);
  }

  SessionContext& session_;
  std::span<const Value> parameters_;
  const ExplainOptions& options_;
  const Execution* execution_;
  PlanNames names_;
  std::set<const Subquery*> printed_;
};

Status RunToEnd(SessionContext& session, Execution& execution) {
  RETURN_IF_ERROR(execution.Start(session.transaction().snapshot()));
  Batch batch;
  do {
    RETURN_IF_ERROR(execution.Next(kBatchRows, batch));
  } while (batch.rows.count != 0);
  return execution.Finish();
}

}  // namespace

StatusOr<std::vector<std::string>> Explain(SessionContext& session, const Plan& plan,
                                           std::span<const TypeRef> parameter_types,
                                           std::span<const Value> parameters,
                                           const ExplainOptions& options, double planning_ms) {
  if (options.timing.value_or(false) && !options.analyze) {
    return SqlError(sqlstate::kInvalidParameterValue, "EXPLAIN option TIMING requires ANALYZE");
  }
  std::unique_ptr<Execution> execution;
  const auto start = std::chrono::steady_clock::now();
  if (options.analyze) {
    ASSIGN_OR_RETURN(execution, Execution::Create(session, plan.root, parameter_types, true));
    for (uint32_t i = 0; i < parameters.size(); ++i) execution->parameter(i).Set(parameters[i]);
    const Status ran = RunToEnd(session, *execution);
    execution->Abandon();
    RETURN_IF_ERROR(ran);
  }
  const Milliseconds elapsed = std::chrono::steady_clock::now() - start;
  PlanPrinter printer(session, *plan.root, parameters, options, execution.get());
  RETURN_IF_ERROR(printer.Print(*plan.root));
  if (options.summary.value_or(options.analyze)) {
    printer.lines.push_back(absl::StrFormat("Planning Time: %.3f ms", planning_ms));
    if (options.analyze)
      printer.lines.push_back(absl::StrFormat("Execution Time: %.3f ms", elapsed.count()));
  }
  return std::move(printer.lines);
}

}  // namespace tenon
