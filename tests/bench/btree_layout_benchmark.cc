// Compares ways to lay out a B-tree page, on read-only trees of random 64-bit keys that differ in
// nothing else. Each lookup depends on the one before, so the figure is its latency.
#include <benchmark/benchmark.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <vector>

namespace {

constexpr uint32_t kFanOut = 448;
constexpr uint32_t kHints = 16;
constexpr uint32_t kHintStride = kFanOut / kHints;

enum class Search { kTuplesOnly, kSorted, kEytzinger, kHints };
enum class TupleOrder { kKeys, kSearch };

struct [[gnu::packed]] Tuple {
  uint64_t key;  // In an inner node, the highest under the child.
  uint32_t target;
};

struct alignas(8192) Node {
  uint32_t count;
  uint32_t shared_bits;  // The prefix that heads leave out: whole bytes.
  uint64_t first_key;
  alignas(64) uint32_t hints[kHints];
  uint32_t heads[kFanOut];
  uint16_t places[kFanOut];
  Tuple tuples[kFanOut];

  uint32_t HeadOf(uint64_t key) const { return std::max(key, first_key) << shared_bits >> 32; }
  const Tuple& TupleAt(uint32_t slot) const { return tuples[places[slot]]; }
};
static_assert(sizeof(Node) == 8192);

// For each position of a binary search tree stored level by level, the rank of its key.
std::vector<uint32_t> SearchOrder(uint32_t count) {
  std::vector<uint32_t> ranks(count);
  uint32_t rank = 0;
  const auto visit = [&](const auto& self, uint32_t position) -> void {
    if (position >= count) return;
    self(self, 2 * position + 1);
    ranks[position] = rank++;
    self(self, 2 * position + 2);
  };
  visit(visit, 0);
  return ranks;
}

void Fill(Node& node, std::span<const Tuple> tuples, Search search, TupleOrder tuple_order) {
  node.count = tuples.size();
  node.first_key = tuples.front().key;
  node.shared_bits = std::min(std::countl_zero(tuples.front().key ^ tuples.back().key) / 8 * 8, 32);
  const std::vector<uint32_t> search_order = SearchOrder(node.count);
  std::vector<uint16_t> places(node.count);
  for (uint32_t i = 0; i < node.count; ++i) {
    const uint32_t rank = tuple_order == TupleOrder::kSearch ? search_order[i] : i;
    node.tuples[i] = tuples[rank];
    places[rank] = i;
  }
  std::fill_n(node.heads, kFanOut, UINT32_MAX);
  for (uint32_t slot = 0; slot < node.count; ++slot) {
    const uint32_t rank = search == Search::kEytzinger ? search_order[slot] : slot;
    node.heads[slot] = node.HeadOf(tuples[rank].key);
    node.places[slot] = places[rank];
  }
  for (uint32_t i = 0; i < kHints; ++i) node.hints[i] = node.heads[(i + 1) * kHintStride - 1];
}

template <uint32_t kCount>
uint32_t CountBelow(const uint32_t* heads, uint32_t head) {
  using Heads [[gnu::vector_size(16), gnu::aligned(4)]] = uint32_t;
  using Counts [[gnu::vector_size(16)]] = int32_t;
  Counts below = {};
  for (uint32_t i = 0; i < kCount; i += 4)
    below -= *reinterpret_cast<const Heads*>(heads + i) < head;
  return below[0] + below[1] + below[2] + below[3];
}

// The first slot that is not `below`, without a branch on it.
template <typename Predicate>
uint32_t Bisect(uint32_t count, Predicate below) {
  uint32_t first = 0;
  for (; count > 1; count -= count / 2) first += below(first + count / 2 - 1) ? count / 2 : 0;
  return first;
}

// The tuple with the least key that is not below `key`, which the node has.
template <Search kSearch>
const Tuple& Find(const Node& node, uint64_t key) {
  if constexpr (kSearch == Search::kTuplesOnly) {
    return node.TupleAt(
        Bisect(node.count, [&](uint32_t at) { return node.TupleAt(at).key < key; }));
  }
  const uint32_t head = node.HeadOf(key);
  if constexpr (kSearch == Search::kEytzinger) {
    uint32_t position = 1;
    while (position <= node.count) {
      __builtin_prefetch(node.heads + std::min(16 * position, kFanOut - 1));
      const uint32_t other = node.heads[position - 1];
      bool below = other < head;
      if (other == head) [[unlikely]]
        below = node.TupleAt(position - 1).key < key;
      position = 2 * position + below;
    }
    return node.TupleAt((position >> (std::countr_one(position) + 1)) - 1);
  }
  uint32_t slot = 0;
  if constexpr (kSearch == Search::kHints) {
    slot = CountBelow<kHints>(node.hints, head) * kHintStride;
    __builtin_prefetch(node.places + slot);
    __builtin_prefetch(node.places + slot + kHintStride - 1);
    slot += CountBelow<kHintStride>(node.heads + slot, head);
  } else {
    slot = Bisect(node.count, [&](uint32_t at) { return node.heads[at] < head; });
  }
  while (node.heads[slot] == head && node.TupleAt(slot).key < key) ++slot;
  return node.TupleAt(slot);
}

class Tree {
 public:
  Tree(const std::vector<uint64_t>& sorted_keys, Search search, TupleOrder tuple_order) {
    constexpr size_t kHugePage = 2 << 20;
    const size_t bytes =
        (sorted_keys.size() / (kFanOut - 1) * sizeof(Node) / kHugePage + 2) * kHugePage;
    nodes_.reset(static_cast<Node*>(std::aligned_alloc(kHugePage, bytes)));
    madvise(nodes_.get(), bytes, MADV_HUGEPAGE);
    std::vector<Tuple> level;
    level.reserve(sorted_keys.size());
    for (const uint64_t key : sorted_keys)
      level.push_back({key, static_cast<uint32_t>(level.size())});
    for (uint32_t used = 0; level.size() > 1; ++height_) {
      std::vector<Tuple> above;
      for (size_t first = 0; first < level.size(); first += kFanOut) {
        const auto tuples =
            std::span(level).subspan(first, std::min<size_t>(kFanOut, level.size() - first));
        Fill(nodes_.get()[used], tuples, search, tuple_order);
        above.push_back({tuples.back().key, used++});
      }
      level = std::move(above);
    }
    root_ = level.front().target;
  }

