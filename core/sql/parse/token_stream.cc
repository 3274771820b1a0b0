#include "core/sql/parse/token_stream.h"

#include <algorithm>
#include <charconv>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/catalog/object.h"

namespace tenon::syntax {
namespace {

constexpr size_t kMaxTokens = 8'000'000;
constexpr size_t kMaxTextBytes = size_t{1} << 30;
constexpr size_t kUsualTokens = 32;
constexpr size_t kPollInterval = 4096;

}  // namespace

TokenStream::TokenStream(std::string_view sql, std::function<Status()> poll)
    : sql_(sql), poll_(std::move(poll)) {
  if (sql.size() > kMaxTextBytes) {
    error_ = SqlError(sqlstate::kProgramLimitExceeded, "statement text is too long");
  } else {
    Tokenize();
  }
  if (!error_.ok()) tokens_.clear();
  Lexeme& end = tokens_.emplace_back();
  end.offset = end.end = static_cast<int>(std::min(sql.size(), kMaxTextBytes));
}

void TokenStream::Tokenize() {
  Lexer lexer(sql_);
  std::vector<size_t> open_parentheses;
  tokens_.reserve(kUsualTokens);
  for (Token token = lexer.Next(); token.kind != TokenKind::kEnd; token = lexer.Next()) {
    if (token.kind == TokenKind::kError) {
      error_ = lexer.error();
      return;
    }
    if (tokens_.size() == kMaxTokens) {
      error_ = SqlError(sqlstate::kProgramLimitExceeded, "statement text has more than ",
                        kMaxTokens, " tokens");
      return;
    }
    error_ = Poll(tokens_.size() + 1);
    if (!error_.ok()) return;
    StatusOr<std::string> value = Decode(token);
    if (!value.ok()) {
      error_ = value.status();
      return;
    }
    Lexeme& lexeme = tokens_.emplace_back();
    lexeme.kind = token.kind;
    lexeme.offset = token.offset;
    lexeme.end = token.offset + static_cast<int>(token.text.size());
    lexeme.value = *std::move(value);
    if (token.kind == TokenKind::kWord) lexeme.word_class = ClassifyWord(lexeme.value);
    const bool is_plain_name = token.kind == TokenKind::kQuotedName && token.is_plain;
    if ((token.kind == TokenKind::kWord && token.text.size() > kMaxNameBytes) ||
        (is_plain_name && token.text.size() > kMaxNameBytes + 2)) {
      result_.notices.push_back(
          {.sqlstate = sqlstate::kNameTooLong,
           .message = Cat("identifier will be truncated to ", Quoted(lexeme.value))});
    }
    if (token.kind != TokenKind::kPunctuation) continue;
    const size_t index = tokens_.size() - 1;
    if (token.text[0] == '(') {
      open_parentheses.push_back(index);
    } else if (token.text[0] == ')' && !open_parentheses.empty()) {
      tokens_[open_parentheses.back()].span = static_cast<int>(index - open_parentheses.back());
      open_parentheses.pop_back();
    }
  }
}

const Lexeme& TokenStream::Take() {
  return position_ + 1 < tokens_.size() ? tokens_[position_++] : tokens_.back();
}

std::string_view TokenStream::TextFrom(int start) const {
  return sql_.substr(start, std::max(previous_end() - start, 0));
}

// The number of tokens in `phrase` if they come next; else 0.
size_t TokenStream::Match(const char* phrase, size_t ahead) const {
  for (size_t count = 1;; ++count, ++phrase) {
    const Lexeme& token = Peek(ahead + count - 1);
    if (token.kind != TokenKind::kWord && token.kind < TokenKind::kOperator) return 0;
    const char* written = token.value.c_str();
    for (; *written != '\0'; ++written, ++phrase) {
      if (*written != *phrase) return 0;
    }
    if (*phrase != ' ') return *phrase == '\0' ? count : 0;
  }
}

bool TokenStream::SeesAny(std::initializer_list<const char*> phrases, size_t ahead) const {
  return std::any_of(phrases.begin(), phrases.end(),
                     [&](const char* phrase) { return Sees(phrase, ahead); });
}

bool TokenStream::Accept(const char* phrase) {
  const size_t count = Match(phrase, 0);
  position_ += count;
  return count != 0;
}

bool TokenStream::AcceptAny(std::initializer_list<const char*> phrases) {
  return std::any_of(phrases.begin(), phrases.end(),
                     [&](const char* phrase) { return Accept(phrase); });
}

void TokenStream::Expect(const char* phrase) {
  if (Accept(phrase)) return;
  // The error points at the first word that differs.
  std::string_view rest = phrase;
  while (Accept(std::string(rest.substr(0, rest.find(' '))).c_str())) {
    rest.remove_prefix(rest.find(' ') + 1);
  }
  Unexpected();
}

bool TokenStream::SeesLabel(size_t ahead) const {
  return Sees(TokenKind::kWord, ahead) || Sees(TokenKind::kQuotedName, ahead);
}

bool TokenStream::SeesName(size_t ahead) const {
  return SeesLabel(ahead) && Peek(ahead).word_class <= WordClass::kColumnName;
}

bool TokenStream::SeesFunctionName(size_t ahead) const {
  const WordClass word_class = Peek(ahead).word_class;
  return SeesLabel(ahead) &&
         (word_class == WordClass::kFree || word_class == WordClass::kTypeOrFunction);
}

std::string TokenStream::TakeIf(bool acceptable) {
  if (!acceptable) Unexpected();
  return Take().value;
}

std::string TokenStream::SignedNumber() {
  const bool negative = Accept("-");
  if (!negative) Accept("+");
  const std::string digits = TakeIf(Sees(TokenKind::kInteger) || Sees(TokenKind::kDecimal));
  return negative ? "-" + digits : digits;
}

int TokenStream::Integer() {
  const std::string& digits = Peek().value;
  int value = 0;
  TakeIf(Sees(TokenKind::kInteger) &&
         std::from_chars(digits.data(), digits.data() + digits.size(), value).ec == std::errc());
  return value;
}

int TokenStream::SignedInteger() {
  if (Accept("-")) return -Integer();
  Accept("+");
  return Integer();
}

void TokenStream::Fail(const Status& error) {
  if (error_.ok()) error_ = WithOffset(error, offset());
  position_ = tokens_.size() - 1;
}

void TokenStream::FailSyntax(std::string_view message, int at) {
  Fail(SqlError(sqlstate::kSyntaxError, message).At(at));
}

void TokenStream::Unexpected() {
  if (!error_.ok()) return;
  const Lexeme& token = Peek();
  FailSyntax(token.kind == TokenKind::kEnd
                 ? "syntax error at end of input"
                 : Cat("syntax error at or near ",
                       Quoted(sql_.substr(token.offset, token.end - token.offset))),
             token.offset);
}

void TokenStream::Refuse(std::string_view feature) { Fail(NotSupported(feature)); }

void TokenStream::RefuseAny(std::initializer_list<const char*> phrases, std::string_view prefix) {
  for (const char* phrase : phrases) {
    if (!Sees(phrase)) continue;
    std::string_view words = phrase;
    if (words.ends_with(" (")) words.remove_suffix(2);
    std::string feature(prefix);
    for (const char c : words) {
      feature.push_back(c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c);
    }
    return Refuse(feature);
  }
}

const ast::Select* TokenStream::FirstAlike(const ast::Select* query, size_t count) {
  constexpr size_t kRemembered = 64;
  if (!error_.ok() || count > position_) return query;
  const std::span<const Lexeme> tokens = std::span(tokens_).subspan(position_ - count, count);
  const auto same = [](const Lexeme& a, const Lexeme& b) {
    return a.kind == b.kind && a.value == b.value;
  };
  for (const QuerySpan& other : queries_) {
    if (other.count == count &&
        std::equal(tokens.begin(), tokens.end(), &tokens_[other.first], same))
      return other.query;
  }
  if (queries_.size() == kRemembered) queries_.erase(queries_.begin());
  queries_.push_back({query, position_ - count, count});
  return query;
}

void TokenStream::Own(ast::Node* node) {
  result_.nodes.emplace_back(node);
  if (const Status verdict = Poll(result_.nodes.size()); !verdict.ok()) {
    if (error_.ok()) error_ = verdict;
    position_ = tokens_.size() - 1;
  }
}

Status TokenStream::Poll(size_t progress) const {
  return progress % kPollInterval == 0 && poll_ ? poll_() : OkStatus();
}

StatusOr<ParsedSql> TokenStream::Finish() {
  if (!Sees(TokenKind::kEnd)) Unexpected();
  RETURN_IF_ERROR(error_);
  return std::move(result_);
}

TokenStream::Level::Level(TokenStream& in) : in_(in), outer_deepest_(in.deepest_) {
  in_.deepest_ = in_.depth_++;
  Sink();
}

TokenStream::Level::~Level() {
  --in_.depth_;
  in_.deepest_ = std::max(in_.deepest_, outer_deepest_);
}

void TokenStream::Level::Sink() {
  if (++in_.deepest_ <= kMaxSyntaxDepth) return;
  in_.Fail(SqlError(sqlstate::kStatementTooComplex, "statement is nested more than ",
                    kMaxSyntaxDepth, " levels deep"));
}

}  // namespace tenon::syntax
