// tenon top.
#ifndef TENON_SERVICES_SHELL_TOP_H_
#define TENON_SERVICES_SHELL_TOP_H_

#include <string>

#include "services/shell/remote.h"

namespace tenon::shell {

// Redraws the terminal until q or Ctrl-C: with an overview of the server, or with the busiest
// metrics whose names start with `prefix` if that is not empty.
Status RunTop(Remote& remote, const std::string& prefix);

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_TOP_H_