  // The key's rank.
  template <Search kSearch>
  uint32_t Lookup(uint64_t key) const {
    uint32_t target = root_;
    for (int level = 0; level < height_; ++level)
      target = Find<kSearch>(nodes_.get()[target], key).target;
    return target;
  }

 private:
  std::unique_ptr<Node, decltype(&std::free)> nodes_{nullptr, std::free};
  uint32_t root_ = 0;
  int height_ = 0;
};

template <Search kSearch, TupleOrder kTupleOrder>
void Lookup(benchmark::State& state) {
  std::mt19937_64 random(1);
  std::vector<uint64_t> keys(state.range(0));
  std::generate(keys.begin(), keys.end(), std::ref(random));
  std::sort(keys.begin(), keys.end());
  const Tree tree(keys, kSearch, kTupleOrder);
  std::vector<Tuple> wanted(1 << 21);
  for (Tuple& lookup : wanted) {
    lookup.target = random() % keys.size();
    lookup.key = keys[lookup.target];
  }
  size_t next = 0;
  uint64_t wrong = 0;
  for ([[maybe_unused]] auto _ : state) {
    const Tuple& lookup = wanted[next++ % wanted.size()];
    // `wrong` stays 0, which the processor cannot know before the lookup has ended.
    wrong |= tree.Lookup<kSearch>(lookup.key - (wrong >> 32)) ^ uint64_t { lookup.target };
    benchmark::DoNotOptimize(wrong);
  }
  if (wrong != 0) state.SkipWithError("a lookup found the wrong row");
}

// The smaller tree fits the processor's cache, as the inner pages of any tree do.
void Sizes(benchmark::internal::Benchmark* run) {
  run->Arg(20'000)->Arg(10'000'000)->Iterations(2'000'000);
}

BENCHMARK(Lookup<Search::kTuplesOnly, TupleOrder::kKeys>)->Apply(Sizes);
BENCHMARK(Lookup<Search::kTuplesOnly, TupleOrder::kSearch>)->Apply(Sizes);
BENCHMARK(Lookup<Search::kSorted, TupleOrder::kKeys>)->Apply(Sizes);
BENCHMARK(Lookup<Search::kSorted, TupleOrder::kSearch>)->Apply(Sizes);
BENCHMARK(Lookup<Search::kEytzinger, TupleOrder::kKeys>)->Apply(Sizes);
BENCHMARK(Lookup<Search::kEytzinger, TupleOrder::kSearch>)->Apply(Sizes);
BENCHMARK(Lookup<Search::kHints, TupleOrder::kKeys>)->Apply(Sizes);
BENCHMARK(Lookup<Search::kHints, TupleOrder::kSearch>)->Apply(Sizes);

}  // namespace

BENCHMARK_MAIN();
