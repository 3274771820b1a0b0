#include "core/plan/key_filter.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/plan/predicates.h"

namespace tenon {
namespace {

// One condition that is no AND, OR or NOT, and what it tests.
struct Term {
  ExprPtr subject;
  KeyFilter filter;
};

Term ComparisonTerm(const Comparison& comparison) {
  return {comparison.left,
          {.kind = KeyFilter::kCompare, .op = comparison.op, .values = {comparison.right}}};
}

std::optional<Term> AsTerm(PlanContext& context, const ExprPtr& expr, const ColumnSet& columns) {
  Term term;
  if (expr->kind == ExprKind::kIsNull) {
    term = {expr->args[0], {.kind = KeyFilter::kIsNull}};
  } else if (expr->kind == ExprKind::kIn) {
    term = {expr->args[0],
            {.kind = KeyFilter::kCompare,
             .op = KeyComparison::kEqual,
             .values = {expr->args.begin() + 1, expr->args.end()}}};
  } else if (const std::optional<Comparison> comparison = AsComparison(*expr)) {
    if (!context.HaveComparableKeys(comparison->left->type, comparison->right->type)) return {};
    term = ComparisonTerm(Reads(*comparison->left, columns) ? *comparison : comparison->Flipped());
  } else if (const std::optional<Comparison> quantified = AsArrayComparison(context, *expr)) {
    term = ComparisonTerm(*quantified);
    term.filter.elements = true;
    term.filter.negated = expr->kind == ExprKind::kAll;
    if (term.filter.negated) term.filter.op = Negated(term.filter.op);
  } else if (expr->kind == ExprKind::kColumn) {
    term = ComparisonTerm({expr, MakeBool(true), KeyComparison::kEqual});
  } else {
    return std::nullopt;
  }
  if (!Reads(*term.subject, columns) || term.subject->Has(Expr::kIsVolatile)) return std::nullopt;
  for (const ExprPtr& value : term.filter.values) {
    if (!IsFixedFor(*value, columns)) return std::nullopt;
  }
  return term;
}

struct FilterBuilder {
  KeyFilter Combine(const ExprList& conditions, bool all, bool negated) {
    KeyFilter filter{.kind = all ? KeyFilter::kAnd : KeyFilter::kOr};
    for (const ExprPtr& condition : conditions) filter.parts.push_back(Build(condition, negated));
    if (filter.parts.size() != 1) return filter;
    return std::move(filter.parts[0]);
  }

  KeyFilter Build(const ExprPtr& condition, bool negated) {
    if (condition->kind == ExprKind::kNot) return Build(condition->args[0], !negated);
    if (condition->kind == ExprKind::kAnd || condition->kind == ExprKind::kOr) {
      return Combine(condition->args, (condition->kind == ExprKind::kAnd) != negated, negated);
    }
    std::optional<Term> term = AsTerm(context, condition, columns);
    if (!term || !MatchesStored(context, term->subject, subject, relied_on)) return {};
    term->filter.negated ^= negated;
    return std::move(term->filter);
  }

  PlanContext& context;
  const ExprPtr& subject;
  const ColumnSet& columns;
  ExprList& relied_on;
};

KeySet EvaluateComparison(const KeyFilter& filter, KeyFilter::KeySource source, bool& exact,
                          bool null_passes) {
  std::vector<std::string> keys;
  for (const ExprPtr& value : filter.values) {
    if (source(value, filter.elements, keys)) continue;
    exact = false;
    return null_passes || (filter.elements && filter.negated) ? KeySet::Everything()
                                                              : KeySet::AllValues();
  }
  KeySet set;
  for (const std::string& key : keys) {
    if (!key.empty()) {
      set.AddComparison(filter.op, key);
    } else if (null_passes) {
      return KeySet::Everything();
    } else if (filter.negated) {
      return {};
    }
  }
  set.Normalize();
  if (filter.negated) set = set.OtherValues();
  if (null_passes || (filter.negated && keys.empty())) set.AddNull();
  return set;
}

bool ImpliedByKeys(PlanContext& context, const ExprList& conditions, const ExprPtr& predicate,
                   const ColumnSet& columns, ExprList& relied_on) {
  const ExprPtr subject = SubjectOf(context, predicate, columns);
  if (subject == nullptr) return false;
  ExprList used;
  bool exact = true;
  const KeySet allowed =
      CertainKeys(context, FilterOn(context, {predicate}, subject, columns, used), used, exact);
  if (!exact) return false;
  const KeyFilter filter = FilterOn(context, conditions, subject, columns, used);
  // First without the values of parameters, which IS NOT NULL, for one, does not need.
  const auto constants_only = [&](const ExprPtr& value, bool elements,
                                  std::vector<std::string>& keys) {
    return value->kind == ExprKind::kConstant &&
           context.AppendKeys(value->type, value->value, elements, keys);
  };
  if (!filter.Evaluate(constants_only, exact).IsSubsetOf(allowed) &&
      !CertainKeys(context, filter, used, exact).IsSubsetOf(allowed)) {
    return false;
  }
  relied_on.insert(relied_on.end(), used.begin(), used.end());
  return true;
}

// `effort` bounds the search, which ANDs and ORs within each other could make exponential.
struct Prover {
  bool Proves(const ExprList& conditions, const ExprPtr& predicate) {
    if (--effort < 0) return false;
    const auto follows = [&](const ExprPtr& part) { return Proves(conditions, part); };
    const ExprList& parts = predicate->args;
    if (predicate->kind == ExprKind::kAnd) return std::all_of(parts.begin(), parts.end(), follows);
    for (const ExprPtr& condition : conditions) {
      if (MatchesStored(context, condition, predicate, relied_on)) return true;
      if (ShowsNotNull(*condition, *predicate)) return true;
    }
    if (ImpliedByKeys(context, conditions, predicate, columns, relied_on)) return true;
    if (predicate->kind == ExprKind::kOr && std::any_of(parts.begin(), parts.end(), follows)) {
      return true;
    }
    return std::any_of(conditions.begin(), conditions.end(), [&](const ExprPtr& condition) {
      return condition->kind == ExprKind::kOr &&
             std::all_of(condition->args.begin(), condition->args.end(), [&](const ExprPtr& arm) {
               ExprList terms;
               SplitConjuncts(arm, terms);
               return Proves(terms, predicate);
             });
    });
  }

