// What hash tables do when they outgrow their memory.
#ifndef TENON_CORE_EXEC_QUERY_SPILL_H_
#define TENON_CORE_EXEC_QUERY_SPILL_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/exec/query/key_table.h"
#include "core/runtime/row_buffer.h"

namespace tenon {

// Rows set aside on disk, in parts by their hash, so that each part can be dealt with alone.
class SpilledRows {
 public:
  static constexpr size_t kParts = 32;
  static constexpr int kLevels = 6;  // A part can be split again, until the hash is used up.

  SpilledRows(SessionContext& session, const std::vector<uint8_t>& widths, int level);

  // The rows' keys are those that `hasher` has prepared.
  Status Add(const KeyHasher& hasher, const Batch& batch);
  std::unique_ptr<RowBuffer> TakePart(size_t part) { return std::move(parts_[part]); }

 private:
  const int level_;
  std::vector<std::unique_ptr<RowBuffer>> parts_;
  std::vector<uint16_t> row_ids_[kParts];
};

// The passes of a hash table that stops growing at work_mem. Rows that would have added a key are
// set aside, and later passes take them a part at a time.
class OverflowPasses {
 public:
  OverflowPasses(SessionContext& session, std::vector<uint8_t> widths)
      : session_(session), widths_(std::move(widths)) {}

  void Clear();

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
  std::unique_ptr<SpilledRows> overflow_;
  std::vector<Part> waiting_;
  Part current_;
  std::optional<RowBuffer::Reader> reader_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_SPILL_H_
