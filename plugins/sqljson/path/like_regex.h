// The compiled patterns of a path's like_regex predicates.
#ifndef TENON_PLUGINS_SQLJSON_PATH_LIKE_REGEX_H_
#define TENON_PLUGINS_SQLJSON_PATH_LIKE_REGEX_H_

#include <string_view>
#include <unordered_map>

#include "plugins/lib/regex/regex.h"
#include "plugins/sqljson/path/path.h"
#include "tenon/call.h"

namespace tenon::sqljson {

class RegexSet {
 public:
  // Replaces the set. False after failing `call`.
  bool Compile(Call& call, const Path& path);

  // `step` is one of the path's. A search that cannot finish stops `call`.
  bool Matches(Call& call, const Step& step, std::string_view text);

 private:
  std::unordered_map<const Step*, regex::Regex> regexes_;
};

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_PATH_LIKE_REGEX_H_
