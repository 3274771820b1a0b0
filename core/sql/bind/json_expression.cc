// The constructors of SQL/JSON, and IS JSON.
#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/sql/bind/json_common.h"
#include "core/sql/bind/overload.h"
#include "core/sql/bind/query.h"

namespace tenon::binding {
namespace {

using Returning = std::optional<ast::JsonReturning>;

// Whether the JSON of such a value can depend on settings.
bool EncodesStably(Context& context, const ExprPtr& value) {
  const Type& type = context.TypeOf(context.BaseOf(value->type.oid));
  return type.behavior == nullptr || type.kind != TypeKind::kBase ||
         (type.behavior->io_flags & TENON_FN_STABLE) != 0;
}

// The type of a constructor's result: as declared, or else jsonb if some value is, or else json.
StatusOr<TypeRef> ResultType(Context& context, const Returning& returning, const ExprList& values) {
  if (returning) return ResolveJsonOutput(context, returning->type, returning->format, true);
  const bool binary = std::any_of(values.begin(), values.end(), [](const ExprPtr& value) {
    return value->type.oid == kJsonbType.oid;
  });
  return binary ? kJsonbType : kJsonType;
}

std::string_view FlavorOf(TypeRef type) { return type.oid == kJsonbType.oid ? "jsonb" : "json"; }

StatusOr<ExprPtr> ToResultType(Context& context, const ExprPtr& json, TypeRef type) {
  if (type.oid != TENON_OID_BYTEA) return Coerce(context, json, type, CastContext::kAssignment);
  ASSIGN_OR_RETURN(const ExprPtr text, Coerce(context, json, kTextType, CastContext::kAssignment));
  return CallFunction(context, "convert_to",
                      {text, MakeConstant(kNameType, Value::FromRaw("UTF8"))});
}

// Calls the step that builds a `shape` from `options` and `values`.
StatusOr<ExprPtr> Construct(Context& context, std::string_view shape, ExprList options,
                            const ExprList& values, TypeRef type) {
  const bool stable = std::any_of(values.begin(), values.end(), [&](const ExprPtr& value) {
    return EncodesStably(context, value);
  });
  options.insert(options.end(), values.begin(), values.end());
  ASSIGN_OR_RETURN(
      const ExprPtr json,
      CallFunction(context, Cat("sqljson_", FlavorOf(type), '_', shape, stable ? "_stable" : ""),
                   std::move(options)));
  return ToResultType(context, json, type);
}

StatusOr<ExprPtr> BindObject(Scope& scope, const ast::JsonObject& object) {
  Context& context = scope.context;
  Spelled spelled("JSON_OBJECT(");
  ExprList values;
  for (size_t i = 0; i < object.keys.size(); ++i) {
    ASSIGN_OR_RETURN(const ExprPtr key, BindJsonInput(scope, {object.keys[i]}));
    ASSIGN_OR_RETURN(const ExprPtr value, BindJsonInput(scope, object.values[i]));
    spelled.Text(i == 0 ? "" : ", ").Part(key).Text(" : ").Part(value);
    values.insert(values.end(), {key, value});
  }
  ASSIGN_OR_RETURN(const TypeRef type, ResultType(context, object.returning, values));
  ASSIGN_OR_RETURN(
      const ExprPtr whole,
      Construct(context, "object", {MakeBool(object.absent_on_null), MakeBool(object.unique_keys)},
                values, type));
  spelled.Text(object.absent_on_null ? " ABSENT ON NULL" : "")
      .Text(object.unique_keys ? " WITH UNIQUE KEYS" : "");
  return spelled.Returning(context, type).Text(")").Around(context, whole);
}

// A scalar subquery that aggregates the rows of the query.
StatusOr<ExprPtr> BindArrayOfQuery(Scope& scope, const ast::JsonArray& array) {
  Context& context = scope.context;
  if (scope.clause >= Clause::kCheck)
    return SqlError(sqlstate::kFeatureNotSupported, "cannot use subquery in ",
                    ClauseName(scope.clause));
  ASSIGN_OR_RETURN(const BoundQuery query, BindQuery(context, &scope, *array.query));
  if (query.names.size() != 1)
    return SqlError(sqlstate::kSyntaxError, "subquery must return only one column");
  ExprPtr element = MakeColumn(query.node->output[0]);
  if (array.query_format.is_json) {
    ASSIGN_OR_RETURN(element,
                     CastToJson(context, element, array.query_format,
                                IsJsonType(element->type.oid) ? element->type : kJsonType));
  }
  ASSIGN_OR_RETURN(const TypeRef type, ResultType(context, array.returning, {element}));
  ASSIGN_OR_RETURN(const ExprPtr call,
                   CallFunction(context, Cat(FlavorOf(type), "_agg_strict"), {element}));
  auto aggregate = std::make_shared<AggregateNode>();
  aggregate->inputs = {query.node};
  aggregate->output = {Scope(context, &scope).NewColumn(call->type)};
  aggregate->aggregates.push_back({.call = call, .result = aggregate->output[0]});
  return ToResultType(context, MakeSubquery(scope, {.plan = aggregate}, call->type, array.offset),
                      type);
}

StatusOr<ExprPtr> BindArrayOfValues(Scope& scope, const ast::JsonArray& array) {
  Context& context = scope.context;
  Spelled spelled("JSON_ARRAY(");
  ExprList values;
  for (const ast::JsonInput& element : array.elements) {
    ASSIGN_OR_RETURN(const ExprPtr value, BindJsonInput(scope, element));
    spelled.Text(values.empty() ? "" : ", ").Part(value);
    values.push_back(value);
  }
  ASSIGN_OR_RETURN(const TypeRef type, ResultType(context, array.returning, values));
  ASSIGN_OR_RETURN(const ExprPtr whole,
                   Construct(context, "array", {MakeBool(array.absent_on_null)}, values, type));
  return spelled.Text(array.absent_on_null ? "" : " NULL ON NULL")
      .Returning(context, type)
      .Text(")")
      .Around(context, whole);
}

StatusOr<ExprPtr> BindAggregate(Scope& scope, const ast::JsonAggregate& aggregate) {
  Context& context = scope.context;
  ExprList values;
  if (aggregate.key != nullptr) {
    ASSIGN_OR_RETURN(values.emplace_back(), BindJsonInput(scope, {aggregate.key}));
  }
  ASSIGN_OR_RETURN(values.emplace_back(), BindJsonInput(scope, aggregate.value));
  ASSIGN_OR_RETURN(const TypeRef type, ResultType(context, aggregate.returning, values));
  const std::string name =
      Cat(FlavorOf(type), aggregate.key != nullptr ? "_object_agg" : "_agg",
          aggregate.unique_keys ? "_unique" : "", aggregate.absent_on_null ? "_strict" : "");
  ASSIGN_OR_RETURN(const ExprPtr call, CallFunction(context, name, values));
  ASSIGN_OR_RETURN(const ExprPtr json, AddAggregate(scope, call,
                                                    {.order_by = aggregate.order_by,
                                                     .filter = aggregate.filter,
                                                     .over = aggregate.over,
                                                     .offset = aggregate.offset}));
  return ToResultType(context, json, type);
}

// Any string or bytea as text. Other types stay as they are.
StatusOr<ExprPtr> AsText(Context& context, const ExprPtr& value) {
  if (value->type.oid == TENON_OID_BYTEA) return TextOfBytes(context, value);
  return IsUntyped(value) || context.TypeOf(value).category == 'S'
             ? Coerce(context, value, kTextType)
             : value;
}

StatusOr<ExprPtr> BindParse(Scope& scope, const ast::JsonConversion& conversion) {
  Context& context = scope.context;
  ASSIGN_OR_RETURN(ExprPtr value, Bind(scope, *conversion.input.value));
  if (!conversion.unique_keys)
    return CastToJson(context, value, conversion.input.format, kJsonType);
  ASSIGN_OR_RETURN(value, AsText(context, value));
  if (value->type.oid != TENON_OID_TEXT)
    return SqlError(sqlstate::kDatatypeMismatch,
                    "cannot use non-string types with WITH UNIQUE KEYS clause");
  return CallFunction(context, "sqljson_parse_unique", {value});
}

StatusOr<ExprPtr> BindScalar(Scope& scope, const ast::JsonConversion& conversion) {
  ASSIGN_OR_RETURN(const ExprPtr value, BindJsonInput(scope, conversion.input));
  ASSIGN_OR_RETURN(const ExprPtr whole, Construct(scope.context, "scalar", {}, {value}, kJsonType));
  return Spelled("JSON_SCALAR(").Part(value).Text(")").Around(scope.context, whole);
}

StatusOr<ExprPtr> BindSerialize(Scope& scope, const ast::JsonConversion& conversion) {
  Context& context = scope.context;
  ast::JsonInput input = conversion.input;
  input.format.is_json = true;
  ASSIGN_OR_RETURN(const ExprPtr json, BindJsonInput(scope, input));
  ASSIGN_OR_RETURN(const TypeRef type, conversion.returning
                                           ? ResultType(context, conversion.returning, {})
                                           : kTextType);
  if (type.oid != TENON_OID_BYTEA && context.TypeOf(type.oid).category != 'S') {
    return SqlError(sqlstate::kDatatypeMismatch, "cannot use type ", context.TypeName(type.oid),
                    " in RETURNING clause of JSON_SERIALIZE()");
  }
  ASSIGN_OR_RETURN(const ExprPtr whole, ToResultType(context, json, type));
  return Spelled("JSON_SERIALIZE(")
      .Part(json)
      .Returning(context, type)
      .Text(")")
      .Around(context, whole);
}

StatusOr<ExprPtr> BindIs(Scope& scope, const ast::JsonIs& test) {
  constexpr std::string_view kShapes[] = {"value", "object", "array", "scalar"};
  constexpr std::string_view kKeywords[] = {"", " OBJECT", " ARRAY", " SCALAR"};
  Context& context = scope.context;
  ASSIGN_OR_RETURN(ExprPtr value, Bind(scope, *test.operand));
  ASSIGN_OR_RETURN(value, AsText(context, value));
  const TypeRef type = context.BaseOf(value->type);
  if (type.oid != TENON_OID_TEXT && !IsJsonType(type.oid)) {
    return SqlError(sqlstate::kDatatypeMismatch, "cannot use type ",
                    context.TypeName(value->type.oid), " in IS JSON predicate");
  }
  const auto form = static_cast<size_t>(test.form);
  ASSIGN_OR_RETURN(const ExprPtr operand,
                   Coerce(context, value, type.oid == kJsonbType.oid ? kJsonbType : kTextType,
                          CastContext::kExplicit));
  ASSIGN_OR_RETURN(const ExprPtr whole, CallFunction(context, "sqljson_is",
                                                     {operand, TextConstant(kShapes[form]),
                                                      MakeBool(test.unique_keys)}));
  return Spelled("(")
      .Part(value)
      .Text(" IS JSON")
      .Text(kKeywords[form])
      .Text(test.unique_keys ? " WITH UNIQUE KEYS)" : ")")
      .Around(context, whole);
}

}  // namespace

StatusOr<ExprPtr> BindJsonExpression(Scope& scope, const ast::Expr& expr) {
  RETURN_IF_ERROR(RequireJsonPlugin(scope.context));
  switch (expr.kind) {
    case ast::ExprKind::kJsonObject:
      return BindObject(scope, static_cast<const ast::JsonObject&>(expr));
    case ast::ExprKind::kJsonArray: {
      const auto& array = static_cast<const ast::JsonArray&>(expr);
      return array.query != nullptr ? BindArrayOfQuery(scope, array)
                                    : BindArrayOfValues(scope, array);
    }
    case ast::ExprKind::kJsonAggregate:
      return BindAggregate(scope, static_cast<const ast::JsonAggregate&>(expr));
    case ast::ExprKind::kJsonConversion: {
      using Form = ast::JsonConversion::Form;
      const auto& conversion = static_cast<const ast::JsonConversion&>(expr);
      if (conversion.form == Form::kParse) return BindParse(scope, conversion);
      return conversion.form == Form::kScalar ? BindScalar(scope, conversion)
                                              : BindSerialize(scope, conversion);
    }
    case ast::ExprKind::kJsonIs:
      return BindIs(scope, static_cast<const ast::JsonIs&>(expr));
    default:
      return BindJsonQuery(scope, static_cast<const ast::JsonQuery&>(expr));
  }
}

}  // namespace tenon::binding
