#include "core/heap/large_value.h"

#include <lz4.h>

#include <cstring>
#include <memory>

#include "core/base/interrupt.h"
#include "core/heap/page_editor.h"

namespace tenon {
namespace {

constexpr size_t kChunkBytes = kMaxRowSize - sizeof(RowHeader);

// Checks that `id` is a chunk of at most `bytes_left`, which also bounds any walk along chunks.
StatusOr<Slot> FindChunk(const HeapFile& file, const HeapPage& page, RowId id, size_t bytes_left) {
  const Slot slot = page.FindSlot(SlotOf(id));
  if (slot.size <= sizeof(RowHeader) || slot.size - sizeof(RowHeader) > bytes_left ||
      slot.offset + slot.size > kPageSize) {
    return file.data->Corrupt(PageOf(id), "part of a large value is missing");
  }
  return slot;
}

}  // namespace

std::optional<PackedHeader> ParsePacked(std::string_view packed) {
  if (packed.size() < sizeof(PackedHeader)) return std::nullopt;
  const auto header = Load<PackedHeader>(packed.data());
  const size_t inline_bytes = header.first_chunk == kNoRow ? header.stored_size : 0;
  if (header.raw_size > kMaxValueBytes || header.stored_size > header.raw_size ||
      packed.size() != sizeof header + inline_bytes) {
    return std::nullopt;
  }
  return header;
}

std::optional<std::string_view> CompressValue(std::string_view raw, Arena& arena) {
  const size_t limit = raw.size() - raw.size() / 4;
  char* out = arena.Allocate(sizeof(PackedHeader) + limit);
  const int size = LZ4_compress_default(raw.data(), out + sizeof(PackedHeader),
                                        static_cast<int>(raw.size()), static_cast<int>(limit));
  if (size <= 0 || sizeof(PackedHeader) + size >= raw.size()) return std::nullopt;
  Store(out, PackedHeader{static_cast<uint32_t>(raw.size()), static_cast<uint32_t>(size), kNoRow});
  return std::string_view(out, sizeof(PackedHeader) + size);
}

StatusOr<std::string_view> StoreOutOfLine(HeapFile& file, std::string_view stored,
                                          uint32_t raw_size, TxnId inserter, TxnId deleter,
                                          Interrupt& interrupt, Arena& arena) {
  PackedHeader packed{raw_size, static_cast<uint32_t>(stored.size()), kNoRow};
  PageEditor editor(file);
  // Last chunk first, so that each knows the next.
  while (!stored.empty()) {
    RETURN_IF_ERROR(interrupt.Check());
    const std::string_view chunk = stored.substr((stored.size() - 1) / kChunkBytes * kChunkBytes);
    stored.remove_suffix(chunk.size());
    RowHeader header{.inserter = inserter, .deleter = deleter, .fixed_size = sizeof(RowHeader)};
    header.set_next(packed.first_chunk);
    ASSIGN_OR_RETURN(const WriteGuard page,
                     FindRoom(file, sizeof header + chunk.size(), 0, Access::kBulk));
    editor.Begin(page);
    char* row = editor.AddRow(sizeof header + chunk.size(), 0, packed.first_chunk);
    if (row == nullptr) return file.data->Corrupt(page.page(), "its free space is miscounted");
    Store(row, header);
    chunk.copy(row + sizeof header, chunk.size());
    RETURN_IF_ERROR(editor.Commit());
  }
  return arena.Copy({reinterpret_cast<const char*>(&packed), sizeof packed});
}

Status ReadChunks(HeapFile& file, const PackedHeader& header, char* out) {
  RowId id = header.first_chunk;
  for (size_t left = header.stored_size; left > 0;) {
    ASSIGN_OR_RETURN(const ReadGuard guard, file.data->LockForRead(PageOf(id)));
    const HeapPage page(guard.bytes());
    ASSIGN_OR_RETURN(const Slot slot, FindChunk(file, page, id, left));
    const size_t size = slot.size - sizeof(RowHeader);
    std::memcpy(out, page.row(slot) + sizeof(RowHeader), size);
    out += size;
    left -= size;
    id = page.row_header(slot).next();
  }
  return OkStatus();
}

StatusOr<std::string_view> ExpandValue(HeapFile& file, std::string_view packed, Arena& arena) {
  const auto damaged = [&] {
    return SqlError(sqlstate::kDataCorrupted, "a compressed value of file ",
                    Quoted(file.data->name()), " is damaged");
  };
  const std::optional<PackedHeader> header = ParsePacked(packed);
  if (!header.has_value()) return damaged();
  char* raw = arena.Allocate(header->raw_size);
  const char* stored = packed.data() + sizeof(PackedHeader);
  std::unique_ptr<char[]> chunks;
  if (header->first_chunk != kNoRow) {
    if (header->stored_size == header->raw_size) {
      RETURN_IF_ERROR(ReadChunks(file, *header, raw));
      return std::string_view(raw, header->raw_size);
    }
    chunks.reset(new char[header->stored_size]);
    RETURN_IF_ERROR(ReadChunks(file, *header, chunks.get()));
    stored = chunks.get();
  }
  const auto raw_size = static_cast<int>(header->raw_size);
  if (LZ4_decompress_safe(stored, raw, static_cast<int>(header->stored_size), raw_size) !=
      raw_size) {
    return damaged();
  }
  return std::string_view(raw, header->raw_size);
}

StatusOr<int> DeleteChunks(HeapFile& file, const PackedHeader& header, TxnId deleter) {
  PageEditor editor(file);
  int count = 0;
  RowId id = header.first_chunk;
  for (size_t left = header.stored_size; left > 0; ++count) {
    ASSIGN_OR_RETURN(const WriteGuard guard, file.data->LockForWrite(PageOf(id), Access::kBulk));
    const HeapPage page(guard.bytes());
    ASSIGN_OR_RETURN(const Slot slot, FindChunk(file, page, id, left));
    RowHeader chunk = page.row_header(slot);
    chunk.deleter = deleter;
    editor.Begin(guard);
    editor.SetDeleter(slot, chunk);
    RETURN_IF_ERROR(editor.Commit());
    left -= slot.size - sizeof(RowHeader);
    id = chunk.next();
  }
  return count;
}

}  // namespace tenon
