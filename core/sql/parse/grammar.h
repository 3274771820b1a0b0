// The rules of the grammar that more than one file uses. Each parses from the next token on,
// unless it says which words are already taken.
#ifndef TENON_CORE_SQL_PARSE_GRAMMAR_H_
#define TENON_CORE_SQL_PARSE_GRAMMAR_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/sql/parse/ast.h"
#include "core/sql/parse/ast_expr.h"
#include "core/sql/parse/ast_query.h"
#include "core/sql/parse/token_stream.h"

namespace tenon::syntax {

// One or more of `rule`, with commas between.
template <typename Rule>
auto CommaList(TokenStream& in, Rule rule) {
  std::vector<decltype(rule(in))> items;
  do {
    items.push_back(rule(in));
  } while (in.Accept(","));
  return items;
}

template <typename Rule>
auto ListInParentheses(TokenStream& in, Rule rule) {
  in.Expect("(");
  auto items = CommaList(in, rule);
  in.Expect(")");
  return items;
}

// Sets an option that may be given only once.
template <typename T, typename Given>
void SetOnce(TokenStream& in, std::optional<T>& option, const Given& value) {
  if (option) in.FailSyntax("conflicting or redundant options", in.offset());
  option = value;
}

// parse_names.cc
std::string Name(TokenStream& in);
ast::NameList DottedName(TokenStream& in);
ast::QualifiedName Qualify(TokenStream& in, ast::NameList parts, int offset);
ast::QualifiedName QualifiedName(TokenStream& in);
ast::QualifiedName SystemName(std::string_view name, int offset);  // In pg_catalog.
ast::RelationName RelationName(TokenStream& in);
ast::NameList OptionalColumnList(TokenStream& in);
ast::Option OptionValue(TokenStream& in);
ast::OptionList StorageOptions(TokenStream& in);  // (name = value, ...)
ast::OptionList UtilityOptions(TokenStream& in);  // (name value, ...)
ast::Option Flag(std::string_view name, int offset);
bool DropBehavior(TokenStream& in);  // True for CASCADE.

// parse_type.cc
ast::TypeName TypeName(TokenStream& in);
// A constant such as `time with time zone '...'`, if the standard's name of a type starts one.
const ast::Expr* OptionalStandardConstant(TokenStream& in);
std::string TypeModifierText(TokenStream& in, const ast::Expr& modifier);

// parse_expr.cc
const ast::Expr* Expression(TokenStream& in);
// Without AND, OR, NOT, IN, LIKE, IS NULL or COLLATE at its top, where those words mean more.
const ast::Expr* RestrictedExpression(TokenStream& in);
const ast::Expr* ExpressionInParentheses(TokenStream& in);
const ast::Expr* OptionalWhere(TokenStream& in);
ast::QualifiedName OperatorName(TokenStream& in);

// parse_primary.cc
const ast::Expr* Primary(TokenStream& in);
const ast::Literal* StringLiteral(TokenStream& in);
const ast::Expr* ImpliedLiteral(TokenStream& in, ast::Literal::Form form, std::string_view text);
const ast::Expr* MakeCast(TokenStream& in, const ast::Expr* operand, ast::TypeName type,
                          int offset);
std::vector<ast::Selector> Selectors(TokenStream& in);

// parse_call.cc
bool SeesCall(const TokenStream& in);
const ast::Expr* Call(TokenStream& in);  // By name, or in special syntax.
ast::FunctionCall* SystemCall(TokenStream& in, std::string_view name, ast::ExprList arguments,
                              int offset);
const ast::Expr* OptionalFilter(TokenStream& in);
const ast::Window* OptionalOver(TokenStream& in);
ast::Window* WindowSpecification(TokenStream& in);
std::vector<ast::SortKey> OptionalOrderBy(TokenStream& in);
ast::IndexElement IndexElement(TokenStream& in);

// parse_json.cc
const ast::Expr* OptionalJsonCall(TokenStream& in);
const ast::Expr* JsonPredicate(TokenStream& in, const ast::Expr* operand);  // After IS [NOT] JSON.
ast::FromItem* JsonTable(TokenStream& in);

// parse_select.cc
bool SeesQuery(const TokenStream& in, size_t ahead = 0);
bool SeesQueryInParentheses(const TokenStream& in, size_t ahead = 0);
ast::Select* Query(TokenStream& in);
ast::Select* QueryInParentheses(TokenStream& in);
ast::Statement* QueryOrModification(TokenStream& in);
std::vector<ast::Target> Targets(TokenStream& in);

// parse_from.cc
ast::FromList FromList(TokenStream& in);

// parse_modify.cc
ast::Modification* OptionalModification(TokenStream& in);

// parser.cc
ast::Statement* Statement(TokenStream& in);
// Sets the extent of a statement that began at `start` and has just ended.
ast::Statement* EndStatement(TokenStream& in, ast::Statement* statement, int start);

// parse_session.cc and parse_utility.cc: null if no statement of theirs comes next.
ast::Statement* OptionalSessionStatement(TokenStream& in);
ast::Statement* OptionalUtilityStatement(TokenStream& in);
ast::Statement* AlterSetting(TokenStream& in, std::string database, std::string role,
                             bool current_role);  // From SET or RESET on.

// parse_create.cc, parse_alter.cc, parse_access.cc
ast::Statement* Create(TokenStream& in);  // After CREATE.
ast::Statement* Alter(TokenStream& in);   // After ALTER.
ast::Statement* OptionalObjectStatement(TokenStream& in);
ast::Statement* OptionalAccessStatement(TokenStream& in);
void SelectInto(TokenStream& in);  // After INTO.

}  // namespace tenon::syntax

#endif  // TENON_CORE_SQL_PARSE_GRAMMAR_H_
