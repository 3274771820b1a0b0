#ifndef TENON_SERVICES_COMMON_SCRATCH_FOLDER_H_
#define TENON_SERVICES_COMMON_SCRATCH_FOLDER_H_

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>
#include <utility>

#include "core/base/status.h"

namespace tenon {

// A new folder that only this user can enter, removed with all that is in it on destruction.
class ScratchFolder {
 public:
  // Below $TMPDIR, or /tmp.
  static StatusOr<ScratchFolder> Make() {
    const char* parent = std::getenv("TMPDIR");
    std::string path = Cat(parent != nullptr && *parent != '\0' ? parent : "/tmp", "/tenon-XXXXXX");
    if (mkdtemp(path.data()) == nullptr)
      return SqlError(sqlstate::kIoError, "cannot make ", Quoted(path), ": ", std::strerror(errno));
    return ScratchFolder(path);
  }

  ScratchFolder(ScratchFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~ScratchFolder() {
    std::error_code ignored;
    if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  explicit ScratchFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

}  // namespace tenon

#endif  // TENON_SERVICES_COMMON_SCRATCH_FOLDER_H_
