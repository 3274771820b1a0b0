// The expected values are those of PostgreSQL 18's hash*extended functions.
#include "plugins/lib/hash/value_hash.h"

#include <gtest/gtest.h>

#include <cmath>

#include "plugins/lib/decimal/decimal.h"

namespace tenon::hash {
namespace {

int64_t Signed(uint64_t hash) { return static_cast<int64_t>(hash); }

uint64_t OfScaled(int64_t coefficient, int32_t scale) {
  return OfDecimal(decimal::Decimal(decimal::SmallDecimal{coefficient, scale}), 7);
}

TEST(ValueHash, Bytes) {
  EXPECT_EQ(Signed(OfBytes("", 0)), -6939563903564495251);
  EXPECT_EQ(Signed(OfBytes("abc", 0)), -6747756470228489321);
  EXPECT_EQ(Signed(OfBytes("eleven char", 7)), -997865816621645274);
  EXPECT_EQ(Signed(OfBytes("twelve chars", 7)), 5545185962805875874);
  EXPECT_EQ(Signed(OfBytes("a text of more than two blocks", UINT64_MAX)), -4115762890350583234);
}

TEST(ValueHash, Numbers) {
  EXPECT_EQ(Signed(OfInteger(-1, 7)), 8228280636233252028);
  EXPECT_EQ(Signed(OfInteger(-5000000000, 7)), -4714785727553898199);
  EXPECT_EQ(Signed(OfFloat(1.5, 7)), 5076885761154526455);
  EXPECT_EQ(Signed(OfFloat(-std::nan("1"), 7)), 4630774196508139456);
  EXPECT_EQ(Signed(OfScaled(-12345678, 3)), 1443740342888389740);
  EXPECT_EQ(Signed(OfScaled(12, 6)), -4464319189053203229);
}

TEST(ValueHash, EqualNumbersHashAlike) {
  EXPECT_EQ(OfFloat(-0.0, 7), OfFloat(0.0, 7));
  EXPECT_EQ(OfScaled(15, 1), OfScaled(15000000, 7));
}

}  // namespace
}  // namespace tenon::hash
