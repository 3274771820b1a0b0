#ifndef TENON_CORE_STORAGE_CHECKPOINTER_H_
#define TENON_CORE_STORAGE_CHECKPOINTER_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "core/base/interrupt.h"
#include "core/storage/control_file.h"
#include "core/storage/storage.h"

namespace tenon {

// Takes checkpoints and backups, and runs the threads that write the log and the pool in the
// background. Thread-safe.
class Checkpointer {
 public:
  Checkpointer(Storage& storage, LogClient& client, ControlFile control);
  ~Checkpointer() { Stop(); }

  void StartThreads();
  void Stop();

  // At full speed, which a checkpoint that is under way picks up too.
  Status CheckpointNow();
  StatusOr<uint64_t> Backup(const std::string& destination, Interrupt& interrupt);

  bool backup_running() const { return backup_running_; }
  uint64_t count() const { return count_; }

 private:
  Status Checkpoint(bool spread) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Status Pace(double done, std::chrono::steady_clock::time_point start);
  bool LogCallsForCheckpoint() const;
  void RunCheckpoints();
  void RunWriter();
  void Report(std::string_view what, const Status& status) const;

  Storage& storage_;
  LogClient& client_;
  absl::Mutex mutex_;  // Held throughout a checkpoint or a backup.
  ControlFile control_ ABSL_GUARDED_BY(mutex_);
  std::atomic<Lsn> completed_redo_;
  std::atomic<int> hurrying_ = 0;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> backup_running_ = false;
  std::atomic<uint64_t> count_ = 0;
  Interrupt wakeup_;
  std::thread checkpoint_thread_;
  std::thread writer_thread_;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_CHECKPOINTER_H_
