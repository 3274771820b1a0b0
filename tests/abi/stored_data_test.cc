// Data that outlives the build of the plugin that stored it, or the plugin itself.
#include "tests/abi/plugin_fixture.h"

namespace tenon::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class MissingPlugin : public PluginFixture {
 protected:
  // By a crash, so that recovery has the plugin's pages to redo.
  void RestartWithout(const std::string& plugin) {
    server_.Stop(SIGKILL);
    std::filesystem::rename(FileOf(plugin), server_.home() / (plugin + ".so"));
    Start();
  }
  void BringBack(const std::string& plugin) {
    Install(server_.home() / (plugin + ".so"));
    EXPECT_EQ(Shell({"plugin", "load", plugin}).exit_code, 0);
  }
  void ExpectNamed(const std::string& plugin, std::initializer_list<const char*> statements) {
    for (const char* sql : statements) {
      EXPECT_THAT(ErrorOf(sql), AllOf(StartsWith("42704"), HasSubstr("plugin " + Quoted(plugin))))
          << sql;
    }
  }
};

TEST_F(MissingPlugin, OfAType) {
  Load(Example("citext"));
  Run("CREATE DOMAIN login AS citext; CREATE TYPE pair AS (c citext, n int);"
      "CREATE TABLE t (n int PRIMARY KEY, c citext, a citext[], d login, p pair);"
      "INSERT INTO t VALUES (1, 'Ada', '{Bo}', 'Cy', '(Di,1)'), (2, NULL, NULL, NULL, NULL);"
      "CREATE TABLE keyed (c citext PRIMARY KEY, n int); INSERT INTO keyed VALUES ('Ada', 1);"
      "CREATE TABLE parts (c citext, n int) PARTITION BY LIST (c);"
      "CREATE TABLE part PARTITION OF parts FOR VALUES IN ('Ada');"
      "INSERT INTO parts VALUES ('ADA', 1); CREATE VIEW v AS SELECT c FROM t");
  RestartWithout("citext");
  EXPECT_THAT(server_.log(), HasSubstr("extension \"citext\" is not loaded"));
  ExpectNamed("citext", {"SELECT * FROM t",
                         "SELECT a FROM t",
                         "SELECT d FROM t",
                         "SELECT p FROM t",
                         "SELECT t FROM t",
                         "SELECT (p).c FROM t",
                         "SELECT to_json(t) FROM t",
                         "SELECT n FROM t WHERE c = 'ada'",
                         "SELECT n FROM t ORDER BY c",
                         "SELECT * FROM v",
                         "INSERT INTO t VALUES (3, 'x')",
                         "INSERT INTO t VALUES (3, 'x'::text)",
                         "UPDATE t SET a = '{x}'",
                         "INSERT INTO keyed (n) VALUES (2)",
                         "COPY t TO STDOUT",
                         "SELECT 'x'::citext",
                         "SELECT 'x'::login",
                         "CREATE TABLE u (c citext)",
                         "CREATE INDEX ON t (c)",
                         "REINDEX TABLE keyed",
                         "ALTER TABLE t ALTER a TYPE text"});
  EXPECT_EQ(Ask("SELECT sum(n) FROM (SELECT n FROM t UNION ALL SELECT n FROM parts) both_tables"),
            "4");
  EXPECT_EQ(Ask("SELECT format_type(atttypid, atttypmod) FROM pg_attribute "
                "WHERE attrelid = 't'::regclass AND attnum IN (2, 3) ORDER BY attnum"),
            "citext\ncitext[]");
  EXPECT_EQ(Ask("SET enable_seqscan = off; SELECT n, (SELECT count(*) FROM keyed) FROM keyed"),
            "1|1");
  Run("UPDATE t SET n = n + 10; DELETE FROM t WHERE n = 12");
  Run("VACUUM t");
  Run("SELECT * FROM pg_type; SELECT * FROM information_schema.columns; SELECT * FROM pg_indexes");

  BringBack("citext");
  EXPECT_EQ(Ask("SELECT * FROM t WHERE c = 'ada'"), "11|Ada|{Bo}|Cy|(Di,1)");
  EXPECT_EQ(Ask("INSERT INTO keyed VALUES ('ADA')"), "ERROR 23505");
  EXPECT_EQ(Ask("SELECT n FROM parts WHERE c = 'ada'"), "1");
  EXPECT_EQ(Ask("SELECT 'x'::login = 'X', c FROM v"), "t|Ada");
}

TEST_F(MissingPlugin, OfAnIndexMethod) {
  Load(Example("hash"));
  Run("CREATE TABLE t (n int); CREATE INDEX by_hash ON t USING hash (n);"
      "INSERT INTO t SELECT generate_series(1, 3000); DELETE FROM t WHERE n > 2000");
  RestartWithout("hash");
  ExpectNamed("hash", {"INSERT INTO t VALUES (0)", "UPDATE t SET n = 0 WHERE n = 1",
                       "REINDEX INDEX by_hash", "CREATE INDEX ON t USING hash (n)",
                       "SELECT tenon_check_index('by_hash')"});
  EXPECT_EQ(Ask("SELECT n FROM t WHERE n = 7"), "7");
  // The places of dead rows must not be used again while the index still has them.
  ExpectNamed("hash", {"VACUUM t"});

  BringBack("hash");
  Run("VACUUM t");
  Run("INSERT INTO t SELECT generate_series(5001, 6000); SET enable_seqscan = off");
  EXPECT_THAT(Ask("EXPLAIN SELECT n FROM t WHERE n = 7"), HasSubstr("by_hash"));
  EXPECT_EQ(Ask("SELECT n FROM t WHERE n IN (7, 2500, 5500) ORDER BY n"), "7\n5500");
  EXPECT_EQ(Ask("SELECT tenon_check_index('by_hash')"), "3000");
}

