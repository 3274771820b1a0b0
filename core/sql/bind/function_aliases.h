// PostgreSQL's names for the functions behind operators, such as int4pl and texteq, and its second
// names for other functions. A call of one binds as what it stands for, so it can use an index.
#ifndef TENON_CORE_SQL_BIND_FUNCTION_ALIASES_H_
#define TENON_CORE_SQL_BIND_FUNCTION_ALIASES_H_

#include <string_view>

#include "core/sql/bind/context.h"

namespace tenon::binding {

// Null unless `name` is such a name and `args` suit it.
StatusOr<ExprPtr> CallAlias(Context& context, std::string_view name, ExprList args, int offset);

}  // namespace tenon::binding

#endif  // TENON_CORE_SQL_BIND_FUNCTION_ALIASES_H_
