#ifndef TENON_PLUGINS_PGSTATS_SHARED_COUNTERS_H_
#define TENON_PLUGINS_PGSTATS_SHARED_COUNTERS_H_

#include <array>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "tenon/abi/runtime.h"
#include "tenon/vector.h"

namespace tenon::pgstats {

using Counters = tenon_relation_counters;

void Accumulate(Counters& total, const Counters& more);

// Every relation's totals. It lives in a segment of shared memory, whose zeros are its empty
// state, and touches only as much of it as there are relations. Thread-safe.
class SharedCounters {
 public:
  static constexpr uint32_t kCapacity = 1 << 19;

  // False if there is no room for another relation.
  bool Add(const Counters& counters);
  // Zeros for a relation that has none.
  Counters Find(Oid relation);
  std::vector<Oid> Relations();
  void RemoveIf(const std::function<bool(Oid)>& should_remove);

  // True once it has grown enough that dropped relations are worth looking for.
  bool NeedsSweep();

 private:
  uint32_t& SlotOf(Oid relation);

  static inline std::mutex mutex;
  uint32_t count_;
  uint32_t count_after_sweep_;
  std::array<uint32_t, 2 * kCapacity> slots_;  // A place in `entries_` plus one, or 0.
  std::array<Counters, kCapacity> entries_;
};

}  // namespace tenon::pgstats

#endif  // TENON_PLUGINS_PGSTATS_SHARED_COUNTERS_H_
