#ifndef TENON_CORE_COMMANDS_CREATE_TABLE_H_
#define TENON_CORE_COMMANDS_CREATE_TABLE_H_

#include <string>

#include "core/commands/ddl_context.h"

namespace tenon {

Status CreateTable(Ddl& ddl, const ast::CreateTable& statement);
// Returns the command tag.
StatusOr<std::string> CreateTableAs(Ddl& ddl, const ast::CreateTableAs& statement);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_CREATE_TABLE_H_
