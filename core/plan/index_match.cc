#include "core/plan/index_match.h"

#include <algorithm>
#include <utility>

#include "core/plan/key_filter.h"
#include "core/plan/nodes.h"
#include "core/plan/plugin_estimates.h"
#include "core/plan/predicates.h"
#include "core/plan/selectivity.h"

namespace tenon {
namespace {

// A new descent costs about as much as passing over this many entries.
constexpr double kEntriesPerDescent = 50;
// One to find the next value of a key without a condition, one to search, and their start-up.
constexpr double kDescentsPerSkip = 4;
constexpr double kAssumedListLength = 10;

// 0 if there is none.
uint16_t StrategyOf(KeyComparison op) {
  switch (op) {
    case KeyComparison::kEqual:
      return TENON_STRATEGY_EQUAL;
    case KeyComparison::kLess:
      return TENON_STRATEGY_LESS;
    case KeyComparison::kLessOrEqual:
      return TENON_STRATEGY_LESS_EQUAL;
    case KeyComparison::kGreater:
      return TENON_STRATEGY_GREATER;
    case KeyComparison::kGreaterOrEqual:
      return TENON_STRATEGY_GREATER_EQUAL;
    default:
      return 0;
  }
}

bool IsEquality(const IndexCondition& condition) {
  return condition.kind == IndexCondition::kCompare && condition.strategy == TENON_STRATEGY_EQUAL;
}

bool IsList(const IndexCondition& condition) {
  return condition.kind == IndexCondition::kAnyOfList ||
         condition.kind == IndexCondition::kAnyOfArray;
}

// A condition of the search, and the query's condition that it comes from.
struct Clause {
  IndexCondition condition;
  ExprPtr source;
  bool is_whole = true;  // It says all that `source` does.
  ExprList relied_on;
};

class Matcher {
 public:
  Matcher(PlanContext& context, const TableInfo& table, const IndexInfo& index)
      : context_(context), table_(table), index_(index) {}

  std::vector<Clause> Match(const ExprList& conditions) {
    for (const ExprPtr& condition : conditions) {
      if (condition->Has(Expr::kIsVolatile)) continue;
      for (int key = 0; key < static_cast<int>(index_.keys.size()); ++key) {
        relied_on_.clear();
        if (MatchKey(condition, key)) break;
      }
    }
    return std::move(clauses_);
  }

  // For `key OPERATOR argument`, or `argument COMMUTATOR key`, in the key's operator class.
  std::optional<IndexCondition> MatchOperator(const Expr& call, int key, bool distance) {
    const OperatorClass* operator_class = index_.classes[key];
    if (operator_class == nullptr || call.kind != ExprKind::kCall || call.args.size() != 2) {
      return std::nullopt;
    }
    const size_t side = IsArgument(call.args[1]) ? 1 : 0;  // The argument's.
    if (!IsArgument(call.args[side]) || !IsKey(call.args[1 - side], key)) return std::nullopt;
    for (const tenon_class_operator& candidate :
         std::span(operator_class->operators, operator_class->operator_count)) {
      const char* name = side == 1 ? candidate.name : candidate.commutator;
      if (name != nullptr && call.function->name == name &&
          ((candidate.flags & TENON_OPERATOR_DISTANCE) != 0) == distance &&
          TypeNamed(context_, candidate.right_type) == call.function->parameters[side].type) {
        return IndexCondition{
            .key = key, .strategy = candidate.strategy, .arguments = {call.args[side]}};
      }
    }
    return std::nullopt;
  }

  const ExprList& relied_on() const { return relied_on_; }

 private:
  bool IsKey(const ExprPtr& expr, int key) {
    return MatchesStored(context_, expr, index_.keys[key], relied_on_);
  }
  bool IsArgument(const ExprPtr& expr) const { return IsFixedFor(*expr, table_.columns); }
  bool IsKeyArgument(const ExprPtr& expr, int key) {
    return IsArgument(expr) && context_.HaveComparableKeys(expr->type, index_.keys[key]->type);
  }

  bool Add(const ExprPtr& source, IndexCondition condition, bool is_whole = true) {
    clauses_.push_back({std::move(condition), source, is_whole, relied_on_});
    return true;
  }

  bool AddComparison(const ExprPtr& source, const Comparison& comparison, int key) {
    const uint16_t strategy = StrategyOf(comparison.op);
    return strategy != 0 && IsKeyArgument(comparison.right, key) && IsKey(comparison.left, key) &&
           Add(source, {.key = key, .strategy = strategy, .arguments = {comparison.right}});
  }

