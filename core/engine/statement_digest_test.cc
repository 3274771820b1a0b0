#include "core/engine/statement_digest.h"

#include "core/base/utf8.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(StatementDigest, NumbersLiteralsAndDropsComments) {
  const std::pair<const char*, const char*> cases[] = {
      {"SELECT  a, 'x' /* why */ FROM t\nWHERE b = 1.5 ;", "SELECT a, $1 FROM t WHERE b = $2"},
      {"SELECT $2, $$x$$, E'\\'', B'1', $1", "SELECT $2, $3, $4, $5, $1"},
      {"SELECT -1, a-1, (a)-1, a = -2", "SELECT $1, a-$2, (a)-$3, a = $4"},
      {"SELECT a IN (1, -2, '3'), a IN (1, b)", "SELECT a IN ($1 /*, ... */), a IN ($2, b)"},
      {"SELECT ARRAY[1,2]", "SELECT ARRAY[$1 /*, ... */]"},
      {"SELECT 1, 'never ends", "SELECT $1, ..."},
  };
  for (const auto& [sql, normalized] : cases) EXPECT_EQ(DigestOf(sql).normalized_text, normalized);
}

TEST(StatementDigest, FingerprintTellsOnlyRealDifferences) {
  const uint64_t base = DigestOf("SELECT a FROM t WHERE b IN (1) AND c = 'x'").fingerprint;
  EXPECT_EQ(DigestOf("select A from T where b in (2,3) and c=-4; -- so").fingerprint, base);
  EXPECT_NE(DigestOf("SELECT \"A\" FROM t WHERE b IN (1) AND c = 'x'").fingerprint, base);
  EXPECT_NE(DigestOf("SELECT a FROM t WHERE b IN (1) AND c > 'x'").fingerprint, base);
  EXPECT_NE(DigestOf("SELECT ab, c").fingerprint, DigestOf("SELECT a b, c").fingerprint);
}

TEST(StatementDigest, LongTextIsCutButHashedWhole) {
  std::string sql = "SELECT ";
  while (sql.size() < 2 * kMaxNormalizedBytes) sql += "éé, ";
  const StatementDigest digest = DigestOf(sql + "a");
  EXPECT_LE(digest.normalized_text.size(), kMaxNormalizedBytes);
  EXPECT_TRUE(IsValidText(digest.normalized_text));
  EXPECT_NE(digest.fingerprint, DigestOf(sql + "b").fingerprint);
}

TEST(MaskPasswords, KeepsAllButTheValue) {
  EXPECT_EQ(MaskPasswords("CREATE USER a PASSWORD 'x' LOGIN; ALTER ROLE b password $q$y$q$"),
            "CREATE USER a PASSWORD '********' LOGIN; ALTER ROLE b password '********'");
  for (const char* sql : {"ALTER ROLE a PASSWORD NULL", "SELECT password FROM t WHERE a = 'x'",
                          "CREATE TABLE t (password text)"}) {
    EXPECT_EQ(MaskPasswords(sql), sql);
    EXPECT_FALSE(DigestOf(sql).needs_masking);
  }
}

TEST(MaskPasswords, NoCutOrMistakeShowsIt) {
  for (const std::string_view sql : {
           "ALTER ROLE a ENCRYPTED PassWord /* c */ E'zq\\'zq' VALID UNTIL 'infinity'",
           "ALTER ROLE a PASSWORD 'zq'\n'zq'",
           "ALTER ROLE a PASSWORD U&'zq!0041' UESCAPE '!'",
           "SELECT 1; CREATE GROUP a PASSWORD'zq'; SELECT 'b'",
           "ALTER ROLE a PASSWORD zq",
           "ALTER ROLE a PASSWORD = 'zq'",
           "ALTER USER a PASSWORD \"zq\"",
           "ALTER ROLE a PASSWORD 'zq'zq'zq'",
           "ALTER ROLE a PASSWORD 'zq' zq'",
           "ALTER ROLE 'a PASSWORD 'zq'",
           "ALTR ROLE a PASSWORD 'zq\xff'",
       }) {
    for (size_t size = 0; size <= sql.size(); ++size) {
      const std::string_view start = sql.substr(0, size);
      if (size < sql.size() && sql.ends_with("'zq' zq'")) continue;  // Its start is a good clause.
      if (size < sql.size() && sql.starts_with("ALTER ROLE 'a")) continue;
      EXPECT_THAT(MaskPasswords(start), Not(HasSubstr("zq"))) << start;
      EXPECT_THAT(DigestOf(start).normalized_text, Not(HasSubstr("zq"))) << start;
    }
    EXPECT_TRUE(DigestOf(sql).needs_masking) << sql;
  }
}

}  // namespace
}  // namespace tenon
