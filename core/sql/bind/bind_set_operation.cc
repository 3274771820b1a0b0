// VALUES, UNION, INTERSECT and EXCEPT.
#include <algorithm>
#include <memory>
#include <utility>

#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/query.h"

namespace tenon::binding {
namespace {

using Form = ast::Select::Form;

const char* WordOf(Form form) {
  return form == Form::kUnion ? "UNION" : form == Form::kIntersect ? "INTERSECT" : "EXCEPT";
}

SetOperator OperatorOf(const ast::Select& select) {
  if (select.form == Form::kUnion) return SetOperator::kUnionAll;
  if (select.form == Form::kIntersect) {
    return select.all ? SetOperator::kIntersectAll : SetOperator::kIntersect;
  }
  return select.all ? SetOperator::kExceptAll : SetOperator::kExcept;
}

StatusOr<BoundQuery> BindOperand(Scope& scope, const ast::Select& operation,
                                 const ast::Select& operand) {
  if (!operand.locking.empty()) {
    return SqlError(sqlstate::kFeatureNotSupported,
                    "FOR UPDATE is not allowed with UNION/INTERSECT/EXCEPT");
  }
  const bool is_barrier =
      operation.form != Form::kUnion &&
      (operation.all || (operation.form == Form::kExcept && &operand == operation.right));
  const char* place = operation.form == Form::kExcept ? "within EXCEPT" : "within INTERSECT";
  const RecursionBarrier barrier(scope.context, is_barrier ? place : nullptr);
  return BindQuery(scope.context, &scope, operand, {.keep_untyped = true});
}

// Gives the first columns of `query` these values; any others stay.
void Reproject(Scope& scope, BoundQuery& query, const ExprList& values) {
  ExprList columns = ColumnsOf(*query.node);
  bool changes = false;
  for (size_t i = 0; i < values.size(); ++i) {
    changes |= !SameExpr(*values[i], *columns[i]);
    columns[i] = values[i];
  }
  if (changes) query.node = Projected(scope, query.node, std::move(columns));
  query.untyped.clear();
}

bool IsUnionAll(const Node& node) {
  return node.kind == NodeKind::kSetOperation &&
         node.As<SetOperationNode>().op == SetOperator::kUnionAll;
}

bool HasTypes(const Node& node, const std::vector<TypeRef>& types) {
  return std::equal(types.begin(), types.end(), node.output.begin(),
                    [](TypeRef type, const ColumnRef& column) { return column.type == type; });
}

// Whether the left operand is a union like this one, and nothing more.
bool ContinuesChain(const ast::Select& select) {
  const ast::Select& left = *select.left;
  return select.form == Form::kUnion && left.form == Form::kUnion && left.all == select.all &&
         left.with.tables.empty() && left.order_by.empty() && left.limit == nullptr &&
         left.skip == nullptr && left.locking.empty();
}

// A union takes over the inputs of one beneath it, and with them its removal of duplicates.
void AddInput(SetOperationNode& operation, NodePtr input, bool removes_duplicates) {
  const bool is_inner_union = input->kind == NodeKind::kDistinct && IsUnionAll(input->input());
  if (removes_duplicates && is_inner_union) input = input->inputs[0];
  if (IsUnionAll(operation) && IsUnionAll(*input)) {
    operation.inputs.insert(operation.inputs.end(), input->inputs.begin(), input->inputs.end());
  } else {
    operation.inputs.push_back(std::move(input));
  }
}

}  // namespace

StatusOr<std::vector<TypeRef>> MatchColumns(Scope& scope, BoundQuery& left, BoundQuery& right,
                                            const ast::Select& select) {
  if (left.names.size() != right.names.size()) {
    return SqlError(sqlstate::kSyntaxError, "each ", WordOf(select.form),
                    " query must have the same number of columns")
        .At(select.right->offset);
  }
  std::vector<TypeRef> types;
  ExprList left_values;
  ExprList right_values;
  for (size_t i = 0; i < left.names.size(); ++i) {
    ExprList pair{left.ValueOf(i), right.ValueOf(i)};
    ASSIGN_OR_RETURN(types.emplace_back(),
                     At(select.right->offset, Unify(scope.context, pair, WordOf(select.form))));
    if (!select.all || select.form != Form::kUnion) {
      RETURN_IF_ERROR(RequireKey(scope.context, pair[0], "equality"));
    }
    left_values.push_back(pair[0]);
    right_values.push_back(pair[1]);
  }
  Reproject(scope, left, left_values);
  Reproject(scope, right, right_values);
  return types;
}

StatusOr<BoundQuery> BindSetOperation(Scope& scope, const ast::Select& select) {
  std::vector<const ast::Select*> chain = {&select};
  while (ContinuesChain(*chain.back())) chain.push_back(chain.back()->left);
  std::reverse(chain.begin(), chain.end());

  const bool removes_duplicates = select.form == Form::kUnion && !select.all;
  ASSIGN_OR_RETURN(BoundQuery result, BindOperand(scope, select, *chain[0]->left));
  std::shared_ptr<SetOperationNode> operation;
  int height = 0;
  for (const ast::Select* link : chain) {
    ASSIGN_OR_RETURN(BoundQuery right, BindOperand(scope, *link, *link->right));
    ASSIGN_OR_RETURN(const std::vector<TypeRef> types, MatchColumns(scope, result, right, *link));
    // A chain is one node for as long as its columns keep their types.
    if (result.node != operation || !HasTypes(*operation, types)) {
      RETURN_IF_ERROR(Context::Nesting(scope.context, height++).Check());
      operation = std::make_shared<SetOperationNode>();
      operation->op = OperatorOf(select);
      for (const TypeRef& type : types) operation->output.push_back(scope.NewColumn(type));
      AddInput(*operation, result.node, removes_duplicates);
    }
    AddInput(*operation, right.node, removes_duplicates);
    result = BoundQuery{operation, std::move(result.names)};
  }
  if (!removes_duplicates) return result;
  auto distinct = std::make_shared<DistinctNode>();
  distinct->keys = ColumnsOf(*operation);
  distinct->output = operation->output;
  distinct->inputs = {operation};
  return BoundQuery{distinct, std::move(result.names)};
}

StatusOr<BoundQuery> BindValues(Scope& scope, const ast::Select& select) {
  const Override<Clause> in_values(scope.clause, Clause::kValues);
  auto values = std::make_shared<ValuesNode>();
  for (const ast::ExprList& row : select.rows) {
    ASSIGN_OR_RETURN(values->values.emplace_back(), BindRowFields(scope, row));
    if (values->values.back().size() != values->values[0].size()) {
      return SqlError(sqlstate::kSyntaxError, "VALUES lists must all be the same length")
          .At(row[0]->offset);
    }
  }
  BoundQuery query{values};
  for (size_t i = 0; i < values->values[0].size(); ++i) {
    ExprList column;
    for (const ExprList& row : values->values) column.push_back(row[i]);
    ASSIGN_OR_RETURN(const TypeRef type, Unify(scope.context, column, "VALUES"));
    for (size_t row = 0; row < column.size(); ++row)
      values->values[row][i] = std::move(column[row]);
    values->output.push_back(scope.NewColumn(type));
    query.names.push_back(Cat("column", i + 1));
  }
  return query;
}

}  // namespace tenon::binding
