// Rows kept for later, in memory or on disk.
#ifndef TENON_CORE_RUNTIME_ROW_BUFFER_H_
#define TENON_CORE_RUNTIME_ROW_BUFFER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/arena.h"
#include "core/base/status.h"
#include "core/base/value.h"

namespace tenon {

class SessionContext;
class TempFile;

// Copies `rows` to consecutive rows of `to` that are not NULL yet, and long values to `memory`.
void CopyRows(Vector from, Rows rows, Vector& to, uint32_t first, Arena& memory);

// Vectors that own their long values, filled from row 0.
class RowChunk {
 public:
  // A chunk counts as full once its long values take this much.
  static constexpr size_t kFullBytes = 1 << 20;

  explicit RowChunk(std::span<const uint8_t> widths, uint32_t capacity = kBatchRows);

  void Clear();
  // Copies rows, for which there must be room. `columns` may have more than the chunk's.
  void Append(Columns columns, Rows rows);

  uint32_t size() const { return size_; }
  uint32_t room() const { return memory_.used_bytes() >= kFullBytes ? 0 : capacity_ - size_; }
  size_t memory_bytes() const { return vector_bytes_ + memory_.used_bytes(); }
  Columns columns() const { return pointers_; }
  Batch batch() const { return {pointers_, Rows::First(size_)}; }

  // For filling it by other means.
  VectorBuffer& column(size_t position) { return vectors_[position]; }
  Arena& memory() { return memory_; }
  void set_size(uint32_t size) { size_ = size; }

 private:
  std::vector<VectorBuffer> vectors_;
  std::vector<const Vector*> pointers_;
  Arena memory_;
  size_t vector_bytes_ = 0;
  uint32_t capacity_;
  uint32_t size_ = 0;
};

// Appends one row's bytes to `out`.
void SerializeRow(Columns columns, uint32_t row, std::string& out);
// The inverse, into a row of `chunk`, whose long values then point into `bytes`. Returns their end.
const char* DeserializeRow(const char* bytes, RowChunk& chunk, uint32_t row);

// A sequence of rows that only grows. What passes its memory budget goes to disk.
class RowBuffer {
 public:
  // As a budget: the session's work_mem, whatever that is when rows are added.
  static constexpr size_t kWorkMem = SIZE_MAX - 1;

  RowBuffer(SessionContext& session, std::vector<uint8_t> widths, size_t memory_bytes = kWorkMem,
            uint32_t chunk_rows = kBatchRows);
  ~RowBuffer();

  // Readers must not be used across this without a Rewind.
  void Clear();
  Status Append(const Batch& batch);
  uint64_t size() const { return size_; }
  size_t memory_bytes() const;

  // Reads from any position, between appends too.
  class Reader {
   public:
    explicit Reader(const RowBuffer& buffer) : buffer_(buffer) {}

    void Rewind() {
      position_ = 0;
      loaded_ = SIZE_MAX;
    }
    void Seek(uint64_t row) { position_ = row; }
    uint64_t position() const { return position_; }
    // At most `max_rows` rows, with consecutive ids; none at the end. They last until this
    // reader's next call or the buffer's next change.
    Status Next(uint32_t max_rows, Batch& out);

   private:
    const RowBuffer& buffer_;
    uint64_t position_ = 0;
    size_t piece_ = 0;
    size_t loaded_ = SIZE_MAX;
    std::unique_ptr<RowChunk> scratch_;
    std::string bytes_;
  };

 private:
  struct Piece {
    uint64_t first_row = 0;
    uint32_t rows = 0;
    std::unique_ptr<RowChunk> chunk;  // Null if it is on disk.
    uint64_t offset = 0;
    uint64_t bytes = 0;
  };

  Status StartPiece();
  Status WriteOut(Piece& piece);

  SessionContext& session_;
  const std::vector<uint8_t> widths_;
  const size_t budget_;
  const uint32_t chunk_rows_;
  std::vector<Piece> pieces_;
  std::unique_ptr<RowChunk> spare_;
  std::unique_ptr<TempFile> file_;
  size_t sealed_bytes_ = 0;
  uint64_t size_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_ROW_BUFFER_H_
