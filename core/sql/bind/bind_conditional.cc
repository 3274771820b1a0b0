// CASE, COALESCE, NULLIF, GREATEST and LEAST.
#include <utility>

#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/overload.h"

namespace tenon::binding {
namespace {

Status SetFunctionIn(std::string_view construct) {
  return SqlError(sqlstate::kFeatureNotSupported, "set-returning functions are not allowed in ",
                  construct)
      .Hint("You might be able to move the set-returning function into a LATERAL FROM item.");
}

// A simple CASE whose operand is evaluated once. Results are evaluated only where they are chosen.
ExprPtr ShareOperand(Context& context, const ExprPtr& choice, const ExprPtr& operand) {
  constexpr size_t kMaxLazyParts = 64;
  if (choice->args.size() >= kMaxLazyParts) return Share(context, choice, {operand});
  ExprList parts{operand};
  std::string spelling = "CASE $0";
  for (size_t i = 0; i < choice->args.size(); ++i) {
    const bool is_last = i + 1 == choice->args.size();
    const bool is_test = !is_last && i % 2 == 0;
    Append(spelling, is_last ? " ELSE $" : is_test ? " WHEN $" : " THEN $", parts.size());
    parts.push_back(is_test ? choice->args[i]->args[1] : choice->args[i]);
  }
  return Share(context, choice, std::move(parts), spelling + " END", ~uint64_t{1});
}

StatusOr<ExprPtr> NullIf(Context& context, const ExprList& args, int offset) {
  ASSIGN_OR_RETURN(const ExprPtr equal, CallOperator(context, "=", args[0], args[1], offset));
  if (equal->type.oid != TENON_OID_BOOL) {
    return SqlError(sqlstate::kDatatypeMismatch, "NULLIF requires = operator to yield boolean");
  }
  const ExprPtr& value = equal->args[0];
  return Share(context,
               MakeExpr(ExprKind::kCase, value->type, {equal, MakeNull(value->type), value}),
               equal->args, "NULLIF($0, $1)");
}

}  // namespace

StatusOr<ExprPtr> BindCase(Scope& scope, const ast::Case& choice) {
  Context& context = scope.context;
  const int set_function_uses = scope.set_function_uses;
  const Override<bool> hiding(context.may_hide_literals,
                              context.may_hide_literals && choice.operand == nullptr);
  ExprPtr operand;
  if (choice.operand != nullptr) {
    ASSIGN_OR_RETURN(operand, Bind(scope, *choice.operand));
    ASSIGN_OR_RETURN(operand, TextIfUntyped(context, operand));
  }
  ExprList tests;
  ExprList results{MakeNull(kUnknownType)};  // ELSE has the first say in the result's type.
  for (size_t i = 0; i < choice.conditions.size(); ++i) {
    const ast::Expr& condition = *choice.conditions[i];
    if (operand == nullptr) {
      ASSIGN_OR_RETURN(tests.emplace_back(), BindCondition(scope, condition, "CASE/WHEN"));
    } else {
      ASSIGN_OR_RETURN(const ExprPtr value, Bind(scope, condition));
      ASSIGN_OR_RETURN(tests.emplace_back(),
                       Compare(context, "=", operand, value, condition.offset));
    }
    ASSIGN_OR_RETURN(results.emplace_back(), Bind(scope, *choice.results[i]));
  }
  if (choice.otherwise != nullptr) {
    ASSIGN_OR_RETURN(results[0], Bind(scope, *choice.otherwise));
  }
  if (scope.set_function_uses != set_function_uses) return SetFunctionIn("CASE");
  ASSIGN_OR_RETURN(const TypeRef type, Unify(context, results, "CASE"));
  ExprList args;
  for (size_t i = 0; i < tests.size(); ++i) args.insert(args.end(), {tests[i], results[i + 1]});
  args.push_back(results[0]);
  const ExprPtr bound = MakeExpr(ExprKind::kCase, type, std::move(args));
  if (operand == nullptr || tests.size() == 1 || CanRepeat(operand)) return bound;
  return ShareOperand(context, bound, operand);
}

StatusOr<ExprPtr> BindConditional(Scope& scope, const ast::Conditional& conditional) {
  using Form = ast::Conditional::Form;
  Context& context = scope.context;
  const int set_function_uses = scope.set_function_uses;
  ASSIGN_OR_RETURN(ExprList args, BindEach(scope, conditional.arguments));
  if (conditional.form == Form::kNullIf) return NullIf(context, args, conditional.offset);
  if (conditional.form == Form::kCoalesce) {
    if (scope.set_function_uses != set_function_uses) return SetFunctionIn("COALESCE");
    ASSIGN_OR_RETURN(const TypeRef type, Unify(context, args, "COALESCE"));
    return MakeExpr(ExprKind::kCoalesce, type, std::move(args));
  }
  const bool is_greatest = conditional.form == Form::kGreatest;
  ASSIGN_OR_RETURN(const TypeRef type, Unify(context, args, is_greatest ? "GREATEST" : "LEAST"));
  RETURN_IF_ERROR(RequireKey(context, args[0], "ordering"));
  if (args.size() == 1) return args[0];
  ASSIGN_OR_RETURN(const ExprPtr call,
                   CallFunction(context, is_greatest ? "greatest" : "least", std::move(args)));
  return MakeCall(*call->function, type, call->args);
}

}  // namespace tenon::binding
