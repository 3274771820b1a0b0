#ifndef TENON_CORE_EXEC_QUERY_JOIN_TABLE_H_
#define TENON_CORE_EXEC_QUERY_JOIN_TABLE_H_

#include <atomic>
#include <cstdint>
#include <vector>

#include "core/exec/query/key_bits.h"
#include "core/exec/query/key_index.h"

namespace tenon {

// The right side of a hash join, in memory: its rows, chained by key in the order they came. Add
// them all and call Finish; several threads may then use it at once.
//
// One key whose values lie close together is not hashed: its rank in a bitmap finds the chain.
class JoinTable {
 public:
  static constexpr uint32_t kNone = KeyIndex::kAbsent;

  // A row starts with its `key_count` keys, in normal form. `probes` is about how many look-ups
  // there will be.
  JoinTable(const std::vector<uint8_t>& widths, size_t key_count, double probes);

  void Clear();
  // A row with a NULL key matches nothing.
  void Add(const Batch& batch);
  Status Finish(SessionContext& session, KeyHasher& hasher);

  // Returns, in `storage`, the rows whose normalised keys are here, and sets first[row] for them.
  Rows Find(KeyHasher& hasher, Rows rows, uint32_t* first, uint16_t* storage) const;
  uint32_t NextWithSameKey(uint32_t row) const { return next_[row]; }
  bool has_duplicates() const { return has_duplicates_; }

  void ResetMatches() { matched_.Assign(rows_.size(), false); }
  bool IsMatched(uint32_t row) const {
    return std::atomic_ref(matched_[row]).load(std::memory_order_relaxed);
  }
  void SetMatched(uint32_t row) const {
    if (!IsMatched(row)) std::atomic_ref(matched_[row]).store(true, std::memory_order_relaxed);
  }

  // The values of a key of IsWordWidth. They are filled after Finish, if this was called before.
  const KeyBits& BitsOf(size_t key);

  const ColumnStore& rows() const { return rows_; }
  // With what Finish will add.
  size_t memory_bytes() const;

 private:
  struct Key {
    WordRange range;
    KeyBits bits;
    bool wants_bits = false;
  };

  bool IsCompact(const Key& key) const;
  bool IsRanked() const;
  void Link(KeyHasher& hasher, uint32_t first, Rows rows);

  const size_t spare_bitmap_words_;
  ColumnStore rows_;
  std::vector<Key> keys_;
  KeyIndex index_;
  LargeArray<uint32_t> first_by_rank_;
  LargeArray<uint32_t> next_;
  LargeArray<bool> matched_;
  bool is_ranked_ = false;
  bool has_duplicates_ = false;
  ColumnStore::Window window_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_JOIN_TABLE_H_
