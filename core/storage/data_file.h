#ifndef TENON_CORE_STORAGE_DATA_FILE_H_
#define TENON_CORE_STORAGE_DATA_FILE_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "core/base/status.h"
#include "core/storage/growing_array.h"
#include "core/storage/page.h"
#include "core/storage/scan_history.h"

namespace tenon {

class File;
class Storage;

// A file of pages, seen through the buffer pool. Thread-safe. It holds no descriptor of its own,
// and is not on disk until it has a page. A page that fails its checksum or lies past the end is
// XX001. Callers keep a lock that stops the file from being dropped or truncated under them.
class DataFile : public std::enable_shared_from_this<DataFile> {
 public:
  DataFile(Storage& storage, FileId id, PageNumber page_count, bool temporary = false);
  ~DataFile();

  FileId id() const { return id_; }
  Storage& storage() const { return storage_; }
  PageNumber page_count() const { return page_count_.load(std::memory_order_acquire); }
  // Relative to the data directory, for messages.
  std::string name() const;

  // Takes no lock and writes no shared memory if the page is cached and in recent use. The caller
  // must not hold this page's exclusive latch in mid-change.
  Status ReadOptimistic(PageNumber page, OptimisticPage& out, Access access = Access::kNormal) {
    return TryReadCached(page, out, access) ? OkStatus() : ReadSlowly(page, out, access);
  }
  // False if the page is not cached or is changing just now.
  bool TryReadCached(PageNumber page, OptimisticPage& out, Access access = Access::kNormal) const {
    const uint32_t number = frame_numbers_.Get(page);
    if (number == 0) return false;
    Frame& frame = frames_[number];
    out.version = frame.version.load(std::memory_order_acquire);
    if ((out.version & 1) != 0 || frame.key.load(std::memory_order_relaxed) != Key(page)) {
      return false;
    }
    out.frame = &frame;
    out.bytes = BytesOf(number);
    if (access == Access::kNormal) NoteUse(frame);
    return true;
  }
  // Where the page seems to be cached, or null: only good for prefetching. It begins to fetch what
  // TryReadCached will need.
  const char* Peek(PageNumber page) const {
    const uint32_t number = frame_numbers_.Get(page);
    if (number == 0) return nullptr;
    __builtin_prefetch(&frames_[number]);
    return BytesOf(number);
  }
  // Begins to fetch what Peek(0) will need.
  void PrefetchFirstLink() const { frame_numbers_.PrefetchFirst(); }

  // How a scan that begins at page `first` should read, given the file's size and earlier scans.
  Access BeginScan(PageNumber first);
  // For a scan: if `first` is not cached, reads it and some of the uncached pages after it, below
  // `end`, in one call. Failures are left for the reader of each page to meet. Hold no latch.
  void ReadAhead(PageNumber first, PageNumber end, Access access) {
    if (frame_numbers_.Get(first) == 0) ReadRun(first, end, access);
  }

  StatusOr<PinGuard> Pin(PageNumber page);
  StatusOr<ReadGuard> LockForRead(PageNumber page, Access access = Access::kNormal);
  StatusOr<WriteGuard> LockForWrite(PageNumber page, Access access = Access::kNormal);
  // Never waits for a latch: the guard may hold nothing.
  StatusOr<WriteGuard> TryLockForWrite(PageNumber page);
  // Latches the page only if it is still as `seen` saw it.
  WriteGuard Upgrade(const OptimisticPage& seen);
  // The same, but gives up rather than wait for the latch.
  WriteGuard TryUpgrade(const OptimisticPage& seen);

  // Adds a page of zeros, logged, with disk space set aside for it. 53100 if there is none.
  StatusOr<WriteGuard> Extend(Access access = Access::kNormal);
  // Cuts off the pages from `page_count` on. Nobody else may be using the file.
  Status Truncate(PageNumber page_count);

  // XX001, naming this file and the page.
  Status Corrupt(PageNumber page, std::string_view problem) const;

  bool dropped() const { return dropped_.load(); }

  // What the file's owner keeps about it in memory, made on first use. A file has only one T.
  template <typename T>
  T& attachment() {
    std::call_once(attached_, [this] { attachment_ = std::make_shared<T>(); });
    return *static_cast<T*>(attachment_.get());
  }

  // Pages read from disk so far.
  uint64_t disk_reads() const { return disk_reads_.load(std::memory_order_relaxed); }
  // Those of them that no earlier call has returned.
  uint64_t TakeUnreportedReads() {
    uint64_t reported = reported_reads_.load();
    for (uint64_t now = disk_reads(); now > reported;) {
      if (reported_reads_.compare_exchange_weak(reported, now)) return now - reported;
    }
    return 0;
  }

 private:
  friend class BufferPool;
  friend class BulkWriter;
  friend class FileTable;
  friend class Recovery;
  static constexpr uint8_t kMaxUsage = 3;

  uint64_t Key(PageNumber page) const { return uint64_t{id_} << 32 | page; }
  const char* BytesOf(uint32_t frame_number) const { return pages_ + frame_number * kPageSize; }
  static void NoteUse(Frame& frame) {
    const uint8_t usage = frame.usage.load(std::memory_order_relaxed);
    if (usage < kMaxUsage) frame.usage.store(usage + 1, std::memory_order_relaxed);
  }
  Status ReadSlowly(PageNumber page, OptimisticPage& out, Access access);
  void ReadRun(PageNumber first, PageNumber end, Access access);
  Status ReserveSpace(PageNumber page);
  StatusOr<Lsn> LogPageCount(PageNumber page_count);

  Storage& storage_;
  Frame* const frames_;
  const char* const pages_;
  const FileId id_;
  const bool temporary_;
  std::atomic<PageNumber> page_count_;
  GrowingArray<uint32_t> frame_numbers_;  // By page; 0 if it is not cached.

  std::once_flag attached_;
  std::shared_ptr<void> attachment_;

  Latch extension_latch_;
  PageNumber reserved_pages_;  // Under `extension_latch_`.
  std::atomic<uint64_t> disk_reads_ = 0;
  std::atomic<uint64_t> reported_reads_ = 0;
  ScanHistory scans_;
  Latch sync_latch_;
  std::atomic<bool> needs_sync_ = false;
  std::atomic<bool> dropped_ = false;
  // Under the file table's mutex.
  bool committed_ = false;
  bool maybe_on_disk_ = false;
  bool unlinked_ = false;
  bool recently_used_ = false;
  std::shared_ptr<File> descriptor_;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_DATA_FILE_H_
