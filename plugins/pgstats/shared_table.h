#ifndef TENON_PLUGINS_PGSTATS_SHARED_TABLE_H_
#define TENON_PLUGINS_PGSTATS_SHARED_TABLE_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <span>
#include <type_traits>
#include <vector>

namespace tenon::pgstats {

// A hash table of bounded size in a segment of shared memory, of which it touches only as much as
// it has entries. An Entry is plain data with a `key`, which has == and Hash(). Thread-safe. The
// functions that callers pass run under its lock, so they must be quick and not call the host.
template <typename Entry>
class SharedTable {
 public:
  using Key = decltype(Entry::key);
  static_assert(std::is_trivially_copyable_v<Entry>);

  static size_t BytesFor(uint32_t capacity) {
    return capacity * sizeof(Entry) + SlotsFor(capacity) * sizeof(uint32_t);
  }

  // `memory` has BytesFor(capacity) zeros.
  SharedTable(void* memory, uint32_t capacity)
      : capacity_(capacity),
        entries_(static_cast<Entry*>(memory)),
        slots_(reinterpret_cast<uint32_t*>(entries_ + capacity), SlotsFor(capacity)) {}

  uint32_t capacity() const { return capacity_; }
  uint32_t size() const {
    const std::lock_guard lock(mutex_);
    return count_;
  }

  // Calls `change` with the key's entry, which is all zeros if it is new. False if there is no
  // room.
  template <typename Change>
  bool Update(const Key& key, Change change) {
    const std::lock_guard lock(mutex_);
    uint32_t& slot = SlotOf(key);
    if (slot == 0) {
      if (count_ == capacity_) return false;
      entries_[count_].key = key;
      slot = ++count_;
    }
    change(entries_[slot - 1]);
    return true;
  }

  // Zeros, its key too, if there is none.
  Entry Find(const Key& key) const {
    const std::lock_guard lock(mutex_);
    const uint32_t slot = SlotOf(key);
    return slot == 0 ? Entry{} : entries_[slot - 1];
  }

  // To read them all, Find each: the lock is then never held for long.
  std::vector<Key> Keys() const {
    std::vector<Key> keys;
    const std::lock_guard lock(mutex_);
    keys.reserve(count_);
    for (const Entry& entry : entries()) keys.push_back(entry.key);
    return keys;
  }

  template <typename Visit>
  void ForEach(Visit visit) {
    const std::lock_guard lock(mutex_);
    for (Entry& entry : entries()) visit(entry);
  }

  // Asks about each entry once, and returns how many it has removed.
  template <typename Predicate>
  uint32_t RemoveIf(Predicate should_remove) {
    const std::lock_guard lock(mutex_);
    const uint32_t before = count_;
    // Newest first, so that each is still at the end of its run of probes.
    for (uint32_t i = count_; i-- > 0;) SlotOf(entries_[i].key) = 0;
    for (uint32_t i = count_; i-- > 0;) {
      if (!should_remove(entries_[i])) continue;
      entries_[i] = entries_[--count_];
      std::memset(static_cast<void*>(&entries_[count_]), 0, sizeof(Entry));
    }
    for (uint32_t i = 0; i < count_; ++i) SlotOf(entries_[i].key) = i + 1;
    return before - count_;
  }

 private:
  static size_t SlotsFor(uint32_t capacity) { return std::bit_ceil(size_t{2} * capacity); }

  std::span<Entry> entries() const { return {entries_, count_}; }

  uint32_t& SlotOf(const Key& key) const {
    const size_t mask = slots_.size() - 1;
    size_t place = key.Hash() & mask;
    while (slots_[place] != 0 && !(entries_[slots_[place] - 1].key == key))
      place = (place + 1) & mask;
    return slots_[place];
  }

  const uint32_t capacity_;
  Entry* const entries_;
  const std::span<uint32_t> slots_;  // A place in `entries_` plus one, or 0.
  mutable std::mutex mutex_;
  uint32_t count_ = 0;
};

}  // namespace tenon::pgstats

#endif  // TENON_PLUGINS_PGSTATS_SHARED_TABLE_H_
