// Index methods against an ordered map: seeded inserts, deletes, aborts, vacuums and power losses,
// alone and from several threads.
#include <algorithm>
#include <atomic>
#include <random>
#include <set>
#include <thread>

#include "core/base/test_util.h"
#include "core/index/index_prober.h"
#include "core/index/test_index.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

using Entry = IndexClient::Entry;
using Entries = std::vector<Entry>;

struct Shape {
  const char* name;
  const char* method;
  bool unique;
  std::string (*key)(std::mt19937& random);
  size_t batch;  // The most rows that one step adds.
};

std::string RandomNumber(std::mt19937& random) { return NumberKey(uint64_t{random()} << 16); }
std::string FewNumbers(std::mt19937& random) {
  return NumberKey(random() % 8 == 0 ? random() % 50 : 7);
}
std::string Url(std::mt19937& random) {
  return Cat("https://example.org/", std::string(random() % 3 * 20, 'p'), random() % 5000, '\0');
}
// They differ only at the end, so separators are as long, and the tree gets deep.
std::string Huge(std::mt19937& random) {
  return Cat(static_cast<char>('a' + random() % 3), std::string(900 + random() % 3 * 890, 'x'),
             NumberKey(random() % 300));
}

const Shape kShapes[] = {
    {"numbers", "btree", false, RandomNumber, 400},
    {"unique", "btree", true, RandomNumber, 400},
    {"duplicates", "btree", false, FewNumbers, 500},
    {"urls", "btree", false, Url, 250},
    {"huge", "btree", false, Huge, 25},
    {"hash", "hash", false, RandomNumber, 400},
    {"hash_duplicates", "hash", false, FewNumbers, 500},
};

Entries Sorted(Entries entries) {
  std::sort(entries.begin(), entries.end());
  return entries;
}

// Finds a random range, or with a hash index a random key, and compares it with `truth`.
void CheckRandomSearch(IndexClient& client, const Shape& shape, const Entries& truth,
                       std::mt19937& random) {
  const auto some_key = [&] {
    return truth.empty() || random() % 4 == 0 ? shape.key(random)
                                              : truth[random() % truth.size()].first;
  };
  const bool ordered = client.index().method().Has(TENON_INDEX_ORDERED);
  std::string low = some_key();
  std::string high = ordered && random() % 3 != 0 ? some_key() : low;
  if (high < low) low.swap(high);
  const bool backward = ordered && random() % 2 == 0;
  const auto scan = client.StartScan(ScanKind::kPlain, low, high, backward);
  const uint32_t budget = random() % 2 == 0 ? kBatchRows : 1 + random() % 20;
  ASSERT_OK_AND_ASSIGN(Entries found, client.FetchRest(*scan, budget));
  if (backward) std::reverse(found.begin(), found.end());
  ASSERT_TRUE(std::is_sorted(found.begin(), found.end(),
                             [](const Entry& a, const Entry& b) { return a.first < b.first; }));
  ASSERT_TRUE(Sorted(found) ==
              Entries(std::lower_bound(truth.begin(), truth.end(), Entry{low, 0}),
                      std::upper_bound(truth.begin(), truth.end(), Entry{high, UINT64_MAX})));
}

// One transaction, which adds rows or deletes a run of `rows`, and may abort.
void WriteAtRandom(IndexClient& client, const Shape& shape, Entries& rows, std::mt19937& random) {
  Entries changed = rows;
  client.Begin();
  const size_t count = 1 + random() % shape.batch;
  if (random() % 3 == 0 && !changed.empty()) {
    const size_t first = random() % changed.size();
    const size_t end = std::min(changed.size(), first + 2 * count);
    for (size_t i = first; i < end; ++i) ASSERT_OK(client.Delete(changed[i].second));
    changed.erase(changed.begin() + first, changed.begin() + end);
  } else {
    std::vector<std::string> keys(count);
    for (std::string& key : keys) key = shape.key(random);
    if (random() % 4 == 0) std::sort(keys.begin(), keys.end());
    ASSERT_OK_AND_ASSIGN(const std::vector<RowId> ids, client.Insert(keys));
    for (size_t i = 0; i < count; ++i) changed.emplace_back(keys[i], ids[i]);
  }
  if (random() % 8 == 0) return client.Abort();
  ASSERT_OK(client.Commit());
  rows = Sorted(std::move(changed));
}

void Vacuum(IndexClient& client) {
  client.Begin();
  ASSERT_OK(client.Vacuum());
  ASSERT_OK(client.Commit());
}

void CheckWhole(IndexClient& client, const Shape& shape, const Entries& truth,
                std::mt19937& random) {
  client.Begin();
  ASSERT_OK(client.Check());
  for (int search = 0; search < 6; ++search) {
    ASSERT_NO_FATAL_FAILURE(CheckRandomSearch(client, shape, truth, random));
  }
  ASSERT_OK(client.Commit());
}

