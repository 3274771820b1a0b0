#include "core/sql/bind/json_common.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/catalog/catalog_view.h"
#include "core/sql/bind/overload.h"

namespace tenon::binding {
namespace {

using Encoding = ast::JsonFormat::Encoding;

bool IsString(Context& context, Oid oid) { return context.TypeOf(oid).category == 'S'; }

Status CheckEncoding(const ast::JsonFormat& format, Oid type, const char* state) {
  if (format.encoding != Encoding::kDefault && type != TENON_OID_BYTEA) {
    return SqlError(state, "JSON ENCODING clause is only allowed for bytea").At(format.offset);
  }
  if (format.encoding > Encoding::kUtf8) {
    return SqlError(sqlstate::kFeatureNotSupported, "only UTF8 JSON encoding is supported")
        .At(format.offset);
  }
  return absl::OkStatus();
}

// Whether a path can take a value of this type as it is.
bool IsPathItemType(Context& context, Oid oid) {
  constexpr Oid kNumeric = 1700;
  constexpr Oid kTypes[] = {TENON_OID_BOOL,   TENON_OID_INT2,   TENON_OID_INT4, TENON_OID_INT8,
                            TENON_OID_FLOAT4, TENON_OID_FLOAT8, kNumeric};
  const char category = context.TypeOf(oid).category;
  return category == 'S' || category == 'D' || IsJsonType(oid) ||
         std::find(std::begin(kTypes), std::end(kTypes), oid) != std::end(kTypes);
}

}  // namespace

Status RequireJsonPlugin(Context& context) {
  if (context.BuiltInType("jsonpath").ok()) return absl::OkStatus();
  return SqlError(sqlstate::kFeatureNotSupported, "SQL/JSON needs the plugin \"sqljson\"");
}

Spelled& Spelled::Text(std::string_view text) {
  for (const char c : text) text_.append(c == '$' ? 2 : 1, c);
  return *this;
}

size_t Spelled::Add(const ExprPtr& part, bool lazy) {
  if (lazy) lazy_ |= uint64_t{1} << parts_.size();
  parts_.push_back(part);
  return parts_.size() - 1;
}

Spelled& Spelled::Mention(size_t part) {
  Append(text_, '$', part);
  return *this;
}

Spelled& Spelled::Returning(Context& context, TypeRef type) {
  return Text(" RETURNING ").Text(context.catalog.FormatType(type, true));
}

StatusOr<ExprPtr> TextOfBytes(Context& context, const ExprPtr& bytes) {
  return CallFunction(context, "convert_from",
                      {bytes, MakeConstant(kNameType, Value::FromRaw("UTF8"))});
}

StatusOr<ExprPtr> CastToJson(Context& context, ExprPtr value, const ast::JsonFormat& format,
                             TypeRef type) {
  RETURN_IF_ERROR(CheckEncoding(format, value->type.oid, sqlstate::kDatatypeMismatch));
  if (value->type.oid == TENON_OID_BYTEA) {
    ASSIGN_OR_RETURN(value, TextOfBytes(context, value));
  }
  return Coerce(context, value, type, CastContext::kExplicit);
}

StatusOr<ExprPtr> BindJsonInput(Scope& scope, const ast::JsonInput& input) {
  Context& context = scope.context;
  ASSIGN_OR_RETURN(ExprPtr value, Bind(scope, *input.value));
  ASSIGN_OR_RETURN(value, TextIfUntyped(context, value));
  if (!input.format.is_json) return value;
  const Oid type = value->type.oid;
  if (type != TENON_OID_BYTEA && !IsJsonType(type) && !IsString(context, type)) {
    return SqlError(sqlstate::kDatatypeMismatch,
                    "cannot use non-string types with explicit FORMAT JSON clause")
        .At(input.value->offset);
  }
  return CastToJson(context, value, input.format, IsJsonType(type) ? value->type : kJsonType);
}

StatusOr<TypeRef> ResolveJsonOutput(Context& context, const ast::TypeName& name,
                                    const ast::JsonFormat& format, bool any_format) {
  ASSIGN_OR_RETURN(const TypeRef type, ResolveType(context, name));
  if (context.TypeOf(type.oid).kind == TypeKind::kPseudo) {
    return SqlError(sqlstate::kFeatureNotSupported,
                    "returning pseudo-types is not supported in SQL/JSON functions");
  }
  if (format.is_json && !any_format && type.oid != TENON_OID_BYTEA && !IsJsonType(type.oid) &&
      !IsString(context, type.oid)) {
    return SqlError(sqlstate::kFeatureNotSupported,
                    "cannot use JSON format with non-string output types")
        .At(format.offset);
  }
  RETURN_IF_ERROR(CheckEncoding(format, type.oid, sqlstate::kFeatureNotSupported));
  return type;
}

StatusOr<JsonVariables> BindJsonVariables(Scope& scope,
                                          std::span<const ast::JsonArgument> passing) {
  Context& context = scope.context;
  JsonVariables variables;
  for (const ast::JsonArgument& argument : passing) {
    ASSIGN_OR_RETURN(ExprPtr value, BindJsonInput(scope, argument.value));
    if (!IsPathItemType(context, context.BaseOf(value->type.oid))) {
      ASSIGN_OR_RETURN(value, CallFunction(context, "to_jsonb", {value}));
    }
    variables.names_and_values.push_back(TextConstant(argument.name));
    variables.names_and_values.push_back(value);
  }
  ASSIGN_OR_RETURN(
      variables.object,
      passing.empty()
          ? Coerce(context, MakeConstant(kUnknownType, Value::FromRaw("{}")), kJsonbType)
          : CallFunction(context, "sqljson_variables", variables.names_and_values));
  return variables;
}

StatusOr<ExprPtr> BindJsonDocument(Scope& scope, const ast::JsonInput& input) {
  ASSIGN_OR_RETURN(const ExprPtr value, Bind(scope, *input.value));
  if (value->type.oid == TENON_OID_BYTEA && !input.format.is_json) {
    return SqlError(sqlstate::kCannotCoerce, "cannot cast type bytea to jsonb")
        .At(input.value->offset);
  }
  return At(input.value->offset, CastToJson(scope.context, value, input.format, kJsonbType));
}

StatusOr<ExprPtr> BindJsonPath(Scope& scope, const ast::Expr& path) {
  Context& context = scope.context;
  ASSIGN_OR_RETURN(const ExprPtr value, Bind(scope, path));
  if (!CanCoerce(context, value->type.oid, kJsonPathType.oid, CastContext::kExplicit)) {
    return SqlError(sqlstate::kDatatypeMismatch,
                    "JSON path expression must be of type jsonpath, not of type ",
                    context.TypeName(value->type.oid))
        .At(path.offset);
  }
  return At(path.offset, Coerce(context, value, kJsonPathType, CastContext::kExplicit));
}

}  // namespace tenon::binding
