// A folder with a plugin's sources: making one, and building it.
#ifndef TENON_SERVICES_SHELL_PLUGIN_PROJECT_H_
#define TENON_SERVICES_SHELL_PLUGIN_PROJECT_H_

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "services/shell/plugin/installation.h"

namespace tenon::shell {

// What the current folder holds, with what its optional plugin.conf says.
struct Project {
  static StatusOr<Project> Read();

  std::string name;
  std::vector<std::filesystem::path> sources;
  std::vector<std::filesystem::path> tests;
  std::vector<std::string> compile_flags;
  std::vector<std::string> link_flags;
};

// Writes the new folder `name` from the template for `language`, "c" or "c++".
Status CreateProject(const Installation& installation, const std::string& name,
                     const std::string& language);

// Compiles and links it in build/, and returns the library's path. The compiler prints its own
// messages. Heeds CC, CXX, CPPFLAGS, CFLAGS, CXXFLAGS and LDFLAGS.
StatusOr<std::filesystem::path> BuildProject(const Installation& installation,
                                             const Project& project);

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_PLUGIN_PROJECT_H_
