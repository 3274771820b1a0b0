#include "core/base/file_system.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

namespace tenon {
namespace {

Status ErrnoError(std::string_view action, const std::string& path) {
  const int code = errno;
  const char* state = sqlstate::kIoError;
  if (code == ENOSPC || code == EDQUOT) state = sqlstate::kDiskFull;
  if (code == EMFILE || code == ENFILE) state = sqlstate::kInsufficientResources;
  if (code == ENOENT) state = sqlstate::kUndefinedFile;
  return SqlError(state, "could not ", action, " ", Quoted(path), ": ",
                  std::generic_category().message(code));
}

template <typename Call>
auto Retrying(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

class LocalFile : public File {
 public:
  LocalFile(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}
  ~LocalFile() override { close(descriptor_); }

  StatusOr<size_t> Read(uint64_t offset, std::span<char> into) override {
    size_t done = 0;
    while (done < into.size()) {
      const ssize_t count = Retrying([&] {
        return pread(descriptor_, &into[done], into.size() - done,
                     static_cast<off_t>(offset + done));
      });
      if (count < 0) return ErrnoError("read file", path_);
      if (count == 0) break;
      done += count;
    }
    return done;
  }

  StatusOr<size_t> ReadScattered(uint64_t offset, std::span<const std::span<char>> into) override {
    constexpr size_t kMaxParts = 64;
    if (into.size() > kMaxParts) return File::ReadScattered(offset, into);
    iovec parts[kMaxParts];
    size_t total = 0;
    for (size_t i = 0; i < into.size(); ++i) {
      parts[i] = {into[i].data(), into[i].size()};
      total += into[i].size();
    }
    const ssize_t count =
        preadv(descriptor_, parts, static_cast<int>(into.size()), static_cast<off_t>(offset));
    // Anything short of success is rare, and Read knows what it means.
    return static_cast<size_t>(count) == total ? total : File::ReadScattered(offset, into);
  }

  Status Write(uint64_t offset, std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = Retrying([&] {
        return pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      });
      if (count < 0) return ErrnoError("write to file", path_);
      bytes.remove_prefix(count);
      offset += count;
    }
    return OkStatus();
  }

  Status Reserve(uint64_t offset, uint64_t size) override {
    const int result = Retrying([&] {
      return fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                       static_cast<off_t>(size));
    });
    // Where space cannot be set aside, a full disk shows when the bytes are written.
    return result == 0 || errno == EOPNOTSUPP ? OkStatus() : ErrnoError("extend file", path_);
  }

  Status Truncate(uint64_t size) override {
    const int result = Retrying([&] { return ftruncate(descriptor_, static_cast<off_t>(size)); });
    return result == 0 ? OkStatus() : ErrnoError("truncate file", path_);
  }

  StatusOr<uint64_t> Size() override {
    struct stat facts {};
    if (fstat(descriptor_, &facts) != 0) return ErrnoError("stat file", path_);
    return facts.st_size;
  }

  Status Sync() override {
    const int result = Retrying([&] { return fdatasync(descriptor_); });
    return result == 0 ? OkStatus() : ErrnoError("sync file", path_);
  }

  void StartWriteback() override { sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

  StatusOr<bool> TryLock() override {
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
    if (errno == EWOULDBLOCK) return false;
    return ErrnoError("lock file", path_);
  }

 private:
  const int descriptor_;
  const std::string path_;
};

class LocalFileSystem : public FileSystem {
 public:
  StatusOr<std::unique_ptr<File>> Open(const std::string& path, OpenMode mode) override {
    const int flags = O_RDWR | O_CLOEXEC | (mode == OpenMode::kCreate ? O_CREAT : 0);
    const int descriptor = Retrying([&] { return open(path.c_str(), flags, S_IRUSR | S_IWUSR); });
    if (descriptor < 0) return ErrnoError("open file", path);
    return std::make_unique<LocalFile>(descriptor, path);
  }

  Status Remove(const std::string& path) override {
    return unlink(path.c_str()) == 0 ? OkStatus() : ErrnoError("remove file", path);
  }

  Status Rename(const std::string& from, const std::string& to) override {
    return std::rename(from.c_str(), to.c_str()) == 0 ? OkStatus()
                                                      : ErrnoError("rename file", from);
  }

  Status CreateDirectory(const std::string& path) override {
    for (size_t end = 0; end != std::string::npos;) {
      end = path.find('/', end + 1);
      const std::string prefix = path.substr(0, end);
      if (mkdir(prefix.c_str(), S_IRWXU) == 0) {
        RETURN_IF_ERROR(SyncDirectory(prefix + "/.."));
      } else if (errno != EEXIST) {
        return ErrnoError("create directory", prefix);
      }
    }
    return OkStatus();
  }

  StatusOr<std::vector<std::string>> List(const std::string& directory) override {
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(directory.c_str()), closedir);
    if (stream == nullptr) return ErrnoError("open directory", directory);
    std::vector<std::string> names;
    errno = 0;
    while (const dirent* entry = readdir(stream.get())) {
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
      errno = 0;
    }
    if (errno != 0) return ErrnoError("read directory", directory);
    return names;
  }

  Status SyncDirectory(const std::string& directory) override {
    const int descriptor = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return ErrnoError("open directory", directory);
    const int result = Retrying([&] { return fsync(descriptor); });
    Status status = result == 0 ? OkStatus() : ErrnoError("sync directory", directory);
    close(descriptor);
    return status;
  }
};

}  // namespace

StatusOr<size_t> File::ReadScattered(uint64_t offset, std::span<const std::span<char>> into) {
  size_t done = 0;
  for (const std::span<char> part : into) {
    ASSIGN_OR_RETURN(const size_t size, Read(offset + done, part));
    done += size;
    if (size < part.size()) break;
  }
  return done;
}

FileSystem& FileSystem::Local() {
  static auto* const local = new LocalFileSystem;
  return *local;
}

StatusOr<std::string> FileSystem::ReadAll(const std::string& path) {
  ASSIGN_OR_RETURN(const std::unique_ptr<File> file, Open(path, OpenMode::kExisting));
  ASSIGN_OR_RETURN(const uint64_t size, file->Size());
  std::string contents(size, '\0');
  ASSIGN_OR_RETURN(const size_t read, file->Read(0, contents));
  contents.resize(read);
  return contents;
}

Status FileSystem::Replace(const std::string& directory, std::string_view name,
                           std::string_view contents) {
  const std::string path = Cat(directory, "/", name);
  const std::string draft = path + ".new";
  ASSIGN_OR_RETURN(const std::unique_ptr<File> file, Open(draft, OpenMode::kCreate));
  // In this order, so as to use the space that an existing draft has.
  RETURN_IF_ERROR(file->Write(0, contents));
  RETURN_IF_ERROR(file->Truncate(contents.size()));
  RETURN_IF_ERROR(file->Sync());
  RETURN_IF_ERROR(Rename(draft, path));
  return SyncDirectory(directory);
}

}  // namespace tenon
