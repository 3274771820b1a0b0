#include "core/exec/index/row_bitmap.h"

#include <algorithm>
#include <random>
#include <set>

#include "gtest/gtest.h"

namespace tenon {
namespace {

std::set<RowId> AddRandomRows(RowBitmap& bitmap, std::mt19937& random) {
  std::vector<RowId> rows(2000);
  for (RowId& row : rows) row = MakeRowId(random() % 30 * 1000, 1 + random() % kMaxRowsPerPage);
  EXPECT_TRUE(bitmap.Add(rows));
  return {rows.begin(), rows.end()};
}

TEST(RowBitmapTest, CombinesAsSetsDoAndReadsInOrder) {
  std::mt19937 random(1);
  RowBitmap parts[3];
  std::set<RowId> expected = AddRandomRows(parts[0], random);
  expected.merge(AddRandomRows(parts[1], random));
  const std::set<RowId> filter = AddRandomRows(parts[2], random);
  std::erase_if(expected, [&](RowId row) { return !filter.contains(row); });
  parts[0].Unite(parts[1]);
  parts[0].Intersect(parts[2]);
  for (const RowId row : filter) EXPECT_EQ(parts[0].Contains(row), expected.contains(row));

  std::vector<RowId> all;
  parts[0].StartReading();
  for (std::vector<RowId> some; parts[0].Read(100, some), !some.empty(); some.clear()) {
    EXPECT_LE(some.size(), 100U);
    all.insert(all.end(), some.begin(), some.end());
  }
  EXPECT_EQ(all, std::vector<RowId>(expected.begin(), expected.end()));
  parts[0].Reset(SIZE_MAX);
  EXPECT_FALSE(parts[0].Contains(all.front()));
}

TEST(RowBitmapTest, StaysWithinItsMemoryAndLosesNoRow) {
  constexpr size_t kLimit = 64 * RowBitmap::kBytesPerBlock;
  constexpr uint32_t kPages = 1000;
  std::mt19937 random(2);
  for (int round = 0; round < 40; ++round) {
    RowBitmap parts[] = {RowBitmap(kLimit), RowBitmap(kLimit), RowBitmap(kLimit)};
    std::set<RowId> sets[3];
    for (int part = 0; part < 3; ++part) {
      std::vector<RowId> rows((round >> part & 1) != 0 ? 1500 : 20);
      for (RowId& row : rows) row = MakeRowId(random() % kPages, 1 + random() % 3);
      ASSERT_TRUE(parts[part].Add(rows));
      sets[part].insert(rows.begin(), rows.end());
    }
    RowBitmap& result = parts[0];
    result.Unite(parts[1]);
    result.Intersect(parts[2]);
    EXPECT_LE(result.used_bytes(), kLimit);
    EXPECT_EQ(result.is_exact(), round % 8 == 0);

    std::set<RowId> read;
    int64_t last_page = -1;
    result.StartReading();
    for (std::vector<RowId> rows;; rows.clear()) {
      if (const std::optional<uint32_t> page = result.ReadWholePage()) {
        for (uint32_t slot = 1; slot <= 3; ++slot) rows.push_back(MakeRowId(*page, slot));
      } else {
        result.Read(1, rows);
      }
      if (rows.empty()) break;
      ASSERT_GT(PageOf(rows[0]), std::exchange(last_page, PageOf(rows[0])));
      read.insert(rows.begin(), rows.end());
    }
    sets[0].merge(sets[1]);
    for (const RowId row : sets[2]) {
      if (sets[0].contains(row)) EXPECT_TRUE(read.contains(row)) << round;
    }
    for (const RowId row : read) {
      EXPECT_NE(sets[2].lower_bound(MakeRowId(PageOf(row), 0)),
                sets[2].lower_bound(MakeRowId(PageOf(row) + 1, 0)));
    }
  }
}

TEST(RowBitmapTest, RefusesASlotThatNoPageHas) {
  const RowId rows[] = {MakeRowId(1, kMaxRowsPerPage + 1)};
  EXPECT_FALSE(RowBitmap().Add(rows));
}

}  // namespace
}  // namespace tenon
