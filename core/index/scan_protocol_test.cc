// The rules about latches, LSNs and dead entries, by counters, for each method.
#include "core/base/test_util.h"
#include "core/index/test_index.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

using Entries = std::vector<IndexClient::Entry>;

class ScanProtocolTest : public testing::TestWithParam<const char*> {
 protected:
  static constexpr size_t kRows = 10;

  void SetUp() override {
    rows_ = Add(std::vector<std::string>(kRows, key_));
    Vacuum();
    reader_.Begin(Isolation::kRepeatableRead);
  }

  std::vector<RowId> Add(const std::vector<std::string>& keys) {
    writer_.Begin();
    std::vector<RowId> rows = writer_.Insert(keys).value();
    EXPECT_OK(writer_.Commit());
    return rows;
  }

  // Afterwards no snapshot sees them, unless the reader has taken its own.
  void Delete(std::span<const RowId> rows) {
    writer_.Begin();
    for (const RowId row : rows) EXPECT_OK(writer_.Delete(row));
    EXPECT_OK(writer_.Commit());
    index_.store()->transactions().RefreshHorizon();
  }

  void Vacuum() {
    writer_.Begin();
    EXPECT_OK(writer_.Vacuum());
    EXPECT_OK(writer_.Commit());
  }

  std::unique_ptr<IndexScan> ReadLeaf(ScanKind kind) {
    auto scan = reader_.StartScan(kind, key_, key_);
    EXPECT_TRUE(scan->Next().value());
    EXPECT_EQ(pages().latches_held(), 0U);
    return scan;
  }

  size_t Fetch(IndexScan& scan) {
    Entries entries;
    EXPECT_OK(reader_.FetchMatches(scan, entries));
    EXPECT_EQ(pages().latches_held(), 0U);
    return entries.size();
  }

  PluginFile& pages() { return reader_.index().pages(); }
  const ProtocolCounters& counters() { return reader_.index().protocol(); }

  const std::string key_ = NumberKey(5);
  TestIndex index_{{.method = GetParam()}};
  IndexClient reader_{index_};
  IndexClient writer_{index_};
  std::vector<RowId> rows_;
};

TEST_P(ScanProtocolTest, OnlyAPlainScanReadsAnLsnAndOnlyOfALeafWithMatches) {
  ReadLeaf(ScanKind::kIndexOnly);
  ReadLeaf(ScanKind::kBitmap);
  EXPECT_EQ(reader_.Find(NumberKey(6), NumberKey(6)).value().size(), 0U);
  EXPECT_EQ(counters().lsn_reads, 0U);
  EXPECT_EQ(reader_.Find(key_, key_).value().size(), kRows);
  EXPECT_EQ(counters().lsn_reads, 1U);
  EXPECT_EQ(pages().latches_taken(), 0U);
}

TEST_P(ScanProtocolTest, AnIndexOnlyScanNeedsNeitherLatchNorHeap) {
  const auto scan = ReadLeaf(ScanKind::kIndexOnly);
  EXPECT_EQ(std::count(scan->all_visible(), scan->all_visible() + kRows, 1), ptrdiff_t{kRows});
  EXPECT_EQ(pages().latches_taken(), 0U);
}

TEST_P(ScanProtocolTest, VisibilityBitsDoNotCountOnceTheLeafHasChanged) {
  OptimisticPage seen;
  ASSERT_OK(pages().data().ReadOptimistic(reader_.index_pages() - 1, seen));
  const tenon_page_view leaf = ViewOf(seen);
  uint8_t visible[kRows];
  EXPECT_EQ(FindAllVisible(reader_.heap(), rows_, leaf, visible), kRows);
  Delete(std::span(rows_).first(1));
  Vacuum();
  ASSERT_TRUE(reader_.heap().IsAllVisible(PageOf(rows_[0])));
  EXPECT_EQ(FindAllVisible(reader_.heap(), rows_, leaf, visible), 0U);
  EXPECT_EQ(visible[0], 0);
}

