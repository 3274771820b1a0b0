// Names and option lists.
#include <string>
#include <utility>

#include "core/sql/parse/grammar.h"

namespace tenon::syntax {
namespace {

using Form = ast::Option::Form;

std::string WordOrString(TokenStream& in) {
  return in.Sees(TokenKind::kString) ? in.String() : in.Label();
}

ast::Option Named(ast::Option option, std::string name, int offset) {
  option.name = std::move(name);
  option.offset = offset;
  return option;
}

ast::Option StorageOption(TokenStream& in) {
  const int offset = in.offset();
  std::string name = in.Label();
  if (in.Accept(".")) Append(name, '.', in.Label());
  return Named(in.Accept("=") ? OptionValue(in) : ast::Option{}, std::move(name), offset);
}

ast::Option UtilityOption(TokenStream& in) {
  const int offset = in.offset();
  std::string name = in.Label();
  if (name == "analyse") name = "analyze";
  ast::Option option;
  if (in.Accept("*")) {
    option.form = Form::kStar;
  } else if (in.Sees("(")) {
    option.form = Form::kList;
    option.list = ListInParentheses(in, WordOrString);
  } else if (!in.SeesAny({",", ")"})) {
    option = OptionValue(in);
  }
  return Named(std::move(option), std::move(name), offset);
}

}  // namespace

std::string Name(TokenStream& in) { return in.Name(); }

ast::NameList DottedName(TokenStream& in) {
  ast::NameList parts{in.Name()};
  while (in.Accept(".")) parts.push_back(in.Label());
  return parts;
}

ast::QualifiedName Qualify(TokenStream& in, ast::NameList parts, int offset) {
  ast::QualifiedName name;
  name.offset = offset;
  for (std::string* part : {&name.name, &name.schema, &name.database}) {
    if (parts.empty()) break;
    *part = std::move(parts.back());
    parts.pop_back();
  }
  if (!parts.empty()) in.FailSyntax("improper qualified name (too many dotted names)", offset);
  return name;
}

ast::QualifiedName QualifiedName(TokenStream& in) {
  const int offset = in.offset();
  return Qualify(in, DottedName(in), offset);
}

ast::QualifiedName SystemName(std::string_view name, int offset) {
  return {.schema = "pg_catalog", .name = std::string(name), .offset = offset};
}

ast::RelationName RelationName(TokenStream& in) {
  const bool only = in.Accept("only");
  const bool parenthesized = only && in.Accept("(");
  ast::RelationName name{QualifiedName(in), only};
  if (parenthesized) in.Expect(")");
  if (!only) in.Accept("*");
  return name;
}

ast::NameList OptionalColumnList(TokenStream& in) {
  return in.Sees("(") ? ListInParentheses(in, Name) : ast::NameList{};
}

ast::Option OptionValue(TokenStream& in) {
  ast::Option option;
  option.offset = in.offset();
  if (in.Sees(TokenKind::kString) || in.SeesLabel()) {
    option.form = in.SeesLabel() ? Form::kWord : Form::kString;
    option.value = in.Take().value;
  } else {
    option.form = Form::kNumber;
    option.value = in.SignedNumber();
  }
  return option;
}

ast::OptionList StorageOptions(TokenStream& in) { return ListInParentheses(in, StorageOption); }

ast::OptionList UtilityOptions(TokenStream& in) { return ListInParentheses(in, UtilityOption); }

ast::Option Flag(std::string_view name, int offset) { return Named({}, std::string(name), offset); }

bool DropBehavior(TokenStream& in) { return !in.Accept("restrict") && in.Accept("cascade"); }

}  // namespace tenon::syntax
