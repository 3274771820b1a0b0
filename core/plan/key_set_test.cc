// Checks sets of keys against bit masks over a small domain, on seeded random sets.
#include "core/plan/key_set.h"

#include <gtest/gtest.h>

#include <random>

#include "core/plan/predicates.h"

namespace tenon {
namespace {

constexpr int kValues = 24;

std::string Key(int value) { return {'\x01', static_cast<char>(value * 11)}; }

uint32_t MaskOf(const KeySet& set) {
  uint32_t mask = 0;
  for (int value = 0; value < kValues; ++value) mask |= set.Contains(Key(value)) ? 1U << value : 0;
  return mask;
}

KeySet RandomSet(std::mt19937& random, uint32_t& mask) {
  constexpr uint32_t kAll = (1U << kValues) - 1;
  KeySet set;
  mask = 0;
  for (int terms = static_cast<int>(random() % 4); terms > 0; --terms) {
    const int value = static_cast<int>(random() % kValues);
    const uint32_t at = 1U << value;
    const std::pair<KeyComparison, uint32_t> choices[] = {
        {KeyComparison::kEqual, at},
        {KeyComparison::kNotEqual, kAll & ~at},
        {KeyComparison::kLess, at - 1},
        {KeyComparison::kLessOrEqual, at | (at - 1)},
        {KeyComparison::kGreater, kAll & ~(at | (at - 1))},
        {KeyComparison::kGreaterOrEqual, kAll & ~(at - 1)}};
    const auto& [comparison, bits] = choices[random() % 2 == 0 ? 0 : random() % 6];
    set.AddComparison(comparison, Key(value));
    mask |= bits;
  }
  set.Normalize();
  return set;
}

TEST(KeySet, AgreesWithBitMasks) {
  std::mt19937 random(7);
  for (int round = 0; round < 2000; ++round) {
    uint32_t first_mask = 0;
    uint32_t second_mask = 0;
    KeySet first = RandomSet(random, first_mask);
    const KeySet second = RandomSet(random, second_mask);
    ASSERT_EQ(MaskOf(first), first_mask);
    ASSERT_EQ(MaskOf(first.OtherValues()), ~first_mask & ((1U << kValues) - 1));
    // Bytes know nothing of the gaps in a domain, so these two may err, but only on the safe side.
    ASSERT_TRUE(first.Overlaps(second) || (first_mask & second_mask) == 0);
    ASSERT_TRUE(!first.IsSubsetOf(second) || (first_mask & ~second_mask) == 0);
    first.IntersectWith(second);
    ASSERT_EQ(MaskOf(first), first_mask & second_mask);
    ASSERT_TRUE(first.IsSubsetOf(second));
  }
}

TEST(KeySet, KeepsNullApart) {
  EXPECT_FALSE(KeySet::OnlyNull().Overlaps(KeySet::AllValues()));
  EXPECT_FALSE(KeySet::Everything().IsSubsetOf(KeySet::AllValues()));
  EXPECT_TRUE(KeySet::Everything().OtherValues().empty());
}

TEST(LikePrefix, EndsAtTheFirstWildcard) {
  EXPECT_EQ(LikePrefix("ab\\%c_d%"), "ab%c");
  EXPECT_EQ(LikePrefix("%ab"), "");
  EXPECT_EQ(LikePrefix("ab\\"), "ab");
}

TEST(RegexPrefix, LeavesOutWhatIsOptional) {
  EXPECT_EQ(RegexPrefix("^ab.c"), "ab");
  EXPECT_EQ(RegexPrefix("^abc*"), "ab");
  EXPECT_EQ(RegexPrefix("^ab|c"), "");
  EXPECT_EQ(RegexPrefix("ab"), "");
}

TEST(TextAfterPrefix, StaysValidUtf8) {
  EXPECT_EQ(TextAfterPrefix("ab"), "ac");
  EXPECT_EQ(TextAfterPrefix("aé"), "aê");
  EXPECT_EQ(TextAfterPrefix("aÿ\x7F"), "b");
  EXPECT_EQ(TextAfterPrefix("ÿ"), std::nullopt);
}

}  // namespace
}  // namespace tenon
