#ifndef TENON_CORE_STORAGE_FILE_TABLE_H_
#define TENON_CORE_STORAGE_FILE_TABLE_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "core/base/file_system.h"
#include "core/storage/data_file.h"

namespace tenon {

// Which data files exist and how long they are, and a bounded set of descriptors for them. The
// checkpoint and the log record this, so the directory's listing never decides. Thread-safe.
class FileTable {
 public:
  static constexpr char kDataDirectory[] = "data";
  static constexpr char kTempDirectory[] = "tmp";

  explicit FileTable(Storage& storage) : storage_(storage) {}

  std::shared_ptr<DataFile> Find(FileId id) const;
  std::vector<std::shared_ptr<DataFile>> List() const;
  // Logged. Returns the first of a pair.
  StatusOr<std::shared_ptr<DataFile>> Create();
  // Adds a pair, not yet kept, unless it is there.
  std::shared_ptr<DataFile> Add(FileId id);
  void Keep(FileId id, bool keep);
  void Drop(FileId id);
  void DropAll(std::span<const FileId> ids);

  std::shared_ptr<DataFile> CreateTemporary();
  // Closes and unlinks. A failure leaves an orphan for the next start.
  void Unlink(DataFile& file);

  StatusOr<std::shared_ptr<File>> Descriptor(DataFile& file, OpenMode mode);
  // A failure is fatal.
  Status Sync(DataFile& file);
  Status SyncAll();
  Status SyncDirectory();

  // Reflects every file record appended before the call.
  std::string Save() const;
  bool Restore(std::string_view saved);
  // After recovery: drops the files that no commit kept, and unlinks all that the table lacks.
  Status RemoveOrphans();

 private:
  std::string PathOf(const DataFile& file) const;
  void CloseOneDescriptor() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Storage& storage_;
  mutable absl::Mutex mutex_;
  absl::flat_hash_map<FileId, std::shared_ptr<DataFile>> files_ ABSL_GUARDED_BY(mutex_);
  FileId next_id_ ABSL_GUARDED_BY(mutex_) = 2;
  FileId next_temporary_id_ ABSL_GUARDED_BY(mutex_) = 1;
  std::vector<DataFile*> open_ ABSL_GUARDED_BY(mutex_);
  size_t clock_hand_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_FILE_TABLE_H_
