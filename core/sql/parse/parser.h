// Turns SQL text into syntax trees. Bad syntax fails with 42601 and an offset, PostgreSQL syntax
// that Tenon lacks with 0A000, and nesting past kMaxSyntaxDepth with 54001.
#ifndef TENON_CORE_SQL_PARSE_PARSER_H_
#define TENON_CORE_SQL_PARSE_PARSER_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/sql/parse/ast.h"

namespace tenon {

// No tree is deeper. Lists, and chains of AND, of OR, of UNION or of UNION ALL, are one level.
inline constexpr int kMaxSyntaxDepth = 1000;

// Owns the nodes of one parse, which stay where they are when it moves. Nothing in it points
// into the text.
struct ParsedSql {
  std::vector<const ast::Statement*> statements;  // Without the empty ones.
  const ast::Expr* expression = nullptr;          // From ParseExpression.
  int parameter_count = 0;                        // The highest $n.
  std::vector<Report> notices;                    // For names that were cut.
  std::vector<std::unique_ptr<ast::Node>> nodes;
};

// Any number of statements, between semicolons. The text must be valid UTF-8. `poll` is called
// every few thousand tokens, and an error from it ends the parse.
StatusOr<ParsedSql> ParseSql(std::string_view sql, std::function<Status()> poll = nullptr);

// Exactly one expression.
StatusOr<ParsedSql> ParseExpression(std::string_view sql);

// Exactly one type name, such as `varchar(10)[]`.
StatusOr<ast::TypeName> ParseTypeName(std::string_view sql);

}  // namespace tenon

#endif  // TENON_CORE_SQL_PARSE_PARSER_H_
