#ifndef TENON_CORE_STORAGE_STORAGE_H_
#define TENON_CORE_STORAGE_STORAGE_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/file_system.h"
#include "core/base/shared_memory.h"
#include "core/base/status.h"
#include "core/storage/page.h"

namespace tenon {

class BufferPool;
class Checkpointer;
class FileTable;
class Interrupt;
class Storage;
class Wal;

struct StorageOptions {
  std::string directory;  // Created if it is missing or empty.
  FileSystem* file_system = &FileSystem::Local();
  size_t buffer_pool_bytes = size_t{128} << 20;
  // A checkpoint starts when half of this has been logged since the last, or after the timeout.
  uint64_t max_wal_bytes = uint64_t{1} << 30;
  std::chrono::milliseconds checkpoint_timeout = std::chrono::minutes(5);
  // How soon a commit that did not wait for the disk is made durable.
  std::chrono::milliseconds wal_writer_delay{200};
  uint32_t wal_segment_bytes = 16 << 20;  // A power of two, fixed when the directory is created.
  size_t max_open_files = 256;
  bool fsync = true;
  bool create_if_missing = true;
  bool background_threads = true;
  // Called when a sync has failed, after which every write fails. The default ends the process.
  std::function<void(const Status&)> on_fatal_error;
  // Receives what is worth a line in the server's log: recovery, failed background work.
  std::function<void(std::string_view)> log;
};

struct StorageStatistics {
  uint64_t pool_pages, cached_pages, dirty_pages, page_reads, page_writes, evictions;
  uint64_t wal_records, wal_page_images, wal_bytes, wal_syncs;
  uint64_t checkpoints, recovered_wal_bytes;
};

// The layer above, which keeps state in checkpoints and has log records of its own.
class LogClient {
 public:
  virtual ~LogClient() = default;
  // Its state, which must reflect each of its records that was appended before this call.
  virtual std::string SaveState() = 0;
  virtual Status RestoreState(std::string_view state) = 0;
  // A record since the checkpoint, which the state may reflect already.
  virtual Status Replay(Storage& storage, std::string_view record) = 0;
};

// A data directory: its files, buffer pool and log. Thread-safe.
class Storage {
 public:
  // Exists in every directory, for the layers above to find the rest from.
  static constexpr FileId kRootFile = 2;

  // Locks the directory and recovers it. `client` outlives the result.
  static StatusOr<std::unique_ptr<Storage>> Open(StorageOptions options, LogClient& client);
  // Writes nothing: without Close it is as if the process had been killed.
  ~Storage();
  // Takes a last checkpoint, so that the next start has nothing to replay.
  Status Close();

  // 58P01 if there is no such file.
  StatusOr<std::shared_ptr<DataFile>> OpenFile(FileId id);
  // Files come and go through Transaction, which calls these. One that is not kept is removed by
  // recovery.
  StatusOr<std::shared_ptr<DataFile>> CreateFile();
  void KeepFile(FileId id, bool keep);
  void DropFile(FileId id);

  // Writes all changed pages at full speed and recycles the log before them.
  Status Checkpoint();
  // Copies the directory, while it is in use, to one that is missing or empty. Returns its bytes.
  StatusOr<uint64_t> Backup(const std::string& destination, Interrupt& interrupt);
  // Every file, companions too.
  std::vector<std::shared_ptr<DataFile>> ListFiles();

  StorageStatistics statistics() const;
  const StorageOptions& options() const { return options_; }
  SharedMemory& shared_memory() { return shared_memory_; }
  Wal& wal() const { return *wal_; }
  BufferPool& pool() const { return *pool_; }
  FileTable& files() const { return *files_; }
  Checkpointer& checkpointer() const { return *checkpointer_; }

 private:
  explicit Storage(StorageOptions options);
  Status LockDirectory();
  Status Start(LogClient& client);

  const StorageOptions options_;
  std::unique_ptr<File> lock_file_;
  SharedMemory shared_memory_;
  std::unique_ptr<Wal> wal_;
  std::unique_ptr<FileTable> files_;
  std::unique_ptr<BufferPool> pool_;
  std::unique_ptr<Checkpointer> checkpointer_;
  uint64_t recovered_wal_bytes_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_STORAGE_H_
