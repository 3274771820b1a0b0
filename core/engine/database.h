// The server: one data directory with its databases and plugins.
#ifndef TENON_CORE_ENGINE_DATABASE_H_
#define TENON_CORE_ENGINE_DATABASE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/metrics.h"
#include "core/base/setting_values.h"
#include "core/base/status.h"
#include "core/engine/client.h"
#include "core/engine/session.h"

namespace tenon {

using SettingList = std::vector<std::pair<std::string, std::string>>;

// The superuser and the database that a new data directory starts with.
inline constexpr std::string_view kDefaultRole = "postgres";
inline constexpr std::string_view kDefaultDatabase = "postgres";

// Threads that run sessions need this much stack. AddressSanitizer's frames are far larger.
inline constexpr size_t kSessionStackBytes = size_t{__has_feature(address_sanitizer) ? 64 : 8}
                                             << 20;

struct DatabaseOptions {
  std::string data_dir;    // Created if it is missing.
  std::string plugin_dir;  // Every .so in it is loaded.
  SettingList settings;
};

struct Login {
  std::string role;
  std::string database;
  SettingList settings;
  // For pg_stat_activity.
  std::string protocol;        // "postgresql" or "grpc".
  std::string client_address;  // An IP address, or empty.
  int client_port = 0;
};

struct PluginSummary {
  std::string name;
  std::string version;
  std::string description;
  std::string file;
};

// Thread-safe. Its sessions must be destroyed before it is.
class Database {
 public:
  // Locks the directory, recovers it and loads the plugins.
  static StatusOr<std::unique_ptr<Database>> Open(const DatabaseOptions& options);

  // Verifies a directory that no server is using: its pages and tables, and if they are sound, with
  // the plugins, its indexes. Returns a line for each fault found.
  static StatusOr<std::vector<std::string>> Check(DatabaseOptions options);

  virtual ~Database() = default;

  // The service has authenticated the role. `client` must outlive the session. Fails with 53300
  // at max_connections, 3D000 or 28000 for an unknown name, and 57P03 after EndSessions.
  virtual StatusOr<std::unique_ptr<Session>> Connect(const Login& login, Client& client) = 0;

  // A role's SCRAM verifier in PostgreSQL's text form; nullopt if the role is unknown, cannot log
  // in or has no valid password.
  virtual std::optional<std::string> PasswordVerifier(std::string_view role) = 0;

  virtual const SettingValues& settings() const = 0;

  virtual std::vector<PluginSummary> ListPlugins() = 0;

  // These act for a session of this database, which the caller has locked. The first two need a
  // superuser. `file` is a name inside the plugin folder.
  virtual StatusOr<PluginSummary> LoadPlugin(Session& session, std::string_view file) = 0;
  virtual Status Backup(Session& session, const std::string& directory) = 0;
  virtual StatusOr<MetricSamples> Metrics(Session& session, const MetricFilter& filter) = 0;

  // Terminates every session with 57P01 and refuses new ones.
  virtual void EndSessions() = 0;
  // Stops background work and takes a last checkpoint. No session may be left.
  virtual Status Close() = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_DATABASE_H_
