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
#include "core/base/resource_owner.h"
#include "core/base/settings.h"
#include "core/runtime/session_context.h"
#include "tenon/abi/runtime.h"

struct tenon_resource_kind : tenon::ResourceKind {
  std::string own_name;
};

namespace tenon {

struct PluginMetric {
  std::string name;
  std::vector<std::pair<std::string, std::string>> labels;
  double value = 0;
};

// What one plugin registers while it loads.
struct HookRegistrations {
  struct Worker {
    std::string name;
    tenon_worker code;
  };

  std::vector<tenon_observer> observers;
  std::vector<Worker> workers;
  std::vector<SettingDefinition> settings;
  std::vector<std::pair<std::string, SettingCheck>> setting_checks;
  std::vector<tenon_metric_collector> collectors;
  std::vector<std::unique_ptr<tenon_resource_kind>> resource_kinds;
};

// Thread-safe.
class PluginHooks {
 public:
  PluginHooks(const ServerContext& server, SettingRegistry& settings);
  ~PluginHooks();

  // Fails if Publish would. No other load may come between the two.
  Status Check(const HookRegistrations& added) const;
  // Starts the workers, too.
  void Publish(HookRegistrations added);

  // Ends the workers and waits for them. None starts after this.
  void StopWorkers();

  StatusOr<std::vector<PluginMetric>> CollectMetrics(SessionContext& session) const;

 private:
  friend class SessionObservers;
  class RunningWorker;

  const ServerContext& server_;
  SettingRegistry& settings_;
  std::atomic<size_t> observer_count_ = 0;
  mutable absl::Mutex mutex_;
  HookRegistrations all_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<RunningWorker>> workers_ ABSL_GUARDED_BY(mutex_);
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;
};

// Tells the observers of one session's doings, those of plugins loaded later too.
class SessionObservers {
 public:
  SessionObservers(const PluginHooks& hooks, SessionContext& session)
      : hooks_(hooks), session_(session) {}
  SessionObservers(const SessionObservers&) = delete;
  SessionObservers& operator=(const SessionObservers&) = delete;
  ~SessionObservers();

  void StatementEnded(std::string_view text, uint64_t rows, const Status& outcome) {
    CatchUp();
    if (wants_statements_) [[unlikely]]
      ReportStatement(text, rows, outcome);
  }

  void TransactionEnded(bool committed) {
    CatchUp();
    for (const Started& started : started_) {
      if (started.code.transaction_end != nullptr)
        started.code.transaction_end(&session_, started.state, committed ? 1 : 0);
    }
  }

 private:
  struct Started {
    tenon_observer code;
    void* state;
  };

  void CatchUp() {
    if (hooks_.observer_count_.load(std::memory_order_relaxed) != started_.size()) [[unlikely]]
      StartNew();
  }
  void StartNew();
  void ReportStatement(std::string_view text, uint64_t rows, const Status& outcome);

  const PluginHooks& hooks_;
  SessionContext& session_;
  std::vector<Started> started_;
  bool wants_statements_ = false;
};

}  // namespace tenon

struct tenon_metric_sink {
  std::vector<tenon::PluginMetric> metrics;
};

#endif  // TENON_CORE_HOST_PLUGIN_HOOKS_H_
