// The layout of a page of the tree, and the search within it. README.md draws it.
#ifndef TENON_PLUGINS_NBTREE_NODE_H_
#define TENON_PLUGINS_NBTREE_NODE_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tenon/pages.h"

namespace tenon::nbtree {

using pages::kPageBytes;
using pages::PageId;
using pages::RacyLoad;
using RowId = tenon_row_id;

inline constexpr uint32_t kFormatVersion = 1;
inline constexpr PageId kRootPage = 0;
inline constexpr uint16_t kNodeMagic = 0xb7ee;

// Key and payload together. Two such entries always fit a page.
inline constexpr size_t kMaxEntryBytes = 2704;

struct NodeHeader {
  uint16_t magic = kNodeMagic;
  uint16_t level = 0;  // 0 for a leaf.
  uint16_t count = 0;
  uint16_t prefix_size = 0;
  uint16_t tuples_start = kPageBytes;
  uint16_t next_slot = 0;  // The slot after the last insertion: tells of ascending keys.
  PageId first_child = 0;  // Holds what is below the first separator.
};
static_assert(sizeof(NodeHeader) == 16);

inline constexpr uint32_t kHintCount = 16;
inline constexpr uint32_t kHeadBytes = 4;
inline constexpr uint32_t kSlotBytes = kHeadBytes + sizeof(uint16_t);
inline constexpr uint32_t kRowBytes = 6;
inline constexpr uint32_t kHeaderOffset = pages::kHeaderBytes;
inline constexpr uint32_t kHintsOffset = kHeaderOffset + sizeof(NodeHeader);
inline constexpr uint32_t kPrefixOffset = kHintsOffset + kHintCount * kHeadBytes;
inline constexpr uint32_t kFrontBytes = 128;  // Header, hints and a usual prefix.

// A tuple starts with one byte below this, its suffix's size, if it has one row and no payload.
// Otherwise that byte has this bit, and three 16-bit sizes start there.
inline constexpr uint32_t kLongForm = 0x80;
inline constexpr uint32_t kLongHeaderBytes = 6;

// Set in a stored row that nobody needs again.
inline constexpr RowId kDeadBit = 0x8000;

constexpr uint32_t HeadsOffset(uint32_t prefix_size) {
  return (kPrefixOffset + prefix_size + 3) & ~3U;
}

// Hint i is the head of slot (i + 1) * stride - 1, or all ones if there is no such slot.
constexpr uint32_t HintStride(uint32_t count) { return (count / ((kHintCount + 1) * 4) + 1) * 4; }

// The first four bytes of `suffix`, padded with zeros, as a number that orders as they do.
inline uint32_t HeadOf(std::string_view suffix) {
  if (suffix.size() >= kHeadBytes) return __builtin_bswap32(Load<uint32_t>(suffix.data()));
  uint32_t head = 0;
  for (size_t i = 0; i < suffix.size(); ++i) {
    head |= uint32_t{static_cast<uint8_t>(suffix[i])} << (24 - 8 * i);
  }
  return head;
}

constexpr size_t TailSize(size_t suffix_size) {
  return suffix_size > kHeadBytes ? suffix_size - kHeadBytes : 0;
}

// The number of leading bytes, up to `size`, in which `a` and `b` agree.
inline size_t CommonBytes(const char* a, const char* b, size_t size) {
  size_t done = 0;
  for (; done + 8 <= size; done += 8) {
    const uint64_t difference = Load<uint64_t>(a + done) ^ Load<uint64_t>(b + done);
    if (difference != 0) return done + std::countr_zero(difference) / 8;
  }
  if (done + 4 <= size && Load<uint32_t>(a + done) == Load<uint32_t>(b + done)) done += 4;
  while (done < size && a[done] == b[done]) ++done;
  return done;
}

inline size_t CommonPrefix(std::string_view a, std::string_view b) {
  return CommonBytes(a.data(), b.data(), std::min(a.size(), b.size()));
}

// As memcmp, which costs more to call than keys take to compare.
inline int CompareBytes(const char* a, const char* b, size_t size) {
  const size_t common = CommonBytes(a, b, size);
  return common == size ? 0 : static_cast<uint8_t>(a[common]) - static_cast<uint8_t>(b[common]);
}

inline RowId LoadRow(const uint8_t* from) {
  return RacyLoad<uint32_t>(from) | RowId{RacyLoad<uint16_t>(from + 4)} << 32;
}

// A place in the tree's order, which is by key and then by row.
struct Position {
  std::string_view key;
  RowId row = 0;
  friend auto operator<=>(const Position&, const Position&) = default;
};

// What a slot points at. In an inner node the one "row" is the child, and the payload, if there is
// one, is the separator's row.
struct Tuple {
  const uint8_t* tail;
  uint32_t suffix_size;  // Of the key after the node's prefix: the head and the tail.
  uint32_t row_count;
  uint32_t payload_size;

