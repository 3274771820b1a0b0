#include "plugins/pgstats/shared_table.h"

#include <map>
#include <random>

#include "gtest/gtest.h"

namespace tenon::pgstats {
namespace {

struct CollidingKey {
  size_t Hash() const { return id % 3 + 126; }
  friend bool operator==(CollidingKey, CollidingKey) = default;
  uint32_t id;
};

struct Entry {
  CollidingKey key;
  uint32_t count;
};

TEST(SharedTable, AgreesWithAMapThroughUpdatesAndRemovals) {
  constexpr uint32_t kCapacity = 50;
  constexpr uint32_t kIds = 80;
  std::vector<uint64_t> memory(SharedTable<Entry>::BytesFor(kCapacity) / sizeof(uint64_t) + 1);
  SharedTable<Entry> table(memory.data(), kCapacity);
  std::map<uint32_t, uint32_t> model;
  std::mt19937 random(11);
  int refusals = 0;
  for (int step = 1; step <= 3000; ++step) {
    const uint32_t id = random() % kIds;
    const bool fits = model.contains(id) || model.size() < kCapacity;
    ASSERT_EQ(table.Update({id}, [](Entry& entry) { ++entry.count; }), fits);
    fits ? void(++model[id]) : void(++refusals);
    if (step % 100 != 0) continue;
    const uint32_t doomed = random() % 4;
    EXPECT_EQ(table.RemoveIf([&](const Entry& entry) { return entry.key.id % 4 == doomed; }),
              std::erase_if(model, [&](const auto& entry) { return entry.first % 4 == doomed; }));
    ASSERT_EQ(table.size(), model.size());
    for (uint32_t other = 0; other < kIds; ++other)
      ASSERT_EQ(table.Find({other}).count, model.contains(other) ? model[other] : 0);
  }
  EXPECT_GT(refusals, 0);
}

}  // namespace
}  // namespace tenon::pgstats
