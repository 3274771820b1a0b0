// Splits a path's text into tokens.
#ifndef TENON_PLUGINS_SQLJSON_PATH_LEXER_H_
#define TENON_PLUGINS_SQLJSON_PATH_LEXER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "plugins/sqljson/document/sink.h"

namespace tenon::sqljson {

struct PathToken {
  enum Type : uint8_t { kEnd, kMark, kWord, kString, kVariable, kInteger, kDecimal };

  Type type = kEnd;
  std::string text;         // With quotes removed and escapes resolved.
  std::string_view source;  // As it was written.
};

// Takes one token from `rest`.
Fault TakePathToken(std::string_view& rest, PathToken& token);

inline Fault PathSyntaxError(std::string_view near) {
  return {sqlstate::kSyntaxError,
          near.empty() ? "syntax error at end of jsonpath input"
                       : "syntax error at or near \"%s\" of jsonpath input",
          near};
}

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_PATH_LEXER_H_
