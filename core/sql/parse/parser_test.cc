#include "core/sql/parse/parser.h"

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/test_util.h"
#include "core/sql/parse/ast_ddl.h"
#include "core/sql/parse/ast_query.h"
#include "core/sql/parse/lexer.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

constexpr const char* kValidStatements[] = {
    "WITH RECURSIVE t(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM t) CYCLE n SET c USING p TABLE "
    "t",
    "SELECT DISTINCT ON (a) a, sum(b) FILTER (WHERE c) OVER (w ROWS 1 PRECEDING) x FROM t WINDOW w "
    "AS ()",
    "SELECT * FROM a LEFT JOIN b JOIN c USING (k) ON true, LATERAL f(a.x) WITH ORDINALITY g(y, n)",
    "((SELECT 1) UNION (SELECT 2)) ORDER BY 1 FETCH FIRST 2 ROWS WITH TIES",
    "SELECT interval '1' day to second(2), time(3) with time zone '1:00', x[1:][2].f, a "
    "OPERATOR(s.+) b",
    "SELECT JSON_VALUE(j, '$' PASSING 1 AS x RETURNING int DEFAULT 0 ON EMPTY NULL ON ERROR)",
    "SELECT * FROM JSON_TABLE(j, '$' COLUMNS (n FOR ORDINALITY, NESTED '$.a' COLUMNS (b int "
    "EXISTS)))",
    "INSERT INTO t AS x (a[1], b.c) VALUES (1, DEFAULT) ON CONFLICT (a) DO UPDATE SET (a, b) = (1, "
    "2)",
    "UPDATE ONLY t SET a = 1 FROM u WHERE CURRENT OF c RETURNING WITH (OLD AS o) o.*",
    "CREATE TEMP TABLE t (a int GENERATED ALWAYS AS IDENTITY (START 2), LIKE u INCLUDING ALL, "
    "FOREIGN KEY (a) REFERENCES u ON DELETE SET NULL (a) DEFERRABLE) PARTITION BY HASH (a)",
    "ALTER TABLE t ADD b text, ALTER a TYPE int8 USING a + 1, DROP CONSTRAINT IF EXISTS c CASCADE",
    "CREATE UNIQUE INDEX CONCURRENTLY ON t USING btree (lower(a) text_ops DESC) INCLUDE (b) WHERE "
    "b > 0",
    "COPY t (a) FROM STDIN WITH CSV HEADER FORCE NOT NULL a WHERE a > 1",
    "GRANT SELECT (a), UPDATE ON t, u TO PUBLIC, r WITH GRANT OPTION",
    "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL TIME ZONE -7; FETCH BACKWARD ALL "
    "c",
};

// An expression's operators, with all their parentheses.
std::string Shape(const ast::Expr& expr) {
  if (const auto* literal = expr.TryAs<ast::Literal>()) return literal->text;
  if (const auto* column = expr.TryAs<ast::ColumnRef>()) return column->names[0];
  if (const auto* cast = expr.TryAs<ast::Cast>())
    return Cat(Shape(*cast->operand), "::", cast->type.name);
  if (const auto* test = expr.TryAs<ast::Test>()) return Cat("null(", Shape(*test->operand), ")");
  if (const auto* call = expr.TryAs<ast::Operator>()) {
    return Cat("(", call->left == nullptr ? "" : Shape(*call->left), call->name.name,
               Shape(*call->right), ")");
  }
  const auto& logical = expr.As<ast::Logical>();
  std::string text = std::vector{"and", "or", "not"}[static_cast<int>(logical.form)];
  for (const ast::Expr* operand : logical.operands) Append(text, "[", Shape(*operand), "]");
  return text;
}

std::string Shape(std::string_view sql) {
  const StatusOr<ParsedSql> parsed = ParseExpression(sql);
  return parsed.ok() ? Shape(*parsed->expression) : SqlStateOf(parsed);
}

std::string Repeated(std::string_view text, int count) {
  std::string out;
  for (int i = 0; i < count; ++i) out += text;
  return out;
}

TEST(Parser, AcceptsTheWholeRangeOfStatements) {
  for (const char* sql : kValidStatements) EXPECT_OK(ParseSql(sql)) << sql;
}

TEST(Parser, FollowsPrecedence) {
  EXPECT_EQ(Shape("a + b * c ^ d - e"), "((a+(b*(c^d)))-e)");
  EXPECT_EQ(Shape("a || b + c LIKE d = e"), "(((a||(b+c))~~d)=e)");
  EXPECT_EQ(Shape("NOT a = b IS NULL OR c AND d AND e"), "or[not[null((a=b))]][and[c][d][e]]");
  EXPECT_EQ(Shape("-2 ^ 2"), "(-2^2)");
  EXPECT_EQ(Shape("-2::int"), "(-2::int4)");
  EXPECT_EQ(Shape("a < b < c"), "42601");
}

