// The actions of ALTER TABLE on columns. The caller has locked the table, or the composite type
// where that is allowed; with `recurse` these lock and change its descendants too.
#ifndef TENON_CORE_COMMANDS_ALTER_COLUMNS_H_
#define TENON_CORE_COMMANDS_ALTER_COLUMNS_H_

#include <span>
#include <vector>

#include "core/commands/ddl_context.h"

namespace tenon {

// Appends the column's constraints to `constraints`, for the caller to add.
Status AddColumn(Ddl& ddl, Oid relation, const ast::AlterTableAction& action, bool recurse,
                 std::vector<ast::Constraint>& constraints);
Status DropColumn(Ddl& ddl, Oid relation, const ast::AlterTableAction& action, bool recurse);

// Several SET DATA TYPE, in one pass over the rows.
Status ChangeColumnTypes(Ddl& ddl, Oid relation,
                         std::span<const ast::AlterTableAction* const> actions, bool recurse);

// SET or DROP DEFAULT, and SET or DROP EXPRESSION.
Status ChangeDefault(Ddl& ddl, Oid table, const ast::AlterTableAction& action, bool recurse);
// ADD, SET or DROP IDENTITY.
Status ChangeIdentity(Ddl& ddl, Oid table, const ast::AlterTableAction& action, bool recurse);

// After values of these columns have changed: checks the table's own constraints on them.
Status RecheckColumns(Ddl& ddl, Oid table, const std::vector<int>& columns);
// The same for foreign keys from and to them, once all tables have their new values.
Status RecheckForeignKeysOn(Ddl& ddl, Oid table, const std::vector<int>& columns);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_ALTER_COLUMNS_H_
