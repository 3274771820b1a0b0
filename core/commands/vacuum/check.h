#ifndef TENON_CORE_COMMANDS_VACUUM_CHECK_H_
#define TENON_CORE_COMMANDS_VACUUM_CHECK_H_

#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/storage/storage.h"

namespace tenon {

class SessionContext;

// Verifies a data directory that no server is using: its log, the checksum of every page, its
// catalog, and every table's rows and large values. It recovers the directory first if it has to,
// and needs no plugin. Returns a line for each fault; fails if there is no such directory to check.
StatusOr<std::vector<std::string>> CheckDataDirectory(StorageOptions options);

// Verifies each index of the session's database against its table, and adds a line for each that is
// at fault or cannot be verified. Nobody else may be writing.
Status CheckIndexes(SessionContext& session, std::vector<std::string>& faults);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_VACUUM_CHECK_H_
