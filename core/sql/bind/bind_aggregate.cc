// Calls of aggregates and window functions.
#include <algorithm>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/registry.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/overload.h"

namespace tenon::binding {
namespace {

// What the columns inside a call say about it.
struct Contents {
  int level = 0;  // The innermost that has a column in it.
  int aggregate_level = 0;
  bool has_window = false;
  bool has_set_function = false;
};

Contents Inspect(const Scope& scope, AggregateCall call) {
  Contents contents;
  call.VisitExprs([&](ExprPtr& expr) {
    ForEachColumn(*expr, [&](const Expr& column) {
      const ColumnInfo info = scope.context.InfoOf(column.index);
      contents.level = std::max(contents.level, info.level);
      if (info.role == ColumnRole::kAggregate) {
        contents.aggregate_level = std::max(contents.aggregate_level, info.level);
      }
      contents.has_window |= info.role == ColumnRole::kWindow;
      contents.has_set_function |= info.role == ColumnRole::kSetFunction;
    });
  });
  return contents;
}

bool SameCall(const AggregateCall& a, const AggregateCall& b) {
  const bool same_filter = a.filter == nullptr || b.filter == nullptr
                               ? a.filter == b.filter
                               : SameExpr(*a.filter, *b.filter);
  return SameExpr(*a.call, *b.call) && a.distinct == b.distinct && same_filter &&
         SameSortKeys(a.order, b.order);
}

Status SetFunctionInside() {
  return SqlError(
      sqlstate::kFeatureNotSupported,
      "aggregate and window function calls cannot contain set-returning function calls");
}

// An aggregate belongs to the innermost query whose columns it reads.
StatusOr<ExprPtr> Register(Scope& scope, AggregateCall call, const ExprList& direct = {}) {
  const Contents contents = Inspect(scope, call);
  Scope* owner = &scope;
  while (contents.level != 0 && owner->level > contents.level && owner->parent != nullptr) {
    owner = owner->parent;
  }
  if (contents.aggregate_level == owner->level) {
    return SqlError(sqlstate::kGroupingError, "aggregate function calls cannot be nested");
  }
  if (contents.has_window) {
    return SqlError(sqlstate::kGroupingError,
                    "aggregate function calls cannot contain window function calls");
  }
  if (contents.has_set_function) return SetFunctionInside();
  if (owner->clause > Clause::kWindowDefinition) {
    return SqlError(sqlstate::kGroupingError, "aggregate functions are not allowed in ",
                    ClauseName(owner->clause));
  }
  owner->direct_arguments.insert(owner->direct_arguments.end(), direct.begin(), direct.end());
  for (const AggregateCall& other : owner->aggregates) {
    if (SameCall(other, call) && !call.call->Has(Expr::kIsVolatile))
      return MakeColumn(other.result);
  }
  call.result = owner->NewColumn(call.call->type, ColumnRole::kAggregate);
  owner->aggregates.push_back(call);
  return MakeColumn(call.result);
}

StatusOr<ExprPtr> AddWindowCall(Scope& scope, AggregateCall call, const AggregateClauses& clauses) {
  if (clauses.distinct) return NotSupported("DISTINCT in a window function");
  if (!clauses.order_by.empty())
    return NotSupported("an aggregate's ORDER BY in a window function");
  const Contents contents = Inspect(scope, call);
  if (contents.has_window) {
    return SqlError(sqlstate::kWindowingError, "window function calls cannot be nested");
  }
  if (contents.has_set_function) return SetFunctionInside();
  if (scope.clause > Clause::kDistinctOn) {
    return SqlError(sqlstate::kWindowingError, "window functions are not allowed in ",
                    ClauseName(scope.clause));
  }
  ASSIGN_OR_RETURN(const size_t window, FindWindow(scope, *clauses.over));
  std::vector<AggregateCall>& functions = scope.windows[window]->functions;
  for (const AggregateCall& other : functions) {
    if (SameCall(other, call) && !call.call->Has(Expr::kIsVolatile))
      return MakeColumn(other.result);
  }
  call.result = scope.NewColumn(call.call->type, ColumnRole::kWindow);
  functions.push_back(call);
  return MakeColumn(call.result);
}

StatusOr<ExprPtr> BindFilter(Scope& scope, const ast::Expr* filter) {
  if (filter == nullptr) return nullptr;
  ASSIGN_OR_RETURN(ExprList conjuncts, BindConjuncts(scope, Clause::kFilter, filter));
  return MakeAnd(std::move(conjuncts));
}

const Expr& WithoutImplicitCasts(const Expr& expr) {
  return expr.notation == Notation::kImplicitCast ? WithoutImplicitCasts(*expr.args[0]) : expr;
}

Status CheckDistinct(Context& context, AggregateCall& call) {
  const ExprList& args = call.call->args;
  for (const ExprPtr& arg : args) RETURN_IF_ERROR(RequireKey(context, arg, "equality"));
  for (const SortKey& key : call.order) {
    if (std::none_of(args.begin(), args.end(), [&](const ExprPtr& arg) {
          return SameExpr(WithoutImplicitCasts(*arg), *key.expr);
        })) {
      return SqlError(
                 sqlstate::kInvalidColumnReference,
                 "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
          .At(key.expr->offset);
    }
  }
  return OkStatus();
}

bool IsHypothetical(std::string_view name) {
  return name == "rank" || name == "dense_rank" || name == "percent_rank" || name == "cume_dist";
}

// Whether a row sorts before the hypothetical one, or with `or_peer` no later than it.
StatusOr<ExprPtr> Precedes(Context& context, const std::vector<SortKey>& keys,
                           const ExprList& values, bool or_peer) {
  ExprList arms;
  for (size_t i = 0; i < keys.size(); ++i) {
    const ExprPtr key_null = MakeIsNull(keys[i].expr);
    const ExprPtr value_null = MakeIsNull(values[i]);
    ASSIGN_OR_RETURN(const ExprPtr less, CallOperator(context, "<", keys[i].expr, values[i]));
    ASSIGN_OR_RETURN(const ExprPtr greater, CallOperator(context, ">", keys[i].expr, values[i]));
    arms.insert(arms.end(),
                {MakeAnd({key_null, MakeNot(value_null)}), MakeBool(keys[i].nulls_first),
                 MakeAnd({value_null, MakeNot(key_null)}), MakeBool(!keys[i].nulls_first), less,
                 MakeBool(!keys[i].descending), greater, MakeBool(keys[i].descending)});
  }
  arms.push_back(MakeBool(or_peer));
  return MakeExpr(ExprKind::kCase, kBoolType, std::move(arms));
}

// The rank of a row that is not there is a count of the rows before it.
StatusOr<ExprPtr> BindHypothetical(Scope& scope, std::string_view name, ExprList values,
                                   std::vector<SortKey> keys, const ExprPtr& filter) {
  Context& context = scope.context;
  if (values.size() != keys.size()) {
    return SqlError(sqlstate::kUndefinedFunction, "function ", name,
                    " needs as many direct arguments as ordering columns");
  }
  const ExprList direct = values;
  ExprList key_values;
  for (size_t i = 0; i < keys.size(); ++i) {
    ExprList pair{keys[i].expr, values[i]};
    RETURN_IF_ERROR(Unify(context, pair, "WITHIN GROUP").status());
    key_values.push_back(keys[i].expr = pair[0]);
    values[i] = pair[1];
  }
  ASSIGN_OR_RETURN(ExprPtr precedes, Precedes(context, keys, values, name == "cume_dist"));
  if (filter != nullptr) precedes = MakeAnd({filter, precedes});
  ASSIGN_OR_RETURN(const ExprPtr row, MakeRecord(context, key_values));
  ASSIGN_OR_RETURN(const ExprPtr count, CallFunction(context, "count", {row}));
  ASSIGN_OR_RETURN(ExprPtr before,
                   Register(scope, {count, name == "dense_rank", {}, precedes}, direct));
  const ExprPtr one = MakeConstant(kInt8Type, Value::Of(int64_t{1}));
  if (name != "percent_rank") {
    ASSIGN_OR_RETURN(before, CallOperator(context, "+", before, one));
  }
  if (name == "rank" || name == "dense_rank") return before;
  ASSIGN_OR_RETURN(ExprPtr total, Register(scope, {count, false, {}, filter}));
  ASSIGN_OR_RETURN(total, name == "cume_dist" ? CallOperator(context, "+", total, one)
                                              : CallFunction(context, "greatest", {total, one}));
  ASSIGN_OR_RETURN(total, Coerce(context, total, kFloat8Type));
  return CallOperator(context, "/", before, total);
}

StatusOr<std::vector<SortKey>> BindSortKeys(Scope& scope, std::span<const ast::SortKey> syntax) {
  std::vector<SortKey> keys;
  for (const ast::SortKey& key : syntax) {
    ASSIGN_OR_RETURN(const ExprPtr expr, Bind(scope, *key.expression));
    ASSIGN_OR_RETURN(keys.emplace_back(), MakeSortKey(scope.context, expr, key));
  }
  return keys;
}

}  // namespace

StatusOr<ExprPtr> AddAggregate(Scope& scope, const ExprPtr& call, const AggregateClauses& clauses) {
  AggregateCall bound{call, clauses.distinct};
  ASSIGN_OR_RETURN(bound.filter, BindFilter(scope, clauses.filter));
  if (clauses.over != nullptr) return AddWindowCall(scope, std::move(bound), clauses);
  ASSIGN_OR_RETURN(bound.order, BindSortKeys(scope, clauses.order_by));
  if (bound.distinct) RETURN_IF_ERROR(CheckDistinct(scope.context, bound));
  return Register(scope, std::move(bound));
}

StatusOr<ExprPtr> BindOrderedSetCall(Scope& scope, const ast::FunctionCall& call, ExprList direct) {
  Context& context = scope.context;
  const std::string& name = call.name.name;
  RETURN_IF_ERROR(CheckRoutineSchema(context, call.name));
  ASSIGN_OR_RETURN(std::vector<SortKey> keys, BindSortKeys(scope, call.order_by));
  ASSIGN_OR_RETURN(const ExprPtr filter, BindFilter(scope, call.filter));
  if (call.over != nullptr) return NotSupported(Cat("OVER for the ordered-set aggregate ", name));
  if (IsHypothetical(name)) return BindHypothetical(scope, name, std::move(direct), keys, filter);
  ExprList args = direct;
  for (const SortKey& key : keys) args.push_back(key.expr);
  ASSIGN_OR_RETURN(const ExprPtr bound, CallFunction(context, name, args, {.offset = call.offset}));
  if (!bound->function->Has(TENON_FN_ORDERED_SET)) {
    return SqlError(sqlstate::kWrongObjectType, name,
                    " is not an ordered-set aggregate, so it cannot have WITHIN GROUP");
  }
  if (keys.size() != 1) {
    return SqlError(sqlstate::kUndefinedFunction, "function ", name, " takes one ordering column");
  }
  keys[0].expr = bound->args.back();
  const int level = Inspect(scope, {.call = keys[0].expr, .filter = filter}).level;
  if (level != 0 && Inspect(scope, {.call = bound}).level > level) {
    return SqlError(
        sqlstate::kGroupingError,
        "outer-level aggregate cannot contain a lower-level variable in its direct arguments");
  }
  return Register(scope, {bound, false, std::move(keys), filter}, direct);
}

StatusOr<SortKey> MakeSortKey(Context& context, const ExprPtr& expr, const ast::SortKey& syntax) {
  SortKey key;
  ASSIGN_OR_RETURN(key.expr, TextIfUntyped(context, expr));
  key.descending = syntax.direction == ast::SortDirection::kDescending;
  if (const ast::QualifiedName& name = syntax.using_operator; !name.name.empty()) {
    ASSIGN_OR_RETURN(const ExprPtr test,
                     CallOperator(context, name.name, key.expr, key.expr, name.offset));
    // The pattern operators order by bytes, as text itself does here.
    key.descending = name.name == ">" || name.name == "~>~";
    if (!key.descending && name.name != "<" && name.name != "~<~") {
      return SqlError(sqlstate::kWrongObjectType, "operator ", test->function->name,
                      " is not a valid ordering operator")
          .At(name.offset);
    }
  }
  RETURN_IF_ERROR(RequireKey(context, key.expr, "ordering"));
  key.nulls_first = syntax.nulls == ast::NullsOrder::kDefault
                        ? key.descending
                        : syntax.nulls == ast::NullsOrder::kFirst;
  return key;
}

bool SameSortKeys(std::span<const SortKey> a, std::span<const SortKey> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const SortKey& x, const SortKey& y) {
    return x.descending == y.descending && x.nulls_first == y.nulls_first &&
           SameExpr(*x.expr, *y.expr);
  });
}

}  // namespace tenon::binding
