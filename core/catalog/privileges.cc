#include "core/catalog/privileges.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/catalog/catalog_view.h"

namespace tenon {
namespace {

// `member`, and the roles that it reaches; with `inherited`, those whose privileges it has.
std::vector<Oid> RolesOf(const CatalogView& catalog, Oid member, bool inherited) {
  std::vector<Oid> roles = {member};
  for (size_t i = 0; i < roles.size(); ++i) {
    const Ref<Role> role = catalog.Find<Role>(roles[i]);
    if (!role || (inherited && !role->inherits)) continue;
    for (const RoleMembership& membership : role->member_of) {
      if (std::find(roles.begin(), roles.end(), membership.role) == roles.end()) {
        roles.push_back(membership.role);
      }
    }
  }
  return roles;
}

bool Contains(const std::vector<Oid>& roles, Oid role) {
  return std::find(roles.begin(), roles.end(), role) != roles.end();
}

}  // namespace

std::string_view KindName(ObjectKind kind) {
  switch (kind) {
    case ObjectKind::kDatabase:
      return "database";
    case ObjectKind::kRole:
      return "role";
    case ObjectKind::kSchema:
      return "schema";
    case ObjectKind::kTable:
      return "table";
    case ObjectKind::kIndex:
      return "index";
    case ObjectKind::kView:
      return "view";
    case ObjectKind::kSequence:
      return "sequence";
    case ObjectKind::kCompositeType:
    case ObjectKind::kDomain:
    case ObjectKind::kEnum:
      return "type";
    case ObjectKind::kStatistics:
      return "statistics";
    case ObjectKind::kExtension:
      return "extension";
    case ObjectKind::kPluginRecord:
      return "plugin";
  }
  return "object";
}

Privileges PrivilegeNamed(std::string_view name) {
  std::string word(name);
  absl::AsciiStrToUpper(&word);
  if (word == "TEMP") return kTemporaryPrivilege;
  for (const PrivilegeName& known : kPrivilegeNames) {
    if (known.name == word) return known.privilege;
  }
  return 0;
}

Privileges AllPrivileges(ObjectKind kind) {
  switch (kind) {
    case ObjectKind::kDatabase:
      return kCreatePrivilege | kTemporaryPrivilege | kConnectPrivilege;
    case ObjectKind::kSchema:
      return kUsagePrivilege | kCreatePrivilege;
    case ObjectKind::kTable:
    case ObjectKind::kView:
      return kInsertPrivilege | kSelectPrivilege | kUpdatePrivilege | kDeletePrivilege |
             kTruncatePrivilege | kReferencesPrivilege | kTriggerPrivilege | kMaintainPrivilege;
    case ObjectKind::kSequence:
      return kUsagePrivilege | kSelectPrivilege | kUpdatePrivilege;
    default:
      return 0;
  }
}

std::vector<Grant> EffectiveGrants(const CatalogObject& object) {
  if (object.has_grants) return object.grants;
  std::vector<Grant> grants;
  if (object.kind == ObjectKind::kDatabase) {
    grants.push_back({kPublicRole, object.owner, kTemporaryPrivilege | kConnectPrivilege});
  }
  grants.push_back({object.owner, object.owner, AllPrivileges(object.kind)});
  return grants;
}

bool IsSuperuser(const CatalogView& catalog, Oid role) {
  if (role == kFirstSuperuser) return true;
  const Ref<Role> found = catalog.Find<Role>(role);
  return found && found->superuser;
}

bool IsMemberOf(const CatalogView& catalog, Oid member, Oid role) {
  return Contains(RolesOf(catalog, member, false), role);
}

bool HasPrivilegesOf(const CatalogView& catalog, Oid member, Oid role) {
  return member == role || IsSuperuser(catalog, member) ||
         Contains(RolesOf(catalog, member, true), role);
}

Privileges PrivilegesOn(const CatalogView& catalog, Oid role, const CatalogObject& object,
                        bool grantable) {
  const Privileges all = AllPrivileges(object.kind);
  if (IsSuperuser(catalog, role) || object.oid == catalog.temp_schema()) return all;
  const std::vector<Oid> roles = RolesOf(catalog, role, true);
  if (grantable && Contains(roles, object.owner)) return all;
  Privileges held = 0;
  for (const Grant& grant : EffectiveGrants(object)) {
    if (grant.grantee == kPublicRole || Contains(roles, grant.grantee)) {
      held |= grantable ? grant.grantable : grant.privileges;
    }
  }
  return held;
}

Status CheckPrivileges(const CatalogView& catalog, Oid role, const CatalogObject& object,
                       Privileges needed) {
  if (IsSuperuser(catalog, role) || (needed & ~PrivilegesOn(catalog, role, object)) == 0) {
    return OkStatus();
  }
  return SqlError(sqlstate::kInsufficientPrivilege, "permission denied for ", KindName(object.kind),
                  " ", object.name);
}

Status CheckOwner(const CatalogView& catalog, Oid role, const CatalogObject& object) {
  if (HasPrivilegesOf(catalog, role, object.owner)) return OkStatus();
  return SqlError(sqlstate::kInsufficientPrivilege, "must be owner of ", KindName(object.kind), " ",
                  object.name);
}

}  // namespace tenon
