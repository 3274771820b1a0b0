// Whatever the lanes compute must be, byte for byte, what the general arithmetic stores.
#include "plugins/builtins/number/numeric_lanes.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "plugins/builtins/number/numeric.h"

namespace tenon::builtins {
namespace {

TEST(NumericLanes, AgreeWithGeneralArithmeticAndTouchOnlyTheirRows) {
  if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << "no AVX2";
  constexpr std::array<uint16_t, 4> kIds = {0, 2, 3, 5};
  std::mt19937_64 random(5);
  uint32_t computed = 0;
  for (int round = 0; round < 6000; ++round) {
    std::array<std::array<Bytes, 6>, 3> columns{};
    std::array<Vector, 3> vectors{};
    for (size_t i = 0; i < 3; ++i) vectors[i] = {columns[i].data(), nullptr, kEveryRow};
    for (size_t i = 0; i < 2; ++i) {
      const auto shift = random() % 64;
      const int32_t scale = std::array{0, 2, 2, 2, 100}[random() % 5];
      for (Bytes& value : columns[i]) {
        value = decimal::StoreSmall({static_cast<int64_t>(random()) >> shift, scale});
        if (random() % 50 == 0) value = MakeBytes("\xFF");  // NaN.
      }
      if (random() % 4 == 0) vectors[i].row_mask = 0;
    }
    const auto operation = static_cast<LaneOperation>(round % 3);
    const uint32_t done =
        ComputeInLanes(operation, vectors[0], vectors[1], {kIds.data(), 4}, vectors[2]);
    for (uint32_t i = 0; i < done; ++i) {
      const Decimal a = ToDecimal(ValueAt<Bytes>(vectors[0], kIds[i]));
      const Decimal b = ToDecimal(ValueAt<Bytes>(vectors[1], kIds[i]));
      std::string expected;
      std::array{a + b, a - b, a * b}[round % 3].AppendStored(expected);
      ASSERT_TRUE(SameBytes(columns[2][kIds[i]], MakeBytes(expected))) << round;
    }
    ASSERT_EQ(columns[2][1].small.size + columns[2][4].small.size, 0);
    computed += done;
  }
  EXPECT_GT(computed, 4000);
}

}  // namespace
}  // namespace tenon::builtins
