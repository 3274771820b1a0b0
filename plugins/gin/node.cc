#include "plugins/gin/node.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tenon::gin {
namespace {

constexpr char kStandIn[kKeyHeaderBytes + kRowBytes] = {};

constexpr size_t SlotOffset(size_t i) { return kSlotsStart + i * sizeof(Slot); }

// A segment that has grown is likely to grow again.
size_t CapacityFor(const Node& node, size_t size, bool has_grown) {
  return node.level() == 0 && has_grown ? std::min(kMaxRecordBytes, size + size / 2) : size;
}

tenon_status SpliceByCompacting(pages::File file, const pages::Latch& page, uint32_t index,
                                uint32_t removed, std::span<const std::string> records,
                                pages::Change& change, bool& fits) {
  const Node node(page.bytes());
  size_t used = node.UsedBytes();
  if (removed != 0) used -= sizeof(Slot) + node.slot(index).size;
  for (const std::string& record : records) used += sizeof(Slot) + record.size();
  fits = used <= kFullNodeBytes;
  if (!fits) return TENON_OK;
  NodeImage image(node.level());
  image.AddRange(node, 0, index);
  for (const std::string& record : records) image.Add(record);
  image.AddRange(node, index + removed, node.count());
  if (image.damaged()) return Malformed(file, page.page());
  image.WriteTo(page, change);
  return change.Commit();
}

}  // namespace

Node::Node(const uint8_t* bytes) : bytes_(bytes) {
  const auto field = [&](size_t offset) {
    return pages::RacyLoad<uint16_t>(bytes + pages::kHeaderBytes + offset);
  };
  header_ = {field(offsetof(NodeHeader, level)), field(offsetof(NodeHeader, count)),
             field(offsetof(NodeHeader, records_start))};
  damaged_ = level() > kMaxLevel || header_.records_start > pages::kPageBytes ||
             SlotOffset(count()) > header_.records_start || (level() > 0 && count() == 0);
  if (damaged_) header_ = {0, 0, pages::kPageBytes};
}

Slot Node::slot(uint32_t i) const {
  if (i >= count()) return {};
  return std::bit_cast<Slot>(pages::RacyLoad<uint32_t>(bytes_ + SlotOffset(i)));
}

Record Node::record(uint32_t i) const {
  const Slot place = slot(i);
  if (place.offset >= header_.records_start && place.size >= sizeof kStandIn &&
      place.size <= place.capacity && size_t{place.offset} + place.capacity <= pages::kPageBytes) {
    const std::string_view bytes(reinterpret_cast<const char*>(bytes_) + place.offset, place.size);
    const size_t position_size = PositionSize(bytes);
    if (position_size <= std::min(bytes.size(), sizeof kStandIn + kMaxWholeKeyBytes)) {
      return {bytes, position_size};
    }
  }
  damaged_ = true;
  return {{kStandIn, sizeof kStandIn}, sizeof kStandIn};
}

PageId Node::child(uint32_t i) const {
  const std::string_view tail = record(i).tail();
  if (tail.size() == sizeof(PageId)) return Load<PageId>(tail.data());
  damaged_ = true;
  return TENON_NO_PAGE;
}

size_t Node::UsedBytes() const {
  size_t used = 0;
  for (uint32_t i = 0; i < count(); ++i) used += sizeof(Slot) + slot(i).size;
  return used;
}

uint32_t Node::UpperBound(std::string_view position) const {
  uint32_t low = level() == 0 ? 0 : 1;
  for (uint32_t high = count(); low < high;) {
    const uint32_t middle = (low + high) / 2;
    if (record(middle).position() <= position) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

std::string MakeDownlink(std::string_view position, PageId child) {
  return std::string(position).append(reinterpret_cast<const char*>(&child), sizeof child);
}

NodeImage::NodeImage(uint32_t level) : header_{static_cast<uint16_t>(level), 0, pages::kPageBytes} {
  Store(&bytes_[pages::kHeaderBytes], header_);
}

void NodeImage::Add(std::string_view record) {
  if (record.size() > kMaxRecordBytes || used_bytes() + sizeof(Slot) + record.size() > kNodeBytes) {
    damaged_ = true;
    return;
  }
  const auto size = static_cast<uint8_t>(record.size());
  header_.records_start -= size;
  std::memcpy(&bytes_[header_.records_start], record.data(), size);
  Store(&bytes_[SlotOffset(header_.count++)], Slot{header_.records_start, size, size});
  Store(&bytes_[pages::kHeaderBytes], header_);
}

void NodeImage::AddRange(const Node& node, uint32_t begin, uint32_t end) {
  for (uint32_t i = begin; i < end; ++i) Add(node.record(i).bytes);
  damaged_ |= node.damaged();
}

size_t NodeImage::used_bytes() const {
  return header_.count * sizeof(Slot) + pages::kPageBytes - header_.records_start;
}

void NodeImage::WriteTo(const pages::Latch& page, pages::Change& change) const {
  change.Clear(page.handle());
  change.Write(page.handle(), pages::kHeaderBytes, bytes() + pages::kHeaderBytes,
               SlotOffset(header_.count) - pages::kHeaderBytes);
  change.Write(page.handle(), header_.records_start, bytes() + header_.records_start,
               pages::kPageBytes - header_.records_start);
}

tenon_status Splice(pages::File file, const pages::Latch& page, uint32_t index, uint32_t removed,
                    std::span<const std::string> records, pages::Change& change, bool& fits) {
  const Node node(page.bytes());
  const Slot old_slot = removed != 0 ? node.slot(index) : Slot{};
  const std::string_view old_bytes = removed != 0 ? node.record(index).bytes : "";
  if (node.damaged()) return Malformed(file, page.page());

  NodeHeader header = node.header();
  header.count = static_cast<uint16_t>(header.count - removed + records.size());
  const bool first_stays = !records.empty() && records[0].size() <= old_slot.capacity;
  size_t needed = 0;
  for (const std::string& record : records.subspan(first_stays ? 1 : 0)) {
    needed += CapacityFor(node, record.size(), removed != 0);
  }
  if (SlotOffset(header.count) + needed > header.records_start) {
    return SpliceByCompacting(file, page, index, removed, records, change, fits);
  }

  if (records.size() != removed) {
    change.Move(page.handle(), SlotOffset(index + records.size()), SlotOffset(index + removed),
                (node.count() - index - removed) * sizeof(Slot));
  }
  std::vector<Slot> slots;
  for (const std::string& record : records) {
    Slot slot = old_slot;
    size_t same = 0;
    if (first_stays && slots.empty()) {
      same = std::mismatch(record.begin(), record.end(), old_bytes.begin(), old_bytes.end()).first -
             record.begin();
    } else {
      slot.capacity = static_cast<uint8_t>(CapacityFor(node, record.size(), removed != 0));
      slot.offset = header.records_start -= slot.capacity;
    }
    slot.size = static_cast<uint8_t>(record.size());
    slots.push_back(slot);
    change.Write(page.handle(), slot.offset + same, record.data() + same, record.size() - same);
  }
  change.Write(page.handle(), SlotOffset(index), slots.data(), slots.size() * sizeof(Slot));
  change.Write(page.handle(), pages::kHeaderBytes, &header, sizeof header);
  fits = true;
  return change.Commit();
}

tenon_status Malformed(pages::File file, PageId page) {
  return file.Damaged(page, "a node is malformed");
}

}  // namespace tenon::gin
