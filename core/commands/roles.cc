// Roles, their memberships and settings, and what they own.
#include "core/base/scram.h"
#include "core/commands/drop.h"
#include "core/commands/statements.h"
#include "core/commands/table_options.h"
#include "core/runtime/type_operations.h"
#include "core/sql/parse/keywords.h"

namespace tenon {
namespace {

constexpr TypeRef kTimestampTzType{TENON_OID_TIMESTAMPTZ, kNoTypmod, 8};

Status Denied(std::string_view action) {
  return SqlError(sqlstate::kInsufficientPrivilege, "permission denied to ", action);
}

Role CurrentRole(Ddl& ddl) {
  const Ref<Role> role = ddl.catalog.Find<Role>(ddl.catalog.role());
  return role ? *role : Role();
}

// Whether the current role may grant `role` to others.
bool HasAdminOption(Ddl& ddl, const Role& role) {
  if (CurrentRole(ddl).superuser) return true;
  if (role.superuser) return false;
  for (const Ref<CatalogObject>& object : ddl.catalog.Linked(role.oid, Link::kRole)) {
    const auto* member = object->As<Role>();
    if (member == nullptr || !HasPrivilegesOf(ddl.catalog, ddl.catalog.role(), member->oid))
      continue;
    for (const RoleMembership& membership : member->member_of) {
      if (membership.role == role.oid && membership.admin) return true;
    }
  }
  return false;
}

Status ApplyRoleOptions(Ddl& ddl, const ast::RoleOptions& options, Role& role) {
  const Role actor = CurrentRole(ddl);
  if (options.replication == true || options.bypass_rls == true)
    return NotSupported("REPLICATION or BYPASSRLS");
  if (!actor.superuser && (options.superuser == true ||
                           (options.create_database == true && !actor.can_create_databases))) {
    return Denied("give a role an attribute that the current role lacks");
  }
  if (role.oid == kFirstSuperuser && options.superuser == false) {
    return NotSupported("taking SUPERUSER from the first superuser");
  }
  if (options.connection_limit.value_or(-1) < -1) {
    return SqlError(sqlstate::kInvalidParameterValue,
                    "invalid connection limit: ", *options.connection_limit);
  }
  role.superuser = options.superuser.value_or(role.superuser);
  role.can_create_databases = options.create_database.value_or(role.can_create_databases);
  role.can_create_roles = options.create_role.value_or(role.can_create_roles);
  role.inherits = options.inherit.value_or(role.inherits);
  role.can_login = options.login.value_or(role.can_login);
  role.connection_limit = options.connection_limit.value_or(role.connection_limit);
  if (const std::optional<std::string>& password = options.password) {
    constexpr size_t kMd5HashSize = 35;
    if (password->size() == kMd5HashSize && password->starts_with("md5"))
      return NotSupported("an MD5 password");
    role.password_verifier = password->empty() || ScramVerifier::Parse(*password)
                                 ? *password
                                 : ScramVerifier::ForPassword(*password).ToString();
  }
  if (options.valid_until) {
    ASSIGN_OR_RETURN(const Value time,
                     ParseValue(ddl.session, kTimestampTzType, *options.valid_until));
    role.valid_until = time.As<int64_t>();
  }
  return OkStatus();
}

// `admin` is left as it is if it is absent.
Status AddMember(Ddl& ddl, Oid group, Oid member, std::optional<bool> admin) {
  if (IsMemberOf(ddl.catalog, group, member)) {
    return SqlError(sqlstate::kInvalidGrantOperation, "role ", Quoted(ddl.Get<Role>(group)->name),
                    " is a member of role ", Quoted(ddl.Get<Role>(member)->name));
  }
  return ddl.Edit<Role>(member, [&](Role& it) {
    for (RoleMembership& membership : it.member_of) {
      if (membership.role != group) continue;
      membership.admin = admin.value_or(membership.admin);
      return;
    }
    it.member_of.push_back({group, admin.value_or(false)});
  });
}

Status RemoveMember(Ddl& ddl, Oid group, Oid member, bool only_admin_option) {
  return ddl.Edit<Role>(member, [&](Role& it) {
    for (RoleMembership& membership : it.member_of) {
      if (membership.role == group) membership.admin = false;
    }
    if (only_admin_option) return;
    std::erase_if(it.member_of,
                  [&](const RoleMembership& membership) { return membership.role == group; });
  });
}

StatusOr<Ref<Role>> LockRole(Ddl& ddl, const ast::RoleName& name,
                             LockMode mode = LockMode::kShareUpdateExclusive) {
  for (;;) {
    ASSIGN_OR_RETURN(const Oid oid, ResolveRole(ddl, name));
    ASSIGN_OR_RETURN(const Ref<CatalogObject> role, ddl.catalog.Lock(oid, mode));
    if (role) return RefAs<Role>(role);
  }
}

Status AddListedMembers(Ddl& ddl, Oid role, const ast::RoleOptions& options) {
  for (const ast::RoleName& name : options.in_roles) {
    ASSIGN_OR_RETURN(const Ref<Role> group, LockRole(ddl, name));
    if (!HasAdminOption(ddl, *group)) return Denied(Cat("grant role ", Quoted(group->name)));
    RETURN_IF_ERROR(AddMember(ddl, group->oid, role, std::nullopt));
  }
  for (const auto* list : {&options.members, &options.admins}) {
    for (const ast::RoleName& name : *list) {
      ASSIGN_OR_RETURN(const Ref<Role> member, LockRole(ddl, name));
      RETURN_IF_ERROR(AddMember(ddl, role, member->oid, list == &options.admins));
    }
  }
  return OkStatus();
}

Status EditSettings(Ddl& ddl, const ast::Set& set, std::vector<Option>& settings) {
  using Form = ast::Set::Form;
  const bool is_superuser = CurrentRole(ddl).superuser;
  const SettingRegistry& registry = ddl.session.settings().registry();
  std::erase_if(settings, [&](const Option& it) {
    const SettingDefinition* known = registry.Find(it.name);
    const bool may_reset = is_superuser || known == nullptr || known->scope == SettingScope::kUser;
    return may_reset && (set.form == Form::kResetAll || it.name == set.name);
  });
  if (set.form != Form::kValue && set.form != Form::kFromCurrent) return OkStatus();
  const SettingDefinition* definition = registry.Find(set.name);
  const bool quotes = definition != nullptr && (definition->flags & kSettingQuotedList) != 0;
  std::vector<std::string> items;
  for (const ast::Option& item : set.values)
    items.push_back(quotes ? QuoteName(item.value) : item.value);
  std::string value = JoinNames(items, ", ");
  if (set.form == Form::kFromCurrent) {
    ASSIGN_OR_RETURN(value, ddl.session.settings().Show(set.name));
  }
  Settings trial(registry);
  trial.set_superuser(is_superuser);
  RETURN_IF_ERROR(trial.Set(set.name, value));
  settings.push_back({set.name, std::move(value)});
  return OkStatus();
}

}  // namespace

Status CheckAdministers(Ddl& ddl, const Role& role) {
  const Role actor = CurrentRole(ddl);
  if (actor.superuser || (actor.can_create_roles && HasAdminOption(ddl, role))) return OkStatus();
  return Denied(Cat("alter or drop role ", Quoted(role.name)));
}

Status CheckCanBecome(Ddl& ddl, Oid role) {
  if (CurrentRole(ddl).superuser || IsMemberOf(ddl.catalog, ddl.catalog.role(), role))
    return OkStatus();
  return SqlError(sqlstate::kInsufficientPrivilege, "must be able to SET ROLE ",
                  Quoted(ddl.Get<Role>(role)->name));
}

Status CreateRole(Ddl& ddl, const ast::CreateRole& statement) {
  const Role actor = CurrentRole(ddl);
  if (!actor.superuser && !actor.can_create_roles) return Denied("create role");
  if (statement.name.starts_with("pg_") || statement.name == "public" || statement.name == "none") {
    return SqlError(sqlstate::kReservedName, "role name ", Quoted(statement.name), " is reserved");
  }
  Role role;
  role.oid = ddl.catalog.NewOid();
  role.name = statement.name;
  RETURN_IF_ERROR(ApplyRoleOptions(ddl, statement.options, role));
  RETURN_IF_ERROR(ddl.catalog.Put(role));
  if (!actor.superuser) RETURN_IF_ERROR(AddMember(ddl, role.oid, actor.oid, true));
  return AddListedMembers(ddl, role.oid, statement.options);
}

Status AlterRole(Ddl& ddl, const ast::AlterRole& statement) {
  ASSIGN_OR_RETURN(const Ref<Role> found, LockRole(ddl, statement.role));
  const ast::RoleOptions& it = statement.options;
  const bool changes_more_than_password = it.superuser || it.create_database || it.create_role ||
                                          it.inherit || it.login || it.connection_limit ||
                                          it.valid_until || !it.in_roles.empty() ||
                                          !it.members.empty() || !it.admins.empty();
  if (changes_more_than_password || found->oid != ddl.catalog.role())
    RETURN_IF_ERROR(CheckAdministers(ddl, *found));
  Role role = *found;
  RETURN_IF_ERROR(ApplyRoleOptions(ddl, it, role));
  RETURN_IF_ERROR(ddl.catalog.Put(std::move(role)));
  return AddListedMembers(ddl, found->oid, it);
}

Status DropRoles(Ddl& ddl, const ast::Drop& statement) {
  for (const ast::QualifiedName& name : statement.names) {
    const StatusOr<Oid> oid = ResolveRole(ddl, {.name = name.name});
    if (!oid.ok()) {
      RETURN_IF_ERROR(ddl.FailUnless(statement.if_exists, oid.status()));
      continue;
    }
    RETURN_IF_ERROR(CheckAdministers(ddl, *ddl.Get<Role>(*oid)));
    if (*oid == ddl.catalog.role() || *oid == ddl.session.login_role) {
      return SqlError(sqlstate::kObjectInUse, "current user cannot be dropped");
    }
    RETURN_IF_ERROR(ddl.catalog.Lock(*oid, LockMode::kAccessExclusive).status());
    const auto in_use = [&](std::string_view detail) {
      return SqlError(sqlstate::kDependentObjectsStillExist, "role ", Quoted(name.name),
                      " cannot be dropped because some objects depend on it")
          .Detail(detail);
    };
    if (*oid == kFirstSuperuser) return in_use("It is required by the database system.");
    for (const Ref<CatalogObject>& object : ddl.catalog.Linked(*oid, Link::kRole)) {
      if (!object->As<Role>()) {
        return in_use(Cat(object->owner == *oid ? "owner of " : "privileges for ",
                          KindName(object->kind), " ", object->name));
      }
      RETURN_IF_ERROR(RemoveMember(ddl, *oid, object->oid, false));
    }
    RETURN_IF_ERROR(ddl.catalog.Remove(*oid));
  }
  return OkStatus();
}

Status GrantRoles(Ddl& ddl, const ast::GrantRole& statement) {
  std::optional<bool> admin;
  for (const ast::Option& option : statement.options) {
    ASSIGN_OR_RETURN(const bool value, ReadBoolean(option));
    if (option.name == "admin") {
      admin = value;
    } else if (!value || statement.revoke) {
      return NotSupported("a membership without its INHERIT or SET option");
    }
  }
  for (const std::string& name : statement.roles) {
    ASSIGN_OR_RETURN(const Ref<Role> group, LockRole(ddl, {.name = name}));
    if (!HasAdminOption(ddl, *group))
      return Denied(Cat(statement.revoke ? "revoke" : "grant", " role ", Quoted(name)));
    for (const ast::RoleName& grantee : statement.grantees) {
      ASSIGN_OR_RETURN(const Ref<Role> member, LockRole(ddl, grantee));
      RETURN_IF_ERROR(statement.revoke
                          ? RemoveMember(ddl, group->oid, member->oid, admin.has_value())
                          : AddMember(ddl, group->oid, member->oid, admin));
    }
  }
  return OkStatus();
}

Status DisposeOwned(Ddl& ddl, const ast::DisposeOwned& statement) {
  ASSIGN_OR_RETURN(const Oid heir,
                   statement.new_owner ? ResolveRole(ddl, *statement.new_owner) : kNoOid);
  std::vector<DropTarget> targets;
  for (const ast::RoleName& name : statement.roles) {
    ASSIGN_OR_RETURN(const Oid role, ResolveRole(ddl, name));
    if (!HasPrivilegesOf(ddl.catalog, ddl.catalog.role(), role))
      return Denied("drop or reassign these objects");
    if (role == kFirstSuperuser) {
      return SqlError(sqlstate::kDependentObjectsStillExist,
                      "the first superuser's objects are required by the database system");
    }
    for (Ref<CatalogObject> object : ddl.catalog.Linked(role, Link::kRole)) {
      if (object->As<Role>() ||
          (object->database != kNoOid && object->database != ddl.catalog.database()))
        continue;
      ASSIGN_OR_RETURN(object, ddl.catalog.Lock(object->oid, LockMode::kShareUpdateExclusive));
      if (!object) continue;
      const auto* sequence = object->As<Sequence>();
      const bool follows_table =
          object->As<Index>() || (sequence && sequence->owned_by.oid != kNoOid);
      if (object->owner != role) {
        if (heir != kNoOid) continue;
        RETURN_IF_ERROR(ddl.EditAny(object->oid, [&](CatalogObject& it) {
          std::erase_if(it.grants, [&](const Grant& grant) {
            return grant.grantee == role || grant.grantor == role;
          });
        }));
      } else if (heir != kNoOid && !follows_table) {
        RETURN_IF_ERROR(ChangeOwner(ddl, object->oid, heir));
      } else if (heir == kNoOid && object->database != kNoOid) {
        targets.push_back({object->oid});
      }
    }
  }
  return DropWithDependents(ddl, targets, CascadeIf(statement.cascade));
}

Status AlterSetting(Ddl& ddl, const ast::AlterSetting& statement) {
  const bool has_role = statement.current_role || !statement.role.empty();
  if (has_role == !statement.database.empty())
    return NotSupported("a setting for all roles, or for a role in a database");
  if (!has_role) {
    const Ref<SqlDatabase> found = ddl.catalog.FindDatabase(statement.database);
    if (!found) {
      return SqlError(sqlstate::kInvalidCatalogName, "database ", Quoted(statement.database),
                      " does not exist");
    }
    RETURN_IF_ERROR(ddl.CheckOwns(*found));
    SqlDatabase database = *found;
    RETURN_IF_ERROR(EditSettings(ddl, *statement.set, database.settings));
    return ddl.catalog.Put(std::move(database));
  }
  using Form = ast::RoleName::Form;
  ASSIGN_OR_RETURN(
      const Ref<Role> found,
      LockRole(ddl, {statement.current_role ? Form::kCurrentUser : Form::kNamed, statement.role}));
  if (found->oid != ddl.catalog.role()) RETURN_IF_ERROR(CheckAdministers(ddl, *found));
  Role role = *found;
  RETURN_IF_ERROR(EditSettings(ddl, *statement.set, role.settings));
  return ddl.catalog.Put(std::move(role));
}

}  // namespace tenon
