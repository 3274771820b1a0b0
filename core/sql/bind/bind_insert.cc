// The rows that INSERT adds.
#include <algorithm>
#include <memory>
#include <utility>

#include "core/sql/bind/assignment.h"
#include "core/sql/bind/coercion.h"

namespace tenon::binding {
namespace {

using Overriding = ast::Insert::Overriding;

// With more rows a statement is unlikely to come again, and its literals stay constants.
constexpr size_t kMaxRowsWithHiddenLiterals = 100;

bool IsBareValues(const ast::Select& select) {
  return select.form == ast::Select::Form::kValues && select.with.tables.empty() &&
         select.order_by.empty() && select.limit == nullptr && select.skip == nullptr &&
         select.locking.empty();
}

bool IsKnownInAdvance(const Expr& value) {
  return !value.Has(Expr::kHasColumns | Expr::kHasSubqueries | Expr::kIsStable | Expr::kIsVolatile);
}

class InsertBinder {
 public:
  InsertBinder(Scope& scope, const ast::Insert& insert, const Table& table)
      : scope_(scope),
        context_(scope.context),
        insert_(insert),
        table_(table),
        writer_(scope, table, nullptr) {}

  Status Run(ModifyNode& modify) {
    targets_ = insert_.columns;
    for (const ast::AssignedColumn& target : targets_)
      RETURN_IF_ERROR(writer_.Find(target).status());
    if (targets_.empty()) {
      for (const int position : table_.LiveColumns())
        targets_.push_back({table_.columns[position].name});
    }
    RETURN_IF_ERROR(BindRows());
    RETURN_IF_ERROR(FitTargetsToRows());
    // Several rows of VALUES are cast one by one, and each may ask for its default.
    std::shared_ptr<ValuesNode> values;
    if (input_ == nullptr) {
      input_ = values = std::make_shared<ValuesNode>();
      values->values.resize(rows_.size());
    }
    for (size_t i = 0; i < targets_.size(); ++i) RETURN_IF_ERROR(WriteColumn(i, values.get()));
    RETURN_IF_ERROR(WriteDefaults());
    ASSIGN_OR_RETURN(modify.assignments, writer_.Finish());
    // A literal that does not fit its column must fail before a default uses up a sequence's value.
    std::stable_partition(modify.assignments.begin(), modify.assignments.end(),
                          [](const Assignment& each) { return IsKnownInAdvance(*each.value); });
    modify.inputs = {ExpandSetFunctions(scope_, input_, nullptr)};
    return OkStatus();
  }

 private:
  Status BindRows() {
    const ast::Select* source = insert_.source;
    if (source == nullptr) {
      input_ = OneEmptyRow();
      rows_.emplace_back();
    } else if (IsBareValues(*source)) {
      const bool is_single = source->rows.size() == 1;
      const Override<Clause> clause(scope_.clause,
                                    is_single ? Clause::kSingleRowValues : Clause::kValues);
      const Override<int> hidden(
          context_.first_hidden_parameter,
          source->rows.size() > kMaxRowsWithHiddenLiterals ? -1 : context_.first_hidden_parameter);
      if (is_single) input_ = OneEmptyRow();
      for (const ast::ExprList& row : source->rows) {
        ASSIGN_OR_RETURN(rows_.emplace_back(), BindValuesOrDefaults(scope_, row));
        if (rows_.back().size() != rows_[0].size()) {
          return SqlError(sqlstate::kSyntaxError, "VALUES lists must all be the same length")
              .At(row[0]->offset);
        }
      }
    } else {
      ASSIGN_OR_RETURN(const BoundQuery query,
                       BindQuery(context_, &scope_, *source, {.keep_untyped = true}));
      input_ = query.node;
      ExprList& row = rows_.emplace_back();
      for (size_t i = 0; i < query.names.size(); ++i) row.push_back(query.ValueOf(i));
    }
    return OkStatus();
  }

  Status FitTargetsToRows() {
    const size_t count = rows_[0].size();
    if (count > targets_.size()) {
      return SqlError(sqlstate::kSyntaxError, "INSERT has more expressions than target columns")
          .At(insert_.source->offset);
    }
    if (count < insert_.columns.size()) {
      return SqlError(sqlstate::kSyntaxError, "INSERT has more target columns than expressions")
          .At(insert_.columns[count].offset);
    }
    targets_.resize(count);
    return OkStatus();
  }

  // Enforces GENERATED and OVERRIDING on the values of one target.
  Status CheckGenerated(size_t index, const Column& column) {
    for (ExprList& row : rows_) {
      if (column.identity != Identity::kNone && insert_.overriding == Overriding::kUserValue)
        row[index] = nullptr;
      const bool is_guarded =
          column.generated != Generated::kNone ||
          (column.identity == Identity::kAlways && insert_.overriding != Overriding::kSystemValue);
      if (!is_guarded || row[index] == nullptr) continue;
      return SqlError(sqlstate::kGeneratedAlways, "cannot insert a non-DEFAULT value into column ",
                      Quoted(column.name))
          .Hint(column.identity == Identity::kAlways ? "Use OVERRIDING SYSTEM VALUE to override."
                                                     : "");
    }
    return OkStatus();
  }

  Status WriteColumn(size_t index, ValuesNode* values) {
    const ast::AssignedColumn& target = targets_[index];
    ASSIGN_OR_RETURN(const int position, writer_.Find(target));
    RETURN_IF_ERROR(CheckGenerated(index, table_.columns[position]));
    const Override<Clause> clause(scope_.clause, Clause::kValues);
    const Override<bool> hiding(context_.may_hide_literals, context_.hides_literals());
    return writer_.Write(target, [&](TypeRef type) -> StatusOr<ExprPtr> {
      if (values == nullptr) return writer_.Fit(target, rows_[0][index], type);
      for (size_t row = 0; row < rows_.size(); ++row) {
        ASSIGN_OR_RETURN(values->values[row].emplace_back(),
                         writer_.Fit(target, rows_[row][index], type));
      }
      values->output.push_back(scope_.NewColumn(type));
      return MakeColumn(values->output.back());
    });
  }

  Status WriteDefaults() {
    for (const int position : table_.LiveColumns()) {
      const Column& column = table_.columns[position];
      const auto is_column = [&](const ast::AssignedColumn& target) {
        return target.name == column.name;
      };
      const bool is_simply_null = column.default_value.empty() &&
                                  context_.TypeOf(column.type.oid).kind != TypeKind::kDomain;
      if (is_simply_null || std::any_of(targets_.begin(), targets_.end(), is_column)) continue;
      const ast::AssignedColumn target{column.name};
      RETURN_IF_ERROR(
          writer_.Write(target, [&](TypeRef type) { return writer_.Fit(target, nullptr, type); }));
    }
    return OkStatus();
  }

  Scope& scope_;
  Context& context_;
  const ast::Insert& insert_;
  const Table& table_;
  ColumnWriter writer_;
  std::vector<ast::AssignedColumn> targets_;
  std::vector<ExprList> rows_;  // A null is DEFAULT. A query has one row, of its columns.
  NodePtr input_;
};

}  // namespace

Status BindInsertSource(Scope& scope, const ast::Insert& insert, ModifyNode& modify) {
  return InsertBinder(scope, insert, *modify.target.table).Run(modify);
}

}  // namespace tenon::binding
