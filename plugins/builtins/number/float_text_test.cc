#include "plugins/builtins/number/float_text.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>
#include <string>

namespace tenon::builtins {
namespace {

template <typename Float>
std::string Show(Float value, int extra_digits = 1) {
  FloatText buffer;
  return std::string(FormatFloat(value, extra_digits, buffer));
}

TEST(FloatText, SwitchesToExponentsWherePostgresDoes) {
  EXPECT_EQ(Show(0.0001), "0.0001");
  EXPECT_EQ(Show(0.00001), "1e-05");
  EXPECT_EQ(Show(1e14), "100000000000000");
  EXPECT_EQ(Show(1e15), "1e+15");
  EXPECT_EQ(Show(1e6F), "1e+06");
  EXPECT_EQ(Show(-0.0), "-0");
  EXPECT_EQ(Show(0.1 + 0.2, 0), "0.3");
}

TEST(FloatText, AvoidsDigitsHalfwayBetweenTwoFloats) {
  EXPECT_EQ(Show(1e23), "9.999999999999999e+22");
}

TEST(FloatText, ReadsBackWhatItWrites) {
  std::mt19937_64 random(3);
  for (int i = 0; i < 2000; ++i) {
    const auto value = std::bit_cast<double>(random());
    if (std::isnan(value)) continue;
    double read = 0;
    ASSERT_EQ(ParseFloat(Show(value), read), ParseOutcome::kOk);
    ASSERT_EQ(read, value);
  }
}

TEST(FloatText, RejectsOverflowUnderflowAndJunk) {
  float value = 0;
  EXPECT_EQ(ParseFloat("1e39", value), ParseOutcome::kOutOfRange);
  EXPECT_EQ(ParseFloat("1e-46", value), ParseOutcome::kOutOfRange);
  EXPECT_EQ(ParseFloat(" 1e-45 ", value), ParseOutcome::kOk);
  EXPECT_EQ(ParseFloat("1 2", value), ParseOutcome::kBadSyntax);
  EXPECT_EQ(ParseFloat(" ", value), ParseOutcome::kBadSyntax);
}

}  // namespace
}  // namespace tenon::builtins
