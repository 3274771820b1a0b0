// The catalog's data structures against plain models, on seeded random input.
#include <map>
#include <random>

#include "core/base/test_util.h"
#include "core/catalog/catalog_state.h"
#include "core/catalog/partition_map.h"
#include "core/catalog/persistent_map.h"
#include "core/catalog/relation.h"
#include "gmock/gmock.h"

namespace tenon {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::map<int, int> Contents(const PersistentMap<int, int>& map, int from = 0) {
  std::map<int, int> contents;
  map.Scan(from, [&](int key, int mapped) { return contents.emplace(key, mapped).second; });
  return contents;
}

TEST(PersistentMapTest, AgreesWithAnOrderedMapAndLeavesCopiesAlone) {
  std::mt19937 random(1);
  PersistentMap<int, int> map;
  std::map<int, int> model;
  std::vector<std::pair<PersistentMap<int, int>, std::map<int, int>>> copies;
  for (int step = 0; step < 3000; ++step) {
    const int key = static_cast<int>(random() % 300);
    if (random() % 3 == 0) {
      map.Erase(key);
      model.erase(key);
    } else {
      map.Set(key, step);
      model[key] = step;
    }
    const int probe = static_cast<int>(random() % 300);
    const auto after = model.upper_bound(probe);
    const auto* floor = map.Floor(probe);
    ASSERT_EQ(floor ? floor->first : -1, after == model.begin() ? -1 : std::prev(after)->first);
    ASSERT_EQ(map.Find(probe) != nullptr, model.contains(probe));
    if (step % 300 == 0) copies.emplace_back(map, model);
  }
  for (const auto& [copy, expected] : copies) EXPECT_EQ(Contents(copy), expected);
  EXPECT_EQ(Contents(map, 150), (std::map<int, int>(model.lower_bound(150), model.end())));
}

TEST(PersistentMapTest, OrdersKeysWithEqualHeadsAndShrinksToNothing) {
  std::mt19937 random(2);
  PersistentMap<std::string, int> map;
  std::map<std::string, int> model;
  for (int step = 0; step < 5000; ++step) {
    const std::string key = std::string(random() % 10, '\xF0') + std::to_string(random() % 1000);
    map.Set(key, model[key] = step);
  }
  auto expected = model.begin();
  map.Scan(std::string_view(),
           [&](const std::string& key, int) { return key == expected++->first; });
  EXPECT_EQ(expected, model.end());
  for (const auto& [key, mapped] : model) {
    ASSERT_NE(map.Find(key), nullptr);
    ASSERT_EQ(*map.Find(key), mapped);
    map.Erase(key);
    ASSERT_EQ(map.Floor(key), nullptr);
  }
  EXPECT_TRUE(map.empty());
}

PartitionBound Range(std::string lower, std::string upper) {
  return {.lower = {.key = std::move(lower)}, .upper = {.key = std::move(upper)}};
}

PartitionBound Hash(uint32_t modulus, uint32_t remainder) {
  return {.strategy = PartitionStrategy::kHash, .modulus = modulus, .remainder = remainder};
}

TEST(PartitionMapTest, RoutesAndPrunesRanges) {
  PartitionMap map;
  map.Add(1, Range("b", "d"));
  map.Add(2, Range("d", "f"));
  map.Add(3, Range("h", "k"));
  EXPECT_EQ(map.Route("d", false), 2);
  EXPECT_EQ(map.Route("f", false), kNoOid);
  map.Add(9, {.is_default = true});
  EXPECT_EQ(map.Route("a", false), 9);
  EXPECT_EQ(map.Route("c", true), 9);
  EXPECT_THAT(map.All(), ElementsAre(1, 2, 3, 9));
  EXPECT_EQ(map.FindOverlap(Range("f", "h")), kNoOid);
  EXPECT_EQ(map.FindOverlap(Range("g", "i")), 3);
  EXPECT_EQ(map.FindOverlap(Range("e", "g")), 2);

  std::vector<Oid> found;
  EXPECT_FALSE(map.Collect({"c", "f"}, found));
  EXPECT_THAT(found, ElementsAre(1, 2));
  found.clear();
  EXPECT_TRUE(map.Collect({"e", "i"}, found));
  EXPECT_THAT(found, ElementsAre(2, 3));
  found.clear();
  EXPECT_TRUE(map.Collect({"k", std::nullopt}, found));
  EXPECT_THAT(found, IsEmpty());
}

TEST(PartitionMapTest, HashPartitionsOfSeveralModuli) {
  PartitionMap map;
  map.Add(1, Hash(2, 0));
  map.Add(2, Hash(8, 5));
  EXPECT_FALSE(map.AllowsModulus(6));
  EXPECT_TRUE(map.AllowsModulus(4));
  EXPECT_EQ(map.FindOverlap(Hash(4, 2)), 1);
  EXPECT_EQ(map.FindOverlap(Hash(4, 1)), 2);
  EXPECT_EQ(map.FindOverlap(Hash(4, 3)), kNoOid);
  EXPECT_EQ(map.RouteHash(100), 1);
  EXPECT_EQ(map.RouteHash(101), 2);
  EXPECT_EQ(map.RouteHash(103), kNoOid);
}

TEST(CatalogStateTest, IndexesFollowEachVersion) {
  Table table;
  table.oid = 20000;
  table.row_type = 20001;
  table.schema = 17000;
  table.name = "part";
  table.parents = {19000};
  table.partition_bound = Range("a", "b");
  CatalogState state;
  state.Set(table.oid, std::make_shared<Table>(table));
  const CatalogState attached = state;

  table.name = "alone";
  table.parents.clear();
  table.partition_bound.reset();
  state.Set(table.oid, std::make_shared<Table>(table));
  EXPECT_EQ(state.Find(20001)->name, "alone");
  EXPECT_EQ(state.FindByName(NameKey(NameSet::kType, 17000, "part")), nullptr);
  EXPECT_EQ(state.Partitions(19000), nullptr);
  EXPECT_THAT(state.Linked(19000, Link::kChildOf, 9), IsEmpty());

  EXPECT_EQ(attached.FindByName(NameKey(NameSet::kRelation, 17000, "part"))->oid, 20000);
  EXPECT_EQ(attached.Partitions(19000)->Route("aa", false), 20000);
  EXPECT_EQ(attached.Linked(19000, Link::kChildOf, 9).size(), 1);
}

}  // namespace
}  // namespace tenon
