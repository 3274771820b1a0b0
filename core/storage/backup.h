#ifndef TENON_CORE_STORAGE_BACKUP_H_
#define TENON_CORE_STORAGE_BACKUP_H_

#include <cstdint>
#include <string>

#include "core/base/interrupt.h"
#include "core/storage/control_file.h"
#include "core/storage/storage.h"

namespace tenon {

// Copies the data files as they are, then the log from `checkpoint` to its end, then the control
// file: what a crash at that moment could have left. No other checkpoint may finish meanwhile.
// Returns the bytes copied. A copy that fails has no control file, so no server starts on it.
StatusOr<uint64_t> CopyDirectory(Storage& storage, ControlFile checkpoint,
                                 const std::string& destination, Interrupt& interrupt);

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_BACKUP_H_
