#include "core/storage/storage.h"

#include <algorithm>
#include <bit>
#include <random>
#include <utility>

#include "core/storage/buffer_pool.h"
#include "core/storage/checkpointer.h"
#include "core/storage/control_file.h"
#include "core/storage/encoding.h"
#include "core/storage/file_table.h"
#include "core/storage/recovery.h"
#include "core/storage/wal.h"

namespace tenon {
namespace {

constexpr char kLockFile[] = "lock";

// Refuses a directory without a control file if it holds anything that could be somebody's data.
Status CheckUnused(FileSystem& system, const std::string& directory) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, system.List(directory));
  for (const std::string& name : names) {
    if (name == ControlFile::kName) return OkStatus();
  }
  for (const std::string& name : names) {
    if (name == kLockFile || name == "lost+found" || name == Cat(ControlFile::kName, ".new"))
      continue;
    return SqlError(sqlstate::kObjectNotInPrerequisiteState, "directory ", Quoted(directory),
                    " is not empty, and is not a data directory: it has no file ",
                    Quoted(ControlFile::kName));
  }
  return OkStatus();
}

StatusOr<ControlFile> CreateControlFile(const StorageOptions& options) {
  TENON_CHECK(std::has_single_bit(options.wal_segment_bytes) &&
              options.wal_segment_bytes >= kMinSegmentBytes);
  std::random_device random;
  ControlFile control{.segment_bytes = options.wal_segment_bytes,
                      .salt = uint64_t{random()} << 32 | random(),
                      .redo = options.wal_segment_bytes,
                      .durable = options.wal_segment_bytes};
  // The next id, then the root file: kept, and empty like its companion.
  for (const FileId number : {Storage::kRootFile + 2, Storage::kRootFile, 1U, 0U, 0U}) {
    PutNumber(control.file_table, number);
  }
  RETURN_IF_ERROR(control.Write(*options.file_system, options.directory));
  return control;
}

}  // namespace

Storage::Storage(StorageOptions options) : options_(std::move(options)) {}

Storage::~Storage() = default;

StatusOr<std::unique_ptr<Storage>> Storage::Open(StorageOptions options, LogClient& client) {
  std::unique_ptr<Storage> storage(new Storage(std::move(options)));
  RETURN_IF_ERROR(storage->LockDirectory());
  RETURN_IF_ERROR(storage->Start(client));
  return storage;
}

Status Storage::LockDirectory() {
  FileSystem& system = *options_.file_system;
  if (options_.create_if_missing) RETURN_IF_ERROR(system.CreateDirectory(options_.directory));
  RETURN_IF_ERROR(CheckUnused(system, options_.directory));
  ASSIGN_OR_RETURN(lock_file_,
                   system.Open(Cat(options_.directory, "/", kLockFile), OpenMode::kCreate));
  ASSIGN_OR_RETURN(const bool locked, lock_file_->TryLock());
  if (locked) return OkStatus();
  return SqlError(sqlstate::kObjectInUse, "data directory ", Quoted(options_.directory),
                  " is in use by another server");
}

Status Storage::Start(LogClient& client) {
  FileSystem& system = *options_.file_system;
  StatusOr<ControlFile> control = ControlFile::Read(system, options_.directory);
  if (options_.create_if_missing && HasSqlState(control.status(), sqlstate::kUndefinedFile)) {
    control = CreateControlFile(options_);
  }
  RETURN_IF_ERROR(control.status());
  // A killed server may have renamed the control file into place without syncing that.
  RETURN_IF_ERROR(system.SyncDirectory(options_.directory));
  for (const char* name : {kWalDirectory, FileTable::kDataDirectory, FileTable::kTempDirectory}) {
    RETURN_IF_ERROR(system.CreateDirectory(Cat(options_.directory, "/", name)));
  }

  ASSIGN_OR_RETURN(const std::span<char> wal_buffer,
                   shared_memory_.Attach("log buffer", Wal::kBufferBytes));
  wal_ = std::make_unique<Wal>(options_,
                               WalIdentity{Cat(options_.directory, "/", kWalDirectory),
                                           control->segment_bytes, control->salt},
                               wal_buffer);
  files_ = std::make_unique<FileTable>(*this);
  ASSIGN_OR_RETURN(pool_, BufferPool::Create(*this));

  ASSIGN_OR_RETURN(const Lsn end, Recovery(*this, client).Run(*control));
  wal_->Resume(control->redo, end);
  recovered_wal_bytes_ = end - control->redo;
  if (recovered_wal_bytes_ > 0 && options_.log) {
    options_.log(
        Cat("recovered from a crash by replaying ", recovered_wal_bytes_, " bytes of log"));
  }
  control->ReserveNext(system, options_.directory);
  checkpointer_ = std::make_unique<Checkpointer>(*this, client, *std::move(control));
  if (options_.background_threads) checkpointer_->StartThreads();
  return OkStatus();
}

Status Storage::Close() {
  checkpointer_->Stop();
  return Checkpoint();
}

StatusOr<std::shared_ptr<DataFile>> Storage::OpenFile(FileId id) {
  if (std::shared_ptr<DataFile> file = files_->Find(id)) return file;
  return SqlError(sqlstate::kUndefinedFile, "data file ", id, " does not exist");
}

StatusOr<std::shared_ptr<DataFile>> Storage::CreateFile() { return files_->Create(); }
void Storage::KeepFile(FileId id, bool keep) { files_->Keep(id, keep); }
void Storage::DropFile(FileId id) { files_->Drop(id); }
std::vector<std::shared_ptr<DataFile>> Storage::ListFiles() { return files_->List(); }
Status Storage::Checkpoint() { return checkpointer_->CheckpointNow(); }

StatusOr<uint64_t> Storage::Backup(const std::string& destination, Interrupt& interrupt) {
  return checkpointer_->Backup(destination, interrupt);
}

StorageStatistics Storage::statistics() const {
  StorageStatistics statistics{};
  pool_->AddStatistics(statistics);
  wal_->AddStatistics(statistics);
  statistics.checkpoints = checkpointer_->count();
  statistics.recovered_wal_bytes = recovered_wal_bytes_;
  return statistics;
}

}  // namespace tenon
