// INSERT, UPDATE and DELETE.
#include <string>
#include <vector>

#include "core/sql/parse/grammar.h"

namespace tenon::syntax {
namespace {

ast::AssignedColumn AssignedColumn(TokenStream& in) {
  const int offset = in.offset();
  return {in.Name(), Selectors(in), offset};
}

ast::Assignment Assignment(TokenStream& in) {
  ast::Assignment assignment;
  assignment.multiple = in.Sees("(");
  if (assignment.multiple) {
    assignment.columns = ListInParentheses(in, AssignedColumn);
  } else {
    assignment.columns = {AssignedColumn(in)};
  }
  in.Expect("=");
  assignment.value = Expression(in);
  return assignment;
}

void TargetTable(TokenStream& in, ast::Modification& statement) {
  statement.table = RelationName(in);
  if (in.Accept("as") || (in.SeesName() && !in.Sees("set"))) statement.alias = in.Name();
}

void OptionalReturning(TokenStream& in, ast::Modification& statement) {
  if (!in.Accept("returning")) return;
  if (in.Accept("with (")) {
    do {
      const int offset = in.offset();
      std::string* alias = in.ExpectOneOf<std::string*>(
          {{"old as", &statement.old_alias}, {"new as", &statement.new_alias}});
      if (!alias->empty()) in.FailSyntax("OLD or NEW cannot be specified multiple times", offset);
      *alias = in.Name();
    } while (in.Accept(","));
    in.Expect(")");
  }
  statement.returning = Targets(in);
}

ast::OnConflict OnConflict(TokenStream& in) {
  ast::OnConflict clause;
  clause.offset = in.offset();
  in.Expect("on conflict");
  if (in.Accept("on constraint")) {
    clause.constraint = in.Name();
  } else if (in.Sees("(")) {
    clause.keys = ListInParentheses(in, IndexElement);
    clause.key_predicate = OptionalWhere(in);
  }
  if (in.Accept("do nothing")) return clause;
  in.Expect("do update set");
  clause.assignments = CommaList(in, Assignment);
  clause.where = OptionalWhere(in);
  return clause;
}

ast::Modification* Insert(TokenStream& in) {
  using Overriding = ast::Insert::Overriding;
  auto* insert = in.New<ast::Insert>();
  in.Expect("insert into");
  insert->table = {QualifiedName(in)};
  if (in.Accept("as")) insert->alias = in.Name();
  if (in.Sees("(") && !SeesQueryInParentheses(in)) {
    insert->columns = ListInParentheses(in, AssignedColumn);
  }
  insert->overriding =
      in.AcceptOneOf<Overriding>({{"overriding system value", Overriding::kSystemValue},
                                  {"overriding user value", Overriding::kUserValue}})
          .value_or(Overriding::kNothing);
  if (!insert->columns.empty() || !in.Accept("default values")) insert->source = Query(in);
  if (in.Sees("on")) insert->on_conflict = OnConflict(in);
  return insert;
}

template <typename UpdateOrDelete>
void RowChoice(TokenStream& in, UpdateOrDelete& statement) {
  if (in.Accept("where current of")) {
    statement.current_of = in.Name();
  } else {
    statement.where = OptionalWhere(in);
  }
}

ast::Modification* Update(TokenStream& in) {
  auto* update = in.New<ast::Update>();
  in.Expect("update");
  TargetTable(in, *update);
  in.Expect("set");
  update->assignments = CommaList(in, Assignment);
  if (in.Accept("from")) update->from = FromList(in);
  RowChoice(in, *update);
  return update;
}

ast::Modification* Delete(TokenStream& in) {
  auto* deletion = in.New<ast::Delete>();
  in.Expect("delete from");
  TargetTable(in, *deletion);
  if (in.Accept("using")) deletion->from = FromList(in);
  RowChoice(in, *deletion);
  return deletion;
}

}  // namespace

ast::Modification* OptionalModification(TokenStream& in) {
  in.RefuseAny({"merge"});
  if (!in.SeesAny({"insert", "update", "delete"})) return nullptr;
  in.select_into = nullptr;
  ast::Modification* statement = in.Sees("insert")   ? Insert(in)
                                 : in.Sees("update") ? Update(in)
                                                     : Delete(in);
  OptionalReturning(in, *statement);
  return statement;
}

}  // namespace tenon::syntax
