// What conditions say about the values of one expression, their subject.
#ifndef TENON_CORE_PLAN_KEY_FILTER_H_
#define TENON_CORE_PLAN_KEY_FILTER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/plan/columns.h"
#include "core/plan/context.h"
#include "core/plan/key_set.h"

namespace tenon {

struct KeyFilter {
  enum Kind : uint8_t {
    kUnknown,  // Any value may pass.
    kAnd,
    kOr,
    kCompare,  // subject `op` some one of `values`, or of their elements.
    kIsNull,
  };

  // Appends the keys of one of a term's values, as KeyMaker does. False if it cannot tell.
  using KeySource =
      absl::FunctionRef<bool(const ExprPtr& value, bool elements, std::vector<std::string>& keys)>;

  // A superset of the subject's values for which the condition can be true, or with `null_passes`
  // anything but false. It clears `exact` unless the condition is true for just those.
  KeySet Evaluate(KeySource source, bool& exact, bool null_passes = false) const;

  void ForEachValue(absl::FunctionRef<void(const ExprPtr&)> visit) const;
  // False if every value passes, whatever the values of its terms are.
  bool can_exclude() const;

  Kind kind = kUnknown;
  bool negated = false;  // Of kCompare and kIsNull.
  bool elements = false;
  KeyComparison op = KeyComparison::kNone;
  ExprList values;
  std::vector<KeyFilter> parts;
};

// For the conjunction of `conditions` over a relation that has `columns`. It appends to `relied_on`
// as MatchesStored does.
KeyFilter FilterOn(PlanContext& context, const ExprList& conditions, const ExprPtr& subject,
                   const ColumnSet& columns, ExprList& relied_on);

// What the first term of `condition` tests, if it has a shape that a KeyFilter knows; else null.
ExprPtr SubjectOf(PlanContext& context, const ExprPtr& condition, const ColumnSet& columns);

// Evaluates with PlanContext::Certain, and appends the values that it used to `relied_on`.
KeySet CertainKeys(PlanContext& context, const KeyFilter& filter, ExprList& relied_on, bool& exact,
                   bool null_passes = false);

// True if every row that meets all of `conditions` meets `predicate`, given the values of the
// expressions that it appends to `relied_on`.
bool Implies(PlanContext& context, const ExprList& conditions, const ExprPtr& predicate,
             const ColumnSet& columns, ExprList& relied_on);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_KEY_FILTER_H_
