#include "core/plan/access_path.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <type_traits>
#include <utility>

#include "core/plan/child_plans.h"
#include "core/plan/cost.h"
#include "core/plan/index_match.h"
#include "core/plan/nodes.h"
#include "core/plan/physical.h"
#include "core/plan/predicates.h"
#include "core/plan/selectivity.h"
#include "core/plan/table_info.h"
#include "core/plan/time_bounds.h"

namespace tenon {
namespace {

// A random visit to a page that is in memory, as a share of random_page_cost.
constexpr double kCachedPageShare = 0.04;
// In operators: one level of a search, for each halving of the entries.
constexpr double kOperatorsPerHalving = 8;
// ORs are tried as unions of bitmaps up to so many arms in all, each with a few other conditions.
constexpr size_t kMaxBitmapArms = 1000;
constexpr size_t kMaxConditionsPerArm = 8;
constexpr size_t kMaxIntersectedBitmaps = 4;

ExprList Without(ExprList conditions, const ExprList& removed) {
  const std::set<ExprPtr> unwanted(removed.begin(), removed.end());
  std::erase_if(conditions, [&](const ExprPtr& condition) { return unwanted.contains(condition); });
  return conditions;
}

struct Bitmap {
  BitmapSource source;
  double selectivity = 1;
  ExprList served;   // What it stands for, and must be tested again where it is not exact.
  ExprList touched;  // All the conditions that its selectivity counts.
  ExprList relied_on;
  bool is_partial = false;  // A partial index is among those that serve.
};

class AccessPlanner {
 public:
  AccessPlanner(PlanContext& context, const NodePtr& scan, const Goal& goal)
      : context_(context),
        settings_(context.settings()),
        scan_(scan->As<TableScanNode>()),
        table_(DescribeTable(context, scan)),
        goal_(goal),
        conditions_(InEvaluationOrder(context, goal.conditions)),
        row_cost_(RowCost(conditions_)),
        rows_(table_.rows * Selectivity(context, conditions_, table_.columns)) {}

  Path Plan() {
    std::vector<IndexMatch> matches;
    for (const IndexInfo& index : table_.indexes) {
      if (auto match = MatchIndex(context_, table_, index, conditions_)) {
        matches.push_back(*std::move(match));
      }
    }
    CorrectRows(matches);
    TrySequentialScan();
    TryTidScan();
    for (const IndexMatch& match : matches) TryIndexScan(match);
    TryBitmapScan(matches);
    if (std::any_of(matches.begin(), matches.end(), IsSearchable)) {
      AssumeSelectivity(context_, conditions_, table_.columns, table_.rows);
    }
    for (const ExprPtr& expr : best_relied_on_) context_.Guard(*expr);
    return std::move(best_);
  }

 private:
  template <typename Scan>
  std::shared_ptr<Scan> NewScan(ExprList conditions, const ExprList& recheck = {}) const {
    auto node = std::make_shared<Scan>();
    node->table = scan_.table;
    node->alias = scan_.alias;
    ColumnSet read = goal_.needed;
    read.AddReadBy(conditions);
    read.AddReadBy(recheck);
    node->columns = ChooseSources(scan_.columns, read);
    node->output = goal_.needed.Choose(RefsOf(node->columns));
    node->conditions = std::move(conditions);
    if constexpr (std::is_base_of_v<TableAccess, Scan>) node->named_columns = scan_.columns;
    return node;
  }

  // A method that has looked at its index knows better than the statistics, upwards too.
  void CorrectRows(const std::vector<IndexMatch>& matches) {
    double measured = kAllRows;
    double most = table_.rows;
    for (const IndexMatch& match : matches) {
      const double share = IsSearchable(match) ? match.scan.selectivity : match.selectivity;
      most = std::min(most, table_.rows * share);
      if (share == match.selectivity) continue;
      const ExprList others = Without(Without(conditions_, match.served), match.implied);
      measured =
          std::min(measured, table_.rows * share * Selectivity(context_, others, table_.columns));
    }
    rows_ = ClampRows(std::min(most, measured == kAllRows ? rows_ : measured));
  }

