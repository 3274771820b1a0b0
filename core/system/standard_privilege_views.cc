// The views of information_schema on roles and privileges.
#include "core/catalog/privileges.h"
#include "core/system/standard_views.h"

namespace tenon {
namespace {

// One privilege that the role has given, or holds.
struct Held {
  Cell grantor;
  Cell grantee;
  const PrivilegeName& privilege;
  const char* grantable;
};

std::vector<Held> HeldOn(const TableRows& rows, const CatalogObject& object, Privileges among,
                         bool with_public = true) {
  const auto is_ours = [&](Oid role) {
    return role == kPublicRole ? with_public
                               : HasPrivilegesOf(rows.catalog, rows.catalog.role(), role);
  };
  std::vector<Held> held;
  for (const Grant& grant : EffectiveGrants(object)) {
    if (!is_ours(grant.grantee) && !is_ours(grant.grantor)) continue;
    for (const PrivilegeName& named : kPrivilegeNames) {
      if ((grant.privileges & named.privilege & among) == 0) continue;
      held.push_back(
          {rows.NameOf(grant.grantor),
           grant.grantee == kPublicRole ? "PUBLIC" : rows.NameOf(grant.grantee), named,
           YesOrNo(grant.grantee == object.owner || (grant.grantable & named.privilege) != 0)});
    }
  }
  return held;
}

template <bool kWithPublic>
Status FillTablePrivileges(TableRows& rows) {
  for (const Ref<Relation>& table : TablesAndViews(rows)) {
    for (const Held& it : HeldOn(rows, *table, ~kMaintainPrivilege, kWithPublic)) {
      rows.Add({it.grantor, it.grantee, DatabaseName(rows), rows.NameOf(table->schema), table->name,
                it.privilege.name, it.grantable,
                YesOrNo(it.privilege.privilege == kSelectPrivilege)});
    }
  }
  return OkStatus();
}

// A column has the privileges of its table.
template <bool kWithPublic>
Status FillColumnPrivileges(TableRows& rows) {
  constexpr Privileges kOfColumns =
      kInsertPrivilege | kSelectPrivilege | kUpdatePrivilege | kReferencesPrivilege;
  for (const Ref<Relation>& table : TablesAndViews(rows)) {
    for (const Held& it : HeldOn(rows, *table, kOfColumns, kWithPublic)) {
      for (const int column : table->LiveColumns()) {
        rows.Add({it.grantor, it.grantee, DatabaseName(rows), rows.NameOf(table->schema),
                  table->name, table->columns[column].name, it.privilege.name, it.grantable});
      }
    }
  }
  return OkStatus();
}

Status FillUsagePrivileges(TableRows& rows) {
  for (const Ref<Sequence>& sequence : rows.catalog.List<Sequence>()) {
    for (const Held& it : HeldOn(rows, *sequence, kUsagePrivilege)) {
      rows.Add({it.grantor, it.grantee, DatabaseName(rows), rows.NameOf(sequence->schema),
                sequence->name, it.grantable});
    }
  }
  return OkStatus();
}

Status FillEnabledRoles(TableRows& rows) {
  for (const Ref<Role>& it : rows.catalog.List<Role>()) {
    if (HasPrivilegesOf(rows.catalog, rows.catalog.role(), it->oid)) rows.Add({it->name});
  }
  return OkStatus();
}

Status FillApplicableRoles(TableRows& rows) {
  for (const Ref<Role>& it : rows.catalog.List<Role>()) {
    if (!HasPrivilegesOf(rows.catalog, rows.catalog.role(), it->oid)) continue;
    for (const RoleMembership& membership : it->member_of)
      rows.Add({it->name, rows.NameOf(membership.role), YesOrNo(membership.admin)});
  }
  return OkStatus();
}

constexpr char kTableColumns[] =
    "grantor name, grantee name, table_catalog name, table_schema name, table_name name, "
    "privilege_type varchar, is_grantable varchar, with_hierarchy varchar";
constexpr char kColumnColumns[] =
    "grantor name, grantee name, table_catalog name, table_schema name, table_name name, "
    "column_name name, privilege_type varchar, is_grantable varchar";

constexpr SystemTable kTables[] = {
    {"information_schema.table_privileges", kTableColumns, FillTablePrivileges<true>},
    {"information_schema.role_table_grants", kTableColumns, FillTablePrivileges<false>},
    {"information_schema.column_privileges", kColumnColumns, FillColumnPrivileges<true>},
    {"information_schema.role_column_grants", kColumnColumns, FillColumnPrivileges<false>},
    {"information_schema.usage_privileges",
     "grantor name, grantee name, object_catalog name, object_schema name, object_name name, "
     "object_type varchar=SEQUENCE, privilege_type varchar=USAGE, is_grantable varchar",
     FillUsagePrivileges},
    {"information_schema.enabled_roles", "role_name name", FillEnabledRoles},
    {"information_schema.applicable_roles", "grantee name, role_name name, is_grantable varchar",
     FillApplicableRoles},
};

}  // namespace

void RegisterStandardPrivilegeViews(Registrar& registrar) { AddSystemTables(registrar, kTables); }

}  // namespace tenon
