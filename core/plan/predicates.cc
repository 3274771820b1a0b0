#include "core/plan/predicates.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace tenon {
namespace {

KeyComparison Mirrored(KeyComparison op) {
  switch (op) {
    case KeyComparison::kLess:
      return KeyComparison::kGreater;
    case KeyComparison::kLessOrEqual:
      return KeyComparison::kGreaterOrEqual;
    case KeyComparison::kGreater:
      return KeyComparison::kLess;
    case KeyComparison::kGreaterOrEqual:
      return KeyComparison::kLessOrEqual;
    default:
      return op;
  }
}

// < for < and <=, > for > and >=.
KeyComparison Strict(KeyComparison op) {
  switch (op) {
    case KeyComparison::kLess:
    case KeyComparison::kLessOrEqual:
      return KeyComparison::kLess;
    case KeyComparison::kGreater:
    case KeyComparison::kGreaterOrEqual:
      return KeyComparison::kGreater;
    default:
      return KeyComparison::kNone;
  }
}

bool IsVariable(const Expr& expr, uint32_t index) {
  return expr.kind == ExprKind::kVariable && expr.index == index;
}

bool MatchParts(PlanContext& context, const ExprPtr& query, const ExprPtr& stored,
                ExprList& relied_on) {
  if (!query->Has(Expr::kHasParameters)) return SameExpr(*query, *stored);
  if (query->type.oid != stored->type.oid) return false;
  if (stored->kind == ExprKind::kConstant) {
    relied_on.push_back(query);
    return context.Certain(query) == stored->value;
  }
  if (query->kind != stored->kind || query->args.size() != stored->args.size()) return false;
  for (size_t i = 0; i < query->args.size(); ++i) {
    if (!MatchParts(context, query->args[i], stored->args[i], relied_on)) return false;
  }
  return SameExpr(*WithArgs(*query, stored->args), *stored);
}

}  // namespace

Comparison Comparison::Flipped() const { return {right, left, Mirrored(op)}; }

KeyComparison Negated(KeyComparison op) {
  switch (op) {
    case KeyComparison::kEqual:
      return KeyComparison::kNotEqual;
    case KeyComparison::kNotEqual:
      return KeyComparison::kEqual;
    case KeyComparison::kLess:
      return KeyComparison::kGreaterOrEqual;
    case KeyComparison::kLessOrEqual:
      return KeyComparison::kGreater;
    case KeyComparison::kGreater:
      return KeyComparison::kLessOrEqual;
    case KeyComparison::kGreaterOrEqual:
      return KeyComparison::kLess;
    default:
      return op;
  }
}

std::optional<Comparison> AsComparison(const Expr& expr) {
  if (expr.kind != ExprKind::kCall || expr.function->comparison == KeyComparison::kNone) {
    return std::nullopt;
  }
  return Comparison{expr.args[0], expr.args[1], expr.function->comparison};
}

std::optional<Comparison> AsArrayComparison(PlanContext& context, const Expr& expr) {
  if (expr.kind != ExprKind::kAny && expr.kind != ExprKind::kAll) return std::nullopt;
  const std::optional<Comparison> body = AsComparison(*expr.args[2]);
  if (!body || !IsVariable(*context.StripCasts(body->left), 0) ||
      !IsVariable(*context.StripCasts(body->right), 1) ||
      !context.HaveComparableKeys(body->left->type, body->right->type)) {
    return std::nullopt;
  }
  return Comparison{expr.args[0], expr.args[1], body->op};
}

std::optional<RowComparison> AsRowComparison(const Expr& expr) {
  if (expr.kind != ExprKind::kOr || expr.args.size() != 2) return std::nullopt;
  const std::optional<Comparison> first = AsComparison(*expr.args[0]);
  const Expr& tie = *expr.args[1];
  if (!first || first->op != Strict(first->op) || tie.kind != ExprKind::kAnd ||
      tie.args.size() != 2) {
    return std::nullopt;
  }
  const std::optional<Comparison> equal = AsComparison(*tie.args[0]);
  if (!equal || equal->op != KeyComparison::kEqual || !SameExpr(*equal->left, *first->left) ||
      !SameExpr(*equal->right, *first->right)) {
    return std::nullopt;
  }
  std::optional<RowComparison> row = AsRowComparison(*tie.args[1]);
  if (const std::optional<Comparison> last = AsComparison(*tie.args[1])) {
    row = RowComparison{{last->left}, {last->right}, last->op};
  }
  if (!row || Strict(row->op) != first->op) return std::nullopt;
  row->left.insert(row->left.begin(), first->left);
  row->right.insert(row->right.begin(), first->right);
  return row;
}

std::string LikePrefix(std::string_view pattern) {
  std::string prefix;
  for (size_t i = 0; i < pattern.size() && pattern[i] != '%' && pattern[i] != '_'; ++i) {
    if (pattern[i] == '\\' && ++i == pattern.size()) break;
    prefix += pattern[i];
  }
  return prefix;
}

std::string RegexPrefix(std::string_view pattern) {
  if (!pattern.starts_with('^') || pattern.find('|') != std::string_view::npos) return "";
  pattern.remove_prefix(1);
  size_t end = 0;
  while (end < pattern.size() &&
         (absl::ascii_isalnum(pattern[end]) ||
          std::string_view(" _-/:@").find(pattern[end]) != std::string_view::npos))
    ++end;
  // A quantifier, or a comment and then one, may make the last character optional.
  const bool may_repeat =
      end < pattern.size() && std::string_view("*?{(").find(pattern[end]) != std::string_view::npos;
  return std::string(pattern.substr(0, may_repeat && end > 0 ? end - 1 : end));
}