  void Offer(std::shared_ptr<Node> node, Cost cost, bool ordered = false, ExprList relied_on = {}) {
    const double price = ordered || goal_.order.empty()
                             ? cost.At(goal_.Fraction(rows_))
                             : cost.total + SortCost(context_, rows_, goal_.rows);
    if (best_.node != nullptr && price >= best_price_) return;
    SetEstimate(*node, rows_, cost);
    best_ = {std::move(node), ordered};
    best_price_ = price;
    best_relied_on_ = std::move(relied_on);
  }

  double RowCost(const ExprList& conditions) const {
    return settings_.cpu_tuple_cost + EvaluationCost(context_, conditions);
  }

  double RandomPageCost() const {
    const double cached =
        std::min(1.0, static_cast<double>(settings_.effective_cache_pages) / table_.pages);
    return settings_.random_page_cost * (1 - cached * (1 - kCachedPageShare));
  }

  void TrySequentialScan() {
    const auto node = NewScan<TableScanNode>(conditions_);
    node->with_children = false;
    Offer(node, Cost()
                    .AddRun(table_.pages * settings_.seq_page_cost + table_.rows * row_cost_)
                    .DisableUnless(settings_.enable_seqscan));
  }

  bool IsRowId(const Expr& expr) const {
    return expr.kind == ExprKind::kColumn &&
           std::any_of(scan_.columns.begin(), scan_.columns.end(), [&](const auto& source) {
             return source.column == kRowIdColumn && source.ref.id == expr.index;
           });
  }

  void TryTidScan() {
    for (const ExprPtr& condition : conditions_) {
      const std::optional<Comparison> comparison = AsComparison(*condition);
      const bool is_equality = comparison && comparison->op == KeyComparison::kEqual;
      if (!is_equality && condition->kind != ExprKind::kIn) continue;
      ExprList places = condition->args;
      if (is_equality && IsRowId(*places[1])) std::swap(places[0], places[1]);
      if (!IsRowId(*places[0])) continue;
      places.erase(places.begin());
      if (!std::all_of(places.begin(), places.end(),
                       [&](const ExprPtr& place) { return IsFixedFor(*place, table_.columns); })) {
        continue;
      }
      const auto node = NewScan<TidScanNode>(Without(conditions_, {condition}));
      const double cost = static_cast<double>(places.size()) * (RandomPageCost() + row_cost_);
      node->places = std::move(places);
      Offer(node, Cost().AddRun(cost).DisableUnless(settings_.enable_tidscan));
    }
  }

  // Of finding the entries.
  Cost SearchCost(const IndexMatch& match, const tenon_index_estimate& estimate) const {
    const double descent =
        std::log2(table_.rows + 1) * kOperatorsPerHalving * settings_.cpu_operator_cost;
    const double work = estimate.pages_read * RandomPageCost() +
                        estimate.entries_visited * settings_.cpu_index_tuple_cost +
                        (match.descents - 1) * descent;
    const double startup_share = estimate.startup_share;
    return Cost().AddStartup(descent + work * startup_share).AddRun(work * (1 - startup_share));
  }

  static bool Covers(const IndexInfo& index, const std::vector<TableScanNode::Source>& columns) {
    const Index& definition = *index.index;
    return index.method->Has(TENON_INDEX_KEY_BYTES | TENON_INDEX_RETURNS_KEYS) &&
           std::all_of(columns.begin(), columns.end(), [&](const TableScanNode::Source& source) {
             return source.column == kTableOidColumn ||
                    std::count(definition.included.begin(), definition.included.end(),
                               source.column) > 0 ||
                    std::any_of(definition.keys.begin(), definition.keys.end(),
                                [&](const IndexKey& key) { return key.column == source.column; });
           });
  }

  // Of fetching rows in an index's order.
  double FetchCost(const IndexInfo& index, double rows) const {
    const ColumnFacts* facts = FactsOf(context_, index.keys[0]);
    const bool known =
        index.method->Has(TENON_INDEX_ORDERED) && facts != nullptr && facts->statistics != nullptr;
    const double in_order = known ? std::pow(facts->statistics->correlation, 2) : 0;
    const double scattered = rows * RandomPageCost();
    const double sequential = std::min(
        scattered, RandomPageCost() + rows / table_.rows * table_.pages * settings_.seq_page_cost);
    return rows * settings_.cpu_tuple_cost + in_order * sequential + (1 - in_order) * scattered;
  }

