// Expressions that need no precedence: constants, names, constructors, CASE and subqueries.
#include <algorithm>
#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include "core/sql/parse/grammar.h"

namespace tenon::syntax {
namespace {

using ast::Expr;
using LiteralForm = ast::Literal::Form;

constexpr int kMaxParameters = 65535;

const ast::Literal* TakeLiteral(TokenStream& in, LiteralForm form) {
  auto* literal = in.New<ast::Literal>();
  literal->form = form;
  if (form >= LiteralForm::kInteger) literal->token_offset = literal->offset;
  literal->text = in.Take().value;
  return literal;
}

const Expr* WithSelectors(TokenStream& in, const Expr* base) {
  if (!in.Sees("[") && !in.Sees(".")) return base;
  auto* indirection = in.New<ast::Indirection>(base->offset);
  indirection->base = base;
  indirection->selectors = Selectors(in);
  return indirection;
}

const Expr* Parameter(TokenStream& in) {
  auto* parameter = in.New<ast::Parameter>();
  const std::string& text = in.Peek().value;
  std::from_chars(text.data() + 1, text.data() + text.size(), parameter->number);
  if (parameter->number < 1 || parameter->number > kMaxParameters) {
    in.Fail(SqlError(sqlstate::kUndefinedParameter, "there is no parameter ", text));
  }
  in.Take();
  in.result().parameter_count = std::max(in.result().parameter_count, parameter->number);
  return WithSelectors(in, parameter);
}

const Expr* Subquery(TokenStream& in, ast::Subquery::Form form, int offset) {
  auto* subquery = in.New<ast::Subquery>(offset);
  subquery->form = form;
  const size_t token_count = in.Peek().span + 1;
  subquery->query = QueryInParentheses(in);
  subquery->first_alike = in.FirstAlike(subquery->query, token_count);
  return subquery;
}

const Expr* Row(TokenStream& in, ast::ExprList fields, int offset, bool has_keyword = false) {
  if (in.Accept("overlaps")) {
    in.Accept("row");
    const ast::ExprList other = ListInParentheses(in, Expression);
    if (fields.size() != 2 || other.size() != 2) {
      in.FailSyntax("wrong number of parameters on a side of OVERLAPS expression", offset);
    }
    fields.insert(fields.end(), other.begin(), other.end());
    return SystemCall(in, "overlaps", std::move(fields), offset);
  }
  auto* row = in.New<ast::Row>(offset);
  row->fields = std::move(fields);
  row->has_keyword = has_keyword;
  return row;
}

const Expr* Parenthesized(TokenStream& in) {
  const int offset = in.offset();
  if (SeesQueryInParentheses(in)) {
    return WithSelectors(in, Subquery(in, ast::Subquery::Form::kScalar, offset));
  }
  ast::ExprList items = ListInParentheses(in, Expression);
  return items.size() == 1 ? WithSelectors(in, items[0]) : Row(in, std::move(items), offset);
}

const Expr* Array(TokenStream& in) {
  const TokenStream::Level level(in);
  auto* array = in.New<ast::Array>();
  in.Expect("[");
  if (!in.Sees("]")) array->elements = CommaList(in, in.Sees("[") ? Array : Expression);
  in.Expect("]");
  return array;
}

const Expr* Case(TokenStream& in, int offset) {
  auto* choice = in.New<ast::Case>(offset);
  if (!in.Sees("when")) choice->operand = Expression(in);
  do {
    in.Expect("when");
    choice->conditions.push_back(Expression(in));
    in.Expect("then");
    choice->results.push_back(Expression(in));
  } while (in.Sees("when"));
  if (in.Accept("else")) choice->otherwise = Expression(in);
  in.Expect("end");
  return choice;
}

// A column, or a constant after the name of its type.
const Expr* Named(TokenStream& in) {
  auto* column = in.New<ast::ColumnRef>();
  const bool may_name_type = in.SeesFunctionName();
  column->names.push_back(in.Name());
  while (in.Accept(".")) {
    if (in.Accept("*")) {
      column->star = true;
      return column;
    }
    column->names.push_back(in.Label());
  }
  if (may_name_type && in.Sees(TokenKind::kString)) {
    ast::TypeName type{Qualify(in, column->names, column->offset)};
    return MakeCast(in, StringLiteral(in), std::move(type), column->offset);
  }
  return WithSelectors(in, column);
}

const Expr* OptionalKeywordExpression(TokenStream& in) {
  const int offset = in.offset();
  if (in.Sees("null")) return TakeLiteral(in, LiteralForm::kNull);
  if (in.SeesAny({"true", "false"})) return TakeLiteral(in, LiteralForm::kBoolean);
  if (in.Accept("default")) return in.New<ast::Default>(offset);
  if (in.Accept("case")) return Case(in, offset);
  if (in.Accept("array")) {
    return in.Sees("(") ? Subquery(in, ast::Subquery::Form::kArray, offset) : Array(in);
  }
  if (in.Sees("exists (")) {
    in.Take();
    return Subquery(in, ast::Subquery::Form::kExists, offset);
  }
  if (in.Accept("row (")) {
    ast::ExprList fields = in.Sees(")") ? ast::ExprList{} : CommaList(in, Expression);
    in.Expect(")");
    return Row(in, std::move(fields), offset, /*has_keyword=*/true);
  }
  return nullptr;
}

}  // namespace

const ast::Literal* StringLiteral(TokenStream& in) {
  if (!in.Sees(TokenKind::kString)) in.Unexpected();
  return TakeLiteral(in, LiteralForm::kString);
}

const Expr* ImpliedLiteral(TokenStream& in, LiteralForm form, std::string_view text) {
  auto* literal = in.New<ast::Literal>();
  literal->form = form;
  literal->text = text;
  return literal;
}

const Expr* MakeCast(TokenStream& in, const Expr* operand, ast::TypeName type, int offset) {
  auto* cast = in.New<ast::Cast>(offset);
  cast->operand = operand;
  cast->type = std::move(type);
  return cast;
}

std::vector<ast::Selector> Selectors(TokenStream& in) {
  using Form = ast::Selector::Form;
  TokenStream::Level level(in);
  std::vector<ast::Selector> selectors;
  while (in.SeesAny({".", "["})) {
    level.Sink();
    if (!selectors.empty() && selectors.back().form == Form::kStar) {
      in.FailSyntax("improper use of \"*\"", in.offset());
    }
    ast::Selector& selector = selectors.emplace_back();
    if (in.Accept(". *")) {
      selector.form = Form::kStar;
    } else if (in.Accept(".")) {
      selector.field = in.Label();
    } else {
      in.Expect("[");
      selector.form = Form::kSubscript;
      if (!in.Sees(":")) selector.upper = Expression(in);
      if (in.Accept(":")) {
        selector.form = Form::kSlice;
        selector.lower = selector.upper;
        selector.upper = in.Sees("]") ? nullptr : Expression(in);
      }
      in.Expect("]");
    }
  }
  return selectors;
}

const Expr* Primary(TokenStream& in) {
  switch (in.Peek().kind) {
    case TokenKind::kInteger:
      return TakeLiteral(in, LiteralForm::kInteger);
    case TokenKind::kDecimal:
      return TakeLiteral(in, LiteralForm::kDecimal);
    case TokenKind::kString:
      return StringLiteral(in);
    case TokenKind::kParameter:
      return Parameter(in);
    case TokenKind::kBitString:
      in.Refuse("type bit");
      break;
    default:
      break;
  }
  if (in.Sees("(")) return Parenthesized(in);
  if (in.Peek().word_class != WordClass::kFree) {
    if (const Expr* expression = OptionalKeywordExpression(in)) return expression;
  }
  if (const Expr* constant = OptionalStandardConstant(in)) return constant;
  return SeesCall(in) ? Call(in) : Named(in);
}

}  // namespace tenon::syntax
