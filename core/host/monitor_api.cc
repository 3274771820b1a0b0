#include <algorithm>
#include <cstring>
#include <filesystem>
#include <string>
#include <unordered_map>

#include "core/base/shared_memory.h"
#include "core/base/timeout.h"
#include "core/catalog/catalog_view.h"
#include "core/catalog/privileges.h"
#include "core/heap/store.h"
#include "core/host/host_tables.h"
#include "core/host/plugin_host.h"
#include "core/host/registrar.h"
#include "core/host/server_inspector.h"

namespace tenon {
namespace {

template <typename Info>
using Visitor = tenon_status (*)(void*, const Info*);

// Fills a plugin's struct, which may be older or newer than the host's.
template <typename Sized>
void CopyOut(Sized from, Sized* to) {
  from.size = to->size;
  std::memset(to, 0, from.size);
  std::memcpy(to, &from, std::min<size_t>(from.size, sizeof from));
}

std::string_view TextOf(const char* text) { return text == nullptr ? "" : text; }

std::string NameOf(const CatalogView& catalog, Oid oid) {
  const Ref<CatalogObject> object = catalog.FindObject(oid);
  return object != nullptr ? object->name : std::string();
}

struct IdentityNames : SessionContext::Attachment {
  std::string database;
  std::string role;
};

void Identify(tenon_session* handle, tenon_identity* out) {
  SessionContext& session = SessionContext::From(handle);
  auto& names = session.attachment<IdentityNames>();
  tenon_identity identity{};
  if (session.has_catalog()) {
    const CatalogView& catalog = session.catalog();
    names.database = NameOf(catalog, catalog.database());
    names.role = NameOf(catalog, catalog.role());
    identity = {.process_id = session.process_id,
                .database = catalog.database(),
                .login_role = session.login_role,
                .current_role = catalog.role(),
                .is_superuser = IsSuperuser(catalog, catalog.role()) ? 1 : 0};
  }
  identity.database_name = names.database.c_str();
  identity.role_name = names.role.c_str();
  CopyOut(identity, out);
}

int32_t CurrentRoleHasPrivilegesOf(tenon_session* handle, Oid role) {
  const SessionContext& session = SessionContext::From(handle);
  if (!session.has_catalog()) return 0;
  return HasPrivilegesOf(session.catalog(), session.catalog().role(), role) ? 1 : 0;
}

template <ObjectKind kKind>
tenon_status ListObjects(tenon_session* handle, Visitor<tenon_object_info> visit, void* argument) {
  const SessionContext& session = SessionContext::From(handle);
  if (!session.has_catalog()) return TENON_OK;
  for (const Ref<CatalogObject>& object : session.catalog().ListObjects(kKind)) {
    const tenon_object_info info{sizeof info, object->oid, object->name.c_str()};
    if (visit(argument, &info) != TENON_OK) return TENON_FAILED;
  }
  return TENON_OK;
}

tenon_status VisitRelation(const CatalogView& catalog, const Ref<CatalogObject>& object,
                           Visitor<tenon_relation_info> visit, void* argument) {
  const auto* index = object->As<Index>();
  const Ref<Table> table =
      index != nullptr ? catalog.Find<Table>(index->table) : RefAs<Table>(object);
  const Ref<CatalogObject> database = catalog.FindObject(object->database);
  if (table == nullptr || database == nullptr) return TENON_OK;
  const std::string schema = catalog.SchemaName(object->schema);
  const tenon_relation_info info{
      .size = sizeof info,
      .flags = (table->is_partitioned() ? uint32_t{TENON_RELATION_PARTITIONED} : 0) |
               (table->temporary ? uint32_t{TENON_RELATION_TEMPORARY} : 0),
      .oid = object->oid,
      .table = table->oid,
      .database_oid = database->oid,
      .owner = table->owner,
      .database = database->name.c_str(),
      .schema = schema.c_str(),
      .name = object->name.c_str(),
      .table_name = table->name.c_str()};
  return visit(argument, &info);
}

tenon_status ListRelations(tenon_session* handle, Visitor<tenon_relation_info> visit,
                           void* argument) {
  const SessionContext& session = SessionContext::From(handle);
  if (!session.has_catalog()) return TENON_OK;
  for (const ObjectKind kind : {ObjectKind::kTable, ObjectKind::kIndex}) {
    for (const Ref<CatalogObject>& object : session.catalog().ListObjects(kind)) {
      if (VisitRelation(session.catalog(), object, visit, argument) != TENON_OK)
        return TENON_FAILED;
    }
  }
  return TENON_OK;
}

tenon_status FindRelation(tenon_session* handle, Oid oid, Visitor<tenon_relation_info> visit,
                          void* argument) {
  const SessionContext& session = SessionContext::From(handle);
  if (!session.has_catalog()) return TENON_OK;
  if (!session.transaction().active()) session.catalog().Refresh();
  const Ref<CatalogObject> object = session.catalog().FindObject(oid);
  if (object == nullptr || object->oid != oid) return TENON_OK;
  return VisitRelation(session.catalog(), object, visit, argument);
}

tenon_table_estimates EstimatesOf(const SessionContext& session, Oid oid) {
  const Ref<Table> table = session.has_catalog() ? session.catalog().Find<Table>(oid) : nullptr;
  if (table == nullptr || table->file == 0) return {};
  const StatusOr<std::shared_ptr<Heap>> heap = session.store().OpenHeap(table->file);
  if (!heap.ok()) return {};
  const HeapActivity& activity = (*heap)->activity();
  int64_t base = activity.rows_at_vacuum;
  if (!activity.maps_complete) {
    const Ref<Statistics> analyzed = session.catalog().StatisticsOf(oid);
    if (analyzed != nullptr) base = static_cast<int64_t>(analyzed->rows);
  }
  const auto count = [](int64_t rows) { return static_cast<uint64_t>(std::max<int64_t>(rows, 0)); };
  return {.pages = (*heap)->page_count(),
          .live_rows = count(base + activity.inserts_since_vacuum - activity.deletes_since_vacuum),
          .dead_rows = count(activity.dead_rows),
          .changes_since_analyze = count(activity.changes_since_analyze),
          .inserts_since_vacuum = count(activity.inserts_since_vacuum)};
}

std::vector<SessionSummary> SessionsOf(const SessionContext& session) {
  const ServerInspector* inspector = session.server().inspector;
  return inspector != nullptr ? inspector->InspectSessions() : std::vector<SessionSummary>();
}

template <typename Key>
std::unordered_map<Key, int32_t> ProcessIdsBy(const SessionContext& session,
                                              Key SessionSummary::*key) {
  std::unordered_map<Key, int32_t> ids;
  for (const SessionSummary& client : SessionsOf(session)) ids[client.*key] = client.process_id;
  return ids;
}

tenon_status ListSessions(tenon_session* handle, Visitor<tenon_session_info> visit,
                          void* argument) {
  for (const SessionSummary& client : SessionsOf(SessionContext::From(handle))) {
    const tenon_session_info info{.size = sizeof info,
                                  .process_id = client.process_id,
                                  .database = client.database,
                                  .login_role = client.login_role,
                                  .activity = client.activity,
                                  .client_port = client.client_port,
                                  .client_address = client.client_address.c_str(),
                                  .protocol = client.protocol.c_str(),
                                  .application_name = client.application_name.c_str(),
                                  .query = Slice(client.query),
                                  .session_start = client.session_start,
                                  .transaction_start = client.transaction_start,
                                  .query_start = client.query_start,
                                  .activity_start = client.activity_start};
    if (visit(argument, &info) != TENON_OK) return TENON_FAILED;
  }
  return TENON_OK;
}

int32_t TargetOf(LockTag::Kind kind) {
  switch (kind) {
    case LockTag::Kind::kRelation:
      return TENON_LOCK_ON_RELATION;
    case LockTag::Kind::kObject:
      return TENON_LOCK_ON_OBJECT;
    case LockTag::Kind::kAdvisory:
      return TENON_LOCK_ON_ADVISORY_KEY;
    case LockTag::Kind::kAdvisoryPair:
      return TENON_LOCK_ON_ADVISORY_PAIR;
    default:
      return TENON_LOCK_ON_NAME;
  }
}

Oid DatabaseOf(const SessionContext& session, const LockTag& tag) {
  if (tag.is_advisory()) return tag.database;
  if (TargetOf(tag.kind) == TENON_LOCK_ON_NAME || !session.has_catalog()) return kNoOid;
  const Ref<CatalogObject> object = session.catalog().FindObject(static_cast<Oid>(tag.id));
  return object != nullptr ? object->database : kNoOid;
}

tenon_status ListLocks(tenon_session* handle, Visitor<tenon_lock_info> visit, void* argument) {
  const SessionContext& session = SessionContext::From(handle);
  const std::vector<LockReport> locks = session.store().transactions().ListLocks();
  auto process_ids = ProcessIdsBy(session, &SessionSummary::session_number);
  for (const LockReport& lock : locks) {
    const bool on_transaction = lock.awaited_transaction != 0;
    const std::string mode(LockModeName(on_transaction ? LockMode::kShare : lock.mode));
    const tenon_lock_info info{
        .size = sizeof info,
        .target = on_transaction ? TENON_LOCK_ON_TRANSACTION : TargetOf(lock.tag.kind),
        .key = on_transaction ? lock.awaited_transaction : lock.tag.id,
        .mode = mode.c_str(),
        .database = on_transaction ? kNoOid : DatabaseOf(session, lock.tag),
        .process_id = process_ids[lock.session],
        .granted = lock.granted ? 1 : 0,
        .fast_path = lock.fast_path ? 1 : 0};
    if (visit(argument, &info) != TENON_OK) return TENON_FAILED;
  }
  return TENON_OK;
}

tenon_status ListSegments(tenon_session* handle, Visitor<tenon_segment_info> visit,
                          void* argument) {
  const SharedMemory& memory = SessionContext::From(handle).store().storage().shared_memory();
  for (const SharedMemory::Segment& segment : memory.List()) {
    const tenon_segment_info info{.size = sizeof info,
                                  .name = segment.name.c_str(),
                                  .bytes = segment.bytes.size(),
                                  .resident_bytes = SharedMemory::ResidentBytes(segment)};
    if (visit(argument, &info) != TENON_OK) return TENON_FAILED;
  }
  return TENON_OK;
}

tenon_status ListTimers(tenon_session* handle, Visitor<tenon_timer_info> visit, void* argument) {
  const SessionContext& session = SessionContext::From(handle);
  auto process_ids = ProcessIdsBy(session, &SessionSummary::interrupt);
  for (const TimeoutManager::ArmedTimer& timer : session.server().timeouts->ListArmed()) {
    const tenon_timer_info info{sizeof info, process_ids[timer.owner], timer.name.c_str(),
                                timer.remaining / std::chrono::microseconds(1)};
    if (visit(argument, &info) != TENON_OK) return TENON_FAILED;
  }
  return TENON_OK;
}

tenon_status ListPlugins(tenon_session* handle, Visitor<tenon_plugin_info> visit, void* argument) {
  SessionContext& session = SessionContext::From(handle);
  // A plugin's init runs under the lock of the list, and has no catalog.
  if (!session.has_catalog() || session.server().inspector == nullptr) {
    return session.Raise(
        SqlError(sqlstate::kObjectNotInPrerequisiteState,
                 "plugins cannot be listed while one loads, or in a background worker"));
  }
  for (const PluginInfo& plugin : session.server().inspector->InspectPlugins()) {
    if (plugin.path.empty()) continue;
    const std::string file = std::filesystem::path(plugin.path).filename();
    const tenon_plugin_info info{sizeof info,
                                 plugin.abi_version,
                                 plugin.name.c_str(),
                                 plugin.version.c_str(),
                                 plugin.description.c_str(),
                                 file.c_str()};
    if (visit(argument, &info) != TENON_OK) return TENON_FAILED;
  }
  return TENON_OK;
}

void ReadFigures(tenon_session* handle, tenon_server_figures* out) {
  const SessionContext& session = SessionContext::From(handle);
  const StorageStatistics storage = session.store().storage().statistics();
  const ServerInspector* inspector = session.server().inspector;
  CopyOut({.page_bytes = kPageSize,
           .start_time = inspector != nullptr ? inspector->start_time() : 0,
           .pool_pages = storage.pool_pages,
           .cached_pages = storage.cached_pages,
           .dirty_pages = storage.dirty_pages,
           .page_reads = storage.page_reads,
           .page_writes = storage.page_writes,
           .evictions = storage.evictions,
           .wal_records = storage.wal_records,
           .wal_page_images = storage.wal_page_images,
           .wal_bytes = storage.wal_bytes,
           .wal_syncs = storage.wal_syncs,
           .checkpoints = storage.checkpoints,
           .deadlocks = session.store().transactions().deadlock_count()},
          out);
}

tenon_status AddMetrics(tenon_registrar* handle, tenon_metric_collector collector, void* context) {
  HostRegistrar& registrar = HostRegistrar::From(handle);
  if (collector == nullptr) {
    return registrar.Refuse(
        SqlError(sqlstate::kInvalidObjectDefinition, "a collector of metrics needs a function"));
  }
  registrar.hooks.collectors.push_back({collector, context});
  return TENON_OK;
}

Status AddSample(tenon_metric_sink& sink, const tenon_metric* metric,
                 std::span<const tenon_label> labels, double value) {
  RETURN_IF_ERROR(sink.session.CheckInterrupt());
  if (metric == nullptr || metric->size < sizeof(tenon_metric) ||
      (metric->kind != TENON_METRIC_GAUGE && metric->kind != TENON_METRIC_COUNTER)) {
    return SqlError(sqlstate::kInvalidParameterValue, "a metric needs its size and a known kind");
  }
  sink.labels.clear();
  for (const tenon_label& label : labels)
    sink.labels.emplace_back(TextOf(label.name), TextOf(label.value));
  const MetricKind kind =
      metric->kind == TENON_METRIC_COUNTER ? MetricKind::kCounter : MetricKind::kGauge;
  return sink.selection.Add(TextOf(metric->name), TextOf(metric->help), kind, sink.labels, value);
}

}  // namespace

const tenon_monitor_api& MonitorApi() {
  static constexpr tenon_monitor_api kTable = {
      .size = sizeof(tenon_monitor_api),
      .identify = Identify,
      .has_privileges_of = CurrentRoleHasPrivilegesOf,
      .list_databases = ListObjects<ObjectKind::kDatabase>,
      .list_roles = ListObjects<ObjectKind::kRole>,
      .list_relations = ListRelations,
      .find_relation = FindRelation,
      .estimate_table =
          [](tenon_session* session, Oid table, tenon_table_estimates* estimates) {
            CopyOut(EstimatesOf(SessionContext::From(session), table), estimates);
          },
      .list_sessions = ListSessions,
      .list_locks = ListLocks,
      .list_segments = ListSegments,
      .list_timers = ListTimers,
      .list_plugins = ListPlugins,
      .read_figures = ReadFigures,
      .add_metrics = AddMetrics,
      .wants_metric = [](tenon_metric_sink* sink, const char* name) -> int32_t {
        return sink->selection.Wants(TextOf(name)) ? 1 : 0;
      },
      .report_metric =
          [](tenon_metric_sink* sink, const tenon_metric* metric, const tenon_label* labels,
             uint32_t label_count, double value) {
            return sink->session.FromStatus(AddSample(*sink, metric, {labels, label_count}, value));
          },
  };
  return kTable;
}

}  // namespace tenon
