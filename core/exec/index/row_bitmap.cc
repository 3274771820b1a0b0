#include "core/exec/index/row_bitmap.h"

#include <algorithm>
#include <bit>

namespace tenon {
namespace {

constexpr size_t kBlocksToKeep = 1024;
constexpr size_t kLeastBlocks = 16;

size_t CountBits(std::span<const uint64_t> words) {
  size_t count = 0;
  for (const uint64_t word : words) count += std::popcount(word);
  return count;
}

}  // namespace

void RowBitmap::BlockSet::Clear() {
  if (blocks.capacity() > kBlocksToKeep) {
    *this = {};
  } else if (!blocks.empty()) {
    blocks.clear();
    positions.erase(positions.begin(), positions.end());  // Unlike clear(), it frees nothing.
  }
}

RowBitmap::Bits& RowBitmap::BlockSet::FindOrAdd(uint32_t number) {
  if (!blocks.empty() && blocks.back().number == number) return blocks.back().bits;
  const auto [found, added] = positions.try_emplace(number, blocks.size());
  if (added) blocks.push_back({number, {}});
  return blocks[found->second].bits;
}

const RowBitmap::Bits* RowBitmap::BlockSet::Find(uint32_t number) const {
  const auto found = positions.find(number);
  return found == positions.end() ? nullptr : &blocks[found->second].bits;
}

void RowBitmap::BlockSet::Set(uint32_t number, uint32_t bit) {
  FindOrAdd(number)[bit / 64] |= uint64_t{1} << (bit % 64);
}

bool RowBitmap::BlockSet::Has(uint32_t number, uint32_t bit) const {
  const Bits* bits = Find(number);
  return bits != nullptr && ((*bits)[bit / 64] >> (bit % 64) & 1) != 0;
}

void RowBitmap::BlockSet::DropEmptyBlocks() {
  std::erase_if(blocks, [](const Block& block) { return block.bits == Bits{}; });
  positions.clear();
  for (size_t i = 0; i < blocks.size(); ++i) positions.emplace(blocks[i].number, i);
}

void RowBitmap::BlockSet::Sort() {
  const auto by_number = [](const Block& a, const Block& b) { return a.number < b.number; };
  if (!std::is_sorted(blocks.begin(), blocks.end(), by_number)) {
    std::sort(blocks.begin(), blocks.end(), by_number);
  }
}

void RowBitmap::Reset(size_t memory_bytes) {
  rows_.Clear();
  whole_pages_.Clear();
  max_blocks_ = std::max(kLeastBlocks, memory_bytes / kBytesPerBlock);
  is_exact_ = true;
  next_rows_ = next_whole_ = 0;
}

bool RowBitmap::HasWhole(uint32_t page) const {
  return !whole_pages_.blocks.empty() && whole_pages_.Has(page / kBlockBits, page % kBlockBits);
}

// Gives up the fuller half of the pages, where reading every row wastes least.
void RowBitmap::KeepWithinLimit() {
  // If the whole pages alone take the limit, it still waits for a half that is worth the work.
  if (block_count() <= max_blocks_ || rows_.blocks.size() <= max_blocks_ / 4) return;
  std::vector<BlockSet::Block>& pages = rows_.blocks;
  const auto middle = pages.begin() + static_cast<ptrdiff_t>(pages.size() / 2);
  std::nth_element(pages.begin(), middle, pages.end(), [](const auto& a, const auto& b) {
    return CountBits(a.bits) < CountBits(b.bits);
  });
  for (BlockSet::Block& page : std::span(middle, pages.end())) {
    whole_pages_.Set(page.number / kBlockBits, page.number % kBlockBits);
    page.bits = {};
  }
  rows_.DropEmptyBlocks();
  is_exact_ = false;
}

bool RowBitmap::Add(std::span<const RowId> rows) {
  for (const RowId row : rows) {
    if (SlotOf(row) > kMaxRowsPerPage) return false;
    if (HasWhole(PageOf(row))) continue;
    rows_.Set(PageOf(row), SlotOf(row));
    if (block_count() > max_blocks_) KeepWithinLimit();
  }
  return true;
}

bool RowBitmap::Contains(RowId row) const {
  return SlotOf(row) <= kMaxRowsPerPage &&
         (HasWhole(PageOf(row)) || rows_.Has(PageOf(row), SlotOf(row)));
}

void RowBitmap::AddBlock(uint32_t page, const Bits& slots) {
  if (HasWhole(page)) return;
  Bits& bits = rows_.FindOrAdd(page);
  for (size_t word = 0; word < bits.size(); ++word) bits[word] |= slots[word];
  KeepWithinLimit();
}

void RowBitmap::Unite(const RowBitmap& other) {
  is_exact_ &= other.is_exact_;
  if (!other.whole_pages_.blocks.empty()) {
    for (const BlockSet::Block& block : other.whole_pages_.blocks) {
      Bits& bits = whole_pages_.FindOrAdd(block.number);
      for (size_t word = 0; word < bits.size(); ++word) bits[word] |= block.bits[word];
    }
    for (BlockSet::Block& page : rows_.blocks) {
      if (HasWhole(page.number)) page.bits = {};
    }
    rows_.DropEmptyBlocks();
    KeepWithinLimit();
  }
  for (const BlockSet::Block& page : other.rows_.blocks) AddBlock(page.number, page.bits);
}

void RowBitmap::Intersect(const RowBitmap& other) {
  is_exact_ &= other.is_exact_;
  const auto keep_common = [](BlockSet::Block& block, const BlockSet& others) {
    const Bits* kept = others.Find(block.number);
    for (size_t word = 0; word < block.bits.size(); ++word) {
      block.bits[word] &= kept != nullptr ? (*kept)[word] : 0;
    }
  };
  for (BlockSet::Block& page : rows_.blocks) {
    if (!other.HasWhole(page.number)) keep_common(page, other.rows_);
  }
  rows_.DropEmptyBlocks();
  if (whole_pages_.blocks.empty()) return;
  std::vector<const BlockSet::Block*> narrowed;
  for (const BlockSet::Block& page : other.rows_.blocks) {
    if (HasWhole(page.number)) narrowed.push_back(&page);
  }
  for (BlockSet::Block& block : whole_pages_.blocks) keep_common(block, other.whole_pages_);
  whole_pages_.DropEmptyBlocks();
  for (const BlockSet::Block* page : narrowed) AddBlock(page->number, page->bits);
}

void RowBitmap::StartReading() {
  rows_.Sort();
  whole_pages_.Sort();
  next_rows_ = next_whole_ = 0;
}

std::optional<uint32_t> RowBitmap::NextWholePage() {
  for (; next_whole_ < whole_pages_.blocks.size(); ++next_whole_) {
    const BlockSet::Block& block = whole_pages_.blocks[next_whole_];
    for (uint32_t word = 0; word < block.bits.size(); ++word) {
      if (block.bits[word] == 0) continue;
      return block.number * kBlockBits + word * 64 + std::countr_zero(block.bits[word]);
    }
  }
  return std::nullopt;
}

std::optional<uint32_t> RowBitmap::ReadWholePage() {
  const std::optional<uint32_t> page = NextWholePage();
  if (!page || (next_rows_ < rows_.blocks.size() && rows_.blocks[next_rows_].number < *page)) {
    return std::nullopt;
  }
  uint64_t& word = whole_pages_.blocks[next_whole_].bits[*page % kBlockBits / 64];
  word &= word - 1;
  return page;
}

void RowBitmap::Read(size_t limit, std::vector<RowId>& out) {
  const std::optional<uint32_t> whole = NextWholePage();
  for (; next_rows_ < rows_.blocks.size(); ++next_rows_) {
    const BlockSet::Block& page = rows_.blocks[next_rows_];
    if (whole && *whole < page.number) return;
    if (!out.empty() && out.size() + kMaxRowsPerPage > limit &&
        out.size() + CountBits(page.bits) > limit) {
      return;
    }
    for (uint32_t word = 0; word < page.bits.size(); ++word) {
      for (uint64_t bits = page.bits[word]; bits != 0; bits &= bits - 1) {
        out.push_back(MakeRowId(page.number, word * 64 + std::countr_zero(bits)));
      }
    }
  }
}

}  // namespace tenon
