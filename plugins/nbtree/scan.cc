#include "plugins/nbtree/scan.h"

#include <algorithm>

namespace tenon::nbtree {
namespace {

constexpr uint32_t kMaxLeafRows = kPageBytes / kRowBytes;

template <typename T>
void Reserve(std::vector<T>& buffer, size_t size) {
  if (buffer.size() < size) [[unlikely]]
    buffer.resize(size * 2);
}

}  // namespace

void Scan::Start(const tenon_scan_request& request) {
  request_ = &request;
  enough_ = request.enough;
  position_ = {View(request.backward != 0 ? request.high : request.low), 0};
}

void Scan::Resume(std::string_view position) {
  enough_ = 0;
  saved_.assign(position);
  position_ = {std::string_view(saved_).substr(sizeof(RowId)), Load<RowId>(saved_.data())};
}

void Scan::Advance() {
  enough_ = 0;
  saved_.assign(reinterpret_cast<const char*>(&bound_.row), sizeof(RowId)).append(bound_.key);
  position_ = {std::string_view(saved_).substr(sizeof(RowId)), bound_.row};
}

Scan::Slots Scan::FindSlots(Node& leaf) const {
  const bool backward = request_->backward != 0;
  const uint32_t at =
      backward && position_.key.empty() ? leaf.count() : leaf.LowerBound(position_.key);
  const uint32_t edge_end = position_.row == 0 ? at : leaf.SkipEqual(at, position_.key);
  if (backward) {
    return {std::min(leaf.LowerBound(View(request_->low)), edge_end), edge_end, at, edge_end};
  }
  const std::string_view high = View(request_->high);
  return {at, high.empty() ? leaf.count() : leaf.LowerBoundFrom(at, high), at, edge_end};
}

// Leaves out the slots past the first `enough_`, and sets bound_ to where they start.
bool Scan::CutShort(Node& leaf, Slots& slots) {
  if (enough_ == 0 || slots.end - slots.begin <= 2 * enough_) return false;
  const bool backward = request_->backward != 0;
  ReadKey(leaf, backward ? slots.end - enough_ : slots.begin + enough_, bound_.key);
  bound_.row = 0;
  const uint32_t cut = leaf.LowerBound(bound_.key);
  if (cut <= slots.begin || cut >= slots.end) return false;
  (backward ? slots.begin : slots.end) = cut;
  return true;
}

bool Scan::CollectKey(const Node& leaf, uint32_t slot, const Tuple& tuple, uint32_t first_match) {
  const size_t key_size = leaf.KeySize(tuple);
  if (key_bytes_used_ + key_size + kHeadBytes + tuple.payload_size > key_bytes_.size()) {
    return false;
  }
  char* key = key_bytes_.data() + key_bytes_used_;
  leaf.CopyKey(slot, tuple, key);
  if (tuple.payload_size != 0) {
    std::memcpy(key + key_size, tuple.payload().data(), tuple.payload_size);
  }
  key_bytes_used_ += key_size + tuple.payload_size;
  Reserve(keys_, count_);
  Reserve(payloads_, count_);
  for (uint32_t match = first_match; match < count_; ++match) {
    keys_[match] = {key, key_size};
    payloads_[match] = {key + key_size, tuple.payload_size};
  }
  return true;
}

// False if the leaf holds more than a page can.
bool Scan::Collect(Node& leaf, const Slots& slots) {
  const bool backward = request_->backward != 0;
  const bool wants_keys = request_->wants_keys != 0;
  count_ = 0;
  if (wants_keys) {
    key_bytes_used_ = 0;
    Reserve(key_bytes_,
            (slots.end - slots.begin) * (leaf.prefix().size() + kHeadBytes) + kPageBytes);
  }
  for (uint32_t slot = slots.begin; slot < slots.end; ++slot) {
    const Tuple tuple = leaf.TupleAt(slot);
    const uint32_t first_match = count_;
    if (first_match + tuple.row_count > kMaxLeafRows) return false;
    Reserve(rows_, first_match + tuple.row_count);
    Reserve(places_, first_match + tuple.row_count);
    const bool on_edge = slot >= slots.edge_begin && slot < slots.edge_end;
    const uint8_t* stored = tuple.rows();
    for (uint32_t left = tuple.row_count; left > 0; --left, stored += kRowBytes) {
      const RowId row = LoadRow(stored);
      if ((row & kDeadBit) != 0 || (on_edge && (row < position_.row) != backward)) continue;
      rows_[count_] = row;
      places_[count_++] = stored - leaf.page();
    }
    if (wants_keys && !CollectKey(leaf, slot, tuple, first_match)) return false;
  }
  if (backward) {
    std::reverse(rows_.begin(), rows_.begin() + count_);
    std::reverse(places_.begin(), places_.begin() + count_);
    if (wants_keys) {
      std::reverse(keys_.begin(), keys_.begin() + count_);
      std::reverse(payloads_.begin(), payloads_.begin() + count_);
    }
  }
  return true;
}

bool Scan::IsBeyondRange(Position bound) const {
  if (request_->backward != 0) return bound <= Position{View(request_->low), 0};
  return request_->high.size != 0 && bound.key >= View(request_->high);
}

[[gnu::flatten]] tenon_status Scan::Next(tenon_matches& matches) {
  const pages::OptimisticReads reads;
  const bool backward = request_->backward != 0;
  const Side side = backward ? Side::kLower : Side::kUpper;
  Path path;
  for (;;) {
    TENON_TRY(tree_.Descend(
        {.position = position_, .just_below = backward, .likely_leaf = &last_leaf_}, path));
    Visit& leaf = path.last();
    last_leaf_ = leaf.node.header();
    Slots slots = FindSlots(leaf.node);
    const bool cut_short = CutShort(leaf.node, slots);
    if (!Collect(leaf.node, slots) || !IsTrustworthy(leaf)) [[unlikely]] {
      TENON_TRY(tree_.Suspect(leaf));
      continue;
    }
    const bool reached_edge = backward ? slots.begin == 0 : slots.end == leaf.node.count();
    Visit* ancestor = reached_edge && !cut_short ? BoundingVisit(path, side) : nullptr;
    if (ancestor != nullptr && !ReadBound(*ancestor, side, bound_)) {
      TENON_TRY(tree_.Suspect(*ancestor));
      continue;
    }
    matches.is_last = !cut_short && (ancestor == nullptr || IsBeyondRange(bound_.position()));
    if (matches.is_last == 0) {
      const bool advances = backward ? position_.key.empty() || bound_.position() < position_
                                     : bound_.position() > position_;
      if (!advances || bound_.key.empty()) {
        return tree_.file().Damaged(leaf.page, "its keys or bounds are out of order");
      }
      Advance();
      matches.position = Slice(saved_);
    }
    matches.count = count_;
    matches.rows = rows_.data();
    matches.places = places_.data();
    matches.keys = keys_.data();
    matches.payloads = payloads_.data();
    matches.leaf = leaf.view;
    matches.leaf_page = leaf.page;
    return TENON_OK;
  }
}

tenon_status MarkDead(const Tree& tree, tenon_latch* leaf, const uint16_t* places, uint32_t count) {
  const uint8_t* page = host->storage->latched_bytes(leaf);
  pages::Change change(tree.file());
  uint8_t marked[pages::Change::kMaxSteps];
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t offset = places[i] + 1;  // The byte with kDeadBit.
    uint8_t& byte = marked[i % pages::Change::kMaxSteps];
    byte = page[offset] | kDeadBit >> 8;
    change.Write(leaf, offset, &byte, 1);
    if (change.full()) TENON_TRY(change.Commit());
  }
  return change.Commit();
}

}  // namespace tenon::nbtree