  const uint8_t* rows() const { return tail + TailSize(suffix_size); }
  RowId StoredRow(uint32_t number) const { return LoadRow(rows() + size_t{number} * kRowBytes); }
  std::string_view payload() const {
    return {reinterpret_cast<const char*>(rows()) + size_t{row_count} * kRowBytes, payload_size};
  }
  RowId SeparatorRow() const {
    return payload_size == kRowBytes ? LoadRow(rows() + size_t{row_count} * kRowBytes) : 0;
  }
};

// A search within one node, in stages between which a caller can do other work.
struct Search {
  std::string_view suffix;
  uint32_t head;
  uint32_t slot;  // The answer is not before this one.
  uint32_t end;   // Nor is the first slot with this head after this one.
  bool outside;   // The key lacks the node's prefix, and `slot` is the answer.
};

// Reads a page that may be torn or damaged, and never reads outside it. Whatever it answers counts
// only if sound() still holds afterwards and the page has not changed.
class Node {
 public:
  Node() = default;
  explicit Node(const uint8_t* page) : page_(page) {
    const uint64_t fields = RacyLoad<uint64_t>(page + kHeaderOffset);
    level_ = static_cast<uint16_t>(fields >> 16);
    count_ = static_cast<uint16_t>(fields >> 32);
    prefix_size_ = static_cast<uint16_t>(fields >> 48);
    heads_ = HeadsOffset(prefix_size_);
    sound_ = static_cast<uint16_t>(fields) == kNodeMagic && slots_end() <= kPageBytes;
    if (!sound_) [[unlikely]] {
      count_ = prefix_size_ = 0;
      heads_ = kPrefixOffset;
    }
  }

  bool sound() const { return sound_; }
  const uint8_t* page() const { return page_; }
  uint32_t level() const { return level_; }
  uint32_t count() const { return count_; }
  NodeHeader header() const { return Load<NodeHeader>(page_ + kHeaderOffset); }
  std::string_view prefix() const {
    return {reinterpret_cast<const char*>(page_) + kPrefixOffset, prefix_size_};
  }
  uint32_t HeadOffset(uint32_t slot) const { return heads_ + slot * kHeadBytes; }
  uint32_t PointerOffset(uint32_t slot) const { return HeadOffset(count_) + slot * 2; }
  uint32_t slots_end() const { return PointerOffset(count_); }
  uint32_t Head(uint32_t slot) const { return RacyLoad<uint32_t>(page_ + HeadOffset(slot)); }

  Tuple TupleAt(uint32_t slot) {
    const uint32_t offset = RacyLoad<uint16_t>(page_ + PointerOffset(slot));
    if (offset > kPageBytes - 1 - kRowBytes) [[unlikely]]
      return Unsound();
    const uint8_t* start = page_ + offset;
    const uint32_t first = RacyLoad<uint8_t>(start);
    Tuple tuple{start + 1, first, 1, 0};
    if (first >= kLongForm) {
      tuple = {start + kLongHeaderBytes, (first - kLongForm) << 8 | RacyLoad<uint8_t>(start + 1),
               RacyLoad<uint16_t>(start + 2), RacyLoad<uint16_t>(start + 4)};
    }
    const size_t end = static_cast<size_t>(tuple.tail - page_) + TailSize(tuple.suffix_size) +
                       size_t{tuple.row_count} * kRowBytes + tuple.payload_size;
    if (end > kPageBytes || tuple.row_count == 0) [[unlikely]]
      return Unsound();
    return tuple;
  }

  // Child number `number`, from 0 to count(), lies between separators number - 1 and number.
  PageId Child(uint32_t number) {
    if (number == 0) {
      return RacyLoad<PageId>(page_ + kHeaderOffset + offsetof(NodeHeader, first_child));
    }
    return RacyLoad<PageId>(TupleAt(number - 1).rows());
  }

  size_t KeySize(const Tuple& tuple) const { return prefix_size_ + tuple.suffix_size; }

  // Writes a slot's key, and perhaps up to kHeadBytes of rubbish after it.
  void CopyKey(uint32_t slot, const Tuple& tuple, char* out) const {
    std::memcpy(out, page_ + kPrefixOffset, prefix_size_);
    Store(out + prefix_size_, __builtin_bswap32(Head(slot)));
    if (tuple.suffix_size > kHeadBytes) {
      std::memcpy(out + prefix_size_ + kHeadBytes, tuple.tail, tuple.suffix_size - kHeadBytes);
    }
  }

  // The first stage: reads only the prefix.
  Search Prepare(std::string_view key) const {
    const size_t shared = std::min<size_t>(key.size(), prefix_size_);
    const int order = CompareBytes(key.data(), prefix().data(), shared);
    if (order != 0 || shared < prefix_size_) {
      const uint32_t edge = order > 0 ? count_ : 0;
      return {{}, 0, edge, edge, true};
    }
    key.remove_prefix(prefix_size_);
    return {key, HeadOf(key), 0, count_, false};
  }

