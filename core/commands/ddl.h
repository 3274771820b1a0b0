// Runs the statements that define objects, roles and privileges.
#ifndef TENON_CORE_COMMANDS_DDL_H_
#define TENON_CORE_COMMANDS_DDL_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/catalog/relation.h"
#include "core/sql/parse/ast.h"

namespace tenon {

class SessionContext;

// What some commands need of the engine, while it runs one statement.
class DdlHost {
 public:
  virtual ~DdlHost() = default;

  // The name and type of each column of a SELECT or an EXECUTE within the statement, which may
  // use its parameters.
  virtual StatusOr<std::vector<Column>> Describe(const ast::Statement& query) = 0;
  // Runs that query, and gives `consume` each batch.
  virtual Status Run(const ast::Statement& query,
                     const std::function<Status(const Batch&)>& consume) = 0;

  // 25001, naming `command`, unless the statement is a transaction of its own.
  virtual Status RequireOwnTransaction(std::string_view command) = 0;
  // Commits, and begins the transaction in which the statement goes on, with a new snapshot.
  virtual Status CommitAndBegin() = 0;

  // 55006, naming `command`, if an open cursor reads `table`, or checks deferred in this
  // transaction are about it.
  virtual Status RequireUnused(const Table& table, std::string_view command) = 0;

  // Ends the other sessions of a database, without waiting for them.
  virtual void TerminateSessions(Oid database) = 0;

  // Loads a plugin of the plugin folder unless it is loaded, and returns its version.
  virtual StatusOr<std::string> LoadPlugin(std::string_view name) = 0;
};

// True for the statements of ast_ddl.h and ast_access.h, and for ALTER DATABASE or ROLE ... SET.
bool IsDdl(const ast::Statement& statement);

// Runs such a statement in the session's transaction, which may write and has a snapshot.
// Returns the command tag. After a failure the caller rolls back.
StatusOr<std::string> RunDdl(SessionContext& session, DdlHost& host,
                             const ast::Statement& statement);

// Applies the ON COMMIT actions of temporary tables. Call it before a commit if the session's
// catalog view has a temp_schema().
Status RunOnCommitActions(SessionContext& session);

// Drops the session's temporary objects, in its transaction: for DISCARD TEMP, and with
// `schema_too` for the end of the session.
Status DropTemporaryObjects(SessionContext& session, bool schema_too);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_DDL_H_
