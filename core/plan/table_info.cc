#include "core/plan/table_info.h"

#include <algorithm>
#include <memory>
#include <unordered_map>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/plugin_use.h"
#include "core/heap/heap.h"
#include "core/heap/store.h"
#include "core/plan/fold.h"
#include "core/runtime/session_context.h"
#include "core/sql/bind/standalone.h"
#include "core/storage/storage.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

// A table that was never analyzed may be about to grow: it counts as having this many pages.
constexpr double kUnknownTablePages = 10;
constexpr double kUsablePageBytes = 8100;
constexpr double kRowOverheadBytes = 28;
constexpr double kVariableValueBytes = 32;
constexpr size_t kSampledChildren = 4;

double GuessRowsPerPage(const Table& table) {
  double bytes = kRowOverheadBytes;
  for (const Column& column : table.columns) {
    bytes += column.type.width == kVariableWidth ? kVariableValueBytes : column.type.width;
  }
  return std::max(1.0, kUsablePageBytes / bytes);
}

TableSize MeasureTable(PlanContext& context, const Table& table, double least_unknown_pages) {
  TableSize size;
  // A child is not locked yet, so its file may be gone.
  const StatusOr<std::shared_ptr<Heap>> heap = context.session().store().OpenHeap(table.file);
  const double pages = heap.ok() ? (*heap)->page_count() : 0;
  if (pages > 0) size.visible_share = std::min(1.0, (*heap)->all_visible_page_count() / pages);
  const Ref<Statistics> statistics = context.session().catalog().StatisticsOf(table.oid);
  if (statistics != nullptr && statistics->pages > 0 && statistics->rows > 0) {
    size.pages = std::max(1.0, pages);
    size.rows = size.pages * statistics->rows / static_cast<double>(statistics->pages);
  } else {
    size.pages = std::max(least_unknown_pages, pages);
    size.rows = size.pages * GuessRowsPerPage(table);
  }
  size.rows = std::max(1.0, size.rows);
  return size;
}

// How many direct children a table has, and a few that are spread evenly among them.
struct ChildSpread {
  ChildSpread() = default;
  explicit ChildSpread(const std::vector<Oid>& all) : count(static_cast<double>(all.size())) {
    const size_t taken = std::min(all.size(), kSampledChildren);
    for (size_t i = 0; i < taken; ++i) some.push_back(all[i * all.size() / taken]);
  }

  double count = 0;
  std::vector<Oid> some;
};

// Spares a session from walking all partitions each time that it plans.
struct KnownSpreads : SessionContext::Attachment {
  static constexpr size_t kMaxTables = 256;
  std::unordered_map<Oid, std::pair<std::weak_ptr<const PartitionMap>, ChildSpread>> by_table;
};

ChildSpread SpreadOf(SessionContext& session, const Table& parent) {
  if (!parent.is_partitioned()) {
    std::vector<Oid> oids;
    for (const Ref<Table>& child : session.catalog().ChildrenOf(parent.oid))
      oids.push_back(child->oid);
    return ChildSpread(oids);
  }
  const Ref<PartitionMap> partitions = session.catalog().PartitionsOf(parent.oid);
  auto& known = session.attachment<KnownSpreads>().by_table;
  if (known.size() == KnownSpreads::kMaxTables) known.clear();
  auto& [made_from, spread] = known[parent.oid];
  if (made_from.lock() != partitions) {
    made_from = partitions;
    spread = ChildSpread(partitions->All());
  }
  return spread;
}

TableSize MeasureFamily(PlanContext& context, const Table& parent) {
  const ChildSample sample = SampleChildren(context, parent);
  TableSize size;
  for (const Ref<Table>& child : sample.tables) {
    const TableSize one = MeasureTable(context, *child, 1);
    const double weight = sample.count / static_cast<double>(sample.tables.size());
    size.rows += one.rows * weight;
    size.pages += one.pages * weight;
  }
  const Ref<Statistics> statistics = context.session().catalog().StatisticsOf(parent.oid);
  if (statistics != nullptr && statistics->rows > 0) size.rows = statistics->rows;
  return size;
}

void AddIndex(PlanContext& context, const Table& table, const Ref<Index>& index, TableInfo& info) {
  SessionContext& session = context.session();
  if (!index->valid) return;
  if (session.transaction().snapshot().csn < index->usable_from_csn) {
    context.cacheable = false;
    return;
  }
  // Without its plugin an index cannot be read, but the table can.
  const StatusOr<const IndexMethod*> method = session.indexes().FindMethod(index->method);
  if (!method.ok() || (*method)->format_version != index->method_version) return;
  IndexInfo entry{.index = index, .method = *method};
  if (!RequirePlugins(session.catalog(), index->predicate.uses).ok()) return;
  for (const Column& column : index->columns) {
    if (session.catalog().FindType(column.type.oid) == nullptr) return;
  }
  for (const IndexKey& key : index->keys) {
    if (!RequirePlugins(session.catalog(), key.expression.uses).ok()) return;
    entry.keys.push_back(BindKeyPart(context, table, key, info.by_position));
    if (entry.keys.back() == nullptr) return;
    const bool needs_class = !entry.method->Has(TENON_INDEX_KEY_BYTES);
    entry.classes.push_back(
        needs_class ? session.indexes().FindClass(index->method, key.operator_class) : nullptr);
    if (needs_class && entry.classes.back() == nullptr) return;
  }
  if (!index->predicate.empty()) {
    const ExprPtr predicate =
        BindStored(context, table, index->predicate, kBoolType, info.by_position);
    if (predicate == nullptr) return;
    entry.predicate = NormalizeConditions(context, {predicate});
  }
  const auto file = session.store().storage().OpenFile(index->file);
  if (!file.ok() || !entry.method->ResolveOptions(index->options).ok()) return;
  entry.pages = std::max<double>(1, (*file)->page_count());
  info.indexes.push_back(std::move(entry));
}

