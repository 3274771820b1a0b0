#ifndef TENON_CORE_EXEC_QUERY_KEY_INDEX_H_
#define TENON_CORE_EXEC_QUERY_KEY_INDEX_H_

#include <cstdint>

#include "core/exec/query/column_store.h"
#include "core/exec/query/key_hasher.h"
#include "core/exec/query/large_array.h"

namespace tenon {

// A hash table from a key to the number of a row of a ColumnStore, whose first columns are keys in
// normal form. The rows that it is asked about are those that a KeyHasher has just hashed.
class KeyIndex {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  explicit KeyIndex(const ColumnStore& store) : store_(store) {}

  // Empties it, and makes room for this many keys.
  void Reset(size_t keys);
  // Makes room for this many keys in all.
  void Reserve(size_t keys);

  // Sets numbers[row]. Several threads may do so at once.
  void Find(const KeyHasher& hasher, Rows rows, uint32_t* numbers) const;
  // Makes the row's key lead to `number`, and returns where it led before.
  uint32_t Exchange(const KeyHasher& hasher, uint32_t row, uint32_t number);

  // The quick way to add keys, in two steps. Claim goes by hashes alone: it sets numbers[row], and
  // gives each new hash the next number after the store's rows. The caller appends the rows that
  // it returns in `storage`, and calls Verify.
  Rows Claim(const KeyHasher& hasher, Rows rows, uint32_t* numbers, uint16_t* storage);
  // Corrects the numbers of the rare rows whose hash misled. False if some are then kAbsent.
  bool Verify(const KeyHasher& hasher, Rows rows, uint32_t* numbers) const;

  void Prefetch(const KeyHasher& hasher, Rows rows) const;

  static size_t BytesFor(size_t keys) { return kSlotsPerKey * keys * sizeof(Slot); }
  size_t memory_bytes() const { return slots_.size() * sizeof(Slot); }
  // What Reserve would add to that, while it runs.
  size_t GrowthBytes(size_t keys) const {
    return BytesFor(keys) > memory_bytes() ? 2 * memory_bytes() : 0;
  }

 private:
  static constexpr size_t kSlotsPerKey = 2;

  struct Slot {
    uint32_t tag = 0;  // The top half of the hash, which also gives the slot's place.
    uint32_t number = kAbsent;
  };
  class Slots;

  Slot& Probe(const KeyHasher& hasher, uint32_t row) const;

  const ColumnStore& store_;
  LargeArray<Slot> slots_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_KEY_INDEX_H_
