// The command line of `tenon import`.
#ifndef TENON_SERVICES_SHELL_IMPORT_COMMAND_H_
#define TENON_SERVICES_SHELL_IMPORT_COMMAND_H_

#include <string>

#include "services/shell/import/options.h"
#include "services/shell/shell.h"

namespace tenon::shell {

// From the flags. Fails for a bad flag, or for a path that is no regular file.
StatusOr<ImportOptions> ReadImportOptions(const std::string& path);

// Shows progress on a terminal, and then the outcome.
ExitCode RunImport(Remote& remote, const ImportOptions& options);

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_IMPORT_COMMAND_H_
