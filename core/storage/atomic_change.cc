#include "core/storage/atomic_change.h"

#include <lz4.h>

#include <algorithm>
#include <cstring>

#include "core/storage/data_file.h"
#include "core/storage/storage.h"
#include "core/storage/wal.h"
#include "tenon/vector.h"

namespace tenon {
namespace {

constexpr size_t kBodySize = kPageSize - kPageHeaderSize;
constexpr size_t kMaxImageBytes = LZ4_COMPRESSBOUND(kBodySize);
// Trades a little compression for speed on pages that hardly compress.
constexpr int kImageAcceleration = 4;
constexpr size_t kZeroRunBytes = 16;

bool IsZeroRun(const char* bytes) {
  return (Load<uint64_t>(bytes) | Load<uint64_t>(bytes + 8)) == 0;
}

}  // namespace

char* AtomicChange::Grow(size_t bytes) {
  if (size_ + bytes > capacity_) [[unlikely]] {
    capacity_ = 2 * (size_ + bytes);
    std::unique_ptr<char[]> grown(new char[capacity_]);
    operations_ = static_cast<char*>(std::memcpy(grown.get(), operations_, size_));
    grown_operations_ = std::move(grown);
  }
  size_ += bytes;
  return operations_ + size_ - bytes;
}

// Returns room for the operation's `extra_bytes`, or null if it is not valid.
char* AtomicChange::AddOperation(Frame* frame, uint8_t kind, size_t offset, size_t size,
                                 size_t extra_bytes) {
  const size_t index = std::find(frames_, frames_ + page_count_, frame) - frames_;
  if (frame == nullptr || index == kMaxPages || offset < kPageHeaderSize || offset > kPageSize ||
      size > kPageSize - offset || size_ > kMaxPayloadBytes) {
    invalid_ = true;
    return nullptr;
  }
  if (index == page_count_) {
    frames_[page_count_++] = frame;
    if (kind == kInitializePage) initialized_pages_ |= 1U << index;
  }
  char* out = Grow(sizeof(Operation) + extra_bytes);
  Store(out, Operation{kind, static_cast<uint8_t>(index), static_cast<uint16_t>(offset),
                       static_cast<uint16_t>(size)});
  return out + sizeof(Operation);
}

void AtomicChange::Write(const WriteGuard& page, size_t offset, std::string_view bytes) {
  if (char* out = AddOperation(page.frame_, kWriteBytes, offset, bytes.size(), bytes.size())) {
    bytes.copy(out, bytes.size());
  }
}

void AtomicChange::Move(const WriteGuard& page, size_t to, size_t from, size_t size) {
  if (from < kPageHeaderSize || from > kPageSize || size > kPageSize - from) invalid_ = true;
  if (char* out = AddOperation(page.frame_, kMoveBytes, to, size, sizeof(uint16_t))) {
    Store(out, static_cast<uint16_t>(from));
  }
}

void AtomicChange::Initialize(const WriteGuard& page) {
  AddOperation(page.frame_, kInitializePage, kPageHeaderSize, kBodySize, 0);
}

void AtomicChange::Replace(const WriteGuard& page, const char* image) {
  Initialize(page);
  for (size_t at = kPageHeaderSize; at < kPageSize; at += kZeroRunBytes) {
    const size_t start = at;
    while (at < kPageSize && !IsZeroRun(image + at)) at += kZeroRunBytes;
    if (at > start) Write(page, start, {image + start, at - start});
  }
}

// A crash may tear a page on disk, so its first change after a checkpoint carries all of it.
void AtomicChange::AddPageTable(Lsn redo) {
  for (size_t i = 0; i < page_count_; ++i) {
    const Frame& frame = *frames_[i];
    PageTableEntry entry{frame.file->id(), frame.page(), 0};
    const size_t entry_offset = size_;
    Grow(sizeof entry);
    if ((initialized_pages_ >> i & 1) != 0) {
      entry.image_size = kBlankImage;
    } else if (frame.lsn.load(std::memory_order_relaxed) <= redo) {
      entry.image_size = LZ4_compress_fast(frame.bytes + kPageHeaderSize, Grow(kMaxImageBytes),
                                           kBodySize, kMaxImageBytes, kImageAcceleration);
      size_ -= kMaxImageBytes - entry.image_size;
      storage_.wal().CountPageImage();
    }
    Store(operations_ + entry_offset, entry);
  }
}

Status AtomicChange::LogAndApply() {
  static_assert(kPrefixBytes == kOperationsOffset);
  if (invalid_) {
    return SqlError(sqlstate::kInternalError, "a change is out of bounds, or has too many pages");
  }
  if (page_count_ == 0) return OkStatus();
  const size_t operations_end = size_;
  operations_[0] = static_cast<char>(RecordKind::kPages);
  operations_[kPageCountOffset] = static_cast<char>(page_count_);
  Store(operations_ + kPageTableOffset, static_cast<uint32_t>(operations_end));

  // Dirty before it is logged, so that a checkpoint that starts after the record writes the page.
  char* pages[kMaxPages];
  for (size_t i = 0; i < page_count_; ++i) {
    frames_[i]->dirty.store(true, std::memory_order_relaxed);
    pages[i] = frames_[i]->bytes;
  }
  Wal& wal = storage_.wal();
  do {
    const Lsn redo = wal.redo();
    size_ = operations_end;
    AddPageTable(redo);
    ASSIGN_OR_RETURN(lsn_, wal.Append({operations_, size_}, redo));
  } while (lsn_ == Wal::kRedoMoved);

  for (size_t i = 0; i < page_count_; ++i) frames_[i]->BeginChange();
  TENON_CHECK(ApplyOperations({operations_ + kPrefixBytes, operations_end - kPrefixBytes}, pages,
                              page_count_));
  for (size_t i = 0; i < page_count_; ++i) {
    frames_[i]->lsn.store(lsn_, std::memory_order_relaxed);
    frames_[i]->EndChange();
  }
  return OkStatus();
}

Status AtomicChange::Commit() {
  Status status = LogAndApply();
  invalid_ = false;
  page_count_ = initialized_pages_ = 0;
  size_ = kPrefixBytes;
  return status;
}

}  // namespace tenon
