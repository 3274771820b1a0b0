#ifndef TENON_CORE_STORAGE_CONTROL_FILE_H_
#define TENON_CORE_STORAGE_CONTROL_FILE_H_

#include <cstdint>
#include <string>

#include "core/base/file_system.h"
#include "core/storage/page.h"

namespace tenon {

// Rises with any change to what a data directory holds that older servers could not read.
inline constexpr uint32_t kFormatVersion = 1;

// The last completed checkpoint: where recovery starts, and from what. Replaced atomically.
struct ControlFile {
  static constexpr char kName[] = "control";

  // Fails with 58P01 if there is none, 55000 for another format version, XX001 if it is damaged.
  static StatusOr<ControlFile> Read(FileSystem& system, const std::string& directory);
  Status Write(FileSystem& system, const std::string& directory) const;
  // Sets space aside for the next Write, as far as there is any: it is a checkpoint that frees the
  // log's space on a full disk.
  void ReserveNext(FileSystem& system, const std::string& directory) const;

  uint32_t segment_bytes = 0;
  uint64_t salt = 0;
  Lsn redo = 0;
  Lsn durable = 0;  // The log is known to reach this far.
  std::string file_table;
  std::string client_state;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_CONTROL_FILE_H_
