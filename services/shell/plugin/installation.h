#ifndef TENON_SERVICES_SHELL_PLUGIN_INSTALLATION_H_
#define TENON_SERVICES_SHELL_PLUGIN_INSTALLATION_H_

#include <filesystem>

namespace tenon::shell {

// Where the parts of an installed Tenon are.
struct Installation {
  // The one that this program belongs to.
  static Installation Own() {
    return {std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path()};
  }

  std::filesystem::path daemon() const { return prefix / "bin/tenond"; }
  std::filesystem::path index_kit() const { return prefix / "libexec/tenon/index_kit"; }
  std::filesystem::path plugin_dir() const { return prefix / "lib/tenon"; }
  std::filesystem::path include_dir() const { return prefix / "include"; }
  std::filesystem::path export_list() const { return prefix / "share/tenon/plugin_exports.lds"; }
  std::filesystem::path template_dir() const { return prefix / "share/tenon/templates"; }

  std::filesystem::path prefix;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_PLUGIN_INSTALLATION_H_
