#include "core/storage/checkpointer.h"

#include <algorithm>
#include <utility>

#include "core/storage/backup.h"
#include "core/storage/buffer_pool.h"
#include "core/storage/file_table.h"
#include "core/storage/wal.h"

namespace tenon {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPause{20};
constexpr std::chrono::seconds kRetryDelay{5};
// A spread checkpoint aims to finish within this part of the time, or log, until the next.
constexpr double kSpread = 0.7;

}  // namespace

Checkpointer::Checkpointer(Storage& storage, LogClient& client, ControlFile control)
    : storage_(storage),
      client_(client),
      control_(std::move(control)),
      completed_redo_(storage.wal().redo()) {}

void Checkpointer::StartThreads() {
  checkpoint_thread_ = std::thread([this] { RunCheckpoints(); });
  writer_thread_ = std::thread([this] { RunWriter(); });
}

void Checkpointer::Stop() {
  stopping_ = true;
  wakeup_.Raise(SqlError(sqlstate::kAdminShutdown, "the server is stopping"));
  storage_.wal().writer_wakeup().Wake();
  if (checkpoint_thread_.joinable()) checkpoint_thread_.join();
  if (writer_thread_.joinable()) writer_thread_.join();
}

Status Checkpointer::CheckpointNow() {
  ++hurrying_;
  absl::MutexLock lock(&mutex_);
  --hurrying_;
  return Checkpoint(/*spread=*/false);
}

Status Checkpointer::Checkpoint(bool spread) {
  Wal& wal = storage_.wal();
  FileTable& files = storage_.files();
  RETURN_IF_ERROR(wal.health());
  if (wal.end() == control_.redo) return OkStatus();

  ControlFile next{.segment_bytes = control_.segment_bytes, .salt = control_.salt};
  next.redo = wal.BeginCheckpoint();
  // Both may reflect records after `redo`, so the log must be durable as far as it has come then.
  next.client_state = client_.SaveState();
  next.file_table = files.Save();
  RETURN_IF_ERROR(wal.FlushTo(wal.end()));

  const auto start = steady_clock::now();
  RETURN_IF_ERROR(storage_.pool().WriteDirtyPages(
      [&](double done) { return spread ? Pace(done, start) : OkStatus(); }));
  RETURN_IF_ERROR(files.SyncAll());
  RETURN_IF_ERROR(files.SyncDirectory());
  RETURN_IF_ERROR(wal.health());

  next.durable = wal.durable();
  const StorageOptions& options = storage_.options();
  // Recovery can start from either control file, but a disk that fails is not to be trusted.
  const Status written = next.Write(*options.file_system, options.directory);
  RETURN_IF_ERROR(HasSqlState(written, sqlstate::kDiskFull) ? written : wal.CheckSync(written));
  control_ = std::move(next);
  control_.ReserveNext(*options.file_system, options.directory);
  completed_redo_ = control_.redo;
  ++count_;
  return wal.Recycle(control_.redo);
}

Status Checkpointer::Pace(double done, steady_clock::time_point start) {
  const StorageOptions& options = storage_.options();
  const Wal& wal = storage_.wal();
  const double time_used =
      std::chrono::duration<double>(steady_clock::now() - start) / options.checkpoint_timeout;
  const double log_used = 2.0 * static_cast<double>(wal.end() - wal.redo()) /
                          static_cast<double>(options.max_wal_bytes);
  const bool ahead = done * kSpread > std::max(time_used, log_used);
  return ahead && hurrying_ == 0 && !wal.lacks_room() ? wakeup_.Sleep(kPause) : wakeup_.Check();
}

void Checkpointer::Report(std::string_view what, const Status& status) const {
  const auto& log = storage_.options().log;
  if (log && !stopping_) log(Cat(what, " failed: ", ReportOf(status).message));
}

bool Checkpointer::LogCallsForCheckpoint() const {
  const Wal& wal = storage_.wal();
  const uint64_t segment_bytes = wal.identity().segment_bytes;
  const Lsn redo = completed_redo_;
  const Lsn end = wal.end();
  const bool would_free_a_segment = end / segment_bytes > redo / segment_bytes;
  return end - redo >= storage_.options().max_wal_bytes / 2 ||
         (wal.lacks_room() && would_free_a_segment);
}

void Checkpointer::RunCheckpoints() {
  const StorageOptions& options = storage_.options();
  auto due = steady_clock::now() + options.checkpoint_timeout;
  while (!stopping_) {
    const auto now = steady_clock::now();
    if (now < due && !LogCallsForCheckpoint()) {
      wakeup_.WaitFor(due - now);
      continue;
    }
    due = now + options.checkpoint_timeout;
    mutex_.Lock();
    const Status status = Checkpoint(/*spread=*/true);
    mutex_.Unlock();
    if (status.ok()) continue;
    Report("checkpoint", status);
    wakeup_.Sleep(kRetryDelay).IgnoreError();
  }
}

void Checkpointer::RunWriter() {
  const StorageOptions& options = storage_.options();
  Wal& wal = storage_.wal();
  bool busy = false;
  while (!stopping_) {
    wal.writer_wakeup().WaitFor(busy ? std::min(kPause, options.wal_writer_delay)
                                     : options.wal_writer_delay);
    storage_.pool().PopulateAhead();
    if (stopping_ || !wal.FlushTo(wal.end()).ok()) return;
    if (LogCallsForCheckpoint()) wakeup_.Wake();
    const StatusOr<size_t> cleaned = storage_.pool().CleanAhead();
    busy = cleaned.ok() && *cleaned > 0;
    if (!cleaned.ok()) Report("background writing", cleaned.status());
  }
}

StatusOr<uint64_t> Checkpointer::Backup(const std::string& destination, Interrupt& interrupt) {
  ++hurrying_;
  absl::MutexLock lock(&mutex_);
  --hurrying_;
  backup_running_ = true;
  const Status checkpointed = Checkpoint(/*spread=*/false);
  StatusOr<uint64_t> result =
      checkpointed.ok() ? CopyDirectory(storage_, control_, destination, interrupt) : checkpointed;
  backup_running_ = false;
  return result;
}

}  // namespace tenon
