// The host's monitoring functions, in C++.
#ifndef TENON_PLUGINS_PGSTATS_HOST_LISTS_H_
#define TENON_PLUGINS_PGSTATS_HOST_LISTS_H_

#include <map>
#include <optional>
#include <string>

#include "tenon/helpers.h"
#include "tenon/plugin.h"

namespace tenon::pgstats {

namespace internal {

template <typename Visit>
struct Visitor {
  template <typename Info>
  static tenon_status Call(void* argument, const Info* item) noexcept {
    auto& visitor = *static_cast<Visitor*>(argument);
    try {
      visitor.visit(*item);
      return TENON_OK;
    } catch (...) {
      return RaiseCurrentException(visitor.session);
    }
  }

  tenon_session* session;
  Visit& visit;
};

}  // namespace internal

// Calls `visit` with each item of a list, such as host->monitor->list_locks.
template <typename List, typename Visit>
tenon_status ForEach(List list, tenon_session* session, Visit visit) {
  internal::Visitor<Visit> visitor{session, visit};
  return list(session, internal::Visitor<Visit>::Call, &visitor);
}

// Calls `visit` with the relation's tenon_relation_info, if it exists.
template <typename Visit>
tenon_status IfRelationExists(tenon_session* session, Oid oid, Visit visit) {
  internal::Visitor<Visit> visitor{session, visit};
  return host->monitor->find_relation(session, oid, internal::Visitor<Visit>::Call, &visitor);
}

inline tenon_identity IdentityOf(tenon_session* session) {
  tenon_identity identity{.size = sizeof identity};
  host->monitor->identify(session, &identity);
  return identity;
}

// Whether a session may read what `role` has sent.
inline bool MaySee(const tenon_identity& viewer, Oid role) {
  return viewer.is_superuser != 0 || viewer.current_role == role;
}

inline tenon_server_figures FiguresOf(tenon_session* session) {
  tenon_server_figures figures{.size = sizeof figures};
  host->monitor->read_figures(session, &figures);
  return figures;
}

inline tenon_table_estimates EstimatesOf(tenon_session* session, Oid table) {
  tenon_table_estimates estimates{.size = sizeof estimates};
  host->monitor->estimate_table(session, table, &estimates);
  return estimates;
}

// The names of databases and roles.
struct Names {
  tenon_status Load(tenon_session* session) {
    TENON_TRY(ForEach(host->monitor->list_databases, session,
                      [&](const tenon_object_info& info) { databases[info.oid] = info.name; }));
    return ForEach(host->monitor->list_roles, session,
                   [&](const tenon_object_info& info) { roles[info.oid] = info.name; });
  }

  static std::optional<std::string> Find(const std::map<Oid, std::string>& names, Oid oid) {
    const auto found = names.find(oid);
    return found == names.end() ? std::nullopt : std::optional(found->second);
  }

  std::map<Oid, std::string> databases;
  std::map<Oid, std::string> roles;
};

// As pg_stat_activity words a TENON_ACTIVITY_ value.
inline const char* ActivityName(int32_t activity) {
  switch (activity) {
    case TENON_ACTIVITY_IDLE:
      return "idle";
    case TENON_ACTIVITY_IN_TRANSACTION:
      return "idle in transaction";
    case TENON_ACTIVITY_IN_FAILED_TRANSACTION:
      return "idle in transaction (aborted)";
    default:
      return "active";
  }
}

}  // namespace tenon::pgstats

#endif  // TENON_PLUGINS_PGSTATS_HOST_LISTS_H_
