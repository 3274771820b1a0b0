#include "core/engine/literals.h"

#include "absl/strings/match.h"

namespace tenon {
namespace {

// Larger statements seldom repeat, and their plans would crowd out the rest.
constexpr size_t kMaxTextBytes = 64 << 10;
constexpr size_t kMaxLiterals = 256;

bool StartsQuery(const Token& token) {
  if (token.kind != TokenKind::kWord) return token.text == "(";
  const absl::string_view word(token.text.data(), token.text.size());
  for (const absl::string_view keyword :
       {"select", "insert", "update", "delete", "with", "values", "table"}) {
    if (absl::EqualsIgnoreCase(word, keyword)) return true;
  }
  return false;
}

// Integers on one side of `bound`, in magnitude, have one type with either sign. The bound itself
// has two, so it compares as equal and stays in the key.
int CompareDigits(std::string_view digits, std::string_view bound) {
  if (digits.size() != bound.size()) return digits.size() < bound.size() ? -1 : 1;
  return digits.compare(bound);
}

// The mark of a literal's type, or 0 for a token that stays as it is written.
char MarkOf(const Token& token) {
  if (token.kind == TokenKind::kString) return 's';
  if (token.kind == TokenKind::kDecimal) return 'n';
  if (token.kind != TokenKind::kInteger || !token.is_plain) return 0;
  if (token.text.size() > 1 && token.text.front() == '0') return 0;
  const int against_int4 = CompareDigits(token.text, "2147483648");
  if (against_int4 <= 0) return against_int4 == 0 ? 0 : '4';
  const int against_int8 = CompareDigits(token.text, "9223372036854775808");
  if (against_int8 <= 0) return against_int8 == 0 ? 0 : '8';
  return 'N';
}

}  // namespace

bool SeparateLiterals(std::string_view sql, std::string& key, std::vector<Token>& literals) {
  if (sql.size() > kMaxTextBytes) return false;
  key.clear();
  literals.clear();
  Lexer lexer(sql);
  Token token = lexer.Next();
  if (!StartsQuery(token)) return false;
  size_t copied = token.offset;
  size_t end = copied;
  for (; token.kind != TokenKind::kEnd; token = lexer.Next()) {
    if (token.kind == TokenKind::kError || token.kind == TokenKind::kParameter) return false;
    if (token.kind == TokenKind::kPunctuation && token.text == ";") {
      if (lexer.Next().kind != TokenKind::kEnd) return false;
      break;
    }
    end = token.offset + token.text.size();
    const char mark = MarkOf(token);
    if (mark == 0) continue;
    if (literals.size() == kMaxLiterals) return false;
    literals.push_back(token);
    Append(key, sql.substr(copied, token.offset - copied), '\0', mark);  // SQL has no NUL.
    copied = end;
  }
  key.append(sql.substr(copied, end - copied));
  return true;
}

StatusOr<std::string_view> LiteralText(const Token& literal, bool negated, std::string& scratch) {
  std::string_view text = literal.text;
  if (!literal.is_plain) {
    ASSIGN_OR_RETURN(scratch, Decode(literal));
    if (negated) scratch.insert(0, 1, '-');
    return scratch;
  }
  if (literal.kind == TokenKind::kString) return text.substr(1, text.size() - 2);
  if (!negated) return text;
  scratch.assign(1, '-').append(text);
  return scratch;
}

}  // namespace tenon
