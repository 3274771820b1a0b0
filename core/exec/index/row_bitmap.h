#ifndef TENON_CORE_EXEC_INDEX_ROW_BITMAP_H_
#define TENON_CORE_EXEC_INDEX_ROW_BITMAP_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/heap/row_id.h"

namespace tenon {

// A set of row ids, at kBytesPerBlock for each heap page that it touches. Past its memory limit it
// forgets the rows of its fullest pages, and holds those pages whole: then it is a superset, at
// kBytesPerBlock for each 256 pages.
class RowBitmap {
 public:
  // With the slack of growing arrays.
  static constexpr size_t kBytesPerBlock = 96;

  explicit RowBitmap(size_t memory_bytes = SIZE_MAX) { Reset(memory_bytes); }

  // Empties it. Keeps its memory, unless that is large.
  void Reset(size_t memory_bytes);
  bool empty() const { return rows_.blocks.empty() && whole_pages_.blocks.empty(); }
  size_t used_bytes() const { return block_count() * kBytesPerBlock; }
  // False if it may hold rows that were never added, or that an intersection should have dropped.
  bool is_exact() const { return is_exact_; }

  // False if one of `rows` has a slot that no page has.
  [[nodiscard]] bool Add(std::span<const RowId> rows);
  bool Contains(RowId row) const;
  void Unite(const RowBitmap& other);
  void Intersect(const RowBitmap& other);

  // Ends the changes, and starts reading in ascending order of pages.
  void StartReading();
  // If a page that is held whole comes next, moves past it and returns it.
  std::optional<uint32_t> ReadWholePage();
  // Appends the rows of the pages before the next whole one, a page at a time while at most `limit`
  // result, but of one page at least.
  void Read(size_t limit, std::vector<RowId>& out);

 private:
  static constexpr uint32_t kBlockBits = 256;
  static_assert(kMaxRowsPerPage < kBlockBits);
  using Bits = std::array<uint64_t, kBlockBits / 64>;

  // A sparse array of bits, in numbered blocks.
  struct BlockSet {
    struct Block {
      uint32_t number;
      Bits bits;
    };

    void Clear();
    Bits& FindOrAdd(uint32_t number);
    const Bits* Find(uint32_t number) const;
    void Set(uint32_t number, uint32_t bit);
    bool Has(uint32_t number, uint32_t bit) const;
    void DropEmptyBlocks();
    void Sort();

    std::vector<Block> blocks;
    absl::flat_hash_map<uint32_t, uint32_t> positions;  // In `blocks`, by number, until Sort.
  };

  size_t block_count() const { return rows_.blocks.size() + whole_pages_.blocks.size(); }
  bool HasWhole(uint32_t page) const;
  void AddBlock(uint32_t page, const Bits& slots);
  void KeepWithinLimit();
  std::optional<uint32_t> NextWholePage();

  BlockSet rows_;         // A block for each page, and a bit for each slot.
  BlockSet whole_pages_;  // None of which is in `rows_`.
  size_t max_blocks_ = 0;
  bool is_exact_ = true;
  size_t next_rows_ = 0;
  size_t next_whole_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_INDEX_ROW_BITMAP_H_
