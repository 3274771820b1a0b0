// Syntax trees of the statements about roles and privileges.
#ifndef TENON_CORE_SQL_PARSE_AST_ACCESS_H_
#define TENON_CORE_SQL_PARSE_AST_ACCESS_H_

#include <optional>
#include <string>
#include <vector>

#include "core/sql/parse/ast_ddl.h"

namespace tenon::ast {

// Each is present if it was written; the parser refuses repeats.
struct RoleOptions {
  std::optional<bool> superuser;
  std::optional<bool> create_database;
  std::optional<bool> create_role;
  std::optional<bool> inherit;
  std::optional<bool> login;  // CREATE USER implies true.
  std::optional<bool> replication;
  std::optional<bool> bypass_rls;
  std::optional<int> connection_limit;
  std::optional<std::string> password;  // Empty for PASSWORD NULL.
  std::optional<std::string> valid_until;
  std::vector<RoleName> in_roles;
  std::vector<RoleName> members;
  std::vector<RoleName> admins;
};

struct CreateRole : StatementOf<StatementKind::kCreateRole> {
  std::string name;
  RoleOptions options;
};

struct AlterRole : StatementOf<StatementKind::kAlterRole> {
  RoleName role;
  RoleOptions options;
};

// GRANT or REVOKE of privileges.
struct Grant : StatementOf<StatementKind::kGrant> {
  struct Privilege {
    std::string name;  // In lower case; "all" for ALL PRIVILEGES.
    NameList columns;
  };

  bool revoke = false;
  std::vector<Privilege> privileges;
  ObjectKind object = ObjectKind::kTable;
  bool all_in_schema = false;  // Then `names` are schemas.
  std::vector<QualifiedName> names;
  std::vector<RoleName> grantees;
  bool grant_option = false;  // WITH GRANT OPTION, or GRANT OPTION FOR.
  std::optional<RoleName> grantor;
  bool cascade = false;
};

// GRANT or REVOKE of membership.
struct GrantRole : StatementOf<StatementKind::kGrantRole> {
  bool revoke = false;
  NameList roles;
  std::vector<RoleName> grantees;
  OptionList options;  // "admin", "inherit" or "set", with "true" or "false".
  std::optional<RoleName> grantor;
  bool cascade = false;
};

// REASSIGN OWNED, or without `new_owner` DROP OWNED.
struct DisposeOwned : StatementOf<StatementKind::kDisposeOwned> {
  std::vector<RoleName> roles;
  std::optional<RoleName> new_owner;
  bool cascade = false;
};

}  // namespace tenon::ast

#endif  // TENON_CORE_SQL_PARSE_AST_ACCESS_H_
