#include "core/sql/tree/expr.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/sql/tree/node.h"

namespace tenon {
namespace {

constexpr uint8_t kEffects =
    Expr::kIsStable | Expr::kIsVolatile | Expr::kCanFail | Expr::kIsParallelUnsafe;

uint64_t Mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 29;
}

uint8_t OwnTraits(const Expr& expr) {
  switch (expr.kind) {
    case ExprKind::kColumn:
      return Expr::kHasColumns;
    case ExprKind::kParameter:
      return Expr::kHasParameters;
    case ExprKind::kVariable:
      return Expr::kHasVariables;
    case ExprKind::kCall: {
      const Function& function = *expr.function;
      const bool safe = function.Has(TENON_FN_NEVER_FAILS) || function.is_relabel();
      return (function.Has(TENON_FN_STABLE) ? Expr::kIsStable : 0) |
             (function.Has(TENON_FN_VOLATILE) ? Expr::kIsVolatile : 0) |
             (function.Has(TENON_FN_PARALLEL_UNSAFE) ? Expr::kIsParallelUnsafe : 0) |
             (safe ? 0 : Expr::kCanFail);
    }
    case ExprKind::kAssert:
    case ExprKind::kApplyTypmod:
    case ExprKind::kConvertText:
    case ExprKind::kArray:
      return Expr::kCanFail;
    case ExprKind::kSubquery: {
      const Subquery& subquery = *expr.subquery;
      const uint8_t inside = TraitsOf(*subquery.plan) | (subquery.test ? subquery.test->traits : 0);
      return Expr::kHasSubqueries | Expr::kIsStable | Expr::kCanFail |
             (inside & (Expr::kIsVolatile | Expr::kHasParameters | Expr::kIsParallelUnsafe));
    }
    default:
      return 0;
  }
}

ExprPtr MakeConnective(ExprKind kind, ExprList args) {
  ExprList flat;
  for (ExprPtr& arg : args) {
    if (arg->kind == kind) {
      flat.insert(flat.end(), arg->args.begin(), arg->args.end());
    } else {
      flat.push_back(std::move(arg));
    }
  }
  if (flat.empty()) return MakeBool(kind == ExprKind::kAnd);
  return flat.size() == 1 ? flat[0] : MakeExpr(kind, kBoolType, std::move(flat));
}

}  // namespace

ExprPtr Finish(Expr expr) {
  expr.traits =
      (expr.kind == ExprKind::kConvertText ? expr.traits & Expr::kIsStable : 0) | OwnTraits(expr);
  expr.depth = 1;
  expr.hash = Mix(Mix(static_cast<uint64_t>(expr.kind), expr.type.oid), expr.index);
  if (expr.function != nullptr) expr.hash = Mix(expr.hash, expr.function->oid);
  if (expr.kind == ExprKind::kConstant) {
    expr.hash = Mix(expr.hash, std::hash<std::string_view>()(expr.value.raw()));
  }
  for (const ExprPtr& arg : expr.args) {
    const bool is_body = expr.has_body() && &arg == &expr.args.back();
    expr.traits |= is_body ? arg->traits & (kEffects | Expr::kHasSubqueries) : arg->traits;
    expr.depth = std::max(expr.depth, arg->depth + 1);
    expr.hash = Mix(expr.hash, arg->hash);
  }
  return std::make_shared<const Expr>(std::move(expr));
}

ExprPtr MakeExpr(ExprKind kind, TypeRef type, ExprList args, uint32_t index) {
  return Finish({.kind = kind, .type = type, .index = index, .args = std::move(args)});
}

ExprPtr MakeConstant(TypeRef type, Value value) {
  return Finish({.type = type, .value = std::move(value)});
}

ExprPtr MakeNull(TypeRef type) { return MakeConstant(type, Value()); }

ExprPtr MakeBool(bool value) { return MakeConstant(kBoolType, Value::Of(value)); }

ExprPtr MakeColumn(const ColumnRef& column) {
  return MakeExpr(ExprKind::kColumn, column.type, {}, column.id);
}

ExprPtr MakeParameter(uint32_t index, TypeRef type) {
  return MakeExpr(ExprKind::kParameter, type, {}, index);
}

