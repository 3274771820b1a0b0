// LIKE patterns.
#ifndef PLUGINS_BUILTINS_STRING_LIKE_PATTERN_H_
#define PLUGINS_BUILTINS_STRING_LIKE_PATTERN_H_

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/builtins/string/strings.h"

namespace tenon::builtins {

// A pattern split at each `%`. The first and last segments are anchored; each one between takes
// its leftmost place, so matching never backtracks.
class LikePattern {
 public:
  enum class Outcome { kNo, kYes, kDanglingEscape, kInterrupted };

  // The escape character is a backslash.
  void Compile(std::string_view pattern, Unit unit);

  // Calls `keep_going` now and then in a long search, and gives up if it returns false.
  Outcome Match(std::string_view text, const std::function<bool()>& keep_going) const;

 private:
  // A count of `_`, and the literal after them.
  struct Piece {
    size_t wildcards = 0;
    std::string literal;
  };
  struct Segment {
    std::vector<Piece> pieces{1};
    size_t length = 0;  // In units.
  };

  // These return an offset into `text`, or npos.
  size_t Skip(std::string_view text, size_t offset, size_t units) const;
  size_t MatchAt(const Segment& segment, std::string_view text, size_t offset) const;
  size_t Search(const Segment& segment, std::string_view text, size_t offset,
                const std::function<bool()>& keep_going, bool& interrupted) const;

  std::vector<Segment> segments_{1};
  bool counts_bytes_ = false;
  bool dangling_escape_ = false;
};

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_STRING_LIKE_PATTERN_H_
