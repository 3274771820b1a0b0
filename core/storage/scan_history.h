#ifndef TENON_CORE_STORAGE_SCAN_HISTORY_H_
#define TENON_CORE_STORAGE_SCAN_HISTORY_H_

#include <atomic>
#include <cstdint>

namespace tenon {

// Judges whether the scans of one file should keep its pages in the pool. Those of a small file do.
// A large one earns its place once it has been read whole, in a streak of scans so close together
// that it would have stayed cached. Thread-safe: a race can only misjudge one scan.
class ScanHistory {
 public:
  struct Sizes {
    uint64_t file_pages;
    uint64_t pool_pages;
  };

  // A scan begins. So far, this file and all the others have had so many pages read from disk.
  void NoteScan(Sizes sizes, uint64_t own_reads, uint64_t other_reads) {
    const uint64_t before = other_reads_.exchange(other_reads, std::memory_order_relaxed);
    const bool in_streak = before != kNever && sizes.file_pages <= sizes.pool_pages / 4 * 3 &&
                           other_reads + sizes.file_pages <= before + sizes.pool_pages;
    if (!in_streak) streak_start_.store(own_reads, std::memory_order_relaxed);
    earned_.store(own_reads >= streak_start_.load(std::memory_order_relaxed) + sizes.file_pages,
                  std::memory_order_relaxed);
  }

  static bool IsSmall(Sizes sizes) { return sizes.file_pages <= sizes.pool_pages / 4; }
  bool has_earned_a_place() const { return earned_.load(std::memory_order_relaxed); }

 private:
  static constexpr uint64_t kNever = UINT64_MAX;

  std::atomic<uint64_t> other_reads_ = kNever;  // When the last scan began.
  std::atomic<uint64_t> streak_start_ = 0;      // In the file's own reads.
  std::atomic<bool> earned_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_SCAN_HISTORY_H_