TEST(Parser, GivesEachStatementItsExtent) {
  ASSERT_OK_AND_ASSIGN(const ParsedSql parsed, ParseSql("; SELECT $2 ;; /* c */ COMMIT"));
  ASSERT_EQ(parsed.statements.size(), 2);
  EXPECT_EQ(parsed.statements[0]->offset, 2);
  EXPECT_EQ(parsed.statements[0]->length, 9);
  EXPECT_EQ(parsed.statements[1]->offset, 23);
  EXPECT_EQ(parsed.parameter_count, 2);
}

TEST(Parser, TurnsSelectIntoIntoCreateTableAs) {
  ASSERT_OK_AND_ASSIGN(const ParsedSql parsed, ParseSql("SELECT 1 INTO TEMP t UNION SELECT 2"));
  const auto* create = parsed.statements[0]->TryAs<ast::CreateTableAs>();
  ASSERT_NE(create, nullptr);
  EXPECT_EQ(create->persistence, ast::Persistence::kTemporary);
  EXPECT_EQ(create->query->As<ast::Select>().form, ast::Select::Form::kUnion);
  EXPECT_EQ(SqlStateOf(ParseSql("SELECT (SELECT 1 INTO t)")), "42601");
}

TEST(Parser, PointsAtTheFirstBadToken) {
  const Report error = ReportOf(ParseSql("SELECT a FROM t ORDER a").status());
  EXPECT_EQ(error.message, "syntax error at or near \"a\"");
  EXPECT_EQ(error.offset, 22);
}

TEST(Parser, NamesWhatItDoesNotSupport) {
  for (const auto& [sql, feature] : std::vector<std::pair<std::string, std::string>>{
           {"CREATE OR REPLACE FUNCTION f() RETURNS int AS 'x'", "CREATE FUNCTION"},
           {"MERGE INTO t USING u ON true WHEN MATCHED THEN DELETE", "MERGE"},
           {"SELECT a FROM t GROUP BY ROLLUP (a)", "ROLLUP"},
           {"SELECT * FROM t TABLESAMPLE SYSTEM (1)", "TABLESAMPLE"}}) {
    const Report error = ReportOf(ParseSql(sql).status());
    EXPECT_EQ(error.sqlstate, "0A000") << sql;
    EXPECT_NE(error.message.find(feature), std::string::npos) << error.message;
  }
}

TEST(Parser, StopsWhenThePollFails) {
  const std::string sql = "SELECT 1 IN (" + Repeated("1, ", 20000) + "1)";
  int polls = 0;
  ASSERT_OK(ParseSql(sql, [&] {
              ++polls;
              return OkStatus();
            }).status());
  ASSERT_GT(polls, 10);
  // The first is made while the text is split, and the last while the tree is built.
  for (const int failing : {1, polls}) {
    int count = 0;
    const auto poll = [&]() -> Status {
      if (++count < failing) return OkStatus();
      return SqlError(sqlstate::kQueryCanceled, "canceled");
    };
    EXPECT_EQ(SqlStateOf(ParseSql(sql, poll)), "57014");
    EXPECT_EQ(count, failing);
  }
}

TEST(Parser, BoundsDepthButNotLength) {
  constexpr int kMany = 5 * kMaxSyntaxDepth;
  for (const char* piece : {"(", "1 + ", "NOT ", "(SELECT ", "ARRAY[", "1 EXCEPT SELECT ", "f("}) {
    EXPECT_EQ(SqlStateOf(ParseSql("SELECT " + Repeated(piece, kMany) + "1")), "54001") << piece;
  }
  EXPECT_OK(
      ParseSql("SELECT " + Repeated("a OR ", kMany) + "a IN (" + Repeated("1,", kMany) + "1)"));
}

// Whatever is done to valid statements, the parser ends, and an error has a place in the text.
TEST(Parser, SurvivesShuffledTokens) {
  std::mt19937 random(1);
  for (const char* valid : kValidStatements) {
    std::vector<std::string_view> tokens;
    Lexer lexer(valid);
    for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
      tokens.push_back(token.text);
    }
    for (int round = 0; round < 100; ++round) {
      std::vector<std::string_view> changed = tokens;
      changed[random() % tokens.size()] = tokens[random() % tokens.size()];
      changed.resize(1 + random() % tokens.size());
      std::string sql;
      for (const std::string_view token : changed) Append(sql, token, ' ');
      const Status status = ParseSql(sql).status();
      if (status.ok()) continue;
      EXPECT_GE(ReportOf(status).offset, 0) << sql;
      EXPECT_LE(ReportOf(status).offset, static_cast<int>(sql.size())) << sql;
    }
  }
}

}  // namespace
}  // namespace tenon
