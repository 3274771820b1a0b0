#include "core/host/plugin_library.h"

#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/base/sized_struct.h"

namespace tenon {
namespace {

constexpr size_t kPathSpellings = 1024;

template <typename T>
bool ReadAt(std::ifstream& file, uint64_t offset, T& value) {
  file.seekg(static_cast<std::streamoff>(offset));
  return file.read(reinterpret_cast<char*>(&value), sizeof value).good();
}

// dlopen would wait for ever on a pipe, and crash on a library that is only half copied.
Status CheckFile(const std::string& path) {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  if (error == std::errc::no_such_file_or_directory) {
    return SqlError(sqlstate::kUndefinedFile, "there is no such file");
  }
  std::ifstream file;
  if (!error) file.open(path, std::ios::binary);
  if (!file.is_open()) return SqlError(sqlstate::kWrongObjectType, "it is not a readable file");
  ElfW(Ehdr) header;
  if (!ReadAt(file, 0, header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    return SqlError(sqlstate::kWrongObjectType, "it is not a shared library");
  }
  if (header.e_phentsize != sizeof(ElfW(Phdr))) return OkStatus();  // dlopen says what it is.
  for (uint64_t i = 0; i < header.e_phnum; ++i) {
    ElfW(Phdr) segment;
    if (!ReadAt(file, header.e_phoff + i * sizeof segment, segment) || segment.p_filesz > size ||
        segment.p_offset > size - segment.p_filesz) {
      return SqlError(sqlstate::kWrongObjectType, "the file is cut short");
    }
  }
  return OkStatus();
}

StatusOr<tenon_plugin> ReadPlugin(const tenon_plugin* given, std::string_view name) {
  // The version comes first: it explains any field that this server does not know.
  if (given != nullptr && given->size >= offsetof(tenon_plugin, name) &&
      given->abi_version > TENON_ABI_VERSION) {
    return SqlError(sqlstate::kFeatureNotSupported, "it needs ABI version ", given->abi_version,
                    ", and this server has version ", TENON_ABI_VERSION);
  }
  if (given == nullptr) {
    return SqlError(sqlstate::kInvalidObjectDefinition, "tenon_plugin_entry returned NULL");
  }
  ASSIGN_OR_RETURN(const tenon_plugin plugin, CopySized(given, "its descriptor"));
  if (plugin.abi_version == 0 || plugin.name == nullptr || plugin.init == nullptr) {
    return SqlError(sqlstate::kInvalidObjectDefinition,
                    "its descriptor needs `abi_version`, `name` and `init`");
  }
  if (plugin.name != name) {
    return SqlError(sqlstate::kInvalidObjectDefinition, "it calls itself ", Quoted(plugin.name),
                    ", so its file must be ", plugin.name, ".so");
  }
  return plugin;
}

}  // namespace

std::vector<std::string> NeedsOf(const tenon_plugin& plugin) {
  std::vector<std::string> names =
      absl::StrSplit(plugin.needs == nullptr ? "" : plugin.needs, ',', absl::SkipWhitespace());
  for (std::string& name : names) absl::StripAsciiWhitespace(&name);
  return names;
}

StatusOr<PluginLibrary> PluginLibrary::Open(std::string_view folder, std::string_view name,
                                            size_t attempt, const tenon_host& host) {
  const std::string path = Cat(folder, std::string(1 + attempt % kPathSpellings, '/'), name, ".so");
  RETURN_IF_ERROR(CheckFile(path));
  PluginLibrary library;
  library.handle_.reset(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
  if (library.handle_ == nullptr) {
    std::string_view reason = dlerror();
    if (reason.starts_with(path + ": ")) reason.remove_prefix(path.size() + 2);
    return SqlError(sqlstate::kWrongObjectType, reason);
  }
  const auto entry = reinterpret_cast<decltype(&tenon_plugin_entry)>(
      dlsym(library.handle_.get(), "tenon_plugin_entry"));
  if (entry == nullptr) {
    return SqlError(sqlstate::kUndefinedFunction, "it does not export tenon_plugin_entry");
  }
  ASSIGN_OR_RETURN(library.descriptor_, ReadPlugin(entry(&host), name));
  return library;
}

void PluginLibrary::Closer::operator()(void* handle) const { dlclose(handle); }

}  // namespace tenon
