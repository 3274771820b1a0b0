// What the shell asks the catalog.
#ifndef TENON_SERVICES_SHELL_DESCRIBE_H_
#define TENON_SERVICES_SHELL_DESCRIBE_H_

#include <string>
#include <vector>

#include "services/shell/remote.h"

namespace tenon::shell {

// Runs \d and its kin; `command` comes without the backslash. False if it is none of them.
StatusOr<bool> Describe(Remote& remote, const std::string& command, const std::string& name,
                        Receiver& receiver);

// Keywords, and outside a transaction the names of tables and columns.
std::vector<std::string> CompletionWords(Remote& remote);

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_DESCRIBE_H_
