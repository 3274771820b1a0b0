// Hashing rows by SQL's equality, with NULLs equal to each other.
#ifndef TENON_CORE_EXEC_QUERY_KEY_TABLE_H_
#define TENON_CORE_EXEC_QUERY_KEY_TABLE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/exec/query/column_store.h"
#include "core/runtime/function_call.h"
#include "core/sql/tree/expr.h"

namespace tenon {

// Puts key columns in a form in which equal values have equal bytes, and hashes them.
class KeyHasher {
 public:
  // If the keys are to meet others, `peers` gives the types of those.
  static StatusOr<KeyHasher> Open(SessionContext& session, std::span<const TypeRef> types,
                                  std::span<const TypeRef> peers = {});

  // `columns` may have more than the keys, which come first.
  Status Prepare(Columns columns, Rows rows);

  Columns keys() const { return keys_; }
  const std::vector<uint8_t>& widths() const { return widths_; }
  uint64_t hash(uint32_t row) const { return hashes_[row]; }
  // True if key `position` is the value itself.
  bool keeps_value(size_t position) const { return !calls_[position].has_value(); }

  // Those of `rows` in which no key is NULL. They last until the next call.
  Rows WithoutNulls(Rows rows);

 private:
  std::vector<std::optional<VectorCall>> calls_;
  std::vector<uint8_t> widths_;
  std::vector<const Vector*> keys_;
  std::unique_ptr<uint64_t[]> hashes_;
  std::unique_ptr<uint16_t[]> row_ids_;
};

std::vector<TypeRef> TypesOf(std::span<const ExprPtr> exprs);
std::vector<TypeRef> TypesOf(std::span<const ColumnRef> columns);

// Numbers distinct keys from 0, in the order of their arrival.
class KeyTable {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  explicit KeyTable(std::span<const uint8_t> widths) : keys_(widths) { Clear(); }

  void Clear();

  // Sets numbers[row] for prepared rows. Several threads may do so at once.
  void Find(const KeyHasher& hasher, Rows rows, uint32_t* numbers) const;
  // As Find, adding the keys that are absent. Returns the rows that added one, in order; they last
  // until the next call.
  Rows Insert(const KeyHasher& hasher, Rows rows, uint32_t* numbers);

  uint32_t size() const { return keys_.size(); }
  const ColumnStore& keys() const { return keys_; }
  size_t memory_bytes() const { return keys_.memory_bytes() + slots_.size() * sizeof(Slot); }

 private:
  struct Slot {
    uint32_t tag = 0;  // The top half of the hash, which also gives the slot's place.
    uint32_t number = kAbsent;
  };

  static uint32_t TagOf(uint64_t hash) { return static_cast<uint32_t>(hash >> 32); }
  size_t Probe(const KeyHasher& hasher, uint32_t row) const;
  void Grow();

  ColumnStore keys_;
  std::vector<Slot> slots_;
  int shift_ = 0;
  std::vector<uint16_t> added_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_KEY_TABLE_H_