  bool AddRowComparison(const ExprPtr& source, const RowComparison& row, int key) {
    ExprList arguments;
    const std::vector<IndexKey>& keys = index_.index->keys;
    for (size_t i = 0; i < row.left.size() && key + i < keys.size(); ++i) {
      const int next = key + static_cast<int>(i);
      if (keys[next].descending != keys[key].descending || !IsKeyArgument(row.right[i], next) ||
          !IsKey(row.left[i], next)) {
        break;
      }
      arguments.push_back(row.right[i]);
    }
    if (arguments.empty()) return false;
    const bool is_whole = arguments.size() == row.left.size();
    KeyComparison op = row.op;
    if (!is_whole && op == KeyComparison::kLess) op = KeyComparison::kLessOrEqual;
    if (!is_whole && op == KeyComparison::kGreater) op = KeyComparison::kGreaterOrEqual;
    const auto kind =
        arguments.size() == 1 ? IndexCondition::kCompare : IndexCondition::kCompareRow;
    return Add(source, {kind, key, StrategyOf(op), std::move(arguments)}, is_whole);
  }

  bool AddPrefix(const ExprPtr& source, int key) {
    const bool is_like = IsOperator(*source, "~~");
    const bool is_regex = IsOperator(*source, "~");
    if (!is_like && !is_regex && !IsOperator(*source, "^@") && !IsOperator(*source, "starts_with"))
      return false;
    if (!context_.HaveComparableKeys(index_.keys[key]->type, kTextType) ||
        !IsKey(source->args[0], key)) {
      return false;
    }
    const std::optional<Value> pattern = context_.Certain(source->args[1]);
    if (!pattern || pattern->is_null()) return false;
    const std::string prefix = is_like    ? LikePrefix(pattern->raw())
                               : is_regex ? RegexPrefix(pattern->raw())
                                          : std::string(pattern->raw());
    if (prefix.empty()) return false;
    relied_on_.push_back(source->args[1]);
    const auto add_bound = [&](uint16_t strategy, std::string_view text) {
      const ExprPtr bound = MakeConstant(kTextType, Value::FromRaw(text));
      Add(source, {.key = key, .strategy = strategy, .arguments = {bound}}, false);
    };
    add_bound(TENON_STRATEGY_GREATER_EQUAL, prefix);
    if (const auto after = TextAfterPrefix(prefix)) add_bound(TENON_STRATEGY_LESS, *after);
    return true;
  }

  bool MatchKey(const ExprPtr& source, int key) {
    if (!index_.method->Has(TENON_INDEX_KEY_BYTES)) {
      std::optional<IndexCondition> condition = MatchOperator(*source, key, false);
      return condition && Add(source, *std::move(condition));
    }
    const ExprList& args = source->args;
    if (const std::optional<Comparison> comparison = AsComparison(*source)) {
      return AddComparison(source, *comparison, key) ||
             AddComparison(source, comparison->Flipped(), key);
    }
    if (const std::optional<RowComparison> row = AsRowComparison(*source)) {
      return AddRowComparison(source, *row, key);
    }
    switch (source->kind) {
      case ExprKind::kIn:
        return IsKey(args[0], key) &&
               std::all_of(args.begin() + 1, args.end(),
                           [&](const ExprPtr& item) { return IsKeyArgument(item, key); }) &&
               Add(source, {IndexCondition::kAnyOfList, key, 0, {args.begin() + 1, args.end()}});
      case ExprKind::kAny: {
        const std::optional<Comparison> any = AsArrayComparison(context_, *source);
        return any && any->op == KeyComparison::kEqual && IsArgument(args[1]) &&
               IsKey(args[0], key) && Add(source, {IndexCondition::kAnyOfArray, key, 0, {args[1]}});
      }
      case ExprKind::kIsNull:
        return IsKey(args[0], key) && Add(source, {IndexCondition::kIsNull, key});
      case ExprKind::kNot:
        if (args[0]->kind == ExprKind::kIsNull && IsKey(args[0]->args[0], key)) {
          return Add(source, {IndexCondition::kIsNotNull, key});
        }
        return AddComparison(source, {args[0], MakeBool(false), KeyComparison::kEqual}, key);
      default:
        return AddPrefix(source, key) ||
               AddComparison(source, {source, MakeBool(true), KeyComparison::kEqual}, key);
    }
  }

