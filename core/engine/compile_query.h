// From a syntax tree to a plan.
#ifndef TENON_CORE_ENGINE_COMPILE_QUERY_H_
#define TENON_CORE_ENGINE_COMPILE_QUERY_H_

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/engine/plan_cache.h"
#include "core/engine/session.h"
#include "core/sql/parse/ast.h"
#include "core/sql/parse/lexer.h"

namespace tenon {

class SessionContext;

// A SELECT, INSERT, UPDATE or DELETE.
struct QuerySource {
  const ast::Statement* statement = nullptr;
  // Of each $n. An OID of 0 is to be inferred.
  std::span<const TypeRef> parameter_types;
  // Those of its tokens that may become parameters.
  std::span<const Token> literals;
  bool for_cursor = false;
};

struct QuerySignature {
  std::vector<TypeRef> parameter_types;
  ResultShape shape;
  bool returns_rows = false;
};

struct Compilation {
  std::shared_ptr<const CompiledQuery> query;
  std::vector<Value> parameters;  // For each of its parameter types.
  bool reusable = false;          // In its context.
};

inline bool IsQuery(const ast::Statement& statement) {
  return statement.kind <= ast::StatementKind::kDelete;
}

PlanContext CurrentPlanContext(SessionContext& session);

// These two lock the query's tables.
StatusOr<QuerySignature> DescribeQuery(SessionContext& session, const QuerySource& source);
StatusOr<Compilation> CompileQuery(SessionContext& session, const QuerySource& source,
                                   std::span<const Argument> arguments);

StatusOr<TypeRef> ResolveParameterType(SessionContext& session, const ast::TypeName& name);

// The value of an argument of EXECUTE, as `type`. `number` counts from 1.
StatusOr<Value> EvaluateArgument(SessionContext& session, const ast::Expr& expr, TypeRef type,
                                 size_t number);

// Arguments in kStored, which point into `values`.
std::vector<Argument> StoredArguments(std::span<const Value> values);

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_COMPILE_QUERY_H_
