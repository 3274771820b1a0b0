// Expected results are PostgreSQL's; the properties use seeded random values.
#include "plugins/lib/decimal/decimal.h"

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

namespace tenon::decimal {
namespace {

Decimal D(std::string_view text) { return *Parse(text); }

std::string Show(const DecimalOr& result) {
  return result.ok() ? result->ToString() : result.failure().sqlstate;
}

std::string Stored(const Decimal& value) {
  std::string stored;
  value.AppendStored(stored);
  return stored;
}

std::string Key(const Decimal& value) {
  std::string key;
  value.AppendKey(key);
  return key;
}

// Around the limits of 64 and 128 bits and of the short exponents, with trailing zeros.
std::vector<Decimal> Samples() {
  std::vector<Decimal> samples = {D("0"),
                                  D("0.00"),
                                  D("NaN"),
                                  D("inf"),
                                  D("-inf"),
                                  D("1"),
                                  D("1.0"),
                                  D("9223372036854775807"),
                                  D("-9223372036854775808"),
                                  D("170141183460469231731687303715884105727")};
  std::mt19937 random(7);
  for (int i = 0; i < 90; ++i) {
    std::string text = random() % 2 == 0 ? "-" : "";
    for (size_t n = 1 + random() % (i % 3 == 0 ? 45 : 19); n > 0; --n) text += "0019"[random() % 4];
    const int range = i % 5 == 0 ? 160 : 4;
    samples.push_back(
        D(text + "e" + std::to_string(static_cast<int>(random() % (2 * range)) - range)));
  }
  return samples;
}

TEST(Decimal, ParsesEveryNotation) {
  EXPECT_EQ(Show(Parse(" -1_000.50 ")), "-1000.50");
  EXPECT_EQ(Show(Parse("1.25e1")), "12.5");
  EXPECT_EQ(Show(Parse(".5e-3")), "0.0005");
  EXPECT_EQ(Show(Parse("0xFFFF_FFFF_FFFF_FFFF_FF")), "4722366482869645213695");
  EXPECT_EQ(Show(Parse("-Inf")), "-Infinity");
  for (const char* bad : {"", ".", "1e", "1__0", "_1", "1._5", "+NaN", "0x", "1 2", "0b2"}) {
    EXPECT_EQ(Show(Parse(bad)), "22P02") << bad;
  }
  EXPECT_TRUE(Parse("9e131071").ok());
  EXPECT_EQ(Show(Parse("1e131072")), "22003");
  EXPECT_EQ(Show(Parse("1e-16384")), "22003");
}

TEST(Decimal, ChoosesTheScaleOfInexactResults) {
  EXPECT_EQ(Show(Divide(D("1"), D("3"))), "0.33333333333333333333");
  EXPECT_EQ(Show(Divide(D("-20"), D("3"))), "-6.6666666666666667");
  EXPECT_EQ(Show(SquareRoot(D("2"))), "1.414213562373095");
  EXPECT_EQ(Show(Exp(D("1"))), "2.7182818284590452");
  EXPECT_EQ(Show(Ln(D("2"))), "0.6931471805599453");
  EXPECT_EQ(Show(Log(D("2"), D("64"))), "6.0000000000000000");
  EXPECT_EQ(Show(Power(D("2"), D("-2"))), "0.2500000000000000");
  EXPECT_EQ(Show(Power(D("2"), D("0.5"))), "1.4142135623730950");
}

TEST(Decimal, ReportsUndefinedResults) {
  EXPECT_EQ(Show(Divide(D("inf"), D("0"))), "22012");
  EXPECT_EQ(Show(Ln(D("0"))), "2201E");
  EXPECT_EQ(Show(Power(D("-1"), D("0.5"))), "2201F");
  EXPECT_EQ(Show(Multiply(D("1e100000"), D("1e40000"))), "22003");
  EXPECT_EQ(Show(Constrain(D("99.995"), 4, 2)), "22003");
  EXPECT_EQ(Show(Add(D("inf"), D("-inf"))), "NaN");
}

TEST(Decimal, Rounds) {
  EXPECT_EQ(Show(Round(D("-2.5"), 0)), "-3");
  EXPECT_EQ(Show(Round(D("1250"), -2)), "1300");
  EXPECT_EQ(Show(Round(D("-2.1"), 0, Rounding::kFloor)), "-3");
  EXPECT_EQ(Show(Round(D("-2.9"), 0, Rounding::kCeiling)), "-2");
  EXPECT_EQ(D("1.2300").Trimmed().ToString(), "1.23");
}

TEST(Decimal, StoredFormIsCompactAndLosesNothing) {
  EXPECT_EQ(Stored(D("0.07")).size(), 2);
  EXPECT_EQ(Stored(D("54321.98")).size(), 4);
  for (const Decimal& value : Samples()) {
    EXPECT_EQ(Decimal::FromStored(Stored(value)).ToString(), value.ToString());
  }
}

TEST(Decimal, KeysComparePrefixFreeAsValuesDo) {
  const std::vector<Decimal> samples = Samples();
  for (const Decimal& a : samples) {
    if (const auto small = a.ToSmall()) {
      std::array<char, kMaxSmallKeyBytes> key;
      ASSERT_EQ(std::string(key.data(), WriteKey(*small, key.data())), Key(a));
    }
    for (const Decimal& b : samples) {
      ASSERT_EQ(Key(a) <=> Key(b), Compare(a, b) <=> 0) << a.ToString() << " " << b.ToString();
      ASSERT_EQ(Key(a).starts_with(Key(b)), Compare(a, b) == 0);
    }
  }
}

TEST(Decimal, QuickAndGeneralArithmeticAgree) {
  const std::vector<Decimal> samples = Samples();
  int quick_products = 0;
  for (const Decimal& a : samples) {
    for (const Decimal& b : samples) {
      if (!a.is_finite() || !b.is_finite()) continue;
      ASSERT_EQ(Compare(a + b - b, a), 0);
      if (!b.is_zero()) ASSERT_EQ(Compare(*DivideTruncated(a, b) * b + *Modulo(a, b), a), 0);
      if (!a.ToSmall() || !b.ToSmall()) continue;
      SmallDecimal quick;
      if (SubtractSmall(*a.ToSmall(), *b.ToSmall(), quick)) {
        ASSERT_EQ(Decimal(quick).ToString(), (a - b).ToString());
      }
      if (MultiplySmall(*a.ToSmall(), *b.ToSmall(), quick)) {
        ASSERT_EQ(Decimal(quick).ToString(), (a * b).ToString());
        ++quick_products;
      }
    }
  }
  EXPECT_GT(quick_products, 100);
}

}  // namespace
}  // namespace tenon::decimal
