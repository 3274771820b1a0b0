// Per-page summaries of a heap. They live in memory; the pages hold the truth.
#ifndef TENON_CORE_HEAP_PAGE_MAPS_H_
#define TENON_CORE_HEAP_PAGE_MAPS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "core/storage/growing_array.h"
#include "core/storage/page.h"

namespace tenon {

// A set bit means that every snapshot sees every row of the page. Bits change under the page's
// latch, and are read without one.
class VisibilityMap {
 public:
  bool IsAllVisible(PageNumber page) const { return (words_.Get(page / 64) & Bit(page)) != 0; }
  void Set(PageNumber page) {
    if ((words_.At(page / 64).fetch_or(Bit(page)) & Bit(page)) == 0) ++count_;
  }
  void Clear(PageNumber page) {
    if (IsAllVisible(page) && (words_.At(page / 64).fetch_and(~Bit(page)) & Bit(page)) != 0) {
      --count_;
    }
  }
  PageNumber count() const { return count_.load(std::memory_order_relaxed); }

 private:
  static uint64_t Bit(PageNumber page) { return uint64_t{1} << (page % 64); }

  GrowingArray<uint64_t> words_;
  std::atomic<PageNumber> count_ = 0;
};

// Roughly how much room each page has. Only a hint, so races are harmless.
class FreeSpaceMap {
 public:
  void Record(PageNumber page, size_t free_bytes);
  size_t Get(PageNumber page) const;
  // The first page below `page_count` said to have `bytes` free, or kNoPage.
  PageNumber Find(size_t bytes, PageNumber page_count);

 private:
  static constexpr int kLevels = 3;
  PageNumber Search(int level, uint32_t first, uint32_t end, uint8_t needed, PageNumber page_count);

  // Level 0 has a byte a page. Each byte above is at least the largest of 256 below it.
  GrowingArray<uint8_t> levels_[kLevels];
};

}  // namespace tenon

#endif  // TENON_CORE_HEAP_PAGE_MAPS_H_