  void TryIndexScan(IndexMatch match) {
    const IndexInfo& index = *match.index;
    if (index.method->Has(TENON_INDEX_BITMAP_ONLY)) return;
    const std::optional<IndexOrder> order =
        MatchOrder(context_, table_, conditions_, goal_.order, match);
    const bool stands_in = !settings_.enable_seqscan && index.method->Has(TENON_INDEX_ORDERED);
    if (!IsSearchable(match) && !order && !stands_in) return;
    const ExprList recheck = match.recheck ? match.served : ExprList();
    const auto node =
        NewScan<IndexScanNode>(Without(Without(conditions_, match.served), match.implied), recheck);
    node->recheck = recheck;
    node->search = match.search;
    node->index_only = settings_.enable_indexonlyscan && Covers(index, node->columns);
    if (order) {
      node->ordered = true;
      node->backward = order->backward;
      node->distance = order->distance;
    }
    const bool stops_early = (node->ordered || goal_.order.empty()) && goal_.rows < rows_;
    if (node->distance || stops_early || !IsSearchable(match)) {
      const double wanted =
          table_.rows * match.selectivity * (stops_early ? goal_.rows / rows_ : 1);
      match.scan = EstimateScan(context_, table_, match, node->distance, wanted);
    }
    Cost cost = SearchCost(match, match.scan);
    const double found = ClampRows(table_.rows * match.scan.selectivity);
    const double fetched = node->index_only ? found * (1 - table_.visible_share) : found;
    cost.AddRun(FetchCost(index, fetched) + found * RowCost(node->conditions));
    Offer(node, cost.DisableUnless(settings_.enable_indexscan), node->ordered, match.relied_on);
  }

  std::optional<Bitmap> BitmapOf(const IndexMatch& match) const {
    if (!IsSearchable(match) || match.index->method->Has(TENON_INDEX_DISTANCE)) return std::nullopt;
    Bitmap bitmap{.source = {.search = match.search},
                  .selectivity = match.scan.selectivity,
                  .served = match.served,
                  .touched = match.search.source,
                  .relied_on = match.relied_on,
                  .is_partial = !match.index->predicate.empty()};
    AppendAll(bitmap.touched, match.implied);
    bitmap.source.cost = SearchCost(match, match.scan).total;
    bitmap.source.rows = ClampRows(table_.rows * bitmap.selectivity);
    bitmap.source.cost += bitmap.source.rows * 2 * settings_.cpu_tuple_cost;
    return bitmap;
  }

  double BitmapScanCost(const Bitmap& bitmap) const {
    const double rows = bitmap.source.rows;
    const double pages = table_.pages * -std::expm1(-rows / table_.pages);
    const double page_cost = std::max(RandomPageCost(), 0.3 * settings_.seq_page_cost);
    return bitmap.source.cost + pages * page_cost +
           rows * (4 * settings_.cpu_tuple_cost + row_cost_);
  }

  // The union of the best search for each arm of an OR, if each has one.
  std::optional<Bitmap> UnionFor(const ExprPtr& disjunction) const {
    ExprList others;
    for (const ExprPtr& condition : conditions_) {
      if (condition->kind != ExprKind::kOr && others.size() < kMaxConditionsPerArm)
        others.push_back(condition);
    }
    Bitmap all{.source = {.kind = BitmapSource::kOr}, .selectivity = 0, .touched = {disjunction}};
    for (const ExprPtr& arm : disjunction->args) {
      ExprList terms;
      SplitConjuncts(arm, terms);
      AppendAll(terms, others);
      std::optional<Bitmap> best;
      for (const IndexInfo& index : table_.indexes) {
        const std::optional<IndexMatch> match = MatchIndex(context_, table_, index, terms);
        std::optional<Bitmap> bitmap = match ? BitmapOf(*match) : std::nullopt;
        if (bitmap && (!best || BitmapScanCost(*bitmap) < BitmapScanCost(*best)))
          best = std::move(bitmap);
      }
      if (!best) return std::nullopt;
      all.selectivity = std::min(1.0, all.selectivity + best->selectivity);
      all.source.cost += best->source.cost;
      all.source.parts.push_back(std::move(best->source));
      AppendAll(all.touched, best->touched);
      AppendAll(all.relied_on, best->relied_on);
    }
    all.source.rows = ClampRows(table_.rows * all.selectivity);
    return all;
  }

