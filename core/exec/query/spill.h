// What hash tables do when they outgrow their memory.
#ifndef TENON_CORE_EXEC_QUERY_SPILL_H_
#define TENON_CORE_EXEC_QUERY_SPILL_H_

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/exec/query/key_table.h"
#include "core/runtime/row_buffer.h"

namespace tenon {

// Rows set aside on disk, in parts by their hash, so that each part can be dealt with alone.
class SpilledRows {
 public:
  static constexpr size_t kParts = 32;
  static constexpr int kLevels = 6;  // A part can be split again, until the hash is used up.

  static size_t PartOf(uint64_t hash, int level) {
    return (hash >> level * std::countr_zero(kParts)) % kParts;
  }

  // Its buffers take a small share of `table_bytes`, the memory of the table that it relieves.
  SpilledRows(SessionContext& session, std::vector<uint8_t> widths, int level, size_t table_bytes)
      : session_(session), widths_(std::move(widths)), level_(level), table_bytes_(table_bytes) {}

  // The rows' keys are those that `hasher` has hashed.
  Status Add(const KeyHasher& hasher, const Batch& batch);
  // Never null. Threads may take different parts at once.
  std::unique_ptr<RowBuffer> TakePart(size_t part);

 private:
  void MakeParts(const Batch& sample);

  SessionContext& session_;
  const std::vector<uint8_t> widths_;
  const int level_;
  const size_t table_bytes_;
  std::vector<std::unique_ptr<RowBuffer>> parts_;
  std::vector<uint16_t> row_ids_[kParts];
};

// The passes of a hash table that stops growing at some size. Rows that would have added a key are
// set aside, and later passes take them a part at a time.
class OverflowPasses {
 public:
  OverflowPasses(SessionContext& session, std::vector<uint8_t> widths)
      : session_(session), widths_(std::move(widths)) {}

  // Forgets all rows. `level` splits have made the part that the first pass is given.
  void Reset(size_t table_bytes = 0, int level = 0);

  // Call it after the table has grown.
  Status NoteTableSize(size_t bytes);
  // Where rows must go now, or null while the table may grow.
  SpilledRows* overflow() const { return overflow_.get(); }

  // Ends a pass. False if no part is left for another.
  bool NextPass();
  // The rows of a pass other than the first; null in that one.
  RowBuffer::Reader* input() { return reader_ ? &*reader_ : nullptr; }

 private:
  struct Part {
    std::unique_ptr<RowBuffer> rows;
    int level = 0;
  };

  SessionContext& session_;
  const std::vector<uint8_t> widths_;
  size_t table_bytes_ = 0;
  std::unique_ptr<SpilledRows> overflow_;
  std::vector<Part> waiting_;
  Part current_;
  std::optional<RowBuffer::Reader> reader_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_SPILL_H_
