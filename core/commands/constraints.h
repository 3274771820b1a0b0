// A table's constraints in general, and CHECK and NOT NULL in particular, which children inherit.
// The caller has locked the table; these lock its descendants.
#ifndef TENON_CORE_COMMANDS_CONSTRAINTS_H_
#define TENON_CORE_COMMANDS_CONSTRAINTS_H_

#include <functional>

#include "core/commands/ddl_context.h"

namespace tenon {

// How a constraint comes to a table.
enum class Arrival : uint8_t {
  kCreateTable,
  kAlterTable,
  kAlterOnlyTable,
  kInherited,
};

// Adds a constraint of any kind, and checks the rows. `written.columns` is filled in for a column's
// own constraint.
Status AddConstraint(Ddl& ddl, Oid table, const ast::Constraint& written, Arrival arrival);

// Adds a CHECK or a NOT NULL that is in terms of `table`, or merges it with its like there, and
// passes it on to the children. It is named if it has no name.
Status AddInheritable(Ddl& ddl, Oid table, Constraint constraint, Arrival arrival);

bool IsInheritable(const Constraint& constraint);
// A CHECK or a NOT NULL of `from`, in terms of `to`, which has its columns.
Constraint MapConstraint(const Constraint& constraint, const Table& from, const Table& to);
// The CHECK of the same name or the NOT NULL of the same column, or null.
const Constraint* FindCounterpart(const Constraint& constraint, const Table& from, const Table& to);

Status SetNotNull(Ddl& ddl, Oid table, int column, bool recurse);
Status DropNotNull(Ddl& ddl, Oid table, int column, bool recurse);
Status DropConstraint(Ddl& ddl, Oid table, const ast::AlterTableAction& action, bool recurse);
Status ValidateConstraint(Ddl& ddl, Oid table, std::string_view name, bool recurse);
Status AlterConstraint(Ddl& ddl, Oid table, const ast::AlterTableAction& action, bool recurse);

// Scans the table's own rows for one that breaks a CHECK or a NOT NULL.
Status VerifyRows(Ddl& ddl, const Table& table, const Constraint& constraint);

Status EditConstraint(Ddl& ddl, Oid table, Oid constraint,
                      const std::function<void(Constraint&)>& edit);
// 42704 if there is none.
StatusOr<Constraint> RequireConstraint(const Table& table, std::string_view name);
// 42710 if it is taken.
Status CheckConstraintNameIsFree(const Table& table, std::string_view name);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_CONSTRAINTS_H_