ExprPtr MakeVariable(uint32_t index, TypeRef type) {
  return MakeExpr(ExprKind::kVariable, type, {}, index);
}

ExprPtr MakeCall(const Function& function, TypeRef type, ExprList args) {
  return Finish(
      {.kind = ExprKind::kCall, .type = type, .args = std::move(args), .function = &function});
}

ExprPtr MakeLet(ExprList args, ExprPtr body, std::string spelling, uint64_t lazy_args) {
  const TypeRef type = body->type;
  args.push_back(std::move(body));
  return Finish({.kind = ExprKind::kLet,
                 .type = type,
                 .args = std::move(args),
                 .spelling = std::move(spelling),
                 .lazy_args = lazy_args});
}

ExprPtr MakeAnd(ExprList args) { return MakeConnective(ExprKind::kAnd, std::move(args)); }

ExprPtr MakeOr(ExprList args) { return MakeConnective(ExprKind::kOr, std::move(args)); }

ExprPtr MakeNot(ExprPtr arg) { return MakeExpr(ExprKind::kNot, kBoolType, {std::move(arg)}); }

ExprPtr MakeIsNull(ExprPtr arg) { return MakeExpr(ExprKind::kIsNull, kBoolType, {std::move(arg)}); }

ExprPtr WithArgs(const Expr& expr, ExprList args) {
  Expr copy = expr;
  copy.args = std::move(args);
  return Finish(std::move(copy));
}

bool SameExpr(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  if (a.hash != b.hash || a.kind != b.kind || a.type.oid != b.type.oid || a.index != b.index ||
      a.function != b.function || a.site_flags != b.site_flags || a.subquery != b.subquery ||
      a.lazy_args != b.lazy_args || a.value != b.value) {
    return false;
  }
  if (a.kind != ExprKind::kColumn && a.type.typmod != b.type.typmod) return false;
  return std::equal(a.args.begin(), a.args.end(), b.args.begin(), b.args.end(),
                    [](const ExprPtr& x, const ExprPtr& y) { return SameExpr(*x, *y); });
}

void SplitConjuncts(const ExprPtr& expr, ExprList& out) {
  if (expr->kind != ExprKind::kAnd) return out.push_back(expr);
  for (const ExprPtr& term : expr->args) SplitConjuncts(term, out);
}

void ForEachColumn(const Expr& expr, absl::FunctionRef<void(const Expr&)> visit) {
  if (expr.kind == ExprKind::kColumn) return visit(expr);
  if (!expr.Has(Expr::kHasColumns)) return;
  for (size_t i = 0; i + (expr.has_body() ? 1 : 0) < expr.args.size(); ++i) {
    ForEachColumn(*expr.args[i], visit);
  }
}

ExprPtr Rewrite(const ExprPtr& expr, absl::FunctionRef<ExprPtr(const ExprPtr&)> replace) {
  if (ExprPtr replaced = replace(expr)) return replaced;
  ExprList args;
  for (size_t i = 0; i + (expr->has_body() ? 1 : 0) < expr->args.size(); ++i) {
    ExprPtr arg = Rewrite(expr->args[i], replace);
    if (arg == expr->args[i]) continue;
    if (args.empty()) args = expr->args;
    args[i] = std::move(arg);
  }
  return args.empty() ? expr : WithArgs(*expr, std::move(args));
}

ExprPtr Substitute(const ExprPtr& body, const ExprList& values) {
  return Rewrite(body, [&](const ExprPtr& expr) -> ExprPtr {
    if (expr->kind == ExprKind::kVariable) return values[expr->index];
    return expr->Has(Expr::kHasVariables) ? nullptr : expr;
  });
}

uint8_t TraitsOf(const Node& node) {
  const bool has_effects = node.kind == NodeKind::kModify || node.kind == NodeKind::kLockRows;
  uint8_t traits = has_effects ? Expr::kIsVolatile : 0;
  node.ForEachExpr([&](const ExprPtr& expr) { traits |= expr->traits; });
  for (const NodePtr& input : node.inputs) traits |= TraitsOf(*input);
  return traits;
}

}  // namespace tenon
