#include "services/index_kit/machine.h"

#include <mutex>

#include "core/engine/open_database.h"
#include "services/common/scratch_folder.h"

namespace tenon::kit {

StatusOr<std::vector<std::string>> KitSession::Query(const std::string& sql) {
  const std::lock_guard<Session> lock(*session_);
  values_.clear();
  const Status status = session_->Execute(sql, /*sync=*/true);
  ++statements_ended;
  if (!status.ok()) return WithContext(status, sql);
  return std::move(values_);
}

Status KitSession::SendRows(const Batch& batch) {
  const Vector& column = *batch.columns[0];
  for (const uint32_t row : batch.rows)
    values_.emplace_back(IsNull(column, row) ? "NULL" : RawAt(column, row));
  return OkStatus();
}

Status Machine::PowerOn(bool small_pool) {
  // Libraries are never unloaded, so only new copies of them start with fresh static variables.
  ASSIGN_OR_RETURN(const ScratchFolder plugins, ScratchFolder::Make());
  std::error_code error;
  std::filesystem::copy(plugin_dir_, plugins.path(), error);
  if (error) return SqlError(sqlstate::kIoError, "cannot copy the plugins: ", error.message());

  const DatabaseOptions options{
      "/kit", plugins.path(), {{"autovacuum", "off"}, {"maintenance_work_mem", "1MB"}}};
  ASSIGN_OR_RETURN(database_, OpenDatabase(options, [&](StorageOptions& storage) {
                     storage.file_system = &disk_;
                     storage.buffer_pool_bytes = small_pool ? 0 : size_t{1} << 30;
                     storage.wal_segment_bytes = 1 << 20;
                     storage.background_threads = false;
                     storage.on_fatal_error = [](const Status&) {};
                     storage.log = [](std::string_view) {};
                   }));
  return OkStatus();
}

StatusOr<std::unique_ptr<KitSession>> Machine::Connect() {
  auto session = std::make_unique<KitSession>();
  ASSIGN_OR_RETURN(
      session->session_,
      database_->Connect({std::string(kDefaultRole), std::string(kDefaultDatabase)}, *session));
  return session;
}

void Machine::PowerOff(uint64_t seed) {
  if (!disk_has_failed()) FailDiskAfter(1);
  database_.reset();
  disk_.LosePower(seed);
}

}  // namespace tenon::kit
