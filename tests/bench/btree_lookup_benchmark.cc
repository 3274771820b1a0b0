// Point lookups in nbtree.so, through the ABI and the buffer pool, beside LMDB and absl::btree_map
// on the same keys. Every lookup's answer is checked.
#include <benchmark/benchmark.h>
#include <lmdb.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <numeric>
#include <random>

#include "absl/container/btree_map.h"
#include "core/index/index_prober.h"
#include "core/index/test_index.h"

namespace tenon {
namespace {

constexpr size_t kLookups = 1 << 21;

void Require(bool holds, std::string_view what) {
  if (!holds) Panic(what);
}

RowId RowOf(size_t number) { return MakeRowId(number / 200, number % 200 + 1); }

// Keys of one size, end to end.
struct KeyArray {
  size_t size() const { return bytes.size() / width; }
  std::string_view operator[](size_t number) const { return {&bytes[number * width], width}; }
  void Add(std::string_view key) {
    width = key.size();
    bytes.append(key);
  }

  std::string bytes;
  size_t width = 1;
};

struct Integers {
  using Map = absl::btree_map<uint64_t, RowId>;
  static constexpr size_t kCount = 10'000'000;
  static std::string Make(std::mt19937_64& random) { return NumberKey(random()); }
  static uint64_t ToStore(std::string_view key) {
    return __builtin_bswap64(Load<uint64_t>(key.data()));
  }
  static uint64_t ToFind(std::string_view key) { return ToStore(key); }
};

struct Urls {
  using Map = absl::btree_map<std::string, RowId>;
  static constexpr size_t kCount = 2'000'000;
  static std::string Make(std::mt19937_64& random) {
    std::string url = "https://shop.example/catalog/items/";
    for (int digit = 0; digit < 32; ++digit) url.push_back("0123456789abcdef"[random() % 16]);
    return url;
  }
  static std::string ToStore(std::string_view key) { return std::string(key); }
  static absl::string_view ToFind(std::string_view key) { return {key.data(), key.size()}; }
};

// The keys in ascending order, and a random sequence of them to look up.
struct Data {
  template <typename Kind>
  static const Data& Of() {
    static const Data kData(Kind::kCount, Kind::Make);
    return kData;
  }

  Data(size_t count, std::string (*make)(std::mt19937_64&)) {
    std::mt19937_64 random(1);
    std::vector<std::string> made(count);
    for (std::string& key : made) key = make(random);
    std::sort(made.begin(), made.end());
    for (const std::string& key : made) keys.Add(key);
    for (size_t i = 0; i < kLookups; ++i) {
      const size_t number = random() % count;
      wanted.Add(IndexClient::StoredKey(keys[number]));
      answers.push_back(RowOf(number));
    }
  }

  std::string_view WantedValue(size_t lookup) const { return wanted[lookup].substr(1); }

