#include "core/storage/recovery.h"

#include <lz4.h>

#include "core/storage/atomic_change.h"
#include "core/storage/buffer_pool.h"
#include "core/storage/encoding.h"
#include "core/storage/file_table.h"
#include "core/storage/wal.h"
#include "core/storage/wal_reader.h"
#include "tenon/vector.h"

namespace tenon {

StatusOr<Lsn> Recovery::Run(const ControlFile& checkpoint) {
  if (!storage_.files().Restore(checkpoint.file_table)) {
    return SqlError(sqlstate::kDataCorrupted, "the control file's list of files is damaged");
  }
  RETURN_IF_ERROR(client_.RestoreState(checkpoint.client_state));
  WalReader reader(*storage_.options().file_system, storage_.wal().identity(), checkpoint.redo);
  while (true) {
    const Lsn start = reader.position();
    ASSIGN_OR_RETURN(const std::optional<std::string_view> record, reader.Next());
    if (!record.has_value()) break;
    ASSIGN_OR_RETURN(const bool understood, Replay(*record, reader.position()));
    if (!understood) return reader.Damaged(start);
  }
  RETURN_IF_ERROR(reader.FinishTail(checkpoint.durable));
  RETURN_IF_ERROR(storage_.files().RemoveOrphans());
  return reader.position();
}

StatusOr<bool> Recovery::Replay(std::string_view record, Lsn end) {
  switch (static_cast<RecordKind>(record[0])) {
    case RecordKind::kPages:
      return ReplayPages(record, end);
    case RecordKind::kCreateFile: {
      const auto id = static_cast<FileId>(Decoder(record.substr(1)).Number());
      if (id == 0 || id % 2 != 0) return false;
      storage_.files().Add(id);
      return true;
    }
    case RecordKind::kFileSize:
      return ReplayFileSize(record);
    case RecordKind::kClient:
      RETURN_IF_ERROR(client_.Replay(storage_, record.substr(1)));
      return true;
  }
  return false;
}

// Null if the file was dropped by the time of the checkpoint.
DataFile* Recovery::FindFile(FileId id) {
  if (last_file_ == nullptr || last_file_->id() != id || last_file_->dropped()) {
    last_file_ = storage_.files().Find(id);
  }
  return last_file_.get();
}

bool Recovery::ReplayFileSize(std::string_view record) {
  Decoder decoder(record.substr(1));
  DataFile* file = FindFile(static_cast<FileId>(decoder.Number()));
  const auto page_count = static_cast<PageNumber>(decoder.Number());
  if (!decoder.ok()) return false;
  if (file != nullptr)
    storage_.pool().Discard(*file, page_count, file->page_count_.exchange(page_count));
  return true;
}

StatusOr<bool> Recovery::ReplayPages(std::string_view record, Lsn end) {
  constexpr int kBodySize = kPageSize - kPageHeaderSize;
  if (record.size() < kOperationsOffset) return false;
  const size_t page_count = static_cast<uint8_t>(record[kPageCountOffset]);
  const size_t table_offset = Load<uint32_t>(&record[kPageTableOffset]);
  if (page_count > AtomicChange::kMaxPages || table_offset < kOperationsOffset ||
      table_offset > record.size()) {
    return false;
  }
  // No other thread runs yet, so nobody reads these pages optimistically.
  WriteGuard guards[AtomicChange::kMaxPages];
  char* pages[AtomicChange::kMaxPages];
  char page_of_dropped_file[kPageSize];
  std::string_view table = record.substr(table_offset);
  for (size_t i = 0; i < page_count; ++i) {
    if (table.size() < sizeof(PageTableEntry)) return false;
    const auto entry = Load<PageTableEntry>(table.data());
    const size_t image_size = entry.image_size == kBlankImage ? 0 : entry.image_size;
    if (table.size() < sizeof entry + image_size || entry.page == kNoPage) return false;
    const char* image = table.data() + sizeof entry;
    table.remove_prefix(sizeof entry + image_size);

    DataFile* file = FindFile(entry.file);
    pages[i] = page_of_dropped_file;
    if (file == nullptr) continue;
    if (entry.page >= file->page_count()) file->page_count_ = entry.page + 1;
    BufferPool& pool = storage_.pool();
    ASSIGN_OR_RETURN(Frame* const frame,
                     entry.image_size == 0
                         ? pool.Acquire(*file, entry.page, /*shared=*/false, Access::kNormal)
                         : pool.AcquireToOverwrite(*file, entry.page, Access::kNormal));
    guards[i] = WriteGuard(frame);
    pages[i] = frame->bytes;
    frame->dirty = true;
    frame->lsn = end;
    if (image_size > 0 &&
        LZ4_decompress_safe(image, frame->bytes + kPageHeaderSize, static_cast<int>(image_size),
                            kBodySize) != kBodySize) {
      return false;
    }
  }
  return ApplyOperations(record.substr(kOperationsOffset, table_offset - kOperationsOffset), pages,
                         page_count);
}

}  // namespace tenon
