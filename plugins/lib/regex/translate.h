// Rewrites PostgreSQL's regular expressions in PCRE2's syntax.
#ifndef PLUGINS_LIB_REGEX_TRANSLATE_H_
#define PLUGINS_LIB_REGEX_TRANSLATE_H_

#include <string>
#include <string_view>

#include "plugins/lib/regex/regex.h"

namespace tenon::regex {

struct Translation {
  const char* error = nullptr;  // Why the pattern is invalid, if it is.
  std::string pattern;          // For the options UTF and DOTALL.
  bool ignore_case = false;
  bool prefers_shortest = false;
  bool has_back_references = false;
  // Backtracking may first find a match that is not the longest, or the shortest.
  bool extent_is_ambiguous = false;
};

Translation Translate(std::string_view pattern, Options options);

}  // namespace tenon::regex

#endif  // PLUGINS_LIB_REGEX_TRANSLATE_H_
