#include "core/sql/parse/parser.h"

#include <algorithm>

#include "core/sql/parse/ast_ddl.h"
#include "core/sql/parse/grammar.h"

namespace tenon {
namespace syntax {
namespace {

ast::Statement* QueryStatement(TokenStream& in) {
  ast::CreateTableAs* into = nullptr;
  in.select_into = &into;
  ast::Statement* query = QueryOrModification(in);
  in.select_into = nullptr;
  if (into == nullptr) return query;
  into->query = query;
  return into;
}

ast::Statement* AnyStatement(TokenStream& in) {
  if (SeesQuery(in) || in.SeesAny({"insert", "update", "delete", "("})) return QueryStatement(in);
  for (const auto rule : {OptionalSessionStatement, OptionalUtilityStatement,
                          OptionalAccessStatement, OptionalObjectStatement}) {
    if (ast::Statement* statement = rule(in)) return statement;
  }
  if (in.Accept("create")) return Create(in);
  if (in.Accept("alter")) return Alter(in);
  in.RefuseAny({"do", "call", "listen", "notify", "load", "cluster", "security label",
                "refresh materialized view", "import foreign schema"});
  return QueryStatement(in);
}

}  // namespace

ast::Statement* EndStatement(TokenStream& in, ast::Statement* statement, int start) {
  statement->offset = start;
  statement->length = std::max(in.previous_end() - start, 0);
  return statement;
}

ast::Statement* Statement(TokenStream& in) {
  const TokenStream::Level level(in);
  const int start = in.offset();
  return EndStatement(in, AnyStatement(in), start);
}

}  // namespace syntax

StatusOr<ParsedSql> ParseSql(std::string_view sql, std::function<Status()> poll) {
  syntax::TokenStream in(sql, std::move(poll));
  do {
    if (in.Sees(";") || in.Sees(TokenKind::kEnd)) continue;
    in.result().statements.push_back(syntax::Statement(in));
    in.table_mentions.clear();
  } while (in.Accept(";"));
  return in.Finish();
}

StatusOr<ParsedSql> ParseExpression(std::string_view sql) {
  syntax::TokenStream in(sql);
  in.result().expression = syntax::Expression(in);
  return in.Finish();
}

StatusOr<ast::TypeName> ParseTypeName(std::string_view sql) {
  syntax::TokenStream in(sql);
  ast::TypeName type = syntax::TypeName(in);
  RETURN_IF_ERROR(in.Finish().status());
  return type;
}

}  // namespace tenon
