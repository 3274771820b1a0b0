// Recursive WITH queries. SEARCH and CYCLE add columns, which each round computes from the last.
#include <algorithm>
#include <memory>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/overload.h"
#include "core/sql/bind/query.h"

namespace tenon::binding {
namespace {

using State = CommonTable::State;

class TrackingColumns {
 public:
  TrackingColumns(Scope& scope, CommonTable& table)
      : scope_(scope), context_(scope.context), table_(table), syntax_(*table.syntax) {}

  bool any() const { return syntax_.search || syntax_.cycle; }

  // Appends the columns to the first term and to the table.
  StatusOr<NodePtr> Start(const NodePtr& term) {
    if (!any()) return term;
    ExprList values = ColumnsOf(*term);
    if (syntax_.search) {
      const ExprPtr depth = MakeConstant(kInt8Type, Value::Of(int64_t{0}));
      const bool by_level = syntax_.search->breadth_first;
      ASSIGN_OR_RETURN(ExprPtr order,
                       RowOf(syntax_.search->columns, values, by_level ? depth : nullptr));
      if (!by_level) {
        ASSIGN_OR_RETURN(order, Appended(nullptr, order));
      }
      RETURN_IF_ERROR(Declare(syntax_.search->sequence_column, order, values));
    }
    if (syntax_.cycle) {
      ASSIGN_OR_RETURN(marks_,
                       BindEach(scope_, {syntax_.cycle->mark_value, syntax_.cycle->mark_default}));
      RETURN_IF_ERROR(Unify(context_, marks_, "CYCLE").status());
      RETURN_IF_ERROR(RequireKey(context_, marks_[0], "equality"));
      ASSIGN_OR_RETURN(const ExprPtr row, RowOf(syntax_.cycle->columns, values, nullptr));
      ASSIGN_OR_RETURN(const ExprPtr path, Appended(nullptr, row));
      RETURN_IF_ERROR(Declare(syntax_.cycle->mark_column, marks_[1], values));
      RETURN_IF_ERROR(Declare(syntax_.cycle->path_column, path, values));
    }
    return Projected(scope_, term, std::move(values));
  }

  // `term` ends with the last round's values of the columns; they are replaced with the next.
  StatusOr<NodePtr> Advance(NodePtr term) {
    if (!any()) return term;
    ExprList values = ColumnsOf(*term);
    if (values.size() != table_.columns.size()) {
      return NotSupported(
          "SEARCH or CYCLE with a recursive reference that is not at the top level");
    }
    if (syntax_.search) {
      ExprPtr& order = values[table_.star_columns];
      ExprPtr depth;
      if (syntax_.search->breadth_first) {
        ASSIGN_OR_RETURN(depth,
                         CallOperator(context_, "+", FieldOf(context_, order, 0), Int4Constant(1)));
      }
      ASSIGN_OR_RETURN(const ExprPtr row, RowOf(syntax_.search->columns, values, depth));
      ASSIGN_OR_RETURN(order, depth != nullptr ? row : Appended(order, row));
    }
    if (syntax_.cycle) {
      ExprPtr& mark = values[values.size() - 2];
      ExprPtr& path = values.back();
      ASSIGN_OR_RETURN(const ExprPtr goes_on, Compare(context_, "<>", mark, marks_[0], -1));
      term = Filtered(term, {goes_on});
      ASSIGN_OR_RETURN(const ExprPtr row, RowOf(syntax_.cycle->columns, values, nullptr));
      ASSIGN_OR_RETURN(const ExprPtr seen, CompareWithArray(context_, "=", row, path, false, -1));
      mark = MakeExpr(ExprKind::kCase, mark->type, {seen, marks_[0], marks_[1]});
      ASSIGN_OR_RETURN(path, Appended(path, row));
    }
    return Projected(scope_, term, std::move(values));
  }

 private:
  Status Declare(const std::string& name, const ExprPtr& first_value, ExprList& values) {
    for (const Field& column : table_.columns) {
      if (column.name != name) continue;
      return SqlError(sqlstate::kSyntaxError, "column name ", Quoted(name),
                      " already used in WITH query column list");
    }
    table_.columns.push_back({name, first_value->type});
    values.push_back(first_value);
    return OkStatus();
  }

  // A record of the named columns, after `depth` if there is one.
  StatusOr<ExprPtr> RowOf(const ast::NameList& names, const ExprList& values,
                          const ExprPtr& depth) {
    ExprList fields;
    if (depth != nullptr) fields.push_back(depth);
    for (const std::string& name : names) {
      size_t position = 0;
      while (position < table_.star_columns && table_.columns[position].name != name) ++position;
      if (position == table_.star_columns) {
        return SqlError(sqlstate::kSyntaxError, "column ", Quoted(name),
                        " not in WITH query column list");
      }
      if (std::count(names.begin(), names.end(), name) > 1) {
        return SqlError(sqlstate::kDuplicateColumn, "column ", Quoted(name),
                        " specified more than once");
      }
      fields.push_back(Relabel(values[position], table_.columns[position].type));
    }
    return MakeRecord(context_, std::move(fields));
  }

