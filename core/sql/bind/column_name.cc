// The names that PostgreSQL gives to output columns without an alias.
#include <string>

#include "core/sql/bind/expression.h"
#include "core/sql/parse/ast_json.h"

namespace tenon::binding {
namespace {

// A weak name, such as that of a cast's type, gives way to an enclosing one.
struct Name {
  std::string text;
  bool is_strong = true;
};

template <typename Form>
Name Pick(Form form, std::initializer_list<const char*> names) {
  return {names.begin()[static_cast<size_t>(form)]};
}

Name NameOf(const Context& context, const ast::Expr* expr);

Name StrongOr(const Context& context, const ast::Expr* expr, const std::string& weak) {
  Name name = NameOf(context, expr);
  return name.is_strong ? name : Name{weak, false};
}

Name NameOf(const Context& context, const ast::Expr* expr) {
  using Kind = ast::ExprKind;
  switch (expr == nullptr ? Kind::kLiteral : expr->kind) {
    case Kind::kColumnRef:
      return {expr->As<ast::ColumnRef>().names.back()};
    case Kind::kIndirection: {
      const auto& indirection = expr->As<ast::Indirection>();
      for (auto it = indirection.selectors.rbegin(); it != indirection.selectors.rend(); ++it) {
        if (!it->field.empty()) return {it->field};
      }
      return NameOf(context, indirection.base);
    }
    case Kind::kFunctionCall: {
      const auto& call = expr->As<ast::FunctionCall>();
      return {call.label.empty() ? call.name.name : call.label};
    }
    case Kind::kCast:
      return StrongOr(context, expr->As<ast::Cast>().operand, expr->As<ast::Cast>().type.name);
    case Kind::kCollate:
      return NameOf(context, expr->As<ast::Collate>().operand);
    case Kind::kCase:
      return StrongOr(context, expr->As<ast::Case>().otherwise, "case");
    case Kind::kSubquery: {
      const auto& subquery = expr->As<ast::Subquery>();
      if (subquery.form == ast::Subquery::Form::kExists) return {"exists"};
      if (subquery.form == ast::Subquery::Form::kArray) return {"array"};
      const auto first = context.first_column_names.find(subquery.query);
      return {first == context.first_column_names.end() ? "?column?" : first->second};
    }
    case Kind::kConditional:
      return Pick(expr->As<ast::Conditional>().form, {"coalesce", "nullif", "greatest", "least"});
    case Kind::kArray:
      return {"array"};
    case Kind::kRow:
      return {"row"};
    case Kind::kJsonObject:
      return {"json_object"};
    case Kind::kJsonArray:
      return {"json_array"};
    case Kind::kJsonAggregate:
      return {expr->As<ast::JsonAggregate>().key != nullptr ? "json_objectagg" : "json_arrayagg"};
    case Kind::kJsonConversion:
      return Pick(expr->As<ast::JsonConversion>().form, {"json", "json_scalar", "json_serialize"});
    case Kind::kJsonQuery:
      return Pick(expr->As<ast::JsonQuery>().form, {"json_exists", "json_query", "json_value"});
    default:
      return {"?column?", false};
  }
}

}  // namespace

std::string ColumnNameOf(const Context& context, const ast::Expr& expr) {
  return NameOf(context, &expr).text;
}

}  // namespace tenon::binding
