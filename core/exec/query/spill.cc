#include "core/exec/query/spill.h"

#include <algorithm>
#include <utility>

#include "core/exec/query/scope.h"

namespace tenon {
namespace {

// All parts' last rows take this share of the table's memory, unless that leaves each too few.
constexpr size_t kBufferShare = 12;
constexpr size_t kLeastChunkRows = 8;

}  // namespace

void SpilledRows::MakeParts(const Batch& sample) {
  size_t bytes = 1;
  for (const Vector* column : sample.columns.first(widths_.size())) {
    for (const uint32_t row : sample.rows) {
      bytes += ElementSize(column->width) + 1;
      if (column->width == kVariableWidth && !IsNull(*column, row))
        bytes += 2 * RawAt(*column, row).size();  // An arena may be half empty.
    }
  }
  const size_t rows = table_bytes_ / (kBufferShare * kParts) * sample.rows.count / bytes;
  const auto chunk_rows = std::clamp<size_t>(rows, kLeastChunkRows, kBatchRows);
  for (size_t i = 0; i < kParts; ++i)
    parts_.push_back(std::make_unique<RowBuffer>(session_, widths_, 0, chunk_rows));
}

std::unique_ptr<RowBuffer> SpilledRows::TakePart(size_t part) {
  return parts_.empty() ? std::make_unique<RowBuffer>(session_, widths_) : std::move(parts_[part]);
}

Status SpilledRows::Add(const KeyHasher& hasher, const Batch& batch) {
  if (batch.rows.empty()) return OkStatus();
  if (parts_.empty()) MakeParts(batch);
  for (std::vector<uint16_t>& ids : row_ids_) ids.clear();
  for (const uint16_t row : batch.rows) row_ids_[PartOf(hasher.hash(row), level_)].push_back(row);
  for (size_t part = 0; part < kParts; ++part) {
    const Rows rows(row_ids_[part].data(), static_cast<uint32_t>(row_ids_[part].size()));
    RETURN_IF_ERROR(parts_[part]->Append({batch.columns, rows}));
  }
  return OkStatus();
}

void OverflowPasses::Reset(size_t table_bytes, int level) {
  table_bytes_ = table_bytes;
  overflow_.reset();
  waiting_.clear();
  reader_.reset();
  current_ = {nullptr, level};
}

Status OverflowPasses::NoteTableSize(size_t bytes) {
  if (bytes <= table_bytes_) return OkStatus();
  if (overflow_ == nullptr && current_.level < SpilledRows::kLevels) {
    overflow_ = std::make_unique<SpilledRows>(session_, widths_, current_.level, table_bytes_);
  }
  return CheckQueryMemory(session_, bytes);
}

bool OverflowPasses::NextPass() {
  for (size_t part = 0; overflow_ != nullptr && part < SpilledRows::kParts; ++part) {
    std::unique_ptr<RowBuffer> rows = overflow_->TakePart(part);
    if (rows->size() > 0) waiting_.push_back({std::move(rows), current_.level + 1});
  }
  overflow_.reset();
  if (waiting_.empty()) return false;
  current_ = std::move(waiting_.back());
  waiting_.pop_back();
  reader_.emplace(*current_.rows);
  return true;
}

}  // namespace tenon