  KeyArray keys;
  KeyArray wanted;  // As the index holds them.
  std::vector<RowId> answers;
};

// Times `find`, which gives the row of a lookup's number. It repeats the first `distinct` of them.
template <typename Find>
void TimeLookups(benchmark::State& state, const Data& data, Find find, size_t distinct = kLookups) {
  size_t next = 0;
  for ([[maybe_unused]] auto _ : state) {
    const size_t lookup = next++ & (distinct - 1);
    Require(find(lookup) == data.answers[lookup], "a lookup found the wrong row");
  }
  state.SetItemsProcessed(state.iterations());
}

std::unique_ptr<TestIndex> BuildTree(const KeyArray& keys) {
  auto index = std::make_unique<TestIndex>(TestIndex::Options{.pool_bytes = size_t{512} << 20});
  IndexClient client(*index);
  VectorBuffer values(kVariableWidth);
  const Vector* columns[] = {&values};
  RowId rows[kBatchRows];
  size_t next = 0;
  const auto source = [&]() -> StatusOr<IndexRows> {
    uint32_t count = 0;
    for (; count < kBatchRows && next < keys.size(); ++count, ++next) {
      SetRaw(values, count, keys[next]);
      rows[count] = RowOf(next);
    }
    return IndexRows{{columns, Rows::First(count)}, rows};
  };
  client.Begin();
  Require(client.RebuildFrom(source).ok() && client.Commit().ok(), "the build failed");
  for (PageNumber page = 0; page < client.index_pages(); ++page) {
    Require(client.index().pages().data().LockForRead(page).ok(), "a page cannot be read");
  }
  return index;
}

template <typename Kind>
TestIndex& TreeOf() {
  static const std::unique_ptr<TestIndex> kIndex = BuildTree(Data::Of<Kind>().keys);
  return *kIndex;
}

// Calls the method as the host does.
template <typename Kind, size_t kDistinct = kLookups>
void Nbtree(benchmark::State& state) {
  const Data& data = Data::Of<Kind>();
  IndexClient client(TreeOf<Kind>());
  const IndexMethod& method = client.index().method();
  void* scan = nullptr;
  Require(method.open_scan(&client.index(), &scan) == TENON_OK, "the scan did not open");
  // No key is a prefix of another, so a zero after it gives the end of its range.
  std::string high(data.wanted.width + 1, '\0');
  tenon_scan_request request{.size = sizeof request, .high = Slice(high)};
  const auto find = [&](size_t lookup) {
    request.low = Slice(data.wanted[lookup]);
    std::memcpy(high.data(), request.low.data, request.low.size);
    tenon_matches matches{.size = sizeof matches};
    const bool ok = method.start_scan(scan, &request) == TENON_OK &&
                    method.next_matches(scan, &matches) == TENON_OK;
    return ok && matches.count == 1 ? matches.rows[0] : kNoRow;
  };
  TimeLookups(state, data, find, kDistinct);
  method.close_scan(scan);
}

template <typename Kind>
void NbtreeInBatches(benchmark::State& state) {
  const Data& data = Data::Of<Kind>();
  IndexClient client(TreeOf<Kind>());
  const auto prober = IndexProber::Open(client.index(), nullptr).value();
  std::vector<tenon_slice> prefixes(kBatchRows);
  for (size_t first = 0; state.KeepRunningBatch(kBatchRows);
       first = (first + kBatchRows) % kLookups) {
    for (size_t i = 0; i < kBatchRows; ++i) prefixes[i] = Slice(data.wanted[first + i]);
    Require(prober->Start(prefixes).ok(), "the probe failed");
    for (const RowId* answer = &data.answers[first]; prober->finished() < kBatchRows;) {
      Require(prober->Next(kBatchRows).ok(), "the probe failed");
      for (const RowId row : prober->rows())
        Require(row == *answer++, "a probe found the wrong row");
    }
  }
  state.SetItemsProcessed(state.iterations());
}

class LmdbFile {
 public:
  explicit LmdbFile(const KeyArray& keys) {
    std::string path = std::filesystem::temp_directory_path() / "tenon-lmdb-XXXXXX";
    Require(mkdtemp(path.data()) != nullptr, "no temporary directory");
    Check(mdb_env_create(&environment_));
    Check(mdb_env_set_mapsize(environment_, size_t{2} << 30));
    Check(mdb_env_open(environment_, path.c_str(), MDB_NOSYNC | MDB_WRITEMAP, 0600));
    std::filesystem::remove_all(path);
    Check(mdb_txn_begin(environment_, nullptr, 0, &transaction_));
    Check(mdb_dbi_open(transaction_, nullptr, 0, &table_));
    for (size_t number = 0; number < keys.size(); ++number) {
      RowId row = RowOf(number);
      MDB_val key = ValueOf(keys[number]);
      MDB_val value{sizeof row, &row};
      Check(mdb_put(transaction_, table_, &key, &value, MDB_APPEND));
    }
    Check(mdb_txn_commit(transaction_));
    Check(mdb_txn_begin(environment_, nullptr, MDB_RDONLY, &transaction_));
  }
  ~LmdbFile() {
    mdb_txn_abort(transaction_);
    mdb_env_close(environment_);
  }

  RowId Find(std::string_view wanted) const {
    MDB_val key = ValueOf(wanted);
    MDB_val value;
    return mdb_get(transaction_, table_, &key, &value) == 0 ? Load<RowId>(value.mv_data) : kNoRow;
  }

 private:
  static void Check(int result) { Require(result == 0, mdb_strerror(result)); }
  static MDB_val ValueOf(std::string_view bytes) {
    return {bytes.size(), const_cast<char*>(bytes.data())};
  }

  MDB_env* environment_ = nullptr;
  MDB_txn* transaction_ = nullptr;
  MDB_dbi table_ = 0;
};

template <typename Kind>
void Lmdb(benchmark::State& state) {
  const Data& data = Data::Of<Kind>();
  static const LmdbFile kFile(data.keys);
  TimeLookups(state, data, [&](size_t lookup) { return kFile.Find(data.WantedValue(lookup)); });
}

template <typename Kind, size_t kDistinct = kLookups>
void BtreeMap(benchmark::State& state) {
  const Data& data = Data::Of<Kind>();
  static const typename Kind::Map kMap = [&] {
    typename Kind::Map map;
    for (size_t i = 0; i < data.keys.size(); ++i) {
      map.emplace_hint(map.end(), Kind::ToStore(data.keys[i]), RowOf(i));
    }
    return map;
  }();
  TimeLookups(
      state, data,
      [&](size_t lookup) { return kMap.find(Kind::ToFind(data.WantedValue(lookup)))->second; },
      kDistinct);
}

BENCHMARK(Nbtree<Integers>);
BENCHMARK(NbtreeInBatches<Integers>);
BENCHMARK(Lmdb<Integers>);
BENCHMARK(BtreeMap<Integers>);
BENCHMARK(Nbtree<Urls>);
BENCHMARK(NbtreeInBatches<Urls>);
BENCHMARK(Lmdb<Urls>);
BENCHMARK(BtreeMap<Urls>);
BENCHMARK(Nbtree<Integers, 1>)->Name("NbtreeOnOneLeaf")->Threads(1)->Threads(2)->UseRealTime();
// This writes nothing either, so it shows how far the machine lets two threads scale.
BENCHMARK(BtreeMap<Integers, 1>)->Name("BtreeMapOnOneLeaf")->Threads(1)->Threads(2)->UseRealTime();

}  // namespace
}  // namespace tenon

BENCHMARK_MAIN();
