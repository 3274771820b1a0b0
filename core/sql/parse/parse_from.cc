// FROM clauses.
#include <string>
#include <utility>

#include "core/sql/parse/grammar.h"

namespace tenon::syntax {
namespace {

using ast::FromItem;
using JoinForm = ast::FromJoin::Form;

FromItem* JoinedItem(TokenStream& in);

void ColumnDefinitions(TokenStream& in, ast::Alias& alias) {
  in.Expect("(");
  do {
    alias.columns.push_back(in.Name());
    alias.column_types.push_back(TypeName(in));
    in.RefuseAny({"collate"}, "a column definition list with ");
  } while (in.Accept(","));
  in.Expect(")");
}

ast::Alias OptionalAlias(TokenStream& in, bool may_define_columns) {
  ast::Alias alias;
  const bool has_as = in.Accept("as");
  if (!has_as && (!in.SeesName() || in.Sees("format json"))) return alias;
  if (!may_define_columns || !in.Sees("(")) alias.name = in.Name();
  if (may_define_columns && in.Sees("(") && (alias.name.empty() || !in.SeesAny({",", ")"}, 2))) {
    ColumnDefinitions(in, alias);
  } else {
    alias.columns = OptionalColumnList(in);
  }
  return alias;
}

ast::FromFunctions::Function RowsFromFunction(TokenStream& in) {
  if (!SeesCall(in)) in.Unexpected();
  ast::FromFunctions::Function function{Call(in)};
  if (in.Accept("as")) ColumnDefinitions(in, function.definition);
  return function;
}

FromItem* Functions(TokenStream& in) {
  auto* item = in.New<ast::FromFunctions>();
  item->rows_from = in.Accept("rows from");
  if (item->rows_from) {
    item->functions = ListInParentheses(in, RowsFromFunction);
  } else {
    item->functions = {{Call(in)}};
  }
  item->with_ordinality = in.Accept("with ordinality");
  return item;
}

FromItem* SingleItem(TokenStream& in) {
  const bool lateral = in.Accept("lateral");
  FromItem* item = nullptr;
  if (SeesQueryInParentheses(in)) {
    auto* subquery = in.New<ast::FromSubquery>();
    subquery->query = QueryInParentheses(in);
    item = subquery;
  } else if (in.Sees("json_table (")) {
    item = JsonTable(in);
  } else if (in.Sees("rows from") || SeesCall(in)) {
    item = Functions(in);
  } else if (!lateral && in.Accept("(")) {
    item = JoinedItem(in);
    if (item->kind != ast::FromKind::kJoin || !item->alias.name.empty()) in.Unexpected();
    in.Expect(")");
  } else {
    auto* table = in.New<ast::FromTable>();
    table->name = RelationName(in);
    if (lateral) in.Unexpected();
    if (table->name.schema.empty()) in.table_mentions.push_back(table->name.name);
    item = table;
  }
  item->lateral = lateral;
  item->alias = OptionalAlias(in, item->kind == ast::FromKind::kFunctions);
  in.RefuseAny({"tablesample"});
  return item;
}

FromItem* Join(TokenStream& in, const FromItem* left) {
  auto* join = in.New<ast::FromJoin>();
  join->left = left;
  const bool cross = in.Accept("cross");
  if (!cross) {
    join->natural = in.Accept("natural");
    join->form = in.AcceptOneOf<JoinForm>({{"inner", JoinForm::kInner},
                                           {"left", JoinForm::kLeft},
                                           {"right", JoinForm::kRight},
                                           {"full", JoinForm::kFull}})
                     .value_or(JoinForm::kInner);
    if (join->form != JoinForm::kInner) in.Accept("outer");
  }
  in.Expect("join");
  if (cross || join->natural) {
    join->right = SingleItem(in);
    return join;
  }
  // Until this join has its condition, further joins belong to its right side.
  join->right = JoinedItem(in);
  if (in.Accept("using")) {
    join->using_columns = ListInParentheses(in, Name);
    if (in.Accept("as")) join->using_alias = in.Name();
  } else {
    in.Expect("on");
    join->condition = Expression(in);
  }
  return join;
}

FromItem* JoinedItem(TokenStream& in) {
  TokenStream::Level level(in);
  FromItem* item = SingleItem(in);
  while (in.SeesAny({"join", "inner", "left", "right", "full", "cross", "natural"})) {
    level.Sink();
    item = Join(in, item);
  }
  return item;
}

}  // namespace

ast::FromList FromList(TokenStream& in) {
  TokenStream::Level level(in);
  ast::FromList items;
  do {
    level.Sink();  // The items become a chain of joins.
    items.push_back(JoinedItem(in));
  } while (in.Accept(","));
  return items;
}

}  // namespace tenon::syntax
