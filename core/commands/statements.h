// The commands that only RunDdl calls, by the file that has them.
#ifndef TENON_CORE_COMMANDS_STATEMENTS_H_
#define TENON_CORE_COMMANDS_STATEMENTS_H_

#include "core/commands/ddl_context.h"
#include "core/sql/parse/ast_access.h"
#include "core/sql/parse/ast_utility.h"

namespace tenon {

// alter_table.cc
Status AlterTable(Ddl& ddl, const ast::AlterTable& statement);

// alter_object.cc
Status AlterObject(Ddl& ddl, const ast::AlterObject& statement);
Status SetComment(Ddl& ddl, const ast::Comment& statement);
// With what belongs to the object. The caller has locked it and checked that the role owns it.
Status ChangeOwner(Ddl& ddl, Oid object, Oid owner);

// databases.cc
Status CreateDatabase(Ddl& ddl, const ast::CreateDatabase& statement);
Status AlterDatabase(Ddl& ddl, const ast::AlterDatabase& statement);
Status DropDatabase(Ddl& ddl, const ast::Drop& statement);
// Waits a little for the other sessions of a database to end, and keeps new ones out. 55006.
Status LockOutSessions(Ddl& ddl, const SqlDatabase& database);
Status CreateSchema(Ddl& ddl, const ast::CreateSchema& statement);

// domains.cc
Status CreateDomain(Ddl& ddl, const ast::CreateDomain& statement);
Status AlterDomain(Ddl& ddl, const ast::AlterDomain& statement);

// types.cc
Status CreateEnum(Ddl& ddl, const ast::CreateEnum& statement);
Status AlterEnum(Ddl& ddl, const ast::AlterEnum& statement);
Status CreateComposite(Ddl& ddl, const ast::CreateComposite& statement);

// views.cc
Status CreateView(Ddl& ddl, const ast::CreateView& statement);
// After an enum label or a field of a record has lost `old_name`: 0A000 if a view's text needs it.
Status CheckViewsSurviveRename(Ddl& ddl, std::string_view old_name);

// extensions.cc
Status CreateExtension(Ddl& ddl, const ast::CreateExtension& statement);
Status DropExtensions(Ddl& ddl, const ast::Drop& statement);

// roles.cc
Status CreateRole(Ddl& ddl, const ast::CreateRole& statement);
Status AlterRole(Ddl& ddl, const ast::AlterRole& statement);
Status DropRoles(Ddl& ddl, const ast::Drop& statement);
Status GrantRoles(Ddl& ddl, const ast::GrantRole& statement);
Status DisposeOwned(Ddl& ddl, const ast::DisposeOwned& statement);
Status AlterSetting(Ddl& ddl, const ast::AlterSetting& statement);
// 42501 unless the current role may change or drop `role`.
Status CheckAdministers(Ddl& ddl, const Role& role);
// 42501 unless the current role may act as `role`.
Status CheckCanBecome(Ddl& ddl, Oid role);

// grants.cc
Status GrantPrivileges(Ddl& ddl, const ast::Grant& statement);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_STATEMENTS_H_
