// Seeded records, against std::stable_sort. Keys come from a small alphabet with zeros in it, so
// that many are equal, are prefixes of others, or share more than eight bytes.
#include "core/runtime/sorter.h"

#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "core/base/test_util.h"
#include "core/runtime/test_context.h"

namespace tenon {
namespace {

using Records = std::vector<std::pair<std::string, std::string>>;

Records MakeRecords(size_t count) {
  std::mt19937 random(count);
  Records records;
  for (size_t i = 0; i < count; ++i) {
    std::string key(random() % 3 * 9, 'p');
    for (uint32_t n = random() % 7; n > 0; --n) key.push_back("\x00\x01\x7f\xff"[random() % 4]);
    records.emplace_back(key, Cat(i, i % 1000 == 999 ? std::string(40'000, 'x') : ""));
  }
  return records;
}

struct Case {
  size_t count;
  size_t memory_bytes;
  uint64_t limit;
  bool spills;
};

class SorterTest : public testing::TestWithParam<Case> {};

TEST_P(SorterTest, AgreesWithAStableSort) {
  TestContext context;
  Records records = MakeRecords(GetParam().count);
  Sorter sorter(context.session, 0);
  sorter.Reset(GetParam().memory_bytes, GetParam().limit);
  for (const auto& [key, payload] : records) {
    if (sorter.Wants(key)) ASSERT_OK(sorter.Add(key, payload));
  }
  ASSERT_OK(sorter.Finish());
  EXPECT_EQ(sorter.spilled(), GetParam().spills);

  std::stable_sort(records.begin(), records.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  records.resize(std::min<uint64_t>(records.size(), GetParam().limit));
  for (const auto& [key, payload] : records) {
    ASSERT_OK_AND_ASSIGN(const bool found, sorter.Next());
    ASSERT_TRUE(found && sorter.key() == key && sorter.payload() == payload)
        << payload.substr(0, 8);
  }
  if (GetParam().limit == UINT64_MAX) EXPECT_FALSE(*sorter.Next());
}

INSTANTIATE_TEST_SUITE_P(
    Sizes, SorterTest,
    testing::Values(Case{0, 1 << 20, UINT64_MAX, false}, Case{20, 1 << 20, UINT64_MAX, false},
                    Case{40'000, 1 << 30, UINT64_MAX, false}, Case{9000, 1 << 15, UINT64_MAX, true},
                    Case{9000, 1 << 20, 10, false}, Case{9000, 1 << 15, 2000, true}));

TEST(Sorter, AbsorbsOthersWhetherOrNotTheySpilled) {
  TestContext context;
  const Records records = MakeRecords(3000);
  for (const size_t small_parts : {0, 1, 3}) {
    Sorter all(context.session, 0);
    for (size_t part = 0; part < 3; ++part) {
      Sorter one(context.session, part < small_parts ? 1 << 12 : 1 << 20);
      for (size_t i = part; i < records.size(); i += 3) {
        const std::string_view key = records[i].first;
        const size_t cut = std::min(i % 11, key.size());
        ASSERT_OK(one.Add(key.substr(0, cut), key.substr(cut), records[i].second));
      }
      all.Absorb(one);
    }
    ASSERT_OK(all.Finish());
    EXPECT_EQ(all.spilled(), small_parts > 0);
    Records read;
    while (*all.Next()) read.emplace_back(all.key(), all.payload());
    EXPECT_TRUE(std::is_sorted(read.begin(), read.end(),
                               [](const auto& a, const auto& b) { return a.first < b.first; }));
    Records expected = records;
    std::sort(expected.begin(), expected.end());
    std::sort(read.begin(), read.end());
    EXPECT_TRUE(read == expected);
  }
}

TEST(Sorter, StopsWhenInterrupted) {
  TestContext context;
  Sorter sorter(context.session, 1 << 30);
  for (const auto& [key, payload] : MakeRecords(500)) ASSERT_OK(sorter.Add(key, payload));
  context.interrupt.Raise(SqlError(sqlstate::kQueryCanceled, "stop"));
  EXPECT_EQ(SqlStateOf(sorter.Finish()), "57014");
}

}  // namespace
}  // namespace tenon
