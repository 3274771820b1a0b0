#include "core/exec/query/key_index.h"

#include <algorithm>
#include <type_traits>
#include <utility>

namespace tenon {
namespace {

constexpr size_t kLeastSlots = 64;
constexpr size_t kCachedSlots = 1 << 15;  // Larger tables are worth prefetching.

uint32_t TagOf(uint64_t hash) { return static_cast<uint32_t>(hash >> 32); }

template <typename T>
bool SameKey(const Vector& a, uint32_t a_row, const Vector& b, uint32_t b_row) {
  if ((a.has_nulls | b.has_nulls) != 0 && (IsNull(a, a_row) || IsNull(b, b_row))) {
    return IsNull(a, a_row) == IsNull(b, b_row);
  }
  if constexpr (std::is_same_v<T, Bytes>) {
    return SameBytes(ValueAt<T>(a, a_row), Values<T>(b)[b_row]);
  } else {
    return ValueAt<T>(a, a_row) == Values<T>(b)[b_row];
  }
}

// Starts to fetch the stored keys, and then the long values among them.
template <typename T>
void PrefetchKeys(const Vector& stored, Rows rows, const uint32_t* numbers) {
  for (const uint32_t row : rows) __builtin_prefetch(Values<T>(stored) + numbers[row]);
  if constexpr (std::is_same_v<T, Bytes>) {
    for (const uint32_t row : rows) {
      const Bytes& value = Values<T>(stored)[numbers[row]];
      if (!IsInline(value)) __builtin_prefetch(value.large.data);
    }
  }
}

}  // namespace

// Linear probing. A copy of this in a loop stays in registers.
class KeyIndex::Slots {
 public:
  explicit Slots(const LargeArray<Slot>& slots) : first_(slots.data()), size_(slots.size()) {}

  Slot* Home(uint32_t tag) const { return first_ + (tag * size_ >> 32); }
  Slot* After(Slot* slot) const { return slot + 1 == first_ + size_ ? first_ : slot + 1; }
  // The first slot from `slot` on that has the tag or is empty.
  Slot* Seek(Slot* slot, uint32_t tag) const {
    while (std::min(slot->tag ^ tag, ~slot->number) != 0) slot = After(slot);
    return slot;
  }

 private:
  Slot* first_;
  uint64_t size_;
};

void KeyIndex::Reset(size_t keys) { slots_.Assign(std::max(kLeastSlots, kSlotsPerKey * keys), {}); }

void KeyIndex::Reserve(size_t keys) {
  if (kSlotsPerKey * keys <= slots_.size()) return;
  const LargeArray<Slot> old = std::move(slots_);
  Reset(std::max(keys, 2 * old.size() / kSlotsPerKey));
  const Slots slots(slots_);
  // Packed first, as nothing could predict which are empty.
  size_t count = 0;
  for (const Slot entry : old) {
    old[count] = entry;
    count += entry.number != kAbsent ? 1 : 0;
  }
  for (const Slot& entry : std::span(old.data(), count)) {
    Slot* slot = slots.Home(entry.tag);
    while (slot->number != kAbsent) slot = slots.After(slot);
    *slot = entry;
  }
}

// The slot that has the row's key, or else the empty one where it belongs.
KeyIndex::Slot& KeyIndex::Probe(const KeyHasher& hasher, uint32_t row) const {
  const Slots slots(slots_);
  const uint32_t tag = TagOf(hasher.hash(row));
  const Columns keys = hasher.keys();
  for (Slot* slot = slots.Home(tag);; slot = slots.After(slot)) {
    slot = slots.Seek(slot, tag);
    bool same = true;
    for (size_t c = 0; same && slot->number != kAbsent && c < keys.size(); ++c) {
      same = VisitKey(keys[c]->width, [&]<typename T>(T) {
        return SameKey<T>(*keys[c], row, store_.column(c), slot->number);
      });
    }
    if (same) return *slot;
  }
}

uint32_t KeyIndex::Exchange(const KeyHasher& hasher, uint32_t row, uint32_t number) {
  return std::exchange(Probe(hasher, row), {TagOf(hasher.hash(row)), number}).number;
}

void KeyIndex::Prefetch(const KeyHasher& hasher, Rows rows) const {
  if (slots_.size() <= kCachedSlots) return;
  const Slots slots(slots_);
  for (const uint32_t row : rows) __builtin_prefetch(slots.Home(TagOf(hasher.hash(row))), 0, 2);
}

void KeyIndex::Find(const KeyHasher& hasher, Rows rows, uint32_t* numbers) const {
  Prefetch(hasher, rows);
  const Slots slots(slots_);
  const uint64_t* const hashes = hasher.hashes();
  uint16_t storage[kBatchRows];
  const Rows candidates = ChooseRows(rows, storage, [&](uint32_t row) {
    const uint32_t tag = TagOf(hashes[row]);
    return (numbers[row] = slots.Seek(slots.Home(tag), tag)->number) != kAbsent;
  });
  Verify(hasher, candidates, numbers);
}

Rows KeyIndex::Claim(const KeyHasher& hasher, Rows rows, uint32_t* numbers, uint16_t* storage) {
  const uint32_t first = store_.size();
  Reserve(size_t{first} + rows.count);
  Prefetch(hasher, rows);
  const Slots slots(slots_);
  const uint64_t* const hashes = hasher.hashes();
  uint32_t count = 0;
  for (const uint16_t row : rows) {
    const uint32_t tag = TagOf(hashes[row]);
    Slot* const slot = slots.Seek(slots.Home(tag), tag);
    if (slot->number == kAbsent) {
      *slot = {tag, first + count};
      storage[count++] = row;
    }
    numbers[row] = slot->number;
  }
  return {storage, count};
}

bool KeyIndex::Verify(const KeyHasher& hasher, Rows rows, uint32_t* numbers) const {
  bool misled[kBatchRows];
  bool any_misled = false;
  for (size_t c = 0; c < hasher.keys().size(); ++c) {
    const Vector key = *hasher.keys()[c];
    const Vector stored = store_.column(c);
    VisitKey(key.width, [&]<typename T>(T) {
      if (slots_.size() > kCachedSlots) PrefetchKeys<T>(stored, rows, numbers);
      for (const uint32_t row : rows) {
        if (SameKey<T>(key, row, stored, numbers[row])) [[likely]]
          continue;
        if (!std::exchange(any_misled, true)) std::fill_n(misled, kBatchRows, false);
        misled[row] = true;
      }
    });
  }
  bool found_all = true;
  for (const uint32_t row : any_misled ? rows : Rows()) {
    if (misled[row]) numbers[row] = Probe(hasher, row).number;
    found_all = found_all && numbers[row] != kAbsent;
  }
  return found_all;
}

}  // namespace tenon
