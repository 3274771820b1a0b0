// Who may do what. A superuser may do anything.
#ifndef TENON_CORE_CATALOG_PRIVILEGES_H_
#define TENON_CORE_CATALOG_PRIVILEGES_H_

#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/catalog/object.h"

namespace tenon {

class CatalogView;

// As messages name the kind: "table".
std::string_view KindName(ObjectKind kind);

struct PrivilegeName {
  Privileges privilege;
  std::string_view name;
  char letter;  // In an access control list.
};
// In the order in which PostgreSQL prints them.
inline constexpr PrivilegeName kPrivilegeNames[] = {
    {kInsertPrivilege, "INSERT", 'a'},     {kSelectPrivilege, "SELECT", 'r'},
    {kUpdatePrivilege, "UPDATE", 'w'},     {kDeletePrivilege, "DELETE", 'd'},
    {kTruncatePrivilege, "TRUNCATE", 'D'}, {kReferencesPrivilege, "REFERENCES", 'x'},
    {kTriggerPrivilege, "TRIGGER", 't'},   {kUsagePrivilege, "USAGE", 'U'},
    {kCreatePrivilege, "CREATE", 'C'},     {kTemporaryPrivilege, "TEMPORARY", 'T'},
    {kConnectPrivilege, "CONNECT", 'c'},   {kMaintainPrivilege, "MAINTAIN", 'm'},
};

// In any letter case. 0 for an unknown name.
Privileges PrivilegeNamed(std::string_view name);

// Every privilege that an object of this kind has.
Privileges AllPrivileges(ObjectKind kind);

// The object's grants, or the defaults of its kind if it has none of its own.
std::vector<Grant> EffectiveGrants(const CatalogObject& object);

bool IsSuperuser(const CatalogView& catalog, Oid role);

// Whether `member` is `role` or belongs to it, directly or not. Being a superuser does not count.
bool IsMemberOf(const CatalogView& catalog, Oid member, Oid role);

// Whether `member` is a superuser, is `role`, or inherits its privileges.
bool HasPrivilegesOf(const CatalogView& catalog, Oid member, Oid role);

// What `role` holds on `object`; with `grantable`, what it may pass on.
Privileges PrivilegesOn(const CatalogView& catalog, Oid role, const CatalogObject& object,
                        bool grantable = false);

// These fail with 42501. `role` must hold all of `needed`.
Status CheckPrivileges(const CatalogView& catalog, Oid role, const CatalogObject& object,
                       Privileges needed);
Status CheckOwner(const CatalogView& catalog, Oid role, const CatalogObject& object);

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_PRIVILEGES_H_
