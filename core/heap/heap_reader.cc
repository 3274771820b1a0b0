#include "core/heap/heap_reader.h"

#include <array>
#include <cstring>

#include "core/base/interrupt.h"
#include "core/heap/large_value.h"
#include "core/heap/stored_value.h"
#include "core/heap/visibility.h"
#include "core/txn/transaction_manager.h"

namespace tenon {
namespace {

// Entries ahead whose slot, and whose row, is on its way into the cache.
constexpr size_t kSlotLookahead = 16;
constexpr size_t kRowLookahead = 8;

using Lanes [[gnu::vector_size(16)]] = uint32_t;

// For each size of inline value, a Bytes of that size whose bytes are all ones.
constexpr uint32_t kMaskCount = 16;
alignas(Lanes) constexpr auto kInlineMasks = [] {
  std::array<std::array<uint8_t, sizeof(Bytes)>, kMaskCount> masks{};
  for (uint8_t size = 0; size <= kInlineBytes; ++size) {
    masks[size][0] = size;
    for (size_t i = 0; i < size; ++i) masks[size][sizeof(uint32_t) + i] = 0xFF;
  }
  return masks;
}();

// For each slot of a same-page chain, its root.
std::array<uint8_t, kMaxRowsPerPage + 1> FindRoots(const HeapPage& page) {
  std::array<uint8_t, kMaxRowsPerPage + 1> roots{};
  const uint32_t count = page.slot_count();
  for (uint32_t root = 1; root <= count; ++root) {
    for (uint32_t number = page.ChainStart(root); number != 0 && roots[number] == 0;
         number = page.ChainNext(page.row_header(page.slot(number)))) {
      roots[number] = static_cast<uint8_t>(root);
    }
  }
  return roots;
}

// Brings a scan's next page into the cache, a step for each row in each loop over the present one.
// Asking for it all at once would stall, as a core can wait for only a few lines.
class PagePrefetcher {
 public:
  PagePrefetcher() = default;
  // Slots lie at the start of a page, and its rows in order from the end.
  PagePrefetcher(const char* page, size_t steps)
      : next_(page + kPageSize - 1), stride_(std::min(kLineBytes, kPageSize / (steps + 1))) {
    for (size_t line = 0; line < kSlotLines; ++line) __builtin_prefetch(page + kLineBytes * line);
    if (steps == 0) stride_ = 0;
  }

  void Step() {
    __builtin_prefetch(next_);
    next_ -= stride_;
  }

 private:
  static constexpr size_t kLineBytes = 64;
  static constexpr size_t kSlotLines = 4;
  static constexpr char kNothing = 0;

  const char* next_ = &kNothing;
  size_t stride_ = 0;
};

}  // namespace

// The versions of one page that go into a batch.
struct HeapReader::PageRows {
  void Set(uint32_t index, Slot slot, uint32_t number, uint32_t output_row) {
    slots[index] = {static_cast<uint16_t>(slot.offset & kOffsetMask), slot.size};
    numbers[index] = static_cast<uint16_t>(number);
    targets[index] = static_cast<uint16_t>(output_row);
  }
  void Add(Slot slot, uint32_t number, uint32_t output_row) {
    Set(count++, slot, number, output_row);
  }

  // Decodes a variable-length column with no branch. False if some rows are still to do: those
  // whose value is long, or whose start or end is marked as that of a packed value.
  [[gnu::noinline]] bool DecodeShortValues(const char* page, const RowLayout::Column& column,
                                           Bytes* values, PagePrefetcher& shared) const {
    static_assert(sizeof(PackedHeader) > kInlineBytes);
    const char* const starts = page + column.start_offset;
    const char* const ends = page + column.offset;
    PagePrefetcher ahead = shared;
    uint32_t longest = 0;
    for (size_t i = 0, total = count; i < total; ++i) {
      ahead.Step();
      const size_t offset = slots[i].offset;
      const size_t start = Load<uint16_t>(starts + offset);
      const auto size = static_cast<uint32_t>(Load<uint16_t>(ends + offset) - start);
      longest = std::max(longest, size);
      const Lanes bytes = Load<Lanes>(page + offset + start - sizeof size) | Lanes{UINT32_MAX};
      const Lanes value = bytes & Load<Lanes>(&kInlineMasks[size % kMaskCount]);
      std::memcpy(values + targets[i], &value, sizeof value);
    }
    shared = ahead;
    return longest <= kInlineBytes;
  }

