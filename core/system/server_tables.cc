// The tables of pg_catalog that describe what is outside databases, and the session's settings.
#include <charconv>

#include "core/catalog/privileges.h"
#include "core/system/access_lists.h"
#include "core/system/system_table.h"
#include "core/system/type_facts.h"

namespace tenon {
namespace {

Status FillDatabase(TableRows& rows) {
  for (const Ref<SqlDatabase>& it : rows.catalog.List<SqlDatabase>()) {
    rows.Add({it->oid, it->name, it->owner, it->allows_connections, it->connection_limit,
              AccessList(rows.catalog, *it)});
  }
  return OkStatus();
}

Cell ValidUntil(const Role& role) { return If(role.valid_until != INT64_MAX, role.valid_until); }

Status FillRoles(TableRows& rows) {
  for (const Ref<Role>& it : rows.catalog.List<Role>()) {
    rows.Add({it->name, it->superuser, it->inherits, it->can_create_roles, it->can_create_databases,
              it->can_login, it->connection_limit, ValidUntil(*it), OptionArray(it->settings),
              it->oid});
  }
  return OkStatus();
}

Status FillUsers(TableRows& rows) {
  for (const Ref<Role>& it : rows.catalog.List<Role>()) {
    if (!it->can_login) continue;
    rows.Add({it->name, it->oid, it->can_create_databases, it->superuser, ValidUntil(*it),
              OptionArray(it->settings)});
  }
  return OkStatus();
}

// For the tables in which PostgreSQL shows passwords to superusers. None is shown here.
Status CheckMayReadSecrets(const TableRows& rows) {
  if (IsSuperuser(rows.catalog, rows.catalog.role())) return OkStatus();
  return SqlError(sqlstate::kInsufficientPrivilege, "permission denied for table pg_authid");
}

Status FillShadow(TableRows& rows) {
  RETURN_IF_ERROR(CheckMayReadSecrets(rows));
  return FillUsers(rows);
}

Status FillAuthorizations(TableRows& rows) {
  RETURN_IF_ERROR(CheckMayReadSecrets(rows));
  for (const Ref<Role>& it : rows.catalog.List<Role>()) {
    rows.Add({it->oid, it->name, it->superuser, it->inherits, it->can_create_roles,
              it->can_create_databases, it->can_login, it->connection_limit, ValidUntil(*it)});
  }
  return OkStatus();
}

Status FillGroups(TableRows& rows) {
  for (const Ref<Role>& group : rows.catalog.List<Role>()) {
    if (group->can_login) continue;
    std::vector<Oid> members;
    for (const Ref<CatalogObject>& linked : rows.catalog.Linked(group->oid, Link::kRole)) {
      if (linked->As<Role>()) members.push_back(linked->oid);
    }
    rows.Add({group->name, group->oid, OidArray(members)});
  }
  return OkStatus();
}

Status FillMembers(TableRows& rows) {
  Oid number = 0;  // A membership has no OID of its own.
  for (const Ref<Role>& it : rows.catalog.List<Role>()) {
    for (const RoleMembership& membership : it->member_of) {
      rows.Add({++number, membership.role, it->oid, membership.admin, it->inherits});
    }
  }
  return OkStatus();
}

Status FillStoredSettings(TableRows& rows) {
  for (const Ref<SqlDatabase>& it : rows.catalog.List<SqlDatabase>()) {
    if (!it->settings.empty()) rows.Add({it->oid, kNoOid, OptionArray(it->settings)});
  }
  for (const Ref<Role>& it : rows.catalog.List<Role>()) {
    if (!it->settings.empty()) rows.Add({kNoOid, it->oid, OptionArray(it->settings)});
  }
  return OkStatus();
}

Status FillExtension(TableRows& rows) {
  for (const Ref<Extension>& it : rows.catalog.List<Extension>())
    rows.Add({it->oid, it->name, it->owner, it->version});
  return OkStatus();
}

Status FillTablespace(TableRows& rows) {
  rows.Add({kDefaultTablespace, "pg_default"});
  return OkStatus();
}

std::string LimitText(const SettingDefinition& definition, double limit) {
  if (definition.type == SettingType::kInteger) return std::to_string(static_cast<int64_t>(limit));
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, limit).ptr};
}

