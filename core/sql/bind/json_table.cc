// JSON_TABLE. Each list of sibling paths is one call of a table function, which gives their items
// one path after the other; nested lists follow as further calls on those items. A column is a
// JSON_VALUE, JSON_QUERY or JSON_EXISTS over its path's item, and NULL in other paths' rows.
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/sql/bind/json_common.h"
#include "core/sql/bind/overload.h"
#include "core/sql/bind/query.h"

namespace tenon::binding {
namespace {

using Column = ast::JsonTableColumn;
using Behavior = ast::JsonBehavior::Form;

struct RowPath {
  const ast::Literal& path;
  const std::vector<Column>& columns;
};

Status CheckNames(const std::vector<Column>& columns, std::set<std::string>& names) {
  bool has_ordinality = false;
  for (const Column& column : columns) {
    if (!column.name.empty() && !names.insert(column.name).second) {
      return SqlError(sqlstate::kDuplicateAlias,
                      "duplicate JSON_TABLE column or path name: ", column.name)
          .At(column.offset);
    }
    if (column.form == Column::Form::kOrdinality && std::exchange(has_ordinality, true)) {
      return SqlError(sqlstate::kSyntaxError, "only one FOR ORDINALITY column is allowed")
          .At(column.offset);
    }
    RETURN_IF_ERROR(CheckNames(column.columns, names));
  }
  return absl::OkStatus();
}

// $."name"
std::string DefaultPath(std::string_view name) {
  std::string path = "$.\"";
  for (const char c : name) Append(path, c == '"' || c == '\\' ? "\\" : "", c);
  return path + '"';
}

ExprPtr When(const ExprPtr& condition, const ExprPtr& value) {
  return condition == nullptr
             ? value
             : MakeExpr(ExprKind::kCase, value->type, {condition, value, MakeNull(value->type)});
}

class TableBuilder {
 public:
  TableBuilder(Scope& scope, const ast::FromJsonTable& table)
      : scope_(scope), context_(scope.context), table_(table) {}

  StatusOr<BoundFrom> Build() {
    ASSIGN_OR_RETURN(const ExprPtr document, BindJsonDocument(scope_, table_.document));
    ASSIGN_OR_RETURN(variables_, BindJsonVariables(scope_, table_.passing));
    if (variables_.object->Has(Expr::kIsVolatile | Expr::kHasSubqueries)) {
      node_ = Extended(scope_, node_, variables_.names_and_values);
      ASSIGN_OR_RETURN(variables_.object,
                       CallFunction(context_, "sqljson_variables", variables_.names_and_values));
    }
    RETURN_IF_ERROR(AddLevel(document, {{*table_.path, table_.columns}}, false));
    node_ = Projected(scope_, node_, std::move(values_));
    auto item = std::make_shared<ScopeItem>();
    item->name = "json_table";
    item->unlockable = "a table function";
    for (size_t i = 0; i < names_.size(); ++i)
      item->columns.push_back({names_[i], MakeColumn(node_->output[i])});
    return BoundFrom{node_, {item}};
  }

 private:
  Status AddLevel(const ExprPtr& parent, const std::vector<RowPath>& paths, bool nested) {
    const Context::Nesting nesting(context_, 4);
    RETURN_IF_ERROR(nesting.Check());
    ExprList args = {parent, variables_.object, MakeBool(table_.on_error.form == Behavior::kError),
                     MakeBool(nested)};
    for (const RowPath& path : paths) {
      ASSIGN_OR_RETURN(args.emplace_back(), BindJsonPath(scope_, path.path));
    }
    ASSIGN_OR_RETURN(const ExprPtr call, CallFunction(context_, "sqljson_table", std::move(args)));
    auto expand = std::make_shared<ExpandNode>();
    expand->sources = {ExpansionOf(scope_, call, ColumnRole::kPlain)};
    const std::vector<ColumnRef>& results = expand->sources[0].results;  // Item, ordinal and path.
    expand->inputs = {node_};
    expand->output = node_->output;
    expand->output.insert(expand->output.end(), results.begin(), results.end());
    expand->alias = "json_table";
    node_ = expand;
    for (size_t i = 0; i < paths.size(); ++i) {
      ExprPtr active;
      if (nested) {
        ASSIGN_OR_RETURN(active, CallOperator(context_, "=", MakeColumn(results[2]),
                                              Int4Constant(static_cast<int32_t>(i))));
      }
      RETURN_IF_ERROR(
          AddColumns(paths[i].columns, MakeColumn(results[0]), MakeColumn(results[1]), active));
    }
    return absl::OkStatus();
  }

  // A path's own columns come before those of its nested paths.
  Status AddColumns(const std::vector<Column>& columns, const ExprPtr& item, const ExprPtr& ordinal,
                    const ExprPtr& active) {
    std::vector<RowPath> nested;
    for (const Column& column : columns) {
      if (column.form == Column::Form::kNested) {
        nested.push_back({*column.path, column.columns});
        continue;
      }
      ASSIGN_OR_RETURN(const ExprPtr value, column.form == Column::Form::kOrdinality
                                                ? ordinal
                                                : At(column.offset, BindColumn(column, item)));
      names_.push_back(column.name);
      values_.push_back(When(active, value));
    }
    return nested.empty() ? absl::OkStatus() : AddLevel(When(active, item), nested, true);
  }

  StatusOr<ExprPtr> BindColumn(const Column& column, const ExprPtr& item) {
    using Form = ast::JsonQuery::Form;
    ASSIGN_OR_RETURN(const TypeRef type,
                     ResolveJsonOutput(context_, column.type, column.format, false));
    const Type& base = context_.TypeOf(context_.BaseOf(type.oid));
    const bool formatted = column.format.is_json || IsJsonType(base.oid) ||
                           base.kind == TypeKind::kArray || base.kind == TypeKind::kRecord ||
                           column.wrapper != Column::Wrapper::kUnspecified ||
                           column.quotes != Column::Quotes::kUnspecified;
    ASSIGN_OR_RETURN(
        const ExprPtr path,
        column.path != nullptr
            ? BindJsonPath(scope_, *column.path)
            : Coerce(context_, MakeConstant(kUnknownType, Value::FromRaw(DefaultPath(column.name))),
                     kJsonPathType));
    const Form form = column.form == Column::Form::kExists ? Form::kExists
                      : formatted                          ? Form::kQuery
                                                           : Form::kValue;
    return LowerJsonQuery(scope_, {form, column, item, path, variables_, type});
  }

  Scope& scope_;
  Context& context_;
  const ast::FromJsonTable& table_;
  JsonVariables variables_;
  NodePtr node_ = OneEmptyRow();
  std::vector<std::string> names_;
  ExprList values_;
};

}  // namespace

StatusOr<BoundFrom> BindJsonTable(Scope& scope, const ast::FromJsonTable& table) {
  RETURN_IF_ERROR(RequireJsonPlugin(scope.context));
  const Behavior on_error = table.on_error.form;
  if (on_error != Behavior::kUnspecified && on_error != Behavior::kError &&
      on_error != Behavior::kEmptyArray) {
    return SqlError(sqlstate::kSyntaxError, "invalid ON ERROR behavior").At(table.on_error.offset);
  }
  std::set<std::string> names = {table.path_name};
  RETURN_IF_ERROR(CheckNames(table.columns, names));
  const Override clause(scope.clause, Clause::kFromFunction);
  return TableBuilder(scope, table).Build();
}

}  // namespace tenon::binding
