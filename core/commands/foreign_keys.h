// Defining foreign keys. Each partition of a referencing table holds a copy of the key; a
// referenced table holds nothing.
#ifndef TENON_CORE_COMMANDS_FOREIGN_KEYS_H_
#define TENON_CORE_COMMANDS_FOREIGN_KEYS_H_

#include "core/commands/ddl_context.h"

namespace tenon {

Status AddForeignKey(Ddl& ddl, Oid table, const ast::Constraint& written, bool recurse,
                     bool validate);
Status ValidateForeignKey(Ddl& ddl, Oid table, const Constraint& key);
Status AlterForeignKey(Ddl& ddl, Oid table, const Constraint& key,
                       const ast::AlterTableAction& action);

// After a column's type has changed: checks that the key's columns can still be compared, and that
// its rows still hold.
Status RecheckForeignKey(Ddl& ddl, const Table& table, const Constraint& key);

// Gives a new partition its parent's keys.
Status InheritForeignKeys(Ddl& ddl, Oid parent, Oid partition);
// For a partition that is about to be detached: makes its copies its own, and fails with 23503 if
// some row references it through an ancestor.
Status DisinheritForeignKeys(Ddl& ddl, Oid partition);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_FOREIGN_KEYS_H_