Status FillSettings(TableRows& rows) {
  constexpr const char* kContexts[] = {"internal", "postmaster", "superuser", "user"};
  constexpr const char* kTypes[] = {"bool", "integer", "real", "string", "enum"};
  for (const SettingRow& row : rows.session.settings().List()) {
    const SettingDefinition& it = *row.definition;
    const bool is_number = it.type == SettingType::kInteger || it.type == SettingType::kReal;
    rows.Add({it.name, row.value, NullIfEmpty(UnitName(it.unit)), it.description,
              kContexts[static_cast<int>(it.scope)], kTypes[static_cast<int>(it.type)],
              row.value == row.reset_value ? "default" : "session",
              If(is_number, LimitText(it, it.minimum)), If(is_number, LimitText(it, it.maximum)),
              If(!it.choices.empty(), TextArray(it.choices)), it.default_value, row.reset_value});
  }
  return OkStatus();
}

constexpr SystemTable kTables[] = {
    {"pg_database",
     "oid oid, datname name, datdba oid, encoding int4=6, datlocprovider char=b, "
     "datistemplate bool=f, datallowconn bool, dathasloginevt bool=f, datconnlimit int4, "
     "datfrozenxid xid=0, datminmxid xid=0, dattablespace oid=1663, datcollate text=C, "
     "datctype text=C, datlocale text=C.UTF-8, daticurules text=, datcollversion text=, "
     "datacl aclitem[]",
     FillDatabase},
    {"pg_roles",
     "rolname name, rolsuper bool, rolinherit bool, rolcreaterole bool, rolcreatedb bool, "
     "rolcanlogin bool, rolreplication bool=f, rolconnlimit int4, rolpassword text=********, "
     "rolvaliduntil timestamptz, rolbypassrls bool=f, rolconfig text[], oid oid",
     FillRoles},
    {"pg_user",
     "usename name, usesysid oid, usecreatedb bool, usesuper bool, userepl bool=f, "
     "usebypassrls bool=f, passwd text=********, valuntil timestamptz, useconfig text[]",
     FillUsers},
    {"pg_authid",
     "oid oid, rolname name, rolsuper bool, rolinherit bool, rolcreaterole bool, "
     "rolcreatedb bool, rolcanlogin bool, rolreplication bool=f, rolbypassrls bool=f, "
     "rolconnlimit int4, rolpassword text=, rolvaliduntil timestamptz",
     FillAuthorizations},
    {"pg_shadow",
     "usename name, usesysid oid, usecreatedb bool, usesuper bool, userepl bool=f, "
     "usebypassrls bool=f, passwd text=, valuntil timestamptz, useconfig text[]",
     FillShadow},
    {"pg_group", "groname name, grosysid oid, grolist oid[]", FillGroups},
    {"pg_auth_members",
     "oid oid, roleid oid, member oid, grantor oid=10, admin_option bool, inherit_option bool, "
     "set_option bool=t",
     FillMembers},
    {"pg_db_role_setting", "setdatabase oid, setrole oid, setconfig text[]", FillStoredSettings},
    {"pg_extension",
     "oid oid, extname name, extowner oid, extnamespace oid=11, extrelocatable bool=f, "
     "extversion text, extconfig oid[]=, extcondition text[]=",
     FillExtension},
    {"pg_tablespace",
     "oid oid, spcname name, spcowner oid=10, spcacl aclitem[]=, spcoptions text[]=",
     FillTablespace},
    {"pg_settings",
     "name text, setting text, unit text, category text=, short_desc text, extra_desc text=, "
     "context text, vartype text, source text, min_val text, max_val text, enumvals text[], "
     "boot_val text, reset_val text, sourcefile text=, sourceline int4=, pending_restart bool=f",
     FillSettings},
};

}  // namespace

void RegisterServerTables(Registrar& registrar) { AddSystemTables(registrar, kTables); }

}  // namespace tenon
