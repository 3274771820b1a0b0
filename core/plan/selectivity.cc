#include "core/plan/selectivity.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/plan/key_filter.h"
#include "core/plan/plugin_estimates.h"
#include "core/plan/predicates.h"
#include "core/plan/time_bounds.h"
#include "tenon/array.h"

namespace tenon {
namespace {

// For when there are no statistics.
constexpr double kDefaultDistinct = 200;
constexpr double kDefaultInequality = 1.0 / 3;
constexpr double kDefaultRange = 0.005;
constexpr double kDefaultNull = 0.005;
constexpr double kDefaultMatch = 0.01;  // Containment and its like.
constexpr double kDefaultArrayLength = 10;
constexpr double kLeastPrefixShare = 0.002;
// Conditions on more subjects than this are not grouped.
constexpr size_t kMaxSubjects = 32;
// The values of a longer list are taken to be as common as any.
constexpr size_t kMaxLookedUpValues = 100;

// A plan is made again for parameters that change a scan's rows by this factor, unless both counts
// are below the floor.
constexpr double kReplanFactor = 10;
constexpr double kReplanFloorRows = 200;

double DistinctOf(const ColumnFacts& facts) {
  if (facts.unique) return std::max(1.0, facts.rows);
  const double distinct = facts.statistics != nullptr ? facts.statistics->distinct : 0;
  if (distinct == 0) return std::clamp(facts.rows, 1.0, kDefaultDistinct);
  return std::max(1.0, distinct > 0 ? std::min(distinct, facts.rows) : -distinct * facts.rows);
}

// The bytes after `skip`, as a fraction in base 256.
double AsFraction(std::string_view key, size_t skip) {
  double value = 0;
  for (size_t i = std::min(key.size(), skip + 7); i-- > skip;) {
    value = (value + static_cast<uint8_t>(key[i])) / 256;
  }
  return value;
}

// The share of a histogram's values that lie before `key`.
double ShareBefore(const std::vector<std::string>& bounds, const std::string& key) {
  const auto above = std::upper_bound(bounds.begin(), bounds.end(), key);
  if (above == bounds.begin()) return 0;
  if (above == bounds.end()) return 1;
  const std::string& low = above[-1];
  const std::string& high = *above;
  const auto common = static_cast<size_t>(
      std::mismatch(low.begin(), low.end(), high.begin(), high.end()).first - low.begin());
  const double width = AsFraction(high, common) - AsFraction(low, common);
  const double within =
      width > 0 ? (AsFraction(key, common) - AsFraction(low, common)) / width : 0.5;
  return (static_cast<double>(above - bounds.begin() - 1) + within) /
         static_cast<double>(bounds.size() - 1);
}

double ShareIn(const KeySet& set, const ColumnFacts& facts) {
  const ColumnStatistics& statistics = *facts.statistics;
  double share = set.has_null() ? statistics.null_fraction : 0;
  double uncommon = 1 - statistics.null_fraction;
  for (size_t i = 0; i < statistics.common_keys.size(); ++i) {
    uncommon -= statistics.common_frequencies[i];
    if (set.Contains(statistics.common_keys[i])) share += statistics.common_frequencies[i];
  }
  const std::vector<std::string>& common = statistics.common_keys;
  const double one_value =
      1 / std::max(1.0, DistinctOf(facts) - static_cast<double>(common.size()));
  double share_of_uncommon = 0;
  for (const KeyRange& range : set.ranges()) {
    if (range.is_point()) {
      if (std::find(common.begin(), common.end(), range.lower) == common.end()) {
        share_of_uncommon += one_value;
      }
    } else if (statistics.histogram.size() < 2) {
      share_of_uncommon += 0.5;
    } else {
      share_of_uncommon += std::max(one_value, ShareBefore(statistics.histogram, range.upper) -
                                                   ShareBefore(statistics.histogram, range.lower));
    }
  }
  return share + std::max(0.0, uncommon) * std::min(1.0, share_of_uncommon);
}

class Estimator {
 public:
  Estimator(PlanContext& context, const ColumnSet& columns)
      : context_(context), columns_(columns) {}

  double All(const ExprList& conditions) {
    std::vector<std::pair<ExprPtr, ExprList>> by_subject;
    double share = 1;
    for (const ExprPtr& condition : conditions) {
      const ExprPtr subject = SubjectOf(context_, condition, columns_);
      if (subject == nullptr || by_subject.size() == kMaxSubjects) {
        share *= Guess(condition);
        continue;
      }
      auto group = std::find_if(by_subject.begin(), by_subject.end(), [&](const auto& entry) {
        return SameExpr(*entry.first, *subject);
      });
      if (group == by_subject.end()) group = by_subject.insert(group, {subject, {}});
      group->second.push_back(condition);
    }
    for (const auto& [subject, group] : by_subject) share *= OnSubject(subject, group);
    return std::clamp(share, 0.0, 1.0);
  }

