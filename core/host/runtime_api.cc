#include <algorithm>
#include <chrono>
#include <cstring>
#include <map>
#include <string>
#include <utility>

#include "core/base/shared_memory.h"
#include "core/base/timeout.h"
#include "core/catalog/catalog_view.h"
#include "core/heap/store.h"
#include "core/host/host_tables.h"
#include "core/host/registrar.h"

struct tenon_timer : tenon::Timer {
  using Timer::Timer;
};

namespace tenon {
namespace {

HookRegistrations& HooksOf(tenon_registrar* registrar) {
  return HostRegistrar::From(registrar).hooks;
}

tenon_status Incomplete(tenon_registrar* registrar, std::string_view what) {
  return HostRegistrar::From(registrar).Refuse(
      SqlError(sqlstate::kInvalidObjectDefinition, "the description of ", what, " is incomplete"));
}

tenon_status AddObserver(tenon_registrar* registrar, const tenon_observer* observer) {
  HooksOf(registrar).observers.push_back(ReadDescriptor(observer));
  return TENON_OK;
}

tenon_status AddWorker(tenon_registrar* registrar, const tenon_worker* given) {
  const tenon_worker worker = ReadDescriptor(given);
  if (worker.name == nullptr || worker.run == nullptr) return Incomplete(registrar, "a worker");
  HooksOf(registrar).workers.push_back({worker.name, worker});
  return TENON_OK;
}

tenon_status AddSetting(tenon_registrar* registrar, const tenon_setting* given) {
  constexpr SettingType kTypes[] = {SettingType::kBool, SettingType::kInteger, SettingType::kReal,
                                    SettingType::kString};
  constexpr SettingScope kScopes[] = {SettingScope::kUser, SettingScope::kSuperuser,
                                      SettingScope::kServer};
  const tenon_setting setting = ReadDescriptor(given);
  if (setting.name == nullptr || setting.default_value == nullptr ||
      static_cast<size_t>(setting.type) >= std::size(kTypes) ||
      static_cast<size_t>(setting.scope) >= std::size(kScopes)) {
    return Incomplete(registrar, "a setting");
  }
  HooksOf(registrar).settings.push_back(
      {.name = setting.name,
       .description = setting.description == nullptr ? "" : setting.description,
       .type = kTypes[setting.type],
       .default_value = setting.default_value,
       .scope = kScopes[setting.scope],
       .minimum = setting.minimum,
       .maximum = setting.maximum});
  return TENON_OK;
}

tenon_status AddSettingCheck(tenon_registrar* registrar, const char* name,
                             tenon_setting_check check) {
  if (name == nullptr || check == nullptr) return Incomplete(registrar, "a setting's check");
  SettingCheck wrapped = [check, name = std::string(name)](
                             std::string_view proposed, std::string_view) -> StatusOr<std::string> {
    std::string spelling(proposed.size() + 256, '\0');
    if (check(Slice(proposed), spelling.data(), spelling.size()) != 0)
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

tenon_status AddMetrics(tenon_registrar* registrar, tenon_metric_collector collector) {
  if (collector == nullptr) return Incomplete(registrar, "metrics");
  HooksOf(registrar).collectors.push_back(collector);
  return TENON_OK;
}

tenon_status AddResourceKind(tenon_registrar* registrar, const char* name,
                             void (*release)(void*, uint64_t), void* context,
                             const tenon_resource_kind** kind) {
  if (name == nullptr || release == nullptr) return Incomplete(registrar, "a resource kind");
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

void ReportMetric(tenon_metric_sink* sink, const char* name, const tenon_label* labels,
                  uint32_t label_count, double value) {
  PluginMetric& metric = sink->metrics.emplace_back(PluginMetric{name, {}, value});
  for (const tenon_label& label : std::span(labels, label_count))
    metric.labels.emplace_back(label.name, label.value);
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

void DrainCounters(tenon_session* session, void (*take)(void*, const tenon_relation_counters*),
                   void* argument) {
  SessionContext::From(session).counters().Drain([&](Oid relation, const RelationCounters& c) {
    const tenon_relation_counters counters{sizeof counters, relation,       c.scans,
                                           c.rows_read,     c.rows_fetched, c.pages_visited,
                                           c.rows_inserted, c.rows_updated, c.rows_updated_in_page,
                                           c.rows_deleted};
    take(argument, &counters);
  });
}

void VisitRelation(const CatalogView& catalog, const CatalogObject& object,
                   tenon_relation_visitor visit, void* argument) {
  const auto* index = object.As<Index>();
  const Ref<Table> table = catalog.Find<Table>(index != nullptr ? index->table : object.oid);
  const Ref<CatalogObject> database = catalog.FindObject(object.database);
  if (table == nullptr || database == nullptr) return;
  const std::string schema = catalog.SchemaName(object.schema);
  const tenon_relation_info info{
      sizeof info,    object.oid,          table->oid,         database->name.c_str(),
      schema.c_str(), object.name.c_str(), table->name.c_str()};
  visit(argument, &info);
}

void ListRelations(tenon_session* handle, tenon_relation_visitor visit, void* argument) {
  const SessionContext& session = SessionContext::From(handle);
  if (!session.has_catalog()) return;
  for (const ObjectKind kind : {ObjectKind::kTable, ObjectKind::kIndex}) {
    for (const Ref<CatalogObject>& object : session.catalog().ListObjects(kind)) {
      VisitRelation(session.catalog(), *object, visit, argument);
    }
  }
}

void FindRelation(tenon_session* handle, Oid oid, tenon_relation_visitor visit, void* argument) {
  const SessionContext& session = SessionContext::From(handle);
  if (!session.has_catalog()) return;
  if (const Ref<CatalogObject> object = session.catalog().FindObject(oid))
    VisitRelation(session.catalog(), *object, visit, argument);
}

}  // namespace

const tenon_runtime_api& RuntimeApi() {
  static constexpr tenon_runtime_api kTable = {
      .size = sizeof(tenon_runtime_api),
      .add_observer = AddObserver,
      .add_worker = AddWorker,
      .add_setting = AddSetting,
      .add_setting_check = AddSettingCheck,
      .add_metrics = AddMetrics,
      .add_resource_kind = AddResourceKind,
      .open_timer = OpenTimer,
      .arm_timer = ArmTimer,
      .disarm_timer = [](tenon_timer* timer) { timer->Disarm(); },
      .close_timer = [](tenon_timer* timer) { delete timer; },
      .in_transaction = InTransaction,
      .session_memory = SessionMemory,
      .attach_segment = AttachSegment,
      .report_metric = ReportMetric,
      .reserve_resource = ReserveResource,
      .remember_resource = [](tenon_session* session, const tenon_resource_kind* kind,
                              uint64_t handle) { ResourcesOf(session).Remember(*kind, handle); },
      .forget_resource = [](tenon_session* session, const tenon_resource_kind* kind,
                            uint64_t handle) { ResourcesOf(session).Forget(*kind, handle); },
      .drain_counters = DrainCounters,
      .list_relations = ListRelations,
      .find_relation = FindRelation,
  };
  return kTable;
}

}  // namespace tenon
