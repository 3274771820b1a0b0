#include "plugins/gin/segment.h"

#include <random>

#include "gtest/gtest.h"

namespace tenon::gin {
namespace {

bool Unpack(std::string_view bytes, std::vector<RowId>& rows) {
  return UnpackSegment({bytes, PositionSize(bytes)}, rows);
}

TEST(SegmentTest, RowsComeBackFromSegmentsThatAscend) {
  std::mt19937_64 random(1);
  std::vector<RowId> rows = {0, RowId{UINT32_MAX - 1} << 16 | 0x7fff};
  for (int i = 0; i < 3000; ++i) {
    const RowId page = random() >> (33 + i % 31);
    rows.push_back(page << 16 | random() % 0x8000);
  }
  std::sort(rows.begin(), rows.end());
  MergeRows(rows, 0);

  const auto segments = PackSegments(MakeKey(0, KeyKind::kWhole, "key"), rows);
  EXPECT_TRUE(std::is_sorted(segments.begin(), segments.end()));
  std::vector<RowId> unpacked;
  for (const std::string& segment : segments) {
    EXPECT_LE(segment.size(), kMaxRecordBytes);
    ASSERT_TRUE(Unpack(segment, unpacked));
  }
  EXPECT_EQ(unpacked, rows);
}

TEST(SegmentTest, MalformedStepsAreRefused) {
  const std::string position = MakePosition(MakeKey(0, KeyKind::kWhole, "key"), 5);
  for (const char* tail :
       {"\x80", "\x01\x01", "\x03", "\x03\xff\xff\x7f", "\xff\xff\xff\xff\x7f\x01"}) {
    std::vector<RowId> rows;
    EXPECT_FALSE(Unpack(position + tail, rows));
  }
}

TEST(SegmentTest, LongKeysBecomeDigestsOfAllTheirBytes) {
  const std::string longest(kMaxWholeKeyBytes, 'x');
  EXPECT_EQ(KindOf(MakeKey(31, KeyKind::kWhole, longest)), KeyKind::kWhole);
  const std::string key = MakeKey(31, KeyKind::kWhole, longest + "a");
  EXPECT_EQ(KindOf(key), KeyKind::kDigest);
  EXPECT_EQ(ColumnOf(key), 31U);
  EXPECT_NE(key, MakeKey(31, KeyKind::kWhole, longest + "b"));
}

}  // namespace
}  // namespace tenon::gin