  bool used_parameters() const { return used_parameters_; }

 private:
  double OnSubject(const ExprPtr& subject, const ExprList& conditions) {
    const ColumnFacts* facts = FactsOf(context_, subject);
    ExprList unexplained;
    double share = 1;
    if (facts != nullptr && facts->statistics != nullptr) {
      std::vector<KeySet> sets;
      bool from_parameters = false;
      for (const ExprPtr& condition : conditions) {
        if (std::optional<KeySet> keys = LikelyKeys(subject, condition)) {
          sets.push_back(*std::move(keys));
          from_parameters |= condition->Has(Expr::kHasParameters);
        } else {
          unexplained.push_back(condition);
        }
      }
      const KeySet set = KeySet::Intersection(std::move(sets));
      share = ShareIn(set, *facts);
      used_parameters_ |=
          from_parameters && (!set.has_only_points() || !facts->statistics->common_keys.empty());
    } else {
      unexplained = conditions;
    }
    bool has_lower = false;
    bool has_upper = false;
    for (const ExprPtr& condition : unexplained) {
      std::optional<Comparison> comparison = AsComparison(*condition);
      if (!comparison || comparison->op == KeyComparison::kEqual ||
          comparison->op == KeyComparison::kNotEqual) {
        share *= Guess(condition);
        continue;
      }
      if (!Reads(*comparison->left, columns_)) comparison = comparison->Flipped();
      const bool upper =
          comparison->op == KeyComparison::kLess || comparison->op == KeyComparison::kLessOrEqual;
      (upper ? has_upper : has_lower) = true;
    }
    if (has_lower && has_upper) return share * kDefaultRange;
    return has_lower || has_upper ? share * kDefaultInequality : share;
  }

  std::optional<KeySet> LikelyKeys(const ExprPtr& subject, const ExprPtr& condition) {
    if (condition->args.size() > kMaxLookedUpValues) return std::nullopt;
    const auto peek = [&](const ExprPtr& expr, bool elements, std::vector<std::string>& keys) {
      if (elements && ArrayLength(expr) > kMaxLookedUpValues) return false;
      const std::optional<Value> value = context_.Peek(expr);
      return value && context_.AppendKeys(expr->type, *value, elements, keys);
    };
    ExprList ignored;
    bool exact = true;
    KeySet set = FilterOn(context_, {condition}, subject, columns_, ignored).Evaluate(peek, exact);
    return exact ? std::optional(std::move(set)) : std::nullopt;
  }

  double Equality(const ExprPtr& left, const ExprPtr& right) {
    double distinct = 1;
    for (const ExprPtr& side : {left, right}) {
      if (!Reads(*side, columns_)) continue;
      const double values = DistinctValues(context_, side);
      distinct = std::max(distinct, FactsOf(context_, side) != nullptr
                                        ? values
                                        : std::min(values, kDefaultDistinct));
    }
    return 1 / distinct;
  }

  double ArrayLength(const ExprPtr& array) {
    if (array->kind == ExprKind::kArray) return static_cast<double>(array->args.size());
    const std::optional<Value> value = context_.Peek(array);
    return value && !value->is_null() ? ArrayView(value->raw()).size() : kDefaultArrayLength;
  }

  double Like(const Expr& like) {
    const std::optional<Value> pattern = context_.Peek(like.args[1]);
    if (!pattern || pattern->is_null()) return kDefaultMatch;
    const std::string_view text = pattern->raw();
    const auto literal = static_cast<double>(
        std::count_if(text.begin(), text.end(), [](char c) { return c != '%' && c != '_'; }));
    const double guess = std::max(kDefaultMatch, std::pow(0.55, literal));
    const std::string prefix = LikePrefix(text);
    const std::optional<std::string> after = TextAfterPrefix(prefix);
    const ColumnFacts* facts = FactsOf(context_, like.args[0]);
    std::vector<std::string> keys;
    if (!after) return guess;
    if (facts == nullptr || facts->statistics == nullptr ||
        !context_.AppendKeys(like.args[0]->type, Value::FromRaw(prefix), false, keys) ||
        !context_.AppendKeys(like.args[0]->type, Value::FromRaw(*after), false, keys)) {
      return std::min(guess, kDefaultMatch);
    }
    KeySet from;
    KeySet to;
    from.AddComparison(KeyComparison::kGreaterOrEqual, keys[0]);
    to.AddComparison(KeyComparison::kLess, keys[1]);
    from.IntersectWith(to);
    // Text fills little of the room between two bounds, so a histogram says too few.
    return std::max(ShareIn(from, *facts), kLeastPrefixShare) *
           (literal > static_cast<double>(prefix.size()) ? 0.2 : 1);
  }

