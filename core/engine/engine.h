#ifndef TENON_CORE_ENGINE_ENGINE_H_
#define TENON_CORE_ENGINE_ENGINE_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/settings.h"
#include "core/base/timeout.h"
#include "core/catalog/catalog.h"
#include "core/catalog/registry.h"
#include "core/commands/vacuum/autovacuum.h"
#include "core/engine/database.h"
#include "core/engine/plan_cache.h"
#include "core/engine/session_directory.h"
#include "core/heap/store.h"
#include "core/host/plugin_host.h"
#include "core/host/server_inspector.h"
#include "core/index/index_registry.h"
#include "core/runtime/session_context.h"
#include "core/runtime/worker_pool.h"

namespace tenon {

// The Database: it owns all that sessions share.
class Engine final : public Database, private ServerInspector {
 public:
  // With a `clock`, timers fire only when somebody calls timeouts().FireDue().
  explicit Engine(const std::string& plugin_dir, Clock* clock = nullptr);
  ~Engine() override;

  Status Start(const DatabaseOptions& options,
               const std::function<void(StorageOptions&)>& adjust_storage);

  StatusOr<std::unique_ptr<Session>> Connect(const Login& login, Client& client) override;
  std::optional<std::string> PasswordVerifier(std::string_view role) override;
  const SettingValues& settings() const override { return setting_registry_.defaults(); }
  std::vector<PluginSummary> ListPlugins() override;
  StatusOr<PluginSummary> LoadPlugin(Session& session, std::string_view file) override;
  Status Backup(Session& session, const std::string& directory) override;
  StatusOr<MetricSamples> Metrics(Session& session, const MetricFilter& filter) override;
  void EndSessions() override { sessions_->Close(); }
  Status Close() override;

  // Loads NAME.so from the plugin folder, unless it is loaded.
  StatusOr<PluginSummary> EnsurePlugin(std::string_view name);

  // Runs `work` as the first superuser, in a session and a transaction of its own, and commits
  // unless it fails. It takes no lock on the database.
  Status RunInBackground(Oid database, const std::function<Status(SessionContext&)>& work);

  const SettingRegistry& setting_registry() const { return setting_registry_; }
  const ServerContext& server_context() const { return server_context_; }
  DataStore& store() { return *store_; }
  Catalog& catalog() { return *catalog_; }
  TimeoutManager& timeouts() { return timeouts_; }
  const PluginHooks& plugin_hooks() { return plugins_.hooks(); }
  PlanCache& plan_cache() { return *plan_cache_; }
  SessionDirectory& sessions() { return *sessions_; }

 private:
  Status LoadPlugins();
  std::vector<SessionSummary> InspectSessions() const override { return sessions_->Inspect(); }
  std::vector<PluginInfo> InspectPlugins() const override { return plugins_.List(); }
  int64_t start_time() const override { return start_time_; }

  const int64_t start_time_ = CurrentTimestamp();
  SettingRegistry setting_registry_;
  Registry registry_;
  IndexRegistry indexes_;
  ServerContext server_context_;
  PluginHost plugins_;
  TimeoutManager timeouts_;
  std::unique_ptr<DataStore> store_;
  std::unique_ptr<Catalog> catalog_;
  std::optional<WorkerPool> workers_;
  std::optional<PlanCache> plan_cache_;
  std::optional<SessionDirectory> sessions_;
  std::optional<Autovacuum> autovacuum_;
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_ENGINE_H_
