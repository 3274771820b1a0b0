// The WITH (...) lists of tables, indexes and views.
#ifndef TENON_CORE_COMMANDS_TABLE_OPTIONS_H_
#define TENON_CORE_COMMANDS_TABLE_OPTIONS_H_

#include <vector>

#include "core/base/status.h"
#include "core/catalog/relation.h"
#include "core/sql/parse/ast.h"

namespace tenon {

// As they are stored. An option without a value is "true". A repeated one is 22023.
StatusOr<std::vector<Option>> ReadOptions(const ast::OptionList& written);

// 42601 unless it is a Boolean.
StatusOr<bool> ReadBoolean(const ast::Option& option);

// Sets options, or with `reset` removes them, and checks those of a table or a view. An index's
// are its method's to check.
Status ApplyOptions(Relation& relation, const ast::OptionList& written, bool reset = false);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_TABLE_OPTIONS_H_
