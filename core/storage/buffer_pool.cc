#include "core/storage/buffer_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

#include "core/storage/checksum.h"
#include "core/storage/file_table.h"
#include "core/storage/wal.h"
#include "tenon/vector.h"

namespace tenon {
namespace {

// Bulk passes reuse their own frames once they hold this many, or an eighth of the pool. So many,
// that the log has usually been flushed past a dirty one.
constexpr size_t kMaxColdPages = 2048;
constexpr size_t kWritebackPages = 1024;
constexpr size_t kPoolPagesPerRunPage = 128;
constexpr uint32_t kMaxPopulatedAheadPages = 2048;
constexpr int kMaxSweeps = 2000;

}  // namespace

StatusOr<std::unique_ptr<BufferPool>> BufferPool::Create(Storage& storage) {
  const size_t size =
      std::clamp<size_t>(storage.options().buffer_pool_bytes / kPageSize, kMinPages, INT32_MAX);
  SharedMemory& memory = storage.shared_memory();
  ASSIGN_OR_RETURN(const std::span<char> frames,
                   memory.Attach("buffer frames", (size + 1) * sizeof(Frame)));
  ASSIGN_OR_RETURN(const std::span<char> pages,
                   memory.Attach("buffer pages", (size + 1) * kPageSize + kReadableBytes));
  return std::unique_ptr<BufferPool>(new BufferPool(
      storage, reinterpret_cast<Frame*>(frames.data()), pages.data(), static_cast<uint32_t>(size)));
}

BufferPool::BufferPool(Storage& storage, Frame* frames, char* pages, uint32_t size)
    : storage_(storage), frames_(frames), pages_(pages), size_(size) {}

// Null if the page is not cached.
Frame* BufferPool::LatchCached(DataFile& file, PageNumber page, bool shared) {
  const uint64_t key = file.Key(page);
  while (const uint32_t number = file.frame_numbers_.Get(page)) {
    Frame& frame = frames_[number];
    if (!(shared ? frame.latch.TryLockShared() : frame.latch.TryLock())) {
      // Pinned, the frame cannot become another page's, whose latch we have no right to wait for.
      ++frame.pins;
      const bool ours = frame.key == key;
      if (ours) shared ? frame.latch.LockShared() : frame.latch.Lock();
      --frame.pins;
      if (!ours) {
        std::this_thread::yield();
        continue;
      }
    }
    if (frame.key.load(std::memory_order_relaxed) == key) return &frame;
    shared ? frame.latch.UnlockShared() : frame.latch.Unlock();
  }
  return nullptr;
}

StatusOr<Frame*> BufferPool::Acquire(DataFile& file, PageNumber page, bool shared, Access access) {
  while (true) {
    if (Frame* frame = LatchCached(file, page, shared)) {
      if (access == Access::kNormal) DataFile::NoteUse(*frame);
      return frame;
    }
    if (page >= file.page_count()) return file.Corrupt(page, "it is past the end of the file");
    ASSIGN_OR_RETURN(Frame* const frame, Install(file, page, access));
    if (frame == nullptr) continue;
    const Status read = ReadInto(*frame);
    if (!read.ok()) Unmap(*frame);
    frame->EndChange();
    if (!read.ok()) {
      Abandon(*frame);
      return read;
    }
    if (!shared) return frame;
    frame->latch.Unlock();
  }
}

StatusOr<Frame*> BufferPool::AcquireToOverwrite(DataFile& file, PageNumber page, Access access) {
  while (true) {
    if (Frame* frame = LatchCached(file, page, /*shared=*/false)) return frame;
    ASSIGN_OR_RETURN(Frame* const frame, Install(file, page, access));
    if (frame == nullptr) continue;
    // An optimistic reader with a stale link must not take the last occupant for this page.
    std::memset(frame->bytes, 0, kPageSize);
    frame->lsn.store(0, std::memory_order_relaxed);
    frame->EndChange();
    return frame;
  }
}

// Gives the page a frame, latched and in mid-change. Null if another thread was quicker.
StatusOr<Frame*> BufferPool::Install(DataFile& file, PageNumber page, Access access) {
  ASSIGN_OR_RETURN(Frame* const frame, Evict(access));
  frame->BeginChange();
  frame->file = &file;
  frame->key = file.Key(page);
  frame->usage.store(access == Access::kNormal ? 1 : 0, std::memory_order_relaxed);
  uint32_t none = 0;
  const bool installed = file.frame_numbers_.At(page).compare_exchange_strong(
      none, static_cast<uint32_t>(frame - frames_));
  if (!installed || file.dropped()) {
    installed ? Unmap(*frame) : frame->key.store(0);
    frame->EndChange();
    Abandon(*frame);
    if (!installed) return nullptr;
    return SqlError(sqlstate::kUndefinedFile, "file ", Quoted(file.name()), " has been dropped");
  }
  if (access == Access::kBulk) {
    LatchHolder hold(lists_latch_);
    cold_.push_back({file.Key(page), frame});
    if (cold_.size() > 2 * kMaxColdPages) cold_.pop_front();
  }
  return frame;
}

Status BufferPool::ReadInto(Frame& frame) {
  DataFile& file = *frame.file;
  const PageNumber page = frame.page();
  const auto descriptor = storage_.files().Descriptor(file, OpenMode::kExisting);
  if (HasSqlState(descriptor.status(), sqlstate::kUndefinedFile)) {
    return file.Corrupt(page, "the file is missing");
  }
  RETURN_IF_ERROR(descriptor.status());
  ASSIGN_OR_RETURN(const size_t size,
                   (*descriptor)->Read(uint64_t{page} * kPageSize, {frame.bytes, kPageSize}));
  reads_.fetch_add(1, std::memory_order_relaxed);
  file.disk_reads_.fetch_add(1, std::memory_order_relaxed);
  if (size < kPageSize) return file.Corrupt(page, "the file is too short");
  if (!IsPageIntact(frame.bytes, file.id(), page)) return file.Corrupt(page, "wrong checksum");
  frame.lsn.store(Load<Lsn>(frame.bytes), std::memory_order_relaxed);
  return OkStatus();
}

void BufferPool::ReadRun(DataFile& file, PageNumber first, PageNumber end, Access access) {
  if (first + 1 >= end) return;
  const auto descriptor = storage_.files().Descriptor(file, OpenMode::kExisting);
  if (!descriptor.ok()) return;
  // Many scans at once must not latch all of a small pool.
  const size_t limit = std::min<size_t>({kMaxRunPages, size_ / kPoolPagesPerRunPage, end - first});
  Frame* frames[kMaxRunPages];
  std::span<char> buffers[kMaxRunPages];
  size_t count = 0;
  for (; count < limit && file.frame_numbers_.Get(first + count) == 0; ++count) {
    frames[count] = Install(file, first + count, access).value_or(nullptr);
    if (frames[count] == nullptr) break;
    buffers[count] = {frames[count]->bytes, kPageSize};
  }
  const size_t read_pages =
      (*descriptor)->ReadScattered(uint64_t{first} * kPageSize, {buffers, count}).value_or(0) /
      kPageSize;
  reads_.fetch_add(read_pages, std::memory_order_relaxed);
  file.disk_reads_.fetch_add(read_pages, std::memory_order_relaxed);
  for (size_t i = 0; i < count; ++i) {
    Frame& frame = *frames[i];
    const bool intact = i < read_pages && IsPageIntact(frame.bytes, file.id(), first + i);
    intact ? frame.lsn.store(Load<Lsn>(frame.bytes), std::memory_order_relaxed) : Unmap(frame);
    frame.EndChange();
    intact ? frame.latch.Unlock() : Abandon(frame);
  }
}

void BufferPool::Unmap(Frame& frame) {
  frame.file->frame_numbers_.At(frame.page()) = 0;
  frame.key = 0;
}

void BufferPool::Abandon(Frame& frame) {
  if (frame.key != 0) {
    frame.BeginChange();
    Unmap(frame);
    frame.EndChange();
  }
  frame.dirty = false;
  frame.usage = 0;
  frame.latch.Unlock();
  LatchHolder hold(lists_latch_);
  free_.push_back(&frame);
}

void BufferPool::Discard(DataFile& file, PageNumber first, PageNumber end) {
  for (PageNumber page = first; page < end; ++page) {
    if (Frame* frame = LatchCached(file, page, /*shared=*/false)) Abandon(*frame);
  }
}

Frame* BufferPool::TakeUnusedOrColdFrame(Access access) {
  LatchHolder hold(lists_latch_);
  while (!free_.empty()) {
    Frame* frame = free_.back();
    free_.pop_back();
    if (frame->key == 0) return frame;
  }
  if (const uint32_t number = frames_ever_used_ + 1; number <= size_) {
    frames_[number].bytes = pages_ + number * kPageSize;
    frames_ever_used_ = number;
    return &frames_[number];
  }
  while (access == Access::kBulk && cold_.size() > std::min<size_t>(kMaxColdPages, size_ / 8)) {
    const Occupant oldest = cold_.front();
    cold_.pop_front();
    if (oldest.frame->key == oldest.key && oldest.frame->usage == 0) return oldest.frame;
  }
  return nullptr;
}

// An empty frame, exclusively latched.
StatusOr<Frame*> BufferPool::Evict(Access access) {
  while (Frame* frame = TakeUnusedOrColdFrame(access)) {
    ASSIGN_OR_RETURN(const bool claimed, TryClaim(*frame));
    if (claimed) return frame;
  }
  for (int sweep = 0; sweep < kMaxSweeps; ++sweep) {
    for (uint32_t step = 0; step < size_; ++step) {
      Frame& frame = frames_[1 + clock_hand_.fetch_add(1, std::memory_order_relaxed) % size_];
      if (const uint8_t usage = frame.usage.load(std::memory_order_relaxed); usage > 0) {
        frame.usage.store(usage - 1, std::memory_order_relaxed);
        continue;
      }
      ASSIGN_OR_RETURN(const bool claimed, TryClaim(frame));
      if (claimed) return &frame;
    }
    if (sweep > DataFile::kMaxUsage) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return SqlError(sqlstate::kInsufficientResources, "no unpinned buffers available");
}

// Never waits for a latch, as the caller may hold others.
StatusOr<bool> BufferPool::TryClaim(Frame& frame) {
  if (frame.pins.load(std::memory_order_relaxed) != 0) return false;
  if (frame.dirty) {
    if (!frame.latch.TryLockShared()) return false;
    char scratch[kPageSize];
    Frame* const run[] = {&frame};
    const Status written = frame.dirty ? WriteRun(run, scratch) : OkStatus();
    frame.latch.UnlockShared();
    RETURN_IF_ERROR(written);
  }
  if (!frame.latch.TryLock()) return false;
  // A thread pins and then reads the key; we clear the key and then read the pins.
  const uint64_t key = frame.key.exchange(0);
  if (frame.pins != 0 || frame.dirty) {
    frame.key = key;
    frame.latch.Unlock();
    return false;
  }
  if (key != 0) {
    frame.BeginChange();
    frame.file->frame_numbers_.At(static_cast<PageNumber>(key)) = 0;
    frame.EndChange();
    evictions_.fetch_add(1, std::memory_order_relaxed);
  }
  return true;
}

// `run` are latched, consecutive pages of one file.
Status BufferPool::WriteRun(std::span<Frame* const> run, char* scratch) {
  DataFile& file = *run[0]->file;
  const PageNumber first = run[0]->page();
  Lsn newest = 0;
  for (size_t i = 0; i < run.size(); ++i) {
    const Lsn lsn = run[i]->lsn.load(std::memory_order_relaxed);
    newest = std::max(newest, lsn);
    std::memcpy(scratch + i * kPageSize, run[i]->bytes, kPageSize);
    SealPage(scratch + i * kPageSize, file.id(), first + i, lsn);
  }
  RETURN_IF_ERROR(storage_.wal().FlushTo(newest));
  ASSIGN_OR_RETURN(const auto descriptor, storage_.files().Descriptor(file, OpenMode::kCreate));
  RETURN_IF_ERROR(
      descriptor->Write(uint64_t{first} * kPageSize, {scratch, run.size() * kPageSize}));
  // In this order: a checkpoint that finds a page clean must find its file in need of a sync.
  file.needs_sync_ = true;
  for (Frame* frame : run) frame->dirty = false;
  const uint64_t before = writes_.fetch_add(run.size(), std::memory_order_relaxed);
  if (run.size() > 1 && before / kWritebackPages != (before + run.size()) / kWritebackPages) {
    descriptor->StartWriteback();
  }
  return OkStatus();
}

Status BufferPool::WritePages(std::vector<Occupant>& pages,
                              const std::function<Status(double)>& pace) {
  std::sort(pages.begin(), pages.end(), [](auto& a, auto& b) { return a.key < b.key; });
  std::string scratch(std::min(kMaxRunPages, pages.size()) * kPageSize, '\0');
  std::vector<Frame*> run;
  for (size_t next = 0; next < pages.size();) {
    run.clear();
    for (; next < pages.size() && run.size() < kMaxRunPages; ++next) {
      const auto [key, frame] = pages[next];
      if (run.empty()) {
        frame->latch.LockShared();
      } else if (key != pages[next - 1].key + 1 || !frame->latch.TryLockShared()) {
        break;
      }
      if (frame->key == key && frame->dirty) {
        run.push_back(frame);
        continue;
      }
      frame->latch.UnlockShared();
      if (!run.empty()) break;
    }
    const Status written = run.empty() ? OkStatus() : WriteRun(run, scratch.data());
    for (Frame* frame : run) frame->latch.UnlockShared();
    RETURN_IF_ERROR(written);
    if (pace) RETURN_IF_ERROR(pace(static_cast<double>(next) / static_cast<double>(pages.size())));
  }
  return OkStatus();
}

Status BufferPool::WriteDirtyPages(const std::function<Status(double)>& pace) {
  std::vector<Occupant> dirty;
  for (uint32_t number = 1; number <= frames_ever_used_; ++number) {
    Frame& frame = frames_[number];
    if (!frame.dirty) continue;
    uint64_t key = frame.key;
    if (key == 0) {  // An eviction that will give up has hidden it for a moment.
      frame.latch.LockShared();
      key = frame.key;
      frame.latch.UnlockShared();
    }
    if (key != 0) dirty.push_back({key, &frame});
  }
  return WritePages(dirty, pace);
}

StatusOr<size_t> BufferPool::CleanAhead() {
  const uint64_t hand = clock_hand_;
  const uint64_t recent = hand - std::exchange(hand_at_last_cleaning_, hand);
  const Lsn durable = storage_.wal().durable();
  std::vector<Occupant> dirty;
  for (uint64_t step = 0; step < std::min<uint64_t>(2 * recent, size_ / 2); ++step) {
    Frame& frame = frames_[1 + (hand + step) % size_];
    if (frame.usage == 0 && frame.dirty && frame.lsn <= durable) {
      dirty.push_back({frame.key, &frame});
    }
  }
  RETURN_IF_ERROR(WritePages(dirty, nullptr));
  return dirty.size();
}

void BufferPool::PopulateAhead() {
  const uint32_t used = frames_ever_used_;
  const uint32_t recent = used - std::exchange(used_at_last_populating_, used);
  const uint32_t first = std::max(used, populated_frames_);
  const uint32_t end = std::min(size_, used + 4 * std::min(recent, kMaxPopulatedAheadPages / 4));
  if (first >= end) return;
  // Where it fails, as on older kernels, the first touch does the same.
  madvise(pages_ + (first + 1) * kPageSize, (end - first) * kPageSize, MADV_POPULATE_WRITE);
  populated_frames_ = end;
}

void BufferPool::AddStatistics(StorageStatistics& statistics) const {
  statistics.pool_pages = size_;
  for (uint32_t number = 1; number <= frames_ever_used_; ++number) {
    statistics.cached_pages += frames_[number].key != 0 ? 1 : 0;
    statistics.dirty_pages += frames_[number].dirty ? 1 : 0;
  }
  statistics.page_reads = reads_;
  statistics.page_writes = writes_;
  statistics.evictions = evictions_;
}

}  // namespace tenon
