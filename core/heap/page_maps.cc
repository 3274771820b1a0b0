#include "core/heap/page_maps.h"

#include <algorithm>

#include "core/heap/heap_page.h"

namespace tenon {
namespace {

constexpr size_t kUnitBytes = 32;
constexpr uint8_t kEmptyPage = 255;
constexpr int kFanOutBits = 8;

}  // namespace

void FreeSpaceMap::Record(PageNumber page, size_t free_bytes) {
  const uint8_t units = free_bytes >= kMaxRowSize
                            ? kEmptyPage
                            : std::min<size_t>(free_bytes / kUnitBytes, kEmptyPage - 1);
  if (levels_[0].Get(page) != units) levels_[0].At(page).store(units, std::memory_order_relaxed);
  for (int level = 1; level < kLevels; ++level) {
    const uint32_t index = page >> (level * kFanOutBits);
    if (levels_[level].Get(index) < units) levels_[level].At(index) = units;
  }
}

size_t FreeSpaceMap::Get(PageNumber page) const {
  const uint8_t units = levels_[0].Get(page);
  return units == kEmptyPage ? kMaxRowSize : units * kUnitBytes;
}

// Searches entries `first` to `end` of a level, and corrects the summaries that promised too much.
PageNumber FreeSpaceMap::Search(int level, uint32_t first, uint32_t end, uint8_t needed,
                                PageNumber page_count) {
  end = std::min(end, ((page_count - 1) >> (level * kFanOutBits)) + 1);
  for (uint32_t index = first; index < end; ++index) {
    if (levels_[level].Get(index) < needed) continue;
    if (level == 0) return index;
    const PageNumber page =
        Search(level - 1, index << kFanOutBits, (index + 1) << kFanOutBits, needed, page_count);
    if (page != kNoPage) return page;
    levels_[level].At(index) = needed - 1;
  }
  return kNoPage;
}

PageNumber FreeSpaceMap::Find(size_t bytes, PageNumber page_count) {
  if (page_count == 0) return kNoPage;
  const auto needed = std::min<size_t>((bytes + kUnitBytes - 1) / kUnitBytes, kEmptyPage);
  return Search(kLevels - 1, 0, UINT32_MAX, static_cast<uint8_t>(needed), page_count);
}

}  // namespace tenon