std::optional<std::string> TextAfterPrefix(std::string prefix) {
  for (; !prefix.empty(); prefix.pop_back()) {
    const auto last = static_cast<uint8_t>(prefix.back());
    if (last < 0x7F || (last >= 0x80 && last < 0xBF)) {
      ++prefix.back();
      return prefix;
    }
    while ((static_cast<uint8_t>(prefix.back()) & 0xC0) == 0x80) prefix.pop_back();
  }
  return std::nullopt;
}

bool IsOperator(const Expr& expr, std::string_view name) {
  return expr.kind == ExprKind::kCall && expr.args.size() == 2 && expr.function->name == name;
}

bool IsConstantTrue(const Expr& expr) {
  return expr.kind == ExprKind::kConstant && !expr.value.is_null() && expr.value.As<bool>();
}

bool IsNeverTrue(const Expr& expr) {
  return expr.kind == ExprKind::kConstant && !IsConstantTrue(expr);
}

bool IsNullWith(const Expr& expr, const ColumnSet& columns) {
  const auto is_null = [&](const ExprPtr& arg) { return IsNullWith(*arg, columns); };
  switch (expr.kind) {
    case ExprKind::kColumn:
      return columns.Contains(expr.index);
    case ExprKind::kCall:
      return expr.function->is_strict() && std::any_of(expr.args.begin(), expr.args.end(), is_null);
    case ExprKind::kAnd:
    case ExprKind::kOr:
      return std::all_of(expr.args.begin(), expr.args.end(), is_null);
    case ExprKind::kNot:
    case ExprKind::kIn:
    case ExprKind::kRelabel:
    case ExprKind::kApplyTypmod:
    case ExprKind::kConvertText:
    case ExprKind::kField:
      return is_null(expr.args[0]);
    default:
      return false;
  }
}

bool RejectsNulls(const Expr& condition, const ColumnSet& columns) {
  const auto rejects = [&](const ExprPtr& arg) { return RejectsNulls(*arg, columns); };
  const ExprList& args = condition.args;
  if (condition.kind == ExprKind::kAnd) return std::any_of(args.begin(), args.end(), rejects);
  if (condition.kind == ExprKind::kOr) return std::all_of(args.begin(), args.end(), rejects);
  if (condition.kind == ExprKind::kNot && args[0]->kind == ExprKind::kIsNull) {
    return IsNullWith(*args[0]->args[0], columns);
  }
  if (condition.kind == ExprKind::kAny) {
    return AsComparison(*args[2]) && IsNullWith(*args[0], columns);
  }
  return IsNullWith(condition, columns);
}

bool FailsByRow(const Expr& expr) {
  if (!expr.Has(Expr::kCanFail) || !expr.Has(Expr::kHasColumns | Expr::kIsVolatile)) return false;
  switch (expr.kind) {
    case ExprKind::kCall:
      if (!expr.function->Has(TENON_FN_NEVER_FAILS)) return true;
      [[fallthrough]];
    case ExprKind::kAnd:
    case ExprKind::kOr:
    case ExprKind::kNot:
    case ExprKind::kIsNull:
    case ExprKind::kIn:
    case ExprKind::kRelabel:
      return std::any_of(expr.args.begin(), expr.args.end(),
                         [](const ExprPtr& arg) { return FailsByRow(*arg); });
    default:
      return true;
  }
}

bool IsFixedFor(const Expr& expr, const ColumnSet& columns) {
  return !expr.Has(Expr::kIsVolatile) && !Reads(expr, columns);
}

bool IsPinned(PlanContext& context, const ColumnSet& columns, const ExprList& conditions,
              const ExprPtr& expr) {
  const ExprPtr bare = context.StripCasts(expr);
  return std::any_of(conditions.begin(), conditions.end(), [&](const ExprPtr& condition) {
    const std::optional<Comparison> equality = AsComparison(*condition);
    const auto pins = [&](const ExprPtr& subject, const ExprPtr& value) {
      return SameExpr(*context.StripCasts(subject), *bare) && IsFixedFor(*value, columns);
    };
    return equality && equality->op == KeyComparison::kEqual &&
           (pins(equality->left, equality->right) || pins(equality->right, equality->left));
  });
}

size_t SizeOf(const Expr& expr, size_t limit) {
  size_t size = 1;
  for (const ExprPtr& arg : expr.args) {
    if (size >= limit) break;
    size += SizeOf(*arg, limit - size);
  }
  return size;
}

bool ContainsExpr(const ExprList& list, const Expr& expr) {
  return std::any_of(list.begin(), list.end(),
                     [&](const ExprPtr& item) { return SameExpr(*item, expr); });
}

bool MatchesStored(PlanContext& context, const ExprPtr& query, const ExprPtr& stored,
                   ExprList& relied_on) {
  const size_t size_before = relied_on.size();
  if (MatchParts(context, context.StripCasts(query), context.StripCasts(stored), relied_on)) {
    return true;
  }
  relied_on.resize(size_before);
  return false;
}

}  // namespace tenon
