#ifndef TENON_CORE_EXEC_QUERY_JOIN_TABLE_H_
#define TENON_CORE_EXEC_QUERY_JOIN_TABLE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "core/exec/query/join_columns.h"
#include "core/exec/query/key_table.h"

namespace tenon {

// The right side of a hash join, in memory: its rows, chained by key in the order they came.
class JoinTable {
 public:
  static constexpr uint32_t kNone = KeyTable::kAbsent;

  JoinTable(const std::vector<uint8_t>& key_widths, const std::vector<uint8_t>& row_widths)
      : keys_(key_widths), rows_(row_widths) {}

  void Clear();
  // `hasher` has prepared the batch.
  void Add(KeyHasher& hasher, const Batch& batch);

  // Sets first[row] to the first stored row with that row's key, or kNone. Thread-safe.
  void Find(const KeyHasher& hasher, Rows rows, uint32_t* first) const;
  uint32_t NextWithSameKey(uint32_t row) const { return next_[row]; }
  bool has_duplicates() const { return has_duplicates_; }

  const ColumnStore& rows() const { return rows_; }
  size_t memory_bytes() const {
    return keys_.memory_bytes() + rows_.memory_bytes() +
           (2 * first_.size() + next_.size()) * sizeof(uint32_t);
  }

 private:
  KeyTable keys_;
  ColumnStore rows_;
  std::vector<uint32_t> first_;  // These two by the key's number.
  std::vector<uint32_t> last_;
  std::vector<uint32_t> next_;
  bool has_duplicates_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_JOIN_TABLE_H_
