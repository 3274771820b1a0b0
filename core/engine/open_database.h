#ifndef TENON_CORE_ENGINE_OPEN_DATABASE_H_
#define TENON_CORE_ENGINE_OPEN_DATABASE_H_

#include <functional>
#include <memory>

#include "core/engine/database.h"
#include "core/storage/storage.h"

namespace tenon {

// Database::Open, with a say in the storage options, such as which file system to use.
StatusOr<std::unique_ptr<Database>> OpenDatabase(
    const DatabaseOptions& options, const std::function<void(StorageOptions&)>& adjust_storage);

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_OPEN_DATABASE_H_