  Bitmap Intersection(Bitmap all, const Bitmap& more) const {
    if (all.source.kind != BitmapSource::kAnd) {
      all.source = {.kind = BitmapSource::kAnd, .parts = {all.source}, .cost = all.source.cost};
    }
    all.selectivity *= more.selectivity;
    all.source.parts.push_back(more.source);
    all.source.cost += more.source.cost;
    all.source.rows = ClampRows(table_.rows * all.selectivity);
    AppendAll(all.served, more.served);
    AppendAll(all.touched, more.touched);
    AppendAll(all.relied_on, more.relied_on);
    all.is_partial |= more.is_partial;
    return all;
  }

  // A bitmap that holds a whole page gives rows outside a partial index too, on which the index's
  // expressions may fail. Then the other conditions must shield them, as in a sequential scan.
  ExprList RecheckFor(const Bitmap& bitmap) const {
    const auto can_fail = [](const ExprPtr& condition) { return condition->Has(Expr::kCanFail); };
    if (!bitmap.is_partial || std::none_of(bitmap.served.begin(), bitmap.served.end(), can_fail)) {
      return bitmap.served;
    }
    ExprList recheck = conditions_;
    std::erase_if(recheck, [](const ExprPtr& expr) { return expr->Has(Expr::kIsVolatile); });
    return recheck;
  }

  void TryBitmapScan(const std::vector<IndexMatch>& matches) {
    std::vector<Bitmap> bitmaps;
    for (const IndexMatch& match : matches) {
      if (std::optional<Bitmap> bitmap = BitmapOf(match)) bitmaps.push_back(*std::move(bitmap));
    }
    size_t arms = 0;
    for (const ExprPtr& condition : conditions_) {
      if (condition->kind != ExprKind::kOr) continue;
      arms += condition->args.size();
      if (table_.indexes.empty() || arms > kMaxBitmapArms || !context_.Poll()) break;
      if (std::optional<Bitmap> bitmap = UnionFor(condition)) bitmaps.push_back(*std::move(bitmap));
    }
    if (bitmaps.empty()) return;
    std::stable_sort(bitmaps.begin(), bitmaps.end(), [&](const Bitmap& a, const Bitmap& b) {
      return BitmapScanCost(a) < BitmapScanCost(b);
    });
    Bitmap best = bitmaps[0];
    for (size_t i = 1; i < std::min(bitmaps.size(), kMaxIntersectedBitmaps); ++i) {
      if (Without(bitmaps[i].touched, best.touched).size() != bitmaps[i].touched.size()) continue;
      Bitmap both = Intersection(best, bitmaps[i]);
      if (BitmapScanCost(both) < BitmapScanCost(best)) best = std::move(both);
    }
    const auto node = NewScan<BitmapScanNode>(Without(conditions_, best.served), best.served);
    node->bitmap = best.source;
    node->recheck = RecheckFor(best);
    Cost cost{best.source.cost, BitmapScanCost(best)};
    cost.AddStartup(settings_.seq_page_cost).DisableUnless(settings_.enable_bitmapscan);
    Offer(node, cost, false, best.relied_on);
  }

  PlanContext& context_;
  const SettingValues& settings_;
  const TableScanNode& scan_;
  const TableInfo& table_;
  const Goal& goal_;
  const ExprList conditions_;
  const double row_cost_;  // With all the conditions.
  double rows_;

  Path best_;
  double best_price_ = 0;
  ExprList best_relied_on_;
};

}  // namespace

Path PlanTableAccess(PlanContext& context, const NodePtr& scan, const Goal& goal) {
  const TableInfo& table = DescribeTable(context, scan);
  Goal bounded = goal;
  bounded.conditions = WithTimeBounds(context, goal.conditions, table.columns);
  if (table.has_children) return PlanChildrenScan(context, scan, bounded);
  return AccessPlanner(context, scan, bounded).Plan();
}

std::vector<TableScanNode::Source> ChooseSources(const std::vector<TableScanNode::Source>& sources,
                                                 const ColumnSet& wanted) {
  std::vector<TableScanNode::Source> chosen;
  for (const TableScanNode::Source& source : sources) {
    if (wanted.Contains(source.ref.id)) chosen.push_back(source);
  }
  return chosen;
}

std::vector<ColumnRef> RefsOf(const std::vector<TableScanNode::Source>& sources) {
  std::vector<ColumnRef> refs;
  refs.reserve(sources.size());
  for (const TableScanNode::Source& source : sources) refs.push_back(source.ref);
  return refs;
}

}  // namespace tenon
