// The dispatch over kinds of expression, and the simplest of them.
#include <charconv>
#include <limits>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/plugin_use.h"
#include "core/runtime/type_operations.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/parse/parser.h"

namespace tenon::binding {
namespace {

StatusOr<ExprPtr> BindNumber(Context& context, const ast::Literal& literal) {
  const std::string& text = literal.text;
  Expr constant{.offset = context.origin.is_statement ? literal.offset : -1};
  int64_t number = 0;
  // The most negative integers have a narrower type than their tokens alone would.
  bool sign_decides_type = false;
  if (literal.form == ast::Literal::Form::kInteger &&
      std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc()) {
    const bool fits_int4 = std::in_range<int32_t>(number);
    constant.type = fits_int4 ? kInt4Type : kInt8Type;
    constant.value = fits_int4 ? Value::Of(static_cast<int32_t>(number)) : Value::Of(number);
    sign_decides_type = number == INT32_MIN || number == INT64_MIN;
  } else {
    ASSIGN_OR_RETURN(constant.type, context.BuiltInType("numeric"));
    ASSIGN_OR_RETURN(constant.value, ParseValue(context.session, constant.type, text));
  }
  if (!sign_decides_type) context.NoteLiteral(literal.offset, literal.token_offset, text[0] == '-');
  return Finish(std::move(constant));
}

StatusOr<ExprPtr> BindLiteral(Context& context, const ast::Literal& literal) {
  using Form = ast::Literal::Form;
  switch (literal.form) {
    case Form::kNull:
      return MakeNull(kUnknownType);
    case Form::kBoolean:
      return MakeBool(literal.text == "true");
    case Form::kString:
      context.NoteLiteral(literal.offset, literal.token_offset, /*negated=*/false);
      return Finish({.type = kUnknownType,
                     .offset = context.origin.is_statement || context.origin.view != nullptr
                                   ? literal.token_offset
                                   : -1,
                     .value = Value::FromRaw(literal.text)});
    default:
      return BindNumber(context, literal);
  }
}

StatusOr<ExprPtr> BindLogical(Scope& scope, const ast::Logical& logical) {
  using Form = ast::Logical::Form;
  const char* word = logical.form == Form::kAnd ? "AND" : logical.form == Form::kOr ? "OR" : "NOT";
  ExprList operands;
  for (const ast::Expr* operand : logical.operands) {
    ASSIGN_OR_RETURN(operands.emplace_back(), BindCondition(scope, *operand, word));
  }
  if (logical.form == Form::kNot) return MakeNot(operands[0]);
  return logical.form == Form::kAnd ? MakeAnd(std::move(operands)) : MakeOr(std::move(operands));
}

StatusOr<ExprPtr> BindCollate(Scope& scope, const ast::Collate& collate) {
  ASSIGN_OR_RETURN(ExprPtr operand, Bind(scope, *collate.operand));
  RETURN_IF_ERROR(CheckCollation(scope.context.session, collate.collation, operand->type));
  return operand;
}

StatusOr<ExprPtr> BindRow(Scope& scope, const ast::Row& row) {
  ASSIGN_OR_RETURN(ExprList fields, BindRowFields(scope, row.fields));
  return MakeRecord(scope.context, std::move(fields));
}

StatusOr<ExprPtr> BindName(Scope& scope, const ast::ColumnRef& reference) {
  if (scope.clause == Clause::kDefault || scope.clause == Clause::kPartitionBound) {
    return SqlError(sqlstate::kFeatureNotSupported, "cannot use column reference in ",
                    ClauseName(scope.clause));
  }
  return BindColumnRef(scope, reference);
}

Status MisplacedDefault() {
  return SqlError(sqlstate::kSyntaxError, "DEFAULT is not allowed in this context");
}

StatusOr<ExprPtr> Dispatch(Scope& scope, const ast::Expr& expr) {
  using Kind = ast::ExprKind;
  switch (expr.kind) {
    case Kind::kLiteral:
      return BindLiteral(scope.context, expr.As<ast::Literal>());
    case Kind::kParameter:
      return scope.context.ReferenceParameter(expr.As<ast::Parameter>().number, expr.offset);
    case Kind::kColumnRef:
      return BindName(scope, expr.As<ast::ColumnRef>());
    case Kind::kIndirection:
      return BindIndirection(scope, *expr.As<ast::Indirection>().base,
                             expr.As<ast::Indirection>().selectors);
    case Kind::kDefault:
      return MisplacedDefault();
    case Kind::kCast:
      return BindCast(scope, expr.As<ast::Cast>());
    case Kind::kCollate:
      return BindCollate(scope, expr.As<ast::Collate>());
    case Kind::kOperator:
      return BindOperator(scope, expr.As<ast::Operator>());
    case Kind::kLogical:
      return BindLogical(scope, expr.As<ast::Logical>());
    case Kind::kTest:
      return BindTest(scope, expr.As<ast::Test>());
    case Kind::kDistinct:
      return BindDistinct(scope, expr.As<ast::Distinct>());
    case Kind::kBetween:
      return BindBetween(scope, expr.As<ast::Between>());
    case Kind::kInList:
      return BindInList(scope, expr.As<ast::InList>());
    case Kind::kQuantified:
      return BindQuantified(scope, expr.As<ast::Quantified>());
    case Kind::kSubquery:
      return BindSubquery(scope, expr.As<ast::Subquery>());
    case Kind::kCase:
      return BindCase(scope, expr.As<ast::Case>());
    case Kind::kConditional:
      return BindConditional(scope, expr.As<ast::Conditional>());
    case Kind::kFunctionCall:
      return BindCall(scope, expr.As<ast::FunctionCall>());
    case Kind::kArray:
      return BindArray(scope, expr.As<ast::Array>());
    case Kind::kRow:
      return BindRow(scope, expr.As<ast::Row>());
    default:
      return BindJsonExpression(scope, expr);
  }
}

Status ExpandRecord(Scope& scope, const ast::Indirection& star, std::vector<ScopeColumn>& out) {
  Context& context = scope.context;
  const std::span<const ast::Selector> selectors(star.selectors);
  ASSIGN_OR_RETURN(const ExprPtr record,
                   BindIndirection(scope, *star.base, selectors.first(selectors.size() - 1)));
  const Type& type = context.TypeOf(context.BaseOf(record->type.oid));
  if (type.kind != TypeKind::kRecord) {
    return SqlError(sqlstate::kWrongObjectType, "type ", context.TypeName(type.oid),
                    " is not composite")
        .At(star.offset);
  }
  for (size_t i = 0; i < type.fields.size(); ++i) {
    if (!type.fields[i].dropped) out.push_back({type.fields[i].name, FieldOf(context, record, i)});
  }
  return OkStatus();
}

}  // namespace

StatusOr<ExprPtr> Bind(Scope& scope, const ast::Expr& expr) {
  const Context::Nesting nesting(scope.context);
  RETURN_IF_ERROR(nesting.Check());
  return At(expr.offset, Dispatch(scope, expr));
}

StatusOr<ExprPtr> BindIn(Scope& scope, Clause clause, const ast::Expr& expr) {
  Context& context = scope.context;
  // Elsewhere an expression may have to match another, as one in GROUP BY does.
  const bool only_supplies_values =
      clause == Clause::kWhere || clause == Clause::kJoinCondition || clause == Clause::kValues ||
      clause == Clause::kSingleRowValues || clause == Clause::kUpdateSource;
  const Override<Clause> in_clause(scope.clause, clause);
  const Override<bool> hiding(context.may_hide_literals,
                              only_supplies_values && context.hides_literals());
  return Bind(scope, expr);
}

StatusOr<ExprList> BindEach(Scope& scope, const ast::ExprList& exprs) {
  ExprList bound;
  bound.reserve(exprs.size());
  for (const ast::Expr* expr : exprs) {
    ASSIGN_OR_RETURN(bound.emplace_back(), Bind(scope, *expr));
  }
  return bound;
}

StatusOr<ExprPtr> BindCondition(Scope& scope, const ast::Expr& expr, std::string_view construct) {
  const int set_function_uses = scope.set_function_uses;
  ASSIGN_OR_RETURN(const ExprPtr condition, Bind(scope, expr));
  if (scope.set_function_uses != set_function_uses) {
    return SqlError(sqlstate::kDatatypeMismatch, "argument of ", construct,
                    " must not return a set")
        .At(expr.offset);
  }
  return At(expr.offset, RequireType(scope.context, condition, kBoolType, construct));
}

StatusOr<ExprList> BindConjuncts(Scope& scope, Clause clause, const ast::Expr* expr) {
  ExprList conjuncts;
  if (expr == nullptr) return conjuncts;
  ASSIGN_OR_RETURN(ExprPtr condition, BindIn(scope, clause, *expr));
  ASSIGN_OR_RETURN(condition, At(expr->offset, RequireType(scope.context, condition, kBoolType,
                                                           ClauseName(clause))));
  SplitConjuncts(condition, conjuncts);
  return conjuncts;
}

bool Expands(const ast::Expr& expr) {
  if (const auto* reference = expr.TryAs<ast::ColumnRef>()) return reference->star;
  const auto* indirection = expr.TryAs<ast::Indirection>();
  return indirection != nullptr && indirection->selectors.back().form == ast::Selector::Form::kStar;
}

Status BindExpanding(Scope& scope, const ast::Expr& expr, std::vector<ScopeColumn>& out) {
  if (!Expands(expr)) {
    ASSIGN_OR_RETURN(ExprPtr value, BindIn(scope, scope.clause, expr));
    out.push_back({ColumnNameOf(scope.context, expr), std::move(value)});
    return OkStatus();
  }
  if (const auto* star = expr.TryAs<ast::Indirection>()) return ExpandRecord(scope, *star, out);
  ASSIGN_OR_RETURN(const std::vector<ScopeColumn> columns,
                   ExpandStar(scope, expr.As<ast::ColumnRef>()));
  out.insert(out.end(), columns.begin(), columns.end());
  return OkStatus();
}

StatusOr<ExprList> BindRowFields(Scope& scope, const ast::ExprList& exprs) {
  std::vector<ScopeColumn> columns;
  for (const ast::Expr* expr : exprs) RETURN_IF_ERROR(BindExpanding(scope, *expr, columns));
  ExprList fields;
  fields.reserve(columns.size());
  for (ScopeColumn& column : columns) fields.push_back(std::move(column.value));
  return fields;
}

StatusOr<ExprPtr> BindStoredText(Scope& scope, const StoredExpr& stored) {
  Context& context = scope.context;
  const Override<TextOrigin> origin(context.origin, {.is_statement = false});
  // The text is canonical, so no setting changes what it means.
  const Override<int> momentary(context.momentary_constants, 0);
  RETURN_IF_ERROR(RequirePlugins(context.catalog, stored.uses));
  ASSIGN_OR_RETURN(const ParsedSql parsed, WithoutOffset(ParseExpression(stored.sql)));
  return WithoutOffset(BindIn(scope, Clause::kCheck, *parsed.expression));
}

Status CheckRoutineSchema(Context& context, const ast::QualifiedName& name) {
  if (name.schema.empty() || name.schema == "pg_catalog" || name.schema == "information_schema") {
    return OkStatus();
  }
  RETURN_IF_ERROR(context.catalog.ResolveSchema(name.schema).status());
  return SqlError(sqlstate::kUndefinedFunction, "function or operator ", name.schema, ".",
                  name.name, " does not exist");
}

}  // namespace tenon::binding
