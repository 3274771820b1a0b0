#ifndef TENON_CORE_BASE_MEMORY_FILE_SYSTEM_H_
#define TENON_CORE_BASE_MEMORY_FILE_SYSTEM_H_

#include <cstdint>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <string>

#include "absl/synchronization/mutex.h"
#include "core/base/file_system.h"

namespace tenon {

// Files in memory that know what has been synced, for tests of power loss and failing disks.
class MemoryFileSystem : public FileSystem {
 public:
  MemoryFileSystem();
  ~MemoryFileSystem() override;

  // Keeps what was synced. Of the rest, each sector and each directory change survives or not, as
  // `seed` decides. Clears the faults below. No file may be open.
  void LosePower(uint64_t seed);
  // Fails the `n`th operation from now, counting from 1, and if `lasting` all after it too.
  void FailOperation(int64_t n, bool lasting);
  bool fault_was_hit() const;
  // Lets files grow by `bytes` more in all; beyond that the disk is full. Negative is no limit.
  void LimitFreeSpace(int64_t bytes);
  // Makes syncs do nothing: of the file or directory `path`, or, if it ends in '*', of all that
  // start with the rest.
  void IgnoreSyncsOf(std::string path);
  // While set, syncs of files wait.
  void HoldSyncs(bool hold);
  // Opening a file or syncing a directory needs a descriptor, of which there are `count`.
  void LimitDescriptors(int count);
  int open_file_count() const;

  StatusOr<std::unique_ptr<File>> Open(const std::string& path, OpenMode mode) override;
  Status Remove(const std::string& path) override;
  Status Rename(const std::string& from, const std::string& to) override;
  Status CreateDirectory(const std::string& path) override;
  StatusOr<std::vector<std::string>> List(const std::string& directory) override;
  Status SyncDirectory(const std::string& directory) override;

 private:
  struct Node;
  class OpenFile;
  // One unsynced change of a directory: `removed` goes and `added` names `node`, atomically.
  struct NameChange {
    std::string removed;
    std::string added;
    std::shared_ptr<Node> node;
  };
  using Names = std::map<std::string, std::shared_ptr<Node>>;

  static void Apply(const NameChange& change, Names& names);
  void ChangeNames(NameChange change);
  Status CountOperation(const std::string& path);
  Status CheckDescriptorIsFree(const std::string& path) const;
  void Deallocate(const std::string& path);
  Status Allocate(Node& node, uint64_t end, const std::string& path);
  bool IgnoresSyncOf(const std::string& path) const;

  mutable absl::Mutex mutex_;  // Guards everything, nodes too.
  Names names_;
  Names durable_names_;
  std::vector<NameChange> unsynced_changes_;
  std::set<std::string> directories_;
  int64_t operations_until_fault_ = 0;
  bool fault_lasts_ = false;
  bool fault_was_hit_ = false;
  int64_t free_bytes_ = -1;
  std::string ignored_syncs_;
  bool syncs_may_run_ = true;
  int open_files_ = 0;
  int max_open_files_ = INT32_MAX;
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_MEMORY_FILE_SYSTEM_H_