  PlanContext& context_;
  const TableInfo& table_;
  const IndexInfo& index_;
  ExprList relied_on_;
  std::vector<Clause> clauses_;
};

// Keeps the clauses that the method can use. Beside an equality, others on the same key are better
// tested on the few rows that it finds.
void ChooseClauses(const IndexInfo& index, std::vector<Clause>& clauses) {
  std::stable_sort(clauses.begin(), clauses.end(), [](const Clause& a, const Clause& b) {
    return std::pair(a.condition.key, !IsEquality(a.condition)) <
           std::pair(b.condition.key, !IsEquality(b.condition));
  });
  if (!index.method->Has(TENON_INDEX_KEY_BYTES)) return;
  const bool ordered = index.method->Has(TENON_INDEX_ORDERED);
  std::vector<Clause> chosen;
  for (Clause& clause : clauses) {
    const IndexCondition& condition = clause.condition;
    const bool key_is_done = !chosen.empty() && chosen.back().condition.key == condition.key &&
                             (!ordered || IsEquality(chosen.back().condition));
    if (!key_is_done && (ordered || IsEquality(condition) || IsList(condition))) {
      chosen.push_back(std::move(clause));
    }
  }
  if (!ordered && chosen.size() != index.keys.size()) chosen.clear();
  clauses = std::move(chosen);
}

// A search narrows by its leading keys, and may skip from value to value of the others.
void EstimateWork(PlanContext& context, const TableInfo& table, const std::vector<Clause>& clauses,
                  IndexMatch& match) {
  const IndexInfo& index = *match.index;
  ExprList so_far = index.predicate;
  match.selectivity = Selectivity(context, so_far, table.columns);
  match.entries = table.rows * match.selectivity;
  double descents = 1;
  size_t equal_keys = 0;
  auto clause = clauses.begin();
  for (int key = 0; clause != clauses.end(); ++key) {
    double values = 0;  // That are searched for; 0 for a range.
    const double share_before = match.selectivity;
    for (; clause != clauses.end() && clause->condition.key == key; ++clause) {
      const IndexCondition& condition = clause->condition;
      if (so_far.empty() || so_far.back() != clause->source) so_far.push_back(clause->source);
      equal_keys += IsEquality(condition) ? 1 : 0;
      if (condition.kind == IndexCondition::kAnyOfArray) values = kAssumedListLength;
      if (condition.kind == IndexCondition::kAnyOfList)
        values = static_cast<double>(condition.arguments.size());
      if (IsEquality(condition) || condition.kind == IndexCondition::kIsNull) values = 1;
    }
    match.selectivity = Selectivity(context, so_far, table.columns);
    descents *= std::max(1.0, values);
    const double entries = table.rows * match.selectivity;
    if (key == 0 || !index.method->Has(TENON_INDEX_ORDERED) ||
        entries + descents * kEntriesPerDescent <
            match.entries + match.descents * kEntriesPerDescent) {
      match.entries = entries;
      match.descents = descents;
    }
    if (values == 0 && index.method->Has(TENON_INDEX_ORDERED)) {
      const double skipped = DistinctValues(context, index.keys[key]) * match.selectivity /
                             std::max(share_before, 1e-12);
      descents *= std::max(1.0, skipped) * kDescentsPerSkip;
    }
  }
  if (index.index->unique && equal_keys == index.keys.size()) {
    match.selectivity = 1 / table.rows;
    match.entries = match.descents = 1;
  }
}

ScanQuestion QuestionFor(const TableInfo& table, const IndexMatch& match) {
  const IndexInfo& index = *match.index;
  return {.index = index.index,
          .method = index.method,
          .conditions = match.search.conditions,
          .guess = {.index_pages = index.pages,
                    .table_rows = table.rows,
                    .matches_wanted = table.rows,
                    .selectivity = match.selectivity,
                    .pages_read = std::max(1.0, index.pages * match.entries / table.rows),
                    .entries_visited = std::max(1.0, match.entries)}};
}

// A plan that passed over a partial index is worth making again for values that can use it.
void AssumeNotImplied(PlanContext& context, const ExprList& conditions, const ExprPtr& predicate,
                      const ColumnSet& columns) {
  ColumnSet tested;
  tested.AddReadBy(*predicate);
  if (!context.options().may_guard ||
      std::none_of(conditions.begin(), conditions.end(), [&](const ExprPtr& condition) {
        return condition->Has(Expr::kHasParameters) && Reads(*condition, tested);
      })) {
    return;
  }
  context.assumptions.push_back(std::make_shared<ValueAssumption>(
      ValueAssumption{[conditions, predicate, columns](PlanContext& later) {
        ExprList ignored;
        return !Implies(later, conditions, predicate, columns, ignored);
      }}));
}

bool IsNeverNull(const ExprList& conditions, const Expr& expr) {
  if (expr.kind != ExprKind::kColumn) return false;
  ColumnSet column;
  column.Add(expr.index);
  return std::any_of(conditions.begin(), conditions.end(),
                     [&](const ExprPtr& condition) { return RejectsNulls(*condition, column); });
}

}  // namespace

std::optional<IndexMatch> MatchIndex(PlanContext& context, const TableInfo& table,
                                     const IndexInfo& index, const ExprList& conditions) {
  IndexMatch match{.index = &index, .search = {index.index, index.method}};
  ExprList rest = conditions;
  if (!index.predicate.empty()) {
    const ExprPtr predicate = MakeAnd(index.predicate);
    if (!Implies(context, conditions, predicate, table.columns, match.relied_on)) {
      AssumeNotImplied(context, conditions, predicate, table.columns);
      return std::nullopt;
    }
    std::erase_if(rest, [&](const ExprPtr& condition) {
      const bool implied =
          std::any_of(index.predicate.begin(), index.predicate.end(), [&](const ExprPtr& term) {
            return MatchesStored(context, condition, term, match.relied_on);
          });
      if (implied) match.implied.push_back(condition);
      return implied;
    });
  }
  std::vector<Clause> clauses = Matcher(context, table, index).Match(rest);
  ChooseClauses(index, clauses);
  for (const Clause& clause : clauses) {
    match.search.conditions.push_back(clause.condition);
    if (match.search.source.empty() || match.search.source.back() != clause.source) {
      match.search.source.push_back(clause.source);
    }
    if (clause.is_whole) match.served.push_back(clause.source);
    AppendAll(match.relied_on, clause.relied_on);
  }
  match.recheck = !index.method->Has(TENON_INDEX_KEY_BYTES | TENON_INDEX_RETURNS_KEYS);
  EstimateWork(context, table, clauses, match);
  if (IsSearchable(match))
    match.scan = EstimateScan(context, table, match, std::nullopt, table.rows);
  return match;
}

tenon_index_estimate EstimateScan(PlanContext& context, const TableInfo& table,
                                  const IndexMatch& match,
                                  const std::optional<IndexCondition>& distance, double wanted) {
  ScanQuestion question = QuestionFor(table, match);
  question.distance = distance;
  question.guess.matches_wanted = std::min(wanted, table.rows);
  const tenon_index_estimate answer = AskMethod(context, question);
  AssumeAnswer(context, std::move(question), answer);
  return answer;
}

bool IsSearchable(const IndexMatch& match) {
  return !match.search.conditions.empty() ||
         (!match.index->predicate.empty() && match.index->method->Has(TENON_INDEX_ORDERED));
}

std::optional<IndexOrder> MatchOrder(PlanContext& context, const TableInfo& table,
                                     const ExprList& conditions, const std::vector<SortKey>& order,
                                     IndexMatch& match) {
  const IndexInfo& index = *match.index;
  if (index.method->Has(TENON_INDEX_DISTANCE) && order.size() == 1 && !order[0].descending &&
      !order[0].nulls_first) {
    Matcher matcher(context, table, index);
    if (auto distance = matcher.MatchOperator(*order[0].expr, 0, true)) {
      AppendAll(match.relied_on, matcher.relied_on());
      return IndexOrder{.distance = std::move(distance)};
    }
  }
  if (order.empty() || !index.method->Has(TENON_INDEX_ORDERED)) return std::nullopt;
  ExprList relied_on;
  std::optional<bool> backward;
  size_t key = 0;
  for (const SortKey& wanted : order) {
    if (IsPinned(context, table.columns, conditions, wanted.expr)) continue;
    while (key < index.keys.size() &&
           !MatchesStored(context, wanted.expr, index.keys[key], relied_on)) {
      if (!IsPinned(context, table.columns, conditions, index.keys[key++])) return std::nullopt;
    }
    if (key == index.keys.size()) return std::nullopt;
    const IndexKey& stored = index.index->keys[key];
    const bool reversed = stored.descending != wanted.descending;
    if (backward.value_or(reversed) != reversed) return std::nullopt;
    backward = reversed;
    if ((stored.nulls_first != wanted.nulls_first) != reversed &&
        !IsNeverNull(conditions, *index.keys[key])) {
      return std::nullopt;
    }
    ++key;
  }
  AppendAll(match.relied_on, relied_on);
  return IndexOrder{.backward = backward.value_or(false)};
}

}  // namespace tenon
