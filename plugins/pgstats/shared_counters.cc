#include "plugins/pgstats/shared_counters.h"

#include <algorithm>
#include <utility>

namespace tenon::pgstats {

void Accumulate(Counters& total, const Counters& more) {
  for (const auto field :
       {&Counters::scans, &Counters::rows_read, &Counters::rows_fetched, &Counters::pages_visited,
        &Counters::rows_inserted, &Counters::rows_updated, &Counters::rows_updated_in_page,
        &Counters::rows_deleted}) {
    total.*field += more.*field;
  }
}

// OIDs are given out in order, so they make a hash that keeps neighbours on one page.
uint32_t& SharedCounters::SlotOf(Oid relation) {
  size_t place = relation % slots_.size();
  while (slots_[place] != 0 && entries_[slots_[place] - 1].relation != relation)
    place = (place + 1) % slots_.size();
  return slots_[place];
}

bool SharedCounters::Add(const Counters& counters) {
  const std::lock_guard lock(mutex);
  uint32_t& slot = SlotOf(counters.relation);
  if (slot == 0) {
    if (count_ == kCapacity) return false;
    entries_[count_] = {.relation = counters.relation};
    slot = ++count_;
  }
  Accumulate(entries_[slot - 1], counters);
  return true;
}

Counters SharedCounters::Find(Oid relation) {
  const std::lock_guard lock(mutex);
  const uint32_t slot = SlotOf(relation);
  return slot == 0 ? Counters{} : entries_[slot - 1];
}

std::vector<Oid> SharedCounters::Relations() {
  const std::lock_guard lock(mutex);
  std::vector<Oid> relations;
  for (uint32_t i = 0; i < count_; ++i) relations.push_back(entries_[i].relation);
  return relations;
}

void SharedCounters::RemoveIf(const std::function<bool(Oid)>& should_remove) {
  const std::lock_guard lock(mutex);
  // Newest first, so that each is still at the end of its run of probes.
  for (uint32_t i = count_; i-- > 0;) SlotOf(entries_[i].relation) = 0;
  for (uint32_t i = 0, end = std::exchange(count_, 0); i < end; ++i) {
    if (should_remove(entries_[i].relation)) continue;
    entries_[count_] = entries_[i];
    SlotOf(entries_[count_].relation) = count_ + 1;
    ++count_;
  }
  count_after_sweep_ = count_;
}

bool SharedCounters::NeedsSweep() {
  constexpr uint32_t kLeastGrowth = 1024;
  const std::lock_guard lock(mutex);
  return count_ >= 2 * count_after_sweep_ + kLeastGrowth;
}

}  // namespace tenon::pgstats
