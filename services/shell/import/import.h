// `tenon import`: loads a file into a table, wholly or not at all.
#ifndef TENON_SERVICES_SHELL_IMPORT_IMPORT_H_
#define TENON_SERVICES_SHELL_IMPORT_IMPORT_H_

#include <functional>
#include <istream>
#include <string>

#include "services/shell/import/options.h"
#include "services/shell/remote.h"

namespace tenon::shell {

// 22023 for a flag's value that means nothing.
Status CheckImportOptions(const ImportOptions& options);

// Told what share of the work is done, from 0 to 1.
using ImportProgress = std::function<void(double)>;

// Gives a line that says what was done. `file` is read several times, so it must be seekable.
StatusOr<std::string> Import(Remote& remote, std::istream& file, ImportOptions options,
                             const ImportProgress& progress);

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_IMPORT_IMPORT_H_
