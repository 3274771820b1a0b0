// The cost per handle of remembering and then releasing N handles, in four orders, against a plain
// array that is searched from its end.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "core/base/resource_owner.h"

namespace tenon {
namespace {

enum Order { kFirstIn, kLastIn, kRandom, kAllAtOnce };

void Release(void*, uint64_t handle) { benchmark::DoNotOptimize(handle); }

class PlainArray {
 public:
  void Reserve() {}
  void Remember(const ResourceKind& kind, uint64_t handle) { entries_.emplace_back(&kind, handle); }
  void Forget(const ResourceKind& kind, uint64_t handle) {
    *std::find(entries_.rbegin(), entries_.rend(), std::pair(&kind, handle)) = entries_.back();
    entries_.pop_back();
  }
  void ReleaseAll() {
    for (const auto& [kind, handle] : entries_) kind->release(kind->context, handle);
    entries_.clear();
  }

 private:
  std::vector<std::pair<const ResourceKind*, uint64_t>> entries_;
};

template <typename Owner>
void RememberAndRelease(benchmark::State& state) {
  const auto count = static_cast<uint64_t>(state.range(0));
  const auto order = static_cast<Order>(state.range(1));
  std::vector<uint64_t> handles(order == kAllAtOnce ? 0 : count);
  std::iota(handles.begin(), handles.end(), 0);
  if (order == kLastIn) std::reverse(handles.begin(), handles.end());
  if (order == kRandom) std::shuffle(handles.begin(), handles.end(), std::mt19937(1));
  const ResourceKind kind{"benchmark", Release};
  Owner owner;
  for (auto _ : state) {
    for (uint64_t handle = 0; handle < count; ++handle) {
      owner.Reserve();
      owner.Remember(kind, handle);
    }
    for (const uint64_t handle : handles) owner.Forget(kind, handle);
    if (order == kAllAtOnce) owner.ReleaseAll();
    benchmark::ClobberMemory();
  }
  state.SetLabel(std::array{"first in", "last in", "random", "all at once"}[order]);
  state.counters["per handle"] =
      benchmark::Counter(static_cast<double>(count), benchmark::Counter::kIsIterationInvariantRate |
                                                         benchmark::Counter::kInvert);
}

BENCHMARK(RememberAndRelease<ResourceOwner>)->ArgsProduct({{8, 100, 100'000}, {0, 1, 2, 3}});
BENCHMARK(RememberAndRelease<PlainArray>)->ArgsProduct({{8, 100}, {0, 1, 2, 3}});

}  // namespace
}  // namespace tenon

BENCHMARK_MAIN();