void RecordFacts(PlanContext& context, const Table& table, const TableInfo& info,
                 const std::vector<Ref<Index>>& indexes) {
  const Ref<Statistics> statistics = context.session().catalog().StatisticsOf(table.oid);
  for (size_t position = 0; position < table.columns.size(); ++position) {
    ColumnFacts& facts = context.facts[info.by_position[position].id] = {.rows = info.rows};
    const ColumnStatistics* entry =
        statistics != nullptr ? statistics->FindColumn(static_cast<int>(position)) : nullptr;
    if (entry != nullptr && entry->type == table.columns[position].type.oid) {
      facts.statistics = {statistics, entry};
    }
  }
  if (info.has_children && !table.is_partitioned()) return;
  for (const Ref<Index>& index : indexes) {
    if (index->unique && index->valid && !index->deferrable && index->keys.size() == 1 &&
        index->predicate.empty() && index->keys[0].column != kNoColumn) {
      context.facts[info.by_position[index->keys[0].column].id].unique = true;
    }
  }
}

}  // namespace

const TableInfo& DescribeTable(PlanContext& context, const NodePtr& scan_node) {
  std::shared_ptr<const TableInfo>& known = context.tables[scan_node];
  if (known != nullptr) return *known;
  const auto& scan = scan_node->As<TableScanNode>();
  const Table& table = *scan.table;
  const CatalogView& catalog = context.session().catalog();
  auto info = std::make_shared<TableInfo>();
  info->has_children = scan.with_children && catalog.HasChildren(table.oid);
  if (info->has_children) {
    static_cast<TableSize&>(*info) = MeasureFamily(context, table);
  } else if (!table.is_partitioned()) {
    static_cast<TableSize&>(*info) = MeasureTable(context, table, kUnknownTablePages);
  }
  info->by_position = ColumnsByPosition(context, table, scan.columns);
  info->columns.Add(info->by_position);
  for (const TableScanNode::Source& source : scan.columns) {
    info->columns.Add(source.ref.id);
    if (source.column == kRowIdColumn)
      context.facts[source.ref.id] = {.rows = info->rows, .unique = !info->has_children};
  }
  const std::vector<Ref<Index>> indexes = catalog.IndexesOf(table.oid);
  RecordFacts(context, table, *info, indexes);
  if (!info->has_children && !table.is_partitioned()) {
    for (const Ref<Index>& index : indexes) AddIndex(context, table, index, *info);
  }
  known = std::move(info);
  return *known;
}

std::vector<ColumnRef> ColumnsByPosition(PlanContext& context, const Table& table,
                                         const std::vector<TableScanNode::Source>& known) {
  std::vector<ColumnRef> columns(table.columns.size());
  std::vector<bool> is_set(columns.size());
  for (const TableScanNode::Source& source : known) {
    if (source.column < 0) continue;
    columns[source.column] = source.ref;
    is_set[source.column] = true;
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!is_set[i]) columns[i] = context.NewColumn(table.columns[i].type);
  }
  return columns;
}

ExprPtr BindStored(PlanContext& context, const Table& table, const StoredExpr& stored, TypeRef type,
                   const std::vector<ColumnRef>& by_position) {
  const ExprSource source{&table, by_position, context.NewColumn(kOidType)};
  const StatusOr<ExprPtr> bound = BindStoredExpression(context.session(), stored, source, type);
  if (bound.ok()) return Fold(context, *bound);
  context.Fail(bound.status());
  return nullptr;
}

ExprPtr BindKeyPart(PlanContext& context, const Table& table, const KeyPart& part,
                    const std::vector<ColumnRef>& by_position) {
  if (part.column != kNoColumn) return MakeColumn(by_position[part.column]);
  return BindStored(context, table, part.expression, part.type.WithTypmod(kNoTypmod), by_position);
}

ChildSample SampleChildren(PlanContext& context, const Table& parent) {
  const CatalogView& catalog = context.session().catalog();
  const ChildSpread children = SpreadOf(context.session(), parent);
  ChildSample sample{.count = children.count};
  for (const Oid oid : children.some) {
    Ref<Table> child = catalog.Find<Table>(oid);
    double leaves = 1;
    while (child != nullptr && child->is_partitioned()) {
      const ChildSpread below = SpreadOf(context.session(), *child);
      leaves *= below.count;
      child = below.some.empty() ? nullptr : catalog.Find<Table>(below.some[0]);
    }
    sample.count += (leaves - 1) * children.count / static_cast<double>(children.some.size());
    if (child != nullptr) sample.tables.push_back(std::move(child));
  }
  if (!parent.is_partitioned()) {
    sample.tables.push_back(catalog.Find<Table>(parent.oid));
    std::erase(sample.tables, nullptr);
    ++sample.count;
  }
  return sample;
}

}  // namespace tenon
