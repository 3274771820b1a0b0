// The shapes of conditions that the planner understands.
#ifndef TENON_CORE_PLAN_PREDICATES_H_
#define TENON_CORE_PLAN_PREDICATES_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/plan/columns.h"
#include "core/plan/context.h"

namespace tenon {

// `left op right` by key order.
struct Comparison {
  Comparison Flipped() const;

  ExprPtr left;
  ExprPtr right;
  KeyComparison op = KeyComparison::kNone;
};

KeyComparison Negated(KeyComparison op);

std::optional<Comparison> AsComparison(const Expr& expr);
// For a kAny or a kAll whose elements are compared by key order; `right` is the array.
std::optional<Comparison> AsArrayComparison(PlanContext& context, const Expr& expr);

// (a, b, ...) op (x, y, ...) for an ordering operator, in the form that it is lowered to.
struct RowComparison {
  ExprList left;
  ExprList right;
  KeyComparison op = KeyComparison::kNone;
};
std::optional<RowComparison> AsRowComparison(const Expr& expr);

// The text with which all that match a LIKE pattern start.
std::string LikePrefix(std::string_view pattern);
// The same, or less of it, for a regular expression.
std::string RegexPrefix(std::string_view pattern);
// Valid text that is greater than all that starts with `prefix`, if there is any.
std::optional<std::string> TextAfterPrefix(std::string prefix);
bool IsOperator(const Expr& expr, std::string_view name);

bool IsConstantTrue(const Expr& expr);
// False or NULL.
bool IsNeverTrue(const Expr& expr);

// True if `expr` is NULL whenever all of `columns` are.
bool IsNullWith(const Expr& expr, const ColumnSet& columns);
// True if a row in which all of `columns` are NULL cannot meet `condition`.
bool RejectsNulls(const Expr& condition, const ColumnSet& columns);

// True if it can fail for one row and not for another, so that an earlier condition may shield it.
bool FailsByRow(const Expr& expr);
// True if it has one value for a whole pass over a relation that has these columns.
bool IsFixedFor(const Expr& expr, const ColumnSet& columns);
// True if `conditions` leave `expr` one value in a relation that has these columns.
bool IsPinned(PlanContext& context, const ColumnSet& columns, const ExprList& conditions,
              const ExprPtr& expr);
// The number of nodes, or `limit` if that is less.
size_t SizeOf(const Expr& expr, size_t limit);

bool ContainsExpr(const ExprList& list, const Expr& expr);

// Whether `query` computes what the constant-folded `stored` does. It may have parameters where
// that has constants: those are appended to `relied_on`, for PlanContext::Guard.
bool MatchesStored(PlanContext& context, const ExprPtr& query, const ExprPtr& stored,
                   ExprList& relied_on);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_PREDICATES_H_
