#ifndef TENON_CORE_EXEC_QUERY_KEY_TABLE_H_
#define TENON_CORE_EXEC_QUERY_KEY_TABLE_H_

#include <cstdint>
#include <span>

#include "core/exec/query/key_index.h"

namespace tenon {

// Numbers distinct keys from 0. The rows that it is given are those that `hasher` has prepared.
class KeyTable {
 public:
  static constexpr uint32_t kAbsent = KeyIndex::kAbsent;

  explicit KeyTable(std::span<const uint8_t> widths) : keys_(widths), index_(keys_) { Clear(); }

  void Clear();

  // Sets numbers[row]. Several threads may do so at once.
  void Find(const KeyHasher& hasher, Rows rows, uint32_t* numbers) const {
    index_.Find(hasher, rows, numbers);
  }
  // As Find, adding the keys that are absent. Returns the first row of each of those, in the order
  // of their numbers, which is not always that of the rows. They last until the next call.
  Rows Insert(const KeyHasher& hasher, Rows rows, uint32_t* numbers);
  // The same rows, in their own order.
  Rows InsertUnseen(const KeyHasher& hasher, Rows rows);

  uint32_t size() const { return keys_.size(); }
  const ColumnStore& keys() const { return keys_; }
  // With what the next batch could make it take at once.
  size_t memory_bytes() const {
    return keys_.memory_bytes() + index_.memory_bytes() + index_.GrowthBytes(size() + kBatchRows);
  }

 private:
  ColumnStore keys_;
  KeyIndex index_;
  uint16_t added_[kBatchRows];
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_KEY_TABLE_H_
