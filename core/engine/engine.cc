#include "core/engine/engine.h"

#include <algorithm>
#include <filesystem>

#include "core/base/log.h"
#include "core/base/utf8.h"
#include "core/catalog/plugin_record.h"
#include "core/catalog/plugin_use.h"
#include "core/commands/vacuum/check.h"
#include "core/engine/local_session.h"
#include "core/engine/open_database.h"
#include "core/engine/server_metrics.h"
#include "core/engine/session_functions.h"
#include "core/engine/statements.h"
#include "core/storage/storage.h"
#include "core/system/system_plugin.h"

namespace tenon {
namespace {

StorageOptions StorageOptionsFor(const std::string& directory, const SettingValues& settings) {
  StorageOptions options;
  options.directory = directory;
  options.buffer_pool_bytes = static_cast<size_t>(settings.shared_buffers_pages) * 8192;
  options.max_wal_bytes = static_cast<uint64_t>(settings.max_wal_size_mb) << 20;
  options.checkpoint_timeout = std::chrono::seconds(settings.checkpoint_timeout_s);
  options.wal_writer_delay = std::chrono::milliseconds(settings.wal_writer_delay_ms);
  options.max_open_files = settings.max_files_per_process;
  options.fsync = settings.fsync;
  options.log = [](std::string_view line) { LogInfo(line); };
  return options;
}

// Every Session is one of these.
LocalSession& Local(Session& session) { return static_cast<LocalSession&>(session); }

}  // namespace

StatusOr<std::unique_ptr<Database>> Database::Open(const DatabaseOptions& options) {
  return OpenDatabase(options, [](StorageOptions&) {});
}

StatusOr<std::unique_ptr<Database>> OpenDatabase(
    const DatabaseOptions& options, const std::function<void(StorageOptions&)>& adjust_storage) {
  auto engine = std::make_unique<Engine>(options.plugin_dir);
  RETURN_IF_ERROR(engine->Start(options, adjust_storage));
  return engine;
}

StatusOr<ClockedDatabase> OpenDatabase(const DatabaseOptions& options, Clock& clock) {
  auto engine = std::make_unique<Engine>(options.plugin_dir, &clock);
  RETURN_IF_ERROR(engine->Start(options, [](StorageOptions&) {}));
  TimeoutManager& timeouts = engine->timeouts();
  return ClockedDatabase{std::move(engine), timeouts};
}

StatusOr<std::vector<std::string>> Database::Check(DatabaseOptions options) {
  ASSIGN_OR_RETURN(std::vector<std::string> faults,
                   CheckDataDirectory(StorageOptionsFor(options.data_dir, Settings())));
  if (!faults.empty()) return faults;
  options.settings.emplace_back("autovacuum", "off");
  Engine engine(options.plugin_dir);
  RETURN_IF_ERROR(engine.Start(options, [](StorageOptions&) {}));
  std::vector<Ref<SqlDatabase>> databases;
  Status status = engine.RunInBackground(kNoOid, [&](SessionContext& session) {
    databases = session.catalog().List<SqlDatabase>();
    return OkStatus();
  });
  for (const Ref<SqlDatabase>& database : databases) {
    status.Update(engine.RunInBackground(
        database->oid, [&](SessionContext& session) { return CheckIndexes(session, faults); }));
  }
  status.Update(engine.Close());
  RETURN_IF_ERROR(status);
  return faults;
}

const Registry& RegistryOf(Database& database) {
  return *static_cast<Engine&>(database).server_context().registry;
}

Engine::Engine(const std::string& plugin_dir, Clock* clock)
    : server_context_{.registry = &registry_,
                      .indexes = &indexes_,
                      .resolver = &PluginHost::Resolver(),
                      .timeouts = &timeouts_},
      plugins_(server_context_, registry_, indexes_, setting_registry_, plugin_dir,
               [this](const PluginOffer& offer) {
                 return RunInBackground(kNoOid, [&](SessionContext& session) {
                   return AdmitPlugin(session.catalog(), offer);
                 });
               }),
      timeouts_(clock != nullptr ? TimeoutManager(*clock) : TimeoutManager()) {
  server_context_.maintenance = &plugins_.hooks();
  server_context_.inspector = this;
}

Engine::~Engine() { plugins_.hooks().StopWorkers(); }

Status Engine::Start(const DatabaseOptions& options,
                     const std::function<void(StorageOptions&)>& adjust_storage) {
  for (const auto& [name, value] : options.settings)
    RETURN_IF_ERROR(setting_registry_.SetDefault(name, value));
  const SettingValues& values = settings();
  server_context_.workers = &workers_.emplace(values.max_parallel_workers);
  plan_cache_.emplace(values.plan_cache_entries);
  sessions_.emplace(values.max_connections);
  StorageOptions storage = StorageOptionsFor(options.data_dir, values);
  adjust_storage(storage);
  ASSIGN_OR_RETURN(store_, DataStore::Open(std::move(storage)));
  server_context_.store = store_.get();
  ASSIGN_OR_RETURN(catalog_, Catalog::Open(*store_, registry_));
  RETURN_IF_ERROR(LoadPlugins());
  RETURN_IF_ERROR(RunInBackground(kNoOid, [&](SessionContext& session) {
    for (const Ref<Extension>& extension : session.catalog().List<Extension>()) {
      if (registry_.HasPlugin(extension->name)) continue;
      LogWarning("the plugin of extension ", Quoted(extension->name), " is not loaded");
    }
    return OkStatus();
  }));
  autovacuum_.emplace(server_context_, *catalog_, setting_registry_);
  return OkStatus();
}

// Of two plugins that clash the later is refused, so newcomers load last.
Status Engine::LoadPlugins() {
  ASSIGN_OR_RETURN(std::vector<std::string> names, plugins_.ListFolder());
  RETURN_IF_ERROR(RunInBackground(kNoOid, [&](SessionContext& session) {
    const std::vector<Ref<PluginRecord>> known = session.catalog().List<PluginRecord>();
    std::stable_partition(names.begin(), names.end(), [&](const std::string& name) {
      return std::ranges::any_of(known, [&](const auto& record) { return record->name == name; });
    });
    return OkStatus();
  }));
  // Nearly every plugin uses the basic types, and need not say so.
  std::stable_partition(names.begin(), names.end(),
                        [](const std::string& name) { return name == kBasicPlugin; });
  bool has_types = false;
  for (const std::string& name : names) {
    LogIfError(plugins_.Load(name), "starting without a plugin");
    if (has_types || registry_.FindType(TENON_OID_TEXT) == nullptr) continue;
    has_types = true;
    RETURN_IF_ERROR(plugins_.LoadLinked(SystemPlugin()));
    RETURN_IF_ERROR(plugins_.LoadLinked(SessionFunctions()));
  }
  if (!has_types) LogWarning("no plugin supplies the built-in types, so few statements will work");
  return OkStatus();
}

Status Engine::Close() {
  sessions_->Close();
  autovacuum_.reset();
  plugins_.hooks().StopWorkers();
  Status status = RunInBackground(kNoOid, [&](SessionContext& session) {
    plugins_.hooks().ServerStopping(session);
    return OkStatus();
  });
  status.Update(catalog_->Close());
  status.Update(store_->Close());
  return status;
}

StatusOr<std::unique_ptr<Session>> Engine::Connect(const Login& login, Client& client) {
  return LocalSession::Connect(*this, login, client);
}

std::optional<std::string> Engine::PasswordVerifier(std::string_view role_name) {
  Interrupt interrupt;
  Transaction transaction(store_->transactions(), interrupt);
  const Ref<Role> role = CatalogView(*catalog_, transaction).FindRole(role_name);
  if (role == nullptr || !role->can_login || role->password_verifier.empty() ||
      role->valid_until < CurrentTimestamp()) {
    return std::nullopt;
  }
  return role->password_verifier;
}

Status Engine::RunInBackground(Oid database, const std::function<Status(SessionContext&)>& work) {
  Settings settings(setting_registry_);
  Interrupt interrupt;
  Transaction transaction(store_->transactions(), interrupt);
  CatalogView catalog(*catalog_, transaction, database);
  SessionContext session(server_context_, settings, interrupt, transaction, catalog);
  session.login_role = kFirstSuperuser;
  transaction.Begin();
  transaction.BeginStatement();
  Status status = work(session);
  if (status.ok()) return transaction.Commit();
  transaction.Abort();
  return status;
}

std::vector<PluginSummary> Engine::ListPlugins() {
  std::vector<PluginSummary> summaries;
  for (const PluginInfo& plugin : plugins_.List()) {
    if (plugin.path.empty()) continue;
    summaries.push_back({plugin.name, plugin.version, plugin.description,
                         std::filesystem::path(plugin.path).filename()});
  }
  return summaries;
}

StatusOr<PluginSummary> Engine::EnsurePlugin(std::string_view name) {
  RETURN_IF_ERROR(CheckText(name));
  RETURN_IF_ERROR(plugins_.Load(name));
  for (PluginSummary& plugin : ListPlugins()) {
    if (plugin.name == name || plugin.file == Cat(name, ".so")) return std::move(plugin);
  }
  return SqlError(sqlstate::kUndefinedFile, "there is no plugin ", Quoted(name),
                  " in the plugin folder");
}

StatusOr<PluginSummary> Engine::LoadPlugin(Session& session, std::string_view file) {
  RETURN_IF_ERROR(Local(session).RunAlone(
      [](SessionContext& context) { return RequireSuperuser(context, "load a plugin"); }));
  if (file.ends_with(".so")) file.remove_suffix(3);
  return EnsurePlugin(file);
}

Status Engine::Backup(Session& session, const std::string& directory) {
  return Local(session).RunAlone([&](SessionContext& context) -> Status {
    RETURN_IF_ERROR(RequireSuperuser(context, "take a backup"));
    RETURN_IF_ERROR(CheckText(directory));
    if (!directory.starts_with('/'))
      return SqlError(sqlstate::kInvalidName, "the backup directory must be an absolute path");
    return store_->storage().Backup(directory, context.interrupt()).status();
  });
}

StatusOr<MetricSamples> Engine::Metrics(Session& session, const MetricFilter& filter) {
  MetricSelection selection(filter);
  RETURN_IF_ERROR(AddServerMetrics(*this, selection));
  RETURN_IF_ERROR(Local(session).RunAlone([&](SessionContext& context) {
    return plugins_.hooks().CollectMetrics(context, selection);
  }));
  return selection.Take();
}

}  // namespace tenon
