#ifndef TENON_CORE_SQL_TREE_QUANTIFIED_CALL_H_
#define TENON_CORE_SQL_TREE_QUANTIFIED_CALL_H_

#include <memory>

#include "core/runtime/function_call.h"
#include "core/sql/tree/expr.h"

namespace tenon {

// `value op ANY (array)` or `ALL`, for a kAny or a kAll whose array has elements of this type.
StatusOr<std::unique_ptr<FunctionCall>> OpenQuantifiedCall(SessionContext& session,
                                                           const Expr& expr, TypeRef element);

}  // namespace tenon

#endif  // TENON_CORE_SQL_TREE_QUANTIFIED_CALL_H_
