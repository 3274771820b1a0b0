#include "core/storage/wal_format.h"

#include <charconv>
#include <cstring>

#include "core/base/text.h"
#include "core/storage/checksum.h"
#include "tenon/vector.h"

namespace tenon {
namespace {

constexpr size_t kNameLength = 16;

bool InPage(size_t offset, size_t size) {
  return offset >= kPageHeaderSize && offset + size <= kPageSize;
}

}  // namespace

std::string WalIdentity::SegmentName(uint64_t segment) {
  char digits[kNameLength];
  char* end = std::to_chars(digits, digits + kNameLength, segment, 16).ptr;
  return std::string(kNameLength - (end - digits), '0').append(digits, end);
}

std::string WalIdentity::SegmentPath(uint64_t segment) const {
  return Cat(directory, "/", SegmentName(segment));
}

std::optional<uint64_t> WalIdentity::ParseSegmentName(std::string_view name) {
  uint64_t segment = 0;
  std::from_chars(name.data(), name.data() + name.size(), segment, 16);
  if (SegmentName(segment) != name) return std::nullopt;
  return segment;
}

uint64_t WalIdentity::PayloadChecksum(std::string_view payload) const {
  return Checksum(payload, 0);
}

uint64_t WalIdentity::RecordChecksum(const RecordHeader& header, uint64_t payload_checksum) const {
  const uint64_t parts[] = {
      header.position, uint64_t{header.payload_size} << 32 | header.durable_gap, payload_checksum};
  return Checksum({reinterpret_cast<const char*>(parts), sizeof parts}, salt);
}

bool ApplyOperations(std::string_view operations, char* const* pages, size_t page_count) {
  const char* next = operations.data();
  const char* const end = next + operations.size();
  while (next != end) {
    if (static_cast<size_t>(end - next) < sizeof(Operation)) return false;
    const auto operation = Load<Operation>(next);
    next += sizeof(Operation);
    if (operation.page >= page_count || !InPage(operation.offset, operation.size)) return false;
    char* const page = pages[operation.page];
    switch (operation.kind) {
      case kWriteBytes:
        if (end - next < operation.size) return false;
        std::memcpy(page + operation.offset, next, operation.size);
        next += operation.size;
        break;
      case kMoveBytes:
        if (end - next < 2 || !InPage(Load<uint16_t>(next), operation.size)) return false;
        std::memmove(page + operation.offset, page + Load<uint16_t>(next), operation.size);
        next += 2;
        break;
      case kInitializePage:
        std::memset(page + operation.offset, 0, operation.size);
        break;
      default:
        return false;
    }
  }
  return true;
}

}  // namespace tenon
