#ifndef TENON_SERVICES_SHELL_SUBCOMMAND_H_
#define TENON_SERVICES_SHELL_SUBCOMMAND_H_

#include <functional>

#include "services/shell/shell.h"

namespace tenon::shell {

// What a command such as `tenon dump` does: on a connection, or without one. At most one is set.
struct Subcommand {
  std::function<ExitCode(Remote&)> remote;
  std::function<ExitCode()> local;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_SUBCOMMAND_H_
