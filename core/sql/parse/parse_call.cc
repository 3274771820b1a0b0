// Function calls, the standard's special spellings of them, windows and sort keys.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/sql/parse/grammar.h"

namespace tenon::syntax {
namespace {

using ast::Expr;
using ast::ExprList;
using BoundForm = ast::FrameBound::Form;
using LiteralForm = ast::Literal::Form;

ast::SortDirection Direction(TokenStream& in) {
  if (in.Accept("asc")) return ast::SortDirection::kAscending;
  return in.Accept("desc") ? ast::SortDirection::kDescending : ast::SortDirection::kDefault;
}

ast::NullsOrder Nulls(TokenStream& in) {
  if (in.Accept("nulls first")) return ast::NullsOrder::kFirst;
  return in.Accept("nulls last") ? ast::NullsOrder::kLast : ast::NullsOrder::kDefault;
}

ast::SortKey SortKey(TokenStream& in) {
  ast::SortKey key;
  key.expression = Expression(in);
  if (in.Accept("using")) {
    key.using_operator = OperatorName(in);
  } else {
    key.direction = Direction(in);
  }
  key.nulls = Nulls(in);
  return key;
}

ast::FrameBound FrameBound(TokenStream& in) {
  if (const auto form =
          in.AcceptOneOf<BoundForm>({{"unbounded preceding", BoundForm::kUnboundedPreceding},
                                     {"unbounded following", BoundForm::kUnboundedFollowing},
                                     {"current row", BoundForm::kCurrentRow}})) {
    return {*form};
  }
  const Expr* distance = Expression(in);
  return {in.ExpectOneOf<BoundForm>(
              {{"preceding", BoundForm::kPreceding}, {"following", BoundForm::kFollowing}}),
          distance};
}

void OptionalFrame(TokenStream& in, ast::Window& window) {
  using Unit = ast::Window::Unit;
  using Exclusion = ast::Window::Exclusion;
  const int offset = in.offset();
  const auto unit = in.AcceptOneOf<Unit>(
      {{"range", Unit::kRange}, {"rows", Unit::kRows}, {"groups", Unit::kGroups}});
  if (!unit) return;
  window.has_frame = true;
  window.unit = *unit;
  const bool between = in.Accept("between");
  window.start = FrameBound(in);
  if (between) {
    in.Expect("and");
    window.end = FrameBound(in);
  }
  const char* problem = nullptr;
  if (window.start.form == BoundForm::kUnboundedFollowing) {
    problem = "frame start cannot be UNBOUNDED FOLLOWING";
  } else if (window.end.form == BoundForm::kUnboundedPreceding) {
    problem = "frame end cannot be UNBOUNDED PRECEDING";
  } else if (window.end.form < window.start.form) {
    problem = "frame cannot end before the row that it starts from";
  }
  if (problem != nullptr) in.Fail(SqlError(sqlstate::kWindowingError, problem).At(offset));
  if (!in.Accept("exclude")) return;
  window.exclusion = in.ExpectOneOf<Exclusion>({{"current row", Exclusion::kCurrentRow},
                                                {"group", Exclusion::kGroup},
                                                {"ties", Exclusion::kTies},
                                                {"no others", Exclusion::kNoOthers}});
}

void Argument(TokenStream& in, ast::FunctionCall& call) {
  const int offset = in.offset();
  if (in.SeesFunctionName() && in.SeesAny({"=>", ":="}, 1)) {
    const std::string name = in.Label();
    in.Take();
    if (std::count(call.argument_names.begin(), call.argument_names.end(), name) != 0) {
      in.FailSyntax(Cat("argument name ", Quoted(name), " used more than once"), offset);
    }
    call.argument_names.push_back(name);
  } else if (!call.argument_names.empty()) {
    in.FailSyntax("positional argument cannot follow named argument", offset);
  }
  call.arguments.push_back(Expression(in));
}

void Arguments(TokenStream& in, ast::FunctionCall& call) {
  constexpr size_t kMaxArguments = 100;
  do {
    if (call.arguments.size() == kMaxArguments) {
      in.Fail(SqlError(sqlstate::kTooManyArguments, "cannot pass more than ", kMaxArguments,
                       " arguments to a function"));
    }
    call.variadic = in.Accept("variadic");
    Argument(in, call);
  } while (!call.variadic && in.Accept(","));
}

void WithinGroup(TokenStream& in, ast::FunctionCall& call) {
  if (!call.order_by.empty() || call.distinct || call.variadic) {
    in.FailSyntax("cannot use ORDER BY, DISTINCT or VARIADIC with WITHIN GROUP", in.offset());
  }
  call.within_group = true;
  in.Expect("(");
  if (!in.Sees("order by")) in.Unexpected();
  call.order_by = OptionalOrderBy(in);
  in.Expect(")");
}

const Expr* NamedCall(TokenStream& in) {
  auto* call = in.New<ast::FunctionCall>();
  ast::NameList parts{in.Label()};
  while (in.Accept(".")) parts.push_back(in.Label());
  call->name = Qualify(in, std::move(parts), call->offset);
  in.Expect("(");
  call->star = in.Accept("*");
  if (!call->star && !in.Sees(")")) {
    call->distinct = !in.Accept("all") && in.Accept("distinct");
    Arguments(in, *call);
    call->order_by = OptionalOrderBy(in);
  }
  in.Expect(")");
  if (in.Sees(TokenKind::kString) && !call->arguments.empty()) {
    ast::TypeName type{call->name};
    for (const Expr* modifier : call->arguments) {
      type.modifiers.push_back(TypeModifierText(in, *modifier));
    }
    return MakeCast(in, StringLiteral(in), std::move(type), call->offset);
  }
  if (in.Accept("within group")) WithinGroup(in, *call);
  call->filter = OptionalFilter(in);
  call->over = OptionalOver(in);
  return call;
}

const Expr* Spelled(ast::FunctionCall* call, std::string spelling) {
  call->spelling = std::move(spelling);
  return call;
}

// Each of these parses what lies between the parentheses.

const Expr* Cast(TokenStream& in, int offset) {
  const Expr* operand = Expression(in);
  in.Expect("as");
  return MakeCast(in, operand, TypeName(in), offset);
}

const Expr* Extract(TokenStream& in, int offset) {
  const std::string field = in.Sees(TokenKind::kString) ? in.String() : in.Name();
  in.Expect("from");
  ast::FunctionCall* call = SystemCall(
      in, "extract", {ImpliedLiteral(in, LiteralForm::kString, field), Expression(in)}, offset);
  const bool is_word = QuoteName(field) == field && field.find('$') == std::string::npos;
  return is_word ? Spelled(call, Cat("EXTRACT(", field, " FROM $1)")) : call;
}

const Expr* Position(TokenStream& in, int offset) {
  const Expr* needle = RestrictedExpression(in);
  in.Expect("in");
  return Spelled(SystemCall(in, "position", {RestrictedExpression(in), needle}, offset),
                 "POSITION(($1) IN ($0))");
}

ExprList WithMoreArguments(TokenStream& in, ExprList arguments) {
  while (in.Accept(",")) arguments.push_back(Expression(in));
  return arguments;
}

const Expr* Substring(TokenStream& in, int offset) {
  ExprList arguments{Expression(in)};
  const bool is_similar = in.Accept("similar");
  if (is_similar) {
    arguments.push_back(Expression(in));
    in.Expect("escape");
    arguments.push_back(Expression(in));
  } else if (in.Accept("from")) {
    arguments.push_back(Expression(in));
    if (in.Accept("for")) arguments.push_back(Expression(in));
  } else if (in.Accept("for")) {
    const Expr* length = Expression(in);
    if (in.Accept("from")) {
      arguments.insert(arguments.end(), {Expression(in), length});
    } else {
      arguments.insert(arguments.end(),
                       {ImpliedLiteral(in, LiteralForm::kInteger, "1"),
                        MakeCast(in, length, {SystemName("int4", offset)}, offset)});
    }
  } else {
    return SystemCall(in, "substring", WithMoreArguments(in, arguments), offset);
  }
  return Spelled(SystemCall(in, "substring", arguments, offset),
                 is_similar              ? "SUBSTRING($0 SIMILAR $1 ESCAPE $2)"
                 : arguments.size() == 2 ? "SUBSTRING($0 FROM $1)"
                                         : "SUBSTRING($0 FROM $1 FOR $2)");
}

const Expr* Overlay(TokenStream& in, int offset) {
  ExprList arguments{Expression(in)};
  if (!in.Accept("placing"))
    return SystemCall(in, "overlay", WithMoreArguments(in, arguments), offset);
  arguments.push_back(Expression(in));
  in.Expect("from");
  arguments.push_back(Expression(in));
  if (in.Accept("for")) arguments.push_back(Expression(in));
  return Spelled(SystemCall(in, "overlay", arguments, offset),
                 Cat("OVERLAY($0 PLACING $1 FROM $2", arguments.size() == 3 ? ")" : " FOR $3)"));
}

const Expr* Trim(TokenStream& in, int offset) {
  struct Side {
    const char* function;
    const char* word;
  };
  constexpr Side kBoth = {"btrim", "BOTH"};
  const Side side = in.AcceptOneOf<Side>({{"leading", {"ltrim", "LEADING"}},
                                          {"trailing", {"rtrim", "TRAILING"}},
                                          {"both", kBoth}})
                        .value_or(kBoth);
  const Expr* first = in.Sees("from") ? nullptr : Expression(in);
  const bool has_from = in.Accept("from");
  ExprList arguments = has_from ? CommaList(in, Expression) : WithMoreArguments(in, {first});
  if (has_from && first != nullptr) arguments.push_back(first);
  return Spelled(SystemCall(in, side.function, arguments, offset),
                 Cat("TRIM(", side.word, arguments.size() == 1 ? "" : " $1", " FROM $0)"));
}

const Expr* Normalize(TokenStream& in, int offset) {
  const Expr* text = Expression(in);
  const char* form = "NFC";
  if (in.Accept(",")) {
    form = in.ExpectOneOf<const char*>(
        {{"nfc", "NFC"}, {"nfd", "NFD"}, {"nfkc", "NFKC"}, {"nfkd", "NFKD"}});
  }
  return SystemCall(in, "normalize", {text, ImpliedLiteral(in, LiteralForm::kString, form)},
                    offset);
}

template <ast::Conditional::Form form>
const Expr* Conditional(TokenStream& in, int offset) {
  auto* conditional = in.New<ast::Conditional>(offset);
  conditional->form = form;
  conditional->arguments = {Expression(in)};
  if (form == ast::Conditional::Form::kNullIf) {
    in.Expect(",");
    conditional->arguments.push_back(Expression(in));
  } else {
    conditional->arguments = WithMoreArguments(in, conditional->arguments);
  }
  return conditional;
}

struct SpecialCall {
  const char* opening;
  const Expr* (*parse)(TokenStream&, int offset);
};

constexpr SpecialCall kSpecialCalls[] = {
    {"cast (", Cast},
    {"coalesce (", Conditional<ast::Conditional::Form::kCoalesce>},
    {"nullif (", Conditional<ast::Conditional::Form::kNullIf>},
    {"greatest (", Conditional<ast::Conditional::Form::kGreatest>},
    {"least (", Conditional<ast::Conditional::Form::kLeast>},
    {"extract (", Extract},
    {"position (", Position},
    {"substring (", Substring},
    {"overlay (", Overlay},
    {"trim (", Trim},
    {"normalize (", Normalize},
};

// A word that is a call without parentheses.
struct ValueWord {
  const char* word;
  const char* function;
  const char* type = nullptr;  // Its type, if it can have a precision.
};

constexpr ValueWord kValueWords[] = {
    {"current_date", "current_date"},
    {"current_time", "current_time", "timetz"},
    {"current_timestamp", "current_timestamp", "timestamptz"},
    {"localtime", "localtime", "time"},
    {"localtimestamp", "localtimestamp", "timestamp"},
    {"current_user", "current_user"},
    {"current_role", "current_user"},
    {"user", "current_user"},
    {"session_user", "session_user"},
    {"system_user", "system_user"},
    {"current_catalog", "current_database"},
    {"current_schema", "current_schema"},
};

const ValueWord* FindValueWord(const TokenStream& in) {
  if (in.Peek().word_class < WordClass::kTypeOrFunction || in.Sees("current_schema (")) {
    return nullptr;
  }
  for (const ValueWord& entry : kValueWords) {
    if (in.Sees(entry.word)) return &entry;
  }
  return nullptr;
}

const Expr* ValueWordCall(TokenStream& in, const ValueWord& entry) {
  const int offset = in.Take().offset;
  ast::FunctionCall* call = SystemCall(in, entry.function, {}, offset);
  call->label = entry.word;
  if (entry.type == nullptr || !in.Accept("(")) return call;
  ast::TypeName type{SystemName(entry.type, offset), {Cat(in.Integer())}};
  in.Expect(")");
  return MakeCast(in, call, std::move(type), offset);
}

}  // namespace

bool SeesCall(const TokenStream& in) {
  if (FindValueWord(in) != nullptr || in.SeesAny({"cast (", "collation for ("})) return true;
  if (!in.SeesUnreserved()) return false;
  size_t ahead = 1;
  while (in.Sees(".", ahead) && in.SeesLabel(ahead + 1)) ahead += 2;
  return in.Sees("(", ahead);
}

const Expr* Call(TokenStream& in) {
  const int offset = in.offset();
  if (in.Peek().word_class == WordClass::kFree || in.Sees(".", 1)) return NamedCall(in);
  if (const ValueWord* entry = FindValueWord(in)) return ValueWordCall(in, *entry);
  for (const SpecialCall& special : kSpecialCalls) {
    if (!in.Accept(special.opening)) continue;
    const Expr* call = special.parse(in, offset);
    in.Expect(")");
    return call;
  }
  if (const Expr* call = OptionalJsonCall(in)) return call;
  in.RefuseAny({"grouping", "treat", "merge_action", "collation for"});
  if (in.Peek().value.starts_with("xml")) in.Refuse("XML");
  if (!in.SeesFunctionName()) {
    in.Take();
    in.Unexpected();
  }
  return NamedCall(in);
}

ast::FunctionCall* SystemCall(TokenStream& in, std::string_view name, ExprList arguments,
                              int offset) {
  auto* call = in.New<ast::FunctionCall>(offset);
  call->name = SystemName(name, offset);
  call->arguments = std::move(arguments);
  return call;
}

const Expr* OptionalFilter(TokenStream& in) {
  if (!in.Accept("filter")) return nullptr;
  in.Expect("( where");
  const Expr* filter = Expression(in);
  in.Expect(")");
  return filter;
}

const ast::Window* OptionalOver(TokenStream& in) {
  if (!in.Accept("over")) return nullptr;
  if (in.Sees("(")) return WindowSpecification(in);
  auto* window = in.New<ast::Window>();
  window->base = in.Name();
  window->is_reference = true;
  return window;
}

ast::Window* WindowSpecification(TokenStream& in) {
  auto* window = in.New<ast::Window>();
  in.Expect("(");
  if (in.SeesName() && !in.SeesAny({"partition", "range", "rows", "groups"})) {
    window->base = in.Name();
  }
  if (in.Accept("partition by")) window->partition_by = CommaList(in, Expression);
  window->order_by = OptionalOrderBy(in);
  OptionalFrame(in, *window);
  in.Expect(")");
  return window;
}

std::vector<ast::SortKey> OptionalOrderBy(TokenStream& in) {
  if (!in.Accept("order")) return {};
  in.Expect("by");
  return CommaList(in, SortKey);
}

ast::IndexElement IndexElement(TokenStream& in) {
  ast::IndexElement element;
  element.offset = in.offset();
  if (in.Sees("(")) {
    element.expression = ExpressionInParentheses(in);
  } else if (SeesCall(in)) {
    element.expression = Call(in);
  } else {
    element.column = in.Name();
  }
  if (in.Accept("collate")) element.collation = QualifiedName(in);
  if (in.SeesName() && !in.SeesAny({"nulls first", "nulls last"})) {
    element.operator_class = QualifiedName(in);
    if (in.Sees("(")) element.operator_class_options = StorageOptions(in);
  }
  element.direction = Direction(in);
  element.nulls = Nulls(in);
  return element;
}

}  // namespace tenon::syntax
