// The state that the grammar's functions share.
//
// The first error sticks and moves the stream to its end, where nothing matches. So the grammar
// does not check for errors: its loops end by themselves, it always returns a node, and the tree
// is thrown away.
#ifndef TENON_CORE_SQL_PARSE_TOKEN_STREAM_H_
#define TENON_CORE_SQL_PARSE_TOKEN_STREAM_H_

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/sql/parse/keywords.h"
#include "core/sql/parse/lexer.h"
#include "core/sql/parse/parser.h"

namespace tenon::ast {
struct CreateTableAs;
}

namespace tenon::syntax {

struct Lexeme {
  TokenKind kind = TokenKind::kEnd;
  WordClass word_class = WordClass::kFree;
  int offset = 0;
  int end = 0;
  int span = 0;  // From an opening parenthesis to its partner, in tokens.
  std::string value;
};

class TokenStream {
 public:
  explicit TokenStream(std::string_view sql, std::function<Status()> poll = nullptr);

  const Lexeme& Peek(size_t ahead = 0) const {
    return position_ + ahead < tokens_.size() ? tokens_[position_ + ahead] : tokens_.back();
  }
  bool Sees(TokenKind kind, size_t ahead = 0) const { return Peek(ahead).kind == kind; }
  const Lexeme& Take();
  int offset() const { return Peek().offset; }
  int previous_end() const { return position_ == 0 ? 0 : tokens_[position_ - 1].end; }
  std::string_view TextFrom(int start) const;  // Up to the last token taken.

  // A phrase is bare words, operators and punctuation, with single spaces between: "is not (".
  bool Sees(const char* phrase, size_t ahead = 0) const { return Match(phrase, ahead) != 0; }
  bool SeesAny(std::initializer_list<const char*> phrases, size_t ahead = 0) const;
  bool Accept(const char* phrase);
  bool AcceptAny(std::initializer_list<const char*> phrases);
  void Expect(const char* phrase);

  // Takes the first of the phrases that comes next, and gives its meaning.
  template <typename T>
  using Choices = std::initializer_list<std::pair<const char*, T>>;
  template <typename T>
  std::optional<T> AcceptOneOf(Choices<T> choices) {
    for (const auto& choice : choices) {
      if (Accept(choice.first)) return choice.second;
    }
    return std::nullopt;
  }
  template <typename T>
  T ExpectOneOf(Choices<T> choices) {
    const std::optional<T> choice = AcceptOneOf(choices);
    if (!choice) Unexpected();
    return choice.value_or(choices.begin()->second);
  }

  // A name is what may name a column or a table; a label is any word at all.
  bool SeesName(size_t ahead = 0) const;
  bool SeesFunctionName(size_t ahead = 0) const;
  bool SeesLabel(size_t ahead = 0) const;
  bool SeesUnreserved() const { return SeesName() || SeesFunctionName(); }
  std::string Name() { return TakeIf(SeesName()); }
  std::string Label() { return TakeIf(SeesLabel()); }
  std::string Unreserved() { return TakeIf(SeesUnreserved()); }
  std::string String() { return TakeIf(Sees(TokenKind::kString)); }
  std::string SignedNumber();
  int Integer();
  int SignedInteger();

  void Unexpected();
  void Fail(const Status& error);
  void FailSyntax(std::string_view message, int at);
  void Refuse(std::string_view feature);  // 0A000, at the next token.
  // Refuses the feature that a phrase starts, if one of them comes next.
  void RefuseAny(std::initializer_list<const char*> phrases, std::string_view prefix = "");

  template <typename T>
  T* New(int at) {
    T* node = new T;
    node->offset = at;
    Own(node);
    return node;
  }
  template <typename T>
  T* New() {
    return New<T>(offset());
  }

  // One level of the tree. Each function that can recurse holds one.
  class Level {
   public:
    explicit Level(TokenStream& in);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level();

    // All that was parsed at this level has become the child of a new node.
    void Sink();

   private:
    TokenStream& in_;
    int outer_deepest_;
  };

  // Of the recent queries in parentheses, the first with the same tokens as `query`, which is the
  // last `count` tokens taken.
  const ast::Select* FirstAlike(const ast::Select* query, size_t count);

  ParsedSql& result() { return result_; }
  StatusOr<ParsedSql> Finish();

  // The unqualified names met in FROM clauses, less those that an inner WITH defined.
  ast::NameList table_mentions;
  // Where the next SELECT may put its INTO clause; null if it may have none.
  ast::CreateTableAs** select_into = nullptr;

 private:
  struct QuerySpan {
    const ast::Select* query;
    size_t first;
    size_t count;
  };

  void Tokenize();
  size_t Match(const char* phrase, size_t ahead) const;
  std::string TakeIf(bool acceptable);
  void Own(ast::Node* node);
  // The verdict of `poll_` once in a while, as `progress` counts up.
  Status Poll(size_t progress) const;

  std::string_view sql_;
  std::function<Status()> poll_;
  std::vector<Lexeme> tokens_;  // The last is kEnd.
  std::vector<QuerySpan> queries_;
  size_t position_ = 0;
  int depth_ = 0;
  int deepest_ = 0;
  Status error_;
  ParsedSql result_;
};

}  // namespace tenon::syntax

#endif  // TENON_CORE_SQL_PARSE_TOKEN_STREAM_H_
