#ifndef TENON_CORE_STORAGE_RECOVERY_H_
#define TENON_CORE_STORAGE_RECOVERY_H_

#include <string_view>

#include "core/storage/control_file.h"
#include "core/storage/data_file.h"
#include "core/storage/storage.h"

namespace tenon {

// Replays the log from a checkpoint. Each page's first record gives all of it, so replay never
// depends on what a crash left in the data files, and can itself be interrupted at any point.
class Recovery {
 public:
  Recovery(Storage& storage, LogClient& client) : storage_(storage), client_(client) {}

  // Returns the end of the log.
  StatusOr<Lsn> Run(const ControlFile& checkpoint);

 private:
  // These return false for a record that makes no sense.
  StatusOr<bool> Replay(std::string_view record, Lsn end);
  StatusOr<bool> ReplayPages(std::string_view record, Lsn end);
  bool ReplayFileSize(std::string_view record);
  DataFile* FindFile(FileId id);

  Storage& storage_;
  LogClient& client_;
  std::shared_ptr<DataFile> last_file_;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_RECOVERY_H_
