#include "core/plan/child_plans.h"

#include <algorithm>
#include <utility>

#include "core/catalog/catalog_reads.h"
#include "core/catalog/catalog_view.h"
#include "core/catalog/plugin_use.h"
#include "core/plan/access_path.h"
#include "core/plan/cost.h"
#include "core/plan/nodes.h"
#include "core/plan/selectivity.h"
#include "core/plan/table_info.h"
#include "core/runtime/session_context.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

// In tuples: locking and opening one child.
constexpr double kChildTuples = 50;

bool AnyCanExclude(const std::vector<KeyFilter>& filters) {
  return std::any_of(filters.begin(), filters.end(),
                     [](const KeyFilter& filter) { return filter.can_exclude(); });
}

std::vector<KeyFilter> PartitionFilters(PlanContext& context, const ChildrenScanNode& scan,
                                        const Table& table) {
  if (!context.settings().enable_partition_pruning) return {};
  const std::vector<ColumnRef> by_position =
      ColumnsByPosition(context, table, SourcesIn(scan, table));
  ColumnSet columns(by_position);
  columns.Add(RefsOf(scan.columns));
  std::vector<KeyFilter> filters;
  ExprList relied_on;
  for (const KeyPart& part : table.partition_key->parts) {
    const ExprPtr subject = BindKeyPart(context, table, part, by_position);
    if (subject == nullptr) return {};
    filters.push_back(FilterOn(context, scan.conditions, subject, columns, relied_on));
  }
  for (const ExprPtr& expr : relied_on) context.Guard(*expr);
  if (!AnyCanExclude(filters)) filters.clear();
  return filters;
}

// The values of `source` that the CHECK constraints of `child` allow.
KeySet AllowedValues(PlanContext& context, const ChildrenScanNode& scan, size_t source,
                     const Table& child) {
  KeySet allowed = KeySet::Everything();
  if (child.constraints.empty()) return allowed;
  const std::vector<TableScanNode::Source> sources = SourcesIn(scan, child);
  for (const Constraint& constraint : child.constraints) {
    const std::vector<int>& read = constraint.check.columns;
    if (constraint.kind != ConstraintKind::kCheck || !constraint.validated ||
        !constraint.enforced ||
        std::find(read.begin(), read.end(), sources[source].column) == read.end()) {
      continue;
    }
    if (!RequirePlugins(context.session().catalog(), constraint.check.uses).ok()) continue;
    const std::vector<ColumnRef> by_position = ColumnsByPosition(context, child, sources);
    const ExprPtr check = BindStored(context, child, constraint.check, kBoolType, by_position);
    if (check == nullptr) break;
    ExprList relied_on;
    bool exact = true;
    const KeyFilter filter = FilterOn(context, {check}, MakeColumn(sources[source].ref),
                                      ColumnSet(by_position), relied_on);
    allowed.IntersectWith(CertainKeys(context, filter, relied_on, exact, true));
  }
  return allowed;
}

void IndexChecks(PlanContext& context, const ChildrenScanNode& scan,
                 const std::vector<Ref<Table>>& tables, ChildChooser& chooser) {
  const ColumnSet columns(RefsOf(scan.columns));
  for (size_t source = 0; source < scan.columns.size(); ++source) {
    if (scan.columns[source].column < 0) continue;
    ExprList relied_on;
    KeyFilter filter = FilterOn(context, scan.conditions, MakeColumn(scan.columns[source].ref),
                                columns, relied_on);
    if (!filter.can_exclude()) continue;
    std::vector<KeySet> allowed;
    bool restricts = false;
    for (const Ref<Table>& table : tables) {
      if (!context.Poll()) return;
      allowed.push_back(AllowedValues(context, scan, source, *table));
      restricts |= !KeySet::Everything().IsSubsetOf(allowed.back());
    }
    if (!restricts) continue;
    chooser.filters.push_back(std::move(filter));
    chooser.checks.emplace_back(std::move(allowed));
  }
}

