#include "core/storage/bulk_writer.h"

#include <algorithm>
#include <cstring>

#include "core/storage/atomic_change.h"
#include "core/storage/checkpointer.h"
#include "core/storage/checksum.h"
#include "core/storage/file_table.h"
#include "core/storage/storage.h"

namespace tenon {
namespace {

// A file that fits one window is logged.
constexpr PageNumber kWindowPages = 64;
constexpr PageNumber kWritebackPages = 1024;

}  // namespace

Status BulkWriter::Write(PageNumber page, const char* image) {
  if (page >= page_count_ || file_.page_count() != 0) {
    return SqlError(sqlstate::kInternalError, "bulk write to a page that was not allocated for it");
  }
  if (page < window_start_) {
    char sealed[kPageSize];
    std::memcpy(sealed, image, kPageSize);
    SealPage(sealed, file_.id(), page, 0);
    ASSIGN_OR_RETURN(const auto descriptor,
                     file_.storage().files().Descriptor(file_, OpenMode::kExisting));
    return descriptor->Write(uint64_t{page} * kPageSize, {sealed, kPageSize});
  }
  RETURN_IF_ERROR(AdvanceWindowPast(page));
  const size_t offset = (page - window_start_) * kPageSize;
  window_.resize(std::max(window_.size(), offset + kPageSize));
  std::memcpy(&window_[offset], image, kPageSize);
  return OkStatus();
}

Status BulkWriter::AdvanceWindowPast(PageNumber page) {
  while (page >= window_start_ + kWindowPages) RETURN_IF_ERROR(WriteWindow(kWindowPages));
  return OkStatus();
}

Status BulkWriter::WriteWindow(PageNumber pages) {
  window_.resize(pages * kPageSize);
  for (PageNumber i = 0; i < pages; ++i) {
    SealPage(&window_[i * kPageSize], file_.id(), window_start_ + i, 0);
  }
  ASSIGN_OR_RETURN(const auto descriptor,
                   file_.storage().files().Descriptor(file_, OpenMode::kCreate));
  RETURN_IF_ERROR(descriptor->Write(uint64_t{window_start_} * kPageSize, window_));
  window_.clear();
  window_start_ += pages;
  if (window_start_ % kWritebackPages == 0) descriptor->StartWriteback();
  return OkStatus();
}

Status BulkWriter::LogWrittenPages() {
  char image[kPageSize];
  for (PageNumber page = 0; page < page_count_; ++page) {
    ASSIGN_OR_RETURN(const WriteGuard guard, file_.LockForWrite(page, Access::kBulk));
    std::memcpy(image, guard.bytes(), kPageSize);
    AtomicChange change(file_.storage());
    change.Replace(guard, image);
    RETURN_IF_ERROR(change.Commit());
  }
  return OkStatus();
}

Status BulkWriter::Finish() {
  Storage& storage = file_.storage();
  if (page_count_ <= kWindowPages) {
    window_.resize(page_count_ * kPageSize);
    for (PageNumber page = 0; page < page_count_; ++page) {
      ASSIGN_OR_RETURN(const WriteGuard guard, file_.Extend());
      AtomicChange change(storage);
      change.Replace(guard, &window_[page * kPageSize]);
      RETURN_IF_ERROR(change.Commit());
    }
    return OkStatus();
  }
  RETURN_IF_ERROR(AdvanceWindowPast(page_count_ - 1));
  RETURN_IF_ERROR(WriteWindow(page_count_ - window_start_));
  file_.needs_sync_ = true;
  RETURN_IF_ERROR(storage.files().Sync(file_));
  RETURN_IF_ERROR(storage.files().SyncDirectory());
  {
    LatchHolder hold(file_.extension_latch_);
    RETURN_IF_ERROR(file_.LogPageCount(page_count_).status());
    file_.page_count_ = file_.reserved_pages_ = page_count_;
  }
  // A backup that began earlier may have copied the file unfinished. One that begins now cannot.
  return storage.checkpointer().backup_running() ? LogWrittenPages() : OkStatus();
}

}  // namespace tenon
