#include "core/commands/ddl.h"

#include "core/commands/create_table.h"
#include "core/commands/drop.h"
#include "core/commands/indexes.h"
#include "core/commands/sequences.h"
#include "core/commands/statements.h"
#include "core/commands/truncate.h"

namespace tenon {
namespace {

using Kind = ast::StatementKind;

template <typename Statement>
StatusOr<std::string> Run(Status (*command)(Ddl&, const Statement&), Ddl& ddl,
                          const ast::Statement& statement, std::string tag) {
  RETURN_IF_ERROR(command(ddl, statement.As<Statement>()));
  return tag;
}

Status Drop(Ddl& ddl, const ast::Drop& statement) {
  if (statement.object == ast::ObjectKind::kDatabase) return DropDatabase(ddl, statement);
  if (statement.object == ast::ObjectKind::kRole) return DropRoles(ddl, statement);
  if (statement.object == ast::ObjectKind::kExtension) return DropExtensions(ddl, statement);
  return DropObjects(ddl, statement);
}

template <typename Statement>
std::string TagFor(std::string_view verb, const ast::Statement& statement) {
  return Cat(verb, ' ', ast::ObjectKindName(statement.As<Statement>().object));
}

}  // namespace

bool IsDdl(const ast::Statement& statement) {
  if (const auto* setting = statement.TryAs<ast::AlterSetting>()) return !setting->system;
  return statement.kind >= Kind::kCreateTable && statement.kind <= Kind::kDisposeOwned;
}

StatusOr<std::string> RunDdl(SessionContext& session, DdlHost& host,
                             const ast::Statement& statement) {
  Ddl ddl(session, &host);
  switch (statement.kind) {
    case Kind::kCreateTableAs:
      return CreateTableAs(ddl, statement.As<ast::CreateTableAs>());
    case Kind::kCreateTable:
      return Run(CreateTable, ddl, statement, "CREATE TABLE");
    case Kind::kAlterTable:
      return Run(AlterTable, ddl, statement, TagFor<ast::AlterTable>("ALTER", statement));
    case Kind::kCreateIndex:
      return Run(CreateIndex, ddl, statement, "CREATE INDEX");
    case Kind::kCreateView:
      return Run(CreateView, ddl, statement, "CREATE VIEW");
    case Kind::kCreateSequence:
      return Run(CreateSequence, ddl, statement, "CREATE SEQUENCE");
    case Kind::kAlterSequence:
      return Run(AlterSequence, ddl, statement, "ALTER SEQUENCE");
    case Kind::kCreateSchema:
      return Run(CreateSchema, ddl, statement, "CREATE SCHEMA");
    case Kind::kCreateDatabase:
      return Run(CreateDatabase, ddl, statement, "CREATE DATABASE");
    case Kind::kAlterDatabase:
      return Run(AlterDatabase, ddl, statement, "ALTER DATABASE");
    case Kind::kCreateEnum:
      return Run(CreateEnum, ddl, statement, "CREATE TYPE");
    case Kind::kAlterEnum:
      return Run(AlterEnum, ddl, statement, "ALTER TYPE");
    case Kind::kCreateComposite:
      return Run(CreateComposite, ddl, statement, "CREATE TYPE");
    case Kind::kCreateDomain:
      return Run(CreateDomain, ddl, statement, "CREATE DOMAIN");
    case Kind::kAlterDomain:
      return Run(AlterDomain, ddl, statement, "ALTER DOMAIN");
    case Kind::kCreateExtension:
      return Run(CreateExtension, ddl, statement, "CREATE EXTENSION");
    case Kind::kAlterObject:
      return Run(AlterObject, ddl, statement, TagFor<ast::AlterObject>("ALTER", statement));
    case Kind::kDrop:
      return Run(Drop, ddl, statement, TagFor<ast::Drop>("DROP", statement));
    case Kind::kTruncate:
      return Run(Truncate, ddl, statement, "TRUNCATE TABLE");
    case Kind::kComment:
      return Run(SetComment, ddl, statement, "COMMENT");
    case Kind::kReindex:
      return Run(Reindex, ddl, statement, "REINDEX");
    case Kind::kCreateRole:
      return Run(CreateRole, ddl, statement, "CREATE ROLE");
    case Kind::kAlterRole:
      return Run(AlterRole, ddl, statement, "ALTER ROLE");
    case Kind::kGrant:
      return Run(GrantPrivileges, ddl, statement,
                 statement.As<ast::Grant>().revoke ? "REVOKE" : "GRANT");
    case Kind::kGrantRole:
      return Run(GrantRoles, ddl, statement,
                 statement.As<ast::GrantRole>().revoke ? "REVOKE ROLE" : "GRANT ROLE");
    case Kind::kDisposeOwned:
      return Run(DisposeOwned, ddl, statement,
                 statement.As<ast::DisposeOwned>().new_owner ? "REASSIGN OWNED" : "DROP OWNED");
    case Kind::kAlterSetting:
      return Run(
          AlterSetting, ddl, statement,
          statement.As<ast::AlterSetting>().database.empty() ? "ALTER ROLE" : "ALTER DATABASE");
    default:
      return SqlError(sqlstate::kInternalError, "not a DDL statement");
  }
}

}  // namespace tenon
