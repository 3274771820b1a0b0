#include "core/exec/query/spill.h"

#include <bit>
#include <utility>

#include "core/exec/query/scope.h"

namespace tenon {
namespace {

// Each part keeps this many rows in memory.
constexpr uint32_t kSpillChunkRows = 128;

}  // namespace

SpilledRows::SpilledRows(SessionContext& session, const std::vector<uint8_t>& widths, int level)
    : level_(level) {
  for (size_t i = 0; i < kParts; ++i) {
    parts_.push_back(std::make_unique<RowBuffer>(session, widths, 0, kSpillChunkRows));
  }
}

Status SpilledRows::Add(const KeyHasher& hasher, const Batch& batch) {
  for (std::vector<uint16_t>& ids : row_ids_) ids.clear();
  const int shift = level_ * std::countr_zero(kParts);
  for (const uint16_t row : batch.rows)
    row_ids_[(hasher.hash(row) >> shift) % kParts].push_back(row);
  for (size_t part = 0; part < kParts; ++part) {
    const Rows rows(row_ids_[part].data(), static_cast<uint32_t>(row_ids_[part].size()));
    RETURN_IF_ERROR(parts_[part]->Append({batch.columns, rows}));
  }
  return OkStatus();
}

void OverflowPasses::Clear() {
  overflow_.reset();
  waiting_.clear();
  reader_.reset();
  current_ = {};
}

Status OverflowPasses::NoteTableSize(size_t bytes) {
  if (bytes <= session_.work_mem_bytes()) return OkStatus();
  if (overflow_ == nullptr && current_.level < SpilledRows::kLevels) {
    overflow_ = std::make_unique<SpilledRows>(session_, widths_, current_.level);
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