TEST_P(ScanProtocolTest, DeadEntriesAreMarkedAndThenSkipped) {
  Delete(std::span(rows_).first(4));
  EXPECT_EQ(Fetch(*ReadLeaf(ScanKind::kPlain)), kRows - 4);
  EXPECT_EQ(counters().entries_marked, 4U);
  EXPECT_EQ(ReadLeaf(ScanKind::kPlain)->rows().size(), kRows - 4);
}

TEST_P(ScanProtocolTest, NothingIsMarkedOnALeafThatHasChanged) {
  Delete(std::span(rows_).first(4));
  for (const ScanKind kind : {ScanKind::kPlain, ScanKind::kIndexOnly}) {
    const auto scan = ReadLeaf(kind);
    Add({NumberKey(1)});
    EXPECT_EQ(Fetch(*scan), kRows - 4);
    EXPECT_EQ(counters().entries_marked, 0U);
  }
}

TEST_P(ScanProtocolTest, ABitmapScanMarksNothing) {
  Delete(rows_);
  EXPECT_EQ(Fetch(*ReadLeaf(ScanKind::kBitmap)), 0U);
  EXPECT_EQ(counters().entries_marked, 0U);
}

TEST_P(ScanProtocolTest, APausedScanNeitherStopsVacuumNorSeesAReusedSlot) {
  Delete(std::span(rows_).first(4));
  const auto scan = ReadLeaf(ScanKind::kPlain);
  ASSERT_EQ(scan->rows().size(), kRows);
  Vacuum();
  const std::vector<RowId> reused = Add(std::vector<std::string>(4, NumberKey(9)));
  ASSERT_EQ(reused, std::vector<RowId>(rows_.begin(), rows_.begin() + 4));
  EXPECT_EQ(Fetch(*scan), kRows - 4);
  EXPECT_EQ(counters().entries_marked, 0U);
  writer_.Begin();
  EXPECT_EQ(writer_.Find(NumberKey(9), NumberKey(9)).value().size(), 4U);
}

INSTANTIATE_TEST_SUITE_P(Methods, ScanProtocolTest, testing::Values("btree", "hash"));

TEST(MarkAndRestoreTest, ReturnsToTheMarkedMatchesAndMarksDeadEntriesThere) {
  TestIndex index({});
  IndexClient client(index);
  std::vector<std::string> keys;
  for (uint64_t i = 0; i < 3000; ++i) keys.push_back(NumberKey(i));
  client.Begin();
  const std::vector<RowId> rows = client.Insert(keys).value();
  ASSERT_OK(client.Commit());

  for (const bool backward : {false, true}) {
    client.Begin();
    auto scan = client.StartScan(ScanKind::kPlain, {}, {}, backward);
    ASSERT_TRUE(scan->Next().value() && scan->Next().value());
    const RowId doomed = scan->rows()[3];
    ASSERT_OK(client.Delete(doomed));
    ASSERT_OK(client.Commit());
    index.store()->transactions().RefreshHorizon();

    client.Begin();
    scan = client.StartScan(ScanKind::kPlain, {}, {}, backward);
    ASSERT_TRUE(scan->Next().value() && scan->Next().value());
    const std::vector<RowId> marked(scan->rows().begin(), scan->rows().end());
    ASSERT_OK(scan->Mark());
    const Entries rest = client.FetchRest(*scan).value();
    ASSERT_GT(rest.size(), 1000U);
    const uint64_t marked_before = client.index().protocol().entries_marked;
    for (int again = 0; again < 2; ++again) {
      ASSERT_OK(scan->Restore());
      EXPECT_TRUE(
          std::equal(marked.begin(), marked.end(), scan->rows().begin(), scan->rows().end()));
      Entries here;
      ASSERT_OK(client.FetchMatches(*scan, here));
      EXPECT_EQ(here.size(), marked.size() - 1);
      EXPECT_EQ(client.index().protocol().entries_marked, marked_before + 1);
      EXPECT_EQ(client.index().pages().latches_held(), 0U);
      EXPECT_TRUE(client.FetchRest(*scan).value() == rest);
    }
    ASSERT_OK(client.Commit());
  }
}

}  // namespace
}  // namespace tenon
