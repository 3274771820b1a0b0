#include "core/storage/backup.h"

#include <algorithm>
#include <memory>

#include "core/storage/file_table.h"
#include "core/storage/wal.h"

namespace tenon {
namespace {

constexpr size_t kChunkBytes = 1 << 20;

class Copier {
 public:
  Copier(FileSystem& system, Interrupt& interrupt) : system_(system), interrupt_(interrupt) {}

  // A source that is missing has been dropped, or has no page on disk yet: the log tells which.
  Status Copy(const std::string& from, const std::string& to, uint64_t max_bytes) {
    const auto source = system_.Open(from, OpenMode::kExisting);
    if (HasSqlState(source.status(), sqlstate::kUndefinedFile)) return OkStatus();
    RETURN_IF_ERROR(source.status());
    ASSIGN_OR_RETURN(const std::unique_ptr<File> target, system_.Open(to, OpenMode::kCreate));
    for (uint64_t offset = 0; offset < max_bytes;) {
      RETURN_IF_ERROR(interrupt_.Check());
      const size_t wanted = std::min(kChunkBytes, max_bytes - offset);
      ASSIGN_OR_RETURN(const size_t size, (*source)->Read(offset, {chunk_.data(), wanted}));
      if (size == 0) break;
      RETURN_IF_ERROR(target->Write(offset, {chunk_.data(), size}));
      offset += size;
      bytes_ += size;
    }
    return target->Sync();
  }

  uint64_t bytes() const { return bytes_; }

 private:
  FileSystem& system_;
  Interrupt& interrupt_;
  std::string chunk_ = std::string(kChunkBytes, '\0');
  uint64_t bytes_ = 0;
};

}  // namespace

StatusOr<uint64_t> CopyDirectory(Storage& storage, ControlFile checkpoint,
                                 const std::string& destination, Interrupt& interrupt) {
  FileSystem& system = *storage.options().file_system;
  RETURN_IF_ERROR(system.CreateDirectory(destination));
  ASSIGN_OR_RETURN(const std::vector<std::string> present, system.List(destination));
  if (!present.empty()) {
    return SqlError(sqlstate::kDuplicateFile, "directory ", Quoted(destination), " is not empty");
  }
  Wal& wal = storage.wal();
  WalIdentity copied_wal = wal.identity();
  copied_wal.directory = Cat(destination, "/", kWalDirectory);
  const std::string data_directory = Cat(destination, "/", FileTable::kDataDirectory);
  RETURN_IF_ERROR(system.CreateDirectory(data_directory));
  RETURN_IF_ERROR(system.CreateDirectory(copied_wal.directory));

  // A page that is torn or missing in the copy was changed after the checkpoint, so the log has it.
  Copier copier(system, interrupt);
  for (const auto& file : storage.ListFiles()) {
    RETURN_IF_ERROR(copier.Copy(Cat(storage.options().directory, "/", file->name()),
                                Cat(destination, "/", file->name()),
                                uint64_t{file->page_count()} * kPageSize));
  }
  checkpoint.durable = wal.end();
  RETURN_IF_ERROR(wal.FlushTo(checkpoint.durable));
  const uint64_t segment_bytes = checkpoint.segment_bytes;
  for (uint64_t segment = checkpoint.redo / segment_bytes;
       segment * segment_bytes < checkpoint.durable; ++segment) {
    RETURN_IF_ERROR(copier.Copy(wal.identity().SegmentPath(segment),
                                copied_wal.SegmentPath(segment),
                                checkpoint.durable - segment * segment_bytes));
  }
  RETURN_IF_ERROR(system.SyncDirectory(data_directory));
  RETURN_IF_ERROR(system.SyncDirectory(copied_wal.directory));
  RETURN_IF_ERROR(checkpoint.Write(system, destination));
  return copier.bytes();
}

}  // namespace tenon
