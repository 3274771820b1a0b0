#ifndef TENON_SERVICES_SHELL_PLUGIN_TEST_RUNNER_H_
#define TENON_SERVICES_SHELL_PLUGIN_TEST_RUNNER_H_

#include <filesystem>
#include <vector>

#include "core/base/status.h"
#include "services/shell/plugin/installation.h"

namespace tenon::shell {

// Runs each .test file on a throwaway server of its own, and each .index file in the index test
// kit. Both get the installed plugins and `libraries`, which replace those of the same name.
// Prints what happens, and returns whether all passed.
StatusOr<bool> RunPluginTests(const Installation& installation,
                              const std::vector<std::filesystem::path>& libraries,
                              const std::vector<std::filesystem::path>& files);

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_PLUGIN_TEST_RUNNER_H_
