// The stored form of heap pages and rows. Every accessor stays within kReadableBytes of the page,
// whatever its bytes are, so all are safe on an optimistic read.
#ifndef TENON_CORE_HEAP_HEAP_PAGE_H_
#define TENON_CORE_HEAP_HEAP_PAGE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/heap/row_id.h"
#include "core/storage/page.h"
#include "core/txn/snapshot.h"
#include "tenon/vector.h"

namespace tenon {

inline constexpr uint16_t kOffsetMask = kPageSize - 1;

// Follows the storage layer's header. All zeros is an empty page.
struct HeapPageHeader {
  static constexpr uint8_t kAllVisible = 1;
  static constexpr uint8_t kMayHaveUnusedSlots = 2;

  uint16_t row_bytes;  // Rows fill this much at the end of the page.
  uint8_t slot_count;
  uint8_t flags;
};

// Slots follow the header. One without a row is unused, dead (index entries may still hold its id),
// or redirects the index entries of a same-page chain to its first remaining version.
struct Slot {
  static constexpr uint16_t kDead = 0xFFFF;
  static constexpr Slot Dead() { return {kDead, 0}; }
  static constexpr Slot Redirect(uint32_t to) { return {static_cast<uint16_t>(to), 0}; }

  bool has_row() const { return size != 0; }
  bool unused() const { return size == 0 && offset == 0; }
  bool dead() const { return size == 0 && offset == kDead; }
  bool redirects() const { return size == 0 && offset != 0 && offset != kDead; }

  uint16_t offset;
  uint16_t size;
};

// A row is this header, a field for each column, the variable-length values, and, if it has NULLs,
// a bitmap of them that runs backwards from its end. A fixed-width column's field is its value; any
// other's is the offset at which its value ends, with kPackedValue.
struct [[gnu::packed]] RowHeader {
  static constexpr uint8_t kHasNulls = 1;
  static constexpr uint8_t kHasLargeValues = 2;
  static constexpr uint8_t kChainMember = 4;  // No index entry holds its id.
  // These describe what the deleter did.
  static constexpr uint8_t kChainContinues = 8;
  static constexpr uint8_t kKeyGone = 16;  // It deleted the row or changed a key.
  static constexpr uint8_t kMovedAway = 32;
  static constexpr uint8_t kDeleterFlags = kChainContinues | kKeyGone | kMovedAway;

  bool Has(uint8_t flag) const { return (flags & flag) != 0; }
  RowId next() const { return next_slot == 0 ? kNoRow : MakeRowId(next_page, next_slot); }
  void set_next(RowId row) {
    next_page = PageOf(row);
    next_slot = static_cast<uint8_t>(SlotOf(row));
  }

  TxnId inserter;
  TxnId deleter;
  CommandId delete_command;
  PageNumber next_page;
  uint8_t next_slot;
  uint8_t flags;
  CommandId insert_command;
  uint16_t fixed_size;  // Where the fields end. A column past it was added later.
};
static_assert(sizeof(RowHeader) == 32);

// In the field of a variable-length column: the value is compressed or out of line.
inline constexpr uint16_t kPackedValue = 0x8000;

inline constexpr size_t kSlotsOffset = kPageHeaderSize + sizeof(HeapPageHeader);
inline constexpr size_t kMaxRowSize = kPageSize - kSlotsOffset - sizeof(Slot);

constexpr size_t SlotOffset(uint32_t slot) { return kSlotsOffset + (slot - 1) * sizeof(Slot); }

inline bool IsNullInRow(const char* row, uint32_t size, size_t column) {
  return (row[offsetof(RowHeader, flags)] & RowHeader::kHasNulls) != 0 &&
         (row[(size - 1 - column / 8) & kOffsetMask] >> column % 8 & 1) != 0;
}

class HeapPage {
 public:
  explicit HeapPage(const char* bytes) : bytes_(bytes) {}

  const char* bytes() const { return bytes_; }
  HeapPageHeader header() const { return Load<HeapPageHeader>(bytes_ + kPageHeaderSize); }
  uint32_t slot_count() const { return header().slot_count; }
  bool all_visible() const { return (header().flags & HeapPageHeader::kAllVisible) != 0; }

  // `number` is from 1 to kMaxRowsPerPage.
  Slot slot(uint32_t number) const { return Load<Slot>(bytes_ + SlotOffset(number)); }
  // Unused if there is no such slot.
  Slot FindSlot(uint32_t number) const {
    return number - 1 < slot_count() ? slot(number) : Slot{0, 0};
  }
  const char* row(Slot slot) const { return bytes_ + (slot.offset & kOffsetMask); }
  const RowHeader& row_header(Slot slot) const {
    return *reinterpret_cast<const RowHeader*>(row(slot));
  }

  // The slot of the first version that an index entry for slot `root` leads to, or 0.
  uint32_t ChainStart(uint32_t root) const {
    const Slot first = FindSlot(root);
    if (first.redirects()) return FindSlot(first.offset).has_row() ? first.offset : 0;
    return first.has_row() && !row_header(first).Has(RowHeader::kChainMember) ? root : 0;
  }
  // The slot of the next version in the same chain, or 0. A walk must bound its length.
  uint32_t ChainNext(const RowHeader& version) const {
    if (!version.Has(RowHeader::kChainContinues)) return 0;
    const uint32_t number = version.next_slot;
    const Slot next = FindSlot(number);
    // After an aborted update, the slot may have been freed and filled again.
    return next.has_row() && row_header(next).inserter == version.deleter ? number : 0;
  }

  // The size of the largest row that could be added.
  size_t room() const;
  // Checks what writers rely on: that slots and rows lie within the page.
  bool IsWellFormed() const;

 private:
  const char* bytes_;
};

}  // namespace tenon

#endif  // TENON_CORE_HEAP_HEAP_PAGE_H_
