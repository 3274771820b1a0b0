#ifndef TENON_CORE_ENGINE_OPEN_DATABASE_H_
#define TENON_CORE_ENGINE_OPEN_DATABASE_H_

#include <functional>
#include <memory>

#include "core/base/timeout.h"
#include "core/engine/database.h"
#include "core/storage/storage.h"

namespace tenon {

// Database::Open, with a say in the storage options, such as which file system to use.
StatusOr<std::unique_ptr<Database>> OpenDatabase(
    const DatabaseOptions& options, const std::function<void(StorageOptions&)>& adjust_storage);

// A database whose timers go by a clock of the caller's, and fire only in `timeouts.FireDue()`.
struct ClockedDatabase {
  std::unique_ptr<Database> database;
  TimeoutManager& timeouts;
};
StatusOr<ClockedDatabase> OpenDatabase(const DatabaseOptions& options, Clock& clock);

class Registry;
const Registry& RegistryOf(Database& database);

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_OPEN_DATABASE_H_
