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
  parts[0].Clear();
  EXPECT_FALSE(parts[0].Contains(all.front()));
}

TEST(RowBitmapTest, RefusesASlotThatNoPageHas) {
  const RowId rows[] = {MakeRowId(1, kMaxRowsPerPage + 1)};
  EXPECT_FALSE(RowBitmap().Add(rows));
}

}  // namespace
}  // namespace tenon
