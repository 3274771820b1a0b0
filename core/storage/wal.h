#ifndef TENON_CORE_STORAGE_WAL_H_
#define TENON_CORE_STORAGE_WAL_H_

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string_view>

#include "absl/synchronization/mutex.h"
#include "core/base/file_system.h"
#include "core/base/interrupt.h"
#include "core/storage/latch.h"
#include "core/storage/storage.h"
#include "core/storage/wal_format.h"

namespace tenon {

// The write-ahead log. Thread-safe. After one failed write or sync every call fails, because nobody
// knows which bytes reached the disk.
class Wal {
 public:
  static constexpr size_t kBufferBytes = 4 << 20;
  // As `expected_redo`: the record does not depend on where recovery would start.
  static constexpr Lsn kAnyRedo = 0;
  // What Append returns, having appended nothing, if a checkpoint has begun meanwhile.
  static constexpr Lsn kRedoMoved = 0;

  // Until Resume, the log counts as durable throughout: recovery syncs it first.
  Wal(const StorageOptions& options, WalIdentity identity, std::span<char> buffer);
  void Resume(Lsn redo, Lsn end);

  // Copies a record and returns the position just past it. Not yet durable, but disk space has
  // been set aside and its file is open: 53100 or 53000 if that fails.
  StatusOr<Lsn> Append(std::string_view payload, Lsn expected_redo = kAnyRedo);
  // Blocks until all before `lsn` is durable. Concurrent callers share a sync.
  Status FlushTo(Lsn lsn) { return lsn <= durable() ? OkStatus() : WriteOut(lsn, /*sync=*/true); }

  Lsn end() const { return end_.load(std::memory_order_acquire); }
  Lsn durable() const { return durable_.load(std::memory_order_acquire); }
  // Where the last checkpoint began. A page not changed since must be logged whole.
  Lsn redo() const { return redo_.load(std::memory_order_acquire); }
  Lsn BeginCheckpoint();
  // Renames the segments before `lsn` for reuse, or removes them.
  Status Recycle(Lsn lsn);

  // Stops all writing for good, after a sync anywhere has failed. Returns `error`.
  Status Fail(const Status& error);
  // Fails the log with the result of a sync, unless that succeeded or, lacking a descriptor, never
  // began.
  Status CheckSync(const Status& result);
  Status health() const;
  // True from when a segment could not be given space until one has been.
  bool lacks_room() const { return lacks_room_; }

  // Woken when much of the log is waiting to be written.
  Interrupt& writer_wakeup() { return writer_wakeup_; }
  const WalIdentity& identity() const { return identity_; }
  void CountPageImage() { page_images_.fetch_add(1, std::memory_order_relaxed); }
  void AddStatistics(StorageStatistics& statistics) const;

 private:
  void CopyIn(Lsn position, const void* bytes, size_t size);
  Status PrepareSegmentsUpTo(Lsn lsn);
  Status PrepareSegment() ABSL_EXCLUSIVE_LOCKS_REQUIRED(segments_mutex_);
  Status WriteOut(Lsn lsn, bool sync);
  Status WriteRound(Lsn target, bool sync);
  Status WriteToSegment(uint64_t offset, std::string_view bytes);
  Status SyncSegment();

  const StorageOptions& options_;
  const WalIdentity identity_;
  char* const buffer_;  // A ring that holds the log from `written_` to `end_`.
  Lsn start_ = 0;
  Interrupt writer_wakeup_;

  alignas(64) Latch append_latch_;
  std::atomic<Lsn> end_ = 0;
  std::atomic<Lsn> redo_ = 0;
  std::atomic<uint64_t> records_ = 0;
  std::atomic<uint64_t> page_images_ = 0;

  // Writing goes in rounds, one thread at a time. The others sleep on the word of the round that
  // will serve them, so that each is woken once.
  alignas(64) Latch round_latch_;
  bool round_running_ = false;
  uint32_t round_ = 0;
  Lsn round_target_ = 0;
  std::atomic<uint32_t> round_words_[2] = {};
  uint32_t round_sleepers_[2] = {};
  std::atomic<Lsn> written_ = 0;
  std::atomic<Lsn> durable_ = UINT64_MAX;
  std::atomic<uint64_t> syncs_ = 0;
  // These belong to the thread that runs the round.
  std::unique_ptr<File> segment_file_;
  uint64_t segment_file_size_ = 0;

  absl::Mutex segments_mutex_;
  std::atomic<Lsn> prepared_end_ = 0;  // The segments before it exist and have their space.
  std::atomic<bool> lacks_room_ = false;
  Latch prepared_files_latch_;
  std::deque<std::unique_ptr<File>> prepared_files_;  // Those not yet written to, in order.

  std::atomic<bool> failed_ = false;
  mutable absl::Mutex failure_mutex_;
  Status failure_ ABSL_GUARDED_BY(failure_mutex_);
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_WAL_H_
