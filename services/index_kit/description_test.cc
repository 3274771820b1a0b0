#include "services/index_kit/description.h"

#include "gtest/gtest.h"

namespace tenon::kit {
namespace {

constexpr char kStart[] = "type: int\nvalue: n\nindex: (v)\n";

std::string Problem(const std::string& text) {
  return ReportOf(IndexDescription::Parse(text).status()).message;
}

TEST(IndexDescriptionTest, ReadsNumbers) {
  const auto parsed =
      IndexDescription::Parse(Cat(kStart, "order: v <-> $1\nrecall: 0.5\nrows: 200"));
  ASSERT_TRUE(parsed.ok());
  EXPECT_EQ(parsed->recall, 0.5);
  EXPECT_EQ(parsed->rows, 200);
}

TEST(IndexDescriptionTest, RefusesAFileThatWouldTestNothing) {
  EXPECT_EQ(Problem("type: int"), "\"value\" is missing");
  EXPECT_EQ(Problem(kStart), "give at least one \"where\" or \"order\"");
  EXPECT_EQ(Problem(Cat(kStart, "where: v = $1\nrecall: 1")), "\"recall\" goes with \"order\"");
  EXPECT_EQ(Problem(Cat(kStart, "order: v\nrecall: nan")), "\"recall\" is a number from 0 to 1");
  EXPECT_EQ(Problem(Cat(kStart, "where: v\nrounds: 0")), "\"rounds\" is a number from 1 to 100000");
}

}  // namespace
}  // namespace tenon::kit
