#include "core/plan/time_bounds.h"

#include <optional>
#include <utility>

#include "core/plan/predicates.h"
#include "core/runtime/type_operations.h"
#include "core/sql/bind/binder.h"

namespace tenon {
namespace {

constexpr Oid kDateOid = 1082;
constexpr TypeRef kTimestampType{1114, kNoTypmod, 8};
constexpr TypeRef kTimestampTzType{TENON_OID_TIMESTAMPTZ, kNoTypmod, 8};
constexpr TypeRef kIntervalType{1186, kNoTypmod, 16};

// No zone's offset has jumped by more, so a local time is never further from its round trip.
constexpr std::string_view kLongestJump = "25 hours";

struct MixedComparison {
  ExprPtr column;
  ExprPtr value;
  bool has_lower = false;
  bool has_upper = false;
};

bool IsLocal(TypeRef type) { return type.oid == kDateOid || type.oid == kTimestampType.oid; }

std::optional<MixedComparison> AsMixed(const Expr& condition, const ColumnSet& columns) {
  if (condition.kind != ExprKind::kCall || condition.args.size() != 2) return std::nullopt;
  MixedComparison mixed{condition.args[0], condition.args[1]};
  if (mixed.column->type.oid != kTimestampTzType.oid &&
      mixed.value->type.oid != kTimestampTzType.oid)
    return std::nullopt;
  if (IsLocal(mixed.column->type) == IsLocal(mixed.value->type)) return std::nullopt;
  const std::string& name = condition.function->name;
  mixed.has_lower = name == "=" || name == ">" || name == ">=";
  mixed.has_upper = name == "=" || name == "<" || name == "<=";
  if (!Reads(*mixed.column, columns)) {
    std::swap(mixed.column, mixed.value);
    std::swap(mixed.has_lower, mixed.has_upper);
  }
  if (mixed.column->kind != ExprKind::kColumn || !Reads(*mixed.column, columns) ||
      !IsFixedFor(*mixed.value, columns) || mixed.value->Has(Expr::kHasSubqueries) ||
      !(mixed.has_lower || mixed.has_upper)) {
    return std::nullopt;
  }
  return mixed;
}

// A value that is out of the column's range bounds nothing.
StatusOr<ExprPtr> Bound(SessionContext& session, const MixedComparison& mixed, bool upper) {
  const bool is_local = IsLocal(mixed.column->type);
  const TypeRef type = is_local ? kTimestampType : kTimestampTzType;
  ASSIGN_OR_RETURN(ExprPtr bound,
                   CoerceExpression(session, mixed.value, type, CastContext::kExplicit));
  if (is_local) {
    ASSIGN_OR_RETURN(const Value margin, ParseValue(session, kIntervalType, kLongestJump));
    ASSIGN_OR_RETURN(bound, ResolveCall(session, upper ? "+" : "-",
                                        {bound, MakeConstant(kIntervalType, margin)}));
  }
  ASSIGN_OR_RETURN(const Value none, ParseValue(session, type, upper ? "infinity" : "-infinity"));
  bound = MakeExpr(ExprKind::kTry, type, {bound, MakeConstant(type, none)});
  return ResolveCall(session, upper ? "<=" : ">=", {mixed.column, bound});
}

}  // namespace

bool HasTimeBounds(const Expr& condition, const ColumnSet& columns) {
  return AsMixed(condition, columns).has_value();
}

ExprList WithTimeBounds(PlanContext& context, const ExprList& conditions,
                        const ColumnSet& columns) {
  ExprList all;
  for (const ExprPtr& condition : conditions) {
    const std::optional<MixedComparison> mixed = AsMixed(*condition, columns);
    for (const bool upper : {false, true}) {
      if (!mixed || !(upper ? mixed->has_upper : mixed->has_lower)) continue;
      const StatusOr<ExprPtr> bound = Bound(context.session(), *mixed, upper);
      if (bound.ok() && !ContainsExpr(conditions, **bound)) all.push_back(*bound);
    }
    all.push_back(condition);
  }
  return all;
}

}  // namespace tenon
