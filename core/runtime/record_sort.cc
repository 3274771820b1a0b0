#include "core/runtime/record_sort.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

#include "core/runtime/session_context.h"
#include "core/runtime/worker_pool.h"

// A radix sort from the most significant byte. It reads only the heads, and goes to the records
// for the next eight bytes where many heads are equal.
namespace tenon {
namespace {

constexpr size_t kInsertionSortEntries = 24;
constexpr size_t kParallelEntries = 1 << 15;
constexpr size_t kRangesToShare = 32;
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kFirstBlockBytes = 1024;
constexpr size_t kLargestKeptBlockBytes = 64 * 1024;

// Entries whose keys agree in their first `offset` bytes, which is where their heads start.
struct Range {
  size_t begin;
  size_t end;
  size_t offset;
  size_t size() const { return end - begin; }
};

class RadixSort {
 public:
  RadixSort(SortEntry* entries, SortEntry* scratch) : entries_(entries), scratch_(scratch) {}

  // Orders `range` a step further, and adds the parts that are left to sort.
  void Refine(const Range& range, std::vector<Range>& pending) const {
    if (range.size() <= kInsertionSortEntries) return InsertionSort(range);
    uint64_t differing = 0;
    for (size_t i = range.begin; i < range.end; ++i) {
      differing |= entries_[i].head ^ entries_[range.begin].head;
    }
    if (differing == 0) return Deepen(range, pending);
    Distribute(range, std::max(0, 56 - std::countl_zero(differing)), pending);
  }

 private:
  void InsertionSort(const Range& range) const {
    const auto less = [](const SortEntry& a, const SortEntry& b) {
      if (a.head != b.head) return a.head < b.head;
      return SortRecord(a.record).key() < SortRecord(b.record).key();
    };
    for (size_t i = range.begin + 1; i < range.end; ++i) {
      const SortEntry entry = entries_[i];
      size_t place = i;
      for (; place > range.begin && less(entry, entries_[place - 1]); --place) {
        entries_[place] = entries_[place - 1];
      }
      entries_[place] = entry;
    }
  }

  void Deepen(const Range& range, std::vector<Range>& pending) const {
    constexpr size_t kLookAhead = 16;
    const size_t offset = range.offset + sizeof(uint64_t);
    size_t shortest = SIZE_MAX;
    size_t longest = 0;
    for (size_t i = range.begin; i < range.end; ++i) {
      if (i + kLookAhead < range.end) __builtin_prefetch(entries_[i + kLookAhead].record);
      const std::string_view key = SortRecord(entries_[i].record).key();
      entries_[i].head = KeyHead(key, offset);
      shortest = std::min(shortest, key.size());
      longest = std::max(longest, key.size());
    }
    if (longest > offset) {
      pending.push_back({range.begin, range.end, offset});
    } else if (shortest != longest) {
      // The keys differ only in trailing zeros, which the padding of heads hides.
      std::stable_sort(
          entries_ + range.begin, entries_ + range.end, [](const SortEntry& a, const SortEntry& b) {
            return SortRecord(a.record).key().size() < SortRecord(b.record).key().size();
          });
    }
  }

  void Distribute(const Range& range, int shift, std::vector<Range>& pending) const {
    std::array<size_t, 256> next{};
    for (size_t i = range.begin; i < range.end; ++i) ++next[entries_[i].head >> shift & 0xFF];
    size_t start = range.begin;
    for (size_t& bucket : next) {
      const size_t count = std::exchange(bucket, start);
      if (count > 1) pending.push_back({start, start + count, range.offset});
      start += count;
    }
    for (size_t i = range.begin; i < range.end; ++i) {
      scratch_[next[entries_[i].head >> shift & 0xFF]++] = entries_[i];
    }
    std::memcpy(entries_ + range.begin, scratch_ + range.begin, range.size() * sizeof(SortEntry));
  }

