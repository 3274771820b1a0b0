// Splits SQL text into tokens, by PostgreSQL's rules with standard_conforming_strings on.
#ifndef TENON_CORE_SQL_PARSE_LEXER_H_
#define TENON_CORE_SQL_PARSE_LEXER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/status.h"

namespace tenon {

enum class TokenKind : uint8_t {
  kEnd,
  kError,        // Lexer::error() says why.
  kWord,         // A keyword or a bare name.
  kQuotedName,   // "..." or U&"...".
  kInteger,      // Unsigned; may have underscores and a 0x, 0o or 0b prefix.
  kDecimal,      // With a point or an exponent.
  kString,       // '...', E'...', U&'...' or $$...$$, with its continuations.
  kBitString,    // B'...' or X'...'.
  kParameter,    // $1
  kOperator,     // Also = < > + - * / % ^.
  kPunctuation,  // ( ) [ ] , ; . : :: := => ..
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  // Whether a value can be had without Decode: a number is plain decimal digits, and a string or
  // quoted name is the text between its first and last character.
  bool is_plain = true;
  int offset = 0;
  std::string_view text;  // As written.
};

// Allocates nothing until an error. The text must be valid UTF-8, and outlive the lexer.
class Lexer {
 public:
  explicit Lexer(std::string_view sql) : sql_(sql) {}

  // Skips blanks and comments. After kError comes kEnd, for ever.
  Token Next();

  const Status& error() const { return error_; }

 private:
  char At(size_t position) const { return position < sql_.size() ? sql_[position] : '\0'; }
  Token Finish(TokenKind kind, size_t end, bool is_plain = true);
  Token Fail(std::string_view message, size_t end);
  bool SkipBlanks();
  Token Word();
  Token Number();
  Token Dollar();
  Token Operator();
  Token QuotedName(size_t quote);
  Token String(size_t quote, TokenKind kind, bool has_backslashes);
  size_t SkipDigits(size_t position, int base) const;
  size_t SkipUnicodeEscapeClause(size_t position) const;

  std::string_view sql_;
  size_t start_ = 0;  // Of the token being read.
  Status error_;
};

// A token's value: a name folded and cut to 63 bytes, a string unescaped, a number in plain
// decimal. Fails on a bad escape.
StatusOr<std::string> Decode(const Token& token);

}  // namespace tenon

#endif  // TENON_CORE_SQL_PARSE_LEXER_H_
