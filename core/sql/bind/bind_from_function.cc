// Functions in FROM.
#include <algorithm>
#include <memory>
#include <utility>

#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/overload.h"
#include "core/sql/bind/query.h"

namespace tenon::binding {
namespace {

struct FromCall {
  ExprPtr call;
  std::string name;
  const ast::Alias* definition = nullptr;  // Its column definition list.
};

SqlError SyntaxError(std::string_view message) { return SqlError(sqlstate::kSyntaxError, message); }

// In FROM, unnest(a, b) stands for ROWS FROM (unnest(a), unnest(b)).
Status BindFromCall(Scope& scope, const ast::FromFunctions::Function& syntax,
                    std::vector<FromCall>& calls) {
  const ast::Alias* definition = syntax.definition.columns.empty() ? nullptr : &syntax.definition;
  const auto* call = syntax.call->TryAs<ast::FunctionCall>();
  if (call != nullptr && call->name.name == "unnest" && call->arguments.size() > 1 &&
      definition == nullptr) {
    ASSIGN_OR_RETURN(const ExprList arrays, BindEach(scope, call->arguments));
    for (const ExprPtr& array : arrays) {
      ASSIGN_OR_RETURN(ExprPtr each,
                       CallFunction(scope.context, "unnest", {array}, {.offset = call->offset}));
      calls.push_back({std::move(each), "unnest"});
    }
    return OkStatus();
  }
  ASSIGN_OR_RETURN(ExprPtr bound,
                   call != nullptr ? BindCallInFrom(scope, *call) : Bind(scope, *syntax.call));
  ASSIGN_OR_RETURN(bound, TextIfUntyped(scope.context, bound));
  calls.push_back({std::move(bound), ColumnNameOf(scope.context, *syntax.call), definition});
  return OkStatus();
}

StatusOr<TypeRef> DefinedRecord(Context& context, const ast::Alias& definition) {
  std::vector<Field> fields;
  for (size_t i = 0; i < definition.columns.size(); ++i) {
    const std::string& name = definition.columns[i];
    if (fields.size() == kMaxColumns) {
      return SqlError(sqlstate::kTooManyColumns, "column definition lists can have at most ",
                      kMaxColumns, " entries");
    }
    if (std::count(definition.columns.begin(), definition.columns.end(), name) > 1) {
      return SqlError(sqlstate::kDuplicateColumn, "column name ", Quoted(name),
                      " specified more than once");
    }
    ASSIGN_OR_RETURN(const TypeRef type, ResolveType(context, definition.column_types[i]));
    fields.push_back({name, type});
  }
  return context.RecordType(fields);
}

// Whether the call makes its records in whatever shape its site asks for.
bool TakesShape(const Expr& call) {
  if (call.kind != ExprKind::kCall) return false;
  const Function& function = *call.function;
  return function.result_type == TENON_OID_RECORD ||
         (call.type.oid == TENON_OID_RECORD && function.parameters[0].type == function.result_type);
}

// Adds one call to `expand`, and gives its result: a record stands for its fields.
StatusOr<ExprPtr> AddCall(Scope& scope, FromCall from, ExpandNode& expand) {
  Context& context = scope.context;
  const bool has_columns =
      from.call->kind == ExprKind::kCall && !from.call->function->result_columns.empty();
  const bool is_shapeless = !has_columns && context.Erased(from.call->type.oid) == TENON_OID_RECORD;
  if (is_shapeless && from.definition == nullptr) {
    return SyntaxError("a column definition list is required for functions returning \"record\"");
  }
  if (!is_shapeless && from.definition != nullptr) {
    return SyntaxError(
        "a column definition list is only allowed for functions returning \"record\"");
  }
  TypeRef shape = from.call->type;
  bool may_differ = false;  // A polymorphic function is free to ignore the shape.
  if (is_shapeless) {
    ASSIGN_OR_RETURN(shape, DefinedRecord(context, *from.definition));
    if (TakesShape(*from.call)) {
      Expr shaped = *from.call;
      shaped.type = shape;
      may_differ = shaped.function->result_type != TENON_OID_RECORD;
      from.call = Finish(std::move(shaped));
    } else if (from.call->type.oid != TENON_OID_RECORD) {
      const auto same_type = [&](const Field& a, const Field& b) {
        return context.Erased(a.type.oid) == context.Erased(b.type.oid);
      };
      const std::vector<Field>& actual = context.TypeOf(from.call).fields;
      const std::vector<Field>& defined = context.TypeOf(shape.oid).fields;
      if (!std::equal(actual.begin(), actual.end(), defined.begin(), defined.end(), same_type)) {
        return SqlError(sqlstate::kDatatypeMismatch,
                        "function return row and query-specified return row do not match");
      }
    }
  }
  const ExpandNode::Source& source =
      expand.sources.emplace_back(ExpansionOf(scope, from.call, ColumnRole::kPlain));
  expand.output.insert(expand.output.end(), source.results.begin(), source.results.end());
  if (source.results.size() == 1) {
    const ExprPtr result = MakeColumn(source.results[0]);
    return Coerce(context, may_differ ? Relabel(result, kRecordType) : result, shape);
  }
  ExprList fields;
  for (const ColumnRef& result : source.results) fields.push_back(MakeColumn(result));
  return MakeExpr(ExprKind::kRecord, shape, std::move(fields));
}

StatusOr<BoundFrom> ScanCalls(Scope& scope, const std::vector<FromCall>& calls,
                              const std::string& alias, bool with_ordinality) {
  Context& context = scope.context;
  auto expand = std::make_shared<ExpandNode>();
  expand->inputs = {OneEmptyRow()};
  auto item = std::make_shared<ScopeItem>();
  item->name = expand->alias = alias.empty() ? calls[0].name : alias;
  ExprPtr result;
  for (const FromCall& from : calls) {
    ASSIGN_OR_RETURN(result, AddCall(scope, from, *expand));
    const Type& type = context.TypeOf(context.BaseOf(result->type.oid));
    for (size_t i = 0; i < type.fields.size(); ++i) {
      if (!type.fields[i].dropped)
        item->columns.push_back({type.fields[i].name, FieldOf(context, result, i)});
    }
    if (type.kind == TypeKind::kRecord) continue;
    const bool is_named =
        from.call->kind == ExprKind::kCall && !from.call->function->result_columns.empty();
    item->columns.push_back({is_named            ? from.call->function->result_columns[0].name
                             : calls.size() == 1 ? item->name
                                                 : from.name,
                             result});
  }
  if (with_ordinality) {
    expand->output.push_back(*(expand->ordinality = scope.NewColumn(kInt8Type)));
    item->columns.push_back({"ordinality", MakeColumn(expand->output.back())});
  } else if (calls.size() == 1 && result->kind == ExprKind::kColumn) {
    item->whole_row = result;
  }
  return BoundFrom{expand, {item}};
}

}  // namespace

StatusOr<BoundFrom> BindFromFunctions(Scope& scope, const ast::FromFunctions& syntax) {
  std::vector<FromCall> calls;
  for (const auto& function : syntax.functions)
    RETURN_IF_ERROR(BindFromCall(scope, function, calls));
  if (!syntax.alias.column_types.empty()) {
    if (calls.size() > 1 || calls[0].definition != nullptr || syntax.with_ordinality) {
      return SyntaxError(
          "this column definition list must be inside ROWS FROM(), with its function");
    }
    calls[0].definition = &syntax.alias;
  }
  return ScanCalls(scope, calls, syntax.alias.name, syntax.with_ordinality);
}

StatusOr<BoundFrom> ScanFunction(Scope& scope, const ExprPtr& call, const std::string& name) {
  ASSIGN_OR_RETURN(BoundFrom from,
                   ScanCalls(scope, {{call, name}}, name, /*with_ordinality=*/false));
  from.items.back()->whole_row = nullptr;
  from.items.back()->unlockable = "a system table or a sequence";
  return from;
}

}  // namespace tenon::binding
