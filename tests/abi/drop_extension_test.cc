// DROP EXTENSION, and each way in which an object can depend on a plugin.
#include "tests/abi/plugin_fixture.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;

struct Dependent {
  const char* extension;
  const char* definition;
  const char* count;  // From here on, a query that counts it.
};

constexpr char kColumn[] = "pg_attribute WHERE attrelid = 't'::regclass AND attname = 'c'";
constexpr char kRelation[] = "pg_class WHERE relname = 'd'";
constexpr char kConstraint[] = "pg_constraint WHERE conname = 'd'";
constexpr char kDefault[] = "pg_attrdef";

constexpr Dependent kDependents[] = {
    {"citext", "ALTER TABLE t ADD c citext", kColumn},
    {"citext", "ALTER TABLE t ADD c citext[]", kColumn},
    {"citext", "CREATE DOMAIN d AS citext", "pg_type WHERE typname = 'd'"},
    {"citext", "CREATE TYPE d AS (c citext, n int)",
     "pg_attribute WHERE attname = 'c' AND attrelid = 'd'::regclass"},
    {"citext", "CREATE VIEW d AS SELECT 1 WHERE NULL::citext IS NULL", kRelation},
    {"citext", "CREATE INDEX d ON t ((a::citext))", kRelation},
    {"citext", "ALTER TABLE t ADD CONSTRAINT d CHECK (a::citext <> 'x')", kConstraint},
    {"levenshtein", "CREATE VIEW d AS SELECT (SELECT levenshtein(a, 'x')) FROM t", kRelation},
    {"levenshtein", "ALTER TABLE t ALTER n SET DEFAULT levenshtein('a', 'b')", kDefault},
    {"levenshtein", "ALTER TABLE t ADD c int GENERATED ALWAYS AS (levenshtein(a, 'b')) STORED",
     kColumn},
    {"levenshtein", "ALTER TABLE t ADD CONSTRAINT d CHECK (levenshtein(a, 'b') < 9)", kConstraint},
    {"levenshtein", "CREATE DOMAIN e AS text CONSTRAINT d CHECK (levenshtein(VALUE, 'b') < 9)",
     kConstraint},
    {"levenshtein", "CREATE INDEX d ON t (levenshtein(a, 'b'))", kRelation},
    {"levenshtein", "CREATE INDEX d ON t (n) WHERE levenshtein(a, 'b') = 1", kRelation},
    {"levenshtein", "CREATE TABLE d (a text) PARTITION BY LIST (levenshtein(a, 'b'))", kRelation},
    {"caller", "CREATE VIEW d AS SELECT moving_sum(n) FROM t", kRelation},
    {"ngrams", "CREATE VIEW d AS SELECT 1 FROM ngrams('abc', 2)", kRelation},
    {"pulse", "CREATE VIEW d AS SELECT 1 FROM pulse", kRelation},
    {"hash", "CREATE INDEX d ON t USING hash (n)", kRelation},
    {"sqljson", "ALTER TABLE t ADD c jsonb", kColumn},
    {"sqljson", "CREATE VIEW d AS SELECT JSON_VALUE(a, '$') FROM t", kRelation},
    {"gin", "CREATE INDEX d ON t USING gin ((ARRAY[n]))", kRelation},
};

using DropExtension = PluginFixture;

TEST_F(DropExtension, IsRefusedOrCascadesForEachKindOfDependent) {
  for (const char* name : {"citext", "levenshtein", "ngrams", "pulse", "hash"}) {
    Install(Example(name));
  }
  Install(TestPlugin("caller"));
  for (const Dependent& dependent : kDependents) {
    SCOPED_TRACE(dependent.definition);
    const std::string drop = Cat("DROP EXTENSION ", dependent.extension);
    const std::string count = Cat("SELECT count(*) FROM ", dependent.count);
    Run(Cat("CREATE EXTENSION ", dependent.extension));
    Run("CREATE TABLE t (a text, n int); INSERT INTO t VALUES ('1', 1)");
    Run(dependent.definition);
    EXPECT_EQ(Ask(drop), "ERROR 2BP01");
    EXPECT_EQ(Ask(count), "1");
    Run(drop + " CASCADE");
    EXPECT_EQ(Ask(count), "0");
    EXPECT_EQ(Ask("SELECT a, n, (SELECT count(*) FROM pg_extension) FROM t"), "1|1|0");
    Run("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
  }
}

TEST_F(DropExtension, IgnoresWhatNoLongerOrNeverUsedIt) {
  Load(Example("levenshtein"));
  Load(Example("citext"));
  Run("CREATE TABLE t (c citext, n int DEFAULT levenshtein('a', 'b'));"
      "CREATE VIEW v AS SELECT levenshtein('a', 'b') AS n");
  Restart();
  Run("ALTER TABLE t ALTER n SET DEFAULT 1");
  EXPECT_EQ(Ask("DROP EXTENSION levenshtein"), "ERROR 2BP01");
  Run("CREATE OR REPLACE VIEW v AS SELECT 1 AS n; DROP EXTENSION levenshtein");
  EXPECT_EQ(Ask("SELECT extname FROM pg_extension"), "citext");
}

TEST_F(DropExtension, RollsBack) {
  Load(Example("citext"));
  Run("CREATE TABLE t AS SELECT 1 AS n, 'A'::citext AS c");
  Run("BEGIN; DROP EXTENSION citext CASCADE; ROLLBACK");
  EXPECT_EQ(Ask("SELECT t.*, extname FROM t, pg_extension"), "1|A|citext");
}

TEST_F(DropExtension, NeverReachesIntoAnotherDatabase) {
  Load(Example("levenshtein"));
  Run("CREATE DATABASE other");
  PgConnection other(server_.dsn("other"));
  ASSERT_EQ(other.Ask("CREATE VIEW v AS SELECT levenshtein('a', 'b')"), "CREATE VIEW");
  EXPECT_THAT(ErrorOf("DROP EXTENSION levenshtein CASCADE"), HasSubstr("another database"));
  ASSERT_EQ(other.Ask("DROP VIEW v"), "DROP VIEW");
  Run("DROP EXTENSION levenshtein");
}

TEST_F(DropExtension, WaitsForADependentThatIsBeingCreated) {
  Load(Example("levenshtein"));
  PgConnection other(server_.dsn());
  ASSERT_EQ(other.Ask("BEGIN; CREATE VIEW v AS SELECT levenshtein('a', 'b')"), "CREATE VIEW");
  EXPECT_EQ(Ask("SET lock_timeout = 20; DROP EXTENSION levenshtein"), "ERROR 55P03");
  ASSERT_EQ(other.Ask("COMMIT"), "COMMIT");
  EXPECT_EQ(Ask("DROP EXTENSION levenshtein"), "ERROR 2BP01");
}

TEST_F(DropExtension, RespectsExtensionsThatNeedIt) {
  Install(TestPlugin("faulty"), "zebra");
  Install(TestPlugin("faulty"), "needs_zebra");
  const std::string create = "CREATE EXTENSION zebra; CREATE EXTENSION needs_zebra";
  Run(create);
  EXPECT_EQ(Ask("DROP EXTENSION zebra"), "ERROR 2BP01");
  Run("DROP EXTENSION zebra, needs_zebra");
  Run(create + "; CREATE VIEW v AS SELECT needs_zebra(); DROP EXTENSION zebra CASCADE");
  EXPECT_EQ(Ask("SELECT count(*), to_regclass('v') FROM pg_extension"), "0|NULL");
}

}  // namespace
}  // namespace tenon::test