TEST_F(MissingPlugin, OfAFunctionInADefinition) {
  Load(Example("levenshtein"));
  Run("CREATE VIEW v AS SELECT levenshtein('a', 'b');"
      "CREATE TABLE defaulted (n int DEFAULT levenshtein('a', 'b'));"
      "CREATE TABLE checked (a text CHECK (levenshtein(a, 'b') = 1));"
      "CREATE TABLE child () INHERITS (checked);"
      "CREATE TABLE indexed (a text); CREATE INDEX ON indexed (levenshtein(a, 'b'))");
  const std::initializer_list<const char*> statements = {
      "SELECT * FROM v", "INSERT INTO defaulted DEFAULT VALUES", "INSERT INTO checked VALUES ('a')",
      "INSERT INTO indexed VALUES ('a')"};
  RestartWithout("levenshtein");
  ExpectNamed("levenshtein", statements);
  EXPECT_EQ(Ask("SELECT count(*) FROM indexed WHERE a = 'a'"), "0");
  EXPECT_EQ(Ask("SELECT count(*) FROM checked WHERE a = 'a'"), "0");
  BringBack("levenshtein");
  for (const char* sql : statements) Run(sql);
}

TEST_F(MissingPlugin, ThatIsBundled) {
  Run("CREATE TABLE t (n int, body jsonb); CREATE INDEX ON t USING gin (body);"
      "INSERT INTO t VALUES (1, '{\"a\": 1}')");
  RestartWithout("sqljson");
  ExpectNamed("sqljson", {"SELECT body FROM t", "INSERT INTO t (n) VALUES (2)"});
  BringBack("sqljson");
  EXPECT_EQ(Ask("SET enable_seqscan = off; SELECT n FROM t WHERE body ? 'a'"), "1");
}

TEST_F(MissingPlugin, DoesNotKeepItsUsersFromBeingDropped) {
  Load(Example("vector"));
  Run("CREATE TABLE t (n int, v vector(2)); CREATE INDEX near ON t USING hnsw (v vector_l2_ops);"
      "INSERT INTO t VALUES (1, '[1,2]'); CREATE TABLE u (LIKE t INCLUDING ALL)");
  RestartWithout("vector");
  Run("DROP TABLE u");
  EXPECT_EQ(Ask("DROP EXTENSION vector"), "ERROR 2BP01");
  Run("DROP EXTENSION vector CASCADE; INSERT INTO t VALUES (2)");
  EXPECT_EQ(Ask("SELECT * FROM t"), "1\n2");
}

class NewBuild : public PluginFixture {
 protected:
  // Restarts with a build of mark_plugin.c. Gives the reason why it cannot be loaded, if any.
  std::string SwitchTo(int format_version, int older_formats, int width = 8) {
    server_.Stop(SIGTERM);
    Install(TestPlugin("mark"));
    WriteFile(FileOf("mark").concat(".build"), Cat(format_version, " ", older_formats, " ", width));
    Start();
    return ErrorOf("BEGIN; CREATE EXTENSION mark; ROLLBACK") + ErrorOf("ROLLBACK");
  }
};

TEST_F(NewBuild, OpensWhatItCanReadAndNamesWhatItCannot) {
  ASSERT_EQ(SwitchTo(1, 0), "");
  Run("CREATE TABLE t (m mark); INSERT INTO t VALUES ('a')");
  EXPECT_THAT(SwitchTo(2, 0),
              AllOf(StartsWith("55000"), HasSubstr("type \"mark\" is stored in format version 1, "
                                                   "but this build reads version 2")));
  EXPECT_THAT(ErrorOf("SELECT m FROM t"), HasSubstr("needs plugin \"mark\""));
  EXPECT_THAT(SwitchTo(1, 0, 16), HasSubstr("a width of 8, but this build has a width of 16"));

  ASSERT_EQ(SwitchTo(2, 1), "");
  EXPECT_EQ(Ask("INSERT INTO t VALUES ('b'); SELECT m FROM t"), "a1\nb2");
  EXPECT_THAT(SwitchTo(1, 0), HasSubstr("versions 1 to 2, but this build reads version 1"));
  EXPECT_THAT(SwitchTo(3, 1), HasSubstr("versions 1 to 2, but this build reads versions 2 to 3"));
  ASSERT_EQ(SwitchTo(3, 2), "");
  EXPECT_EQ(Ask("SELECT m FROM t"), "a1\nb2");
}

TEST_F(NewBuild, MayChangeATypeThatNothingUses) {
  ASSERT_EQ(SwitchTo(1, 0), "");
  Run("CREATE DATABASE other");
  ASSERT_EQ(PgConnection(server_.dsn("other")).Ask("CREATE TABLE t (m mark[])"), "CREATE TABLE");
  EXPECT_THAT(SwitchTo(5, 0), StartsWith("55000"));
  ASSERT_EQ(PgConnection(server_.dsn("other")).Ask("DROP TABLE t"), "DROP TABLE");
  EXPECT_EQ(Ask("CREATE EXTENSION mark; SELECT 'a'::mark"), "a5");
}

TEST_F(NewBuild, ThatLacksATypeIsNamedAndForgetsNothing) {
  ASSERT_EQ(SwitchTo(1, 0), "");
  Run("CREATE TABLE t (m mark)");
  ASSERT_EQ(SwitchTo(1, 0, 0), "");
  EXPECT_THAT(ErrorOf("SELECT m FROM t"), HasSubstr("no longer supplied by plugin \"mark\""));
  EXPECT_THAT(SwitchTo(2, 0), StartsWith("55000"));
}

}  // namespace
}  // namespace tenon::test
