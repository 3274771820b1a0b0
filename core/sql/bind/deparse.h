// Bound expressions as SQL text, which binds to the same computation.
#ifndef TENON_CORE_SQL_BIND_DEPARSE_H_
#define TENON_CORE_SQL_BIND_DEPARSE_H_

#include <functional>
#include <string>

#include "core/base/status.h"
#include "core/sql/tree/expr.h"

namespace tenon {

class SessionContext;

struct DeparseOptions {
  // The text of a kColumn, a kParameter, a kSubquery or a free kVariable. If it is unset or gives
  // an empty text, they read as "column7", "$1", "(SubPlan)" and "VALUE".
  std::function<std::string(const Expr&)> name_leaf;
  bool qualify = false;        // Users' types have their schema, whatever the search path.
  bool hide_top_cast = false;  // If it is implicit.
  bool pretty = false;         // With fewer parentheses.
};

// In the style of PostgreSQL's pg_get_expr: "((a + 1) > 0)".
StatusOr<std::string> Deparse(SessionContext& session, const ExprPtr& expr,
                              const DeparseOptions& options = {});

}  // namespace tenon

#endif  // TENON_CORE_SQL_BIND_DEPARSE_H_
