#include "core/storage/data_file.h"

#include <algorithm>
#include <utility>

#include "core/storage/atomic_change.h"
#include "core/storage/buffer_pool.h"
#include "core/storage/encoding.h"
#include "core/storage/file_table.h"
#include "core/storage/wal.h"

namespace tenon {
namespace {

constexpr PageNumber kMaxReservePages = 1024;

}  // namespace

DataFile::DataFile(Storage& storage, FileId id, PageNumber page_count, bool temporary)
    : storage_(storage),
      frames_(storage.pool().frames()),
      pages_(storage.pool().pages()),
      id_(id),
      temporary_(temporary),
      page_count_(page_count),
      reserved_pages_(page_count) {}

DataFile::~DataFile() = default;

std::string DataFile::name() const {
  return Cat(temporary_ ? FileTable::kTempDirectory : FileTable::kDataDirectory, "/", id_);
}

Status DataFile::Corrupt(PageNumber page, std::string_view problem) const {
  return SqlError(sqlstate::kDataCorrupted, "invalid page ", page, " in file ", Quoted(name()),
                  ": ", problem);
}

Status DataFile::ReadSlowly(PageNumber page, OptimisticPage& out, Access access) {
  ASSIGN_OR_RETURN(const ReadGuard guard, LockForRead(page, access));
  out = guard.optimistic();
  return OkStatus();
}

Access DataFile::BeginScan(PageNumber first) {
  const BufferPool& pool = storage_.pool();
  const ScanHistory::Sizes sizes{.file_pages = page_count(), .pool_pages = pool.size()};
  if (ScanHistory::IsSmall(sizes)) return Access::kNormal;
  if (first == 0) {
    const uint64_t own = disk_reads();
    scans_.NoteScan(sizes, own, std::max(pool.reads(), own) - own);
  }
  return scans_.has_earned_a_place() ? Access::kNormal : Access::kBulk;
}

void DataFile::ReadRun(PageNumber first, PageNumber end, Access access) {
  storage_.pool().ReadRun(*this, first, std::min(end, page_count()), access);
}

StatusOr<PinGuard> DataFile::Pin(PageNumber page) {
  if (OptimisticPage seen; TryReadCached(page, seen)) {
    Frame& frame = frames_[seen.frame - frames_];
    ++frame.pins;
    PinGuard pin(&frame);
    if (frame.key == Key(page) && seen.Validate()) return pin;
  }
  ASSIGN_OR_RETURN(const ReadGuard guard, LockForRead(page));
  ++guard.frame_->pins;
  return PinGuard(guard.frame_);
}

StatusOr<ReadGuard> DataFile::LockForRead(PageNumber page, Access access) {
  ASSIGN_OR_RETURN(Frame* const frame, storage_.pool().Acquire(*this, page, true, access));
  return ReadGuard(frame);
}

StatusOr<WriteGuard> DataFile::LockForWrite(PageNumber page, Access access) {
  ASSIGN_OR_RETURN(Frame* const frame, storage_.pool().Acquire(*this, page, false, access));
  return WriteGuard(frame);
}

StatusOr<WriteGuard> DataFile::TryLockForWrite(PageNumber page) {
  OptimisticPage seen;
  if (!TryReadCached(page, seen)) {
    if (frame_numbers_.Get(page) != 0) return WriteGuard();
    RETURN_IF_ERROR(ReadSlowly(page, seen, Access::kNormal));
  }
  return TryUpgrade(seen);
}

WriteGuard DataFile::Upgrade(const OptimisticPage& seen) {
  if (WriteGuard guard = TryUpgrade(seen); guard.held()) return guard;
  Frame& frame = frames_[seen.frame - frames_];
  ++frame.pins;
  const PinGuard pin(&frame);
  if (frame.key == 0 || !seen.Validate()) return {};
  frame.latch.Lock();
  WriteGuard guard(&frame);
  if (!seen.Validate()) guard.Release();
  return guard;
}

WriteGuard DataFile::TryUpgrade(const OptimisticPage& seen) {
  Frame& frame = frames_[seen.frame - frames_];
  if (!frame.latch.TryLock()) return {};
  WriteGuard guard(&frame);
  if (!seen.Validate()) guard.Release();
  return guard;
}

Status DataFile::ReserveSpace(PageNumber page) {
  if (page < reserved_pages_) return OkStatus();
  if (page >= kNoPage - kMaxReservePages) {
    return SqlError(sqlstate::kProgramLimitExceeded, "cannot extend file ", Quoted(name()),
                    " beyond ", page, " pages");
  }
  ASSIGN_OR_RETURN(const auto descriptor, storage_.files().Descriptor(*this, OpenMode::kCreate));
  const uint64_t offset = uint64_t{page} * kPageSize;
  PageNumber pages = std::clamp<PageNumber>(page / 4, 1, kMaxReservePages);
  if (pages == 1 || !descriptor->Reserve(offset, pages * kPageSize).ok()) {
    pages = 1;
    RETURN_IF_ERROR(descriptor->Reserve(offset, kPageSize));
  }
  reserved_pages_ = page + pages;
  return OkStatus();
}

// Every page is logged before it counts, so a page of zeros on disk is always damage.
StatusOr<WriteGuard> DataFile::Extend(Access access) {
  LatchHolder hold(extension_latch_);
  const PageNumber page = page_count();
  RETURN_IF_ERROR(ReserveSpace(page));
  ASSIGN_OR_RETURN(Frame* const frame, storage_.pool().AcquireToOverwrite(*this, page, access));
  WriteGuard guard(frame);
  AtomicChange change(storage_);
  change.Initialize(guard);
  if (const Status logged = change.Commit(); !logged.ok()) {
    storage_.pool().Abandon(*std::exchange(guard.frame_, nullptr));
    return logged;
  }
  page_count_.store(page + 1, std::memory_order_release);
  return guard;
}

StatusOr<Lsn> DataFile::LogPageCount(PageNumber page_count) {
  std::string record(1, static_cast<char>(RecordKind::kFileSize));
  PutNumber(record, id_);
  PutNumber(record, page_count);
  return storage_.wal().Append(record);
}

Status DataFile::Truncate(PageNumber page_count) {
  LatchHolder hold(extension_latch_);
  const PageNumber old_count = this->page_count();
  if (page_count >= old_count) return OkStatus();
  ASSIGN_OR_RETURN(const Lsn lsn, LogPageCount(page_count));
  RETURN_IF_ERROR(storage_.wal().FlushTo(lsn));
  page_count_ = reserved_pages_ = page_count;
  storage_.pool().Discard(*this, page_count, old_count);
  ASSIGN_OR_RETURN(const auto descriptor, storage_.files().Descriptor(*this, OpenMode::kCreate));
  RETURN_IF_ERROR(descriptor->Truncate(uint64_t{page_count} * kPageSize));
  // Pages that are not yet written keep their claim to disk space.
  return page_count == 0 ? OkStatus() : descriptor->Reserve(0, uint64_t{page_count} * kPageSize);
}

}  // namespace tenon