  StatusOr<ExprPtr> Appended(const ExprPtr& path, const ExprPtr& row) {
    if (path != nullptr) return CallFunction(context_, "array_append", {path, row});
    ASSIGN_OR_RETURN(const TypeRef type, context_.ArrayOf(row->type));
    return MakeExpr(ExprKind::kArray, type, {row});
  }

  Scope& scope_;
  Context& context_;
  CommonTable& table_;
  const ast::CommonTable& syntax_;
  ExprList marks_;  // For a cycle, and for none.
};

Status CheckForm(const ast::CommonTable& table) {
  const auto* select = table.query->TryAs<ast::Select>();
  if (select == nullptr) {
    return SqlError(sqlstate::kInvalidRecursion, "recursive query ", Quoted(table.name),
                    " must not contain data-modifying statements");
  }
  if (select->form != ast::Select::Form::kUnion) {
    return SqlError(sqlstate::kInvalidRecursion, "recursive query ", Quoted(table.name),
                    " does not have the form non-recursive-term UNION [ALL] recursive-term");
  }
  if (!select->order_by.empty() || select->limit != nullptr || select->skip != nullptr ||
      !select->locking.empty() || !select->right->locking.empty()) {
    return NotSupported("ORDER BY, LIMIT, OFFSET or FOR UPDATE in a recursive query");
  }
  if (!table.search && !table.cycle) return OkStatus();
  if (select->left->form > ast::Select::Form::kValues) {
    return NotSupported("SEARCH or CYCLE with a set operation on the left side of the UNION");
  }
  if (select->right->form > ast::Select::Form::kValues) {
    return SqlError(sqlstate::kSyntaxError,
                    "with a SEARCH or CYCLE clause, the right side of the UNION must be a SELECT");
  }
  return OkStatus();
}

// The first term fixes the columns' types, and the other must not widen them.
StatusOr<NodePtr> FitRecursiveTerm(Scope& scope, const CommonTable& table, BoundQuery first,
                                   BoundQuery next, const ast::Select& select) {
  Context& context = scope.context;
  ASSIGN_OR_RETURN(const std::vector<TypeRef> types, MatchColumns(scope, first, next, select));
  ExprList values = ColumnsOf(*next.node);
  for (size_t i = 0; i < types.size(); ++i) {
    const TypeRef declared = table.columns[i].type;
    if (context.Erased(types[i].oid) != context.Erased(declared.oid) ||
        types[i].typmod != declared.typmod) {
      return SqlError(sqlstate::kDatatypeMismatch, "recursive query ", Quoted(table.syntax->name),
                      " column ", i + 1, " has type ", context.catalog.FormatType(declared),
                      " in non-recursive term but type ", context.catalog.FormatType(types[i]),
                      " overall")
          .Hint("Cast the output of the non-recursive term to the correct type.");
    }
    if (types[i].oid == declared.oid) continue;
    const bool is_array = context.ElementOf(declared.oid) != kNoOid;
    ASSIGN_OR_RETURN(const ExprPtr text, Coerce(context, values[i], is_array ? kTextType : declared,
                                                CastContext::kExplicit));
    ASSIGN_OR_RETURN(values[i], Coerce(context, text, declared, CastContext::kExplicit));
  }
  return Projected(scope, next.node, std::move(values));
}

}  // namespace

StatusOr<NodePtr> BindRecursiveQuery(Scope& outer, CommonTable& table) {
  Context& context = outer.context;
  RETURN_IF_ERROR(CheckForm(*table.syntax));
  const auto& select = table.syntax->query->As<ast::Select>();
  table.state = State::kInFirstTerm;
  table.id = context.next_cte_id++;
  table.barrier_count = context.recursion_barriers.size();

  Scope scope(context, &outer);
  ASSIGN_OR_RETURN(std::shared_ptr<WithNode> with,
                   BindWith(scope, select.with, /*is_statement=*/false));
  ASSIGN_OR_RETURN(const BoundQuery first, BindQuery(context, &scope, *select.left));
  RETURN_IF_ERROR(NameCommonTable(table, first));
  TrackingColumns tracking(scope, table);
  ASSIGN_OR_RETURN(const NodePtr start, tracking.Start(first.node));

  table.state = State::kInRecursiveTerm;
  ASSIGN_OR_RETURN(const BoundQuery next, BindQuery(context, &scope, *select.right,
                                                    {.keep_untyped = true, .carries = &table}));
  ASSIGN_OR_RETURN(NodePtr step, FitRecursiveTerm(scope, table, first, next, select));
  ASSIGN_OR_RETURN(step, tracking.Advance(step));

  auto recursion = std::make_shared<RecursiveUnionNode>();
  recursion->cte = table.id;
  recursion->distinct = !select.all;
  recursion->inputs = {start, step};
  for (const Field& column : table.columns)
    recursion->output.push_back(scope.NewColumn(column.type));
  return AttachWith(std::move(with), recursion);
}

}  // namespace tenon::binding
