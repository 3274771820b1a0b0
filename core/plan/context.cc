#include "core/plan/context.h"

#include <algorithm>
#include <utility>

#include "core/catalog/registry.h"
#include "core/runtime/session_context.h"
#include "core/runtime/type_operations.h"
#include "core/sql/tree/program.h"

namespace tenon {

PlanContext::PlanContext(SessionContext& session, const PlanOptions& options,
                         ColumnId first_free_id)
    : session_(session), options_(options), next_column_(first_free_id), keys_(session) {}

const SettingValues& PlanContext::settings() const { return session_.settings(); }

std::optional<Value> PlanContext::Peek(const ExprPtr& expr) {
  if (expr->kind == ExprKind::kConstant) return expr->value;
  if (expr->Has(Expr::kHasColumns | Expr::kHasVariables | Expr::kHasSubqueries |
                Expr::kIsVolatile)) {
    return std::nullopt;
  }
  const std::span<const Value> hints = options_.parameters;
  if (expr->kind == ExprKind::kParameter) {
    return expr->index < hints.size() ? std::optional(hints[expr->index]) : std::nullopt;
  }
  if (expr->kind == ExprKind::kRelabel) return Peek(expr->args[0]);
  const auto [known, is_new] = peeked_.try_emplace(expr);
  if (!is_new) return known->second;
  const ExprPtr closed = Rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    if (!part->Has(Expr::kHasParameters)) return part;
    if (part->kind != ExprKind::kParameter) return nullptr;
    return part->index < hints.size() ? MakeConstant(part->type, hints[part->index]) : part;
  });
  if (closed->Has(Expr::kHasParameters)) return std::nullopt;
  StatusOr<Value> value = Evaluate(session_, closed);
  if (value.ok()) known->second = *std::move(value);
  return known->second;
}

std::optional<Value> PlanContext::Certain(const ExprPtr& expr) {
  if (expr->Has(Expr::kIsStable)) return std::nullopt;
  if (!options_.may_guard && !IsGuarded(*expr)) return std::nullopt;
  return Peek(expr);
}

bool PlanContext::IsGuarded(const Expr& expr) const {
  if (expr.kind == ExprKind::kParameter) return guarded_parameters.contains(expr.index);
  return std::all_of(expr.args.begin(), expr.args.end(),
                     [&](const ExprPtr& arg) { return IsGuarded(*arg); });
}

void PlanContext::Guard(const Expr& expr) {
  if (!expr.Has(Expr::kHasParameters)) return;
  if (expr.kind == ExprKind::kParameter) guarded_parameters.insert(expr.index);
  for (const ExprPtr& arg : expr.args) Guard(*arg);
}

bool PlanContext::AppendKeys(TypeRef type, const Value& value, bool elements,
                             std::vector<std::string>& keys) {
  return keys_.Append(type, Constant(type.width, value), elements, keys).ok();
}

const std::string& PlanContext::KeyFamily(Oid type) {
  const auto [entry, is_new] = families_.try_emplace(type);
  if (is_new) {
    KeyTraits traits = KeyTraitsOf(session_, type);
    if (traits.has_key) entry->second = std::move(traits.family);
  }
  return entry->second;
}

bool PlanContext::HaveComparableKeys(TypeRef a, TypeRef b) {
  const std::string& family = KeyFamily(a.oid);
  return !family.empty() && family == KeyFamily(b.oid);
}

ExprPtr PlanContext::StripCasts(ExprPtr expr) {
  while (expr->args.size() == 1) {
    const TypeRef from = expr->args[0]->type;
    const bool widens = expr->kind == ExprKind::kCall &&
                        expr->function->cast_context == CastContext::kImplicit &&
                        from.width != kVariableWidth && from.width < expr->type.width;
    if (!widens && expr->kind != ExprKind::kRelabel) break;
    if (from.oid != expr->type.oid && !HaveComparableKeys(from, expr->type)) break;
    expr = expr->args[0];
  }
  return expr;
}

ExprPtr PlanContext::MakeComparison(std::string_view name, ExprPtr left, ExprPtr right) {
  for (const Function* function : session_.registry().FindFunctions(name)) {
    if (function->comparison != KeyComparison::kNone &&
        function->parameters[0].type == left->type.oid &&
        function->parameters[1].type == right->type.oid) {
      return MakeCall(*function, kBoolType, {std::move(left), std::move(right)});
    }
  }
  return nullptr;
}

void PlanContext::Fail(Status error) {
  if (status_.ok()) status_ = std::move(error);
}

bool PlanContext::Poll() {
  Fail(session_.CheckInterrupt());
  return status_.ok();
}

}  // namespace tenon
