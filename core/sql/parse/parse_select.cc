// SELECT, VALUES, set operations and WITH.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/sql/parse/grammar.h"

namespace tenon::syntax {
namespace {

using ast::Select;

ast::Target Target(TokenStream& in) {
  if (in.Sees("*")) {
    auto* star = in.New<ast::ColumnRef>(in.Take().offset);
    star->star = true;
    return {star};
  }
  ast::Target target{Expression(in)};
  if (in.Accept("as") || in.Sees(TokenKind::kQuotedName) ||
      (in.Sees(TokenKind::kWord) && !LabelNeedsAs(in.Peek().value) && !in.Sees("format json"))) {
    target.alias = in.Label();
  }
  return target;
}

ast::ExprList ValuesRow(TokenStream& in) { return ListInParentheses(in, Expression); }

void GroupBy(TokenStream& in, Select& select) {
  select.has_group_by = true;
  in.Expect("by");
  in.AcceptAny({"all", "distinct"});
  do {
    in.RefuseAny({"rollup (", "cube (", "grouping sets"}, "GROUP BY ");
    if (!in.Accept("( )")) select.group_by.push_back(Expression(in));
  } while (in.Accept(","));
}

const ast::Window* WindowDefinition(TokenStream& in) {
  std::string name = in.Name();
  in.Expect("as");
  ast::Window* window = WindowSpecification(in);
  window->name = std::move(name);
  return window;
}

void PlainSelect(TokenStream& in, Select& select) {
  ast::CreateTableAs** const into = std::exchange(in.select_into, nullptr);
  in.Expect("select");
  select.distinct = !in.Accept("all") && in.Accept("distinct");
  if (select.distinct && in.Accept("on")) select.distinct_on = ValuesRow(in);
  const bool has_no_targets =
      in.Sees(TokenKind::kEnd) ||
      in.SeesAny({"from", ")", ";", "into", "where", "group", "having", "window", "union", "except",
                  "intersect", "order", "limit", "offset", "fetch", "for", "on", "returning",
                  "with"});
  if (select.distinct || !has_no_targets) select.targets = Targets(in);
  if (in.Sees("into")) {
    if (into == nullptr) in.FailSyntax("SELECT ... INTO is not allowed here", in.offset());
    in.select_into = into;
    if (in.Accept("into")) SelectInto(in);
    in.select_into = nullptr;
  }
  if (in.Accept("from")) select.from = FromList(in);
  select.where = OptionalWhere(in);
  if (in.Accept("group")) GroupBy(in, select);
  if (in.Accept("having")) select.having = Expression(in);
  if (in.Accept("window")) select.windows = CommaList(in, WindowDefinition);
}

Select* SimpleQuery(TokenStream& in) {
  if (in.Sees("(")) return QueryInParentheses(in);
  auto* select = in.New<Select>();
  if (!in.Sees("select")) in.select_into = nullptr;
  if (in.Accept("values")) {
    select->form = Select::Form::kValues;
    select->rows = CommaList(in, ValuesRow);
  } else if (in.Accept("table")) {
    auto* star = in.New<ast::ColumnRef>();
    star->star = true;
    auto* table = in.New<ast::FromTable>();
    table->name = RelationName(in);
    if (table->name.schema.empty()) in.table_mentions.push_back(table->name.name);
    select->targets = {{star}};
    select->from = {table};
  } else {
    PlainSelect(in, *select);
  }
  return select;
}

// INTERSECT binds more tightly than UNION and EXCEPT.
Select* SetOperations(TokenStream& in, bool intersect_only) {
  using Form = Select::Form;
  TokenStream::Level level(in);
  Select* left = SimpleQuery(in);
  const Select* previous = nullptr;
  while (in.Sees("intersect") || (!intersect_only && in.SeesAny({"union", "except"}))) {
    auto* operation = in.New<Select>(left->offset);
    operation->form = in.ExpectOneOf<Form>(
        {{"union", Form::kUnion}, {"except", Form::kExcept}, {"intersect", Form::kIntersect}});
    operation->all = !in.Accept("distinct") && in.Accept("all");
    const bool continues_chain = previous != nullptr && previous->form == Form::kUnion &&
                                 operation->form == Form::kUnion && previous->all == operation->all;
    if (!continues_chain) level.Sink();
    operation->left = left;
    operation->right = operation->form == Form::kIntersect
                           ? SimpleQuery(in)
                           : SetOperations(in, /*intersect_only=*/true);
    previous = left = operation;
  }
  return left;
}

void FetchFirst(TokenStream& in, Select& select) {
  if (!in.Accept("first")) in.Expect("next");
  select.limit = in.SeesAny({"row", "rows"}) && !in.Sees("(", 1)
                     ? ImpliedLiteral(in, ast::Literal::Form::kInteger, "1")
                     : RestrictedExpression(in);
  if (!in.Accept("row")) in.Expect("rows");
  const int offset = in.offset();
  select.with_ties = in.Accept("with ties");
  if (!select.with_ties) {
    in.Expect("only");
  } else if (select.order_by.empty()) {
    in.FailSyntax("WITH TIES cannot be specified without ORDER BY clause", offset);
  }
}

void Limits(TokenStream& in, Select& select) {
  for (;;) {
    const int offset = in.offset();
    if (in.SeesAny({"limit", "fetch"})) {
      if (select.limit != nullptr) in.FailSyntax("multiple LIMIT clauses not allowed", offset);
      if (in.Take().value == "fetch") {
        FetchFirst(in, select);
      } else {
        select.limit =
            in.Accept("all") ? ImpliedLiteral(in, ast::Literal::Form::kNull, "") : Expression(in);
        if (in.Sees(",")) in.FailSyntax("LIMIT #,# syntax is not supported", offset);
      }
    } else if (in.Accept("offset")) {
      if (select.skip != nullptr) in.FailSyntax("multiple OFFSET clauses not allowed", offset);
      select.skip = Expression(in);
      in.AcceptAny({"row", "rows"});
    } else {
      return;
    }
  }
}

void LockingClauses(TokenStream& in, Select& select) {
  using Strength = ast::LockingClause::Strength;
  using Wait = ast::LockingClause::Wait;
  if (in.Accept("for read only")) return;
  while (in.Accept("for")) {
    ast::LockingClause& clause = select.locking.emplace_back();
    clause.strength = in.ExpectOneOf<Strength>({{"update", Strength::kUpdate},
                                                {"no key update", Strength::kNoKeyUpdate},
                                                {"share", Strength::kShare},
                                                {"key share", Strength::kKeyShare}});
    if (in.Accept("of")) clause.tables = CommaList(in, QualifiedName);
    clause.wait =
        in.AcceptOneOf<Wait>({{"nowait", Wait::kNoWait}, {"skip locked", Wait::kSkipLocked}})
            .value_or(Wait::kBlock);
    if (clause.wait == Wait::kSkipLocked && select.with_ties) {
      in.FailSyntax("SKIP LOCKED and WITH TIES options cannot be used together", in.offset());
    }
  }
}

Select* QueryWithoutWith(TokenStream& in) {
  Select* select = SetOperations(in, /*intersect_only=*/false);
  if (in.Sees("order")) {
    if (!select->order_by.empty()) {
      in.FailSyntax("multiple ORDER BY clauses not allowed", in.offset());
    }
    select->order_by = OptionalOrderBy(in);
  }
  LockingClauses(in, *select);
  Limits(in, *select);
  LockingClauses(in, *select);
  return select;
}

void SearchAndCycle(TokenStream& in, ast::CommonTable& table) {
  if (in.Accept("search")) {
    ast::CommonTable::Search& search = table.search.emplace(ast::CommonTable::Search{});
    search.breadth_first = in.ExpectOneOf<bool>({{"breadth", true}, {"depth", false}});
    in.Expect("first by");
    search.columns = CommaList(in, Name);
    in.Expect("set");
    search.sequence_column = in.Name();
  }
  if (!in.Accept("cycle")) return;
  ast::CommonTable::Cycle& cycle = table.cycle.emplace(ast::CommonTable::Cycle{});
  cycle.columns = CommaList(in, Name);
  in.Expect("set");
  cycle.mark_column = in.Name();
  if (in.Accept("to")) {
    cycle.mark_value = Primary(in);
    in.Expect("default");
    cycle.mark_default = Primary(in);
  } else {
    cycle.mark_value = ImpliedLiteral(in, ast::Literal::Form::kBoolean, "true");
    cycle.mark_default = ImpliedLiteral(in, ast::Literal::Form::kBoolean, "false");
  }
  in.Expect("using");
  cycle.path_column = in.Name();
}

ast::CommonTable CommonTable(TokenStream& in) {
  using Materialization = ast::CommonTable::Materialization;
  ast::CommonTable table;
  table.offset = in.offset();
  table.name = in.Name();
  table.columns = OptionalColumnList(in);
  in.Expect("as");
  table.materialization =
      in.AcceptOneOf<Materialization>({{"materialized", Materialization::kAlways},
                                       {"not materialized", Materialization::kNever}})
          .value_or(Materialization::kDefault);
  in.Expect("(");
  ast::NameList outer_mentions = std::exchange(in.table_mentions, {});
  table.query = QueryOrModification(in);
  table.mentions = std::exchange(in.table_mentions, std::move(outer_mentions));
  in.Expect(")");
  SearchAndCycle(in, table);
  return table;
}

// Passes on to the enclosing query those of `mentions` that no table in [begin, end) answers.
template <typename Iterator>
void MentionOutside(TokenStream& in, const ast::NameList& mentions, Iterator begin, Iterator end) {
  for (const std::string& name : mentions) {
    if (std::none_of(begin, end,
                     [&](const ast::CommonTable& table) { return table.name == name; })) {
      in.table_mentions.push_back(name);
    }
  }
}

ast::Statement* WithStatement(TokenStream& in, bool may_modify) {
  constexpr size_t kMaxCommonTables = 1000;
  const TokenStream::Level level(in);
  const int offset = in.offset();
  ast::With with;
  ast::NameList outer_mentions;
  if (in.Accept("with")) {
    ast::CreateTableAs** const into = std::exchange(in.select_into, nullptr);
    with.recursive = !in.SeesAny({"as", "("}, 1) && in.Accept("recursive");
    with.tables = CommaList(in, CommonTable);
    if (with.tables.size() > kMaxCommonTables) {
      in.Fail(SqlError(sqlstate::kStatementTooComplex, "WITH can have at most ", kMaxCommonTables,
                       " queries"));
      with.tables.clear();
    }
    in.select_into = into;
    outer_mentions = std::exchange(in.table_mentions, {});
  }
  ast::Modification* modification = may_modify ? OptionalModification(in) : nullptr;
  Select* select = modification == nullptr ? QueryWithoutWith(in) : nullptr;
  if (!with.tables.empty()) {
    const auto begin = with.tables.begin();
    const auto end = with.tables.end();
    MentionOutside(in, std::exchange(in.table_mentions, std::move(outer_mentions)), begin, end);
    for (auto table = begin; table != end; ++table) {
      MentionOutside(in, table->mentions, begin, with.recursive ? end : table);
    }
    ast::With& slot = select != nullptr ? select->with : modification->with;
    if (!slot.tables.empty()) in.FailSyntax("multiple WITH clauses not allowed", offset);
    slot = std::move(with);
  }
  if (select != nullptr) return EndStatement(in, select, offset);
  return EndStatement(in, modification, offset);
}

}  // namespace

bool SeesQuery(const TokenStream& in, size_t ahead) {
  return in.SeesAny({"select", "with", "values (", "table"}, ahead);
}

bool SeesQueryInParentheses(const TokenStream& in, size_t ahead) {
  // `((SELECT 1) + 2)` is an expression and `((SELECT 1) LIMIT 2)` a query: what follows each
  // inner pair of parentheses decides.
  for (int depth = 0; depth < kMaxSyntaxDepth && in.Sees("(", ahead); ++depth, ++ahead) {
    if (depth > 0 && !in.SeesAny({")", "union", "intersect", "except", "order", "limit", "offset",
                                  "fetch", "for"},
                                 ahead + in.Peek(ahead).span + 1)) {
      return false;
    }
    if (SeesQuery(in, ahead + 1)) return true;
  }
  return false;
}

Select* Query(TokenStream& in) { return static_cast<Select*>(WithStatement(in, false)); }

Select* QueryInParentheses(TokenStream& in) {
  in.Expect("(");
  Select* query = Query(in);
  in.Expect(")");
  return query;
}

ast::Statement* QueryOrModification(TokenStream& in) { return WithStatement(in, true); }

std::vector<ast::Target> Targets(TokenStream& in) { return CommaList(in, Target); }

}  // namespace tenon::syntax
