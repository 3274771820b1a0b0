// PostgreSQL's regular expressions, translated for PCRE2 and run by it.
//
// A match has PostgreSQL's extent: the leftmost, and of those the longest, or the shortest if the
// expression prefers that. Its groups are PostgreSQL's too, except that with back-references they
// are the first that backtracking finds. A lookbehind must be of fixed length.
#ifndef PLUGINS_LIB_REGEX_REGEX_H_
#define PLUGINS_LIB_REGEX_REGEX_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tenon::regex {

enum class Syntax : uint8_t { kAdvanced, kExtended, kBasic, kLiteral };

struct Options {
  Syntax syntax = Syntax::kAdvanced;
  bool ignore_case = false;
  bool dot_excludes_newline = false;  // And so does a negated bracket expression.
  bool anchors_at_newlines = false;
  bool ignore_spaces = false;  // And comments.

  // Applies one of the option letters bceimnpqstwx. False for any other.
  bool Set(char letter);

  friend bool operator==(const Options&, const Options&) = default;
};

struct Error {
  const char* sqlstate;
  std::string message;
};

// Offsets into the text, in bytes.
struct Span {
  size_t begin = 0;
  size_t end = 0;

  std::string_view Of(std::string_view text) const { return text.substr(begin, end - begin); }
};

enum class Outcome { kNoMatch, kMatch, kInterrupted, kTooComplex };

// Called now and then during a search, which ends if it returns false.
using KeepGoing = std::function<bool()>;

// A compiled expression and its last match. One thread uses it at a time. Patterns and texts must
// be valid UTF-8.
class Regex {
 public:
  Regex();
  Regex(Regex&& other) noexcept;
  Regex& operator=(Regex&& other) noexcept;
  ~Regex();

  // Returns nothing if it succeeds, which it must before any other method is called.
  std::optional<Error> Compile(std::string_view pattern, Options options);

  // Whether there is a match. Quicker than finding it.
  Outcome Test(std::string_view text, const KeepGoing& keep_going);

  // Finds the first match that begins at or after `offset`, which lies between characters.
  Outcome Search(std::string_view text, size_t offset, const KeepGoing& keep_going);

  uint32_t group_count() const;
  // Of the last successful `Search`. Group 0 is the whole; one that took no part is empty.
  std::optional<Span> group(uint32_t number) const;

 private:
  class Matcher;

  std::unique_ptr<Matcher> matcher_;
};

}  // namespace tenon::regex

#endif  // PLUGINS_LIB_REGEX_REGEX_H_
