#include "core/index/index_scan.h"

#include <algorithm>
#include <cstring>

namespace tenon {
namespace {

// More ranges than this cost more in descents than skipping along the keys does.
constexpr size_t kMaxCombinations = 4096;

}  // namespace

uint32_t FindAllVisible(const Heap& heap, std::span<const RowId> rows, const tenon_page_view& leaf,
                        uint8_t* visible) {
  uint32_t count = 0;
  for (size_t i = 0; i < rows.size(); ++i) count += visible[i] = heap.IsAllVisible(PageOf(rows[i]));
  if (leaf.version != nullptr && tenon_view_is_valid(&leaf) != 0) return count;
  std::fill_n(visible, rows.size(), 0);
  return 0;
}

struct IndexScan::Marked {
  State state;
  KeyRanges::Cursor cursor;
  tenon_matches matches;
  MatchCopy copy;
  Arena bytes;
  std::optional<Lsn> leaf_lsn;
  std::vector<uint8_t> all_visible;
};

void IndexScan::MatchCopy::Clear() {
  rows.clear();
  keys.clear();
  payloads.clear();
  places.clear();
}

void IndexScan::MatchCopy::Add(const tenon_matches& from, uint32_t position) {
  rows.push_back(from.rows[position]);
  if (from.places != nullptr) places.push_back(from.places[position]);
  if (from.keys == nullptr) return;
  keys.push_back(from.keys[position]);
  payloads.push_back(from.payloads[position]);
}

void IndexScan::MatchCopy::Show(tenon_matches& matches) const {
  matches.count = rows.size();
  matches.rows = rows.data();
  matches.keys = keys.empty() ? nullptr : keys.data();
  matches.payloads = payloads.data();
  matches.places = places.empty() ? nullptr : places.data();
}

IndexScan::IndexScan(OpenIndex& index, ScanKind kind, const Heap* heap, bool wants_keys)
    : index_(index),
      kind_(kind),
      heap_(heap),
      wants_keys_(wants_keys),
      ranges_(index.layout().keys(),
              index.method().Has(TENON_INDEX_ORDERED) ? kMaxCombinations : SIZE_MAX) {}

StatusOr<std::unique_ptr<IndexScan>> IndexScan::Open(OpenIndex& index, ScanKind kind,
                                                     const Heap* heap, bool wants_keys) {
  std::unique_ptr<IndexScan> scan(new IndexScan(index, kind, heap, wants_keys));
  const tenon_status opened = index.method().open_scan(&index, &scan->handle_);
  scan->is_open_ = opened == TENON_OK;
  RETURN_IF_ERROR(index.Returned(opened));
  return scan;
}

IndexScan::~IndexScan() {
  if (is_open_) index_.method().close_scan(handle_);
}

void IndexScan::Start(bool backward) {
  if (!ranges_.First(backward)) return StartEmpty();
  request_ = {.size = sizeof request_,
              .backward = backward,
              .wants_keys = wants_keys_ || ranges_.tested_columns() > 0};
  state_ = State::kStartRange;
  ++index_.counters().scans;
}

void IndexScan::Start(std::span<const tenon_scan_key> keys, const tenon_scan_key* distance) {
  request_ = {.size = sizeof request_,
              .keys = keys.data(),
              .key_count = static_cast<uint32_t>(keys.size()),
              .distance = distance};
  state_ = State::kStartRange;
  ++index_.counters().scans;
}

void IndexScan::StartEmpty() { state_ = State::kEnded; }

StatusOr<bool> IndexScan::Next(uint32_t budget) {
  do {
    if (state_ == State::kRangeEnded) {
      state_ = index_.has_key_bytes() && ranges_.Next() ? State::kStartRange : State::kEnded;
    }
    if (state_ == State::kEnded) {
      matches_.count = 0;
      return false;
    }
    RETURN_IF_ERROR(index_.context().CheckInterrupt());
    RETURN_IF_ERROR(ReadMatches(budget));
    if (ranges_.tested_columns() > 0 && matches_.count > 0) RETURN_IF_ERROR(TestKeys());
  } while (matches_.count == 0);
  NoteLeaf();
  return true;
}

Status IndexScan::ReadMatches(uint32_t budget) {
  const IndexMethod& method = index_.method();
  if (state_ == State::kStartRange) {
    request_.enough = budget < kBatchRows && ranges_.tested_columns() == 0 ? budget : 0;
    request_.low = Slice(ranges_.low());
    request_.high = Slice(ranges_.high());
    RETURN_IF_ERROR(index_.Returned(method.start_scan(handle_, &request_)));
  }
  matches_ = {.size = sizeof matches_};
  RETURN_IF_ERROR(index_.Returned(method.next_matches(handle_, &matches_)));
  if (request_.wants_keys == 0) matches_.keys = nullptr;
  state_ = matches_.is_last != 0 ? State::kRangeEnded : State::kInRange;
  ++index_.counters().pages_visited;
  return OkStatus();
}

Status IndexScan::TestKeys() {
  if (matches_.keys == nullptr || !index_.method().Has(TENON_INDEX_ORDERED)) {
    return NotSupported(Cat("this search with access method ", Quoted(index_.method().name)));
  }
  StoredColumn columns[kMaxIndexColumns];
  const std::span<StoredColumn> key(columns, ranges_.tested_columns());
  admitted_.Clear();
  for (uint32_t i = 0; i < matches_.count; ++i) {
    if (!index_.layout().Split(View(matches_.keys[i]), View(matches_.payloads[i]), key)) {
      return index_.MalformedEntry();
    }
    if (ranges_.Admits(key)) admitted_.Add(matches_, i);
  }
  // A key outside the range could send a skip back to where it has been.
  const std::string_view last = View(matches_.keys[matches_.count - 1]);
  if (last < ranges_.low() || (!ranges_.high().empty() && last >= ranges_.high())) {
    return index_.Damaged("its keys are out of order");
  }
  admitted_.Show(matches_);
  if (state_ != State::kInRange) return OkStatus();
  const KeyRanges::Skip skip = ranges_.SkipFrom(key);
  if (skip == KeyRanges::Skip::kNarrowed) state_ = State::kStartRange;
  if (skip == KeyRanges::Skip::kRangeEnded) state_ = State::kRangeEnded;
  return OkStatus();
}

bool IndexScan::leaf_is_unchanged() const {
  return matches_.leaf.version != nullptr && tenon_view_is_valid(&matches_.leaf) != 0;
}

void IndexScan::NoteLeaf() {
  index_.counters().rows_read += matches_.count;
  leaf_lsn_.reset();
  if (kind_ == ScanKind::kPlain && matches_.places != nullptr && matches_.leaf.version != nullptr) {
    const Lsn lsn = OptimisticPageOf(matches_.leaf).lsn();
    ++index_.protocol().lsn_reads;
    if (leaf_is_unchanged()) leaf_lsn_ = lsn;
  } else if (kind_ == ScanKind::kIndexOnly) {
    if (all_visible_.size() < matches_.count) all_visible_.resize(matches_.count);
    FindAllVisible(*heap_, rows(), matches_.leaf, all_visible_.data());
  }
}

// A plain scan goes by the LSN, which outlasts eviction; an index-only scan has only its view.
tenon_latch* IndexScan::LatchUnchangedLeaf() {
  PluginFile& file = index_.pages();
  if (kind_ == ScanKind::kIndexOnly) {
    return leaf_is_unchanged() ? file.TryUpgrade(matches_.leaf) : nullptr;
  }
  if (!leaf_lsn_) return nullptr;
  const StatusOr<tenon_latch*> latch = file.LatchPage(matches_.leaf_page, TENON_LATCH_EXCLUSIVE);
  if (!latch.ok()) return nullptr;
  if ((*latch)->exclusive.lsn() == *leaf_lsn_) return *latch;
  file.Unlatch(**latch);
  leaf_lsn_.reset();
  return nullptr;
}

void IndexScan::MarkDead(size_t first, std::span<const uint32_t> positions) {
  if (positions.empty() || matches_.places == nullptr || index_.method().mark_dead == nullptr) {
    return;
  }
  tenon_latch* leaf = LatchUnchangedLeaf();
  if (leaf == nullptr) return;
  dead_places_.clear();
  for (const uint32_t position : positions)
    dead_places_.push_back(matches_.places[first + position]);
  const tenon_status marked =
      index_.method().mark_dead(&index_, leaf, dead_places_.data(), dead_places_.size());
  // Marks move nothing, so the other places stay good.
  if (leaf_lsn_) leaf_lsn_ = leaf->exclusive.lsn();
  matches_.leaf = ViewOf(leaf->exclusive.optimistic());
  index_.pages().Unlatch(*leaf);
  if (index_.Returned(marked).ok()) index_.protocol().entries_marked += positions.size();
}

Status IndexScan::Mark() {
  if (index_.method().resume_scan == nullptr) {
    return NotSupported(Cat("marking a scan of access method ", Quoted(index_.method().name)));
  }
  // The present matches may be those of the old mark, so that goes only at the end.
  auto marked = std::make_unique<Marked>();
  for (uint32_t i = 0; i < matches_.count; ++i) marked->copy.Add(matches_, i);
  for (auto* slices : {&marked->copy.keys, &marked->copy.payloads}) {
    for (tenon_slice& slice : *slices) slice = Slice(marked->bytes.Copy(View(slice)));
  }
  if (state_ != State::kInRange) matches_.position = {};
  matches_.position = Slice(marked->bytes.Copy(View(matches_.position)));
  marked->copy.Show(matches_);
  marked->state = state_;
  marked->cursor = ranges_.cursor();
  marked->matches = matches_;
  marked->leaf_lsn = leaf_lsn_;
  marked->all_visible = all_visible_;
  marked_ = std::move(marked);
  return OkStatus();
}

Status IndexScan::Restore() {
  TENON_CHECK(marked_ != nullptr);
  state_ = marked_->state;
  ranges_.set_cursor(marked_->cursor);
  matches_ = marked_->matches;
  leaf_lsn_ = marked_->leaf_lsn;
  all_visible_ = marked_->all_visible;
  if (state_ != State::kInRange) return OkStatus();
  request_.low = Slice(ranges_.low());
  request_.high = Slice(ranges_.high());
  RETURN_IF_ERROR(index_.Returned(index_.method().start_scan(handle_, &request_)));
  return index_.Returned(index_.method().resume_scan(handle_, matches_.position));
}

}  // namespace tenon
