#ifndef TENON_CORE_STORAGE_BUFFER_POOL_H_
#define TENON_CORE_STORAGE_BUFFER_POOL_H_

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/storage/data_file.h"
#include "core/storage/storage.h"

namespace tenon {

// The cache of pages. Thread-safe. Each file maps its own pages to frames, so a look-up takes no
// lock, and dropping a file costs its size and not the pool's. Frames are numbered from 1.
class BufferPool {
 public:
  static constexpr size_t kMinPages = 32;

  static StatusOr<std::unique_ptr<BufferPool>> Create(Storage& storage);

  Frame* frames() const { return frames_; }
  const char* pages() const { return pages_; }
  uint32_t size() const { return size_; }
  uint64_t reads() const { return reads_.load(std::memory_order_relaxed); }

  // The page's frame, latched; read from disk if need be.
  StatusOr<Frame*> Acquire(DataFile& file, PageNumber page, bool shared, Access access);
  // The page's frame, exclusively latched, with arbitrary contents if it was not cached.
  StatusOr<Frame*> AcquireToOverwrite(DataFile& file, PageNumber page, Access access);
  // Caches consecutive pages from `first`, up to one that is cached or fails, with one read.
  void ReadRun(DataFile& file, PageNumber first, PageNumber end, Access access);
  // Empties an exclusively latched frame without writing it, and unlatches it.
  void Abandon(Frame& frame);
  void Discard(DataFile& file, PageNumber first, PageNumber end);

  // Writes every page that is dirty now, in file order. `pace` is told the fraction done.
  Status WriteDirtyPages(const std::function<Status(double)>& pace);
  // Writes the dirty pages that eviction will reach soon. Returns how many.
  StatusOr<size_t> CleanAhead();

  // While the pool is filling, has the kernel supply the memory of the next frames, so that
  // sessions do not stop for it.
  void PopulateAhead();

  void AddStatistics(StorageStatistics& statistics) const;

 private:
  static constexpr size_t kMaxRunPages = 32;
  struct Occupant {
    uint64_t key;
    Frame* frame;
  };

  BufferPool(Storage& storage, Frame* frames, char* pages, uint32_t size);

  Frame* LatchCached(DataFile& file, PageNumber page, bool shared);
  StatusOr<Frame*> Install(DataFile& file, PageNumber page, Access access);
  Status ReadInto(Frame& frame);
  Frame* TakeUnusedOrColdFrame(Access access);
  StatusOr<Frame*> Evict(Access access);
  StatusOr<bool> TryClaim(Frame& frame);
  void Unmap(Frame& frame);
  Status WriteRun(std::span<Frame* const> run, char* scratch);
  Status WritePages(std::vector<Occupant>& pages, const std::function<Status(double)>& pace);

  Storage& storage_;
  Frame* const frames_;
  char* const pages_;
  const uint32_t size_;

  alignas(64) Latch lists_latch_;
  std::atomic<uint32_t> frames_ever_used_ = 0;
  std::vector<Frame*> free_;   // Under `lists_latch_`.
  std::deque<Occupant> cold_;  // Pages of bulk passes, oldest first. Under `lists_latch_`.
  std::atomic<uint64_t> clock_hand_ = 0;
  uint64_t hand_at_last_cleaning_ = 0;
  uint32_t used_at_last_populating_ = 0;
  uint32_t populated_frames_ = 0;
  std::atomic<uint64_t> reads_ = 0;
  std::atomic<uint64_t> writes_ = 0;
  std::atomic<uint64_t> evictions_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_BUFFER_POOL_H_
