// Statements about the session: transactions, settings, prepared statements and cursors.
#include <string>
#include <utility>

#include "core/sql/parse/ast_utility.h"
#include "core/sql/parse/grammar.h"

namespace tenon::syntax {
namespace {

using TransactionForm = ast::Transaction::Form;

bool OptionalTransactionMode(TokenStream& in, ast::TransactionModes& modes) {
  if (in.Accept("isolation level")) {
    modes.isolation = in.ExpectOneOf<const char*>({{"read committed", "read committed"},
                                                   {"read uncommitted", "read uncommitted"},
                                                   {"repeatable read", "repeatable read"},
                                                   {"serializable", "serializable"}});
  } else if (in.Accept("read")) {
    modes.read_only = in.ExpectOneOf<bool>({{"only", true}, {"write", false}});
  } else if (const auto deferrable =
                 in.AcceptOneOf<bool>({{"deferrable", true}, {"not deferrable", false}})) {
    modes.deferrable = deferrable;
  } else {
    return false;
  }
  return true;
}

ast::Transaction* Transaction(TokenStream& in, TransactionForm form) {
  auto* statement = in.New<ast::Transaction>();
  statement->form = form;
  return statement;
}

ast::Statement* WithModes(TokenStream& in, TransactionForm form) {
  ast::Transaction* statement = Transaction(in, form);
  bool required = form >= TransactionForm::kSetModes;
  while (OptionalTransactionMode(in, statement->modes)) required = in.Accept(",");
  if (required) in.Unexpected();
  return statement;
}

ast::Statement* OnSavepoint(TokenStream& in, TransactionForm form) {
  ast::Transaction* statement = Transaction(in, form);
  if (in.SeesName(1)) in.Accept("savepoint");
  statement->savepoint = in.Name();
  return statement;
}

ast::Statement* EndTransaction(TokenStream& in, TransactionForm form) {
  in.AcceptAny({"work", "transaction"});
  if (form == TransactionForm::kRollback && in.Accept("to")) {
    return OnSavepoint(in, TransactionForm::kRollbackTo);
  }
  ast::Transaction* statement = Transaction(in, form);
  statement->chain = !in.Accept("and no chain") && in.Accept("and chain");
  return statement;
}

ast::Statement* OptionalTransactionStatement(TokenStream& in) {
  if (in.Accept("begin")) {
    in.AcceptAny({"work", "transaction"});
    return WithModes(in, TransactionForm::kBegin);
  }
  if (in.Accept("start transaction")) return WithModes(in, TransactionForm::kStart);
  in.RefuseAny({"commit prepared", "rollback prepared"});
  if (in.AcceptAny({"commit", "end"})) return EndTransaction(in, TransactionForm::kCommit);
  if (in.AcceptAny({"rollback", "abort"})) return EndTransaction(in, TransactionForm::kRollback);
  if (in.Sees("savepoint")) return OnSavepoint(in, TransactionForm::kSavepoint);
  if (in.Accept("release")) return OnSavepoint(in, TransactionForm::kRelease);
  return nullptr;
}

std::string SettingName(TokenStream& in) {
  if (const auto name =
          in.AcceptOneOf<const char*>({{"time zone", "timezone"},
                                       {"session authorization", "session_authorization"},
                                       {"transaction isolation level", "transaction_isolation"}})) {
    return *name;
  }
  std::string name = in.Name();
  while (in.Accept(".")) Append(name, '.', in.Name());
  return name;
}

ast::Option SettingValue(TokenStream& in) {
  if (in.Peek().word_class == WordClass::kReserved && !in.SeesAny({"true", "false", "on"})) {
    in.Unexpected();
  }
  return OptionValue(in);
}

ast::Option TimeZoneValue(TokenStream& in) {
  const int offset = in.offset();
  if (!in.Accept("interval")) return SettingValue(in);
  ast::Option zone{.value = Cat("INTERVAL ", QuoteString(in.String())),
                   .form = ast::Option::Form::kString,
                   .offset = offset};
  in.AcceptAny({"hour to minute", "hour"});
  return zone;
}

// After SET and its scope.
ast::Set* Setting(TokenStream& in) {
  auto* set = in.New<ast::Set>();
  const bool is_special = in.SeesAny({"time zone", "session authorization"});
  const bool is_generic = !is_special && (in.SeesAny({"to", "=", ".", "from"}, 1) ||
                                          !in.SeesAny({"schema", "names", "role"}));
  set->name = SettingName(in);
  if (is_generic) {
    if (in.Accept("from current")) {
      set->form = ast::Set::Form::kFromCurrent;
      return set;
    }
    if (!in.Accept("=")) in.Expect("to");
  } else if (set->name == "schema" || set->name == "names") {
    set->name = set->name == "schema" ? "search_path" : "client_encoding";
  }
  const bool is_zone = is_special && set->name == "timezone";
  if (in.Accept("default") || (is_zone && in.Accept("local"))) {
    set->form = ast::Set::Form::kDefault;
  } else if (is_generic) {
    set->values = CommaList(in, SettingValue);
  } else {
    set->values = {is_zone ? TimeZoneValue(in) : SettingValue(in)};
  }
  return set;
}

ast::Set* Reset(TokenStream& in) {
  auto* reset = in.New<ast::Set>();
  reset->form = in.Accept("all") ? ast::Set::Form::kResetAll : ast::Set::Form::kReset;
  if (reset->form == ast::Set::Form::kReset) reset->name = SettingName(in);
  return reset;
}

ast::Statement* Set(TokenStream& in) {
  if (in.Accept("constraints")) {
    auto* statement = in.New<ast::SetConstraints>();
    if (!in.Accept("all")) statement->names = CommaList(in, QualifiedName);
    statement->deferred = in.ExpectOneOf<bool>({{"deferred", true}, {"immediate", false}});
    return statement;
  }
  const bool local = in.Accept("local");
  if (!local && !in.SeesAny({"session authorization", "session characteristics"})) {
    in.Accept("session");
  }
  in.RefuseAny({"transaction snapshot", "xml option"}, "SET ");
  if (in.Accept("transaction")) return WithModes(in, TransactionForm::kSetModes);
  if (in.Accept("session characteristics as transaction")) {
    return WithModes(in, TransactionForm::kSetSessionModes);
  }
  ast::Set* set = Setting(in);
  set->local = local;
  return set;
}

ast::Statement* Prepare(TokenStream& in) {
  if (in.Sees(TokenKind::kString, 1)) in.RefuseAny({"transaction"}, "PREPARE ");
  auto* prepare = in.New<ast::Prepare>();
  prepare->name = in.Name();
  if (in.Sees("(")) prepare->parameter_types = ListInParentheses(in, TypeName);
  in.Expect("as");
  prepare->statement = QueryOrModification(in);
  return prepare;
}

ast::Statement* DeclareCursor(TokenStream& in) {
  auto* cursor = in.New<ast::DeclareCursor>();
  cursor->name = in.Name();
  bool asensitive = false;
  for (;;) {
    if (const auto scroll = in.AcceptOneOf<bool>({{"scroll", true}, {"no scroll", false}})) {
      if (cursor->scroll.value_or(*scroll) != *scroll) {
        in.Fail(SqlError(sqlstate::kInvalidCursorDefinition,
                         "cannot specify both SCROLL and NO SCROLL"));
      }
      cursor->scroll = scroll;
    } else if (const auto flag = in.AcceptOneOf<bool*>({{"binary", &cursor->binary},
                                                        {"insensitive", &cursor->insensitive},
                                                        {"asensitive", &asensitive}})) {
      **flag = true;
    } else {
      break;
    }
  }
  if (asensitive && cursor->insensitive) {
    in.Fail(SqlError(sqlstate::kInvalidCursorDefinition,
                     "cannot specify both ASENSITIVE and INSENSITIVE"));
  }
  in.Expect("cursor");
  cursor->with_hold = !in.Accept("without hold") && in.Accept("with hold");
  in.Expect("for");
  cursor->query = Query(in);
  return cursor;
}

ast::Statement* Fetch(TokenStream& in, bool is_move) {
  using Direction = ast::Fetch::Direction;
  auto* fetch = in.New<ast::Fetch>();
  fetch->is_move = is_move;
  const bool only_the_name = in.Sees(";", 1) || in.Sees(TokenKind::kEnd, 1);
  if (only_the_name || in.Accept("next")) {
    fetch->direction = Direction::kForward;
  } else if (in.Accept("prior")) {
    fetch->direction = Direction::kBackward;
  } else if (const auto end = in.AcceptOneOf<int>({{"first", 1}, {"last", -1}})) {
    fetch->direction = Direction::kAbsolute;
    fetch->count = *end;
  } else if (const auto seek = in.AcceptOneOf<Direction>(
                 {{"absolute", Direction::kAbsolute}, {"relative", Direction::kRelative}})) {
    fetch->direction = *seek;
    fetch->count = in.SignedInteger();
  } else {
    if (!in.Accept("forward") && in.Accept("backward")) fetch->direction = Direction::kBackward;
    if (in.Accept("all")) {
      fetch->count = ast::Fetch::kAll;
    } else if (!in.SeesLabel()) {
      fetch->count = in.SignedInteger();
    }
  }
  in.AcceptAny({"from", "in"});
  fetch->cursor = in.Name();
  return fetch;
}

template <typename T>
ast::Statement* NameOrAll(TokenStream& in) {
  T* statement = in.New<T>();
  if (!in.Accept("all")) statement->name = in.Name();
  return statement;
}

ast::Statement* Discard(TokenStream& in) {
  using Form = ast::Discard::Form;
  auto* discard = in.New<ast::Discard>();
  discard->form = in.ExpectOneOf<Form>({{"all", Form::kAll},
                                        {"plans", Form::kPlans},
                                        {"sequences", Form::kSequences},
                                        {"temp", Form::kTemporary},
                                        {"temporary", Form::kTemporary}});
  return discard;
}

}  // namespace

ast::Statement* AlterSetting(TokenStream& in, std::string database, std::string role,
                             bool current_role) {
  auto* statement = in.New<ast::AlterSetting>();
  statement->database = std::move(database);
  statement->role = std::move(role);
  statement->current_role = current_role;
  statement->set =
      in.ExpectOneOf<bool>({{"set", true}, {"reset", false}}) ? Setting(in) : Reset(in);
  return statement;
}

ast::Statement* OptionalSessionStatement(TokenStream& in) {
  if (ast::Statement* statement = OptionalTransactionStatement(in)) return statement;
  if (in.Accept("set")) return Set(in);
  if (in.Accept("reset")) return Reset(in);
  if (in.Accept("show")) {
    auto* show = in.New<ast::Show>();
    show->name = in.Accept("all") ? "all" : SettingName(in);
    return show;
  }
  if (in.Accept("alter system")) {
    ast::Statement* statement = AlterSetting(in, "", "", /*current_role=*/false);
    static_cast<ast::AlterSetting*>(statement)->system = true;
    return statement;
  }
  if (in.Accept("prepare")) return Prepare(in);
  if (in.Accept("execute")) {
    auto* execute = in.New<ast::Execute>();
    execute->name = in.Name();
    if (in.Sees("(")) execute->arguments = ListInParentheses(in, Expression);
    return execute;
  }
  if (in.Accept("deallocate")) {
    if (in.SeesLabel(1)) in.Accept("prepare");
    return NameOrAll<ast::Deallocate>(in);
  }
  if (in.Accept("declare")) return DeclareCursor(in);
  if (in.Accept("fetch")) return Fetch(in, /*is_move=*/false);
  if (in.Accept("move")) return Fetch(in, /*is_move=*/true);
  if (in.Accept("close")) return NameOrAll<ast::CloseCursor>(in);
  if (in.Accept("discard")) return Discard(in);
  if (in.Accept("unlisten")) {  // Pools send it. Without LISTEN there is nothing for it to undo.
    auto* discard = in.New<ast::Discard>();
    discard->form = ast::Discard::Form::kUnlisten;
    if (!in.Accept("*")) in.Name();
    return discard;
  }
  return nullptr;
}

}  // namespace tenon::syntax