  SortEntry* entries_;
  SortEntry* scratch_;
};

}  // namespace

void* AllocateForSort(size_t bytes) {
  if (bytes < kHugePageBytes) return operator new(bytes);
  // Not from the heap, where such blocks leave holes that take several times the sort's memory.
  void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) Panic("out of memory");
  madvise(block, bytes, MADV_HUGEPAGE);  // Only a hint.
  return block;
}

void FreeForSort(void* block, size_t bytes) {
  if (bytes < kHugePageBytes) return operator delete(block);
  munmap(block, bytes);
}

// A block adds at most a half to what is held, so the slack stays within a third.
void RecordStore::AddBlock(size_t least_bytes) {
  const size_t bytes = std::max(least_bytes, std::clamp(std::bit_floor(used_bytes_ / 2),
                                                        kFirstBlockBytes, 2 * kHugePageBytes));
  Block block(static_cast<char*>(AllocateForSort(bytes)), Release{bytes});
  next_ = blocks_.emplace_back(std::move(block)).get();
  end_ = next_ + bytes;
}

void RecordStore::Absorb(RecordStore& other) {
  blocks_.insert(blocks_.begin(), std::move_iterator(other.blocks_.begin()),
                 std::move_iterator(other.blocks_.end()));
  used_bytes_ += other.used_bytes_;
  other = {};
}

// Keeps room for as much as it held, if that is little, so that a repeated sort allocates nothing.
void RecordStore::Reset() {
  const size_t held = std::exchange(used_bytes_, 0);
  if (blocks_.size() == 1 && blocks_[0].get_deleter().bytes <= kLargestKeptBlockBytes) {
    next_ = blocks_[0].get();
    end_ = next_ + blocks_[0].get_deleter().bytes;
    return;
  }
  blocks_.clear();
  next_ = end_ = nullptr;
  if (held > 0) AddBlock(std::min(std::bit_ceil(held), kLargestKeptBlockBytes));
}

uint64_t KeyHead(std::string_view key, size_t offset) {
  uint64_t word = 0;
  if (offset + sizeof word <= key.size()) {
    word = Load<uint64_t>(key.data() + offset);
  } else {
    for (size_t i = offset; i < key.size(); ++i) {
      word |= uint64_t{static_cast<uint8_t>(key[i])} << (8 * (i - offset));
    }
  }
  return __builtin_bswap64(word);
}

Status SortRecords(SessionContext& session, std::span<SortEntry> entries) {
  std::vector<Range> shared;
  if (entries.size() <= kInsertionSortEntries) {
    RadixSort(entries.data(), nullptr).Refine({0, entries.size(), 0}, shared);
    return OkStatus();
  }
  RecordStore scratch;
  const RadixSort sort(entries.data(),
                       reinterpret_cast<SortEntry*>(scratch.Allocate(entries.size_bytes())));
  shared.push_back({0, entries.size(), 0});
  const size_t helpers = entries.size() >= kParallelEntries && !session.is_worker()
                             ? session.settings().max_parallel_workers_per_gather
                             : 0;
  const auto by_size = [](const Range& a, const Range& b) { return a.size() < b.size(); };
  while (helpers > 0 && !shared.empty()) {
    const auto largest = std::max_element(shared.begin(), shared.end(), by_size);
    if (largest->size() <= entries.size() / kRangesToShare) break;
    const Range range = *largest;
    shared.erase(largest);
    sort.Refine(range, shared);
    RETURN_IF_ERROR(session.CheckInterrupt());
  }

  std::atomic<size_t> next = 0;
  std::atomic<bool> interrupted = false;
  session.server().workers->Run(helpers, [&](size_t worker) {
    std::vector<Range> pending;
    for (size_t taken = next++; taken < shared.size(); taken = next++) {
      pending.push_back(shared[taken]);
      while (!pending.empty() && !interrupted.load(std::memory_order_relaxed)) {
        const Range range = pending.back();
        pending.pop_back();
        sort.Refine(range, pending);
        if (worker == 0 && !session.CheckInterrupt().ok()) interrupted = true;
      }
    }
  });
  return session.CheckInterrupt();
}

}  // namespace tenon
