// Stands in for the plugin of its own name, which lies in the folder `real` beside it, and hands
// that a copy of the host's tables. The first call of each function adds its name to `called`.
#include <dlfcn.h>

#include <atomic>
#include <filesystem>
#include <fstream>

#include "tenon/abi.h"

namespace {

const tenon_host* real_host = nullptr;

std::filesystem::path OwnPath() {
  Dl_info library;
  dladdr(static_cast<const void*>(&real_host), &library);
  return library.dli_fname;
}

void NoteCall(std::atomic<bool>& is_noted, const char* line) {
  if (is_noted.exchange(true)) return;
  std::ofstream(OwnPath().parent_path() / "called", std::ios::app) << line;
}

// Makes `pointer` point at a copy of its table, the same one each time.
template <typename Table>
Table& CopyOf(const Table*& pointer) {
  static Table copy = *pointer;
  pointer = &copy;
  return copy;
}

}  // namespace

const tenon_plugin* tenon_plugin_entry(const tenon_host* host) {
  real_host = host;
  static tenon_host spied = *host;
#define HOST_FUNCTION(table, function)              \
  CopyOf(spied.table).function = [](auto... args) { \
    static std::atomic<bool> is_noted;              \
    NoteCall(is_noted, #table "." #function "\n");  \
    return real_host->table->function(args...);     \
  };
#include "tests/abi/host_functions.inc"

  const std::filesystem::path own = OwnPath();
  void* real = dlopen((own.parent_path() / "real" / own.filename()).c_str(), RTLD_NOW);
  if (real == nullptr) return nullptr;
  return reinterpret_cast<decltype(&tenon_plugin_entry)>(dlsym(real, "tenon_plugin_entry"))(&spied);
}
