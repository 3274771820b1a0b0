// Calls by name: of functions of every kind, of casts and of fields.
#include <algorithm>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/registry.h"
#include "core/sql/bind/absent_features.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/function_aliases.h"
#include "core/sql/bind/overload.h"

namespace tenon::binding {
namespace {

bool AllowsSetFunctions(Clause clause) {
  return clause == Clause::kSelectList || clause == Clause::kOrderBy ||
         clause == Clause::kDistinctOn || clause == Clause::kGroupBy ||
         clause == Clause::kWindowDefinition || clause == Clause::kSingleRowValues;
}

// How deeply set-returning calls are nested in `call`'s arguments.
int NestingIn(const Scope& scope, const Expr& call) {
  int nesting = 0;
  ForEachColumn(call, [&](const Expr& column) {
    for (const PendingSetFunction& inner : scope.set_functions) {
      for (const ColumnRef& result : inner.source.results) {
        if (result.id == column.index) nesting = std::max(nesting, inner.nesting + 1);
      }
    }
  });
  return nesting;
}

StatusOr<ExprPtr> AddSetFunction(Scope& scope, const ExprPtr& call) {
  if (!AllowsSetFunctions(scope.clause)) {
    return SqlError(sqlstate::kFeatureNotSupported, "set-returning functions are not allowed in ",
                    ClauseName(scope.clause));
  }
  ++scope.set_function_uses;
  std::vector<PendingSetFunction>& pending = scope.set_functions;
  auto same = std::find_if(pending.begin(), pending.end(), [&](const PendingSetFunction& other) {
    return SameExpr(*other.source.call, *call);
  });
  if (same == pending.end()) {
    same = pending.insert(
        same, {ExpansionOf(scope, call, ColumnRole::kSetFunction), NestingIn(scope, *call)});
  }
  ExprList results;
  for (const ColumnRef& result : same->source.results) results.push_back(MakeColumn(result));
  if (results.size() == 1) return results[0];
  // Beside a longer set its columns are padded, and the record is NULL.
  ExprList padded;
  for (const ExprPtr& result : results) padded.push_back(MakeIsNull(result));
  return MakeExpr(ExprKind::kCase, call->type,
                  {MakeAnd(std::move(padded)), MakeNull(call->type),
                   MakeExpr(ExprKind::kRecord, call->type, std::move(results))});
}

// `name(arg)` as a field or as a cast, where no function fits it exactly. Null if it is neither.
StatusOr<ExprPtr> OtherMeaning(Context& context, const ast::QualifiedName& name,
                               const ExprPtr& arg) {
  const Registry& registry = context.catalog.registry();
  for (const Function* function : registry.FindFunctions(name.name)) {
    if (function->parameters.size() == 1 && function->parameters[0].type == arg->type.oid) {
      return nullptr;
    }
  }
  ASSIGN_OR_RETURN(const Ref<Type> type, context.catalog.LookUpType(name.schema, name.name));
  const bool names_cast = type != nullptr && type->kind != TypeKind::kRecord &&
                          type->kind != TypeKind::kPseudo && !context.IsRecord(arg->type.oid) &&
                          CanCoerce(context, arg->type.oid, type->oid, CastContext::kExplicit);
  if (names_cast) {
    if (type->schema != kPgCatalogSchema) context.UseObject({type->oid});
    return Coerce(context, arg, type->ref(), CastContext::kExplicit);
  }
  if (!name.schema.empty() || !registry.FindFunctions(name.name).empty()) return nullptr;
  return FindField(context, arg, name.name);
}

bool IsPlain(const ast::FunctionCall& call) {
  return !call.star && !call.distinct && call.order_by.empty() && call.filter == nullptr &&
         call.over == nullptr;
}

Status CheckDecorations(const ast::FunctionCall& syntax, const Function& function) {
  const auto wrong = [&](const auto&... text) {
    return SqlError(sqlstate::kWrongObjectType, text...);
  };
  switch (function.kind) {
    case FunctionKind::kAggregate:
      if (function.Has(TENON_FN_ORDERED_SET)) {
        return wrong("WITHIN GROUP is required for ordered-set aggregate ", function.name);
      }
      if (syntax.arguments.empty() && !syntax.star) {
        return wrong(function.name, "(*) must be used to call a parameterless aggregate function");
      }
      if (!syntax.argument_names.empty()) return NotSupported("a named argument of an aggregate");
      return OkStatus();
    case FunctionKind::kWindow:
      if (syntax.over == nullptr) {
        return wrong("window function ", function.name, " requires an OVER clause");
      }
      if (syntax.filter != nullptr)
        return NotSupported("FILTER for a non-aggregate window function");
      return OkStatus();
    default:
      if (IsPlain(syntax)) return OkStatus();
      return wrong(function.name, " is not a window function nor an aggregate function");
  }
}

ExprPtr Spelled(const ExprPtr& call, const std::string& spelling) {
  if (spelling.empty()) return call;
  Expr copy = *call;
  copy.spelling = spelling;
  return Finish(std::move(copy));
}

StatusOr<ExprPtr> BindAnyCall(Scope& scope, const ast::FunctionCall& syntax, bool in_from) {
  Context& context = scope.context;
  ASSIGN_OR_RETURN(ExprList args, BindEach(scope, syntax.arguments));
  if (syntax.within_group) return BindOrderedSetCall(scope, syntax, std::move(args));
  const bool has_plain_arguments =
      IsPlain(syntax) && !syntax.variadic && syntax.argument_names.empty();
  const bool may_be_other = args.size() == 1 && has_plain_arguments;
  if (may_be_other) {
    ASSIGN_OR_RETURN(const ExprPtr other, OtherMeaning(context, syntax.name, args[0]));
    if (other != nullptr) return other;
  }
  RETURN_IF_ERROR(CheckRoutineSchema(context, syntax.name));
  StatusOr<ExprPtr> call = CallFunction(context, syntax.name.name, args,
                                        {syntax.argument_names, syntax.variadic, syntax.offset});
  if (!call.ok()) {
    const ExprPtr field = may_be_other ? FindField(context, args[0], syntax.name.name) : nullptr;
    if (field != nullptr) return field;
    if (!context.catalog.registry().FindFunctions(syntax.name.name).empty()) return call;
    RETURN_IF_ERROR(RefuseAbsentFunction(syntax.name.name));
    if (!has_plain_arguments) return call;
    ASSIGN_OR_RETURN(const ExprPtr aliased,
                     CallAlias(context, syntax.name.name, std::move(args), syntax.offset));
    return aliased != nullptr ? aliased : call;
  }
  const Function& function = *(*call)->function;
  RETURN_IF_ERROR(CheckDecorations(syntax, function));
  if (function.kind == FunctionKind::kScalar) return Spelled(*call, syntax.spelling);
  if (function.kind == FunctionKind::kTable) return in_from ? call : AddSetFunction(scope, *call);
  return AddAggregate(
      scope, *call, {syntax.distinct, syntax.order_by, syntax.filter, syntax.over, syntax.offset});
}

}  // namespace

StatusOr<ExprPtr> BindCall(Scope& scope, const ast::FunctionCall& call) {
  return BindAnyCall(scope, call, /*in_from=*/false);
}

StatusOr<ExprPtr> BindCallInFrom(Scope& scope, const ast::FunctionCall& call) {
  return At(call.offset, BindAnyCall(scope, call, /*in_from=*/true));
}

StatusOr<ExprPtr> CallAsField(Scope& scope, const std::string& name, const ExprPtr& value,
                              int offset) {
  const StatusOr<ExprPtr> call = CallFunction(scope.context, name, {value}, {.offset = offset});
  if (!call.ok()) return OtherMeaning(scope.context, {.name = name}, value);
  switch ((*call)->function->kind) {
    case FunctionKind::kScalar:
      return call;
    case FunctionKind::kTable:
      return AddSetFunction(scope, *call);
    case FunctionKind::kAggregate:
      return AddAggregate(scope, *call, {.offset = offset});
    default:
      return nullptr;
  }
}

ExpandNode::Source ExpansionOf(Scope& scope, const ExprPtr& call, ColumnRole role) {
  ExpandNode::Source source{call};
  if (call->kind == ExprKind::kCall && call->function->result_columns.size() > 1) {
    for (const Field& field : scope.context.TypeOf(call).fields) {
      source.results.push_back(scope.NewColumn(field.type, role));
    }
  } else {
    source.results = {scope.NewColumn(call->type, role)};
  }
  return source;
}

}  // namespace tenon::binding
