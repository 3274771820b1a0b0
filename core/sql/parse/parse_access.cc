// Roles, GRANT and REVOKE.
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/sql/parse/ast_access.h"
#include "core/sql/parse/grammar_ddl.h"

namespace tenon::syntax {
namespace {

using Kind = ast::ObjectKind;
using RoleForm = ast::RoleName::Form;

std::string NewRoleName(TokenStream& in) {
  const int offset = in.offset();
  ast::RoleName role = RoleName(in);
  if (role.form != RoleForm::kNamed) {
    in.Fail(SqlError(sqlstate::kReservedName, "this role name is reserved").At(offset));
  }
  return role.name;
}

bool OptionalRoleFlag(TokenStream& in, ast::RoleOptions& options) {
  const std::pair<const char*, std::optional<bool>*> flags[] = {
      {"superuser", &options.superuser},
      {"createdb", &options.create_database},
      {"createrole", &options.create_role},
      {"inherit", &options.inherit},
      {"login", &options.login},
      {"replication", &options.replication},
      {"bypassrls", &options.bypass_rls}};
  for (const auto& [word, slot] : flags) {
    const bool granted = in.Accept(word);
    if (!granted && !in.Accept(Cat("no", word).c_str())) continue;
    SetOnce(in, *slot, granted);
    return true;
  }
  return false;
}

ast::RoleOptions RoleOptions(TokenStream& in, bool creating) {
  ast::RoleOptions options;
  in.Accept("with");
  for (;;) {
    in.RefuseAny({"unencrypted password"});
    if (in.AcceptAny({"password", "encrypted password"})) {
      SetOnce(in, options.password, in.Accept("null") ? "" : in.String());
    } else if (in.Accept("connection limit")) {
      SetOnce(in, options.connection_limit, in.SignedInteger());
    } else if (in.Accept("valid until")) {
      SetOnce(in, options.valid_until, in.String());
    } else if (creating && in.AcceptAny({"in role", "in group"})) {
      options.in_roles = CommaList(in, RoleName);
    } else if (creating && in.AcceptAny({"role", "user"})) {
      options.members = CommaList(in, RoleName);
    } else if (creating && in.Accept("admin")) {
      options.admins = CommaList(in, RoleName);
    } else if (!OptionalRoleFlag(in, options)) {
      return options;
    }
  }
}

ast::Statement* CreateRole(TokenStream& in, bool is_user) {
  auto* role = in.New<ast::CreateRole>();
  role->name = NewRoleName(in);
  role->options = RoleOptions(in, /*creating=*/true);
  if (is_user && !role->options.login) role->options.login = true;
  return role;
}

ast::Statement* AlterRole(TokenStream& in) {
  if (in.Sees("rename to", 1)) {
    auto* rename = in.New<ast::AlterObject>();
    rename->object = Kind::kRole;
    rename->name.name = NewRoleName(in);
    in.Expect("rename to");
    rename->new_name = NewRoleName(in);
    return rename;
  }
  const bool all = in.Accept("all");
  const ast::RoleName role = all ? ast::RoleName{} : RoleName(in);
  if (all || in.SeesAny({"in database", "set", "reset"})) {
    std::string database = in.Accept("in database") ? in.Name() : "";
    return AlterSetting(in, std::move(database), role.name, role.form != RoleForm::kNamed);
  }
  in.RefuseAny({"add user", "drop user"}, "ALTER GROUP ... ");
  auto* alter = in.New<ast::AlterRole>();
  alter->role = role;
  alter->options = RoleOptions(in, /*creating=*/false);
  return alter;
}

ast::Grant::Privilege Privilege(TokenStream& in) {
  in.RefuseAny({"alter system"}, "the privilege ");
  ast::Grant::Privilege privilege;
  privilege.name =
      in.SeesAny({"all", "select", "references", "create"}) ? in.Label() : in.Unreserved();
  if (privilege.name == "all") in.Accept("privileges");
  privilege.columns = OptionalColumnList(in);
  return privilege;
}

ast::RoleName Grantee(TokenStream& in) {
  in.Accept("group");
  return RoleName(in);
}

void GrantedObjects(TokenStream& in, ast::Grant& grant) {
  if (const auto all = in.AcceptOneOf<Kind>(
          {{"all tables in schema", Kind::kTable}, {"all sequences in schema", Kind::kSequence}})) {
    grant.all_in_schema = true;
    grant.object = *all;
  } else if (!in.SeesAny({"to", "from", ",", "."}, 1)) {
    in.RefuseAny({"all functions", "all procedures", "all routines", "parameter", "foreign server"},
                 "a privilege on ");
    grant.object = ObjectKind(in, "a privilege on ");
  }
  grant.names = CommaList(in, QualifiedName);
}

ast::Option MembershipOption(TokenStream& in) {
  ast::Option option = Flag("", in.offset());
  option.name = in.Label();
  option.form = ast::Option::Form::kWord;
  option.value =
      in.ExpectOneOf<const char*>({{"option", "true"}, {"true", "true"}, {"false", "false"}});
  return option;
}

template <typename Statement>
ast::Statement* GrantorAndBehavior(TokenStream& in, Statement* statement) {
  if (in.Accept("granted by")) statement->grantor = RoleName(in);
  statement->cascade = statement->revoke && DropBehavior(in);
  return statement;
}

ast::Statement* Grant(TokenStream& in, bool revoke) {
  const bool grant_option = revoke && in.Accept("grant option for");
  ast::OptionList revoked_options;
  if (revoke && in.Sees("option for", 1)) {
    revoked_options = {MembershipOption(in)};
    revoked_options[0].value = "false";
    in.Expect("for");
  }
  std::vector<ast::Grant::Privilege> privileges = CommaList(in, Privilege);
  if (revoked_options.empty() && in.Accept("on")) {
    auto* grant = in.New<ast::Grant>();
    grant->revoke = revoke;
    grant->privileges = std::move(privileges);
    GrantedObjects(in, *grant);
    in.Expect(revoke ? "from" : "to");
    grant->grantees = CommaList(in, Grantee);
    grant->grant_option = revoke ? grant_option : in.Accept("with grant option");
    return GrantorAndBehavior(in, grant);
  }
  if (grant_option) in.Unexpected();
  auto* grant = in.New<ast::GrantRole>();
  grant->revoke = revoke;
  for (const ast::Grant::Privilege& role : privileges) {
    if (!role.columns.empty()) in.Unexpected();
    grant->roles.push_back(role.name);
  }
  in.Expect(revoke ? "from" : "to");
  grant->grantees = CommaList(in, RoleName);
  grant->options = !revoke && in.Accept("with") ? CommaList(in, MembershipOption) : revoked_options;
  return GrantorAndBehavior(in, grant);
}

ast::Statement* DisposeOwned(TokenStream& in, bool reassign) {
  auto* statement = in.New<ast::DisposeOwned>();
  statement->roles = CommaList(in, RoleName);
  if (reassign) {
    in.Expect("to");
    statement->new_owner = RoleName(in);
  } else {
    statement->cascade = DropBehavior(in);
  }
  return statement;
}

}  // namespace

ast::RoleName RoleName(TokenStream& in) {
  if (in.AcceptAny({"current_user", "current_role"})) return {RoleForm::kCurrentUser};
  if (in.Accept("session_user")) return {RoleForm::kSessionUser};
  const int offset = in.offset();
  std::string name = in.Unreserved();
  if (name == "none") {
    in.Fail(SqlError(sqlstate::kReservedName, "role name \"none\" is reserved").At(offset));
  }
  if (name == "public") return {RoleForm::kPublic};
  return {RoleForm::kNamed, std::move(name)};
}

ast::Statement* OptionalAccessStatement(TokenStream& in) {
  if (in.SeesAny({"user mapping for", "user mapping if"}, 1)) return nullptr;
  if (in.Accept("create user")) return CreateRole(in, /*is_user=*/true);
  if (in.AcceptAny({"create role", "create group"})) return CreateRole(in, /*is_user=*/false);
  if (in.AcceptAny({"alter role", "alter user", "alter group"})) return AlterRole(in);
  if (in.Accept("grant")) return Grant(in, /*revoke=*/false);
  if (in.Accept("revoke")) return Grant(in, /*revoke=*/true);
  if (in.Accept("reassign owned by")) return DisposeOwned(in, /*reassign=*/true);
  if (in.Accept("drop owned by")) return DisposeOwned(in, /*reassign=*/false);
  return nullptr;
}

}  // namespace tenon::syntax
