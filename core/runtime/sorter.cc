#include "core/runtime/sorter.h"

#include <algorithm>
#include <cstring>

#include "core/heap/store.h"
#include "core/runtime/session_context.h"

namespace tenon {
namespace {

// The entry, its place in the sort's scratch array, and its copy while the array grows.
constexpr size_t kBytesPerEntry = 3 * sizeof(SortEntry);
constexpr size_t kEntriesKeptForReuse = 4096;
// Room that is never touched costs nothing, while each copy of a large array faults its pages in.
constexpr size_t kLargeGrowth = 8;
constexpr size_t kLeastMergeWidth = 4;
constexpr uint64_t kTopSlack = 256;

// For a walk in sorted order, which reaches the records at random.
void PrefetchAhead(const SortEntries& entries, size_t position) {
  constexpr size_t kLookAhead = 12;
  if (position + kLookAhead >= entries.size()) return;
  __builtin_prefetch(entries[position + kLookAhead].record);
  __builtin_prefetch(entries[position + kLookAhead].record + 64);
}

}  // namespace

Sorter::Sorter(SessionContext& session, size_t memory_bytes)
    : session_(session), memory_bytes_(memory_bytes) {}

Sorter::~Sorter() = default;

void Sorter::Reset(size_t memory_bytes, uint64_t limit) {
  memory_bytes_ = memory_bytes;
  limit_ = std::max<uint64_t>(limit, 1);
  has_cutoff_ = false;
  records_.Reset();
  entries_.clear();
  if (entries_.capacity() > kEntriesKeptForReuse) entries_.shrink_to_fit();
  position_ = 0;
  merger_.reset();
  files_.clear();
  runs_.clear();
}

Status Sorter::Add(std::string_view key, std::string_view key_end, std::string_view payload) {
  const size_t key_size = key.size() + key_end.size();
  if (key_size > UINT32_MAX || payload.size() > UINT32_MAX) {
    return SqlError(sqlstate::kProgramLimitExceeded, "row is too large to sort");
  }
  char* record = records_.Allocate(SortRecord::kHeaderBytes + key_size + payload.size());
  Store(record, static_cast<uint32_t>(key_size));
  Store(record + sizeof(uint32_t), static_cast<uint32_t>(payload.size()));
  char* out = record + SortRecord::kHeaderBytes;
  for (const std::string_view part : {key, key_end, payload}) {
    if (!part.empty()) out = std::copy(part.begin(), part.end(), out);
  }
  if (entries_.size() == entries_.capacity() && entries_.size() >= kEntriesKeptForReuse) {
    entries_.reserve(std::max(entries_.size() + 1, std::min(entries_.size() * kLargeGrowth,
                                                            memory_bytes_ / kBytesPerEntry + 1)));
  }
  // Reading back what was just written would stall.
  const bool has_head = key.size() >= sizeof(uint64_t) || key_end.empty();
  entries_.emplace_back() = {KeyHead(has_head ? key : SortRecord(record).key(), 0), record};

  if (entries_.size() > kTopSlack && (entries_.size() - kTopSlack) / 2 >= limit_)
    return KeepFirst();
  if (records_.used_bytes() + entries_.size() * kBytesPerEntry > memory_bytes_) return WriteRun();
  return OkStatus();
}

void Sorter::Absorb(Sorter& other) {
  memory_bytes_ += other.memory_bytes_;
  records_.Absorb(other.records_);
  if (entries_.empty()) entries_.swap(other.entries_);
  entries_.insert(entries_.end(), other.entries_.begin(), other.entries_.end());
  for (auto& file : other.files_) files_.push_back(std::move(file));
  runs_.insert(runs_.end(), other.runs_.begin(), other.runs_.end());
  other.Reset(other.memory_bytes_, other.limit_);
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
  RecordStore kept;
  for (SortEntry& entry : entries_) {
    const std::string_view whole = SortRecord(entry.record).whole();
    entry.record =
        static_cast<char*>(std::memcpy(kept.Allocate(whole.size()), whole.data(), whole.size()));
    entry.head = KeyHead(SortRecord(entry.record).key(), 0);
  }
  records_ = std::move(kept);
  return OkStatus();
}

Status Sorter::WriteRun() {
  RETURN_IF_ERROR(SortInMemory());
  if (files_.empty()) files_.push_back(std::make_unique<TempFile>(session_.store().storage()));
  RunWriter writer(*files_.front());
  for (size_t i = 0; i < entries_.size(); ++i) {
    PrefetchAhead(entries_, i);
    RETURN_IF_ERROR(writer.Add(SortRecord(entries_[i].record)));
  }
  ASSIGN_OR_RETURN(const SortedRun run, writer.Finish());
  runs_.push_back(run);
  entries_.clear();
  records_.Reset();
  return OkStatus();
}

// Merges runs until a block of each fits in memory.
Status Sorter::ReduceRuns() {
  const size_t width = std::max(kLeastMergeWidth, memory_bytes_ / (2 * kRunBlockBytes));
  while (runs_.size() > width) {
    auto merged = std::make_unique<TempFile>(session_.store().storage());
    std::vector<SortedRun> merged_runs;
    RunWriter writer(*merged);
    for (size_t first = 0; first < runs_.size(); first += width) {
      RunMerger merger(std::span(runs_).subspan(first, std::min(width, runs_.size() - first)));
      while (true) {
        RETURN_IF_ERROR(session_.CheckInterrupt());
        ASSIGN_OR_RETURN(const char* record, merger.Next());
        if (record == nullptr) break;
        RETURN_IF_ERROR(writer.Add(SortRecord(record)));
      }
      ASSIGN_OR_RETURN(const SortedRun run, writer.Finish());
      merged_runs.push_back(run);
    }
    files_.clear();
    files_.push_back(std::move(merged));
    runs_ = std::move(merged_runs);
  }
  return OkStatus();
}

Status Sorter::Finish() {
  if (!spilled()) return SortInMemory();
  if (!entries_.empty()) RETURN_IF_ERROR(WriteRun());
  entries_.shrink_to_fit();
  RETURN_IF_ERROR(ReduceRuns());
  merger_ = std::make_unique<RunMerger>(runs_);
  return OkStatus();
}

StatusOr<bool> Sorter::Next() {
  if (merger_ != nullptr) {
    ASSIGN_OR_RETURN(current_, merger_->Next());
    return current_ != nullptr;
  }
  if (position_ == entries_.size()) return false;
  PrefetchAhead(entries_, position_);
  current_ = entries_[position_++].record;
  return true;
}

}  // namespace tenon