  double GuessCall(const Expr& call) {
    switch (call.function->comparison) {
      case KeyComparison::kEqual:
        return Equality(call.args[0], call.args[1]);
      case KeyComparison::kNotEqual:
        return 1 - std::min(0.5, Equality(call.args[0], call.args[1]));
      case KeyComparison::kNone:
        break;
      default:
        return kDefaultInequality;
    }
    if (HasTimeBounds(call, columns_)) return 1;  // Those bounds are counted instead.
    if (IsOperator(call, "~~")) return Like(call);
    if (IsOperator(call, "!~~")) return 1 - Like(call);
    if (!call.function->is_operator ||
        call.function->name.find_first_not_of("<>=") == std::string::npos)
      return kDefaultInequality;
    return call.function->name.starts_with('!') ? 1 - kDefaultMatch : kDefaultMatch;
  }

  double Guess(const ExprPtr& condition) {
    const ExprList& args = condition->args;
    if (!Reads(*condition, columns_) && !condition->Has(Expr::kIsVolatile)) return 1;
    switch (condition->kind) {
      case ExprKind::kAnd:
        return All(args);
      case ExprKind::kOr: {
        double none = 1;
        for (const ExprPtr& arm : args) {
          none *= Reads(*arm, columns_) ? 1 - All({arm}) : 1 - kDefaultMatch;
        }
        return 1 - none;
      }
      case ExprKind::kNot:
        return 1 - All(args);
      case ExprKind::kIsNull:
        return kDefaultNull;
      case ExprKind::kIn:
        return std::min(1.0, static_cast<double>(args.size() - 1) * Equality(args[0], args[1]));
      case ExprKind::kAny: {
        const std::optional<Comparison> comparison = AsArrayComparison(context_, *condition);
        if (!comparison || comparison->op != KeyComparison::kEqual) return kDefaultInequality;
        return std::min(1.0, Reads(*args[1], columns_)
                                 ? kDefaultMatch
                                 : ArrayLength(args[1]) * Equality(args[0], args[1]));
      }
      case ExprKind::kCall:
        return AskEstimator(context_, *condition, columns_, GuessCall(*condition));
      default:
        return 0.5;
    }
  }

  PlanContext& context_;
  const ColumnSet& columns_;
  bool used_parameters_ = false;
};

}  // namespace

double Selectivity(PlanContext& context, const ExprList& conditions, const ColumnSet& columns) {
  return Estimator(context, columns).All(conditions);
}

const ColumnFacts* FactsOf(PlanContext& context, const ExprPtr& expr) {
  ExprPtr column = expr;
  while (column->args.size() == 1 && column->kind == ExprKind::kRelabel) column = column->args[0];
  column = context.StripCasts(column);
  if (column->kind != ExprKind::kColumn) return nullptr;
  const auto found = context.facts.find(column->index);
  return found == context.facts.end() ? nullptr : &found->second;
}

double DistinctValues(PlanContext& context, const ExprPtr& expr) {
  if (expr->type.oid == kBoolType.oid) return 2;
  if (const ColumnFacts* facts = FactsOf(context, expr)) return DistinctOf(*facts);
  if (expr->kind == ExprKind::kColumn) return kDefaultDistinct;
  double distinct = 1;
  for (const ExprPtr& arg : expr->args) {
    if (arg->Has(Expr::kHasColumns)) distinct = std::max(distinct, DistinctValues(context, arg));
  }
  // A function often maps many values to one.
  return distinct <= kDefaultDistinct ? distinct : std::sqrt(distinct * kDefaultDistinct);
}

double CountGroups(PlanContext& context, const ExprList& keys, double rows) {
  double groups = 1;
  for (const ExprPtr& key : keys) groups = std::min(rows, groups * DistinctValues(context, key));
  return groups;
}

void AssumeSelectivity(PlanContext& context, const ExprList& conditions, const ColumnSet& columns,
                       double rows) {
  if (rows < kReplanFloorRows * kReplanFactor) return;
  Estimator estimator(context, columns);
  const double assumed = std::max(kReplanFloorRows, rows * estimator.All(conditions));
  if (!estimator.used_parameters()) return;
  std::map<ColumnId, ColumnFacts> facts;
  for (const ExprPtr& condition : conditions) {
    ForEachColumn(*condition, [&](const Expr& column) {
      const auto found = context.facts.find(column.index);
      if (found != context.facts.end()) facts.insert(*found);
    });
  }
  context.assumptions.push_back(std::make_shared<ValueAssumption>(ValueAssumption{
      [conditions, columns, rows, assumed, facts = std::move(facts)](PlanContext& later) {
        later.facts = facts;
        const double now =
            std::max(kReplanFloorRows, rows * Selectivity(later, conditions, columns));
        return now < assumed * kReplanFactor && assumed < now * kReplanFactor;
      }}));
}

}  // namespace tenon