  PagePrefetcher prefetcher;
  uint32_t count;
  bool all_visible;
  Slot slots[kMaxRowsPerPage];
  uint16_t targets[kMaxRowsPerPage];
  uint16_t numbers[kMaxRowsPerPage];
};

HeapReader::HeapReader(std::span<const uint8_t> widths, uint32_t capacity)
    : capacity_(capacity), row_ids_(sizeof(RowId), capacity) {
  outputs_.reserve(widths.size());
  for (const uint8_t width : widths) {
    column_pointers_.push_back(&outputs_.emplace_back(width, capacity));
  }
}

void HeapReader::Bind(Heap& heap, const RowLayout& layout, std::span<const uint16_t> columns,
                      const Snapshot& snapshot) {
  TENON_CHECK(columns.size() == outputs_.size());
  heap_ = &heap;
  layout_ = &layout;
  columns_ = columns;
  snapshot_ = snapshot;
  access_ = Access::kNormal;
}

void HeapReader::StartScan(PageNumber first, PageNumber end) {
  dispenser_ = nullptr;
  end_page_ = std::min(end, heap_->page_count());
  page_ = std::min(first, end_page_);
  next_slot_ = 1;
  access_ = heap_->rows().data->BeginScan(first);
  for_index_build_ = skipped_recent_versions_ = false;
}

void HeapReader::StartScan(PageDispenser& pages) {
  StartScan(0, 0);
  dispenser_ = &pages;
}

void HeapReader::StartIndexBuildScan() {
  StartScan();
  for_index_build_ = true;
  heap_->transactions().RefreshHorizon();
}

void HeapReader::StartIndexBuildScan(PageDispenser& pages) {
  StartScan(pages);
  for_index_build_ = true;
  heap_->transactions().RefreshHorizon();
}

void HeapReader::BeginBatch() {
  for (VectorBuffer& output : outputs_) output.ClearNulls();
  arena_->Reset();
}

void HeapReader::SetLongValue(size_t output, uint32_t row, const char* data, uint32_t size,
                              bool packed) {
  Values<Bytes>(outputs_[output])[row] = MakeBytes(arena_->Copy({data, size}));
  if (packed) packed_.push_back({static_cast<uint16_t>(output), static_cast<uint16_t>(row)});
}

// For columns that some rows predate, and fixed-width ones that are not in place.
void HeapReader::DecodeCarefully(const char* page, const PageRows& rows, size_t output) {
  VectorBuffer& vector = outputs_[output];
  for (uint32_t i = 0; i < rows.count; ++i) {
    const StoredValue value = ReadStoredValue(*layout_, columns_[output],
                                              page + rows.slots[i].offset, rows.slots[i].size);
    if (value.null) {
      SetNull(vector, rows.targets[i]);
    } else if (vector.width == kVariableWidth) {
      SetLongValue(output, rows.targets[i], value.bytes.data(), value.bytes.size(), value.packed);
    } else {
      SetRaw(vector, rows.targets[i], value.bytes);
    }
  }
}

void HeapReader::Decode(const char* page, const PageRows& rows, size_t first_output,
                        size_t end_output) {
  if (first_output == end_output) return;
  const uint32_t count = rows.count;
  PagePrefetcher prefetcher = rows.prefetcher;
  uint8_t any_flags = 0;
  uint16_t shortest = UINT16_MAX;
  for (uint32_t i = 0; i < count; ++i) {
    const auto& header = *reinterpret_cast<const RowHeader*>(page + rows.slots[i].offset);
    prefetcher.Step();
    any_flags |= header.flags;
    shortest = std::min(shortest, uint16_t{header.fixed_size});
  }
  for (size_t output = first_output; output < end_output; ++output) {
    const size_t number = columns_[output];
    const RowLayout::Column& column = (*layout_)[number];
    VectorBuffer& vector = outputs_[output];
    if (column.offset >= shortest || (!column.in_place && column.width != kVariableWidth)) {
      DecodeCarefully(page, rows, output);
      continue;
    }
    const char* const fields = page + column.offset;
    if (column.in_place) {
      VisitElement(column.width, [&]<typename T>(T) {
        T* const values = Values<T>(vector);
        for (uint32_t i = 0; i < count; ++i) {
          prefetcher.Step();
          values[rows.targets[i]] = Load<T>(fields + rows.slots[i].offset);
        }
      });
    } else if (!rows.DecodeShortValues(page, column, Values<Bytes>(vector), prefetcher)) {
      for (uint32_t i = 0; i < count; ++i) {
        const char* const row = page + rows.slots[i].offset;
        const uint32_t start = Load<uint16_t>(row + column.start_offset);
        const uint32_t end = Load<uint16_t>(row + column.offset);
        if (end - start <= kInlineBytes && end < kPackedValue) continue;
        SetLongValue(output, rows.targets[i], row + (start & kOffsetMask),
                     (end - start) & kOffsetMask, (end & kPackedValue) != 0);
      }
    }
    if ((any_flags & RowHeader::kHasNulls) == 0) continue;
    for (uint32_t i = 0; i < count; ++i) {
      if (IsNullInRow(page + rows.slots[i].offset, rows.slots[i].size, number)) {
        SetNull(vector, rows.targets[i]);
      }
    }
  }
}

// Has `select` choose versions of a page, and decodes them. If the page changed meanwhile, it does
// both again under a latch.
template <typename Select>
Status HeapReader::ReadPage(PageNumber page, size_t first_output, size_t end_output, PageRows& rows,
                            Select select) {
  DataFile& file = *heap_->rows().data;
  ++pages_visited_;
  packed_.clear();
  ReadGuard latch;
  OptimisticPage view;
  if (!file.TryReadCached(page, view, access_)) {
    ASSIGN_OR_RETURN(latch, file.LockForRead(page, access_));
    view = latch.optimistic();
  }
  while (true) {
    {
      [[maybe_unused]] const RacyReads racy;
      const HeapPage contents(view.bytes);
      rows.count = 0;
      rows.all_visible = contents.all_visible();
      select(contents);
      Decode(view.bytes, rows, first_output, end_output);
    }
    if (view.Validate()) [[likely]]
      return OkStatus();
    packed_.clear();
    for (size_t output = first_output; output < end_output; ++output) {
      for (uint32_t i = 0; i < rows.count; ++i) outputs_[output].nulls[rows.targets[i]] = 0;
    }
    ASSIGN_OR_RETURN(latch, file.LockForRead(page, access_));
    view = latch.optimistic();
  }
}

// Expands the last page's packed values. Returns how many of `row_count` rows the batch can keep.
StatusOr<uint32_t> HeapReader::ExpandPacked(uint32_t row_count, bool may_cut) {
  std::stable_sort(packed_.begin(), packed_.end(), [](auto a, auto b) { return a.row < b.row; });
  for (size_t i = 0; i < packed_.size(); ++i) {
    const Packed place = packed_[i];
    const bool starts_row = i > 0 && packed_[i - 1].row != place.row;
    if (may_cut && starts_row && arena_->used_bytes() >= kBatchBytes) return place.row;
    Bytes& value = Values<Bytes>(outputs_[place.output])[place.row];
    ASSIGN_OR_RETURN(const std::string_view raw,
                     ExpandValue(heap_->large_values(), View(value), *arena_));
    value = MakeBytes(raw);
  }
  return row_count;
}

Status HeapReader::RefreshVisibilityBit(PageNumber page) {
  ASSIGN_OR_RETURN(const ReadGuard guard, heap_->rows().data->LockForRead(page, access_));
  if (HeapPage(guard.bytes()).all_visible()) heap_->rows().visibility.Set(page);
  return OkStatus();
}

Status HeapReader::PollInterrupt() {
  return owns_interrupt_ ? interrupt_->Check() : interrupt_->Peek();
}

// Adds rows of the current page to the `filled` that the batch has, and returns its new size.
StatusOr<uint32_t> HeapReader::ScanPage(uint32_t filled, uint32_t max_rows) {
  const TransactionManager& transactions = heap_->transactions();
  RowId* const ids = Values<RowId>(row_ids_) + filled;
  const uint32_t budget = max_rows - filled;
  PageRows rows;
  uint32_t resume_slot = 0;
  // Captures by value, so that the loop's stores cannot alias what it reads.
  const auto select = [&, ids, budget, filled](const HeapPage page) {
    const uint32_t last = page.slot_count();
    const RowId base = MakeRowId(page_, 0);
    const bool all_visible = rows.all_visible;
    VersionJudge judge(transactions.commit_log(), snapshot_);
    uint32_t number = next_slot_;
    uint32_t count = 0;
    const size_t loops = early_count() > 0 ? early_count() + 2 : all_visible ? 0 : 1;
    PagePrefetcher prefetcher;
    if (next_page_ != nullptr) prefetcher = {next_page_, loops * last};
    for (; number <= last && count < budget; ++number) {
      prefetcher.Step();
      const Slot slot = page.slot(number);
      if (!slot.has_row()) continue;
      if (!all_visible && !judge.Sees(page.row_header(slot))) {
        const RowHeader& version = page.row_header(slot);
        skipped_recent_versions_ |= for_index_build_ && version.deleter != 0 &&
                                    !judge.IsDead(version, transactions.horizon());
        continue;
      }
      ids[count] = base + number;
      rows.Set(count, slot, number, filled + count);
      ++count;
    }
    rows.count = count;
    rows.prefetcher = prefetcher;
    resume_slot = number <= last ? number : 0;
    if (!for_index_build_) return;
    const auto roots = FindRoots(page);
    for (uint32_t i = 0; i < count; ++i) ids[i] = base + roots[rows.numbers[i]];
  };
  RETURN_IF_ERROR(ReadPage(page_, 0, early_count(), rows, select));
  uint32_t total = filled + rows.count;
  if (!packed_.empty()) {
    ASSIGN_OR_RETURN(const uint32_t kept, ExpandPacked(total, /*may_cut=*/true));
    if (kept < total) resume_slot = rows.numbers[kept - filled];
    total = kept;
  }
  if (resume_slot == 0) ++page_;
  next_slot_ = std::max(resume_slot, 1U);
  return total;
}

StatusOr<uint32_t> HeapReader::Next(uint32_t max_rows) {
  BeginBatch();
  max_rows = std::min(max_rows, capacity_);
  uint32_t filled = 0;
  while (filled < max_rows && (filled == 0 || arena_->used_bytes() < kBatchBytes)) {
    if (page_ == end_page_ && (dispenser_ == nullptr || !dispenser_->Take(page_, end_page_))) break;
    if (interrupt_ != nullptr && interrupt_->pending()) RETURN_IF_ERROR(PollInterrupt());
    heap_->rows().data->ReadAhead(page_, end_page_, access_);
    next_page_ = heap_->rows().data->Peek(page_ + 1);
    ASSIGN_OR_RETURN(filled, ScanPage(filled, max_rows));
  }
  return filled;
}

// Called as the entries from `from` to `to` come up.
void HeapReader::Prefetch(std::span<const RowId> ids, size_t from, size_t to) const {
  const DataFile& file = *heap_->rows().data;
  const auto slot_number = [](RowId id) { return std::clamp(SlotOf(id), 1U, kMaxRowsPerPage); };
  for (size_t i = from == 0 ? 0 : from + kSlotLookahead;
       i < std::min(to + kSlotLookahead, ids.size()); ++i) {
    if (const char* page = file.Peek(PageOf(ids[i]))) {
      __builtin_prefetch(page);
      __builtin_prefetch(page + SlotOffset(slot_number(ids[i])));
      if (ids.size() > 1) continue;
      // A single row cannot wait for its slot. Among rows of one size, this is where it lies.
      const char* row = page + ((kPageSize - slot_number(ids[i]) * row_stride_) & kOffsetMask);
      __builtin_prefetch(row);
      __builtin_prefetch(row + 63);
    }
  }
  if (ids.size() == 1) return;
  [[maybe_unused]] const RacyReads racy;
  for (size_t i = from == 0 ? 0 : from + kRowLookahead;
       i < std::min(to + kRowLookahead, ids.size()); ++i) {
    if (const char* bytes = file.Peek(PageOf(ids[i]))) {
      const HeapPage page(bytes);
      const char* row = page.row(page.slot(slot_number(ids[i])));
      __builtin_prefetch(row);
      __builtin_prefetch(row + 63);
    }
  }
}

StatusOr<HeapReader::Fetched> HeapReader::FetchRows(std::span<const RowId> ids, uint32_t max_rows,
                                                    Lookup lookup) {
  BeginBatch();
  sources_.clear();
  dead_entries_.clear();
  max_rows = std::min(max_rows, capacity_);
  const bool may_cut = lookup != Lookup::kAnyVersion;
  const TransactionManager& transactions = heap_->transactions();
  uint32_t filled = 0;
  size_t next = 0;
  PageRows rows;
  while (next < ids.size() && filled < max_rows &&
         !(may_cut && filled > 0 && arena_->used_bytes() >= kBatchBytes)) {
    const PageNumber page_number = PageOf(ids[next]);
    const size_t first = next;
    const size_t limit = std::min(ids.size(), first + std::min(max_rows - filled, kMaxRowsPerPage));
    while (next < limit && PageOf(ids[next]) == page_number) ++next;
    Prefetch(ids, first, next);
    if (page_number >= heap_->page_count()) continue;

    const size_t dead_before = dead_entries_.size();
    const auto select = [&](const HeapPage& page) {
      sources_.resize(filled);
      dead_entries_.resize(dead_before);
      VersionJudge judge(transactions.commit_log(), snapshot_);
      for (size_t i = first; i < next; ++i) {
        const bool chain = lookup == Lookup::kChain;
        uint32_t number = chain ? page.ChainStart(SlotOf(ids[i])) : SlotOf(ids[i]);
        bool dead = chain;
        for (uint32_t steps = 0; number != 0 && steps < kMaxRowsPerPage; ++steps) {
          const Slot slot = page.FindSlot(number);
          if (!slot.has_row()) break;
          if (ids.size() == 1) row_stride_ = (kPageSize - slot.offset) / number;
          const RowHeader& version = page.row_header(slot);
          if (rows.all_visible || lookup == Lookup::kAnyVersion || judge.Sees(version)) {
            Values<RowId>(row_ids_)[filled + rows.count] = MakeRowId(page_number, number);
            rows.Add(slot, number, filled + rows.count);
            sources_.push_back(static_cast<uint32_t>(i));
            dead = false;
            break;
          }
          dead = dead && judge.IsDead(version, transactions.horizon());
          number = chain ? page.ChainNext(version) : 0;
        }
        if (dead) dead_entries_.push_back(static_cast<uint32_t>(i));
      }
    };
    RETURN_IF_ERROR(
        ReadPage(page_number, 0, may_cut ? early_count() : outputs_.size(), rows, select));
    filled += rows.count;
    if (rows.all_visible && !heap_->IsAllVisible(page_number)) [[unlikely]] {
      RETURN_IF_ERROR(RefreshVisibilityBit(page_number));
    }
    if (packed_.empty()) continue;
    ASSIGN_OR_RETURN(const uint32_t kept, ExpandPacked(filled, may_cut));
    if (kept == filled) continue;
    filled = kept;
    next = sources_[kept];
    sources_.resize(kept);
    std::erase_if(dead_entries_, [&](uint32_t position) { return position >= next; });
  }
  return Fetched{filled, static_cast<uint32_t>(next)};
}

StatusOr<HeapReader::Fetched> HeapReader::Fetch(std::span<const RowId> entries, uint32_t max_rows) {
  return FetchRows(entries, max_rows, Lookup::kChain);
}

StatusOr<HeapReader::Fetched> HeapReader::FetchVisibleVersions(std::span<const RowId> versions,
                                                               uint32_t max_rows) {
  return FetchRows(versions, max_rows, Lookup::kVisibleVersion);
}

Status HeapReader::FetchVersions(std::span<const RowId> versions) {
  ASSIGN_OR_RETURN(const Fetched fetched, FetchRows(versions, capacity_, Lookup::kAnyVersion));
  if (fetched.rows == versions.size()) return OkStatus();
  size_t missing = 0;
  while (missing < fetched.rows && sources_[missing] == missing) ++missing;
  return heap_->rows().data->Corrupt(PageOf(versions[missing]), "a row is missing");
}

// A version that the snapshot sees keeps its id, though pruning may have moved its bytes.
Status HeapReader::DecodeLate(Rows wanted, size_t first_output, size_t end_output) {
  first_output = std::max(first_output, early_count());
  end_output = std::min(end_output, outputs_.size());
  if (first_output >= end_output) return OkStatus();
  const RowId* const ids = Values<RowId>(row_ids_);
  PageRows rows;
  for (uint32_t next = 0; next < wanted.count;) {
    const uint32_t first = next;
    const PageNumber page_number = PageOf(ids[wanted[first]]);
    const uint32_t limit = std::min(wanted.count, first + kMaxRowsPerPage);
    while (next < limit && PageOf(ids[wanted[next]]) == page_number) ++next;
    RETURN_IF_ERROR(
        ReadPage(page_number, first_output, end_output, rows, [&](const HeapPage& page) {
          for (uint32_t i = first; i < next; ++i) {
            const uint32_t number = SlotOf(ids[wanted[i]]);
            rows.Add(page.slot(number), number, wanted[i]);
          }
        }));
    if (!packed_.empty()) RETURN_IF_ERROR(ExpandPacked(0, /*may_cut=*/false).status());
  }
  return OkStatus();
}

}  // namespace tenon
