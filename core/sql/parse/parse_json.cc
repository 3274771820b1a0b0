// SQL/JSON.
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/sql/parse/ast_json.h"
#include "core/sql/parse/grammar.h"

namespace tenon::syntax {
namespace {

using ast::Expr;

ast::JsonFormat OptionalFormat(TokenStream& in) {
  using Encoding = ast::JsonFormat::Encoding;
  const int offset = in.offset();
  if (!in.Accept("format json")) return {};
  if (!in.Accept("encoding")) return {true, Encoding::kDefault, offset};
  const auto encoding = in.AcceptOneOf<Encoding>(
      {{"utf8", Encoding::kUtf8}, {"utf16", Encoding::kUtf16}, {"utf32", Encoding::kUtf32}});
  if (!encoding) {
    in.Fail(SqlError(sqlstate::kInvalidParameterValue, "unrecognized JSON encoding: ", in.Name()));
  }
  return {true, encoding.value_or(Encoding::kDefault), offset};
}

ast::JsonInput Input(TokenStream& in) { return {Expression(in), OptionalFormat(in)}; }

std::optional<ast::JsonReturning> OptionalReturning(TokenStream& in) {
  if (!in.Accept("returning")) return std::nullopt;
  return ast::JsonReturning{TypeName(in), OptionalFormat(in)};
}

bool UniqueKeys(TokenStream& in) {
  const auto unique = in.AcceptOneOf<bool>({{"with unique", true}, {"without unique", false}});
  if (unique) in.Accept("keys");
  return unique.value_or(false);
}

bool AbsentOnNull(TokenStream& in, bool by_default) {
  return in.AcceptOneOf<bool>({{"absent on null", true}, {"null on null", false}})
      .value_or(by_default);
}

ast::JsonInput ValueAfterKey(TokenStream& in) {
  if (!in.Accept("value")) in.Expect(":");
  return Input(in);
}

// Takes `behavior ON EMPTY` or `behavior ON ERROR`, in that order.
void Behaviors(TokenStream& in, ast::JsonBehavior* on_empty, ast::JsonBehavior& on_error) {
  using Form = ast::JsonBehavior::Form;
  for (;;) {
    const int offset = in.offset();
    const auto form = in.AcceptOneOf<Form>({{"null", Form::kNull},
                                            {"error", Form::kError},
                                            {"true", Form::kTrue},
                                            {"false", Form::kFalse},
                                            {"unknown", Form::kUnknown},
                                            {"empty object", Form::kEmptyObject},
                                            {"empty array", Form::kEmptyArray},
                                            {"empty", Form::kEmptyArray},
                                            {"default", Form::kDefault}});
    if (!form) return;
    const ast::JsonBehavior behavior{*form, *form == Form::kDefault ? Expression(in) : nullptr,
                                     offset};
    if (on_empty == nullptr || !in.Accept("on empty")) {
      in.Expect("on error");
      on_error = behavior;
      return;
    }
    *std::exchange(on_empty, nullptr) = behavior;
  }
}

void WrapperAndQuotes(TokenStream& in, ast::JsonQueryClauses& clauses) {
  using Wrapper = ast::JsonQueryClauses::Wrapper;
  using Quotes = ast::JsonQueryClauses::Quotes;
  if (const auto wrapper = in.AcceptOneOf<Wrapper>({{"without", Wrapper::kWithout},
                                                    {"with conditional", Wrapper::kConditional},
                                                    {"with unconditional", Wrapper::kUnconditional},
                                                    {"with", Wrapper::kUnconditional}})) {
    clauses.wrapper = *wrapper;
    in.Accept("array");
    in.Expect("wrapper");
  }
  if (const auto quotes = in.AcceptOneOf<Quotes>(
          {{"keep quotes", Quotes::kKeep}, {"omit quotes", Quotes::kOmit}})) {
    clauses.quotes = *quotes;
    in.Accept("on scalar string");
  }
}

std::vector<ast::JsonArgument> OptionalPassing(TokenStream& in) {
  std::vector<ast::JsonArgument> arguments;
  if (!in.Accept("passing")) return arguments;
  do {
    const ast::JsonInput value = Input(in);
    in.Expect("as");
    arguments.push_back({value, in.Label()});
  } while (in.Accept(","));
  return arguments;
}

// Each of these starts after the opening parenthesis.

const Expr* Object(TokenStream& in, int offset) {
  auto* object = in.New<ast::JsonObject>(offset);
  if (!in.SeesAny({")", "returning"})) {
    object->keys = {Expression(in)};
    if (in.SeesAny({",", ")"})) {  // The older function of this name.
      while (in.Accept(",")) object->keys.push_back(Expression(in));
      in.Expect(")");
      return SystemCall(in, "json_object", object->keys, offset);
    }
    object->values = {ValueAfterKey(in)};
    while (in.Accept(",")) {
      object->keys.push_back(Expression(in));
      object->values.push_back(ValueAfterKey(in));
    }
    object->absent_on_null = AbsentOnNull(in, false);
    object->unique_keys = UniqueKeys(in);
  }
  object->returning = OptionalReturning(in);
  in.Expect(")");
  return object;
}

const Expr* Array(TokenStream& in, int offset) {
  auto* array = in.New<ast::JsonArray>(offset);
  if (SeesQuery(in)) {
    array->query = Query(in);
    array->query_format = OptionalFormat(in);
  } else if (!in.SeesAny({")", "returning"})) {
    array->elements = CommaList(in, Input);
    array->absent_on_null = AbsentOnNull(in, true);
  }
  array->returning = OptionalReturning(in);
  in.Expect(")");
  return array;
}

const Expr* Aggregate(TokenStream& in, bool of_object, int offset) {
  auto* aggregate = in.New<ast::JsonAggregate>(offset);
  if (of_object) {
    aggregate->key = Expression(in);
    aggregate->value = ValueAfterKey(in);
  } else {
    aggregate->value = Input(in);
    aggregate->order_by = OptionalOrderBy(in);
  }
  aggregate->absent_on_null = AbsentOnNull(in, !of_object);
  aggregate->unique_keys = of_object && UniqueKeys(in);
  aggregate->returning = OptionalReturning(in);
  in.Expect(")");
  aggregate->filter = OptionalFilter(in);
  aggregate->over = OptionalOver(in);
  return aggregate;
}

const Expr* Conversion(TokenStream& in, ast::JsonConversion::Form form, int offset) {
  using Form = ast::JsonConversion::Form;
  auto* conversion = in.New<ast::JsonConversion>(offset);
  conversion->form = form;
  conversion->input = form == Form::kScalar ? ast::JsonInput{Expression(in)} : Input(in);
  if (form == Form::kParse) conversion->unique_keys = UniqueKeys(in);
  if (form == Form::kSerialize) conversion->returning = OptionalReturning(in);
  in.Expect(")");
  return conversion;
}

const Expr* QueryFunction(TokenStream& in, ast::JsonQuery::Form form, int offset) {
  using Form = ast::JsonQuery::Form;
  auto* query = in.New<ast::JsonQuery>(offset);
  query->form = form;
  query->document = Input(in);
  in.Expect(",");
  query->path = Expression(in);
  query->passing = OptionalPassing(in);
  if (form != Form::kExists) query->returning = OptionalReturning(in);
  if (form == Form::kQuery) WrapperAndQuotes(in, *query);
  Behaviors(in, form == Form::kExists ? nullptr : &query->on_empty, query->on_error);
  in.Expect(")");
  return query;
}

ast::JsonTableColumn TableColumn(TokenStream& in) {
  using Form = ast::JsonTableColumn::Form;
  const TokenStream::Level level(in);
  ast::JsonTableColumn column;
  column.offset = in.offset();
  if (in.Sees("nested path") || (in.Sees("nested") && in.Sees(TokenKind::kString, 1))) {
    in.Take();
    in.Accept("path");
    column.form = Form::kNested;
    column.path = StringLiteral(in);
    if (in.Accept("as")) column.name = in.Name();
    in.Expect("columns");
    column.columns = ListInParentheses(in, TableColumn);
    return column;
  }
  column.name = in.Name();
  if (in.Accept("for ordinality")) {
    column.form = Form::kOrdinality;
    return column;
  }
  column.type = TypeName(in);
  const bool exists = in.Accept("exists");
  column.form = exists ? Form::kExists : Form::kRegular;
  if (!exists) column.format = OptionalFormat(in);
  if (in.Accept("path")) column.path = StringLiteral(in);
  if (!exists) WrapperAndQuotes(in, column);
  Behaviors(in, exists ? nullptr : &column.on_empty, column.on_error);
  return column;
}

}  // namespace

const Expr* OptionalJsonCall(TokenStream& in) {
  using ConversionForm = ast::JsonConversion::Form;
  using QueryForm = ast::JsonQuery::Form;
  const int offset = in.offset();
  if (in.Accept("json_object (")) return Object(in, offset);
  if (in.Accept("json_array (")) return Array(in, offset);
  if (in.Accept("json_objectagg (")) return Aggregate(in, /*of_object=*/true, offset);
  if (in.Accept("json_arrayagg (")) return Aggregate(in, /*of_object=*/false, offset);
  if (in.Accept("json (")) return Conversion(in, ConversionForm::kParse, offset);
  if (in.Accept("json_scalar (")) return Conversion(in, ConversionForm::kScalar, offset);
  if (in.Accept("json_serialize (")) return Conversion(in, ConversionForm::kSerialize, offset);
  if (in.Accept("json_exists (")) return QueryFunction(in, QueryForm::kExists, offset);
  if (in.Accept("json_query (")) return QueryFunction(in, QueryForm::kQuery, offset);
  if (in.Accept("json_value (")) return QueryFunction(in, QueryForm::kValue, offset);
  return nullptr;
}

const Expr* JsonPredicate(TokenStream& in, const Expr* operand) {
  using Form = ast::JsonIs::Form;
  auto* test = in.New<ast::JsonIs>(operand->offset);
  test->operand = operand;
  test->form = in.AcceptOneOf<Form>({{"value", Form::kValue},
                                     {"object", Form::kObject},
                                     {"array", Form::kArray},
                                     {"scalar", Form::kScalar}})
                   .value_or(Form::kValue);
  test->unique_keys = UniqueKeys(in);
  return test;
}

ast::FromItem* JsonTable(TokenStream& in) {
  auto* table = in.New<ast::FromJsonTable>();
  in.Expect("json_table (");
  table->document = Input(in);
  in.Expect(",");
  table->path = Expression(in)->TryAs<ast::Literal>();
  if (table->path == nullptr || table->path->form != ast::Literal::Form::kString) {
    in.Refuse("a JSON_TABLE path other than a string constant");
  }
  if (in.Accept("as")) table->path_name = in.Name();
  table->passing = OptionalPassing(in);
  in.Expect("columns");
  table->columns = ListInParentheses(in, TableColumn);
  Behaviors(in, nullptr, table->on_error);
  in.Expect(")");
  return table;
}

}  // namespace tenon::syntax
