#include "plugins/nbtree/node_builder.h"

#include <algorithm>
#include <cstring>

namespace tenon::nbtree {
namespace {

bool IsShort(size_t suffix_size, size_t row_count, size_t payload_size) {
  return suffix_size < kLongForm && row_count == 1 && payload_size == 0;
}

size_t TupleSize(size_t suffix_size, size_t row_count, size_t payload_size) {
  return (IsShort(suffix_size, row_count, payload_size) ? 1 : kLongHeaderBytes) +
         TailSize(suffix_size) + row_count * kRowBytes + payload_size;
}

void WriteTuple(uint8_t* out, std::string_view suffix, std::span<const RowId> rows,
                std::string_view payload) {
  if (IsShort(suffix.size(), rows.size(), payload.size())) {
    *out++ = suffix.size();
  } else {
    out[0] = kLongForm | suffix.size() >> 8;
    out[1] = suffix.size() & 0xff;
    Store<uint16_t>(out + 2, rows.size());
    Store<uint16_t>(out + 4, payload.size());
    out += kLongHeaderBytes;
  }
  if (suffix.size() > kHeadBytes) {
    std::memcpy(out, suffix.data() + kHeadBytes, TailSize(suffix.size()));
    out += TailSize(suffix.size());
  }
  for (const RowId row : rows) {
    std::memcpy(out, &row, kRowBytes);
    out += kRowBytes;
  }
  if (!payload.empty()) std::memcpy(out, payload.data(), payload.size());
}

// What a tuple holds for an item, after the key. It may point into the item.
struct Stored {
  RowId row;
  std::string_view payload;
};

Stored StoredForm(const Item& item, uint32_t level) {
  if (level == 0) return {item.row, item.payload};
  return {item.child, {reinterpret_cast<const char*>(&item.row), item.row == 0 ? 0 : kRowBytes}};
}

template <typename HeadAt>
void MakeHints(uint32_t count, HeadAt head_at, uint32_t* hints) {
  const uint32_t stride = HintStride(count);
  for (uint32_t hint = 0; hint < kHintCount; ++hint) {
    const uint32_t slot = (hint + 1) * stride - 1;
    hints[hint] = slot < count ? head_at(slot) : UINT32_MAX;
  }
}

bool ComesBefore(const Item& a, const Item& b) { return a.position() < b.position(); }

}  // namespace

Position ShortestBetween(Position left, Position right) {
  if (left.key == right.key) return right;
  return {right.key.substr(0, CommonPrefix(left.key, right.key) + 1), 0};
}

bool Contents::Read(Node node) {
  level = node.level();
  first_child = node.header().first_child;
  dead_count = 0;
  items.clear();
  size_t key_bytes = 0;
  size_t rows = 0;
  for (uint32_t slot = 0; slot < node.count(); ++slot) {
    const Tuple tuple = node.TupleAt(slot);
    if (node.KeySize(tuple) > kMaxEntryBytes) return false;
    key_bytes += node.KeySize(tuple);
    rows += tuple.row_count;
  }
  if (!node.sound() || rows > kPageBytes / kRowBytes) return false;
  keys_.resize(key_bytes + kHeadBytes);
  items.reserve(rows + 1);
  char* next_key = keys_.data();
  for (uint32_t slot = 0; slot < node.count(); ++slot) {
    const Tuple tuple = node.TupleAt(slot);
    node.CopyKey(slot, tuple, next_key);
    const std::string_view key(next_key, node.KeySize(tuple));
    next_key += key.size();
    if (level > 0) {
      items.push_back({key, tuple.SeparatorRow(), {}, node.Child(slot + 1)});
      continue;
    }
    for (uint32_t number = 0; number < tuple.row_count; ++number) {
      const RowId row = tuple.StoredRow(number);
      if ((row & kDeadBit) != 0) {
        ++dead_count;
      } else {
        items.push_back({key, row, tuple.payload()});
      }
    }
  }
  // Within a leaf, the tuples of one key are in no particular order.
  if (!std::is_sorted(items.begin(), items.end(), ComesBefore)) {
    std::sort(items.begin(), items.end(), ComesBefore);
  }
  return true;
}

size_t Contents::Insert(const Item& item) {
  auto place = std::lower_bound(items.begin(), items.end(), item, ComesBefore);
  if (place == items.end() || ComesBefore(item, *place)) place = items.insert(place, item);
  return place - items.begin();
}

void PageImage::Replace(tenon_latch* page, pages::Change& change) const {
  const Node node(bytes);
  const uint32_t tuples_start = node.header().tuples_start;
  change.Clear(page);
  change.Write(page, kHeaderOffset, bytes + kHeaderOffset, node.slots_end() - kHeaderOffset);
  change.Write(page, tuples_start, bytes + tuples_start, kPageBytes - tuples_start);
}

void NodeBuilder::Start(uint32_t level, PageId first_child) {
  header_ = {.level = static_cast<uint16_t>(level), .first_child = first_child};
  bytes_.clear();
  tuples_.clear();
  rows_.clear();
  shared_tuple_ = SIZE_MAX;
  longest_key_ = 0;
  size_ = 0;
}

size_t NodeBuilder::SizeWithPrefix(size_t prefix_size) const {
  size_t size = prefix_size;
  for (const Pending& tuple : tuples_) {
    size +=
        kSlotBytes + TupleSize(tuple.key_size - prefix_size, tuple.row_count, tuple.payload_size);
  }
  return size;
}

bool NodeBuilder::AddToSharedTuple(RowId row, size_t limit) {
  Pending& tuple = tuples_[shared_tuple_];
  const size_t suffix_size = tuple.key_size - header_.prefix_size;
  const size_t size = size_ + TupleSize(suffix_size, tuple.row_count + 1, 0) -
                      TupleSize(suffix_size, tuple.row_count, 0);
  if (size > limit) return false;
  if (tuple.row_count++ == 1) {
    tuple.first_row = rows_.size();
    rows_.push_back(tuple.only_row);
  }
  rows_.push_back(row);
  size_ = size;
  last_row_ = row;
  return true;
}

bool NodeBuilder::Add(const Item& item, size_t limit) {
  const auto [row, payload] = StoredForm(item, header_.level);
  const bool shareable = share_keys_ && header_.level == 0 && payload.empty();
  if (shareable && shared_tuple_ != SIZE_MAX && KeyOf(tuples_[shared_tuple_]) == item.key) {
    return AddToSharedTuple(row, limit);
  }
  const size_t common =
      empty() ? item.key.size() : CommonPrefix({bytes_.data(), common_size_}, item.key);
  const size_t longest = std::max(longest_key_, item.key.size());
  // Heads hold four bytes anyway, so a longer prefix would save nothing and exclude more keys.
  const size_t prefix_size = std::min(common, TailSize(longest));
  const size_t size = (prefix_size == header_.prefix_size ? size_ : SizeWithPrefix(prefix_size)) +
                      kSlotBytes + TupleSize(item.key.size() - prefix_size, 1, payload.size());
  if (size > limit) return false;
  if (shareable) shared_tuple_ = tuples_.size();
  // In place: copying a struct whose fields were just stored would stall.
  tuples_.emplace_back() = {static_cast<uint32_t>(bytes_.size()),
                            static_cast<uint16_t>(item.key.size()),
                            static_cast<uint16_t>(payload.size()),
                            0,
                            1,
                            row};
  bytes_.append(item.key);
  if (!payload.empty()) bytes_.append(payload);
  header_.prefix_size = prefix_size;
  common_size_ = common;
  longest_key_ = longest;
  size_ = size;
  last_row_ = item.row;
  return true;
}

bool NodeBuilder::Fill(uint32_t level, PageId first_child, std::span<const Item> items,
                       size_t limit) {
  Start(level, first_child);
  return std::all_of(items.begin(), items.end(),
                     [&](const Item& item) { return Add(item, limit); });
}

void NodeBuilder::Write(PageImage& image, uint32_t next_slot) const {
  std::memset(image.bytes, 0, kPageBytes);
  NodeHeader header = header_;
  header.count = tuples_.size();
  header.next_slot = next_slot;
  std::memcpy(image.bytes + kPrefixOffset, bytes_.data(), header.prefix_size);
  uint8_t* heads = image.bytes + HeadsOffset(header.prefix_size);
  uint8_t* pointers = heads + tuples_.size() * kHeadBytes;
  for (size_t slot = tuples_.size(); slot-- > 0;) {
    const Pending& tuple = tuples_[slot];
    const std::string_view suffix = KeyOf(tuple).substr(header.prefix_size);
    header.tuples_start -= TupleSize(suffix.size(), tuple.row_count, tuple.payload_size);
    WriteTuple(image.bytes + header.tuples_start, suffix,
               {tuple.row_count == 1 ? &tuple.only_row : &rows_[tuple.first_row], tuple.row_count},
               {bytes_.data() + tuple.start + tuple.key_size, tuple.payload_size});
    Store(heads + slot * kHeadBytes, HeadOf(suffix));
    Store(pointers + slot * sizeof(uint16_t), header.tuples_start);
  }
  uint32_t hints[kHintCount];
  MakeHints(
      header.count, [&](size_t slot) { return Load<uint32_t>(heads + slot * kHeadBytes); }, hints);
  Store(image.bytes + kHintsOffset, hints);
  Store(image.bytes + kHeaderOffset, header);
}

Splice::Splice(const Node& node, uint32_t slot) : node_(node), slot_(slot) {
  front_.header = node.header();
  old_tuples_start_ = front_.header.tuples_start;
}

bool Splice::Add(const Item& item) {
  if (count_ == kMaxItems || !item.key.starts_with(node_.prefix())) return false;
  const auto [row, payload] = StoredForm(item, node_.level());
  const std::string_view suffix = item.key.substr(node_.prefix().size());
  const size_t size = TupleSize(suffix.size(), 1, payload.size());
  const size_t slots_end = node_.slots_end() + size_t{count_ + 1} * kSlotBytes +
                           (kPageBytes - kPrefixOffset) - kNodeCapacity;
  uint16_t& start = front_.header.tuples_start;
  if (start > kPageBytes || slots_end + size > start) return false;
  start -= size;
  const RowId rows[] = {row};
  WriteTuple(tuples_ + start, suffix, rows, payload);
  heads_[count_] = HeadOf(suffix);
  pointers_[count_++] = start;
  return true;
}

void Splice::Plan(tenon_latch* page, pages::Change& change) {
  const uint32_t head_bytes = count_ * kHeadBytes;
  const uint32_t pointer_bytes = count_ * sizeof(uint16_t);
  const uint32_t head_gap = node_.HeadOffset(slot_);
  const uint32_t pointer_gap = node_.PointerOffset(slot_);
  change.Move(page, pointer_gap + head_bytes + pointer_bytes, pointer_gap,
              node_.slots_end() - pointer_gap);
  change.Move(page, head_gap + head_bytes, head_gap, pointer_gap - head_gap);
  change.Write(page, head_gap, heads_, head_bytes);
  change.Write(page, pointer_gap + head_bytes, pointers_, pointer_bytes);
  const uint32_t start = front_.header.tuples_start;
  change.Write(page, start, tuples_ + start, old_tuples_start_ - start);

  front_.header.count += count_;
  front_.header.next_slot = slot_ + count_;
  MakeHints(
      front_.header.count,
      [&](uint32_t slot) {
        if (slot < slot_) return node_.Head(slot);
        return slot < slot_ + count_ ? heads_[slot - slot_] : node_.Head(slot - count_);
      },
      front_.hints);
  const bool same_hints =
      std::memcmp(front_.hints, node_.page() + kHintsOffset, sizeof front_.hints) == 0;
  change.Write(page, kHeaderOffset, &front_, same_hints ? sizeof(NodeHeader) : sizeof front_);
}

}  // namespace tenon::nbtree
