#include "plugins/sqljson/path/lexer.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/lib/calendar/ascii.h"
#include "plugins/sqljson/document/parser.h"

namespace tenon::sqljson {
namespace {

using calendar::IsDigit;
using calendar::Lower;
using calendar::Peek;
using calendar::Take;
using calendar::TakeWhile;

bool IsBlank(char c) { return calendar::IsSpace(c) && c != '\v'; }
bool IsWordCharacter(char c) {
  return c != '\0' && !IsBlank(c) &&
         std::string_view("?%$.[]{}()|&!=<>@#,*:-+/\\\"").find(c) == std::string_view::npos;
}
int DigitValue(char c) {
  return IsDigit(c) ? c - '0' : calendar::IsAlpha(c) ? Lower(c) - 'a' + 10 : 36;
}

// Digits, with single underscores between them.
bool TakeDigits(std::string_view& rest, int base) {
  if (DigitValue(Peek(rest)) >= base) return false;
  while (DigitValue(Peek(rest)) < base ||
         (Peek(rest) == '_' && DigitValue(Peek(rest.substr(1))) < base))
    rest.remove_prefix(1);
  return true;
}

Fault TakeNumber(std::string_view& rest, PathToken& token) {
  const char* start = rest.data();
  token.type = PathToken::kInteger;
  const bool zero = Take(rest, '0');
  const char mark = zero ? Lower(Peek(rest)) : '\0';
  bool valid = true;
  if (mark == 'x' || mark == 'o' || mark == 'b') {
    rest.remove_prefix(1);
    valid = TakeDigits(rest, mark == 'x' ? 16 : mark == 'o' ? 8 : 2);
  } else {
    if (!zero) TakeDigits(rest, 10);
    if (Take(rest, '.')) {
      token.type = PathToken::kDecimal;
      TakeDigits(rest, 10);
    }
    if (Take(rest, 'e') || Take(rest, 'E')) {
      token.type = PathToken::kDecimal;
      if (!Take(rest, '+')) Take(rest, '-');
      valid = TakeDigits(rest, 10);
    }
  }
  if (!TakeWhile(rest, IsWordCharacter).empty() || !valid) {
    return {sqlstate::kSyntaxError,
            "trailing junk after numeric literal at or near \"%s\" of jsonpath input",
            {start, rest.data()}};
  }
  token.text.assign(start, rest.data());
  return {};
}

// After the "\u" or "\x".
std::optional<char32_t> TakeCodePoint(std::string_view& rest, bool unicode) {
  const bool braced = unicode && Take(rest, '{');
  const int most = braced ? 6 : unicode ? 4 : 2;
  char32_t value = 0;
  int count = 0;
  for (; count < most && DigitValue(Peek(rest)) < 16; ++count, rest.remove_prefix(1))
    value = value * 16 + DigitValue(rest[0]);
  if (value > 0x10ffff || (braced ? count == 0 || !Take(rest, '}') : count < most))
    return std::nullopt;
  return value;
}

// Takes the inside of a string, or else a word.
Fault TakeCharacters(std::string_view& rest, bool quoted, std::string& out) {
  UnicodeEscapes units;
  while (true) {
    if (rest.starts_with("\\u") || rest.starts_with("\\x")) {
      const std::string_view escape = rest.substr(0, 2);
      rest.remove_prefix(2);
      const std::optional<char32_t> unit = TakeCodePoint(rest, escape[1] == 'u');
      if (!unit)
        return {sqlstate::kSyntaxError, "invalid \"%s\" escape sequence in jsonpath input", escape};
      CALENDAR_TRY(units.Add(*unit, out));
      continue;
    }
    CALENDAR_TRY(units.Finish());
    if (quoted ? Take(rest, '"') : Peek(rest) != '\\' && !IsWordCharacter(Peek(rest))) return {};
    const bool escaped = Take(rest, '\\');
    if (rest.empty()) return PathSyntaxError("");
    const size_t control =
        escaped ? std::string_view("bfnrtv").find(rest[0]) : std::string_view::npos;
    out += control == std::string_view::npos ? rest[0] : "\b\f\n\r\t\v"[control];
    rest.remove_prefix(1);
  }
}

Fault TakeBody(std::string_view& rest, PathToken& token) {
  const char first = rest[0];
  const char second = Peek(rest.substr(1));
  if (IsDigit(first) || (first == '.' && IsDigit(second))) return TakeNumber(rest, token);
  const bool variable = first == '$' && (second == '"' || IsWordCharacter(second));
  if (variable || first == '"' || first == '\\' || IsWordCharacter(first)) {
    token.type = variable       ? PathToken::kVariable
                 : first == '"' ? PathToken::kString
                                : PathToken::kWord;
    if (variable) rest.remove_prefix(1);
    const bool quoted = Take(rest, '"');
    return TakeCharacters(rest, quoted, token.text);
  }
  constexpr std::string_view kPairs[] = {"&&", "||", "**", "<=", ">=", "==", "<>", "!="};
  token.type = PathToken::kMark;
  token.text = rest.substr(
      0, std::find(std::begin(kPairs), std::end(kPairs), rest.substr(0, 2)) != std::end(kPairs)
             ? 2
             : 1);
  rest.remove_prefix(token.text.size());
  if (token.text == "<>") token.text = "!=";
  return {};
}

}  // namespace

Fault TakePathToken(std::string_view& rest, PathToken& token) {
  token = {};
  for (TakeWhile(rest, IsBlank); rest.starts_with("/*"); TakeWhile(rest, IsBlank)) {
    const size_t end = rest.find("*/", 2);
    if (end == std::string_view::npos) return PathSyntaxError("");
    rest.remove_prefix(end + 2);
  }
  if (rest.empty()) return {};
  const char* start = rest.data();
  CALENDAR_TRY(TakeBody(rest, token));
  token.source = {start, rest.data()};
  return {};
}

}  // namespace tenon::sqljson
