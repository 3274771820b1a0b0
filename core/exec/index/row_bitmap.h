#ifndef TENON_CORE_EXEC_INDEX_ROW_BITMAP_H_
#define TENON_CORE_EXEC_INDEX_ROW_BITMAP_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/heap/row_id.h"

namespace tenon {

// An exact set of row ids, at about 60 bytes for each heap page that it touches.
class RowBitmap {
 public:
  // Keeps its memory, unless that is large.
  void Clear();
  bool empty() const { return pages_.empty(); }

  // False if one of `rows` has a slot that no page has.
  [[nodiscard]] bool Add(std::span<const RowId> rows);
  bool Contains(RowId row) const;
  void Unite(const RowBitmap& other);
  void Intersect(const RowBitmap& other);

  // Ends the changes, and starts reading the rows in ascending order.
  void StartReading();
  // Appends the rows of whole pages while at most `limit` result, but of one page at least.
  void Read(size_t limit, std::vector<RowId>& out);

 private:
  using Slots = std::array<uint64_t, (kMaxRowsPerPage + 64) / 64>;
  struct Page {
    uint32_t number;
    Slots slots;
  };

  Slots& SlotsOf(uint32_t page);

  std::vector<Page> pages_;
  absl::flat_hash_map<uint32_t, uint32_t> positions_;  // In pages_, by page number.
  size_t next_page_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_INDEX_ROW_BITMAP_H_
