#ifndef TENON_CORE_COMMANDS_TRUNCATE_H_
#define TENON_CORE_COMMANDS_TRUNCATE_H_

#include <vector>

#include "core/commands/ddl_context.h"

namespace tenon {

Status Truncate(Ddl& ddl, const ast::Truncate& statement);

// Gives exactly these tables, and their indexes, new files. 0A000 if another references one.
Status EmptyTables(Ddl& ddl, const std::vector<Oid>& tables);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_TRUNCATE_H_
