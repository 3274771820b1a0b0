// Values too long for a row. They are compressed with LZ4 and, if still too long, cut into chunks:
// rows of the heap's companion file, each pointing at the next. A row's versions share the chunks
// until one replaces the value, and then the chunks are deleted, and vacuumed, like any row.
#ifndef TENON_CORE_HEAP_LARGE_VALUE_H_
#define TENON_CORE_HEAP_LARGE_VALUE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/base/arena.h"
#include "core/base/status.h"
#include "core/heap/heap.h"

namespace tenon {

class Interrupt;

// What a packed value starts with. If `first_chunk` is kNoRow, the stored bytes follow.
struct PackedHeader {
  uint32_t raw_size;
  uint32_t stored_size;  // Less than `raw_size` exactly if the value is compressed.
  RowId first_chunk;
};

// Nothing if `packed` is too short or makes no sense.
std::optional<PackedHeader> ParsePacked(std::string_view packed);

// The packed form of `raw`, or nothing if compression saves too little.
std::optional<std::string_view> CompressValue(std::string_view raw, Arena& arena);

// Writes chunks and returns the packed form that points at them.
StatusOr<std::string_view> StoreOutOfLine(HeapFile& file, std::string_view stored,
                                          uint32_t raw_size, TxnId inserter, TxnId deleter,
                                          Interrupt& interrupt, Arena& arena);

// The stored bytes of a value that is out of line.
Status ReadChunks(HeapFile& file, const PackedHeader& header, char* out);
// The original value, in `arena`.
StatusOr<std::string_view> ExpandValue(HeapFile& file, std::string_view packed, Arena& arena);

// Returns the number of chunks.
StatusOr<int> DeleteChunks(HeapFile& file, const PackedHeader& header, TxnId deleter);

}  // namespace tenon

#endif  // TENON_CORE_HEAP_LARGE_VALUE_H_
