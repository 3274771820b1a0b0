// Operators and predicates, by precedence climbing.
#include <string>
#include <utility>

#include "core/sql/parse/grammar.h"

namespace tenon::syntax {
namespace {

using ast::Expr;

enum Precedence : int {
  kNoOperator,
  kOr,
  kAnd,
  kNot,
  kIs,
  kComparison,
  kMembership,  // BETWEEN, IN, LIKE, SIMILAR TO.
  kOtherOperator,
  kAdditive,
  kMultiplicative,
  kPower,
  kAtTimeZone,
  kCollate,
  kSign,
  kCast,
};

const Expr* Operand(TokenStream& in, int lowest, bool restricted = false);

Precedence SymbolPrecedence(std::string_view symbol) {
  if (symbol == "<=" || symbol == ">=" || symbol == "<>") return kComparison;
  switch (symbol.size() == 1 ? symbol[0] : '\0') {
    case '=':
    case '<':
    case '>':
      return kComparison;
    case '+':
    case '-':
      return kAdditive;
    case '*':
    case '/':
    case '%':
      return kMultiplicative;
    case '^':
      return kPower;
    default:
      return kOtherOperator;
  }
}

Precedence InfixPrecedence(const TokenStream& in, bool restricted) {
  if (in.Sees(TokenKind::kOperator)) return SymbolPrecedence(in.Peek().value);
  if (!in.Sees(TokenKind::kWord)) return in.Sees("::") ? kCast : kNoOperator;
  if (in.Sees("operator (")) return kOtherOperator;
  if (restricted) return in.SeesAny({"is distinct", "is not distinct"}) ? kIs : kNoOperator;
  if (in.SeesAny({"isnull", "notnull"})) return kIs;
  if (in.SeesAny({",", "from"}, 1)) return kNoOperator;  // The word is a column's label.
  if (in.Sees("and")) return kAnd;
  if (in.Sees("or")) return kOr;
  if (in.Sees("is")) return kIs;
  if (in.SeesAny({"in", "between", "like", "ilike", "similar to"}, in.Sees("not") ? 1 : 0)) {
    return kMembership;
  }
  if (in.SeesAny({"at time", "at local"})) return kAtTimeZone;
  return in.Sees("collate") ? kCollate : kNoOperator;
}

const Expr* Not(TokenStream& in, const Expr* operand, int offset) {
  auto* negation = in.New<ast::Logical>(offset);
  negation->form = ast::Logical::Form::kNot;
  negation->operands = {operand};
  return negation;
}

const Expr* MakeOperator(TokenStream& in, ast::QualifiedName name, const Expr* left,
                         const Expr* right) {
  auto* call = in.New<ast::Operator>(name.offset);
  call->name = std::move(name);
  call->left = left;
  call->right = right;
  return call;
}

const Expr* Negate(TokenStream& in, ast::QualifiedName minus, const Expr* operand) {
  using Form = ast::Literal::Form;
  const auto* number = operand->TryAs<ast::Literal>();
  if (number == nullptr || (number->form != Form::kInteger && number->form != Form::kDecimal)) {
    return MakeOperator(in, std::move(minus), nullptr, operand);
  }
  auto* negated = in.New<ast::Literal>(minus.offset);
  negated->form = number->form;
  negated->text = number->text.starts_with('-') ? number->text.substr(1) : "-" + number->text;
  negated->token_offset = number->token_offset;
  return negated;
}

const Expr* Prefixed(TokenStream& in, bool restricted) {
  const int offset = in.offset();
  if (!restricted && in.Accept("not")) return Not(in, Operand(in, kNot), offset);
  if (!in.Sees(TokenKind::kOperator) && !in.Sees("operator (")) return Primary(in);
  const Precedence as_infix = InfixPrecedence(in, restricted);
  if (as_infix != kAdditive && as_infix != kOtherOperator) in.Unexpected();
  const bool is_minus = in.Sees("-");
  ast::QualifiedName name = OperatorName(in);
  const Expr* operand = Operand(in, as_infix == kAdditive ? kSign : kAdditive, restricted);
  return is_minus ? Negate(in, std::move(name), operand)
                  : MakeOperator(in, std::move(name), nullptr, operand);
}

const Expr* Chain(TokenStream& in, const Expr* first, Precedence precedence) {
  auto* chain = in.New<ast::Logical>();
  chain->form = precedence == kAnd ? ast::Logical::Form::kAnd : ast::Logical::Form::kOr;
  chain->operands = {first};
  while (in.Accept(precedence == kAnd ? "and" : "or")) {
    chain->operands.push_back(Operand(in, precedence + 1));
  }
  return chain;
}

const Expr* IsPredicate(TokenStream& in, const Expr* operand, bool restricted) {
  using Form = ast::Test::Form;
  const int offset = in.offset();
  const std::string word = in.Take().value;
  const bool negated = word == "notnull" || (word == "is" && in.Accept("not"));
  const auto form = word != "is" ? Form::kNull
                                 : in.AcceptOneOf<Form>({{"null", Form::kNull},
                                                         {"true", Form::kTrue},
                                                         {"false", Form::kFalse},
                                                         {"unknown", Form::kUnknown}});
  if (form) {
    auto* test = in.New<ast::Test>(offset);
    test->form = *form;
    test->negated = negated;
    test->operand = operand;
    return test;
  }
  if (in.Accept("distinct")) {
    in.Expect("from");
    auto* distinct = in.New<ast::Distinct>(offset);
    distinct->negated = negated;
    distinct->left = operand;
    distinct->right = Operand(in, kIs + 1, restricted);
    return distinct;
  }
  in.RefuseAny({"document"}, "IS ");
  const Expr* test = nullptr;
  if (in.Accept("json")) {
    test = JsonPredicate(in, operand);
  } else {
    const char* normal_form =
        in.AcceptOneOf<const char*>(
              {{"nfd", "NFD"}, {"nfkc", "NFKC"}, {"nfkd", "NFKD"}, {"nfc", "NFC"}})
            .value_or("NFC");
    in.Expect("normalized");
    test =
        SystemCall(in, "is_normalized",
                   {operand, ImpliedLiteral(in, ast::Literal::Form::kString, normal_form)}, offset);
  }
  return negated ? Not(in, test, offset) : test;
}

bool SeesQuantifier(const TokenStream& in) { return in.SeesAny({"any (", "some (", "all ("}); }

const Expr* Quantified(TokenStream& in, ast::QualifiedName name, const Expr* left) {
  auto* quantified = in.New<ast::Quantified>(name.offset);
  quantified->name = std::move(name);
  quantified->left = left;
  quantified->all = in.Take().value == "all";
  if (SeesQueryInParentheses(in)) {
    quantified->query = QueryInParentheses(in);
  } else {
    quantified->array = ExpressionInParentheses(in);
  }
  return quantified;
}

const Expr* In(TokenStream& in, const Expr* operand, bool negated, int offset) {
  if (SeesQueryInParentheses(in)) {
    auto* any = in.New<ast::Quantified>(offset);
    any->name = {.name = "=", .offset = offset};
    any->left = operand;
    any->query = QueryInParentheses(in);
    return negated ? Not(in, any, offset) : any;
  }
  auto* list = in.New<ast::InList>(offset);
  list->negated = negated;
  list->operand = operand;
  list->items = ListInParentheses(in, Expression);
  return list;
}

const Expr* Membership(TokenStream& in, const Expr* operand) {
  const int offset = in.offset();
  const bool negated = in.Accept("not");
  if (in.Accept("in")) return In(in, operand, negated, offset);
  if (in.Accept("between")) {
    auto* between = in.New<ast::Between>(offset);
    between->negated = negated;
    between->symmetric = !in.Accept("asymmetric") && in.Accept("symmetric");
    between->operand = operand;
    between->low = RestrictedExpression(in);
    in.Expect("and");
    between->high = Operand(in, kMembership + 1);
    return between;
  }
  const bool similar = in.Sees("similar");
  const char* symbol =
      in.ExpectOneOf<const char*>({{"like", "~~"}, {"ilike", "~~*"}, {"similar to", "~"}});
  ast::QualifiedName name{.name = Cat(negated ? "!" : "", symbol), .offset = offset};
  if (!similar && SeesQuantifier(in)) return Quantified(in, std::move(name), operand);
  ast::ExprList pattern{Operand(in, kMembership + 1)};
  if (in.Accept("escape")) pattern.push_back(Operand(in, kMembership + 1));
  if (similar || pattern.size() == 2) {
    pattern = {SystemCall(in, similar ? "similar_to_escape" : "like_escape", pattern, offset)};
  }
  return MakeOperator(in, std::move(name), operand, pattern[0]);
}

const Expr* Infix(TokenStream& in, const Expr* left, Precedence precedence, bool restricted) {
  const int offset = in.offset();
  switch (precedence) {
    case kOr:
    case kAnd:
      return Chain(in, left, precedence);
    case kIs:
      return IsPredicate(in, left, restricted);
    case kMembership:
      return Membership(in, left);
    case kAtTimeZone: {
      ast::FunctionCall* call = SystemCall(in, "timezone", {left}, offset);
      call->spelling = "($0 AT LOCAL)";
      if (in.Accept("at local")) return call;
      in.Expect("at time zone");
      call->arguments = {Operand(in, kAtTimeZone + 1), left};
      call->spelling = "($1 AT TIME ZONE $0)";
      return call;
    }
    case kCollate: {
      in.Take();
      auto* collate = in.New<ast::Collate>(offset);
      collate->operand = left;
      collate->collation = QualifiedName(in);
      return collate;
    }
    case kCast:
      in.Take();
      return MakeCast(in, left, TypeName(in), offset);
    default: {
      ast::QualifiedName name = OperatorName(in);
      if (!restricted && SeesQuantifier(in)) return Quantified(in, std::move(name), left);
      const Expr* right = Operand(in, precedence + 1, restricted);
      if (precedence == kComparison && InfixPrecedence(in, restricted) == kComparison) {
        in.Unexpected();
      }
      return MakeOperator(in, std::move(name), left, right);
    }
  }
}

// An expression whose outermost operators bind at least as tightly as `lowest`.
const Expr* Operand(TokenStream& in, int lowest, bool restricted) {
  TokenStream::Level level(in);
  const Expr* left = Prefixed(in, restricted);
  for (;;) {
    const Precedence precedence = InfixPrecedence(in, restricted);
    if (precedence < lowest) return left;
    level.Sink();
    left = Infix(in, left, precedence, restricted);
  }
}

}  // namespace

ast::QualifiedName OperatorName(TokenStream& in) {
  const int offset = in.offset();
  const bool spelled_out = in.Accept("operator (");
  ast::NameList parts;
  while (spelled_out && in.SeesName()) {
    parts.push_back(in.Name());
    in.Expect(".");
  }
  if (!in.Sees(TokenKind::kOperator)) in.Unexpected();
  parts.push_back(in.Take().value);
  if (spelled_out) in.Expect(")");
  return Qualify(in, std::move(parts), offset);
}

const Expr* Expression(TokenStream& in) { return Operand(in, kOr); }

const Expr* RestrictedExpression(TokenStream& in) { return Operand(in, kOr, /*restricted=*/true); }

const Expr* ExpressionInParentheses(TokenStream& in) {
  in.Expect("(");
  const Expr* expression = Expression(in);
  in.Expect(")");
  return expression;
}

const Expr* OptionalWhere(TokenStream& in) { return in.Accept("where") ? Expression(in) : nullptr; }

}  // namespace tenon::syntax
