// `(a, b) IN ((1, 2), (3, 4), ...)` as a subquery over VALUES, which the planner can join or hash.
#ifndef TENON_CORE_SQL_BIND_ROW_LOOKUP_H_
#define TENON_CORE_SQL_BIND_ROW_LOOKUP_H_

#include <vector>

#include "core/sql/bind/scope.h"

namespace tenon::binding {

// Whether `fields` equal one of `rows`. Null if the list is short, or would mean something else so.
StatusOr<ExprPtr> LookUpRow(Scope& scope, ExprList fields, std::vector<ExprList> rows, int offset);

}  // namespace tenon::binding

#endif  // TENON_CORE_SQL_BIND_ROW_LOOKUP_H_
