// The one interface that all file I/O passes, so that tests can make it fail.
#ifndef TENON_CORE_BASE_FILE_SYSTEM_H_
#define TENON_CORE_BASE_FILE_SYSTEM_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace tenon {

// An open file. Thread-safe. A full disk is 53100; any other failure is 58030.
class File {
 public:
  virtual ~File() = default;

  // Returns the bytes read, which are fewer than asked for only at the end of the file.
  virtual StatusOr<size_t> Read(uint64_t offset, std::span<char> into) = 0;
  // As Read, into one buffer after another.
  virtual StatusOr<size_t> ReadScattered(uint64_t offset, std::span<const std::span<char>> into);
  virtual Status Write(uint64_t offset, std::string_view bytes) = 0;
  // Sets disk space aside, so that writing the range cannot find the disk full. Keeps the size.
  virtual Status Reserve(uint64_t offset, uint64_t size) = 0;
  virtual Status Truncate(uint64_t size) = 0;
  virtual StatusOr<uint64_t> Size() = 0;
  // Makes contents and size durable. The name is durable once its directory is synced.
  virtual Status Sync() = 0;
  // Begins writing changed bytes to disk, so that a later Sync has less to do.
  virtual void StartWriteback() {}
  // Holds an exclusive lock until the file is closed. False if somebody else has it.
  virtual StatusOr<bool> TryLock() = 0;
};

enum class OpenMode { kExisting, kCreate /* if it is missing */ };

// Thread-safe. A missing file or directory is 58P01. With no descriptor to spare a call fails with
// 53000, having opened and synced nothing.
class FileSystem {
 public:
  // The machine's own.
  static FileSystem& Local();

  virtual ~FileSystem() = default;

  virtual StatusOr<std::unique_ptr<File>> Open(const std::string& path, OpenMode mode) = 0;
  virtual Status Remove(const std::string& path) = 0;
  // Replaces `to` atomically.
  virtual Status Rename(const std::string& from, const std::string& to) = 0;
  // Creates missing parents too. An existing directory is no error.
  virtual Status CreateDirectory(const std::string& path) = 0;
  virtual StatusOr<std::vector<std::string>> List(const std::string& directory) = 0;
  virtual Status SyncDirectory(const std::string& directory) = 0;

  StatusOr<std::string> ReadAll(const std::string& path);
  // Durably gives a file new contents. A crash leaves the old ones or the new. They are first
  // written to NAME.new.
  Status Replace(const std::string& directory, std::string_view name, std::string_view contents);
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_FILE_SYSTEM_H_
