// Small builders of expressions, and the sharing of operands that are used more than once.
#include <algorithm>
#include <utility>

#include "core/sql/bind/coercion.h"

namespace tenon::binding {
namespace {

constexpr size_t kLazyBits = 64;
constexpr int kMaxRepeatedNodes = 24;

bool FitsIn(const Expr& expr, int& budget) {
  return --budget >= 0 && std::all_of(expr.args.begin(), expr.args.end(),
                                      [&](const ExprPtr& arg) { return FitsIn(*arg, budget); });
}

}  // namespace

ExprPtr Share(Context& context, const ExprPtr& whole, ExprList parts, std::string spelling,
              uint64_t lazy_args) {
  const ExprPtr body = Rewrite(whole, [&](const ExprPtr& expr) -> ExprPtr {
    size_t position = std::find(parts.begin(), parts.end(), expr) - parts.begin();
    if (position == parts.size()) {
      // A body may read nothing from outside, so whatever else varies becomes an argument too.
      const bool is_subquery = expr->kind == ExprKind::kSubquery;
      if (!is_subquery &&
          (expr->kind == ExprKind::kConstant || !expr->args.empty() ||
           !expr->Has(Expr::kHasColumns | Expr::kHasParameters | Expr::kHasVariables))) {
        return nullptr;
      }
      parts.push_back(expr);
      if (is_subquery && position < kLazyBits) lazy_args |= uint64_t{1} << position;
    }
    return MakeVariable(position, expr->type);
  });
  for (ExprPtr& part : parts) part = context.WithInferredType(part);
  return MakeLet(std::move(parts), body, std::move(spelling), lazy_args);
}

bool CanRepeat(const ExprPtr& expr) {
  int budget = kMaxRepeatedNodes;
  return !expr->Has(Expr::kIsVolatile | Expr::kHasSubqueries) && FitsIn(*expr, budget);
}

ExprPtr Located(const ExprPtr& expr, int offset) {
  Expr copy = *expr;
  copy.offset = offset;
  return Finish(std::move(copy));
}

ExprPtr Noted(const ExprPtr& expr, Notation notation) {
  Expr copy = *expr;
  copy.notation = notation;
  return Finish(std::move(copy));
}

ExprPtr TextConstant(std::string_view text) {
  return MakeConstant(kTextType, Value::FromRaw(text));
}

ExprPtr Int4Constant(int32_t value) { return MakeConstant(kInt4Type, Value::Of(value)); }

}  // namespace tenon::binding
