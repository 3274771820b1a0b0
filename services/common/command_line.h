#ifndef TENON_SERVICES_COMMON_COMMAND_LINE_H_
#define TENON_SERVICES_COMMON_COMMAND_LINE_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/status.h"

namespace tenon {

struct CommandLine {
  bool wants_help = false;
  std::vector<std::string> operands;
  // Each flag's name and value, in order. A flag itself keeps only its last value.
  std::vector<std::pair<std::string, std::string>> flags;
};

// Sets the program's Abseil flags. Unlike Abseil's own parser it leaves the exit to the caller,
// so that bad usage, a failure and --help can each have their exit code.
StatusOr<CommandLine> ParseCommandLine(int argc, char** argv);

// `usage`, and then each flag with its help and default.
std::string HelpText(std::string_view usage);

}  // namespace tenon

#endif  // TENON_SERVICES_COMMON_COMMAND_LINE_H_
