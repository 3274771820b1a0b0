// The layout of the write-ahead log: one stream of bytes, cut into segment files.
#ifndef TENON_CORE_STORAGE_WAL_FORMAT_H_
#define TENON_CORE_STORAGE_WAL_FORMAT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/storage/page.h"

namespace tenon {

// A record starts at a multiple of 8, and may span two segments.
struct RecordHeader {
  Lsn position;
  uint32_t payload_size;
  uint32_t durable_gap;  // The log was durable up to this far before `position`.
  uint64_t checksum;
};
static_assert(sizeof(RecordHeader) == 24);

// The first byte of a payload.
enum class RecordKind : char { kPages = 1, kCreateFile, kFileSize, kClient };

inline constexpr char kWalDirectory[] = "wal";
inline constexpr size_t kMaxPayloadBytes = (1 << 20) - 64;
inline constexpr uint32_t kMinSegmentBytes = 1 << 16;

constexpr uint64_t RecordSize(size_t payload_size) {
  return (sizeof(RecordHeader) + payload_size + 7) & ~uint64_t{7};
}

// What names a directory's log and sets its records apart from any other bytes.
struct WalIdentity {
  std::string directory;
  uint32_t segment_bytes = 0;
  uint64_t salt = 0;

  std::string SegmentPath(uint64_t segment) const;
  static std::optional<uint64_t> ParseSegmentName(std::string_view name);
  static std::string SegmentName(uint64_t segment);
  // In two steps, as a record's position is known only under the log's latch.
  uint64_t PayloadChecksum(std::string_view payload) const;
  uint64_t RecordChecksum(const RecordHeader& header, uint64_t payload_checksum) const;
};

// A kPages payload is its kind, a page count (1 byte), the offset of the page table (4), the
// operations, and the page table.
enum OperationKind : uint8_t { kWriteBytes, kMoveBytes, kInitializePage };
struct Operation {
  uint8_t kind;
  uint8_t page;  // Index into the page table.
  uint16_t offset;
  uint16_t size;
  // Then the bytes to write, or the offset to move from (2 bytes).
};
struct PageTableEntry {
  FileId file;
  PageNumber page;
  uint32_t image_size;  // Then that many bytes: the page before the change, compressed with LZ4.
};
inline constexpr size_t kPageCountOffset = 1;
inline constexpr size_t kPageTableOffset = 2;
inline constexpr size_t kOperationsOffset = 6;
// As an image size: the old contents do not matter.
inline constexpr uint32_t kBlankImage = UINT32_MAX;

// Runs `operations` on `pages`. False if one is out of bounds.
bool ApplyOperations(std::string_view operations, char* const* pages, size_t page_count);

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_WAL_FORMAT_H_
