#include "core/sql/parse/lexer.h"

#include <string>
#include <string_view>

#include "core/base/test_util.h"
#include "core/sql/parse/keywords.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

// The values of the tokens, joined by "|"; or the SQLSTATE of the first error.
std::string Values(std::string_view sql) {
  Lexer lexer(sql);
  std::string values;
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    if (token.kind == TokenKind::kError) return SqlStateOf(lexer.error());
    const StatusOr<std::string> value = Decode(token);
    if (!value.ok()) return SqlStateOf(value);
    Append(values, values.empty() ? "" : "|", *value);
  }
  return values;
}

TEST(Lexer, FoldsBareNamesAndKeepsQuotedOnes) {
  EXPECT_EQ(Values(R"(Abc "Abc" "a""b" a$1 U&"d\0061t")"), "abc|Abc|a\"b|a$1|dat");
}

TEST(Lexer, CutsLongNamesBetweenCharacters) {
  EXPECT_EQ(Values(std::string(62, 'a') + "\xC3\xA9"), std::string(62, 'a'));
}

TEST(Lexer, SkipsNestedComments) {
  EXPECT_EQ(Values("a /* b /* c */ d */ e -- f\n g"), "a|e|g");
  EXPECT_EQ(Values("a /* b /* c */"), "42601");
}

TEST(Lexer, ReadsNumbersInEveryBase) {
  EXPECT_EQ(Values("1_000 0x_FF 0o17 0b101 .5 1. 1e-3 1..2"), "1000|255|15|5|.5|1.|1e-3|1|..|2");
  EXPECT_EQ(Values("0x10000000000000000"), "18446744073709551616");
  for (const char* junk : {"1a", "0x", "1_", "1__0", "1e", "$1a"}) EXPECT_EQ(Values(junk), "42601");
}

TEST(Lexer, EndsOperatorsBeforeASign) {
  EXPECT_EQ(Values("a*-1 b@-1 c!=d e<=>f g+/**/h"), "a|*|-|1|b|@-|1|c|<>|d|e|<=>|f|g|+|h");
}

TEST(Lexer, UnescapesStrings) {
  EXPECT_EQ(Values(R"('a''b\' E'\t\x41\101\u00e9\'' $x$ $$ $x$)"), "a'b\\|\tAA\xC3\xA9'| $$ ");
  EXPECT_EQ(Values(R"(U&'!D83D!DE00!!' UESCAPE '!')"), "\xF0\x9F\x98\x80!");
}

TEST(Lexer, JoinsStringsOnlyAcrossLines) { EXPECT_EQ(Values("'a' -- it's\n 'b' 'c'"), "ab|c"); }

TEST(Lexer, RefusesBadEscapes) {
  EXPECT_EQ(Values(R"(E'\u12')"), "22025");
  EXPECT_EQ(Values(R"(E'\xff')"), "22021");
  EXPECT_EQ(Values(R"(E'\0')"), "22021");
  EXPECT_EQ(Values(R"(E'\ud800a')"), "42601");
  EXPECT_EQ(Values(R"(E'a\')"), "42601");
}

TEST(Keywords, QuotesOnlyWhatNeedsIt) {
  EXPECT_EQ(QuoteName("plain_1"), "plain_1");
  EXPECT_EQ(QuoteName("select"), "\"select\"");
  EXPECT_EQ(QuoteName("A\"b"), "\"A\"\"b\"");
  EXPECT_EQ(QuoteString("it's"), "'it''s'");
}

}  // namespace
}  // namespace tenon
