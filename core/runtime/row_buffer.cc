#include "core/runtime/row_buffer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/heap/store.h"
#include "core/runtime/session_context.h"
#include "core/storage/temp_file.h"

namespace tenon {
namespace {

// A serialised value starts with one byte: NULL, its size plus one, or that the size follows.
constexpr uint8_t kNullTag = 0;
constexpr uint8_t kLongTag = 255;

// Visits the values that lie outside the first `rows` elements of a vector.
template <typename Visitor>
void ForEachLongValue(const Vector& column, uint32_t rows, Visitor visit) {
  if (column.width != kVariableWidth) return;
  for (uint32_t row = 0; row < rows; ++row) {
    Bytes& value = Values<Bytes>(column)[row];
    if (!IsInline(value) && column.nulls[row] == 0) visit(value);
  }
}

// A column on disk is whether it has NULLs, if so their bytes, its elements, and its long values.
void SerializeColumn(const Vector& column, uint32_t rows, std::string& out) {
  out.push_back(static_cast<char>(column.has_nulls));
  if (column.has_nulls != 0) out.append(reinterpret_cast<const char*>(column.nulls), rows);
  out.append(Values<char>(column), rows * ElementSize(column.width));
  ForEachLongValue(column, rows, [&](const Bytes& value) { out.append(View(value)); });
}

// Long values then point into `bytes`. Returns their end.
const char* DeserializeColumn(const char* bytes, uint32_t rows, Vector& column) {
  const auto take = [&](size_t size) { return std::exchange(bytes, bytes + size); };
  column.has_nulls = static_cast<uint8_t>(*take(1));
  if (column.has_nulls != 0) std::memcpy(column.nulls, take(rows), rows);
  const size_t size = rows * ElementSize(column.width);
  std::memcpy(column.values, take(size), size);
  ForEachLongValue(column, rows, [&](Bytes& value) { value.large.data = take(value.large.size); });
  return bytes;
}

}  // namespace

RowChunk::RowChunk(std::span<const uint8_t> widths, uint32_t capacity) : capacity_(capacity) {
  vectors_.reserve(widths.size());
  for (const uint8_t width : widths) {
    pointers_.push_back(&vectors_.emplace_back(width, capacity));
    vector_bytes_ += (ElementSize(width) + 1) * capacity;
  }
}

void RowChunk::Clear() {
  for (VectorBuffer& vector : vectors_) vector.ClearNulls();
  memory_.Reset();
  size_ = 0;
}

void CopyRows(const Vector from, Rows rows, Vector& to, uint32_t first, Arena& memory) {
  VisitElement(to.width, [&]<typename T>(T) {
    T* out = Values<T>(to) + first;
    for (const uint32_t row : rows) Store(out++, Load<T>(&ValueAt<T>(from, row)));
  });
  if (from.has_nulls != 0) {
    for (uint32_t i = 0; i < rows.count; ++i) {
      if (IsNull(from, rows[i])) SetNull(to, first + i);
    }
  }
  if (to.width != kVariableWidth) return;
  for (uint32_t row = first; row < first + rows.count; ++row) {
    Bytes& value = Values<Bytes>(to)[row];
    if (to.nulls[row] == 0 && !IsInline(value)) value = memory.Keep(value);
  }
}

void RowChunk::Append(Columns columns, Rows rows) {
  if (rows.empty()) return;
  for (size_t c = 0; c < vectors_.size(); ++c)
    CopyRows(*columns[c], rows, vectors_[c], size_, memory_);
  size_ += rows.count;
}

void SerializeRow(Columns columns, uint32_t row, std::string& out) {
  for (const Vector* column : columns) {
    if (IsNull(*column, row)) {
      out.push_back(kNullTag);
      continue;
    }
    const std::string_view raw = RawAt(*column, row);
    const auto size = static_cast<uint32_t>(raw.size());
    out.push_back(static_cast<char>(std::min<uint32_t>(size + 1, kLongTag)));
    if (size + 1 >= kLongTag) out.append(reinterpret_cast<const char*>(&size), sizeof size);
    out.append(raw);
  }
}

const char* DeserializeRow(const char* bytes, RowChunk& chunk, uint32_t row) {
  for (size_t c = 0; c < chunk.columns().size(); ++c) {
    const auto tag = static_cast<uint8_t>(*bytes++);
    Vector& column = chunk.column(c);
    if (tag == kNullTag) {
      SetNull(column, row);
      continue;
    }
    uint32_t size = tag - 1;
    if (tag == kLongTag) {
      size = Load<uint32_t>(bytes);
      bytes += sizeof size;
    }
    if (column.width == kVariableWidth) {
      Values<Bytes>(column)[row] = MakeBytes({bytes, size});
    } else {
      VisitElement(column.width, [&]<typename T>(T) { Values<T>(column)[row] = Load<T>(bytes); });
    }
    bytes += size;
  }
  return bytes;
}

RowBuffer::RowBuffer(SessionContext& session, std::vector<uint8_t> widths, size_t memory_bytes,
                     uint32_t chunk_rows)
    : session_(session),
      widths_(std::move(widths)),
      budget_(memory_bytes),
      chunk_rows_(chunk_rows) {}

RowBuffer::~RowBuffer() = default;

void RowBuffer::Clear() {
  if (!pieces_.empty() && pieces_.back().chunk != nullptr) {
    spare_ = std::move(pieces_.back().chunk);
    spare_->Clear();
  }
  pieces_.clear();
  file_.reset();
  sealed_bytes_ = 0;
  size_ = 0;
}

size_t RowBuffer::memory_bytes() const {
  const bool has_tail = !pieces_.empty() && pieces_.back().chunk != nullptr;
  return sealed_bytes_ + (has_tail ? pieces_.back().chunk->memory_bytes() : 0);
}

Status RowBuffer::WriteOut(Piece& piece) {
  std::string bytes;
  bytes.reserve(piece.chunk->memory_bytes() + widths_.size());
  for (const Vector* column : piece.chunk->columns()) SerializeColumn(*column, piece.rows, bytes);
  if (file_ == nullptr) file_ = std::make_unique<TempFile>(session_.store().storage());
  piece.offset = file_->size();
  piece.bytes = bytes.size();
  RETURN_IF_ERROR(file_->Append(bytes));
  spare_ = std::move(piece.chunk);
  spare_->Clear();
  return OkStatus();
}

Status RowBuffer::StartPiece() {
  const size_t budget = budget_ == kWorkMem ? session_.work_mem_bytes() : budget_;
  if (!pieces_.empty() && memory_bytes() > budget) RETURN_IF_ERROR(WriteOut(pieces_.back()));
  sealed_bytes_ = memory_bytes();
  if (spare_ == nullptr) spare_ = std::make_unique<RowChunk>(widths_, chunk_rows_);
  pieces_.push_back({.first_row = size_, .chunk = std::move(spare_)});
  return OkStatus();
}

Status RowBuffer::Append(const Batch& batch) {
  for (uint32_t done = 0; done < batch.rows.count;) {
    if (pieces_.empty() || pieces_.back().chunk->room() == 0) RETURN_IF_ERROR(StartPiece());
    Piece& tail = pieces_.back();
    const uint32_t count = std::min(tail.chunk->room(), batch.rows.count - done);
    tail.chunk->Append(batch.columns, batch.rows.Slice(done, count));
    tail.rows += count;
    size_ += count;
    done += count;
  }
  return OkStatus();
}

Status RowBuffer::Reader::Next(uint32_t max_rows, Batch& out) {
  out.rows = {};
  if (position_ >= buffer_.size_) return OkStatus();
  const std::vector<Piece>& pieces = buffer_.pieces_;
  if (piece_ >= pieces.size() || position_ - pieces[piece_].first_row >= pieces[piece_].rows) {
    const auto after = std::partition_point(pieces.begin(), pieces.end(), [&](const Piece& piece) {
      return piece.first_row <= position_;
    });
    piece_ = after - pieces.begin() - 1;
  }
  const Piece& piece = pieces[piece_];
  if (piece.chunk == nullptr && loaded_ != piece_) {
    if (scratch_ == nullptr)
      scratch_ = std::make_unique<RowChunk>(buffer_.widths_, buffer_.chunk_rows_);
    loaded_ = SIZE_MAX;
    bytes_.resize(piece.bytes);
    RETURN_IF_ERROR(buffer_.file_->Read(piece.offset, bytes_));
    scratch_->Clear();
    const char* next = bytes_.data();
    for (size_t c = 0; c < buffer_.widths_.size(); ++c)
      next = DeserializeColumn(next, piece.rows, scratch_->column(c));
    loaded_ = piece_;
  }
  const auto first = static_cast<uint32_t>(position_ - piece.first_row);
  out.columns = (piece.chunk != nullptr ? piece.chunk : scratch_)->columns();
  out.rows = Rows::First(piece.rows).Slice(first, std::min(max_rows, piece.rows - first));
  position_ += out.rows.count;
  return OkStatus();
}

}  // namespace tenon
