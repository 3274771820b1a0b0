// COPY, EXPLAIN, VACUUM, LOCK and CHECKPOINT.
#include <string>
#include <utility>

#include "core/sql/parse/ast_utility.h"
#include "core/sql/parse/grammar.h"

namespace tenon::syntax {
namespace {

using OptionForm = ast::Option::Form;

// One option in the syntax without parentheses.
bool OptionalOldCopyOption(TokenStream& in, ast::OptionList& options) {
  ast::Option option = Flag("", in.offset());
  if (in.SeesAny({"binary", "csv"})) {
    option.name = "format";
    option.form = OptionForm::kWord;
    option.value = in.Take().value;
  } else if (in.SeesAny({"header", "freeze"})) {
    option.name = in.Take().value;
  } else if (in.SeesAny({"delimiter", "null", "quote", "escape", "encoding"})) {
    option.name = in.Take().value;
    in.Accept("as");
    option.form = OptionForm::kString;
    option.value = in.String();
  } else if (in.Accept("force")) {
    option.name = in.ExpectOneOf<const char*>(
        {{"quote", "force_quote"}, {"not null", "force_not_null"}, {"null", "force_null"}});
    option.form = in.Accept("*") ? OptionForm::kStar : OptionForm::kList;
    if (option.form == OptionForm::kList) option.list = CommaList(in, Name);
  } else {
    return false;
  }
  options.push_back(std::move(option));
  return true;
}

ast::Statement* Copy(TokenStream& in) {
  auto* copy = in.New<ast::Copy>();
  if (in.Accept("(")) {
    copy->query = QueryOrModification(in);
    in.Expect(") to");
  } else {
    if (in.Sees("binary")) OptionalOldCopyOption(in, copy->options);
    copy->table = QualifiedName(in);
    copy->columns = OptionalColumnList(in);
    copy->is_from = in.ExpectOneOf<bool>({{"from", true}, {"to", false}});
  }
  in.RefuseAny({"program"}, "COPY with ");
  if (!in.AcceptAny({"stdin", "stdout"})) copy->file = in.String();
  if (in.AcceptAny({"using delimiters", "delimiters"})) {
    copy->options.push_back(
        {.name = "delimiter", .value = in.String(), .form = OptionForm::kString});
  }
  in.Accept("with");
  if (in.Sees("(")) {
    for (ast::Option& option : UtilityOptions(in)) copy->options.push_back(std::move(option));
  } else {
    while (OptionalOldCopyOption(in, copy->options)) continue;
  }
  if (!copy->is_from && in.Sees("where")) {
    in.FailSyntax("WHERE clause not allowed with COPY TO", in.offset());
  }
  copy->where = OptionalWhere(in);
  return copy;
}

// Bare option words, which may come only in the order given.
ast::OptionList Flags(TokenStream& in, std::initializer_list<const char*> words) {
  ast::OptionList options;
  for (const char* word : words) {
    const int offset = in.offset();
    if (in.Accept(word) || (std::string_view(word) == "analyze" && in.Accept("analyse"))) {
      options.push_back(Flag(word, offset));
    }
  }
  return options;
}

ast::Statement* Explain(TokenStream& in) {
  auto* explain = in.New<ast::Explain>();
  explain->options = in.Sees("(") && !SeesQueryInParentheses(in)
                         ? UtilityOptions(in)
                         : Flags(in, {"analyze", "verbose"});
  const int offset = in.offset();
  explain->statement = Statement(in);
  const ast::StatementKind kind = explain->statement->kind;
  if (kind > ast::StatementKind::kDelete && kind != ast::StatementKind::kCreateTableAs &&
      kind != ast::StatementKind::kExecute && kind != ast::StatementKind::kDeclareCursor) {
    in.FailSyntax("syntax error: this kind of statement cannot be explained", offset);
  }
  return explain;
}

ast::Vacuum::Table VacuumTable(TokenStream& in) {
  return {RelationName(in), OptionalColumnList(in)};
}

ast::Statement* Vacuum(TokenStream& in, bool analyze_only) {
  auto* vacuum = in.New<ast::Vacuum>();
  vacuum->analyze_only = analyze_only;
  if (in.Sees("(")) {
    vacuum->options = UtilityOptions(in);
  } else {
    vacuum->options =
        analyze_only ? Flags(in, {"verbose"}) : Flags(in, {"full", "freeze", "verbose", "analyze"});
  }
  if (in.SeesLabel()) vacuum->tables = CommaList(in, VacuumTable);
  return vacuum;
}

ast::Statement* Lock(TokenStream& in) {
  using Mode = ast::Lock::Mode;
  auto* lock = in.New<ast::Lock>();
  in.Accept("table");
  lock->tables = CommaList(in, RelationName);
  if (in.Accept("in")) {
    lock->mode = in.ExpectOneOf<Mode>({{"access share", Mode::kAccessShare},
                                       {"row share", Mode::kRowShare},
                                       {"row exclusive", Mode::kRowExclusive},
                                       {"share update exclusive", Mode::kShareUpdateExclusive},
                                       {"share row exclusive", Mode::kShareRowExclusive},
                                       {"share", Mode::kShare},
                                       {"exclusive", Mode::kExclusive},
                                       {"access exclusive", Mode::kAccessExclusive}});
    in.Expect("mode");
  }
  lock->nowait = in.Accept("nowait");
  return lock;
}

}  // namespace

ast::Statement* OptionalUtilityStatement(TokenStream& in) {
  if (in.Accept("copy")) return Copy(in);
  if (in.Accept("explain")) return Explain(in);
  if (in.Accept("vacuum")) return Vacuum(in, /*analyze_only=*/false);
  if (in.AcceptAny({"analyze", "analyse"})) return Vacuum(in, /*analyze_only=*/true);
  if (in.Accept("lock")) return Lock(in);
  if (in.Accept("checkpoint")) return in.New<ast::Checkpoint>();
  return nullptr;
}

}  // namespace tenon::syntax
