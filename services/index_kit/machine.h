// The engine on a simulated disk, whose power can be cut.
#ifndef TENON_SERVICES_INDEX_KIT_MACHINE_H_
#define TENON_SERVICES_INDEX_KIT_MACHINE_H_

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/base/memory_file_system.h"
#include "core/engine/database.h"
#include "core/engine/silent_client.h"

namespace tenon::kit {

// Counts the statements that have ended in the whole process, for a watchdog.
inline std::atomic<uint64_t> statements_ended = 0;

// A session for one thread. It must not outlive the power.
class KitSession final : private SilentClient {
 public:
  // Returns the first column of all results as text, with NULL as "NULL". An error has `sql` as
  // its context.
  StatusOr<std::vector<std::string>> Query(const std::string& sql);
  Status Run(const std::string& sql) { return Query(sql).status(); }

 private:
  friend class Machine;

  Status SendRows(const Batch& batch) override;

  std::unique_ptr<Session> session_;
  std::vector<std::string> values_;
};

class Machine {
 public:
  explicit Machine(std::filesystem::path plugin_dir) : plugin_dir_(std::move(plugin_dir)) {}

  // Recovers from what the disk has kept. A small buffer pool evicts pages all the time; a large
  // one writes them only at a checkpoint.
  Status PowerOn(bool small_pool);
  StatusOr<std::unique_ptr<KitSession>> Connect();

  // The disk takes `operations` - 1 more, and then nothing. Thread-safe, as is the next.
  void FailDiskAfter(int64_t operations) { disk_.FailOperation(operations, /*lasting=*/true); }
  bool disk_has_failed() const { return disk_.fault_was_hit(); }

  // Loses memory and, as `seed` decides, parts of what was not synced. No session may be left.
  void PowerOff(uint64_t seed);

 private:
  const std::filesystem::path plugin_dir_;
  MemoryFileSystem disk_;
  std::unique_ptr<Database> database_;
};

}  // namespace tenon::kit

#endif  // TENON_SERVICES_INDEX_KIT_MACHINE_H_