std::shared_ptr<const ChildChooser> MakeChooser(PlanContext& context, const ChildrenScanNode& scan,
                                                const Table& table) {
  const CatalogView& catalog = context.session().catalog();
  auto chooser = std::make_shared<ChildChooser>();
  if (table.is_partitioned()) {
    chooser->partitions = catalog.PartitionsOf(table.oid);
    chooser->strategy = table.partition_key->strategy;
    for (const KeyPart& part : table.partition_key->parts) chooser->part_types.push_back(part.type);
    chooser->filters = PartitionFilters(context, scan, table);
    if (chooser->filters.empty()) chooser->all = chooser->partitions->All();
    return chooser;
  }
  std::vector<Ref<Table>> tables = catalog.WithDescendants(table.oid);
  std::erase_if(tables, [&](const Ref<Table>& member) {
    return (member->temporary && member->schema != catalog.temp_schema()) ||
           !HasColumnsOf(scan, *member);
  });
  for (const Ref<Table>& member : tables) chooser->all.push_back(member->oid);
  if (context.settings().constraint_exclusion != ConstraintExclusion::kOff) {
    IndexChecks(context, scan, tables, *chooser);
  }
  return chooser;
}

NodePtr PlanChild(PlanContext& context, const ChildrenScanNode& scan, const Ref<Table>& table) {
  auto child = std::make_shared<TableScanNode>();
  child->table = table;
  child->alias = scan.alias;
  child->with_children = false;
  child->columns = SourcesIn(scan, *table);
  child->output = RefsOf(child->columns);
  Goal goal{.conditions = scan.conditions, .needed = ColumnSet(scan.output)};
  const std::optional<Value> limit =
      scan.limit != nullptr ? context.Peek(scan.limit) : std::nullopt;
  if (limit && !limit->is_null()) {
    goal.order = scan.order;
    goal.rows = ClampRows(static_cast<double>(limit->As<int64_t>()));
  }
  Path path = PlanTableAccess(context, child, goal);
  if (path.ordered) path.node = PlannedLimit(context, std::move(path.node), scan.limit, goal.rows);
  return WithExactOutput(std::move(path.node), scan.output);
}

// About how many children a pass reads, out of `count`.
double ChildrenRead(PlanContext& context, const ChildrenScanNode& scan, double count) {
  if (!scan.table->is_partitioned()) return count;
  const std::vector<KeyFilter> filters = PartitionFilters(context, scan, *scan.table);
  if (filters.empty() || !filters[0].can_exclude()) return count;
  const int key = scan.table->partition_key->parts[0].column;
  ColumnSet key_column;
  for (const TableScanNode::Source& source : scan.columns) {
    if (source.column == key) key_column.Add(source.ref.id);
  }
  ExprList on_key;
  for (const ExprPtr& condition : scan.conditions) {
    if (key == kNoColumn || Reads(*condition, key_column)) on_key.push_back(condition);
  }
  return ClampRows(count * Selectivity(context, on_key, ColumnSet(RefsOf(scan.columns))));
}

}  // namespace

void ChildChooser::Choose(KeyFilter::KeySource source, PruningKeys& keys,
                          std::vector<Oid>& tables) const {
  if (filters.empty()) {
    tables.insert(tables.end(), all.begin(), all.end());
    return;
  }
  keys.Begin(strategy == PartitionStrategy::kHash);
  std::vector<KeySet> wanted;
  wanted.reserve(filters.size());
  bool exact = true;
  for (const KeyFilter& filter : filters) wanted.push_back(filter.Evaluate(source, exact));
  if (partitions != nullptr) {
    const auto hash_of = [&](size_t part, std::string_view key) {
      return keys.HashOf(part_types[part], key);
    };
    return PrunePartitions(*partitions, strategy, wanted, hash_of, tables);
  }
  std::vector<uint32_t> children;
  checks[0].Find(wanted[0], children);
  for (const uint32_t child : children) {
    bool allowed = true;
    for (size_t i = 1; allowed && i < checks.size(); ++i)
      allowed = checks[i].Allows(child, wanted[i]);
    if (allowed) tables.push_back(all[child]);
  }
}

ChildPlans::ChildPlans(const PlanContext& context)
    : catalog_version_(context.session().catalog().version()),
      parameters_(context.options().parameters.begin(), context.options().parameters.end()),
      guarded_parameters_(context.guarded_parameters) {}

template <typename T>
struct ChildPlans::Piece {
  T made;
  CatalogReads reads;
  // An older snapshot may see rows that an index of it lacks. 0 if the statement's plan covers it.
  Csn planned_at = 0;
};

