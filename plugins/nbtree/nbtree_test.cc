// The tree's upkeep, its limits, its checker, and its answer to damage. Its agreement with an
// ordered map is tested for all methods in core/index.
#include <algorithm>
#include <random>

#include "core/base/test_util.h"
#include "core/index/test_index.h"
#include "core/storage/atomic_change.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "plugins/nbtree/node.h"

namespace tenon::nbtree {
namespace {

using Keys = std::vector<std::string>;
using testing::HasSubstr;

Keys Numbers(uint64_t first, uint64_t count) {
  Keys keys;
  for (uint64_t i = first; i < first + count; ++i) keys.push_back(NumberKey(i));
  return keys;
}

Keys Padded(Keys keys, size_t padding) {
  for (std::string& key : keys) key.append(padding, 'x');
  return keys;
}

class TreeTest : public testing::Test {
 protected:
  TreeTest() { client_.Begin(); }

  std::vector<RowId> Add(const Keys& keys) {
    std::vector<RowId> rows = client_.Insert(keys).value();
    NextTransaction();
    return rows;
  }

  void Delete(const std::vector<RowId>& rows) {
    for (const RowId row : rows) ASSERT_OK(client_.Delete(row));
    NextTransaction();
  }

  void NextTransaction() {
    ASSERT_OK(client_.Commit());
    index_.store()->transactions().RefreshHorizon();
    client_.Begin();
  }

  std::string ReadPage(PageId page) {
    return {client_.index().pages().data().LockForRead(page)->bytes(), kPageBytes};
  }

  // Through the log, so that the page's checksum stays good.
  void WritePage(PageId page, const std::string& image) {
    const WriteGuard guard = client_.index().pages().data().LockForWrite(page).value();
    AtomicChange change(index_.store()->storage());
    change.Replace(guard, image.data());
    ASSERT_OK(change.Commit());
  }

  static Node NodeOf(const std::string& image) {
    return Node(reinterpret_cast<const uint8_t*>(image.data()));
  }

  std::string Fault() {
    const Report report = ReportOf(client_.Check().status());
    EXPECT_EQ(report.sqlstate, "XX002");
    return report.message;
  }

