#include "core/host/plugin_state.h"

#include <algorithm>
#include <mutex>

#include "absl/strings/ascii.h"
#include "core/base/utf8.h"
#include "core/catalog/object.h"
#include "core/storage/checksum.h"
#include "core/storage/storage.h"

namespace tenon {
namespace {

constexpr size_t kMaxStateBytes = size_t{1} << 30;

std::string FolderOf(const StorageOptions& storage) { return Cat(storage.directory, "/plugins"); }

StatusOr<std::string> PathOf(const StorageOptions& storage, std::string_view name) {
  const auto is_allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  if (name.empty() || name.size() > kMaxNameBytes ||
      !std::all_of(name.begin(), name.end(), is_allowed)) {
    return SqlError(sqlstate::kInvalidName,
                    "invalid name for saved state: ", Quoted(Excerpt(name, kMaxNameBytes)));
  }
  return Cat(FolderOf(storage), '/', name);
}

bool IsMissing(const Status& status) {
  return !status.ok() && ReportOf(status).sqlstate == sqlstate::kUndefinedFile;
}

}  // namespace

Status SavePluginState(const StorageOptions& storage, std::string_view name,
                       std::string_view contents) {
  RETURN_IF_ERROR(PathOf(storage, name).status());
  if (contents.size() > kMaxStateBytes) {
    return SqlError(sqlstate::kProgramLimitExceeded, "saved state is limited to ", kMaxStateBytes,
                    " bytes");
  }
  std::string sealed(contents);
  AppendChecksum(sealed);
  // Two writers of one name would share a draft.
  static std::mutex writing;
  const std::lock_guard lock(writing);
  FileSystem& system = *storage.file_system;
  RETURN_IF_ERROR(system.CreateDirectory(FolderOf(storage)));
  RETURN_IF_ERROR(system.SyncDirectory(storage.directory));
  return system.Replace(FolderOf(storage), name, sealed);
}

StatusOr<std::optional<std::string>> LoadPluginState(const StorageOptions& storage,
                                                     std::string_view name) {
  ASSIGN_OR_RETURN(const std::string path, PathOf(storage, name));
  StatusOr<std::string> contents = storage.file_system->ReadAll(path);
  if (IsMissing(contents.status())) return std::nullopt;
  RETURN_IF_ERROR(contents.status());
  if (!StripChecksum(*contents))
    return SqlError(sqlstate::kDataCorrupted, "file ", Quoted(path), " is damaged");
  return *std::move(contents);
}

Status RemovePluginState(const StorageOptions& storage, std::string_view name) {
  ASSIGN_OR_RETURN(const std::string path, PathOf(storage, name));
  const Status removed = storage.file_system->Remove(path);
  if (IsMissing(removed)) return OkStatus();
  RETURN_IF_ERROR(removed);
  return storage.file_system->SyncDirectory(FolderOf(storage));
}

}  // namespace tenon
