#include "core/host/plugin_hooks.h"

#include <algorithm>
#include <iterator>
#include <thread>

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
          const Status status = session_.ToStatus(worker.code.run(&session_, worker.code.argument));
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
  const absl::MutexLock lock(&mutex_);
  stopped_ = true;
  workers_.clear();
}

StatusOr<std::vector<PluginMetric>> PluginHooks::CollectMetrics(SessionContext& session) const {
  std::vector<tenon_metric_collector> collectors;
  {
    const absl::MutexLock lock(&mutex_);
    collectors = all_.collectors;
  }
  tenon_metric_sink sink;
  for (const tenon_metric_collector collect : collectors)
    RETURN_IF_ERROR(session.ToStatus(collect(&session, &sink)));
  return std::move(sink.metrics);
}

SessionObservers::~SessionObservers() {
  for (const Started& started : started_) {
    if (started.code.session_end != nullptr) started.code.session_end(&session_, started.state);
  }
}

void SessionObservers::StartNew() {
  std::vector<tenon_observer> observers;
  {
    const absl::MutexLock lock(&hooks_.mutex_);
    observers = hooks_.all_.observers;
  }
  for (const tenon_observer& code : std::span(observers).subspan(started_.size())) {
    started_.push_back(
        {code, code.session_start == nullptr ? nullptr : code.session_start(&session_)});
    wants_statements_ = wants_statements_ || code.statement_end != nullptr;
  }
}

void SessionObservers::ReportStatement(std::string_view text, uint64_t rows,
                                       const Status& outcome) {
  const std::string sqlstate = outcome.ok() ? "" : ReportOf(outcome).sqlstate;
  const tenon_statement statement{sizeof statement, Slice(text),
                                  outcome.ok() ? nullptr : sqlstate.c_str(), rows,
                                  session_.statement_time()};
  for (const Started& started : started_) {
    if (started.code.statement_end != nullptr)
      started.code.statement_end(&session_, started.state, &statement);
  }
}

}  // namespace tenon
