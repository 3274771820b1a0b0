// What SQL text files cannot show of JSON: its programs, its limits, and `tenon import`.
#include <memory>
#include <string>
#include <utility>

#include "core/base/test_util.h"
#include "gmock/gmock.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Json : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(server_.Start({"--set=fsync=off"}));
    session_ = std::make_unique<PgConnection>(server_.dsn());
    ASSERT_EQ(Ask("CREATE TABLE docs (id int, doc jsonb)"), "CREATE TABLE");
  }

  std::string Ask(const std::string& sql) { return session_->Ask(sql); }

  ProgramResult Import(const std::string& name, const std::string& content) {
    WriteFile(server_.home() / name, content);
    return RunProgram({BuiltFile("services/shell/tenon"), "--address=" + server_.grpc_address(),
                       "import", server_.home() / name});
  }

 private:
  TestServer server_;
  std::unique_ptr<PgConnection> session_;
};

TEST_F(Json, EveryClauseBecomesStepsOfOneProgram) {
  const std::string plan = Ask(R"(EXPLAIN (VERBOSE, COSTS OFF) SELECT
      JSON_VALUE(doc, '$.a[$n]' PASSING id AS n RETURNING int
                 DEFAULT pg_backend_pid() ON EMPTY DEFAULT random() ON ERROR),
      JSON_QUERY(doc, '$.b' RETURNING int[] WITH CONDITIONAL WRAPPER EMPTY ARRAY ON EMPTY),
      JSON_QUERY(doc, '$.c' RETURNING varchar(3) OMIT QUOTES ERROR ON EMPTY ERROR ON ERROR),
      JSON_EXISTS(doc, '$.d' UNKNOWN ON ERROR), doc::text IS JSON OBJECT WITH UNIQUE KEYS,
      JSON_SERIALIZE(JSON(doc::text WITH UNIQUE KEYS)),
      JSON_OBJECT('a' : JSON_ARRAY(JSON_SCALAR(id)) ABSENT ON NULL) FROM docs)");
  const size_t start = plan.find("Steps:");
  ASSERT_NE(start, std::string::npos) << plan;
  EXPECT_EQ(start, plan.rfind("Steps:"));
  for (const char* step : {"sqljson_variables", "sqljson_value", "sqljson_query", "sqljson_exists",
                           "sqljson_item_int4", "input", "sqljson_populate", "sqljson_unquote",
                           "sqljson_is", "sqljson_parse_unique", "pg_backend_pid", "random"}) {
    EXPECT_THAT(plan.substr(start), HasSubstr(Cat(" = ", step, '(')));
  }
}

TEST_F(Json, OnlyTheCoercionNeededIsBuilt) {
  EXPECT_THAT(Ask("EXPLAIN (VERBOSE) SELECT JSON_VALUE(doc, '$.a') FROM docs"),
              AllOf(HasSubstr("sqljson_item_text("), Not(HasSubstr("input(")),
                    Not(HasSubstr("sqljson_is_empty("))));
}

TEST_F(Json, StepsAreListedForAggregatesAndSubqueriesUnlessTurnedOff) {
  const std::string query =
      "SELECT sum(JSON_VALUE(doc, '$.a' RETURNING int) + (SELECT 1)) FROM docs";
  EXPECT_THAT(Ask("EXPLAIN (VERBOSE) " + query),
              AllOf(HasSubstr("Argument Steps:\n"), HasSubstr(" = sqljson_value(")));
  EXPECT_THAT(Ask("EXPLAIN (VERBOSE, STEPS OFF) " + query),
              AllOf(HasSubstr("Output:"), Not(HasSubstr("Steps:"))));
}

TEST_F(Json, AnIndexOnAnExpressionIsUsed) {
  Ask("INSERT INTO docs SELECT i, JSON_OBJECT('n' : i RETURNING jsonb) FROM generate_series(1, "
      "3000) i");
  Ask("CREATE INDEX by_value ON docs (JSON_VALUE(doc, '$.n' RETURNING int)); CREATE INDEX by_arrow "
      "ON docs ((doc ->> 'n')); ANALYZE docs");
  for (const auto& [test, index] :
       {std::pair("JSON_VALUE(doc, '$.n' RETURNING int) = 7", "by_value"),
        {"doc ->> 'n' = '7'", "by_arrow"}}) {
    EXPECT_THAT(Ask(Cat("EXPLAIN SELECT id FROM docs WHERE ", test)), HasSubstr(index));
    EXPECT_EQ(Ask(Cat("SELECT id FROM docs WHERE ", test)), "7");
  }
}

TEST_F(Json, OnErrorDoesNotSwallowATimeout) {
  Ask("INSERT INTO docs VALUES (1, (repeat('[', 300) || repeat(']', 300))::jsonb)");
  Ask("SET statement_timeout = 50");
  EXPECT_EQ(Ask("SELECT JSON_EXISTS(doc, 'strict $.**.**.**.**.**.**.a' FALSE ON ERROR) FROM docs"),
            "ERROR 57014");
}

TEST_F(Json, TheDeepestDocumentWorksAndADeeperOneIsRefused) {
  ASSERT_EQ(Ask("INSERT INTO docs VALUES (1, (repeat('[', 4096) || repeat(']', 4096))::jsonb)"),
            "INSERT 0 1");
  EXPECT_EQ(Ask("SELECT length(doc::text), doc @> doc, doc = jsonb_strip_nulls(doc), doc @? "
                "'strict $.**.a', "
                "jsonb_set(doc, array_fill('0'::text, '{4095}'), '1') < doc FROM docs"),
            "8192|t|t|f|t");
  EXPECT_EQ(Ask("SELECT jsonb_build_array(doc) FROM docs"), "ERROR 54001");
  EXPECT_EQ(Ask("SELECT repeat('[', 100000)::json"), "ERROR 54001");
  EXPECT_EQ(Ask("SELECT jsonb_path_query('1', ('$' || repeat('[0]', 100000))::jsonpath)"),
            "ERROR 54001");
}

TEST_F(Json, AnImportNamesTheBadLineAndStoresNothing) {
  const ProgramResult bad = Import("fresh.jsonl", "{\"a\": 1}\n\n{\"a\": }\n");
  EXPECT_EQ(bad.exit_code, 1);
  EXPECT_THAT(bad.err, HasSubstr("22P02: line 3"));
  EXPECT_EQ(Ask("TABLE fresh"), "ERROR 42P01");

  EXPECT_EQ(Import("docs.json", "[{\"a\": \"x\\ty\"},\n 2]").out,
            "Imported 2 rows into \"docs\".\n");
  EXPECT_EQ(Ask("SELECT doc FROM docs ORDER BY doc"), "2\n{\"a\": \"x\\ty\"}");
}

TEST_F(Json, AnImportedSpreadsheetGetsTypes) {
  ASSERT_EQ(Import("sales.csv", "Day;Total\r\n31.01.2024;1.234,50\r\n").exit_code, 0);
  EXPECT_EQ(Ask("SELECT day + 1, total * 2 FROM sales"), "2024-02-01|2469.00");
}

}  // namespace

}  // namespace tenon::test
