#ifndef TENON_CORE_ENGINE_ACTING_ROLE_H_
#define TENON_CORE_ENGINE_ACTING_ROLE_H_

#include <string>
#include <string_view>

#include "core/base/status.h"
#include "core/catalog/catalog_view.h"
#include "core/catalog/privileges.h"
#include "core/runtime/session_context.h"

namespace tenon {

// For a session whose SET ROLE no longer holds. It has only what is granted to PUBLIC.
inline constexpr Oid kVanishedRole = UINT32_MAX;

// The role that a value of the setting `role` stands for, if `login_role` may act as it.
inline StatusOr<Oid> ActingRole(const CatalogView& catalog, Oid login_role, std::string_view name) {
  if (name == "none") return login_role;
  const Ref<Role> role = catalog.FindRole(name);
  if (role == nullptr) {
    return SqlError(sqlstate::kInvalidParameterValue, "role ", Quoted(name), " does not exist");
  }
  if (IsSuperuser(catalog, login_role) || IsMemberOf(catalog, login_role, role->oid)) {
    return role->oid;
  }
  return SqlError(sqlstate::kInsufficientPrivilege, "permission denied to set role ", Quoted(name));
}

// The role that logged in, as it was named then.
struct AuthenticatedRole : SessionContext::Attachment {
  static AuthenticatedRole& Of(SessionContext& session) {
    return session.attachment<AuthenticatedRole>();
  }

  // The role that a value of the setting `session_authorization` stands for, if that is allowed.
  StatusOr<Oid> SessionRole(const CatalogView& catalog, std::string_view wanted) const {
    if (wanted == name) return oid;
    const Ref<Role> role = catalog.FindRole(wanted);
    if (role == nullptr)
      return SqlError(sqlstate::kInvalidParameterValue, "role ", Quoted(wanted), " does not exist");
    if (role->oid == oid || IsSuperuser(catalog, oid)) return role->oid;
    return SqlError(sqlstate::kInsufficientPrivilege,
                    "permission denied to set session authorization ", Quoted(wanted));
  }

  Oid oid = kNoOid;
  std::string name;
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_ACTING_ROLE_H_
