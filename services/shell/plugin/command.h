// `tenon plugin ...`
#ifndef TENON_SERVICES_SHELL_PLUGIN_COMMAND_H_
#define TENON_SERVICES_SHELL_PLUGIN_COMMAND_H_

#include <string>
#include <vector>

#include "services/shell/subcommand.h"

namespace tenon::shell {

// `words` are those after "plugin". An error is bad usage.
StatusOr<Subcommand> ReadPluginCommand(const std::vector<std::string>& words, OutputFormat format);

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_PLUGIN_COMMAND_H_
