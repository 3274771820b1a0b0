#include "core/plan/fold.h"

#include <algorithm>
#include <utility>

#include "core/plan/predicates.h"
#include "core/sql/tree/program.h"

namespace tenon {
namespace {

constexpr unsigned kVaries = Expr::kHasColumns | Expr::kHasParameters | Expr::kHasVariables |
                             Expr::kHasSubqueries | Expr::kIsStable | Expr::kIsVolatile;
// An argument that is larger than this is not copied into a body.
constexpr size_t kMaxInlinedSize = 40;
// An OR with more arms than this is not searched for common terms.
constexpr size_t kMaxFactoredArms = 64;

bool IsConstantNull(const ExprPtr& expr) {
  return expr->kind == ExprKind::kConstant && expr->value.is_null();
}

bool IsScalar(const Expr& expr) {
  return expr.kind != ExprKind::kCall || expr.function->kind == FunctionKind::kScalar;
}

ExprPtr Retyped(ExprPtr expr, TypeRef type) {
  if (expr->type == type) return expr;
  if (expr->kind == ExprKind::kConstant) return MakeConstant(type, expr->value);
  return MakeExpr(ExprKind::kRelabel, type, {std::move(expr)});
}

ExprPtr SimplifyConnective(const ExprPtr& expr) {
  const bool decisive = expr->kind == ExprKind::kOr;
  ExprList rest;
  for (const ExprPtr& arg : expr->args) {
    if (arg->kind != ExprKind::kConstant || arg->value.is_null()) {
      rest.push_back(arg);
    } else if (arg->value.As<bool>() == decisive) {
      return MakeBool(decisive);
    }
  }
  if (rest.size() == expr->args.size()) return expr;
  return decisive ? MakeOr(std::move(rest)) : MakeAnd(std::move(rest));
}

ExprPtr SimplifyCase(const ExprPtr& expr) {
  ExprList args;
  ExprPtr otherwise = expr->args.back();
  for (size_t i = 0; i + 1 < expr->args.size(); i += 2) {
    if (IsNeverTrue(*expr->args[i])) continue;
    if (IsConstantTrue(*expr->args[i])) {
      otherwise = expr->args[i + 1];
      break;
    }
    args.insert(args.end(), {expr->args[i], expr->args[i + 1]});
  }
  if (args.empty()) return Retyped(std::move(otherwise), expr->type);
  args.push_back(std::move(otherwise));
  return args.size() == expr->args.size() ? expr : WithArgs(*expr, std::move(args));
}

ExprPtr SimplifyCoalesce(const ExprPtr& expr) {
  ExprList args;
  for (const ExprPtr& arg : expr->args) {
    if (IsConstantNull(arg)) continue;
    args.push_back(arg);
    if (arg->kind == ExprKind::kConstant) break;
  }
  if (args.empty()) return MakeNull(expr->type);
  if (args.size() == 1) return Retyped(args[0], expr->type);
  return args.size() == expr->args.size() ? expr : WithArgs(*expr, std::move(args));
}

// For a node whose arguments are folded.
ExprPtr SimplifyNode(const ExprPtr& expr) {
  switch (expr->kind) {
    case ExprKind::kAnd:
    case ExprKind::kOr:
      return SimplifyConnective(expr);
    case ExprKind::kNot:
      return expr->args[0]->kind == ExprKind::kNot ? expr->args[0]->args[0] : expr;
    case ExprKind::kCase:
      return SimplifyCase(expr);
    case ExprKind::kCoalesce:
      return SimplifyCoalesce(expr);
    case ExprKind::kCall:
      if (IsScalar(*expr) && expr->function->is_strict() &&
          std::any_of(expr->args.begin(), expr->args.end(), IsConstantNull)) {
        return MakeNull(expr->type);
      }
      return expr;
    default:
      return expr;
  }
}

// Null if it is not constant, or fails.
ExprPtr TryEvaluate(PlanContext& context, const ExprPtr& expr) {
  if (expr->kind == ExprKind::kConstant) return expr;
  if (expr->Has(kVaries) || !IsScalar(*expr)) return nullptr;
  if (expr->kind == ExprKind::kRelabel && expr->args[0]->kind == ExprKind::kConstant) {
    return Retyped(expr->args[0], expr->type);
  }
  StatusOr<Value> value = Evaluate(context.session(), expr);
  return value.ok() ? MakeConstant(expr->type, *std::move(value)) : nullptr;
}

// True for a body that only compares its variables: nothing in it shields or catches an error.
bool IsPlainBody(const Expr& body) {
  switch (body.kind) {
    case ExprKind::kConstant:
    case ExprKind::kVariable:
    case ExprKind::kCall:
    case ExprKind::kAnd:
    case ExprKind::kOr:
    case ExprKind::kNot:
    case ExprKind::kIsNull:
    case ExprKind::kIn:
    case ExprKind::kRelabel:
      return std::all_of(body.args.begin(), body.args.end(),
                         [](const ExprPtr& arg) { return IsPlainBody(*arg); });
    default:
      return false;
  }
}

ExprPtr OpenLet(const ExprPtr& let) {
  if (let->Has(Expr::kIsVolatile | Expr::kHasSubqueries) || !IsPlainBody(*let->args.back())) {
    return nullptr;
  }
  const ExprList values(let->args.begin(), let->args.end() - 1);
  for (const ExprPtr& value : values) {
    if (SizeOf(*value, kMaxInlinedSize) == kMaxInlinedSize) return nullptr;
  }
  return Substitute(let->args.back(), values);
}

// a = x OR a = y, as a IN (x, y).
ExprPtr AsInList(const ExprList& arms) {
  ExprList args;
  for (const ExprPtr& arm : arms) {
    const std::optional<Comparison> equality = AsComparison(*arm);
    if (!equality || equality->op != KeyComparison::kEqual || arm->function != arms[0]->function ||
        equality->left->type.oid != equality->right->type.oid || arm->Has(Expr::kIsVolatile) ||
        equality->right->Has(Expr::kHasColumns | Expr::kCanFail) ||
        !SameExpr(*equality->left, *arms[0]->args[0])) {
      return nullptr;
    }
    if (args.empty()) args.push_back(equality->left);
    args.push_back(equality->right);
  }
  Expr in;
  in.kind = ExprKind::kIn;
  in.type = kBoolType;
  in.function = arms[0]->function;
  in.args = std::move(args);
  return Finish(std::move(in));
}

// (a AND b) OR (a AND c), as a AND (b OR c).
ExprPtr FactorOr(const ExprList& arms) {
  if (arms.size() > kMaxFactoredArms) return MakeOr(arms);
  std::vector<ExprList> terms(arms.size());
  for (size_t i = 0; i < arms.size(); ++i) SplitConjuncts(arms[i], terms[i]);
  ExprList common;
  for (const ExprPtr& term : terms[0]) {
    if (term->Has(Expr::kIsVolatile) || FailsByRow(*term)) continue;
    const auto has_term = [&](const ExprList& arm) { return ContainsExpr(arm, *term); };
    if (std::all_of(terms.begin() + 1, terms.end(), has_term)) common.push_back(term);
  }
  if (common.empty()) return MakeOr(arms);
  ExprList rest;
  for (ExprList& arm : terms) {
    std::erase_if(arm, [&](const ExprPtr& term) { return ContainsExpr(common, *term); });
    if (arm.empty()) return MakeAnd(std::move(common));
    rest.push_back(MakeAnd(std::move(arm)));
  }
  common.push_back(MakeOr(std::move(rest)));
  return MakeAnd(std::move(common));
}

ExprPtr NormalizeCondition(PlanContext& context, const ExprPtr& condition) {
  if (IsConstantNull(condition)) return MakeBool(false);
  if (condition->kind == ExprKind::kLet) {
    const ExprPtr opened = OpenLet(condition);
    return opened == nullptr ? condition : NormalizeCondition(context, Fold(context, opened));
  }
  if (condition->kind != ExprKind::kAnd && condition->kind != ExprKind::kOr) return condition;
  ExprList args;
  for (const ExprPtr& arg : condition->args) args.push_back(NormalizeCondition(context, arg));
  ExprPtr result = condition->kind == ExprKind::kAnd ? MakeAnd(args) : MakeOr(args);
  result = SimplifyNode(result);
  if (result->kind != ExprKind::kOr) return result;
  ExprPtr list = AsInList(result->args);
  return list != nullptr ? list : FactorOr(result->args);
}

}  // namespace

ExprPtr Fold(PlanContext& context, const ExprPtr& expr) {
  if (ExprPtr constant = TryEvaluate(context, expr)) return constant;
  // Constant throughout, so it has just failed.
  if (expr->args.empty() || (!expr->Has(kVaries) && IsScalar(*expr))) return expr;
  ExprList args = expr->args;
  for (size_t i = 0; i < args.size() - (expr->has_body() ? 1 : 0); ++i) {
    args[i] = Fold(context, args[i]);
  }
  const ExprPtr simple = SimplifyNode(args == expr->args ? expr : WithArgs(*expr, std::move(args)));
  const ExprPtr constant = TryEvaluate(context, simple);
  return constant != nullptr ? constant : simple;
}

ExprList NormalizeConditions(PlanContext& context, const ExprList& conditions) {
  ExprList terms;
  for (const ExprPtr& condition : conditions) {
    SplitConjuncts(NormalizeCondition(context, Fold(context, condition)), terms);
  }
  std::erase_if(terms, [](const ExprPtr& term) { return IsConstantTrue(*term); });
  return terms;
}

}  // namespace tenon