  // The second stage: reads the hints, and asks for the slots that they point to.
  void Narrow(Search& search) const {
    if (search.outside) return;
    const uint32_t stride = HintStride(count_);
    const uint32_t run = CountBelow(page_ + kHintsOffset, kHintCount, search.head);
    search.slot = std::min(run * stride, count_);
    search.end = std::min(search.slot + stride, count_);
    for (uint32_t at = HeadOffset(search.slot); at < HeadOffset(search.end) + 60; at += 64) {
      __builtin_prefetch(page_ + at);
    }
    __builtin_prefetch(page_ + PointerOffset(search.slot));
    __builtin_prefetch(page_ + PointerOffset(search.end));
  }

  // The third stage: moves to the first slot whose head is not less.
  void ScanHeads(Search& search) const {
    search.slot +=
        CountBelow(page_ + HeadOffset(search.slot), search.end - search.slot, search.head);
  }

  void PrefetchTuple(uint32_t slot) const {
    if (slot >= count_) return;
    __builtin_prefetch(page_ + RacyLoad<uint16_t>(page_ + PointerOffset(slot)) % kPageBytes);
  }

  // The order of a slot's key against the key of a search that is not outside.
  int Compare(uint32_t slot, const Search& search) {
    const uint32_t head = Head(slot);
    if (head != search.head) return head < search.head ? -1 : 1;
    return CompareTail(TupleAt(slot), search);
  }

  // The last stage for a leaf: the first slot whose key is not less.
  uint32_t FinishLowerBound(const Search& search) {
    if (search.outside) return search.slot;
    return Gallop(search.slot, [&](uint32_t slot) { return Compare(slot, search) < 0; });
  }

  // The last stage for an inner node: the number of separators up to the key and `row`.
  uint32_t FinishChildSearch(const Search& search, RowId row, bool strictly_below) {
    if (search.outside) return search.slot;
    return Gallop(search.slot, [&](uint32_t slot) {
      const int order = Compare(slot, search);
      if (order != 0) return order < 0;
      const RowId separator_row = TupleAt(slot).SeparatorRow();
      return strictly_below ? separator_row < row : separator_row <= row;
    });
  }

  Search Locate(std::string_view key) const {
    Search search = Prepare(key);
    Narrow(search);
    ScanHeads(search);
    return search;
  }

  uint32_t LowerBound(std::string_view key) { return FinishLowerBound(Locate(key)); }

  // The same, but never before `from`, and quick if the answer is near it.
  uint32_t LowerBoundFrom(uint32_t from, std::string_view key) {
    Search search = Prepare(key);
    search.slot = std::max(search.slot, from);
    return FinishLowerBound(search);
  }

  // The first slot from `from` on whose key is not `key`, given that none there is less.
  uint32_t SkipEqual(uint32_t from, std::string_view key) {
    const Search search = Prepare(key);
    if (search.outside) return from;
    return Gallop(from, [&](uint32_t slot) { return Compare(slot, search) == 0; });
  }

 private:
  // How many of `count` heads are less than `head`, without a branch on any of them.
  static uint32_t CountBelow(const uint8_t* heads, uint32_t count, uint32_t head) {
    using Heads [[gnu::vector_size(16)]] = uint32_t;
    using Counts [[gnu::vector_size(16)]] = int32_t;
    Counts below = {};
    uint32_t done = 0;
    for (; done + 4 <= count; done += 4) {
      below -= Load<Heads>(heads + size_t{done} * kHeadBytes) < head;
    }
    uint32_t total = below[0] + below[1] + below[2] + below[3];
    for (; done < count; ++done) total += Load<uint32_t>(heads + size_t{done} * kHeadBytes) < head;
    return total;
  }

  static int CompareTail(const Tuple& tuple, const Search& search) {
    const size_t shared = TailSize(std::min<size_t>(tuple.suffix_size, search.suffix.size()));
    if (shared != 0) {
      const int order = CompareBytes(reinterpret_cast<const char*>(tuple.tail),
                                     search.suffix.data() + kHeadBytes, shared);
      if (order != 0) return order;
    }
    return static_cast<int>(tuple.suffix_size) - static_cast<int>(search.suffix.size());
  }

  // The first slot from `low` on that is not `before`, which is usually `low` or the next.
  template <typename Predicate>
  uint32_t Gallop(uint32_t low, Predicate before) {
    uint32_t high = low;
    for (uint32_t step = 1; high < count_ && before(high); step *= 2) {
      low = high + 1;
      high += step;
    }
    high = std::min(high, count_);
    while (low < high) {
      const uint32_t middle = (low + high) / 2;
      if (before(middle)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  Tuple Unsound() {
    sound_ = false;
    return {page_ + kHeaderOffset, 0, 1, 0};
  }

  const uint8_t* page_;
  uint32_t level_;
  uint32_t count_;
  uint32_t prefix_size_;
  uint32_t heads_;
  bool sound_;
};

}  // namespace tenon::nbtree

#endif  // TENON_PLUGINS_NBTREE_NODE_H_
