#include "core/storage/wal.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>
#include <vector>

#include "core/base/futex.h"

namespace tenon {
namespace {

constexpr uint64_t kWakeWriterBytes = 1 << 20;
// A sync that has to record a longer file costs several times one that does not. So a small write
// at the end of a new segment is followed by this many zeros, for the next commits to overwrite.
constexpr size_t kZeroAheadBytes = 512 << 10;
constexpr size_t kSmallWriteBytes = 128 << 10;

}  // namespace

Wal::Wal(const StorageOptions& options, WalIdentity identity, std::span<char> buffer)
    : options_(options), identity_(std::move(identity)), buffer_(buffer.data()) {}

void Wal::Resume(Lsn redo, Lsn end) {
  redo_ = redo;
  start_ = end_ = written_ = durable_ = end;
  prepared_end_ = end - end % identity_.segment_bytes;
}

void Wal::CopyIn(Lsn position, const void* bytes, size_t size) {
  const size_t offset = position % kBufferBytes;
  const size_t first = std::min(size, kBufferBytes - offset);
  std::memcpy(buffer_ + offset, bytes, first);
  if (first < size) std::memcpy(buffer_, static_cast<const char*>(bytes) + first, size - first);
}

StatusOr<Lsn> Wal::Append(std::string_view payload, Lsn expected_redo) {
  if (payload.size() > kMaxPayloadBytes) {
    return SqlError(sqlstate::kProgramLimitExceeded, "log record of ", payload.size(),
                    " bytes is too large");
  }
  const uint64_t payload_checksum = identity_.PayloadChecksum(payload);
  const uint64_t size = RecordSize(payload.size());
  while (true) {
    if (failed_.load(std::memory_order_relaxed)) return health();
    append_latch_.Lock();
    const Lsn start = end();
    const Lsn end = start + size;
    if (expected_redo != kAnyRedo && expected_redo != redo()) {
      append_latch_.Unlock();
      return kRedoMoved;
    }
    if (end <= prepared_end_ && end - written_ <= kBufferBytes) [[likely]] {
      RecordHeader header{start, static_cast<uint32_t>(payload.size()),
                          static_cast<uint32_t>(start - durable()), 0};
      header.checksum = identity_.RecordChecksum(header, payload_checksum);
      std::memset(buffer_ + (end - 8) % kBufferBytes, 0, 8);  // Padding.
      CopyIn(start, &header, sizeof header);
      CopyIn(start + sizeof header, payload.data(), payload.size());
      end_.store(end, std::memory_order_release);
      records_.store(records_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
      append_latch_.Unlock();
      if (start / kWakeWriterBytes != end / kWakeWriterBytes) writer_wakeup_.Wake();
      return end;
    }
    append_latch_.Unlock();
    RETURN_IF_ERROR(PrepareSegmentsUpTo(end));
    if (end > written_ + kBufferBytes) RETURN_IF_ERROR(WriteOut(end - kBufferBytes, false));
  }
}

Status Wal::PrepareSegmentsUpTo(Lsn lsn) {
  absl::MutexLock lock(&segments_mutex_);
  while (prepared_end_ < lsn) {
    const Status prepared = PrepareSegment();
    lacks_room_ = HasSqlState(prepared, sqlstate::kDiskFull);
    if (lacks_room_) writer_wakeup_.Wake();
    RETURN_IF_ERROR(prepared);
  }
  return OkStatus();
}

// All that can fail for want of a resource comes here, where it costs only the statement.
Status Wal::PrepareSegment() {
  FileSystem& system = *options_.file_system;
  const std::string path = identity_.SegmentPath(prepared_end_ / identity_.segment_bytes);
  ASSIGN_OR_RETURN(std::unique_ptr<File> file, system.Open(path, OpenMode::kCreate));
  if (Status reserved = file->Reserve(0, identity_.segment_bytes); !reserved.ok()) {
    // Leaves the name free for a recycled segment, which has its space.
    if (file->Size().value_or(1) == 0) system.Remove(path).IgnoreError();
    return reserved;
  }
  if (options_.fsync) RETURN_IF_ERROR(CheckSync(system.SyncDirectory(identity_.directory)));
  LatchHolder hold(prepared_files_latch_);
  prepared_files_.push_back(std::move(file));
  prepared_end_ += identity_.segment_bytes;
  return OkStatus();
}

Status Wal::WriteOut(Lsn lsn, bool sync) {
  const std::atomic<Lsn>& progress = sync ? durable_ : written_;
  while (progress < lsn) {
    if (failed_) {
      // Others may be counting on this thread to run their round.
      for (std::atomic<uint32_t>& word : round_words_) {
        ++word;
        FutexWake(word);
      }
      return health();
    }
    round_latch_.Lock();
    if (round_running_) {
      const uint32_t side = (round_ + (lsn > round_target_ ? 1 : 0)) % 2;
      const uint32_t seen = round_words_[side];
      ++round_sleepers_[side];
      round_latch_.Unlock();
      FutexWait(round_words_[side], seen);
      continue;
    }
    round_running_ = true;
    const Lsn target = round_target_ = end();
    round_latch_.Unlock();

    Status status = failed_ ? health() : WriteRound(target, sync);
    if (!status.ok()) status = Fail(status);

    round_latch_.Lock();
    round_running_ = false;
    const uint32_t served = round_++ % 2;
    const bool wake_served = std::exchange(round_sleepers_[served], 0) != 0;
    const bool wake_next = round_sleepers_[1 - served] != 0;
    ++round_words_[0];
    ++round_words_[1];
    round_latch_.Unlock();
    // One of those who came too late for this round runs the next.
    if (wake_next) FutexWake(round_words_[1 - served], status.ok() ? 1 : INT_MAX);
    if (wake_served) FutexWake(round_words_[served]);
    RETURN_IF_ERROR(status);
    if (lsn > target) {
      return SqlError(sqlstate::kDataCorrupted, "log position ", lsn,
                      " is past the end of the log");
    }
  }
  return OkStatus();
}

Status Wal::WriteRound(Lsn target, bool sync) {
  const uint64_t segment_bytes = identity_.segment_bytes;
  for (Lsn next = written_; next < target;) {
    if (segment_file_ == nullptr) {
      LatchHolder hold(prepared_files_latch_);
      segment_file_ = std::move(prepared_files_.front());
      prepared_files_.pop_front();
      ASSIGN_OR_RETURN(segment_file_size_, segment_file_->Size());
    }
    const uint64_t size = std::min(
        {target - next, segment_bytes - next % segment_bytes, kBufferBytes - next % kBufferBytes});
    RETURN_IF_ERROR(WriteToSegment(next % segment_bytes, {buffer_ + next % kBufferBytes, size}));
    written_ = next += size;
    // A segment is durable before the next is begun, which bounds where a crash can leave a tail.
    if (next % segment_bytes == 0) {
      RETURN_IF_ERROR(SyncSegment());
      segment_file_.reset();
    }
  }
  return sync && durable() < target ? SyncSegment() : OkStatus();
}

Status Wal::WriteToSegment(uint64_t offset, std::string_view bytes) {
  RETURN_IF_ERROR(segment_file_->Write(offset, bytes));
  const uint64_t end = offset + bytes.size();
  if (end <= segment_file_size_) return OkStatus();
  segment_file_size_ = end;
  if (bytes.size() > kSmallWriteBytes) return OkStatus();
  const std::string zeros(std::min({kZeroAheadBytes, identity_.segment_bytes / uint64_t{32},
                                    identity_.segment_bytes - end}),
                          '\0');
  segment_file_size_ += zeros.size();
  return segment_file_->Write(end, zeros);
}

Status Wal::SyncSegment() {
  if (options_.fsync) RETURN_IF_ERROR(segment_file_->Sync());
  syncs_.fetch_add(1, std::memory_order_relaxed);
  durable_ = written_.load();
  return OkStatus();
}

Lsn Wal::BeginCheckpoint() {
  LatchHolder hold(append_latch_);
  return redo_ = end();
}

Status Wal::Recycle(Lsn lsn) {
  FileSystem& system = *options_.file_system;
  ASSIGN_OR_RETURN(const std::vector<std::string> names, system.List(identity_.directory));
  const uint64_t first_needed = lsn / identity_.segment_bytes;
  std::vector<uint64_t> old;
  std::set<uint64_t> present;
  for (const std::string& name : names) {
    const std::optional<uint64_t> segment = WalIdentity::ParseSegmentName(name);
    if (!segment.has_value()) continue;
    *segment < first_needed ? old.push_back(*segment) : void(present.insert(*segment));
  }
  // At least one is kept, or a log that lacks room could not go on.
  const uint64_t limit =
      first_needed + std::max<uint64_t>(options_.max_wal_bytes / identity_.segment_bytes, 2);
  uint64_t target = first_needed;
  for (const uint64_t segment : old) {
    absl::ReleasableMutexLock lock(&segments_mutex_);
    target = std::max(target, prepared_end_ / identity_.segment_bytes);
    while (present.contains(target)) ++target;
    const std::string path = identity_.SegmentPath(segment);
    if (target < limit) {
      RETURN_IF_ERROR(system.Rename(path, identity_.SegmentPath(target++)));
    } else {
      lock.Release();
      RETURN_IF_ERROR(system.Remove(path));
    }
  }
  return OkStatus();
}

Status Wal::Fail(const Status& error) {
  {
    absl::MutexLock lock(&failure_mutex_);
    if (!failure_.ok()) return error;
    failure_ = error;
    failed_ = true;
  }
  if (!options_.on_fatal_error) Panic(Cat("stopping: ", ReportOf(error).message));
  options_.on_fatal_error(error);
  return error;
}

Status Wal::CheckSync(const Status& result) {
  return result.ok() || HasSqlState(result, sqlstate::kInsufficientResources) ? result
                                                                              : Fail(result);
}

Status Wal::health() const {
  if (!failed_) return OkStatus();
  absl::MutexLock lock(&failure_mutex_);
  return failure_;
}

void Wal::AddStatistics(StorageStatistics& statistics) const {
  statistics.wal_records = records_;
  statistics.wal_page_images = page_images_;
  statistics.wal_bytes = end() - start_;
  statistics.wal_syncs = syncs_;
}

}  // namespace tenon
