#include "core/plan/pruning.h"

#include <gtest/gtest.h>

#include <random>

#include "core/runtime/partition_key.h"

namespace tenon {
namespace {

constexpr Oid kDefault = 999;

std::string Key(int value) { return {'\x01', static_cast<char>(value)}; }

KeySet Between(int low, int high) {
  KeySet from;
  KeySet to;
  from.AddComparison(KeyComparison::kGreaterOrEqual, Key(low));
  to.AddComparison(KeyComparison::kLessOrEqual, Key(high));
  from.IntersectWith(to);
  return from;
}

void AddRange(PartitionMap& map, Oid partition, std::string lower, std::string upper) {
  map.Add(partition, {.lower = {.key = std::move(lower)}, .upper = {.key = std::move(upper)}});
}

std::vector<Oid> Prune(const PartitionMap& map, const std::vector<KeySet>& parts,
                       PartitionStrategy strategy = PartitionStrategy::kRange) {
  std::vector<Oid> partitions;
  const auto hash_of = [](size_t, std::string_view key) {
    return key == Key(5) ? std::optional<uint64_t>(77) : std::nullopt;
  };
  PrunePartitions(map, strategy, parts, hash_of, partitions);
  return partitions;
}

TEST(PrunePartitions, ReadsTheDefaultOnlyForGapsAndNull) {
  PartitionMap map;
  AddRange(map, 1, Key(0), Key(10));
  AddRange(map, 2, Key(10), Key(20));
  AddRange(map, 3, Key(30), Key(40));
  map.Add(kDefault, {.is_default = true});
  EXPECT_EQ(Prune(map, {Between(10, 10)}), std::vector<Oid>{2});
  EXPECT_EQ(Prune(map, {Between(5, 19)}), (std::vector<Oid>{1, 2}));
  EXPECT_EQ(Prune(map, {Between(15, 30)}), (std::vector<Oid>{2, 3, kDefault}));
  EXPECT_EQ(Prune(map, {KeySet::OnlyNull()}), std::vector<Oid>{kDefault});
  EXPECT_EQ(Prune(map, {Between(7, 3)}), std::vector<Oid>{});
}

TEST(PrunePartitions, UsesALaterPartAfterAnEquality) {
  PartitionMap map;
  AddRange(map, 1, Key(1) + Key(0), Key(1) + Key(50));
  AddRange(map, 2, Key(1) + Key(50), Key(2) + Key(0));
  AddRange(map, 3, Key(2) + Key(0), Key(9) + Key(0));
  EXPECT_EQ(Prune(map, {Between(1, 1), Between(60, 70)}), std::vector<Oid>{2});
  EXPECT_EQ(Prune(map, {Between(1, 1), KeySet::Everything()}), (std::vector<Oid>{1, 2}));
  EXPECT_EQ(Prune(map, {Between(1, 2), Between(60, 70)}), (std::vector<Oid>{1, 2, 3}));
}

TEST(PrunePartitions, HashNeedsSingleValues) {
  PartitionMap map;
  for (uint32_t remainder = 0; remainder < 4; ++remainder) {
    map.Add(remainder + 1,
            {.strategy = PartitionStrategy::kHash, .modulus = 4, .remainder = remainder});
  }
  EXPECT_EQ(Prune(map, {Between(5, 5)}, PartitionStrategy::kHash),
            std::vector<Oid>{static_cast<Oid>(WithPartHash(0, 77) % 4 + 1)});
  EXPECT_EQ(Prune(map, {Between(5, 6)}, PartitionStrategy::kHash).size(), 4U);
  EXPECT_EQ(Prune(map, {Between(6, 6)}, PartitionStrategy::kHash).size(), 4U);
  EXPECT_EQ(Prune(map, {KeySet::OnlyNull()}, PartitionStrategy::kHash), std::vector<Oid>{1});
}

TEST(CheckIndex, FindsWhatALinearSearchFinds) {
  std::mt19937 random(3);
  const auto random_range = [&] {
    const int low = static_cast<int>(random() % 100);
    return Between(low, low + static_cast<int>(random() % 12));
  };
  std::vector<KeySet> allowed = {KeySet::Everything(), KeySet::OnlyNull()};
  while (allowed.size() < 60) allowed.push_back(random_range());
  const CheckIndex index(allowed);
  for (int round = 0; round < 300; ++round) {
    KeySet wanted = random_range();
    wanted.AddAll(round % 10 == 0 ? KeySet::OnlyNull() : random_range());
    wanted.Normalize();
    std::vector<uint32_t> expected;
    for (uint32_t child = 0; child < allowed.size(); ++child) {
      if (allowed[child].Overlaps(wanted)) expected.push_back(child);
    }
    std::vector<uint32_t> found;
    index.Find(wanted, found);
    ASSERT_EQ(found, expected);
  }
}

}  // namespace
}  // namespace tenon