class MethodPropertyTest : public testing::TestWithParam<Shape> {
 protected:
  const Shape& shape_ = GetParam();
  TestIndex index_{{.method = shape_.method, .unique = shape_.unique, .pool_bytes = 1 << 20}};
  std::mt19937 random_{11};
};

TEST_P(MethodPropertyTest, AgreesWithAMapThroughVacuumRebuildAndPowerLoss) {
  Entries truth;
  for (int round = 0; round < 4; ++round) {
    {
      IndexClient client(index_);
      ASSERT_NO_FATAL_FAILURE(CheckWhole(client, shape_, truth, random_));
      for (int step = 0; step < 12; ++step) {
        ASSERT_NO_FATAL_FAILURE(WriteAtRandom(client, shape_, truth, random_));
        if (step % 5 == 4) Vacuum(client);
      }
      if (round == 2) {
        client.Begin();
        ASSERT_OK(client.Rebuild());
        ASSERT_OK(client.Commit());
      }
      ASSERT_NO_FATAL_FAILURE(CheckWhole(client, shape_, truth, random_));
      // Work that the power loss cuts short.
      std::vector<std::string> keys(shape_.batch);
      for (std::string& key : keys) key = shape_.key(random_);
      client.Begin();
      ASSERT_OK(client.Insert(keys));
    }
    index_.LosePowerAndRecover(round);
  }
}

TEST_P(MethodPropertyTest, ProbesFindWhatScansFind) {
  IndexClient client(index_);
  Entries truth;
  for (int step = 0; step < 12; ++step) WriteAtRandom(client, shape_, truth, random_);
  Vacuum(client);
  std::vector<std::string> keys;
  for (size_t i = 0; i < truth.size() && keys.size() < kBatchRows - 1; i += 1 + random_() % 3) {
    if (i == 0 || truth[i].first != truth[i - 1].first) keys.push_back(truth[i].first);
    if (random_() % 50 == 0) keys.push_back(shape_.key(random_));
  }
  std::shuffle(keys.begin(), keys.end(), random_);
  Entries expected;
  std::vector<std::string> stored;
  for (const std::string& key : keys) {
    stored.push_back(IndexClient::StoredKey(key));
    expected.insert(expected.end(), std::lower_bound(truth.begin(), truth.end(), Entry{key, 0}),
                    std::upper_bound(truth.begin(), truth.end(), Entry{key, UINT64_MAX}));
  }
  std::vector<tenon_slice> prefixes(stored.size());
  std::transform(stored.begin(), stored.end(), prefixes.begin(), Slice);

  ASSERT_OK_AND_ASSIGN(const auto prober, IndexProber::Open(client.index(), nullptr));
  ASSERT_OK(prober->Start(prefixes));
  Entries found;
  while (prober->finished() < keys.size()) {
    ASSERT_OK(prober->Next(1 + random_() % 200));
    for (size_t i = 0; i < prober->rows().size(); ++i) {
      found.emplace_back(keys[prober->owners()[i]], prober->rows()[i]);
    }
  }
  ASSERT_FALSE(expected.empty());
  EXPECT_TRUE(Sorted(found) == Sorted(expected));
}

TEST_P(MethodPropertyTest, SnapshotsAgreeWithTheTableWhileWritersAndVacuumRace) {
  std::atomic<int> writers = 2;
  Entries rows[2];
  const auto write = [&](int number) {
    IndexClient client(index_);
    std::mt19937 random(100 + number);
    for (int step = 0; step < 16; ++step) WriteAtRandom(client, shape_, rows[number], random);
    --writers;
  };
  std::thread threads[] = {std::thread(write, 0), std::thread(write, 1), std::thread([&] {
                             IndexClient client(index_);
                             while (writers > 0) Vacuum(client);
                           })};
  IndexClient reader(index_);
  while (writers > 0) {
    reader.Begin(Isolation::kRepeatableRead);
    const Entries truth = Sorted(reader.ReadTable().value());
    for (int search = 0; search < 10; ++search) CheckRandomSearch(reader, shape_, truth, random_);
    EXPECT_OK(reader.Commit());
  }
  for (std::thread& thread : threads) thread.join();
  rows[0].insert(rows[0].end(), rows[1].begin(), rows[1].end());
  CheckWhole(reader, shape_, Sorted(rows[0]), random_);
}

INSTANTIATE_TEST_SUITE_P(Shapes, MethodPropertyTest, testing::ValuesIn(kShapes),
                         [](const auto& shape) { return shape.param.name; });

}  // namespace
}  // namespace tenon