  static bool ShowsNotNull(const Expr& condition, const Expr& predicate) {
    if (predicate.kind != ExprKind::kNot || predicate.args[0]->kind != ExprKind::kIsNull) {
      return false;
    }
    const Expr& tested = *predicate.args[0]->args[0];
    if (tested.kind != ExprKind::kColumn) return false;
    ColumnSet column;
    column.Add(tested.index);
    return RejectsNulls(condition, column);
  }

  PlanContext& context;
  const ColumnSet& columns;
  ExprList& relied_on;
  int effort = 500;
};

}  // namespace

KeySet KeyFilter::Evaluate(KeySource source, bool& exact, bool null_passes) const {
  switch (kind) {
    case kCompare:
      return EvaluateComparison(*this, source, exact, null_passes);
    case kIsNull:
      return negated ? KeySet::AllValues() : KeySet::OnlyNull();
    case kAnd: {
      std::vector<KeySet> sets;
      sets.reserve(parts.size());
      for (const KeyFilter& part : parts) sets.push_back(part.Evaluate(source, exact, null_passes));
      return KeySet::Intersection(std::move(sets));
    }
    case kOr: {
      KeySet set;
      for (const KeyFilter& part : parts) set.AddAll(part.Evaluate(source, exact, null_passes));
      set.Normalize();
      return set;
    }
    case kUnknown:
      break;
  }
  exact = false;
  return KeySet::Everything();
}

void KeyFilter::ForEachValue(absl::FunctionRef<void(const ExprPtr&)> visit) const {
  for (const ExprPtr& value : values) visit(value);
  for (const KeyFilter& part : parts) part.ForEachValue(visit);
}

bool KeyFilter::can_exclude() const {
  const auto excludes = [](const KeyFilter& part) { return part.can_exclude(); };
  if (kind == kAnd) return std::any_of(parts.begin(), parts.end(), excludes);
  if (kind == kOr) return std::all_of(parts.begin(), parts.end(), excludes);
  return kind != kUnknown;
}

KeyFilter FilterOn(PlanContext& context, const ExprList& conditions, const ExprPtr& subject,
                   const ColumnSet& columns, ExprList& relied_on) {
  return FilterBuilder{context, subject, columns, relied_on}.Combine(conditions, true, false);
}

ExprPtr SubjectOf(PlanContext& context, const ExprPtr& condition, const ColumnSet& columns) {
  const ExprKind kind = condition->kind;
  if (kind == ExprKind::kAnd || kind == ExprKind::kOr || kind == ExprKind::kNot) {
    return SubjectOf(context, condition->args[0], columns);
  }
  const std::optional<Term> term = AsTerm(context, condition, columns);
  return term ? context.StripCasts(term->subject) : nullptr;
}

KeySet CertainKeys(PlanContext& context, const KeyFilter& filter, ExprList& relied_on, bool& exact,
                   bool null_passes) {
  const auto source = [&](const ExprPtr& expr, bool elements, std::vector<std::string>& keys) {
    const std::optional<Value> value = context.Certain(expr);
    if (!value) return false;
    relied_on.push_back(expr);
    return context.AppendKeys(expr->type, *value, elements, keys);
  };
  return filter.Evaluate(source, exact, null_passes);
}

bool Implies(PlanContext& context, const ExprList& conditions, const ExprPtr& predicate,
             const ColumnSet& columns, ExprList& relied_on) {
  const size_t size_before = relied_on.size();
  if (Prover{context, columns, relied_on}.Proves(conditions, predicate)) return true;
  relied_on.resize(size_before);
  return false;
}

}  // namespace tenon
