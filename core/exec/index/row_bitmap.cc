#include "core/exec/index/row_bitmap.h"

#include <algorithm>
#include <bit>

namespace tenon {
namespace {

constexpr size_t kPagesToKeep = 1024;

}  // namespace

void RowBitmap::Clear() {
  if (pages_.capacity() > kPagesToKeep) {
    *this = {};
    return;
  }
  pages_.clear();
  positions_.erase(positions_.begin(), positions_.end());  // Unlike clear(), it frees nothing.
  next_page_ = 0;
}

RowBitmap::Slots& RowBitmap::SlotsOf(uint32_t page) {
  if (!pages_.empty() && pages_.back().number == page) return pages_.back().slots;
  const auto [found, added] = positions_.try_emplace(page, pages_.size());
  if (added) pages_.push_back({page, {}});
  return pages_[found->second].slots;
}

bool RowBitmap::Add(std::span<const RowId> rows) {
  for (const RowId row : rows) {
    const uint32_t slot = SlotOf(row);
    if (slot > kMaxRowsPerPage) return false;
    SlotsOf(PageOf(row))[slot / 64] |= uint64_t{1} << (slot % 64);
  }
  return true;
}

bool RowBitmap::Contains(RowId row) const {
  const auto found = positions_.find(PageOf(row));
  const uint32_t slot = SlotOf(row);
  return found != positions_.end() && slot <= kMaxRowsPerPage &&
         (pages_[found->second].slots[slot / 64] >> (slot % 64) & 1) != 0;
}

void RowBitmap::Unite(const RowBitmap& other) {
  for (const Page& page : other.pages_) {
    Slots& slots = SlotsOf(page.number);
    for (size_t word = 0; word < slots.size(); ++word) slots[word] |= page.slots[word];
  }
}

void RowBitmap::Intersect(const RowBitmap& other) {
  for (Page& page : pages_) {
    const auto found = other.positions_.find(page.number);
    const Slots kept =
        found == other.positions_.end() ? Slots{} : other.pages_[found->second].slots;
    for (size_t word = 0; word < kept.size(); ++word) page.slots[word] &= kept[word];
  }
}

void RowBitmap::StartReading() {
  std::sort(pages_.begin(), pages_.end(),
            [](const Page& a, const Page& b) { return a.number < b.number; });
  next_page_ = 0;
}

void RowBitmap::Read(size_t limit, std::vector<RowId>& out) {
  for (; next_page_ < pages_.size(); ++next_page_) {
    const Page& page = pages_[next_page_];
    size_t count = 0;
    for (const uint64_t word : page.slots) count += std::popcount(word);
    if (!out.empty() && out.size() + count > limit) return;
    for (uint32_t word = 0; word < page.slots.size(); ++word) {
      for (uint64_t bits = page.slots[word]; bits != 0; bits &= bits - 1) {
        out.push_back(MakeRowId(page.number, word * 64 + std::countr_zero(bits)));
      }
    }
  }
}

}  // namespace tenon
