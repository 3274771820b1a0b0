// Rewrites PostgreSQL's regular expressions in PCRE2's syntax.
#ifndef PLUGINS_LIB_REGEX_TRANSLATE_H_
#define PLUGINS_LIB_REGEX_TRANSLATE_H_

#include <string_view>

#include "plugins/lib/regex/part.h"
#include "plugins/lib/regex/regex.h"

namespace tenon::regex {

struct Translation {
  const char* error = nullptr;  // Why the pattern is invalid, if it is.
  Part whole;
  bool ignore_case = false;
  bool has_back_references = false;
  // The match that backtracking finds first may not be the one that PostgreSQL prefers.
  bool is_ambiguous = false;
};

Translation Translate(std::string_view pattern, Options options);

}  // namespace tenon::regex

#endif  // PLUGINS_LIB_REGEX_TRANSLATE_H_
