// Expressions outside queries: those that the catalog keeps, and the arguments of commands.
#ifndef TENON_CORE_SQL_BIND_STANDALONE_H_
#define TENON_CORE_SQL_BIND_STANDALONE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/base/status.h"
#include "core/catalog/relation.h"
#include "core/sql/parse/ast.h"
#include "core/sql/tree/expr.h"

namespace tenon {

class SessionContext;

// Where an expression stands, which decides what it may contain and how errors read.
enum class Clause : uint8_t {
  kSelectList,
  kOrderBy,
  kDistinctOn,
  kHaving,
  kWindowDefinition,
  kGroupBy,
  kWhere,
  kJoinCondition,
  kFromSubquery,
  kFromFunction,
  kFilter,
  kFrameOffset,
  kLimit,
  kOffset,
  kValues,
  kSingleRowValues,
  kUpdateSource,
  kReturning,
  // These allow no subquery.
  kCheck,  // Of a table or a domain.
  kDefault,
  kGenerated,
  kIndexExpression,
  kIndexPredicate,
  kPartitionKey,
  kPartitionBound,
  kAlterUsing,
  kCopyWhere,
  kExecuteArgument,
};

// What an expression can name.
struct ExprSource {
  const Relation* table = nullptr;  // It need not be in the catalog.
  // By position. If empty, a column's id is its position, and that of tableoid the next number.
  std::span<const ColumnRef> columns;
  std::optional<ColumnRef> table_oid;
  std::optional<TypeRef> domain_value;  // VALUE, as kVariable 0.
};

// With `type`, the result is cast to it as by an assignment; 42804 if it cannot be, naming
// `column`. Conditions come as bool and an untyped literal as text. Whether it is immutable enough
// is for the caller to check, by its traits.
StatusOr<ExprPtr> BindExpression(SessionContext& session, const ast::Expr& expr, Clause clause,
                                 const ExprSource& source = {}, std::optional<TypeRef> type = {},
                                 std::string_view column = {});

// The stored form of what BindExpression gave for default column ids, under the names that
// `table` has now. An implicit cast at the top is left out.
StatusOr<StoredExpr> StoreExpression(SessionContext& session, const ExprPtr& expr,
                                     const Relation* table);

// The way back. Give `type` for a default or a generated column, and bool for a condition.
StatusOr<ExprPtr> BindStoredExpression(SessionContext& session, const StoredExpr& stored,
                                       const ExprSource& source = {},
                                       std::optional<TypeRef> type = {});

// What `column` gets when no value is given: its default, its domain's, or a NULL that the domain
// checks. Not for a generated column.
StatusOr<ExprPtr> BindColumnDefault(SessionContext& session, const Column& column);

}  // namespace tenon

#endif  // TENON_CORE_SQL_BIND_STANDALONE_H_
