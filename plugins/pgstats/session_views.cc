// What sessions are doing, holding and waiting for.
#include <map>

#include "plugins/pgstats/host_lists.h"
#include "plugins/pgstats/views.h"

namespace tenon::pgstats {
namespace {

using Text = std::optional<std::string>;

const char* LockType(int32_t target) {
  switch (target) {
    case TENON_LOCK_ON_RELATION:
      return "relation";
    case TENON_LOCK_ON_OBJECT:
      return "object";
    case TENON_LOCK_ON_ADVISORY_KEY:
    case TENON_LOCK_ON_ADVISORY_PAIR:
      return "advisory";
    case TENON_LOCK_ON_TRANSACTION:
      return "transactionid";
    default:
      return "name";
  }
}

tenon_status FillActivity(tenon_session* session, ViewRows& rows) {
  const tenon_identity viewer = IdentityOf(session);
  Names names;
  TENON_TRY(names.Load(session));
  std::map<int32_t, const char*> awaited;
  TENON_TRY(ForEach(host->monitor->list_locks, session, [&](const tenon_lock_info& lock) {
    if (lock.granted == 0) awaited[lock.process_id] = LockType(lock.target);
  }));
  return ForEach(host->monitor->list_sessions, session, [&](const tenon_session_info& client) {
    const bool shown = MaySee(viewer, client.login_role) || client.process_id == viewer.process_id;
    const auto time = [&](int64_t moment) { return If(shown && moment != 0, moment); };
    Text wait_type;
    Text wait;
    if (const auto lock = awaited.find(client.process_id); shown && lock != awaited.end()) {
      wait_type = "Lock";
      wait = lock->second;
    } else if (shown && client.activity != TENON_ACTIVITY_ACTIVE) {
      wait_type = "Client";
      wait = "ClientRead";
    }
    const bool has_address = shown && *client.client_address != '\0';
    rows.Add(client.database, Names::Find(names.databases, client.database), client.process_id,
             client.login_role, Names::Find(names.roles, client.login_role),
             client.application_name, If(has_address, std::string(client.client_address)),
             If(has_address, client.client_port), time(client.session_start),
             time(client.transaction_start), time(client.query_start), time(client.activity_start),
             wait_type, wait, If(shown, std::string(ActivityName(client.activity))),
             shown ? View(client.query) : kHiddenText, "client backend", client.protocol);
  });
}

tenon_status FillLocks(tenon_session* session, ViewRows& rows) {
  return ForEach(host->monitor->list_locks, session, [&](const tenon_lock_info& lock) {
    const bool is_pair = lock.target == TENON_LOCK_ON_ADVISORY_PAIR;
    const bool is_advisory = is_pair || lock.target == TENON_LOCK_ON_ADVISORY_KEY;
    const bool has_two_halves = is_advisory || lock.target == TENON_LOCK_ON_NAME;
    const auto low = static_cast<Oid>(lock.key);
    rows.Add(LockType(lock.target), UnlessZero(lock.database),
             If(lock.target == TENON_LOCK_ON_RELATION, low),
             If(lock.target == TENON_LOCK_ON_TRANSACTION, lock.key),
             If(has_two_halves, static_cast<Oid>(lock.key >> 32)),
             If(has_two_halves || lock.target == TENON_LOCK_ON_OBJECT, low),
             If(is_advisory, static_cast<int16_t>(is_pair ? 2 : 1)), UnlessZero(lock.process_id),
             lock.mode, lock.granted != 0, lock.fast_path != 0);
  });
}

tenon_status FillTimers(tenon_session* session, ViewRows& rows) {
  return ForEach(host->monitor->list_timers, session, [&](const tenon_timer_info& timer) {
    rows.Add(UnlessZero(timer.process_id), timer.name,
             static_cast<double>(timer.remaining_microseconds) / 1000);
  });
}

constexpr TableRow kViews[] = {
    DefineView<FillActivity>(
        "pg_stat_activity",
        "() -> table(datid oid, datname name, pid int4, usesysid oid, usename name, "
        "application_name text, client_addr text, client_port int4, backend_start timestamptz, "
        "xact_start timestamptz, query_start timestamptz, state_change timestamptz, "
        "wait_event_type text, wait_event text, state text, query text, backend_type text, "
        "protocol text)"),
    DefineView<FillLocks>(
        "pg_locks",
        "() -> table(locktype text, database oid, relation oid, transactionid int8, classid oid, "
        "objid oid, objsubid int2, pid int4, mode text, granted bool, fastpath bool)"),
    DefineView<FillTimers>("tenon_stat_timers",
                           "() -> table(pid int4, name text, remaining_ms float8)"),
};

}  // namespace

void RegisterSessionViews(Registrar& registrar) { registrar.Add(kViews); }

}  // namespace tenon::pgstats
