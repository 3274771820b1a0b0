// The engine inside a test's own process, as a rule on a disk that the test controls.
#ifndef TENON_TESTS_STORAGE_EMBEDDED_SERVER_H_
#define TENON_TESTS_STORAGE_EMBEDDED_SERVER_H_

#include <memory>
#include <mutex>
#include <string>

#include "core/base/memory_file_system.h"
#include "core/engine/open_database.h"
#include "core/engine/silent_client.h"
#include "tests/support/test_server.h"

namespace tenon::test {

inline std::string BundledPluginFolder() {
  static const TestServer folder;
  return folder.plugin_dir();
}

// Null if it cannot start. It does no I/O but what its sessions call for, and outlives a failed
// sync.
inline std::unique_ptr<Database> OpenInMemory(MemoryFileSystem& disk, size_t pool_bytes = 8 << 20) {
  const auto adjust = [&](StorageOptions& options) {
    options.file_system = &disk;
    options.buffer_pool_bytes = pool_bytes;
    options.wal_segment_bytes = 1 << 16;
    options.background_threads = false;
    options.on_fatal_error = [](const Status&) {};
    options.log = nullptr;
  };
  return OpenDatabase({"/db", BundledPluginFolder(), {{"autovacuum", "off"}}}, adjust)
      .value_or(nullptr);
}

// Runs `tenond --check` on a server's directory.
inline ProgramResult CheckDirectoryOf(const TestServer& server) {
  return RunProgram({BuiltFile("services/daemon/tenond"), "--check",
                     "--data_dir=" + server.data_dir().string(),
                     "--plugin_dir=" + server.plugin_dir().string()});
}

class EmbeddedSession : private SilentClient {
 public:
  explicit EmbeddedSession(Database& database)
      : database_(database), session_(*database.Connect({"postgres", "postgres"}, *this)) {}

  // "ERROR " and the SQLSTATE; or the first value of the last rows, which must be text; or "".
  std::string Ask(const std::string& sql) {
    const std::lock_guard<Session> lock(*session_);
    value_.clear();
    const Status status = session_->Execute(sql, /*sync=*/true);
    return status.ok() ? value_ : Cat("ERROR ", ReportOf(status).sqlstate);
  }

  Status Backup(const std::string& directory) {
    const std::lock_guard<Session> lock(*session_);
    return database_.Backup(*session_, directory);
  }

 private:
  Status SendRows(const Batch& batch) override {
    value_ = RawAt(*batch.columns[0], batch.rows[0]);
    return OkStatus();
  }

  Database& database_;
  std::string value_;
  std::unique_ptr<Session> session_;
};

}  // namespace tenon::test

#endif  // TENON_TESTS_STORAGE_EMBEDDED_SERVER_H_
