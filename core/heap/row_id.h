#ifndef TENON_CORE_HEAP_ROW_ID_H_
#define TENON_CORE_HEAP_ROW_ID_H_

#include <cstdint>

namespace tenon {

// Names one version of a row, as `ctid` does: page << 16 | slot. Slots count from 1.
using RowId = uint64_t;

inline constexpr RowId kNoRow = 0;
inline constexpr uint32_t kMaxRowsPerPage = 255;

constexpr RowId MakeRowId(uint32_t page, uint32_t slot) { return uint64_t{page} << 16 | slot; }
constexpr uint32_t PageOf(RowId row) { return static_cast<uint32_t>(row >> 16); }
constexpr uint32_t SlotOf(RowId row) { return row & 0xFFFF; }

}  // namespace tenon

#endif  // TENON_CORE_HEAP_ROW_ID_H_