  TestIndex index_{{}};
  IndexClient client_{index_};
};

TEST_F(TreeTest, AscendingInsertsFillPagesAsABuildDoes) {
  Add(Numbers(0, 20000));
  const PageNumber inserted = client_.index_pages();
  ASSERT_OK(client_.Rebuild());
  EXPECT_LE(client_.index_pages(), 20000 * 13 / 7200 + 2U);
  EXPECT_LE(inserted, client_.index_pages() + 2);
}

TEST_F(TreeTest, DuplicatesTakeSixBytesEach) {
  Add(Keys(12000, std::string(100, 'd')));
  EXPECT_LE(client_.index_pages(), 12000 * 6 / 6800 + 2U);
  EXPECT_EQ(client_.Check().value(), 12000U);
}

TEST_F(TreeTest, ASharedPrefixIsStoredOnceAndSeparatorsAreShort) {
  Keys keys = Padded(Numbers(0, 3000), 20);
  for (std::string& key : keys) key.insert(0, 200, 'p');
  ASSERT_OK(client_.Insert(keys, /*indexed=*/false));
  ASSERT_OK(client_.Rebuild());
  EXPECT_LE(client_.index_pages(), 3000 * 32 / 6800 + 2U);
  const std::string root = ReadPage(kRootPage);
  Node node = NodeOf(root);
  EXPECT_EQ(node.KeySize(node.TupleAt(0)), 1U + 200 + 8);
}

TEST_F(TreeTest, DeadEntriesMakeRoomInsteadOfASplit) {
  for (uint64_t round = 0; round < 6; ++round) {
    Delete(Add(Numbers(round * 400, 400)));
    ASSERT_TRUE(client_.Find({}, {}).value().empty());
  }
  EXPECT_EQ(client_.index_pages(), 1U);
}

TEST_F(TreeTest, AQueueStopsGrowingAndAnEmptiedTreeIsOneLeaf) {
  PageNumber steady = 0;
  for (uint64_t round = 0; round < 8; ++round) {
    Keys keys = Numbers(round * 150, 150);
    for (std::string& key : keys)
      key = Cat(key.substr(0, 7), std::string(900, 'q'), key.back(), std::string(1200, 'r'));
    Delete(Add(keys));
    ASSERT_OK(client_.Vacuum());
    if (round == 2) steady = client_.index_pages();
  }
  EXPECT_LE(client_.index_pages(), steady + steady / 4);
  for (int pass = 0; pass < 3; ++pass) ASSERT_OK(RemoveIndexEntries(client_.index(), {}));
  EXPECT_EQ(NodeOf(ReadPage(kRootPage)).level(), 0U);
}

TEST_F(TreeTest, ASmallBudgetCopiesFewMatches) {
  const std::vector<RowId> rows = Add(Numbers(0, 300));
  for (const bool backward : {false, true}) {
    const auto scan = client_.StartScan(ScanKind::kIndexOnly, {}, {}, backward);
    ASSERT_TRUE(scan->Next(3).value());
    EXPECT_EQ(scan->rows().size(), 3U);
    EXPECT_EQ(scan->rows()[0], backward ? rows.back() : rows.front());
    ASSERT_TRUE(scan->Next(3).value());
    EXPECT_EQ(scan->rows().size(), 297U);
  }
}

TEST_F(TreeTest, AnOversizeKeyIsRefused) {
  const Keys too_large = {std::string(kMaxEntryBytes, 'a')};
  EXPECT_OK(client_.Insert(Padded(Numbers(0, 9), kMaxEntryBytes - 9)));
  EXPECT_EQ(SqlStateOf(client_.Insert(too_large)), "54000");
  EXPECT_EQ(SqlStateOf(client_.Rebuild()), "54000");
}

TEST_F(TreeTest, TheCheckerFindsAMissingEntry) {
  Add(Numbers(0, 2000));
  ASSERT_EQ(client_.Check().value(), 2000U);
  const RowId row = client_.Insert(Numbers(5000, 1), /*indexed=*/false).value()[0];
  EXPECT_THAT(Fault(), HasSubstr("has no entry"));
  ASSERT_OK(client_.InsertEntry(NumberKey(5001), row));
  EXPECT_THAT(Fault(), HasSubstr("other values"));
}

TEST_F(TreeTest, TheCheckerFindsARepeatedEntry) {
  ASSERT_OK(client_.InsertEntry(NumberKey(0), Add(Numbers(0, 5))[0]));
  EXPECT_THAT(Fault(), HasSubstr("more than one entry"));
}

TEST_F(TreeTest, TheCheckerFindsMisorderedEntriesAndWrongLinks) {
  Add(Numbers(0, 2000));
  const std::string root = ReadPage(kRootPage);
  const PageId first = NodeOf(root).Child(0);
  const std::string leaf = ReadPage(first);

  std::string damaged = leaf;
  const Node node = NodeOf(leaf);
  std::swap_ranges(&damaged[node.HeadOffset(1)], &damaged[node.HeadOffset(2)],
                   &damaged[node.HeadOffset(2)]);
  WritePage(first, damaged);
  EXPECT_THAT(Fault(), HasSubstr("out of order"));

  damaged = leaf;
  ++damaged[kHintsOffset];
  WritePage(first, damaged);
  EXPECT_THAT(Fault(), HasSubstr("hint"));
  WritePage(first, leaf);

  const size_t link = kHeaderOffset + offsetof(NodeHeader, first_child);
  damaged = root;
  Store(&damaged[link], NodeOf(root).Child(1));
  WritePage(kRootPage, damaged);
  EXPECT_THAT(Fault(), HasSubstr("outside the range"));
  Store(&damaged[link], kRootPage);
  WritePage(kRootPage, damaged);
  EXPECT_THAT(Fault(), HasSubstr("two links"));
  EXPECT_EQ(SqlStateOf(client_.Find({}, {})), "XX002");
}

// Whatever the bytes, each operation ends, with an answer or an error that says what happened.
TEST_F(TreeTest, RandomDamageNeverCrashesOrLoops) {
  Keys keys = Padded(Numbers(0, 150), 150);
  keys.insert(keys.end(), 40, keys[70]);
  const std::vector<RowId> rows = Add(keys);
  std::vector<std::string> images;
  for (PageId page = 0; page < client_.index_pages(); ++page) images.push_back(ReadPage(page));
  std::mt19937 random(3);
  int noticed = 0;
  const auto note = [&](const std::string& sqlstate) {
    EXPECT_THAT(sqlstate, testing::AnyOf("ok", "XX001", "XX002"));
    noticed += sqlstate != "ok";
  };
  for (int trial = 0; trial < 250; ++trial) {
    const PageId victim = random() % images.size();
    std::string image = images[victim];
    const Node node = NodeOf(images[victim]);
    const uint32_t tuples = node.header().tuples_start;
    for (uint32_t bytes = 1 + random() % 6; bytes > 0; --bytes) {
      const size_t offsets[] = {kHeaderOffset + random() % sizeof(NodeHeader),
                                kHintsOffset + random() % (node.slots_end() - kHintsOffset),
                                tuples + random() % (kPageBytes - tuples)};
      image[offsets[random() % 3]] = static_cast<char>(random());
    }
    WritePage(victim, image);
    for (const bool backward : {false, true}) {
      const auto scan = client_.StartScan(ScanKind::kIndexOnly, {}, {}, backward);
      StatusOr<bool> found = true;
      while (found.ok() && *found) found = scan->Next();
      note(SqlStateOf(found));
    }
    for (int i = 0; i < 20; ++i) {
      note(SqlStateOf(client_.InsertEntry(keys[trial % 150], rows.back() + 1 + i)));
    }
    note(SqlStateOf(
        RemoveIndexEntries(client_.index(), std::span(rows).first(trial % rows.size()))));
    for (PageId page = 0; page < images.size(); ++page) WritePage(page, images[page]);
  }
  EXPECT_GT(noticed, 250);
}

}  // namespace
}  // namespace tenon::nbtree
