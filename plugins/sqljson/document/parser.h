// Reads JSON text. This parser has no limit on numbers, and says where text goes wrong.
#ifndef TENON_PLUGINS_SQLJSON_DOCUMENT_PARSER_H_
#define TENON_PLUGINS_SQLJSON_DOCUMENT_PARSER_H_

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "plugins/sqljson/document/sink.h"

namespace tenon::sqljson {

struct ParseResult {
  Fault fault;        // For bad syntax, the subject is the token at fault.
  size_t offset = 0;  // Where reading stopped.
};

// With a null `sink`, only checks the syntax, and lets pass any \u and four hexadecimal digits.
ParseResult Parse(std::string_view text, Sink* sink);

// The length of the JSON number that `text` starts with, or 0.
size_t NumberLength(std::string_view text);

// Appends the characters that the inside of a syntactically valid string stands for.
Fault Unescape(std::string_view quoted, std::string& out);

// Joins UTF-16 code units into UTF-8.
class UnicodeEscapes {
 public:
  Fault Add(char32_t unit, std::string& out);
  // To be called where a run of escapes ends.
  Fault Finish() const;

 private:
  char32_t high_ = 0;
};

// A sink that keeps nothing.
class NullSink : public Sink {
 public:
  void Begin(Kind /*container*/) override {}
  void End() override {}
  void Key(std::string_view /*key*/) override {}
  void String(std::string_view /*text*/) override {}
  void Number(std::string_view /*digits*/) override {}
  void Value(Json /*json*/) override {}
};

// Faults with kDuplicateKey at the first key that an object has twice.
class UniqueKeyCheck final : public NullSink {
 public:
  void Begin(Kind /*container*/) override { keys_.emplace_back(); }
  void End() override { keys_.pop_back(); }
  void Key(std::string_view key) override {
    if (!keys_.back().emplace(key).second) Fail(kDuplicateKey);
  }

 private:
  std::vector<std::unordered_set<std::string>> keys_;
};

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_DOCUMENT_PARSER_H_
