// The parts of plugins that the server calls of its own accord.
#ifndef TENON_CORE_HOST_PLUGIN_HOOKS_H_
#define TENON_CORE_HOST_PLUGIN_HOOKS_H_

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/base/metrics.h"
#include "core/base/resource_owner.h"
#include "core/base/settings.h"
#include "core/runtime/session_context.h"
#include "tenon/abi/monitor.h"
#include "tenon/abi/runtime.h"

struct tenon_resource_kind : tenon::ResourceKind {
  std::string own_name;
};

namespace tenon {

// What one plugin registers while it loads.
struct HookRegistrations {
  struct Worker {
    std::string name;
    tenon_worker code;
  };
  struct Collector {
    tenon_metric_collector collect;
    void* context;
  };

  std::vector<tenon_observer> observers;
  std::vector<Worker> workers;
  std::vector<SettingDefinition> settings;
  std::vector<std::pair<std::string, SettingCheck>> setting_checks;
  std::vector<Collector> collectors;
  std::vector<std::unique_ptr<tenon_resource_kind>> resource_kinds;
};

// Thread-safe.
class PluginHooks final : public MaintenanceListener {
 public:
  PluginHooks(const ServerContext& server, SettingRegistry& settings);
  ~PluginHooks() override;

  // Fails if Publish would. No other load may come between the two.
  Status Check(const HookRegistrations& added) const;
  // Starts the workers, too.
  void Publish(HookRegistrations added);

  // Ends the workers and waits for them. None starts after this.
  void StopWorkers();

  // Observers are only ever added, at the end.
  size_t observer_count() const { return observer_count_.load(std::memory_order_relaxed); }
  std::vector<tenon_observer> Observers() const;

  void MaintenanceEnded(SessionContext& session, Oid table, Kind kind) const override;
  // For a clean stop. It logs what fails.
  void ServerStopping(SessionContext& session) const;

  Status CollectMetrics(SessionContext& session, MetricSelection& selection) const;

 private:
  class RunningWorker;

  const ServerContext& server_;
  SettingRegistry& settings_;
  std::atomic<size_t> observer_count_ = 0;
  mutable absl::Mutex mutex_;
  HookRegistrations all_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<RunningWorker>> workers_ ABSL_GUARDED_BY(mutex_);
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace tenon

struct tenon_metric_sink {
  tenon::SessionContext& session;
  tenon::MetricSelection& selection;
  std::vector<tenon::MetricSelection::Label> labels;  // Reused from sample to sample.
};

#endif  // TENON_CORE_HOST_PLUGIN_HOOKS_H_
