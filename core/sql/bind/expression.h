// Binding the expressions of one query level. The result may be untyped: see coercion.h.
#ifndef TENON_CORE_SQL_BIND_EXPRESSION_H_
#define TENON_CORE_SQL_BIND_EXPRESSION_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/sql/bind/scope.h"
#include "core/sql/parse/ast_expr.h"

namespace tenon::binding {

// bind_expression.cc
StatusOr<ExprPtr> Bind(Scope& scope, const ast::Expr& expr);
StatusOr<ExprPtr> BindIn(Scope& scope, Clause clause, const ast::Expr& expr);
StatusOr<ExprList> BindEach(Scope& scope, const ast::ExprList& exprs);
StatusOr<ExprPtr> BindCondition(Scope& scope, const ast::Expr& expr, std::string_view construct);
// In a clause of its own. Null gives no conditions.
StatusOr<ExprList> BindConjuncts(Scope& scope, Clause clause, const ast::Expr* expr);
bool Expands(const ast::Expr& expr);  // It ends in a star.
// Appends the value of `expr` under its column name, or the columns of `t.*` or `(row).*`.
Status BindExpanding(Scope& scope, const ast::Expr& expr, std::vector<ScopeColumn>& out);
StatusOr<ExprList> BindRowFields(Scope& scope, const ast::ExprList& exprs);
StatusOr<ExprPtr> BindStoredText(Scope& scope, const StoredExpr& stored);
// Fails unless the name of a function or an operator is unqualified or in pg_catalog.
Status CheckRoutineSchema(Context& context, const ast::QualifiedName& name);

// column_name.cc. Call it after binding `expr`.
std::string ColumnNameOf(const Context& context, const ast::Expr& expr);

// bind_comparison.cc
StatusOr<ExprPtr> BindOperator(Scope& scope, const ast::Operator& call);
StatusOr<ExprPtr> BindTest(Scope& scope, const ast::Test& test);
StatusOr<ExprPtr> BindDistinct(Scope& scope, const ast::Distinct& distinct);
StatusOr<ExprPtr> BindBetween(Scope& scope, const ast::Between& between);
StatusOr<ExprPtr> BindInList(Scope& scope, const ast::InList& list);
StatusOr<ExprPtr> BindQuantified(Scope& scope, const ast::Quantified& quantified);
StatusOr<ExprPtr> CompareWithArray(Context& context, std::string_view name, const ExprPtr& left,
                                   ExprPtr array, bool all, int offset);
// An operator that must give a boolean.
StatusOr<ExprPtr> Compare(Context& context, std::string_view name, const ExprPtr& left,
                          const ExprPtr& right, int offset);
StatusOr<ExprPtr> CompareRows(Context& context, std::string_view name, const ExprList& left,
                              const ExprList& right, int offset);

// bind_conditional.cc
StatusOr<ExprPtr> BindCase(Scope& scope, const ast::Case& choice);
StatusOr<ExprPtr> BindConditional(Scope& scope, const ast::Conditional& conditional);

// bind_container.cc
StatusOr<ExprPtr> BindCast(Scope& scope, const ast::Cast& cast);
StatusOr<ExprPtr> BindArray(Scope& scope, const ast::Array& array);
StatusOr<ExprPtr> BindIndirection(Scope& scope, const ast::Expr& base,
                                  std::span<const ast::Selector> selectors);
// Its fields are named f1, f2... unless `names` are given.
StatusOr<ExprPtr> MakeRecord(Context& context, ExprList fields,
                             std::span<const std::string> names = {});
// Field `position` of a value of a composite type, or of a domain over one.
ExprPtr FieldOf(Context& context, const ExprPtr& record, size_t position);
// Null if `record` has no such field.
ExprPtr FindField(Context& context, const ExprPtr& record, std::string_view name);
// `container` with the part that `selectors` name replaced by what `value` gives for its type.
// The result is of the container's base type: the caller applies a domain's checks.
using ValueOfType = absl::FunctionRef<StatusOr<ExprPtr>(TypeRef)>;
StatusOr<ExprPtr> AssignPart(Scope& scope, const ExprPtr& container,
                             std::span<const ast::Selector> selectors, ValueOfType value);

// bind_call.cc
StatusOr<ExprPtr> BindCall(Scope& scope, const ast::FunctionCall& call);
// For FROM: a table function stays a kCall.
StatusOr<ExprPtr> BindCallInFrom(Scope& scope, const ast::FunctionCall& call);
// `value.name` as a call of `name`. Null if there is no such function.
StatusOr<ExprPtr> CallAsField(Scope& scope, const std::string& name, const ExprPtr& value,
                              int offset);
// The result columns for a kCall of a table function, or for any other expression.
ExpandNode::Source ExpansionOf(Scope& scope, const ExprPtr& call, ColumnRole role);

// bind_aggregate.cc
struct AggregateClauses {
  bool distinct = false;
  std::span<const ast::SortKey> order_by;
  const ast::Expr* filter = nullptr;
  const ast::Window* over = nullptr;
  int offset = -1;
};
// Has the right query level compute `call`, a kCall of an aggregate or a window function, and
// gives the column that holds the result.
StatusOr<ExprPtr> AddAggregate(Scope& scope, const ExprPtr& call, const AggregateClauses& clauses);
StatusOr<ExprPtr> BindOrderedSetCall(Scope& scope, const ast::FunctionCall& call, ExprList direct);
StatusOr<SortKey> MakeSortKey(Context& context, const ExprPtr& expr, const ast::SortKey& syntax);
bool SameSortKeys(std::span<const SortKey> a, std::span<const SortKey> b);

// bind_window.cc: a position in Scope::windows.
StatusOr<size_t> FindWindow(Scope& scope, const ast::Window& syntax);

// bind_subquery.cc
StatusOr<ExprPtr> BindSubquery(Scope& scope, const ast::Subquery& subquery);
StatusOr<ExprPtr> BindQuantifiedSubquery(Scope& scope, const ast::Quantified& quantified);
// The one row of `query`, as a record.
StatusOr<ExprPtr> BindRowSubquery(Scope& scope, const ast::Select& query, int offset);
// A kSubquery over a plan that was bound one level beneath `scope`. `args` are the values of
// the parameters that it has already; the outer columns that it reads are added.
ExprPtr MakeSubquery(Scope& scope, Subquery subquery, TypeRef type, int offset, ExprList args = {});
// The columns of `scope`'s level and those above it that `plan` reads.
std::vector<ColumnRef> OuterColumnsOf(const Scope& scope, const Node& plan);

// json_expression.cc: any node of ast_json.h.
StatusOr<ExprPtr> BindJsonExpression(Scope& scope, const ast::Expr& expr);

}  // namespace tenon::binding

#endif  // TENON_CORE_SQL_BIND_EXPRESSION_H_
