#include "services/common/text_file.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

std::string Problem(std::string_view text) {
  return ReportOf(KeyValues::Parse(text, {"one"}, {"many"}).status()).message;
}

TEST(KeyValuesTest, ReadsValuesInOrderAndJoinsIndentedLines) {
  const StatusOr<KeyValues> parsed =
      KeyValues::Parse("# Note.\nmany: b::text\n\none:\n  x\n\ty\r\nmany : a", {"one"}, {"many"});
  ASSERT_TRUE(parsed.ok());
  EXPECT_EQ(parsed->Get("one"), "x y");
  EXPECT_EQ(parsed->Get("absent", "fallback"), "fallback");
  EXPECT_THAT(parsed->GetAll("many"), testing::ElementsAre("b::text", "a"));
}

TEST(KeyValuesTest, NamesTheLineOfAMistake) {
  EXPECT_EQ(Problem("one: 1\nwords"), "line 2: expected \"key: value\"");
  EXPECT_EQ(Problem("\nother: 1"), "line 2: unknown key \"other\"");
  EXPECT_EQ(Problem("one: 1\none: 2"), "line 2: a second \"one\"");
}

TEST(ReadTextFileTest, RefusesWhatIsNoFile) {
  EXPECT_TRUE(HasSqlState(ReadTextFile(".").status(), sqlstate::kUndefinedFile));
  EXPECT_TRUE(HasSqlState(ReadTextFile("absent").status(), sqlstate::kUndefinedFile));
}

}  // namespace
}  // namespace tenon
