// Opens the calls behind the expression kinds that the evaluator sees only as calls.
#ifndef TENON_CORE_SQL_TREE_CALLEE_H_
#define TENON_CORE_SQL_TREE_CALLEE_H_

#include <functional>
#include <memory>

#include "core/runtime/function_call.h"
#include "core/sql/tree/expr.h"
#include "tenon/abi/evaluator.h"

struct tenon_callee {
  tenon::SessionContext* session;
  std::function<tenon::StatusOr<std::unique_ptr<tenon::FunctionCall>>()> open;
};

namespace tenon {

// The site of a kCall, of any kind of function.
CallSite SiteOf(SessionContext& session, const Expr& call);

// For kCall, kAssert, kApplyTypmod, kArrayMap, kArray, kRecord, kField, kAny and kAll. The call
// takes the arguments but for a body; that of kAssert takes and gives only the condition.
StatusOr<std::unique_ptr<FunctionCall>> OpenCallOf(SessionContext& session, const Expr& expr);

}  // namespace tenon

#endif  // TENON_CORE_SQL_TREE_CALLEE_H_
