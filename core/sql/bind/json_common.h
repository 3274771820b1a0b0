// What the lowering of SQL/JSON shares. Each construct becomes generic nodes over functions named
// sqljson_*, which a plugin registers; docs/json.md lists them.
#ifndef TENON_CORE_SQL_BIND_JSON_COMMON_H_
#define TENON_CORE_SQL_BIND_JSON_COMMON_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/parse/ast_json.h"

namespace tenon::binding {

inline constexpr TypeRef kJsonType{114};
inline constexpr TypeRef kJsonbType{3802};
inline constexpr TypeRef kJsonPathType{4072};

inline bool IsJsonType(Oid oid) { return oid == kJsonType.oid || oid == kJsonbType.oid; }

// 0A000 if no plugin supplies SQL/JSON.
Status RequireJsonPlugin(Context& context);

// The parts of a construct and its SQL text, from which Share makes a kLet.
class Spelled {
 public:
  explicit Spelled(std::string_view start) { Text(start); }

  Spelled& Text(std::string_view text);
  // A lazy part must be among the first 64.
  Spelled& Part(const ExprPtr& part, bool lazy = false) { return Mention(Add(part, lazy)); }
  size_t Add(const ExprPtr& part, bool lazy = false);
  Spelled& Mention(size_t part);
  Spelled& Returning(Context& context, TypeRef type);

  ExprPtr Around(Context& context, const ExprPtr& whole) const {
    return Share(context, whole, parts_, text_, lazy_);
  }

 private:
  std::string text_;
  ExprList parts_;
  uint64_t lazy_ = 0;
};

// A value as it is or, with FORMAT JSON, as the json that its text stands for.
StatusOr<ExprPtr> BindJsonInput(Scope& scope, const ast::JsonInput& input);
// `value` cast to json or jsonb; a bytea is read as UTF-8.
StatusOr<ExprPtr> CastToJson(Context& context, ExprPtr value, const ast::JsonFormat& format,
                             TypeRef type);
StatusOr<ExprPtr> TextOfBytes(Context& context, const ExprPtr& bytes);

// `any_format` allows FORMAT JSON whatever the type.
StatusOr<TypeRef> ResolveJsonOutput(Context& context, const ast::TypeName& name,
                                    const ast::JsonFormat& format, bool any_format);

// The values of PASSING.
struct JsonVariables {
  ExprList names_and_values;
  ExprPtr object;  // All of them, as the path steps take them.
};
StatusOr<JsonVariables> BindJsonVariables(Scope& scope, std::span<const ast::JsonArgument> passing);
StatusOr<ExprPtr> BindJsonDocument(Scope& scope, const ast::JsonInput& input);
StatusOr<ExprPtr> BindJsonPath(Scope& scope, const ast::Expr& path);

// JSON_VALUE, JSON_QUERY or JSON_EXISTS, or a column of JSON_TABLE, with its operands bound.
struct JsonQueryCall {
  ast::JsonQuery::Form form;
  const ast::JsonQueryClauses& clauses;
  ExprPtr document;
  ExprPtr path;
  const JsonVariables& variables;
  TypeRef type;
};
StatusOr<ExprPtr> LowerJsonQuery(Scope& scope, const JsonQueryCall& call);
StatusOr<ExprPtr> BindJsonQuery(Scope& scope, const ast::JsonQuery& query);

}  // namespace tenon::binding

#endif  // TENON_CORE_SQL_BIND_JSON_COMMON_H_
