#include "core/runtime/sorter.h"

#include <algorithm>
#include <cstring>

#include "core/heap/store.h"
#include "core/runtime/run_merger.h"
#include "core/runtime/session_context.h"

namespace tenon {
namespace {

// The entry, its place in the sort's scratch array, and the slack of a growing vector.
constexpr size_t kBytesPerEntry = 3 * sizeof(SortEntry);
constexpr size_t kEntriesKeptForReuse = 4096;
constexpr size_t kLeastMergeWidth = 4;
constexpr uint64_t kTopSlack = 256;

}  // namespace

Sorter::Sorter(SessionContext& session, size_t memory_bytes)
    : session_(session), memory_bytes_(memory_bytes), records_(std::make_unique<Arena>()) {}

Sorter::~Sorter() = default;

void Sorter::Reset(size_t memory_bytes, uint64_t limit) {
  memory_bytes_ = memory_bytes;
  limit_ = std::max<uint64_t>(limit, 1);
  has_cutoff_ = false;
  records_->Reset();
  entries_.clear();
  if (entries_.capacity() > kEntriesKeptForReuse) entries_.shrink_to_fit();
  position_ = 0;
  merger_.reset();
  file_.reset();
  run_ends_.clear();
}

Status Sorter::Add(std::string_view key, std::string_view payload) {
  if (key.size() > UINT32_MAX || payload.size() > UINT32_MAX) {
    return SqlError(sqlstate::kProgramLimitExceeded, "row is too large to sort");
  }
  char* record = records_->Allocate(SortRecord::kHeaderBytes + key.size() + payload.size());
  const uint32_t sizes[] = {static_cast<uint32_t>(key.size()),
                            static_cast<uint32_t>(payload.size())};
  std::memcpy(record, sizes, sizeof sizes);
  std::copy(payload.begin(), payload.end(),
            std::copy(key.begin(), key.end(), record + sizeof sizes));
  entries_.push_back({KeyHead(key, 0), record});

  if (entries_.size() > kTopSlack && (entries_.size() - kTopSlack) / 2 >= limit_)
    return KeepFirst();
  if (records_->used_bytes() + entries_.size() * kBytesPerEntry > memory_bytes_) return WriteRun();
  return OkStatus();
}

Status Sorter::SortInMemory() {
  RETURN_IF_ERROR(SortRecords(session_, entries_));
  if (entries_.size() >= limit_) {
    entries_.resize(limit_);
    cutoff_ = SortRecord(entries_.back().record).key();
    has_cutoff_ = true;
  }
  return OkStatus();
}

Status Sorter::KeepFirst() {
  RETURN_IF_ERROR(SortInMemory());
  auto kept = std::make_unique<Arena>();
  for (SortEntry& entry : entries_) {
    entry.record = kept->Copy(SortRecord(entry.record).whole()).data();
    entry.head = KeyHead(SortRecord(entry.record).key(), 0);
  }
  records_ = std::move(kept);
  return OkStatus();
}

Status Sorter::WriteRun() {
  RETURN_IF_ERROR(SortInMemory());
  if (file_ == nullptr) file_ = std::make_unique<TempFile>(session_.store().storage());
  RunWriter writer(*file_);
  for (const SortEntry& entry : entries_) RETURN_IF_ERROR(writer.Add(SortRecord(entry.record)));
  ASSIGN_OR_RETURN(const uint64_t end, writer.Finish());
  run_ends_.push_back(end);
  entries_.clear();
  records_->Reset();
  return OkStatus();
}

// Merges runs until a block of each fits in memory.
Status Sorter::ReduceRuns() {
  const size_t width = std::max(kLeastMergeWidth, memory_bytes_ / (2 * kRunBlockBytes));
  while (run_ends_.size() > width) {
    auto merged = std::make_unique<TempFile>(session_.store().storage());
    std::vector<uint64_t> merged_ends;
    RunWriter writer(*merged);
    for (size_t first = 0; first < run_ends_.size(); first += width) {
      RunMerger merger(
          *file_, first == 0 ? 0 : run_ends_[first - 1],
          std::span(run_ends_).subspan(first, std::min(width, run_ends_.size() - first)));
      while (true) {
        RETURN_IF_ERROR(session_.CheckInterrupt());
        ASSIGN_OR_RETURN(const char* record, merger.Next());
        if (record == nullptr) break;
        RETURN_IF_ERROR(writer.Add(SortRecord(record)));
      }
      ASSIGN_OR_RETURN(const uint64_t end, writer.Finish());
      merged_ends.push_back(end);
    }
    file_ = std::move(merged);
    run_ends_ = std::move(merged_ends);
  }
  return OkStatus();
}

Status Sorter::Finish() {
  if (!spilled()) return SortInMemory();
  if (!entries_.empty()) RETURN_IF_ERROR(WriteRun());
  entries_.shrink_to_fit();
  RETURN_IF_ERROR(ReduceRuns());
  merger_ = std::make_unique<RunMerger>(*file_, 0, run_ends_);
  return OkStatus();
}

StatusOr<bool> Sorter::Next() {
  if (merger_ != nullptr) {
    ASSIGN_OR_RETURN(current_, merger_->Next());
    return current_ != nullptr;
  }
  constexpr size_t kLookAhead = 12;
  if (position_ == entries_.size()) return false;
  if (position_ + kLookAhead < entries_.size()) {
    __builtin_prefetch(entries_[position_ + kLookAhead].record);
    __builtin_prefetch(entries_[position_ + kLookAhead].record + 64);
  }
  current_ = entries_[position_++].record;
  return true;
}

}  // namespace tenon
