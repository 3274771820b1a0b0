#include "core/host/plugin_hooks.h"

#include <algorithm>
#include <iterator>
#include <thread>

#include "core/base/cores.h"
#include "core/base/log.h"

namespace tenon {
namespace {

template <typename T>
void MoveAll(std::vector<T>& from, std::vector<T>& to) {
  std::move(from.begin(), from.end(), std::back_inserter(to));
}

}  // namespace

class PluginHooks::RunningWorker {
 public:
  RunningWorker(const ServerContext& server, const SettingRegistry& registry,
                HookRegistrations::Worker worker)
      : settings_(registry),
        session_(server, settings_, interrupt_),
        thread_([this, worker = std::move(worker)] {
          AllowAllCores();
          const Status status = session_.ToStatus(worker.code.run(&session_, worker.code.context));
          if (!interrupt_.terminated())
            LogIfError(status, Cat("running the worker ", Quoted(worker.name)));
        }) {}

  ~RunningWorker() {
    interrupt_.Terminate(SqlError(sqlstate::kAdminShutdown, "the server is stopping"));
    thread_.join();
  }

 private:
  Settings settings_;
  Interrupt interrupt_;
  SessionContext session_;
  std::thread thread_;
};

PluginHooks::PluginHooks(const ServerContext& server, SettingRegistry& settings)
    : server_(server), settings_(settings) {}

PluginHooks::~PluginHooks() = default;

Status PluginHooks::Check(const HookRegistrations& added) const {
  for (const SettingDefinition& setting : added.settings)
    RETURN_IF_ERROR(settings_.CanDefine(setting));
  const Settings defaults(settings_);
  for (const auto& [name, check] : added.setting_checks) {
    ASSIGN_OR_RETURN(const std::string value, defaults.Show(name));
    RETURN_IF_ERROR(check(value, value).status());
  }
  return OkStatus();
}

void PluginHooks::Publish(HookRegistrations added) {
  for (SettingDefinition& setting : added.settings)
    LogIfError(settings_.Define(std::move(setting)), "defining a setting");
  for (auto& [name, check] : added.setting_checks)
    LogIfError(settings_.AttachCheck(name, std::move(check)), "checking a setting");
  const absl::MutexLock lock(&mutex_);
  MoveAll(added.observers, all_.observers);
  MoveAll(added.collectors, all_.collectors);
  MoveAll(added.resource_kinds, all_.resource_kinds);
  observer_count_ = all_.observers.size();
  for (HookRegistrations::Worker& worker : added.workers) {
    if (!stopped_)
      workers_.push_back(std::make_unique<RunningWorker>(server_, settings_, std::move(worker)));
  }
}

void PluginHooks::StopWorkers() {
  std::vector<std::unique_ptr<RunningWorker>> joined_after_unlocking;
  const absl::MutexLock lock(&mutex_);
  stopped_ = true;
  joined_after_unlocking.swap(workers_);
}

std::vector<tenon_observer> PluginHooks::Observers() const {
  const absl::MutexLock lock(&mutex_);
  return all_.observers;
}

void PluginHooks::MaintenanceEnded(SessionContext& session, Oid table, Kind kind) const {
  const int32_t abi_kind =
      kind == Kind::kVacuum ? TENON_MAINTENANCE_VACUUM : TENON_MAINTENANCE_ANALYZE;
  const int32_t automatic = session.process_id == 0 ? 1 : 0;
  for (const tenon_observer& observer : Observers()) {
    if (observer.maintenance_end != nullptr)
      observer.maintenance_end(&session, observer.context, table, abi_kind, automatic);
  }
}

void PluginHooks::ServerStopping(SessionContext& session) const {
  for (const tenon_observer& observer : Observers()) {
    if (observer.server_stop == nullptr) continue;
    LogIfError(session.ToStatus(observer.server_stop(&session, observer.context)),
               "stopping a plugin");
  }
}

Status PluginHooks::CollectMetrics(SessionContext& session, MetricSelection& selection) const {
  std::vector<HookRegistrations::Collector> collectors;
  {
    const absl::MutexLock lock(&mutex_);
    collectors = all_.collectors;
  }
  tenon_metric_sink sink{session, selection};
  for (const auto& [collect, context] : collectors)
    RETURN_IF_ERROR(session.ToStatus(collect(&session, context, &sink)));
  return OkStatus();
}

}  // namespace tenon
