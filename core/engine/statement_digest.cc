#include "core/engine/statement_digest.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"
#include "core/base/utf8.h"
#include "core/sql/parse/keywords.h"
#include "core/sql/parse/lexer.h"
#include "core/storage/checksum.h"

namespace tenon {
namespace {

constexpr std::string_view kPassword = "password";
constexpr std::string_view kMask = "'********'";

bool SameLetter(char any_case, char lower) { return absl::ascii_tolower(any_case) == lower; }

bool IsWord(const Token& token, std::string_view lower) {
  return token.kind == TokenKind::kWord &&
         std::equal(token.text.begin(), token.text.end(), lower.begin(), lower.end(), SameLetter);
}

bool IsMark(const Token& token, std::string_view mark) {
  return token.kind == TokenKind::kPunctuation && token.text == mark;
}

bool IsLiteral(const Token& token) {
  return token.kind == TokenKind::kInteger || token.kind == TokenKind::kDecimal ||
         token.kind == TokenKind::kString || token.kind == TokenKind::kBitString;
}

bool IsMinus(const Token& token) { return token.kind == TokenKind::kOperator && token.text == "-"; }

size_t EndOf(const Token& token) { return token.offset + token.text.size(); }

// The position just after the first "password", or npos.
size_t AfterPasswordIn(std::string_view text, size_t from = 0) {
  const auto found =
      std::search(text.begin() + from, text.end(), kPassword.begin(), kPassword.end(), SameLetter);
  return found == text.end() ? std::string_view::npos : found - text.begin() + kPassword.size();
}

bool LexesToTheEnd(std::string_view sql) {
  Lexer lexer(sql);
  while (lexer.Next().kind != TokenKind::kEnd) {
  }
  return lexer.error().ok();
}

std::string MaskValidText(std::string_view sql) {
  const size_t first = AfterPasswordIn(sql);
  if (first == std::string_view::npos) return std::string(sql);
  // A stray quote turns strings inside out, so no token can be trusted.
  if (!LexesToTheEnd(sql)) return Cat(sql.substr(0, first), ' ', kMask);

  std::string masked;
  size_t copied = 0;
  Lexer lexer(sql);
  Token previous;
  bool is_about_role = false;
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    if (IsMark(token, ";")) is_about_role = false;
    if (IsWord(previous, "create") || IsWord(previous, "alter"))
      is_about_role |= IsWord(token, "role") || IsWord(token, "user") || IsWord(token, "group");
    const bool is_string = token.kind == TokenKind::kString;
    const bool is_secret =
        IsWord(previous, kPassword) && (is_string || (is_about_role && !IsWord(token, "null")));
    previous = token;
    if (!is_secret) continue;
    Append(masked, sql.substr(copied, token.offset - copied), kMask);
    copied = EndOf(token);
    const bool ends_clearly =
        copied == sql.size() || sql[copied] == ';' || absl::ascii_isspace(sql[copied]);
    if (!is_string || !ends_clearly) return masked;
  }
  return masked.append(sql.substr(copied));
}

uint64_t HighestParameter(std::string_view sql) {
  uint32_t highest = 0;
  if (sql.find('$') == std::string_view::npos) return highest;
  Lexer lexer(sql);
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    if (token.kind != TokenKind::kParameter) continue;
    uint32_t number = 0;
    std::from_chars(token.text.data() + 1, token.text.data() + token.text.size(), number);
    highest = std::max(highest, number);
  }
  return highest;
}

class Normalizer {
 public:
  explicit Normalizer(std::string_view sql) : lexer_(sql), last_parameter_(HighestParameter(sql)) {}

  StatementDigest Run() && {
    for (Token token = lexer_.Next(); token.kind != TokenKind::kEnd; token = lexer_.Next()) {
      if (token.kind == TokenKind::kError) break;
      if (IsMark(token, ";") && Lexer(lexer_).Next().kind == TokenKind::kEnd) break;
      if (!text_.empty() && static_cast<size_t>(token.offset) != EndOf(previous_)) Show(" ");
      if (IsMinus(token) && !EndsOperand(previous_) && IsLiteral(Lexer(lexer_).Next()))
        token = lexer_.Next();
      previous_ = Take(token);
    }
    if (!lexer_.error().ok()) Show(text_.empty() ? "..." : " ...");
    return {std::max<uint64_t>(hash_, 1), Excerpt(text_, kMaxNormalizedBytes)};
  }

 private:
  // Returns the last token that it has dealt with.
  Token Take(const Token& token) {
    if (IsLiteral(token)) {
      TakeLiteral();
      return token;
    }
    Show(token.text);
    Hash(token.kind == TokenKind::kWord ? Lowered(token.text) : token.text);
    if (IsWord(previous_, "in") && IsMark(token, "(")) return TakeList(token, ")");
    if (IsWord(previous_, "array") && IsMark(token, "[")) return TakeList(token, "]");
    return token;
  }

  void TakeLiteral() {
    Show(Cat('$', ++last_parameter_));
    Hash("$");
  }

  // Shows a list of nothing but literals as one.
  Token TakeList(const Token& opening, std::string_view closing) {
    for (Lexer ahead = lexer_;;) {
      Token item = ahead.Next();
      if (IsMinus(item)) item = ahead.Next();
      if (!IsLiteral(item)) return opening;
      const Token separator = ahead.Next();
      if (IsMark(separator, ",")) continue;
      if (!IsMark(separator, closing)) return opening;
      lexer_ = ahead;
      TakeLiteral();
      Show(Cat(" /*, ... */", closing));
      Hash(closing);
      return separator;
    }
  }

  // Whether a minus after `token` subtracts, rather than being a literal's sign.
  bool EndsOperand(const Token& token) {
    if (token.kind == TokenKind::kWord) {
      return IsWord(token, "end") || IsWord(token, "null") ||
             (ClassifyWord(Lowered(token.text)) != WordClass::kReserved &&
              !IsWord(token, "between"));
    }
    if (token.kind == TokenKind::kPunctuation) return token.text == ")" || token.text == "]";
    return token.kind != TokenKind::kOperator;
  }

  std::string_view Lowered(std::string_view word) {
    lowered_.assign(word);
    absl::AsciiStrToLower(&lowered_);
    return lowered_;
  }

  void Show(std::string_view piece) {
    if (text_.size() < kMaxNormalizedBytes) text_.append(piece.substr(0, kMaxNormalizedBytes));
  }
  void Hash(std::string_view piece) { hash_ = Checksum(piece, hash_); }

  Lexer lexer_;
  uint64_t last_parameter_;
  Token previous_;
  std::string text_;
  std::string lowered_;
  uint64_t hash_ = 0;
};

}  // namespace

std::string MaskPasswords(std::string_view sql) {
  return IsValidText(sql) ? MaskValidText(sql) : MaskValidText(Excerpt(sql, sql.size()));
}

StatementDigest DigestOf(std::string_view sql) {
  const std::string masked = MaskPasswords(sql);
  StatementDigest digest = Normalizer(masked).Run();
  digest.needs_masking = masked != sql;
  return digest;
}

}  // namespace tenon
