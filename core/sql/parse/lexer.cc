#include "core/sql/parse/lexer.h"

#include <algorithm>
#include <string_view>

#include "core/catalog/object.h"
#include "core/sql/parse/characters.h"

namespace tenon {
namespace {

using syntax::BaseOfPrefix;
using syntax::ContinuesName;
using syntax::DigitValue;
using syntax::IsBlank;
using syntax::IsDigit;
using syntax::IsNewline;
using syntax::Lower;
using syntax::StartsName;

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kLongestQuotedContext = 200;

bool IsOperatorCharacter(char c) {
  return std::string_view("+-*/<>=~!@#%^&|`?").find(c) != kNowhere;
}

}  // namespace

Token Lexer::Finish(TokenKind kind, size_t end, bool is_plain) {
  const Token token{kind, is_plain, static_cast<int>(start_), {sql_.data() + start_, end - start_}};
  start_ = end;
  return token;
}

Token Lexer::Fail(std::string_view message, size_t end) {
  end = std::min({end, sql_.size(), start_ + kLongestQuotedContext});
  while ((At(end) & 0xC0) == 0x80) ++end;
  error_ = SqlError(sqlstate::kSyntaxError, message, " at or near ",
                    Quoted(sql_.substr(start_, end - start_)))
               .At(static_cast<int>(start_));
  return Finish(TokenKind::kError, sql_.size());
}

// False at an unterminated comment.
bool Lexer::SkipBlanks() {
  for (;;) {
    const char c = At(start_);
    if (IsBlank(c)) {
      ++start_;
    } else if (c == '-' && At(start_ + 1) == '-') {
      while (start_ < sql_.size() && !IsNewline(sql_[start_])) ++start_;
    } else if (c == '/' && At(start_ + 1) == '*') {
      size_t position = start_ + 2;
      for (int depth = 1; depth > 0; ++position) {
        if (position >= sql_.size()) return false;
        if (sql_[position] == '/' && At(position + 1) == '*') {
          ++depth;
          ++position;
        } else if (sql_[position] == '*' && At(position + 1) == '/') {
          --depth;
          ++position;
        }
      }
      start_ = position;
    } else {
      return true;
    }
  }
}

Token Lexer::Next() {
  if (!SkipBlanks()) return Fail("unterminated /* comment", sql_.size());
  if (start_ >= sql_.size()) return Finish(TokenKind::kEnd, start_);
  const char c = sql_[start_];
  if (StartsName(c)) return Word();
  if (IsDigit(c)) return Number();
  const char next = At(start_ + 1);
  switch (c) {
    case '\'':
      return String(start_, TokenKind::kString, /*has_backslashes=*/false);
    case '"':
      return QuotedName(start_);
    case '$':
      return Dollar();
    case '.':
      if (IsDigit(next)) return Number();
      return Finish(TokenKind::kPunctuation, start_ + (next == '.' ? 2 : 1));
    case ':':
      return Finish(TokenKind::kPunctuation, start_ + (next == ':' || next == '=' ? 2 : 1));
    case '(':
    case ')':
    case '[':
    case ']':
    case ',':
    case ';':
      return Finish(TokenKind::kPunctuation, start_ + 1);
    default:
      return IsOperatorCharacter(c) ? Operator() : Fail("syntax error", start_ + 1);
  }
}

Token Lexer::Word() {
  size_t end = start_ + 1;
  const char first = Lower(sql_[start_]);
  if (At(end) == '\'') {
    if (first == 'e' || first == 'n') return String(end, TokenKind::kString, first == 'e');
    if (first == 'b' || first == 'x') return String(end, TokenKind::kBitString, false);
  } else if (first == 'u' && At(end) == '&') {
    if (At(end + 1) == '\'') return String(end + 1, TokenKind::kString, false);
    if (At(end + 1) == '"') return QuotedName(end + 1);
  }
  while (ContinuesName(At(end))) ++end;
  return Finish(TokenKind::kWord, end);
}

// Skips digits, each of which may follow one underscore.
size_t Lexer::SkipDigits(size_t position, int base) const {
  for (;;) {
    const size_t digit = position + (At(position) == '_' ? 1 : 0);
    if (DigitValue(At(digit)) >= base) return position;
    position = digit + 1;
  }
}

Token Lexer::Number() {
  const int base = sql_[start_] == '0' ? BaseOfPrefix(At(start_ + 1)) : 10;
  TokenKind kind = TokenKind::kInteger;
  size_t end = SkipDigits(base == 10 ? start_ : start_ + 2, base);
  if (base != 10) {
    if (end == start_ + 2) return Fail("invalid integer", end);
  } else {
    if (At(end) == '.' && At(end + 1) != '.') {
      kind = TokenKind::kDecimal;
      end = IsDigit(At(end + 1)) ? SkipDigits(end + 1, 10) : end + 1;
    }
    if (Lower(At(end)) == 'e') {
      const size_t digit = end + (At(end + 1) == '+' || At(end + 1) == '-' ? 2 : 1);
      if (IsDigit(At(digit))) {
        kind = TokenKind::kDecimal;
        end = SkipDigits(digit, 10);
      }
    }
  }
  if (StartsName(At(end))) {
    while (ContinuesName(At(end))) ++end;
    return Fail("trailing junk after numeric literal", end);
  }
  return Finish(kind, end, base == 10 && sql_.substr(start_, end - start_).find('_') == kNowhere);
}

Token Lexer::Dollar() {
  size_t end = start_ + 1;
  if (IsDigit(At(end))) {
    while (IsDigit(At(end))) ++end;
    if (StartsName(At(end))) return Fail("trailing junk after parameter", end + 1);
    return Finish(TokenKind::kParameter, end);
  }
  while (StartsName(At(end)) || IsDigit(At(end))) ++end;
  if (At(end) != '$') return Fail("syntax error", start_ + 1);
  const std::string_view tag = sql_.substr(start_, end + 1 - start_);
  const size_t close = sql_.find(tag, end + 1);
  if (close == kNowhere) return Fail("unterminated dollar-quoted string", sql_.size());
  return Finish(TokenKind::kString, close + tag.size(), /*is_plain=*/false);
}

Token Lexer::Operator() {
  size_t end = start_ + 1;
  while (IsOperatorCharacter(At(end)) && sql_.substr(end, 2) != "--" &&
         sql_.substr(end, 2) != "/*") {
    if (++end - start_ > kMaxNameBytes) return Fail("operator too long", end);
  }
  // So that `a*-1` is two operators, only those with a non-standard character end in + or -.
  if (end > start_ + 1 &&
      sql_.substr(start_, end - start_).find_first_of("~!@#%^&|`?") == kNowhere) {
    while (end > start_ + 1 && (sql_[end - 1] == '+' || sql_[end - 1] == '-')) --end;
  }
  const bool is_arrow = sql_.substr(start_, end - start_) == "=>";
  return Finish(is_arrow ? TokenKind::kPunctuation : TokenKind::kOperator, end);
}

// The end of `UESCAPE 'c'` if that follows `position`; else `position`.
size_t Lexer::SkipUnicodeEscapeClause(size_t position) const {
  constexpr std::string_view kWord = "uescape";
  size_t end = position;
  while (IsBlank(At(end))) ++end;
  for (const char letter : kWord) {
    if (Lower(At(end++)) != letter) return position;
  }
  while (IsBlank(At(end))) ++end;
  if (At(end) != '\'' || At(end + 2) != '\'') {
    return ContinuesName(At(end)) ? position : kNowhere;
  }
  return end + 3;
}

Token Lexer::QuotedName(size_t quote) {
  bool is_plain = quote == start_;
  size_t end = quote + 1;
  for (;;) {
    end = sql_.find('"', end);
    if (end == kNowhere) return Fail("unterminated quoted identifier", sql_.size());
    if (At(++end) != '"') break;
    is_plain = false;
    ++end;
  }
  if (end == quote + 2) return Fail("zero-length delimited identifier", end);
  if (quote != start_) end = SkipUnicodeEscapeClause(end);
  if (end == kNowhere) return Fail("UESCAPE must be followed by a simple string literal", end);
  return Finish(TokenKind::kQuotedName, end, is_plain);
}

Token Lexer::String(size_t quote, TokenKind kind, bool has_backslashes) {
  bool is_plain = quote == start_;
  size_t end = quote + 1;
  for (;;) {
    end = has_backslashes ? sql_.find_first_of("'\\", end) : sql_.find('\'', end);
    if (end == kNowhere) return Fail("unterminated quoted string", sql_.size());
    if (sql_[end] == '\\' || At(end + 1) == '\'') {
      is_plain = false;
      end += 2;
      continue;
    }
    // Another string continues this one if a line ends between them.
    size_t next = ++end;
    bool line_ended = false;
    for (;;) {
      if (At(next) == '-' && At(next + 1) == '-') {
        while (next < sql_.size() && !IsNewline(sql_[next])) ++next;
      }
      if (!IsBlank(At(next))) break;
      line_ended |= IsNewline(sql_[next++]);
    }
    if (!line_ended || At(next) != '\'') break;
    is_plain = false;
    end = next + 1;
  }
  if (quote == start_ + 2) end = SkipUnicodeEscapeClause(end);
  if (end == kNowhere) return Fail("UESCAPE must be followed by a simple string literal", end);
  return Finish(kind, end, is_plain);
}

}  // namespace tenon
