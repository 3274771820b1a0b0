#include "plugins/builtins/number/integer_codec.h"

#include <gtest/gtest.h>

#include <set>
#include <string>

namespace tenon::builtins {
namespace {

TEST(IntegerKey, AscendsAndRoundTripsAroundEveryPowerOfTwo) {
  std::set<int64_t> values = {INT64_MIN, INT64_MAX};
  for (int bit = 0; bit < 63; ++bit) {
    for (const int64_t near : {-1, 0, 1}) {
      values.insert({(int64_t{1} << bit) + near, -(int64_t{1} << bit) + near});
    }
  }
  std::string previous;
  for (const int64_t value : values) {
    const Bytes key = IntegerKey(value);
    const std::string bytes(View(key));
    EXPECT_LT(previous, bytes) << value;
    EXPECT_TRUE(SameBytes(key, MakeBytes(bytes))) << "padding of " << value;
    EXPECT_EQ(IntegerFromKey(key), value);
    EXPECT_EQ(IntegerKeyLength((bytes + "more").data(), bytes.size() + 4), bytes.size());
    EXPECT_EQ(IntegerKeyLength(bytes.data(), bytes.size() - 1), 0);
    previous = bytes;
  }
}

TEST(IntegerKey, IsShortForEverydayValues) {
  EXPECT_EQ(IntegerKey(7).small.size, 1);
  EXPECT_EQ(IntegerKey(100'000'000).small.size, 4);
}

TEST(ParseInteger, TakesSqlNotationWithinTheLimits) {
  const auto parse = [](std::string_view text) -> std::string {
    int64_t value = 0;
    const ParseOutcome outcome = ParseInteger(text, INT16_MIN, INT16_MAX, value);
    if (outcome == ParseOutcome::kOk) return std::to_string(value);
    return outcome == ParseOutcome::kBadSyntax ? "syntax" : "range";
  };
  EXPECT_EQ(parse(" +1_000 "), "1000");
  EXPECT_EQ(parse("-0x8000"), "-32768");
  EXPECT_EQ(parse("0b_101"), "5");
  EXPECT_EQ(parse("0x8000"), "range");
  EXPECT_EQ(parse("99999999999999999999"), "range");
  for (const char* bad : {"", "-", "_1", "1_", "1__0", "0o8", "1.0", "- 1"}) {
    EXPECT_EQ(parse(bad), "syntax") << bad;
  }
}

}  // namespace
}  // namespace tenon::builtins