template <typename T, typename Make>
StatusOr<T> ChildPlans::FindOrMake(SessionContext& session, const ChildrenScanNode& scan,
                                   Pieces<T> ChildPlans::*cache, const Ref<Table>& table,
                                   Make make) {
  const CatalogView& catalog = session.catalog();
  std::shared_ptr<const Piece<T>> known;
  {
    const absl::ReaderMutexLock lock(&mutex_);
    if (const auto found = (this->*cache).find(table->oid); found != (this->*cache).end())
      known = found->second;
  }
  const Csn snapshot = session.transaction().snapshot().csn;
  if (known != nullptr && known->planned_at <= snapshot && catalog.Confirms(known->reads))
    return known->made;

  const auto piece = std::make_shared<Piece<T>>();
  if (catalog.version() != catalog_version_) piece->planned_at = snapshot;
  ColumnId limit = 0;
  for (const ColumnRef& column : RefsOf(scan.columns)) limit = std::max(limit, column.id + 1);
  scan.ForEachExpr([&](const ExprPtr& expr) { limit = std::max(limit, ColumnIdLimit(*expr)); });
  PlanContext context(session, {.parameters = parameters_, .may_guard = false}, limit);
  context.guarded_parameters = guarded_parameters_;
  {
    const CatalogView::Recorder recorder(catalog, piece->reads);
    piece->reads.NoteObject(table->oid, table);
    piece->made = make(context);
  }
  RETURN_IF_ERROR(context.status());
  if (context.cacheable && !catalog.has_changes()) {
    const absl::MutexLock lock(&mutex_);
    (this->*cache)[table->oid] = piece;
  }
  return piece->made;
}

StatusOr<std::shared_ptr<const ChildChooser>> ChildPlans::ChooserFor(SessionContext& session,
                                                                     const ChildrenScanNode& scan,
                                                                     const Ref<Table>& table) {
  return FindOrMake(session, scan, &ChildPlans::choosers_, table,
                    [&](PlanContext& context) { return MakeChooser(context, scan, *table); });
}

StatusOr<NodePtr> ChildPlans::PlanFor(SessionContext& session, const ChildrenScanNode& scan,
                                      const Ref<Table>& table) {
  return FindOrMake(session, scan, &ChildPlans::plans_, table,
                    [&](PlanContext& context) { return PlanChild(context, scan, table); });
}

bool HasColumnsOf(const TableAccess& scan, const Table& child) {
  return std::all_of(
      scan.columns.begin(), scan.columns.end(), [&](const TableScanNode::Source& source) {
        if (source.column < 0) return true;
        const int position = child.FindColumn(scan.table->columns[source.column].name);
        return position != kNoColumn && child.columns[position].type.oid == source.ref.type.oid;
      });
}

std::vector<TableScanNode::Source> SourcesIn(const TableAccess& scan, const Table& child) {
  std::vector<TableScanNode::Source> sources = scan.columns;
  for (TableScanNode::Source& source : sources) {
    if (source.column < 0) continue;
    source.column = child.FindColumn(scan.table->columns[source.column].name);
    TENON_CHECK(source.column != kNoColumn);
  }
  return sources;
}

Path PlanChildrenScan(PlanContext& context, const NodePtr& scan_node, const Goal& goal) {
  const auto& scan = scan_node->As<TableScanNode>();
  const TableInfo& table = DescribeTable(context, scan_node);
  auto node = std::make_shared<ChildrenScanNode>();
  node->table = scan.table;
  node->alias = scan.alias;
  node->conditions = InEvaluationOrder(context, goal.conditions);
  if (goal.limit != nullptr && !goal.order.empty()) {
    node->order = goal.order;
    node->limit = goal.limit;
  }
  ColumnSet read = goal.needed;
  read.AddReadBy(*node);
  node->named_columns = node->columns = ChooseSources(scan.columns, read);
  node->output = goal.needed.Choose(RefsOf(node->columns));

  // A few children stand for all. Planning them also guards the values that their indexes need.
  const ChildSample sample = SampleChildren(context, *scan.table);
  const double children = ChildrenRead(context, *node, sample.count);
  const auto facts = context.facts;
  const size_t assumptions = context.assumptions.size();
  double each = kChildTuples * context.settings().cpu_tuple_cost;
  for (const Ref<Table>& child : sample.tables) {
    each +=
        PlanChild(context, *node, child)->total_cost / static_cast<double>(sample.tables.size());
  }
  context.facts = facts;
  context.assumptions.resize(assumptions);
  node->children = std::make_shared<ChildPlans>(context);
  const double rows = table.rows * Selectivity(context, node->conditions, table.columns);
  SetEstimate(*node, node->limit != nullptr ? std::min(rows, children * goal.rows) : rows,
              {0, children * each});
  return {std::move(node)};
}

}  // namespace tenon
