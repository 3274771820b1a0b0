#include <algorithm>
#include <charconv>
#include <chrono>
#include <map>
#include <string>
#include <utility>

#include "core/base/log.h"
#include "core/base/shared_memory.h"
#include "core/base/sized_struct.h"
#include "core/base/timeout.h"
#include "core/heap/store.h"
#include "core/host/host_tables.h"
#include "core/host/plugin_state.h"
#include "core/host/registrar.h"
#include "core/host/session_observers.h"

struct tenon_timer : tenon::Timer {
  using Timer::Timer;
};

namespace tenon {
namespace {

HookRegistrations& HooksOf(tenon_registrar* registrar) {
  return HostRegistrar::From(registrar).hooks;
}

Status Incomplete(std::string_view what) {
  return SqlError(sqlstate::kInvalidObjectDefinition, "the description of ", what,
                  " is incomplete");
}

// A refusal fails the load, whatever the plugin makes of it.
tenon_status Verdict(tenon_registrar* registrar, Status status) {
  return status.ok() ? TENON_OK : HostRegistrar::From(registrar).Refuse(std::move(status));
}

template <typename Descriptor, Status (*kAdd)(HookRegistrations&, const Descriptor*)>
tenon_status Add(tenon_registrar* registrar, const Descriptor* given) {
  return Verdict(registrar, kAdd(HooksOf(registrar), given));
}

Status AddObserver(HookRegistrations& hooks, const tenon_observer* given) {
  ASSIGN_OR_RETURN(const tenon_observer observer, CopySized(given, "an observer"));
  RETURN_IF_ERROR(CheckKnownFlags(observer.reserved, 0, "an observer"));
  hooks.observers.push_back(observer);
  return OkStatus();
}

Status AddWorker(HookRegistrations& hooks, const tenon_worker* given) {
  ASSIGN_OR_RETURN(const tenon_worker worker, CopySized(given, "a worker"));
  RETURN_IF_ERROR(CheckKnownFlags(worker.reserved, 0, "a worker"));
  if (worker.name == nullptr || worker.run == nullptr) return Incomplete("a worker");
  hooks.workers.push_back({worker.name, worker});
  return OkStatus();
}

Status AddSetting(HookRegistrations& hooks, const tenon_setting* given) {
  constexpr SettingType kTypes[] = {SettingType::kBool, SettingType::kInteger, SettingType::kReal,
                                    SettingType::kString, SettingType::kEnum};
  constexpr SettingScope kScopes[] = {SettingScope::kUser, SettingScope::kSuperuser,
                                      SettingScope::kServer};
  constexpr SettingUnit kUnits[] = {SettingUnit::kNone, SettingUnit::kKilobytes,
                                    SettingUnit::kMilliseconds, SettingUnit::kSeconds};
  ASSIGN_OR_RETURN(const tenon_setting setting, CopySized(given, "a setting"));
  RETURN_IF_ERROR(CheckKnownFlags(setting.flags, TENON_SETTING_AFFECTS_PLANS, "a setting"));
  RETURN_IF_ERROR(CheckKnownFlags(setting.reserved, 0, "a setting"));
  if (static_cast<size_t>(setting.type) >= std::size(kTypes) ||
      static_cast<size_t>(setting.scope) >= std::size(kScopes) ||
      static_cast<size_t>(setting.unit) >= std::size(kUnits)) {
    return UsesLaterAbi("a setting", "a type, a scope or a unit");
  }
  std::vector<std::string> choices;
  if (setting.choices != nullptr) choices = SplitIdentifierList(setting.choices).value_or(choices);
  if (setting.name == nullptr || setting.default_value == nullptr ||
      (setting.type == TENON_SETTING_CHOICE) == choices.empty()) {
    return Incomplete("a setting");
  }
  hooks.settings.push_back(
      {.name = setting.name,
       .description = setting.description == nullptr ? "" : setting.description,
       .type = kTypes[setting.type],
       .default_value = setting.default_value,
       .scope = kScopes[setting.scope],
       .flags = setting.flags != 0 ? uint8_t{kSettingAffectsPlans} : uint8_t{0},
       .unit = kUnits[setting.unit],
       .minimum = setting.minimum,
       .maximum = setting.maximum,
       .choices = std::move(choices)});
  return OkStatus();
}

tenon_status AddSettingCheck(tenon_registrar* registrar, const char* name,
                             tenon_setting_check check, void* context) {
  if (name == nullptr || check == nullptr)
    return Verdict(registrar, Incomplete("a setting's check"));
  SettingCheck wrapped = [check, context, name = std::string(name)](
                             std::string_view proposed, std::string_view) -> StatusOr<std::string> {
    std::string spelling(proposed.size() + 256, '\0');
    if (check(context, Slice(proposed), spelling.data(), spelling.size()) != 0)
      return std::string(spelling.c_str());
    return SqlError(sqlstate::kInvalidParameterValue, "invalid value for parameter ", Quoted(name),
                    ": ", Quoted(proposed));
  };
  HookRegistrations& hooks = HooksOf(registrar);
  const auto own =
      std::find_if(hooks.settings.begin(), hooks.settings.end(),
                   [&](const SettingDefinition& setting) { return setting.name == name; });
  if (own != hooks.settings.end()) {
    own->check = std::move(wrapped);
  } else {
    hooks.setting_checks.emplace_back(name, std::move(wrapped));
  }
  return TENON_OK;
}

StatusOr<double> NumberOf(const Settings& settings, std::string_view name) {
  const SettingDefinition* definition = settings.registry().Find(name);
  if (definition == nullptr) {
    return SqlError(sqlstate::kUndefinedObject, "unrecognized configuration parameter ",
                    Quoted(name));
  }
  if (definition->type == SettingType::kString || definition->type == SettingType::kEnum)
    return SqlError(sqlstate::kDatatypeMismatch, "parameter ", Quoted(name), " is not a number");
  const std::string text = settings.Get(name).value_or("");
  double number = text == "on" ? 1 : 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

tenon_status SettingNumber(tenon_session* handle, const char* name, double* value) {
  SessionContext& session = SessionContext::From(handle);
  const StatusOr<double> number = NumberOf(session.settings(), name);
  *value = number.value_or(0);
  return session.FromStatus(number.status());
}

tenon_status AddResourceKind(tenon_registrar* registrar, const char* name,
                             void (*release)(void*, uint64_t), void* context,
                             const tenon_resource_kind** kind) {
  if (name == nullptr || release == nullptr)
    return Verdict(registrar, Incomplete("a resource kind"));
  auto added =
      std::make_unique<tenon_resource_kind>(tenon_resource_kind{{nullptr, release, context}, name});
  added->name = added->own_name.c_str();
  *kind = HooksOf(registrar).resource_kinds.emplace_back(std::move(added)).get();
  return TENON_OK;
}

Status RequireOwner(const SessionContext& session) {
  if (!session.is_worker()) return OkStatus();
  return SqlError(sqlstate::kObjectNotInPrerequisiteState,
                  "a function that keeps timers or resources must be volatile");
}

tenon_status OpenTimer(tenon_session* handle, const char* name, tenon_timer_callback callback,
                       void* argument, tenon_timer** timer) {
  SessionContext& session = SessionContext::From(handle);
  if (Status status = RequireOwner(session); !status.ok()) return session.Raise(std::move(status));
  if (name == nullptr || callback == nullptr) {
    return session.Raise(
        SqlError(sqlstate::kInvalidParameterValue, "a timer needs a name and a callback"));
  }
  *timer = new tenon_timer(*session.server().timeouts, session.interrupt(), name,
                           [&session, callback, argument] {
                             if (callback(&session, argument) != TENON_OK)
                               session.interrupt().Raise(session.TakeError());
                           });
  return TENON_OK;
}

void ArmTimer(tenon_timer* timer, int64_t microseconds) {
  timer->Arm(
      std::chrono::microseconds(std::clamp<int64_t>(microseconds, 0, kLongestWaitMicroseconds)));
}

int32_t InTransaction(tenon_session* handle) {
  const SessionContext& session = SessionContext::From(handle);
  return session.has_catalog() && session.transaction().active() ? 1 : 0;
}

struct PluginMemory : SessionContext::Attachment {
  std::map<const void*, std::unique_ptr<char[]>> blocks;
};

void* SessionMemory(tenon_session* session, const void* key, size_t bytes) {
  std::unique_ptr<char[]>& block =
      SessionContext::From(session).attachment<PluginMemory>().blocks[key];
  if (block == nullptr) block = std::make_unique<char[]>(bytes);
  return block.get();
}

tenon_status AttachSegment(tenon_session* handle, const char* name, size_t bytes, void** memory) {
  SessionContext& session = SessionContext::From(handle);
  // The prefix keeps plugins away from the core's own segments.
  const StatusOr<std::span<char>> segment =
      session.store().storage().shared_memory().Attach(Cat("plugin ", name), bytes);
  if (!segment.ok()) return session.Raise(segment.status());
  *memory = segment->data();
  return TENON_OK;
}

const StorageOptions& StorageOf(tenon_session* session) {
  return SessionContext::From(session).store().storage().options();
}

tenon_status SaveState(tenon_session* session, const char* name, tenon_slice contents) {
  return SessionContext::From(session).FromStatus(
      SavePluginState(StorageOf(session), name, View(contents)));
}

tenon_status LoadState(tenon_session* session, const char* name, tenon_state_reader read,
                       void* argument) {
  const StatusOr<std::optional<std::string>> saved = LoadPluginState(StorageOf(session), name);
  if (!saved.ok()) return SessionContext::From(session).Raise(saved.status());
  return saved->has_value() ? read(argument, Slice(**saved)) : TENON_OK;
}

tenon_status RemoveState(tenon_session* session, const char* name) {
  return SessionContext::From(session).FromStatus(RemovePluginState(StorageOf(session), name));
}

tenon_status ReserveResource(tenon_session* handle) {
  SessionContext& session = SessionContext::From(handle);
  if (InTransaction(handle) == 0) {
    return session.Raise(
        SqlError(sqlstate::kNoActiveSqlTransaction, "only a transaction can hold resources"));
  }
  if (Status status = RequireOwner(session); !status.ok()) return session.Raise(std::move(status));
  session.transaction().resources().Reserve();
  return TENON_OK;
}

ResourceOwner& ResourcesOf(tenon_session* session) {
  return SessionContext::From(session).transaction().resources();
}

void DrainCounters(tenon_session* session) {
  if (SessionObservers* observers = SessionObservers::Of(SessionContext::From(session)))
    observers->DrainCounters();
}

void WritePluginLog(int32_t level, tenon_slice line) {
  WriteLog(level == TENON_LOG_INFO ? LogLevel::kInfo : LogLevel::kWarning, View(line));
}

}  // namespace

const tenon_runtime_api& RuntimeApi() {
  static constexpr tenon_runtime_api kTable = {
      .size = sizeof(tenon_runtime_api),
      .add_observer = Add<tenon_observer, AddObserver>,
      .add_worker = Add<tenon_worker, AddWorker>,
      .add_setting = Add<tenon_setting, AddSetting>,
      .add_setting_check = AddSettingCheck,
      .setting_number = SettingNumber,
      .add_resource_kind = AddResourceKind,
      .open_timer = OpenTimer,
      .arm_timer = ArmTimer,
      .disarm_timer = [](tenon_timer* timer) { timer->Disarm(); },
      .close_timer = [](tenon_timer* timer) { delete timer; },
      .in_transaction = InTransaction,
      .session_memory = SessionMemory,
      .attach_segment = AttachSegment,
      .save_state = SaveState,
      .load_state = LoadState,
      .remove_state = RemoveState,
      .reserve_resource = ReserveResource,
      .remember_resource = [](tenon_session* session, const tenon_resource_kind* kind,
                              uint64_t handle) { ResourcesOf(session).Remember(*kind, handle); },
      .forget_resource = [](tenon_session* session, const tenon_resource_kind* kind,
                            uint64_t handle) { ResourcesOf(session).Forget(*kind, handle); },
      .drain_counters = DrainCounters,
      .write_log = WritePluginLog,
  };
  return kTable;
}

}  // namespace tenon
